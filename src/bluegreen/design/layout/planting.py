"""Beds, ponds and single trees."""

from collections.abc import Callable

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely.affinity import translate

from bluegreen.design.layout.curves import Fitting, along, grown, inradius, normals, opened, spots_in
from bluegreen.design.layout.skeleton import Skeleton
from bluegreen.geo.polygons import polygons_of

NO_TREES = np.empty((0, 3))
STREET_TREE_M = 8.0  # from one to the next
_LEAST_POND_M2 = 60.0
_TREE_M2 = 55.0  # of planting for each tree
_MOST_TREES = 100_000  # in one mass of planting, which is about four square kilometres
_LEAST_APART_M = 2.5
_WIDEST_ROW_M = 10.0
_LAWN_M2 = 700.0  # for each clump, which leaves most of a lawn open


def pond(
    ground: shapely.Geometry,
    form: shapely.Polygon,
    area_m2: float,
    heights: Callable[[np.ndarray], np.ndarray] | None,
    rng: np.random.Generator,
) -> shapely.Geometry:
    """At the lowest place that has room for most of it. On level ground it keeps to one side of a lawn."""
    centres = spots_in(ground, 45, rng)
    if area_m2 < _LEAST_POND_M2 or not len(centres):
        return shapely.Polygon()
    fitting = Fitting(form, ground, centres)
    most_m2 = min(fitting.area_m2.max(), area_m2)
    if most_m2 < _LEAST_POND_M2:
        return shapely.Polygon()
    levels = np.zeros(len(centres)) if heights is None else np.nan_to_num(heights(centres), nan=np.inf)
    has_room = fitting.area_m2 >= max((0.9 if heights is None else 0.5) * most_m2, _LEAST_POND_M2)
    places = np.flatnonzero(has_room)
    return fitting.shape(places[np.lexsort((fitting.area_m2[places], levels[places]))[0]], area_m2)


def crescent(room: shapely.Polygon, rng: np.random.Generator) -> shapely.Geometry:
    """A drift along one side of a room."""
    depth_m = inradius(room) * rng.uniform(0.35, 0.55)
    shift = depth_m * np.exp(2j * np.pi * rng.random())
    drift = opened(room - translate(grown(room, 0.1 * depth_m), shift.real, shift.imag), 0.12 * depth_m)
    return next(iter(polygons_of(drift)), shapely.Polygon())


def grove(ground: shapely.Geometry, rng: np.random.Generator) -> np.ndarray:
    """Stems, and the crowns' radii."""
    ground = grown(ground, -0.6)
    count = min(ground.area / _TREE_M2 * 1.3, _MOST_TREES)
    xy = spots_in(ground, int(count) + 2, rng)
    return np.column_stack([xy, rng.uniform(2.2, 3.8, len(xy))])


def clumps(lawn: shapely.Geometry, rng: np.random.Generator) -> np.ndarray:
    """Ones, twos and threes, for shade."""
    ground = grown(lawn, -2.5)
    centres = spots_in(ground, int((ground.area / _LAWN_M2) ** 0.75) + 1, rng)
    centres = np.repeat(centres, rng.integers(1, 4 if ground.area > _LAWN_M2 else 2, len(centres)), axis=0)
    angles = 2.1 * np.arange(len(centres)) + rng.normal(0, 0.25, len(centres))
    xy = centres + 3.6 * np.column_stack([np.cos(angles), np.sin(angles)])
    xy = xy[shapely.contains_xy(ground, *xy.T)]
    return np.column_stack([xy, rng.uniform(3, 4.5, len(xy))])


def row(strip: shapely.Polygon, rng: np.random.Generator) -> np.ndarray:
    """Along its middle. A wide one, such as a square, is filled."""
    if inradius(strip) > _WIDEST_ROW_M / 2:
        xy = spots_in(strip, int(min(strip.area / STREET_TREE_M**2, _MOST_TREES)) + 1, rng)
    else:
        skeleton = Skeleton(strip)
        middle = skeleton.way(*skeleton.ends())
        line = along(middle, 2 * max(round(middle.length / STREET_TREE_M), 1) + 1)
        # The way starts from a corner, so each stem is moved to the middle of the strip there.
        reach = _WIDEST_ROW_M / 2 * normals(line)[1::2]
        across = shapely.intersection(
            shapely.linestrings(np.stack([line[1::2] - reach, line[1::2] + reach], axis=1)), strip
        )
        xy = shapely.get_coordinates(shapely.centroid(across))
    return np.column_stack([xy, np.full(len(xy), 0.45 * STREET_TREE_M)])


def thinned(trees: np.ndarray) -> np.ndarray:
    """Without those that stand too near an earlier one."""
    return np.delete(trees, KDTree(trees[:, :2]).query_pairs(_LEAST_APART_M, output_type="ndarray")[:, 1], axis=0)
