"""The patches whose connectivity is measured, from a map, a layer or a table."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from bluegreen.errors import InputError, listing, require_used
from bluegreen.geo.class_values import class_values
from bluegreen.geo.classmap import OUTSIDE, ClassMap, as_class_map
from bluegreen.geo.coordinates import by_itself, looks_like_degrees
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import M2_PER_HA, CellSizes, cell_sizes
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.outside import NoData
from bluegreen.geo.patches import as_patches
from bluegreen.geo.reading import RasterLike, open_map
from bluegreen.geo.vector import (
    VectorLike,
    areas_among,
    describe,
    find_field,
    is_vector,
    read_shapes,
    require_field,
)
from bluegreen.pattern.distances import Pairs, pairs_within
from bluegreen.pattern.gaps import gaps_within
from bluegreen.pattern.scan import Keep, Runs
from bluegreen.pattern.sums import Need
from bluegreen.pattern.survey import Rules, survey
from bluegreen.pattern.zone_metrics import patch_shapes
from bluegreen.tables.cells import READ_SUFFIXES
from bluegreen.tables.reading import TableLike, read_frame
from bluegreen.workers import Workers

MAX_PATCHES = 200_000


@dataclass(frozen=True)
class Habitat:
    patches: pd.DataFrame  # with `area_ha`
    links_within: Callable[[float, np.ndarray | None], Pairs]  # so many metres, of the wanted patches or of all
    landscape_ha: float | None = None


def read_habitat(
    source: RasterLike | pd.DataFrame,
    classes: Sequence[ClassKey],
    min_area_ha: float,
    cell_size_m: float | None,
    nodata: NoData,
    with_shapes: bool,
    workers: Workers,
) -> Habitat:
    is_table = isinstance(source, pd.DataFrame) or (
        isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in READ_SUFFIXES
    )
    if is_vector(source) or is_table:
        for setting, value in (("classes", classes), ("a cell size", cell_size_m), ("nodata", nodata)):
            require_used(setting, value, "a map", None)
        return (_of_layer if is_vector(source) else _of_table)(source, min_area_ha, workers)
    raster = open_map(source, classes=classes, cell_size_m=cell_size_m, nodata=nodata)
    present = class_values(raster, workers).tolist()
    if not classes:
        names = listing(map(raster.legend.name, present))
        raise InputError(f"Say which classes of {raster.name} are habitat (--class). It has: {names}.")
    values = [raster.legend.value(key, raster.name, present) for key in classes]
    sizes = cell_sizes(raster.grid, raster.name)
    return _of_map(as_class_map(raster, workers), sizes, values, min_area_ha, with_shapes, workers)


def _of_map(
    classes: ClassMap,
    sizes: CellSizes,
    values: Sequence[int],
    min_area_ha: float,
    with_shapes: bool,
    workers: Workers,
) -> Habitat:
    recode = np.where(np.arange(OUTSIDE + 1) == OUTSIDE, OUTSIDE, 1).astype(np.uint16)
    recode[classes.codes_of(values)] = 0
    found = survey(replace(classes, recode=recode), sizes, Need.SIZES, Rules(), workers, keep=Keep.RUNS)
    table = found.sums.table
    area_ha = table.area_m2[: table.bounds[1] if 0 in found.codes else 0] / M2_PER_HA
    kept = _large_enough(area_ha, min_area_ha)
    runs = found.runs(0)
    own = kept[runs.patch]
    number = np.cumsum(kept, dtype=np.int32) - np.int32(1)
    first = np.r_[0, np.cumsum(own)][runs.first]
    runs = Runs(first, runs.start[own], runs.end[own], number[runs.patch[own]], int(kept.sum()))
    patches = pd.DataFrame({"patch": np.flatnonzero(kept) + 1, "area_ha": area_ha[kept]})
    if with_shapes:
        shapes = patch_shapes(found, classes)[table.number[: len(kept)][kept] - 1]
        patches = gpd.GeoDataFrame(patches, geometry=shapes, crs=classes.grid.crs)
    return Habitat(patches, partial(pairs_within, runs, sizes), float(found.sums.total_m2) / M2_PER_HA)


def _of_layer(source: VectorLike, min_area_ha: float, workers: Workers) -> Habitat:
    """Polygons, or any shapes that stand for patches by their field `area_ha`."""
    features = read_shapes(source)
    frame = Frame.around(features)
    has_area = shapely.area(features.geometry.to_numpy()) > 0
    if not has_area.all() and find_field(features, "area_ha"):
        patches = features
        shapes = frame.in_metres(features.geometry.to_numpy())
        area_ha = _numbers(features, "area_ha", source)
    else:
        patches, shapes = as_patches(areas_among(features, source), frame, source)
        area_ha = frame.area_m2(shapes) / M2_PER_HA
    kept = _large_enough(area_ha, min_area_ha)
    links = partial(gaps_within, shapes[kept], frame.scale_at(shapes[kept]), workers)
    return Habitat(patches.assign(area_ha=area_ha)[kept].reset_index(drop=True), links)


def _of_table(source: TableLike, min_area_ha: float, workers: Workers) -> Habitat:
    table = read_frame(source)
    x, y, area_ha = (_numbers(table, name, source) for name in ("x", "y", "area_ha"))
    points = gpd.GeoDataFrame(table.assign(area_ha=area_ha), geometry=gpd.points_from_xy(x, y))
    if looks_like_degrees(points):
        return _of_layer(by_itself(points, describe(source)), min_area_ha, workers)
    kept = _large_enough(area_ha, min_area_ha)
    links = partial(gaps_within, points.geometry.to_numpy()[kept], np.ones(kept.sum()), workers)
    return Habitat(points[kept].reset_index(drop=True), links)


def _numbers(table: pd.DataFrame, name: str, source: TableLike) -> np.ndarray:
    column = table[require_field(table, name, source)]
    if not pd.api.types.is_numeric_dtype(column) or column.isna().any():
        raise InputError(f"{describe(source)} has gaps or text in {name}. Give a number in every row.")
    return column.to_numpy(float)


def _large_enough(area_ha: np.ndarray, min_area_ha: float) -> np.ndarray:
    kept = (area_ha >= min_area_ha) & (area_ha > 0)
    if not 0 < kept.sum() <= MAX_PATCHES:
        raise InputError(
            f"{kept.sum():,} patches reach {min_area_ha:g} ha, and connectivity takes 1 to {MAX_PATCHES:,}. "
            "Change the least area (--min-area)."
        )
    return kept
