"""A hole in the area is not to be flown over, so photos move out of it and the route goes round."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra

from bluegreen.errors import InputError

_CLEARANCE_M = 3.0  # more than a drone's GPS error
_MOST_CORNERS = 1500  # of all holes, since each is tried with every other


@dataclass(frozen=True)
class Holes:
    shape: shapely.Geometry  # with their clearance

    @classmethod
    def of(cls, area: shapely.Geometry) -> "Holes":
        parts = shapely.get_parts(area)
        holes = [shapely.Polygon(ring) for part in parts for ring in getattr(part, "interiors", ())]
        if any(shapely.contains(hole, parts).any() for hole in holes):
            raise InputError(
                "Part of the area lies inside a hole, and holes are not flown over. Plan that part by itself, or fill "
                "the hole."
            )
        wide = shapely.union_all(holes).buffer(1.5 * _CLEARANCE_M, quad_segs=2).simplify(_CLEARANCE_M / 4)
        if shapely.get_num_coordinates(wide) > _MOST_CORNERS:
            raise InputError(
                f"The area's holes have over {_MOST_CORNERS:,} corners to fly round. Fill those that may be flown over."
            )
        return cls(shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(wide)))))

    def outside(self, points: np.ndarray) -> np.ndarray:
        """Each point, or the nearest on the rim."""
        is_inside = shapely.contains_xy(self.shape, points)
        moved = points.copy()
        ways_out = shapely.shortest_line(shapely.points(points[is_inside]), self.shape.boundary)
        moved[is_inside] = shapely.get_coordinates(ways_out)[1::2]
        return moved

    def detours(self, points: np.ndarray) -> dict[int, np.ndarray]:
        """The corners to fly by after each point whose leg crosses a hole, on the shortest way."""
        crossing = np.flatnonzero(np.isinf(self._lengths(points[:-1], points[1:])))
        return {int(leg): self._way(points[leg], points[leg + 1]) for leg in crossing}

    def _way(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        corners = self._corners
        lengths = np.pad(self._between_corners, (0, 1))
        lengths[-1, :-1] = self._lengths(start, corners) + 1e-9
        from_start, previous = dijkstra(lengths, indices=-1, return_predecessors=True)
        way = [int(np.argmin(from_start[:-1] + self._lengths(corners, end)))]
        while previous[way[-1]] != len(corners):
            way.append(previous[way[-1]])
        return corners[way[::-1]]

    @cached_property
    def _corners(self) -> np.ndarray:
        return np.unique(shapely.get_coordinates(self.shape), axis=0)

    @cached_property
    def _between_corners(self) -> np.ndarray:
        return np.array([self._lengths(corner, self._corners) for corner in self._corners])

    @cached_property
    def _core(self) -> shapely.Geometry:
        """A leg along the rim crosses nothing."""
        core = self.shape.buffer(-0.01)
        shapely.prepare(core)
        return core

    def _lengths(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Infinite for a leg that crosses a hole."""
        legs = shapely.linestrings(np.stack(np.broadcast_arrays(starts, ends), axis=1))
        return np.where(shapely.intersects(self._core, legs), np.inf, shapely.length(legs))
