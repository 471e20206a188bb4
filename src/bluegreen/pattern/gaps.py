"""The gaps between shapes that lie near each other."""

from functools import partial

import numpy as np
import shapely

from bluegreen.errors import InputError
from bluegreen.pattern.distances import MAX_PAIRS, Pairs
from bluegreen.workers import Workers

_SHAPES_A_TASK = 256
_WORTH_AN_INDEX = 24  # points of an outline


def gaps_within(
    shapes: np.ndarray, scales: np.ndarray, reach_m: float, workers: Workers, is_known: np.ndarray | None = None
) -> Pairs:
    """Each pair once, unless both are known already.

    `scales` are the units of the shapes' frame that a metre takes at each.
    """
    bounds = shapely.bounds(shapes)
    points = shapely.get_num_coordinates(shapes)
    is_wanted = np.ones(len(shapes), bool) if is_known is None else ~is_known
    task = partial(_gaps_of_some, shapes, shapely.STRtree(shapes), bounds, points, is_wanted, scales, reach_m)
    parts = []
    count = 0
    # The tree's shapes are too many to send with every task.
    for part in workers.unless_remote.map(task, range(0, len(shapes), _SHAPES_A_TASK)):
        parts.append(part)
        count += len(part.one)
        if count > MAX_PAIRS:
            raise InputError(f"Over {MAX_PAIRS:,} pairs of patches lie within {reach_m:g} m. Give a shorter distance.")
    return Pairs.joined(parts)


def _gaps_of_some(
    shapes: np.ndarray,
    tree: shapely.STRtree,
    bounds: np.ndarray,
    points: np.ndarray,
    is_wanted: np.ndarray,
    scales: np.ndarray,
    reach_m: float,
    start: int,
) -> Pairs:
    """From some shapes to those with fewer points, so that the index is built on the longer outline."""
    own = slice(start, start + _SHAPES_A_TASK)
    reach = reach_m * scales.max()
    one, other = tree.query(shapely.box(*(bounds[own] + reach * np.array([-1, -1, 1, 1])).T))
    one += start
    is_simpler = (points[other] < points[one]) | ((points[other] == points[one]) & (other > one))
    is_kept = is_simpler & (is_wanted[one] | is_wanted[other])
    one = one[is_kept]
    other = other[is_kept]
    apart = np.maximum(bounds[one, :2] - bounds[other, 2:], bounds[other, :2] - bounds[one, 2:]).clip(0)
    gaps = np.hypot(*apart.T)  # between the boxes, which is the gap itself between single points
    to_measure = (gaps <= reach) & (points[one] > 1)
    is_long = to_measure & (gaps > 0) & (points[one] > _WORTH_AN_INDEX) & (shapely.area(shapes[own]) > 0)[one - start]
    is_plain = to_measure & ~is_long
    gaps[is_plain] = shapely.distance(shapes[one[is_plain]], shapes[other[is_plain]])
    # Shapely indexes lines but not polygons. Where the boxes are apart, the gap is that between the outlines.
    outlines = shapely.boundary(shapes[own])
    shapely.prepare(outlines)
    gaps[is_long] = shapely.length(shapely.shortest_line(outlines[one[is_long] - start], shapes[other[is_long]]))
    gaps_m = 2 * gaps / (scales[one] + scales[other])
    is_near = gaps_m <= reach_m
    return Pairs(one[is_near], other[is_near], gaps_m[is_near])
