"""What turned into what between years."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from bluegreen.errors import InputError
from bluegreen.files import PathLike, file_safe
from bluegreen.geo.class_values import class_values
from bluegreen.geo.classmap import OUTSIDE, ClassMap, as_class_map
from bluegreen.geo.footprint import on_common_ground
from bluegreen.geo.ground import M2_PER_HA, CellSizes, cell_sizes
from bluegreen.geo.legend import ClassKey, Legend
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Raster
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.series import Maps, labelled, open_series, require_one_version
from bluegreen.geo.tiles import Tile, tiles
from bluegreen.geo.writing import RasterOutput
from bluegreen.landcover.areas import cross_areas
from bluegreen.outputs.checks import check_folder
from bluegreen.outputs.writer import publishing
from bluegreen.tables.writing import write_table
from bluegreen.workers import SERIAL, Jobs, Workers, start_workers

GAIN_LOSS = Legend(
    {1: "never", 2: "kept", 3: "gained", 4: "lost"},
    {1: (238, 236, 232), 2: (178, 190, 181), 3: (0, 114, 178), 4: (213, 94, 0)},
)
_GAIN_LOSS_CODES = np.array([[1, 3, 0], [4, 2, 0], [0, 0, 0]], np.uint8)  # before, after: out, in, no data


@dataclass(frozen=True)
class Change:
    """`passing_ha` is the part of a transition that is undone at the next date, or that undoes the last."""

    transitions: pd.DataFrame  # start, end, from, to, area_ha, passing_ha
    gains: pd.DataFrame  # start, end, class, gained_ha, lost_ha, net_ha
    maps: dict[str, Raster]  # for each class or group: never, kept, gained or lost from the first date to the last


def land_change(
    maps: Maps,
    *,
    groups: Mapping[str, Sequence[ClassKey]] | None = None,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> Change:
    """Find what turned into what, between each map and the next, and from the first to the last.

    It needs at least two maps. A cell that any date lacks is left out, so a cloud is never a loss.

    Args:
        maps: Land-cover maps: in order, with a year in each file's name, or as a dictionary by year.
        groups: Classes to take as one in gains and losses, as in `{"green": ["trees", "grass"]}`. None maps each class.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: A folder for the tables and the maps of gain and loss. None writes nothing.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Change` with tables of `transitions` and `gains` in hectares, and `maps` of gain and loss.
    """
    sources = labelled(maps)
    if len(sources) < 2:
        raise InputError("Change needs at least two maps. Give one for each year.")
    require_one_version(sources.values())
    rasters = open_series(sources, chain(*(groups or {}).values()), cell_size_m, nodata)
    with start_workers(jobs) as workers:
        series = {label: as_class_map(raster, workers) for label, raster in on_common_ground(rasters, workers).items()}
        first = next(iter(series.values())).raster
        sizes = cell_sizes(first.grid, first.name)
        legend = first.legend
        present = sorted({int(value) for each in series.values() for value in class_values(each.raster, workers)})
        members = {
            name: [legend.value(key, first.name, present) for key in keys] for name, keys in (groups or {}).items()
        }
        members = members or {legend.name(value): [value] for value in present}
        files = {name: f"gain_loss_{file_safe(name)}.tif" for name in members}
        if out is not None:
            check_folder(out, [*files.values(), "transitions.csv", "gains.csv"], sources)
        table = transitions(series, sizes, workers)
        result = Change(named(table, legend), gains(table, members), {})
        before, *_, after = series.values()
        with nullcontext() if out is None else publishing(out, "change", sources) as drafts:
            for name, values in members.items():
                result.maps[name] = gain_loss_map(before, after, values, drafts and drafts / files[name], workers)
            if drafts is not None:
                write_table(result.transitions, drafts / "transitions.csv")
                write_table(result.gains, drafts / "gains.csv")
    if out is not None:
        result.maps.update({name: FileRaster(Path(out) / file) for name, file in files.items()})
    return result


def transitions(
    series: Mapping[int | str, ClassMap] | Mapping[int, ClassMap],
    sizes: CellSizes,
    workers: Workers = SERIAL,
    also: tuple[int, int] | None = None,
) -> pd.DataFrame:
    """From each date to the next, from the first to the last, and `also` between two more."""
    labels = list(series)
    maps = list(series.values())
    parts = []
    periods = [*pairwise(range(len(maps))), (0, len(maps) - 1)]
    if also is not None:
        periods.append((labels.index(also[0]), labels.index(also[1])))
    for start, end in dict.fromkeys(periods):
        # The first and last map stand in for the dates beyond them, where nothing can be seen to pass.
        around = [maps[index] for index in (start, end, max(start - 1, 0), min(end + 1, len(maps) - 1))]
        areas = cross_areas(around, sizes.area_m2 / M2_PER_HA, workers).rename(
            columns={0: "from", 1: "to", "area": "area_ha"}
        )
        passing = (areas["from"] != areas["to"]) & (
            (areas[2] == areas["to"]).fillna(False) | (areas[3] == areas["from"]).fillna(False)
        )
        areas["passing_ha"] = areas["area_ha"].where(passing.fillna(False), 0)
        summed = areas.groupby(["from", "to"], as_index=False)[["area_ha", "passing_ha"]].sum()
        parts.append(summed.assign(start=labels[start], end=labels[end]))
    return pd.concat(parts, ignore_index=True)[["start", "end", "from", "to", "area_ha", "passing_ha"]]


def named(table: pd.DataFrame, legend: Legend) -> pd.DataFrame:
    return table.assign(**{side: table[side].map(lambda value: legend.name(int(value))) for side in ("from", "to")})


def gains(table: pd.DataFrame, groups: Mapping[str, Sequence[int]]) -> pd.DataFrame:
    rows = []
    for (start, end), period in table.groupby(["start", "end"], sort=False):
        for name, values in groups.items():
            was = period["from"].isin(values)
            now = period["to"].isin(values)
            gained = period["area_ha"][now & ~was].sum()
            lost = period["area_ha"][was & ~now].sum()
            rows.append((start, end, name, gained, lost, gained - lost))
    return pd.DataFrame(rows, columns=["start", "end", "class", "gained_ha", "lost_ha", "net_ha"])


def gain_loss_map(
    before: ClassMap, after: ClassMap, values: Sequence[int], out: PathLike | None, workers: Workers = SERIAL
) -> Raster:
    todo = tiles(before.grid, 1024)
    with RasterOutput(out, before.grid, np.uint8, nodata=0, legend=GAIN_LOSS) as output:
        for tile, codes in zip(todo, workers.map(partial(_gain_loss, before, after, values), todo), strict=True):
            output.write(tile.window, codes)
    return output.raster()


def _gain_loss(before: ClassMap, after: ClassMap, values: Sequence[int], tile: Tile) -> np.ndarray:
    states = []
    for classes in (before, after):
        state = np.zeros(OUTSIDE + 1, np.uint8)
        state[classes.codes_of(values)] = 1
        state[OUTSIDE] = 2
        states.append(state[classes.read(tile.window)])
    return _GAIN_LOSS_CODES[states[0], states[1]]
