"""The gaps between shapes that lie near each other."""

from functools import partial

import numpy as np
import shapely

from bluegreen.errors import InputError
from bluegreen.pattern.distances import MAX_PAIRS, Pairs
from bluegreen.workers import Workers

_SHAPES_A_TASK = 256  # which bounds the pairs that a worker holds
_WORTH_AN_INDEX = 24  # points of an outline


def gaps_within(
    shapes: np.ndarray, scales: np.ndarray, workers: Workers, reach_m: float, is_wanted: np.ndarray | None = None
) -> Pairs:
    """Each pair once. With `is_wanted`, only those that have such a shape.

    `scales` are the units of the shapes' frame that a metre takes at each.
    """
    is_wanted = np.ones(len(shapes), bool) if is_wanted is None else is_wanted
    wanted = np.flatnonzero(is_wanted)
    layer = _Layer(shapes, scales, is_wanted)
    batches = (wanted[start : start + _SHAPES_A_TASK] for start in range(0, len(wanted), _SHAPES_A_TASK))
    parts = []
    count = 0
    # The shapes are too many to send with every task.
    for part in workers.unless_remote.map(partial(layer.gaps_of, reach_m), batches):
        parts.append(part)
        count += len(part.one)
        if count > MAX_PAIRS:
            raise InputError(f"Over {MAX_PAIRS:,} pairs of patches lie within {reach_m:g} m. Give a shorter distance.")
    return Pairs.joined(parts)


class _Layer:
    def __init__(self, shapes: np.ndarray, scales: np.ndarray, is_wanted: np.ndarray) -> None:
        self._shapes = shapes
        self._scales = scales
        self._is_wanted = is_wanted
        self._tree = shapely.STRtree(shapes)
        self._bounds = shapely.bounds(shapes)
        self._points = shapely.get_num_coordinates(shapes)
        self._is_worth_an_index = (self._points > _WORTH_AN_INDEX) & (shapely.area(shapes) > 0)

    def gaps_of(self, reach_m: float, batch: np.ndarray) -> Pairs:
        reach = reach_m * self._scales.max()
        one, other = self._near(batch, reach)
        bounds = self._bounds
        apart = np.maximum(bounds[one, :2] - bounds[other, 2:], bounds[other, :2] - bounds[one, 2:]).clip(0)
        gaps = np.hypot(*apart.T)  # between the boxes, which is the gap itself between single points
        to_measure = (gaps <= reach) & (self._points[one] > 1)
        is_long = to_measure & (gaps > 0) & self._is_worth_an_index[one]
        is_plain = to_measure & ~is_long
        gaps[is_plain] = shapely.distance(self._shapes[one[is_plain]], self._shapes[other[is_plain]])
        gaps[is_long] = self._between_outlines(one[is_long], other[is_long])
        gaps_m = 2 * gaps / (self._scales[one] + self._scales[other])
        return Pairs(one, other, gaps_m).only(gaps_m <= reach_m)

    def _near(self, batch: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
        """The pairs whose boxes are near, each with its longer outline first."""
        boxes = shapely.box(*(self._bounds[batch] + reach * np.array([-1, -1, 1, 1])).T)
        positions, found = self._tree.query(boxes)
        own = batch[positions]
        points = self._points
        is_longer = (points[own] > points[found]) | ((points[own] == points[found]) & (own < found))
        # A pair of two wanted shapes is found from both.
        is_kept = is_longer | ~self._is_wanted[found]
        return np.where(is_longer, own, found)[is_kept], np.where(is_longer, found, own)[is_kept]

    def _between_outlines(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Shapely indexes lines but not polygons. Where the boxes are apart, this is the gap between the shapes."""
        indexed, positions = np.unique(one, return_inverse=True)
        outlines = shapely.boundary(self._shapes[indexed])
        shapely.prepare(outlines)
        return shapely.length(shapely.shortest_line(outlines[positions], self._shapes[other]))
