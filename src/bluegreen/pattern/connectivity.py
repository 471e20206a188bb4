"""How well a habitat's patches are connected, and how much each one matters."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from bluegreen.errors import InputError, listing, require_used
from bluegreen.files import PathLike
from bluegreen.geo.classmap import OUTSIDE, ClassMap, as_class_map, class_values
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
from bluegreen.outputs.checks import check_output
from bluegreen.pattern.distances import Pairs, pairs_within
from bluegreen.pattern.graph import availability
from bluegreen.pattern.scan import Keep, Runs
from bluegreen.pattern.sums import Need
from bluegreen.pattern.survey import Rules, survey
from bluegreen.pattern.writing import TABLE_OR_LAYER, takes_shapes, write_table_or_layer
from bluegreen.pattern.zone_metrics import patch_shapes
from bluegreen.tables.cells import READ_SUFFIXES
from bluegreen.tables.reading import TableLike, read_frame
from bluegreen.workers import Jobs, Workers, start_workers

MAX_PATCHES = 100_000
_PROBABILITY = 0.5  # so that the distance is the median of dispersal
_MIN_PROBABILITY = 0.001


@dataclass(frozen=True)
class Connectivity:
    """PC and IIC are None where the landscape's area is unknown. Numerators are in square hectares."""

    pc: float | None
    iic: float | None
    pc_numerator: float
    iic_numerator: float
    eca_ha: float  # the size of one patch that would be as well connected
    habitat_ha: float
    patches: pd.DataFrame  # with dPC and dIIC: the percentage lost with each patch


@dataclass(frozen=True)
class Habitat:
    patches: pd.DataFrame
    links: Pairs
    landscape_ha: float | None = None


def connectivity(
    source: RasterLike | pd.DataFrame,
    distance_m: float,
    *,
    classes: Sequence[ClassKey] = (),
    probability: float = _PROBABILITY,
    min_probability: float = _MIN_PROBABILITY,
    min_area_ha: float = 0.0,
    landscape_ha: float | None = None,
    importance: bool = True,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> Connectivity:
    """Measure how well patches are connected: PC, IIC and equivalent connected area.

    Args:
        source: A land-cover map, polygons, or a table of x and y in metres and area_ha.
        distance_m: Metres of gap that are crossed with `probability` (PC), or the longest that links two patches (IIC).
        classes: The classes that are habitat. A map needs them.
        probability: The chance of crossing a gap of `distance_m`, between 0 and 1.
        min_probability: A single step less likely than this is ignored, which keeps the graph sparse.
        min_area_ha: Ignore patches under this many hectares.
        landscape_ha: Hectares of the whole landscape. None takes a map's area. Where the area is unknown, PC and IIC
            are None.
        importance: Also give each patch's dPC and dIIC in percent, with their intra, flux and connector parts.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: The table of patches to write: .csv, .xlsx, or .gpkg with shapes. None writes nothing.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Connectivity` with `pc`, `iic`, their numerators, `eca_ha`, `habitat_ha` and a table of `patches`.
    """
    if not (distance_m > 0 and 0 < min_probability <= probability < 1):
        raise InputError("Give a distance above 0, and probabilities with 0 < least probability <= probability < 1.")
    if out is not None:
        check_output(out, source, TABLE_OR_LAYER)
    decay_per_m, reach_m = _dispersal(distance_m, probability, min_probability)
    is_table = isinstance(source, pd.DataFrame) or (
        isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in READ_SUFFIXES
    )
    with start_workers(jobs) as workers:
        if is_vector(source) or is_table:
            for setting, value in (("classes", classes), ("a cell size", cell_size_m), ("nodata", nodata)):
                require_used(setting, value, "a map", None)
            habitat = (_of_layer if is_vector(source) else _of_table)(source, reach_m, min_area_ha)
        else:
            raster = open_map(source, classes=classes, cell_size_m=cell_size_m, nodata=nodata)
            class_map = as_class_map(raster, workers)
            present = class_values(raster, workers).tolist()
            if not classes:
                names = listing(map(raster.legend.name, present))
                raise InputError(f"Say which classes of {raster.name} are habitat (--class). It has: {names}.")
            values = [raster.legend.value(key, raster.name, present) for key in classes]
            sizes = cell_sizes(raster.grid, raster.name)
            habitat = _of_map(class_map, sizes, values, reach_m, min_area_ha, takes_shapes(out), workers)
        result = _assess(habitat, landscape_ha or habitat.landscape_ha, distance_m, decay_per_m, importance, workers)
    if out is not None:
        write_table_or_layer(result.patches, out)
    return result


def connected_area_ha(patches: np.ndarray, distance_m: float) -> float:
    """The equivalent connected area of separate shapes in metres, with the default probabilities."""
    decay_per_m, reach_m = _dispersal(distance_m, _PROBABILITY, _MIN_PROBABILITY)
    links = _links(patches, np.ones(len(patches)), reach_m)
    with start_workers() as workers:
        return availability(shapely.area(patches) / M2_PER_HA, links, decay_per_m, False, workers).total ** 0.5


def _dispersal(distance_m: float, probability: float, min_probability: float) -> tuple[float, float]:
    """How fast the chance of crossing a gap decays by the metre, and the widest gap that is worth a link."""
    decay_per_m = -np.log(probability) / distance_m
    return decay_per_m, -np.log(min_probability) / decay_per_m


def _of_map(
    classes: ClassMap,
    sizes: CellSizes,
    values: Sequence[int],
    reach_m: float,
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
    return Habitat(patches, pairs_within(runs, sizes, reach_m), float(found.sums.total_m2) / M2_PER_HA)


def _of_layer(source: VectorLike, reach_m: float, min_area_ha: float) -> Habitat:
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
    links = _links(shapes[kept], frame.scale_at(shapes[kept]), reach_m)
    return Habitat(patches.assign(area_ha=area_ha)[kept].reset_index(drop=True), links)


def _of_table(source: TableLike, reach_m: float, min_area_ha: float) -> Habitat:
    table = read_frame(source)
    x, y, area_ha = (_numbers(table, name, source) for name in ("x", "y", "area_ha"))
    points = gpd.GeoDataFrame(table.assign(area_ha=area_ha), geometry=gpd.points_from_xy(x, y))
    if looks_like_degrees(points):
        return _of_layer(by_itself(points, describe(source)), reach_m, min_area_ha)
    kept = _large_enough(area_ha, min_area_ha)
    links = _links(points.geometry.to_numpy()[kept], np.ones(kept.sum()), reach_m)
    return Habitat(points[kept].reset_index(drop=True), links)


def _numbers(table: pd.DataFrame, name: str, source: TableLike) -> np.ndarray:
    column = table[require_field(table, name, source)]
    if not pd.api.types.is_numeric_dtype(column) or column.isna().any():
        raise InputError(f"{describe(source)} has gaps or text in {name}. Give a number in every row.")
    return column.to_numpy(float)


def _links(shapes: np.ndarray, scales: np.ndarray, reach_m: float) -> Pairs:
    one, other = shapely.STRtree(shapes).query(shapes, "dwithin", reach_m * scales)
    one, other = one[one < other], other[one < other]
    return Pairs(one, other, 2 * shapely.distance(shapes[one], shapes[other]) / (scales[one] + scales[other]))


def _large_enough(area_ha: np.ndarray, min_area_ha: float) -> np.ndarray:
    kept = (area_ha >= min_area_ha) & (area_ha > 0)
    if not 0 < kept.sum() <= MAX_PATCHES:
        raise InputError(
            f"{kept.sum():,} patches reach {min_area_ha:g} ha, and connectivity takes 1 to {MAX_PATCHES:,}. "
            "Change the least area (--min-area)."
        )
    return kept


def _assess(
    habitat: Habitat, landscape_ha: float | None, distance_m: float, decay: float, importance: bool, workers: Workers
) -> Connectivity:
    areas = habitat.patches["area_ha"].to_numpy(float)
    linked = Pairs(*(column[habitat.links.distance_m <= distance_m] for column in habitat.links))
    pc = availability(areas, habitat.links, decay, importance, workers)
    iic = availability(areas, linked, None, importance, workers)
    columns: dict[str, object] = {}
    for name, index in (("dPC", pc), ("dIIC", iic)) if importance else ():
        parts = {f"{name}_{part}": 100 * getattr(index, part) / index.total for part in ("intra", "flux", "connector")}
        columns |= {name: sum(parts.values()), **parts}
    return Connectivity(
        pc=pc.total / landscape_ha**2 if landscape_ha else None,
        iic=iic.total / landscape_ha**2 if landscape_ha else None,
        pc_numerator=pc.total,
        iic_numerator=iic.total,
        eca_ha=pc.total**0.5,
        habitat_ha=float(areas.sum()),
        patches=habitat.patches.assign(**columns),
    )
