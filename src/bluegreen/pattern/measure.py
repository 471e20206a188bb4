"""Tables of landscape metrics for any number of maps and zones."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.files import PathLike
from bluegreen.geo.class_values import all_nodata
from bluegreen.geo.classmap import ClassMap, as_class_map
from bluegreen.geo.footprint import on_common_ground
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import CellSizes, cell_sizes
from bluegreen.geo.inside import falls_between
from bluegreen.geo.legend import Legend
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Raster
from bluegreen.geo.series import Maps, labelled, open_series
from bluegreen.geo.tiles import STRIP_CELLS
from bluegreen.notes import notify
from bluegreen.outputs.checks import check_output
from bluegreen.pattern.evaluate import choose, declaration
from bluegreen.pattern.survey import Rules
from bluegreen.pattern.writing import TABLE_OR_LAYER, takes_shapes, write_table_or_layer
from bluegreen.pattern.zone_metrics import Columns, Groups, Request, absent_row, measure_zone
from bluegreen.workers import Jobs, Workers, start_workers

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    import shapely

    from bluegreen.geo.zones import Zones

if TYPE_CHECKING:
    from bluegreen.geo.vector import VectorLike


def landscape_metrics(
    maps: Maps,
    *,
    level: str = "class",
    metrics: str | Sequence[str] | None = None,
    groups: Groups | None = None,
    zones: VectorLike | None = None,
    zone_field: str | None = None,
    buffers_m: Sequence[float] = (),
    grid_m: float | None = None,
    neighbours: int = 8,
    edge_depth_m: float | None = None,
    search_radius_m: float | None = None,
    possible_classes: int | None = None,
    every_core: bool = True,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    shapes: bool = False,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> pd.DataFrame:
    """Measure FRAGSTATS' metrics of one or more maps.

    Years are measured on the ground that all of them cover.

    Args:
        maps: One land-cover map or several. A dictionary by year, or a year in each file's name, labels the rows.
        level: "patch", "class" or "landscape".
        metrics: FRAGSTATS' names, as a list or as in "NP,PD,SHAPE_MN", or "all". None takes a short list for the level.
        groups: Classes to take as one, as in `{"green": ["trees", "grass"]}`. They get rows of their own at class
            level, and replace their classes at the other levels. None groups nothing.
        zones: Polygons to measure one by one, or with `buffers_m` any shapes to draw rings around. None uses no zones.
        zone_field: The field that names the zones. None looks for one, and otherwise numbers them.
        buffers_m: The distances in metres of rings around the zones, as in (500, 1000).
        grid_m: Cut the map into squares of this many metres, in place of zones. None does not cut it.
        neighbours: Whether cells join a patch across 8 neighbours or only 4.
        edge_depth_m: Metres from an edge to the core. None means one cell.
        search_radius_m: The search radius in metres. PROX and CONNECT need it, and are not offered with None.
        possible_classes: How many classes are possible. RPR needs it, and is not offered with None.
        every_core: Count every core. With False, the cores that FRAGSTATS passes over are passed over too.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        shapes: Give each row its shape.
        out: The table to write: .csv, .xlsx, or .gpkg with shapes. None writes nothing.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A row for each patch, class or landscape of each map and zone. With `shapes`, or a GeoPackage as `out`, it is a
        GeoDataFrame.
    """
    sources = labelled(maps)
    rules = Rules(neighbours, edge_depth_m, search_radius_m, possible_classes, every_core)
    if out is not None:
        check_output(out, [sources, zones], TABLE_OR_LAYER)
    shapes = shapes or takes_shapes(out)
    request = Request(level, choose(metrics, level, rules), rules, groups or {}, shapes and level == "patch")
    rasters = open_series(sources, chain(*request.groups.values()), cell_size_m, nodata)
    by_year = all(isinstance(label, int) for label in sources)
    tables = []
    with start_workers(jobs) as workers:
        for series in [on_common_ground(rasters, workers)] if by_year else _by_grid(rasters):
            first = next(iter(series.values()))
            sizes = cell_sizes(first.grid, first.name)
            areas = _zones(first.grid, sizes, zones, zone_field, buffers_m, grid_m)
            class_maps = {label: as_class_map(raster, workers) for label, raster in series.items()}
            table = metric_table(class_maps, sizes, areas, request, workers, say_gaps=grid_m is None)
            tables.append(_with_shapes(table, areas, first.grid) if shapes else table)
    if shapes and tables[0].crs:
        tables = [table.to_crs(tables[0].crs) if table.crs else table for table in tables]
    table = pd.concat(tables, ignore_index=True)
    unused = [name for name, used in (("map", len(sources) > 1), ("zone", "" not in areas)) if not used]
    table = table.drop(columns=unused).rename(columns={"map": "year" if by_year else "map"})
    if out is not None:
        write_table_or_layer(table, out)
    return table


def _by_grid(rasters: dict[Any, Raster]) -> list[dict[Any, Raster]]:
    """Maps that are not years may be of different places, so each keeps its own ground."""
    runs = [dict(run) for _, run in groupby(rasters.items(), lambda item: item[1].grid)]
    if len(runs) > 1:
        notify("inputs", "The maps have different grids, and each is measured on its own. To compare years, name them.")
    return runs


def metric_table(
    maps: dict[Any, ClassMap],
    sizes: CellSizes,
    zones: Zones,
    request: Request,
    workers: Workers,
    say_gaps: bool = True,
) -> pd.DataFrame:
    """Columns `map` and `zone`, then those of the level. A zone whose shape is None is the whole map."""
    keys = [(label, zone) for label in maps for zone in zones]
    tasks = [(maps[label], zones[zone]) for label, zone in keys]
    grid = tasks[0][0].grid
    # Many small jobs are best shared out whole, and a few large ones strip by strip.
    if len(tasks) > 4 * workers.count or grid.width * grid.height < STRIP_CELLS:
        label = "Measuring" if len(tasks) > 1 else None
        results = list(workers.map(partial(_measure_task, request, sizes), tasks, label))
    else:
        results = [measure_zone(request, classes, sizes, zone, workers) for classes, zone in tasks]
    measured = {key: columns for key, columns in zip(keys, results, strict=True) if columns}
    for label, classes in maps.items():
        if not any((label, zone) in measured for zone in zones):
            raise all_nodata(classes.raster)
    if say_gaps:
        _say_gaps(tasks[0][0], zones, {zone for _, zone in measured})
    if request.level == "class":
        measured = _with_absent_classes(measured, request)
    lengths = [len(columns[request.names[0]]) for columns in measured.values()]
    table = pd.DataFrame(list(measured), columns=["map", "zone"]).take(np.repeat(np.arange(len(lengths)), lengths))
    names = list(next(iter(measured.values())))
    joined = {name: np.concatenate([columns[name] for columns in measured.values()]) for name in names}
    table = pd.concat([table.reset_index(drop=True), pd.DataFrame(joined, copy=False)], axis=1)
    if "class" in table:
        table["class"] = _class_names(table["class"], next(iter(maps.values())).raster.legend, request.groups)
    counts = [name for name in request.names if declaration(name).unit in ("patches", "cores", "classes")]
    return table.astype(dict.fromkeys(counts, "int64"))


def _measure_task(request: Request, sizes: CellSizes, task: tuple[ClassMap, shapely.Geometry | None]) -> Columns:
    return measure_zone(request, task[0], sizes, task[1])


def _with_absent_classes(measured: dict[Any, Columns], request: Request) -> dict[Any, Columns]:
    """Give every map and zone the same classes, so that a class that vanishes shows as 0."""
    values = {label for columns in measured.values() for label in columns["class"] if not isinstance(label, str)}
    labels = np.array([*sorted(values), *request.groups], object)
    position = {label: index for index, label in enumerate(labels)}
    absent = absent_row(request.names)
    filled = {}
    for key, columns in measured.items():
        rows = [position[label] for label in columns["class"]]
        filled[key] = {"class": labels} | {name: np.full(len(labels), value) for name, value in absent.items()}
        for name in request.names:
            filled[key][name][rows] = columns[name]
    return filled


def _class_names(labels: pd.Series, legend: Legend, groups: Groups) -> pd.Series:
    if not legend.names and not groups:
        return labels.astype("int64")
    names = {label: label if isinstance(label, str) else legend.name(label) for label in labels.unique()}
    # A class may share its name with the group that holds it.
    clashing = {label: f"{name} (class)" for label, name in names.items() if name in groups and label != name}
    return labels.map(names | clashing)


def _zones(
    grid: Grid,
    sizes: CellSizes,
    zones: VectorLike | None,
    field: str | None,
    buffers_m: Sequence[float],
    grid_m: float | None,
) -> Zones:
    if zones is None and (buffers_m or field):
        raise InputError("Buffers and a zone field need a layer of shapes. Give it as the zones.")
    if zones is not None and grid_m is not None:
        raise InputError("Both zones and a grid were given. Choose one.")
    if zones is None and grid_m is None:
        return {"": None}
    from bluegreen.geo.zones import grid_zones, read_zones

    return grid_zones(grid, sizes, grid_m or 0) if zones is None else read_zones(zones, grid, field, buffers_m)


def _with_shapes(table: pd.DataFrame, areas: Zones, grid: Grid) -> pd.DataFrame:
    import geopandas as gpd

    from bluegreen.geo.zones import outline_of

    if "geometry" not in table:
        table["geometry"] = [areas[name] or outline_of(grid) for name in table["zone"]]
    return gpd.GeoDataFrame(table, crs=grid.crs)


def _say_gaps(classes: ClassMap, zones: Zones, measured: set[str]) -> None:
    if empty := [name for name in zones if name not in measured]:
        notify("metrics", "These zones hold no data, and are left out: {names}.", names=listing(empty))
    small = [name for name, shape in zones.items() if name in measured and shape and falls_between(shape, classes.grid)]
    if small:
        notify(
            "metrics",
            "These zones hold no cell's centre, and are measured on the cell they lie in: {names}.",
            names=listing(small),
        )
