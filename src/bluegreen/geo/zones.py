"""The parts of a map that are measured on their own: a boundary, districts, buffers or a grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import geopandas as gpd
import pandas as pd
import shapely

from bluegreen.errors import InputError, listing
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import CellSizes
from bluegreen.geo.tiles import tiles
from bluegreen.geo.vector import VectorLike, describe, read_areas, read_vector
from bluegreen.geo.zone_names import identifying_fields, zone_names
from bluegreen.names.headings import means
from bluegreen.notes import notify

MAX_ZONES = 1_000_000
Zones = dict[str, shapely.Geometry]


@dataclass(frozen=True)
class Places:
    zones: Zones
    aliases: dict[str, dict[str, str]]  # by field: the zone that each of its values stands for
    is_numbered: bool  # no field names the zones, so they go by their rows


def outline_of(grid: Grid) -> shapely.Polygon:
    corners = [(0, 0), (grid.width, 0), (grid.width, grid.height), (0, grid.height)]
    return shapely.Polygon([grid.transform @ corner for corner in corners])


def read_boundary(source: VectorLike, grid: Grid) -> shapely.Geometry:
    boundary = read_areas(source, grid).union_all()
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
    """One zone for each place, or with `buffers_m`, one for each ring around the shapes of that place."""
    return read_places(source, grid, field, buffers_m).zones


def read_places(source: VectorLike, grid: Grid, field: str | None = None, buffers_m: Sequence[float] = ()) -> Places:
    features = read_vector(source, grid) if buffers_m else read_areas(source, grid)
    named = zone_names(features, field, source)
    names = pd.Series(features.index + 1, features.index).astype(str) if named is None else named
    merged = features.geometry.groupby(names.to_numpy(), sort=False).agg(shapely.union_all)
    merged = gpd.GeoSeries(merged, crs=features.crs)
    zones = _rings(merged, buffers_m, grid) if buffers_m else merged.to_dict()
    outline = outline_of(grid)
    missed = [name for name, shape in zones.items() if not shape.intersects(outline)]
    if len(missed) == len(zones):
        raise InputError(f"No zone of {describe(source)} lies on the map. Check its place and coordinate system.")
    if missed:
        notify("inputs", "These zones lie off the map and are left out: {names}.", names=listing(missed))
    on_map = {name: shape for name, shape in zones.items() if shape.intersects(outline)}
    return Places(on_map, _aliases(features, names), named is None)


def _aliases(features: gpd.GeoDataFrame, names: pd.Series) -> dict[str, dict[str, str]]:
    fields = identifying_fields(features)
    for name in features.columns.drop([*fields, features.geometry.name]):
        if pd.api.types.is_integer_dtype(features[name]) and not means(name, "row"):
            fields[name] = features[name].astype(str)
    pairs = {name: pd.DataFrame({"alias": fields[name], "zone": names}).drop_duplicates() for name in fields}
    return {
        name: dict(zip(own["alias"], own["zone"], strict=True))
        for name, own in pairs.items()
        if own["alias"].is_unique and own["zone"].is_unique
    }


def grid_zones(grid: Grid, sizes: CellSizes, side_m: float) -> Zones:
    """Blocks of whole cells, as near to the given side as cells allow, named by row and column."""
    middle = grid.height // 2
    rows = round(side_m / sizes.height_m[middle])
    columns = round(side_m / sizes.width_m[middle])
    if min(rows, columns) < 1 or grid.width * grid.height / (rows * columns) > MAX_ZONES:
        raise InputError(f"A grid of {side_m:g} m is finer than a cell, or gives over {MAX_ZONES:,} zones. Widen it.")
    windows = (tile.window for tile in tiles(grid, rows, columns))
    return {
        f"r{window.row_off // rows + 1}c{window.col_off // columns + 1}": outline_of(grid.crop(window))
        for window in windows
    }


def _rings(shapes: gpd.GeoSeries, buffers_m: Sequence[float], grid: Grid) -> Zones:
    if min(buffers_m) <= 0:
        raise InputError(f"A buffer of {min(buffers_m):g} m has no area. Give distances above 0.")
    on_earth = shapes.crs is not None and (shapes.crs.is_geographic or shapes.crs.is_projected)
    zones = {}
    for name in shapes.index:
        centre = shapes.loc[[name]]
        flat = centre.to_crs(centre.estimate_utm_crs()) if on_earth else centre
        for inner, outer in pairwise([0.0, *sorted(set(buffers_m))]):
            ring = flat.buffer(outer, 32).difference(flat.buffer(inner, 32))
            zones[f"{name} {inner:g}-{outer:g} m"] = (ring.to_crs(grid.crs) if on_earth else ring).iloc[0]
    return zones
