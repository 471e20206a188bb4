"""The parts of a map that are measured on their own: a boundary, districts, buffers or a grid."""

from collections.abc import Sequence
from itertools import pairwise

import geopandas as gpd
import pandas as pd
import shapely

from bluegreen.errors import InputError, listing
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import CellSizes
from bluegreen.geo.tiles import tiles
from bluegreen.geo.vector import VectorLike, describe, find_field, read_vector, require_field
from bluegreen.notes import notify

MAX_ZONES = 1_000_000
Zones = dict[str, shapely.Geometry]


def outline_of(grid: Grid) -> shapely.Polygon:
    corners = [(0, 0), (grid.width, 0), (grid.width, grid.height), (0, grid.height)]
    return shapely.Polygon([grid.transform @ corner for corner in corners])


def read_boundary(source: VectorLike, grid: Grid) -> shapely.Geometry:
    boundary = _polygons(read_vector(source, grid), source).union_all()
    covered = boundary.intersection(outline_of(grid)).area / boundary.area
    if not covered > 0:
        raise InputError(f"The boundary {describe(source)} misses the image. Check its place and coordinate system.")
    if covered < 0.99:
        notify(
            "inputs",
            "The rasters cover only {share:.0%} of {source}. The rest is not measured.",
            share=covered,
            source=describe(source),
        )
    return boundary


def read_zones(source: VectorLike, grid: Grid, field: str | None = None, buffers_m: Sequence[float] = ()) -> Zones:
    """One zone for each name, or with `buffers_m`, one for each ring around the shapes of that name."""
    features = read_vector(source, grid)
    shapes = features if buffers_m else _polygons(features, source)
    names = _names(shapes, field, source)
    merged = shapes.geometry.groupby(names.to_numpy(), sort=False).agg(shapely.union_all)
    merged = gpd.GeoSeries(merged, crs=shapes.crs)
    zones = _rings(merged, buffers_m, grid) if buffers_m else merged.to_dict()
    outline = outline_of(grid)
    missed = [name for name, shape in zones.items() if not shape.intersects(outline)]
    if len(missed) == len(zones):
        raise InputError(f"No zone of {describe(source)} lies on the map. Check its place and coordinate system.")
    if missed:
        notify("inputs", "These zones lie off the map and are left out: {names}.", names=listing(missed))
    return {name: shape for name, shape in zones.items() if shape.intersects(outline)}


def grid_zones(grid: Grid, sizes: CellSizes, side_m: float) -> Zones:
    """Blocks of whole cells, as near to the given side as cells allow, named by row and column."""
    middle = grid.height // 2
    rows, columns = round(side_m / sizes.height_m[middle]), round(side_m / sizes.width_m[middle])
    if min(rows, columns) < 1 or grid.width * grid.height / (rows * columns) > MAX_ZONES:
        raise InputError(f"A grid of {side_m:g} m is finer than a cell, or gives over {MAX_ZONES:,} zones. Widen it.")
    windows = (tile.window for tile in tiles(grid, rows, columns))
    return {
        f"r{window.row_off // rows + 1}c{window.col_off // columns + 1}": outline_of(grid.crop(window))
        for window in windows
    }


def _polygons(features: gpd.GeoDataFrame, source: VectorLike) -> gpd.GeoDataFrame:
    polygons = features[shapely.area(features.geometry.values) > 0]
    if polygons.empty:
        raise InputError(f"{describe(source)} has no polygons on this map. Give areas, not points or lines.")
    return polygons


def _names(features: gpd.GeoDataFrame, field: str | None, source: VectorLike) -> pd.Series:
    """Without a field: `name`, else the first text field that tells the shapes apart, else their numbers."""
    numbers = pd.Series(features.index + 1, features.index).astype(str)
    if field is not None:
        field = require_field(features, field, source)
    else:
        texts = (
            column
            for column in features.columns.drop(features.geometry.name)
            if pd.api.types.is_string_dtype(features[column])
            and features[column].is_unique
            and not features[column].str.isdecimal().all()
        )
        field = find_field(features, "name") or next(texts, None)
    if field is None:
        return numbers
    return features[field].convert_dtypes().astype("string").str.strip().fillna(numbers)


def _rings(shapes: gpd.GeoSeries, buffers_m: Sequence[float], grid: Grid) -> Zones:
    if min(buffers_m) <= 0:
        raise InputError(f"A buffer of {min(buffers_m):g} m has no area. Give distances above 0.")
    on_earth = grid.crs is not None and (grid.crs.is_geographic or grid.crs.is_projected)
    zones = {}
    for name in shapes.index:
        centre = shapes.loc[[name]]
        flat = centre.to_crs(centre.estimate_utm_crs()) if on_earth else centre
        for inner, outer in pairwise([0.0, *sorted(set(buffers_m))]):
            ring = flat.buffer(outer, 32).difference(flat.buffer(inner, 32))
            zones[f"{name} {inner:g}-{outer:g} m"] = (ring.to_crs(grid.crs) if on_earth else ring).iloc[0]
    return zones
