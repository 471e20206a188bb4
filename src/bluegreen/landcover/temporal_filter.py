"""Making the classified maps of several years comparable: gaps are bridged, and flicker is removed."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bluegreen.geo.classmap import inside
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import Raster
from bluegreen.geo.tiles import Tile, tiles
from bluegreen.geo.writing import RasterOutput, class_storage
from bluegreen.landcover.mapping import sieve_halo, without_specks
from bluegreen.workers import Workers

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    import shapely

_SURE = 95  # percent
_TALLIES = ["cells", "filled", "steadied", "unlike", "passing", "clear"]


@dataclass(frozen=True)
class Year:
    classes: Raster
    confidence: Raster


def steady(
    years: Mapping[int, Year],
    legend: Legend,
    least_cells: int,
    boundary: "shapely.Geometry | None",
    paths: Mapping[int, Path],
    workers: Workers,
) -> pd.DataFrame:
    """Write each year's final map. The table gives, by year, the percentage of the study area that was:

    `filled` from the nearest clear year; `steadied`, as a doubtful class between two years that agree on another;
    `unlike` every class; and `passing`, which is like steadied but so sure that it was kept; and
    `clear` in that year's own image.
    """
    grid = next(iter(years.values())).classes.grid
    values = np.array(sorted(legend.colours))
    dtype, nodata = class_storage(values.tolist())
    todo = tiles(grid, 1024, halo=sieve_halo(least_cells))
    tallies = np.zeros((len(years), len(_TALLIES)))
    task = partial(_steady_tile, years, values, least_cells, boundary)
    with ExitStack() as files:
        outputs = {
            year: files.enter_context(RasterOutput(paths[year], grid, dtype, nodata=nodata, legend=legend))
            for year in years
        }
        for tile, (stack, counts) in zip(todo, workers.map(task, todo, "Comparing years"), strict=True):
            tallies += counts
            for output, classes in zip(outputs.values(), stack, strict=True):
                output.write(tile.window, np.r_[nodata, values].astype(dtype)[classes])
    return pd.DataFrame(100 * tallies[:, 1:] / np.maximum(tallies[:, :1], 1), list(years), _TALLIES[1:])


def _steady_tile(
    years: Mapping[int, Year], values: np.ndarray, least_cells: int, boundary: "shapely.Geometry | None", tile: Tile
) -> tuple[np.ndarray, np.ndarray]:
    read = [year.classes.read(tile.padded) for year in years.values()]
    seen = np.array([(np.searchsorted(values, cells[0]) + 1) * valid for cells, valid in read], np.uint8)
    confidence, unlike = np.array([year.confidence.read(tile.padded).values for year in years.values()]).swapaxes(0, 1)
    odd_one_out = np.zeros(seen.shape, bool)
    stack = seen.copy()
    for index in range(1, len(stack) - 1):
        before = stack[index - 1]
        now = seen[index]
        after = seen[index + 1]
        odd_one_out[index] = (before == after) & (now != after) & (now > 0) & (after > 0)
        odd_one_out[index] &= ~odd_one_out[index - 1]  # a passing year is no witness against the next
        # A sure class stays even if it lasts one year, as a flood does. A map from indices is never sure.
        is_doubtful = (confidence[index] < _SURE) | (confidence[index] > 100) | (unlike[index] == 1)
        np.copyto(stack[index], after, where=odd_one_out[index] & is_doubtful)
    steadied = stack != seen
    dates = np.array(list(years))
    clear = stack.copy()
    for index, year in enumerate(dates):
        for other in np.argsort(np.abs(dates - year), kind="stable")[1:] if not stack[index].all() else ():
            np.copyto(stack[index], clear[other], where=stack[index] == 0)
        stack[index] = without_specks(stack[index], least_cells)
    inner = (slice(None), *tile.inner)
    grid = next(iter(years.values())).classes.grid.crop(tile.window)
    mapped = stack[inner] > 0
    area = mapped if boundary is None else np.broadcast_to(inside(boundary, grid), mapped.shape)
    flags = (stack >= 0, (seen == 0) & (stack > 0), steadied, unlike == 1, odd_one_out & ~steadied, seen > 0)
    return stack[inner], np.array([(flag[inner] & area).sum(axis=(1, 2)) for flag in flags]).T
