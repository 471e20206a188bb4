"""Paper A's section 2: the lines and photo points that cover an area."""

import math
from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from shapely.affinity import rotate

from bluegreen.drone.cameras import CAMERAS, DJI_MODELS, Camera
from bluegreen.drone.detours import Holes
from bluegreen.drone.missions import write_missions
from bluegreen.drone.route import Mission
from bluegreen.errors import InputError, require_choice
from bluegreen.files import PathLike
from bluegreen.geo.vector import VectorLike, describe, read_areas
from bluegreen.notes import notify

MAX_PHOTOS = 100_000
_LEGAL_CEILING_M = 120  # without a permit, in the EU and in China
_LEAST_STEP_M = 1.0
_TURN_S = 5.0  # lost at the end of a line, which favours few long lines
_SHUTTER_S = 2.0  # the shortest interval that most drones' cameras keep up


@dataclass(frozen=True)
class Flight:
    height_m: float
    resolution_cm: float
    footprint_m: tuple[float, float]  # across and along the line
    photo_spacing_m: float
    line_spacing_m: float
    length_m: float
    minutes: float  # from the first photo to the last
    photos: gpd.GeoDataFrame  # in the order flown, with `line` and `heading`


def plan_flight(
    area: VectorLike,
    camera: Camera | str,
    *,
    height_m: float | None = None,
    resolution_cm: float | None = None,
    forward_overlap: float = 70,
    side_overlap: float = 40,
    heading: float | None = None,
    speed_m_s: float = 8,
    out: PathLike | None = None,
) -> Flight:
    """Plan a level survey flight over polygons.

    Give either `height_m` or `resolution_cm`.

    Args:
        area: The polygons to photograph. Their holes are not flown over.
        camera: A `Camera`, or "dji-mavic-3e", "dji-mini-2", "dji-phantom-4-pro" or "sony-dsc-t90".
        height_m: Metres above take-off. None derives it from the resolution.
        resolution_cm: Centimetres of ground a pixel. None derives it from the height.
        forward_overlap: Percent of overlap along a line, from 1 to 98.
        side_overlap: Percent of overlap between lines, from 1 to 98.
        heading: The lines' direction in degrees. None takes the quickest.
        speed_m_s: The speed in metres a second.
        out: A folder for the missions and a preview. None writes nothing.

    Returns:
        A `Flight` with its height, resolution, footprint, spacings, length and `minutes`, and a point for each of its
        `photos`.
    """
    if isinstance(camera, str):
        require_choice("camera", camera, CAMERAS)
        camera = CAMERAS[camera]
    if (height_m is None) == (resolution_cm is None):
        raise InputError("Give either a height or a ground resolution.")
    cm_per_m = 100 * camera.sensor_mm[0] / camera.pixels[0] / camera.focal_mm
    height_m = height_m or (resolution_cm or 0) / cm_per_m
    if not (
        0 < height_m < 20_000
        and 0 < speed_m_s < 200
        and all(1 <= each <= 98 for each in (forward_overlap, side_overlap))
    ):
        raise InputError("Give a height and a speed above 0, and overlaps from 1 to 98 percent, such as 70.")
    across, along = (height_m * side / camera.focal_mm for side in camera.sensor_mm)
    photo_m = along * (1 - forward_overlap / 100)
    line_m = across * (1 - side_overlap / 100)
    features = _on_utm(area)
    shape = shapely.union_all(features.geometry.to_numpy())
    if shape.is_empty or shape.convex_hull.area / (photo_m * line_m) + shape.length / min(photo_m, line_m) > MAX_PHOTOS:
        raise InputError(
            f"{describe(area)} has no polygon, or needs over {MAX_PHOTOS:,} photos. Check it, or fly higher."
        )
    routes = (_route(shape, each, photo_m, line_m) for each in (_headings(shape) if heading is None else [heading]))
    lines = min(routes, key=lambda route: _length(route) / speed_m_s + _TURN_S * len(route))
    _warn(height_m, photo_m / speed_m_s)
    route = _waypoints(lines, Holes.of(shape))
    taken = route[route["is_photo"]].reset_index()
    table = {"photo": taken.index + 1, "line": taken["line"], "heading": taken["heading"]}
    photos = gpd.GeoDataFrame(table, geometry=shapely.points(taken[["x", "y"]]), crs=features.crs)
    length_m = _length([route[["x", "y"]].to_numpy()])
    minutes = (length_m / speed_m_s + _TURN_S * len(lines)) / 60
    if out is not None:
        mission = Mission(route, height_m, speed_m_s, photo_m, DJI_MODELS.get(camera))
        write_missions(mission, photos, shape, Path(out), area)
    return Flight(height_m, height_m * cm_per_m, (across, along), photo_m, line_m, length_m, minutes, photos)


def _waypoints(lines: list[np.ndarray], holes: Holes) -> pd.DataFrame:
    """As `Mission.route` has them."""
    headings = [round(math.degrees(math.atan2(*(line[-1] - line[0]))) % 360, 1) for line in lines]
    line = np.repeat(np.arange(len(lines)), list(map(len, lines)))
    points = holes.outside(np.vstack(lines))
    photos = pd.DataFrame(points, columns=["x", "y"]).assign(line=line + 1, heading=np.take(headings, line))
    turns = [
        photos.loc[[leg] * len(corners)].assign(x=corners[:, 0], y=corners[:, 1], is_photo=False)
        for leg, corners in holes.detours(points).items()
    ]
    route = pd.concat([photos.assign(is_photo=True), *turns]).sort_index(kind="stable")
    # Points that were moved to a rim may meet, and controllers refuse waypoints that close.
    steps = np.hypot(route["x"].diff(), route["y"].diff())
    is_moved = ~route["is_photo"] | (points != np.vstack(lines)).any(axis=1)[route.index]
    return route[~(is_moved & (steps < _LEAST_STEP_M))].reset_index(drop=True)


def _on_utm(area: VectorLike) -> gpd.GeoDataFrame:
    features = read_areas(area)
    if features.crs is None:
        raise InputError(f"{describe(area)} has no coordinate system, or has latitude before longitude. Correct it.")
    return features.to_crs(features.estimate_utm_crs())


def _warn(height_m: float, interval_s: float) -> None:
    if height_m > _LEGAL_CEILING_M:
        notify(
            "inputs",
            "{height:.0f} m is above the usual legal ceiling of 120 m. Check that you have permission.",
            height=height_m,
        )
    if interval_s < _SHUTTER_S:
        notify(
            "inputs",
            "Photos would be {seconds:.1f} s apart, and many cameras need 2 s. Fly more slowly.",
            seconds=interval_s,
        )


def _headings(shape: shapely.Geometry) -> list[float]:
    """Along each of the longest sides of the area's hull."""
    sides = np.diff(shapely.get_coordinates(shape.convex_hull), axis=0)
    return [math.degrees(math.atan2(*side)) % 180 for side in sides[np.argsort(-np.hypot(*sides.T), kind="stable")[:6]]]


def _route(shape: shapely.Geometry, heading: float, photo_m: float, line_m: float) -> list[np.ndarray]:
    """Each line serves a strip one spacing wide, and runs wherever its strip touches the area."""
    origin = shape.centroid
    turned = rotate(shape, heading, origin)  # so that the lines run up the page
    left, bottom, right, top = turned.bounds
    lines = []
    for x in _spaced(left, right, line_m, math.ceil((right - left) / line_m - 1e-9)):
        parts = shapely.get_parts(turned.intersection(shapely.box(x - line_m / 2, bottom, x + line_m / 2, top)))
        for start, end in _merged(sorted(part.bounds[1::2] for part in parts if part.area > 0), 2 * photo_m):
            ys = _spaced(start, end, photo_m, math.ceil((end - start) / photo_m - 1e-9) + 1)
            lines.append(shapely.get_coordinates(rotate(shapely.multipoints([(x, y) for y in ys]), -heading, origin)))
    route = [lines[0]]
    ends = np.array([line[[0, -1]] for line in lines])
    ends[0] = np.inf
    for _ in lines[1:]:
        nearest, is_reversed = divmod(int(np.linalg.norm(ends - route[-1][-1], axis=2).argmin()), 2)
        route.append(lines[nearest][:: -1 if is_reversed else 1])
        ends[nearest] = np.inf
    return route


def _spaced(start: float, end: float, step: float, count: int) -> np.ndarray:
    return (start + end) / 2 + step * (np.arange(count) - (count - 1) / 2)


def _merged(spans: list[tuple[float, ...]], gap: float) -> list[tuple[float, ...]]:
    merged = spans[:1]
    for start, end in spans[1:]:
        merged[-1:] = (
            [(merged[-1][0], max(end, merged[-1][1]))] if start - merged[-1][1] < gap else [merged[-1], (start, end)]
        )
    return merged


def _length(route: list[np.ndarray]) -> float:
    return float(np.linalg.norm(np.diff(np.vstack(route), axis=0), axis=1).sum())
