"""How well a habitat's patches are connected, and how much each one matters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from bluegreen.errors import InputError, listing
from bluegreen.files import PathLike, check_output
from bluegreen.geo.classmap import OUTSIDE, ClassMap, as_class_map, class_values
from bluegreen.geo.ground import M2_PER_HA, CellSizes, cell_sizes
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.geo.vector import VECTOR_SUFFIXES, describe, read_vector, require_field, split_layer, write_vector
from bluegreen.pattern.distances import Pairs, pairs_within
from bluegreen.pattern.graph import availability
from bluegreen.pattern.rows import patch_shapes
from bluegreen.pattern.scan import Keep, Runs
from bluegreen.pattern.sums import Need
from bluegreen.pattern.survey import Rules, survey
from bluegreen.tables.reading import read_frame
from bluegreen.tables.writing import TABLE_SUFFIXES, write_table
from bluegreen.workers import Jobs, Workers, start_workers

MAX_PATCHES = 100_000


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
    probability: float = 0.5,
    min_probability: float = 0.001,
    min_area_ha: float = 0.0,
    landscape_ha: float | None = None,
    importance: bool = True,
    cell_size_m: float | None = None,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> Connectivity:
    """PC, IIC and equivalent connected area, for `classes` of a map, for polygons, or for a table of x, y and area_ha.

    A gap of `distance_m` is crossed with `probability` (PC), or is the longest that links two patches (IIC).
    A single step less likely than `min_probability` is ignored, which keeps the graph sparse.
    """
    if not (distance_m > 0 and 0 < min_probability <= probability < 1):
        raise InputError("Give a distance above 0, and probabilities with 0 < least probability <= probability < 1.")
    with_shapes = out is not None and check_output(out, [source], (*TABLE_SUFFIXES, ".gpkg")).suffix.lower() == ".gpkg"
    decay_per_m = -np.log(probability) / distance_m
    reach_m = -np.log(min_probability) / decay_per_m
    suffix = split_layer(source)[0].suffix.lower() if isinstance(source, str | Path) else ""
    with start_workers(jobs) as workers:
        if isinstance(source, pd.DataFrame) or suffix in (*VECTOR_SUFFIXES, *TABLE_SUFFIXES):
            habitat = _of_shapes(source, suffix in VECTOR_SUFFIXES, reach_m, min_area_ha)
        else:
            raster = open_raster(source, cell_size_m=cell_size_m)
            class_map, present = as_class_map(raster, workers), class_values(raster, workers).tolist()
            if not classes:
                names = listing(map(raster.legend.name, present))
                raise InputError(f"Say which classes of {raster.name} are habitat (--class). It has: {names}.")
            values = [raster.legend.value(key, raster.name, present) for key in classes]
            sizes = cell_sizes(raster.grid, raster.name)
            habitat = _of_map(class_map, sizes, values, reach_m, min_area_ha, with_shapes, workers)
        result = _assess(habitat, landscape_ha or habitat.landscape_ha, distance_m, decay_per_m, importance, workers)
    if out is not None and with_shapes:
        write_vector(result.patches, out)
    elif out is not None:
        write_table(result.patches.drop(columns="geometry", errors="ignore"), out)
    return result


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
    own, number = kept[runs.patch], np.cumsum(kept, dtype=np.int32) - np.int32(1)
    first = np.r_[0, np.cumsum(own)][runs.first]
    runs = Runs(first, runs.start[own], runs.end[own], number[runs.patch[own]], int(kept.sum()))
    patches = pd.DataFrame({"patch": np.flatnonzero(kept) + 1, "area_ha": area_ha[kept]})
    if with_shapes:
        shapes = patch_shapes(found, classes)[table.number[: len(kept)][kept] - 1]
        patches = gpd.GeoDataFrame(patches, geometry=shapes, crs=classes.grid.crs)
    return Habitat(patches, pairs_within(runs, sizes, reach_m), float(found.sums.total_m2) / M2_PER_HA)


def _of_shapes(source: PathLike | pd.DataFrame, is_vector: bool, reach_m: float, min_area_ha: float) -> Habitat:
    if is_vector or isinstance(source, gpd.GeoDataFrame):
        patches = read_vector(source)
        flat = patches.to_crs(patches.estimate_utm_crs()) if patches.crs else patches
        has_area = (flat.area > 0).all()
        area_ha = flat.area / M2_PER_HA if has_area else patches[require_field(patches, "area_ha", source)]
    else:
        patches = read_frame(source)
        x, y, area_ha = (patches[require_field(patches, name, source)] for name in ("x", "y", "area_ha"))
        if not all(pd.api.types.is_numeric_dtype(column) and column.notna().all() for column in (x, y, area_ha)):
            raise InputError(f"{describe(source)} has gaps or text in x, y or area_ha. Give a number in every row.")
        patches = flat = gpd.GeoDataFrame(patches, geometry=gpd.points_from_xy(x, y))
    kept = _large_enough(area_ha.to_numpy(float), min_area_ha)
    shapes = flat.geometry.to_numpy()[kept]
    one, other = shapely.STRtree(shapes).query(shapes, "dwithin", reach_m)
    one, other = one[one < other], other[one < other]
    links = Pairs(one, other, shapely.distance(shapes[one], shapes[other]))
    return Habitat(patches.assign(area_ha=area_ha)[kept].reset_index(drop=True), links)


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
