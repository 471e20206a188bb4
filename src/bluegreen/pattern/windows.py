"""A metric for the window around every cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np

from bluegreen.errors import InputError, listing
from bluegreen.files import PathLike
from bluegreen.geo.class_values import all_nodata, class_values
from bluegreen.geo.classmap import OUTSIDE, ClassMap, as_class_map
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import RasterLike, open_map
from bluegreen.geo.tiles import BLOCK, Tile, grown, tiles
from bluegreen.geo.writing import GEOTIFF, RasterOutput
from bluegreen.outputs.checks import check_output
from bluegreen.pattern import sliding
from bluegreen.pattern.evaluate import choose, declaration, evaluate, names_at, needs_of
from bluegreen.pattern.sums import Need, Sums, Ticks
from bluegreen.pattern.survey import Rules
from bluegreen.pattern.window_sums import SideTally, Tally
from bluegreen.pattern.zone_metrics import Groups, absent_row, group_layers, single_layer
from bluegreen.workers import Jobs, start_workers

MAX_SIZE = 2001
_SLIDING = Need.EDGES | Need.MIXING | Need.COUNTS | Need.SQUARES
_CHUNK_VALUES = 130_000  # formulas run on as many values at a time as stay in the processor's cache
_neighbour_groups = cache(sliding.neighbour_groups)


@dataclass(frozen=True)
class _Job:
    classes: ClassMap
    ticks: Ticks
    footprint: np.ndarray
    names: list[str]
    focus: int | None  # the code of the class, at class level
    rules: Rules


def window_metrics(level: str) -> list[str]:
    return [name for name in names_at(level) if declaration(name).needs in _SLIDING]


def moving_window(
    source: RasterLike,
    metric: str | Sequence[str],
    size: int,
    *,
    classes: Sequence[ClassKey] = (),
    groups: Groups | None = None,
    round_window: bool = False,
    neighbours: int = 8,
    possible_classes: int | None = None,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> Raster:
    """Measure metrics in a window around every cell.

    Args:
        source: A land-cover map.
        metric: A metric's name, or several, as in "SHDI,ED".
        size: Cells across the window: an odd number, from 3. The window is cut short at the map's edge.
        classes: Measure at class level, for these classes or groups taken as one. Empty measures at landscape level.
        groups: Classes to take as one, as in `{"green": ["trees", "grass"]}`. None groups nothing.
        round_window: Use a round window, not a square.
        neighbours: Whether cells join a patch across 8 neighbours or only 4.
        possible_classes: How many classes are possible. RPR needs it, and is not offered with None.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: The GeoTIFF to write. None writes nothing.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A raster with a band for each metric.
    """
    if size % 2 == 0 or not 3 <= size <= MAX_SIZE:
        raise InputError(
            f"A window of {size} cells has no middle or is out of range. Give an odd size, 3 to {MAX_SIZE}."
        )
    level = "class" if classes else "landscape"
    rules = Rules(neighbours, possible_classes=possible_classes)
    names = _choose(metric, level, rules)
    if out is not None:
        check_output(out, [source], GEOTIFF)
    raster = open_map(source, classes=chain(classes, *(groups or {}).values()), cell_size_m=cell_size_m, nodata=nodata)
    grid = raster.grid
    ticks = Ticks.of(cell_sizes(raster.grid, raster.name))
    y, x = np.ogrid[-(size // 2) : size // 2 + 1, -(size // 2) : size // 2 + 1]
    footprint = (x**2 + y**2 <= (size // 2) ** 2) | (not round_window)
    with start_workers(jobs) as workers:
        class_map, focus = _regrouped(as_class_map(raster, workers), classes, groups or {})
        job = _Job(class_map, ticks, footprint, names, focus, rules)
        todo = tiles(grid, BLOCK * (1 + size // 40), 4 * BLOCK * (1 + size // 200))
        results = workers.map(partial(_window_tile, job), todo, "Moving the window")
        with RasterOutput(out, grid, np.float32, nodata=np.nan, bands=names, threads=workers.count) as output:
            has_data = False
            for tile, (values, found) in zip(todo, results, strict=True):
                output.write(tile.window, values)
                has_data |= found
            if not has_data:
                raise all_nodata(raster)
    return output.raster()


def _choose(metric: str | Sequence[str], level: str, rules: Rules) -> list[str]:
    offered = window_metrics(level)
    if level == "landscape" and str(metric).upper() in set(window_metrics("class")) - set(offered):
        raise InputError(f"{metric} describes one class. Say which (--class).")
    names = choose(metric, level, rules)
    unfit = [name for name in names if name not in offered]
    if unfit and str(metric).lower() != "all":
        raise InputError(f"{listing(unfit)} cannot be had in a moving window. Choose from: {listing(offered, 40)}.")
    return [name for name in names if name in offered]


def _regrouped(class_map: ClassMap, classes: Sequence[ClassKey], groups: Groups) -> tuple[ClassMap, int | None]:
    raster = class_map.raster
    members = [member for key in classes for member in groups.get(str(key), [key])]
    if members:
        present = class_values(raster).tolist()
        members = [raster.legend.value(key, raster.name, present) for key in members]
    others = {name: group for name, group in groups.items() if name not in classes}
    layer = single_layer(group_layers(class_map, {**others, "": members}), "window")
    if members and "" not in layer:
        raise InputError(f"{raster.name} has no cell of {listing(classes)}. Choose a class that occurs.")
    return class_map.merged(layer.values()), int(layer[""][0]) if members else None


def _window_tile(job: _Job, tile: Tile) -> tuple[np.ndarray, bool]:
    window = tile.window
    size = len(job.footprint)
    halo = size // 2
    codes = job.classes.read(grown(window, halo))
    is_gap = codes[halo:-halo, halo:-halo] == OUTSIDE
    values = np.full((len(job.names), *is_gap.shape), np.nan, np.float32)
    if is_gap.all():
        return values, False

    # Only the classes of this tile get a plane of sums. The class in focus comes first.
    present = np.flatnonzero(np.bincount(codes.ravel())[:OUTSIDE]).tolist()
    present = present if job.focus is None else list(dict.fromkeys([job.focus, *present]))
    renumber = np.full(OUTSIDE + 1, OUTSIDE, np.uint16)
    renumber[present] = np.arange(len(present))
    slider = _Slider(job, renumber[codes], window.row_off - halo, len(present))
    step = max(_CHUNK_VALUES // (slider.planes * window.width), 1)
    for first in range(0, window.height, step):
        sums = slider.sums(first, min(step, window.height - first))
        columns = evaluate(sums, job.names, "landscape" if job.focus is None else "class")
        for band, column, absent in zip(values, columns.values(), absent_row(job.names).values(), strict=True):
            band[first : first + step] = (
                column if job.focus is None else np.where(sums.area_m2[0] > 0, column[0], absent)
            )
    values[:, is_gap] = np.nan
    return values, True


class _Slider:
    """The sums of a tile's windows, a few rows at a time from the top."""

    def __init__(self, job: _Job, codes: np.ndarray, first_row: int, class_count: int) -> None:
        self._job = job
        self._needs = needs_of(job.names)
        self.planes = class_count
        size = len(job.footprint)
        rows = np.arange(first_row, first_row + len(codes) + 1)
        side, height, area = (
            ticks.take(rows, mode="clip") for ticks in (job.ticks.side, job.ticks.height, job.ticks.area)
        )
        # Entropies are small differences of large sums, and large windows outgrow float32's whole numbers.
        self._dtype = np.float64 if Need.MIXING in self._needs or size > 500 else np.float32
        self._areas = Tally(codes, class_count, job.footprint, area)
        if Need.EDGES in self._needs:
            self._cells = Tally(codes, class_count, job.footprint, np.ones_like(area))
            self._sides = SideTally(codes, class_count, job.footprint, side, height)
            self.planes = max(self._sides.pair_count, class_count)
        if self._needs & (Need.COUNTS | Need.SQUARES):
            padded = np.pad(codes, ((1, 1), (size, size + 1)), constant_values=OUTSIDE)
            self._patches = partial(
                sliding.slide_patches,
                padded.ravel(),
                sliding.like_neighbours(padded),
                job.rules.diagonal,
                _neighbour_groups(job.rules.diagonal),
                sliding.shape_of(job.footprint, padded.shape[1]),
                np.pad(area, 1),
                job.ticks.tick_m2,
                np.zeros(padded.size, np.int32),
            )

    def sums(self, top: int, rows: int) -> Sums:
        ticks = self._job.ticks
        planes: dict[str, Any] = {"area_m2": self._areas.next_rows(rows, ticks.tick_m2, self._dtype)}
        if Need.EDGES in self._needs:
            planes["cells"] = self._cells.next_rows(rows, 1.0, self._dtype)
            planes |= self._sides.next_rows(rows, ticks.tick_m, self._dtype, Need.MIXING in self._needs)
        if self._needs & (Need.COUNTS | Need.SQUARES):
            out: np.ndarray = np.zeros((3, *planes["area_m2"].shape), self._dtype)
            self._patches(top + 1, out)
            planes |= zip(("patch_count", "largest_m2", "area_squares"), out, strict=True)
        return Sums(**planes, possible_classes=self._job.rules.possible_classes)
