"""The one way in for points, lines and polygons. Whatever is left out is counted and named."""

import codecs
import os
from typing import TypeAlias

import geopandas as gpd
import numpy as np
import shapely

from bluegreen.addresses import VECTOR_SUFFIXES, Address
from bluegreen.errors import InputError, listing, suggestion
from bluegreen.files import PathLike
from bluegreen.geo import coordinates
from bluegreen.geo.frame import Frame
from bluegreen.geo.grid import Grid
from bluegreen.geo.layer_file import read_layer
from bluegreen.names.headings import means
from bluegreen.names.text import text_of
from bluegreen.notes import notify

VectorLike: TypeAlias = PathLike | gpd.GeoDataFrame
_RING_GAP = 0.01  # of its length, by which an outline that was drawn by hand may fail to close
_BELT_M2 = 500_000  # a ring around more than this encloses a district rather than a park
_LINES = (shapely.GeometryType.LINESTRING, shapely.GeometryType.LINEARRING)
_MAY_HOLD_RINGS = (*_LINES, shapely.GeometryType.MULTILINESTRING, shapely.GeometryType.GEOMETRYCOLLECTION)


def describe(source: VectorLike) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else "The layer"


def is_vector(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        return Address.of(source).suffix in VECTOR_SUFFIXES
    return isinstance(source, gpd.GeoDataFrame)


def read_stated(source: VectorLike) -> gpd.GeoDataFrame:
    """The features that have a shape, in whatever coordinate system is stated. Rows keep their numbers from 0."""
    tags: list[str] = []
    if isinstance(source, gpd.GeoDataFrame):
        features = source.reset_index(drop=True)
    else:
        address = Address.of(source)
        tags = [tag for tag in address.tags if ":" in tag or coordinates.datum_of(tag)]
        features = read_layer(address, _encoding([tag for tag in address.tags if tag not in tags], source))
    shapes = features.geometry.to_numpy()
    has_shape = ~(shapely.is_missing(shapes) | shapely.is_empty(shapes))
    if not has_shape.any():
        raise InputError(f"{describe(source)} holds no shapes. Draw some, and save the layer.")
    if not has_shape.all():
        notify(
            "inputs",
            "Left out of {source} for want of a shape ({count}): {names}.",
            **left_out(features, has_shape, source),
        )
    features = features[has_shape]
    return coordinates.as_stated(features.set_geometry(features.geometry.force_2d()), tags, describe(source))


def read_vector(source: VectorLike, grid: Grid | None = None) -> gpd.GeoDataFrame:
    """Shapes as they were drawn, repaired, and in the coordinates of the grid if one is given."""
    features = read_stated(source)
    name = describe(source)
    features = coordinates.by_itself(features, name) if grid is None else coordinates.on_grid(features, grid, name)
    # The other side of the Earth has no coordinates in a local projection.
    is_placed = np.isfinite(shapely.bounds(features.geometry.to_numpy())).all(axis=1)
    if not is_placed.all():
        notify(
            "inputs",
            "Left out of {source} as too far away ({count}): {names}.",
            **left_out(features, is_placed, source),
        )
    features = features[is_placed]
    return features.set_geometry(features.geometry.make_valid(method="structure", keep_collapsed=True))


def read_shapes(source: VectorLike, grid: Grid | None = None) -> gpd.GeoDataFrame:
    """Points, lines and areas, where a line that closes is the area inside it."""
    features = read_vector(source, grid)
    shapes = features.geometry.to_numpy().copy()
    types = shapely.get_type_id(shapes)
    polygons = shapes[shapely.area(shapes) > 0]
    for row in np.flatnonzero(np.isin(types, _MAY_HOLD_RINGS)):
        area = _area_of(shapes[row])
        if area is not None and (shapes[row].area > 0 or not _is_belt(area, polygons, features)):
            shapes[row] = area
    was_no_ring = (shapely.area(shapes) > 0) == (shapely.area(features.geometry.to_numpy()) > 0)
    if not was_no_ring.all():
        notify(
            "inputs",
            "Closed lines of {source} are taken as areas ({count}): {names}.",
            **left_out(features, was_no_ring, source),
        )
    return with_shapes(features, shapes)


def read_areas(source: VectorLike, grid: Grid | None = None) -> gpd.GeoDataFrame:
    return areas_among(read_shapes(source, grid), source)


def areas_among(features: gpd.GeoDataFrame, source: VectorLike) -> gpd.GeoDataFrame:
    shapes = features.geometry.to_numpy()
    has_area = shapely.area(shapes) > 0
    if has_area.any():
        if not has_area.all():
            notify(
                "inputs",
                "Left out of {source} as points or open lines ({count}): {names}.",
                **left_out(features, has_area, source),
            )
        return features[has_area]
    # An outline from CAD comes as a feature for each stretch.
    if (whole := _area_of(shapely.GeometryCollection(list(shapes)))) is None:
        raise InputError(f"{describe(source)} has no polygons. Give areas, not points or lines.")
    return gpd.GeoDataFrame(geometry=shapely.get_parts(whole), crs=features.crs)


def read_lines(source: VectorLike, grid: Grid) -> np.ndarray:
    features = read_vector(source, grid)
    parts, rows = simple_parts(features.geometry.to_numpy())
    is_line = np.isin(shapely.get_type_id(parts), _LINES)
    if not is_line.any():
        raise InputError(f"{describe(source)} has no lines. Give the streets' centre lines.")
    has_line = np.isin(np.arange(len(features)), rows[is_line])
    if not has_line.all():
        notify(
            "inputs",
            "Left out of {source} as no lines ({count}): {names}.",
            **left_out(features, has_line, source),
        )
    return parts[is_line]


def simple_parts(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every single point, line and polygon, and the position of the shape that it belongs to."""
    members, owners = shapely.get_parts(shapes, return_index=True)
    parts, members_of = shapely.get_parts(members, return_index=True)  # a collection may hold multipolygons
    return parts, owners[members_of]


def with_shapes(features: gpd.GeoDataFrame, shapes: np.ndarray) -> gpd.GeoDataFrame:
    return features.set_geometry(gpd.GeoSeries(shapes, features.index, features.crs, name=features.geometry.name))


def left_out(features: gpd.GeoDataFrame, kept: np.ndarray, source: VectorLike) -> dict[str, str | int]:
    """The values of a note: how many features are not kept, and their names or else their rows."""
    lost = features[~kept]
    field = next((name for name in lost if means(name, "name")), None)
    names = [""] * len(lost) if field is None else lost[field].map(text_of)
    labels = (name or f"#{row + 1}" for row, name in zip(lost.index, names, strict=True))
    return {"count": len(lost), "source": describe(source), "names": listing(labels, 6)}


def _area_of(shape: shapely.Geometry) -> shapely.Geometry | None:
    """The polygons of a shape, and what its rings enclose. A ring within another is a hole."""
    parts, _ = simple_parts(np.array([shape]))
    lines = list(parts[np.isin(shapely.get_type_id(parts), _LINES)])
    enclosed = shapely.Polygon()
    for line in shapely.get_parts(shapely.line_merge(shapely.MultiLineString(lines))):
        points = shapely.get_coordinates(line)
        if len(points) > 3 and np.hypot(*(points[0] - points[-1])) <= _RING_GAP * line.length:
            enclosed ^= shapely.make_valid(shapely.Polygon(points), method="structure", keep_collapsed=False)
    area = shapely.union_all([*parts[shapely.area(parts) > 0], enclosed])
    return area if area.area > 0 else None


def _is_belt(area: shapely.Geometry, polygons: np.ndarray, features: gpd.GeoDataFrame) -> bool:
    """A greenway or a moat rings a whole town: among polygons, it is large, and encloses some or dwarfs them all."""
    if not len(polygons) or not (area.contains(polygons).any() or area.area > 10 * shapely.area(polygons).sum()):
        return False
    frame = Frame.around(features)
    return bool(frame.area_m2(frame.in_metres(np.array([area])))[0] > _BELT_M2)


def _encoding(tags: list[str], source: PathLike) -> str | None:
    try:
        return codecs.lookup(tags[0]).name if tags else None
    except LookupError:
        raise InputError(
            f"{source}: '@{tags[0]}' is not known. Give @gcj02, @bd09, @wgs84, a system such as @EPSG:4547, or an "
            "encoding such as @gbk."
        ) from None


def find_field(features: gpd.GeoDataFrame, name: str) -> str | None:
    """A field's own spelling: shapefiles and their authors change letter case freely."""
    matches = [field for field in features.columns if str(field).strip().casefold() == name.casefold()]
    return name if name in matches else next(iter(matches), None)


def require_field(features: gpd.GeoDataFrame, name: str, source: VectorLike) -> str:
    field = find_field(features, name)
    if field is None:
        others = list(features.select_dtypes(exclude="geometry"))
        hint = suggestion(name, others) if others else "Add it to every shape."
        raise InputError(f"{describe(source)} has no field '{name}'. {hint}")
    return field
