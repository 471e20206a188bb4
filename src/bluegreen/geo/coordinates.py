"""Settling a layer's coordinate system and datum, and bringing it to a grid."""

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS
from pyproj.exceptions import CRSError

from bluegreen.errors import InputError
from bluegreen.geo import china
from bluegreen.geo.grid import LOCAL_METRES, Grid
from bluegreen.notes import notify

_NEAR_M = 50_000.0  # a layer with no shape this near to the other inputs is misplaced
_M_PER_DEGREE = 111_000.0  # of latitude, roughly


def datum_of(tag: str) -> str | None:
    name = tag.casefold().replace("-", "")
    return name if name in (*china.DATUMS, "wgs84") else None


def as_stated(features: gpd.GeoDataFrame, tags: list[str], name: str) -> gpd.GeoDataFrame:
    """The layer in the system that its file or its tags state, or in none, and free of China's shifts."""
    # GeoJSON counts as degrees even when it holds pixels or metres.
    if features.crs and features.crs.is_geographic and not _within_degrees(features):
        features = features.set_crs(None, allow_override=True)
    for tag in tags:
        if not datum_of(tag):
            try:
                features = features.set_crs(CRS.from_user_input(tag), allow_override=True)
            except CRSError as error:
                raise InputError(f"{name}: '{tag}' is no coordinate system. Write it as in @EPSG:4547.") from error
    datum = next(filter(None, map(datum_of, tags)), None)
    if features.crs is None and (datum or china.is_datav(features)) and _within_degrees(features):
        features = features.set_crs(4326)
    if features.crs is None and datum:
        raise InputError(f"{name} is not in degrees, so it cannot be in {datum}. Name its system, as in @EPSG:4547.")
    if features.crs and not datum and china.is_datav(features) and not china.was_converted(features):
        notify(
            "inputs",
            "{source} comes from DataV, and was moved from GCJ-02 to WGS 84. If it was moved before, add @wgs84.",
            source=name,
        )
        datum = "gcj02"
    return china.in_wgs84(features, datum) if datum in china.DATUMS else features


def looks_like_degrees(features: gpd.GeoDataFrame) -> bool:
    """As metres, its areas would be under a square metre, or its points and lines would fit in a room."""
    areas = shapely.area(features.geometry.to_numpy())
    left, bottom, right, top = features.total_bounds
    is_tiny = np.median(areas[areas > 0]) < 1 if areas.any() else max(right - left, top - bottom) < 10
    return _within_degrees(features) and bool(is_tiny)


def by_itself(features: gpd.GeoDataFrame, name: str) -> gpd.GeoDataFrame:
    """For a layer that has no other input to fit."""
    if features.crs is not None:
        return features
    if looks_like_degrees(features):
        _say_degrees(name)
        return features.set_crs(4326)
    notify("inputs", "{source} has no coordinate system, so its coordinates are read as metres.", source=name)
    return features


def on_grid(features: gpd.GeoDataFrame, grid: Grid, name: str) -> gpd.GeoDataFrame:
    if grid.crs == LOCAL_METRES or not grid.has_cell_size:
        pixels = features.set_crs(None, allow_override=True)
        return pixels.set_geometry(pixels.scale(grid.transform.a, grid.transform.e, origin=(0, 0)))
    if features.crs is not None and grid.crs is not None:
        placed = _projected(features, grid)
        if _lies_near(placed, grid):
            return placed
        raise InputError(
            f"{name} misses the other inputs by over {_NEAR_M / 1000:g} km. Check its place and coordinate system."
        )
    if grid.crs is not None and _within_degrees(features):
        placed = _projected(features.set_crs(4326), grid)
        if _lies_near(placed, grid):
            _say_degrees(name)
            return placed
    placed = features.set_crs(grid.crs, allow_override=True)
    if not _lies_near(placed, grid):
        lacking = "it" if features.crs is None else "another input"
        raise InputError(
            f"{name} misses the other inputs, and {lacking} has no coordinate system. Assign the true one in a GIS, "
            "or add it to the layer's name, as in parks.shp@EPSG:4547."
        )
    if grid.crs is not None:
        notify("inputs", "{source} has no coordinate system, so it is read in that of the other inputs.", source=name)
    return placed


def _projected(features: gpd.GeoDataFrame, grid: Grid) -> gpd.GeoDataFrame:
    if features.crs.is_engineering:  # a CAD drawing's system cannot be transformed
        return features.set_crs(grid.crs, allow_override=True)
    return features.to_crs(grid.crs)


def _lies_near(features: gpd.GeoDataFrame, grid: Grid) -> bool:
    reach = _NEAR_M / _M_PER_DEGREE if grid.crs and grid.crs.is_geographic else _NEAR_M
    boxes = shapely.bounds(features.geometry.to_numpy())
    is_near = (boxes[:, :2] <= np.add(grid.bounds[2:], reach)) & (boxes[:, 2:] >= np.subtract(grid.bounds[:2], reach))
    return bool((is_near.all(axis=1) & np.isfinite(boxes).all(axis=1)).any())


def _within_degrees(features: gpd.GeoDataFrame) -> bool:
    return bool((np.abs(features.total_bounds) <= (360, 90.001, 360, 90.001)).all())


def _say_degrees(name: str) -> None:
    notify("inputs", "{source} has no coordinate system, and is read as degrees (WGS 84).", source=name)
