"""Ways along the middle of a polygon, which stay inside it however thin or holed it is."""

from functools import cached_property

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from bluegreen.design.layout.curves import along, eased

_MOST_POINTS = 600  # of the outline
_LEAST_CLEARANCE = 0.55  # of the middle's own, which an eased line must keep


class Skeleton:
    """The polygon is cut into triangles, and a way passes through the middles of the sides that they share."""

    def __init__(self, polygon: shapely.Polygon) -> None:
        self._polygon = polygon
        self._width_m = 2 * polygon.area / polygon.length

    @cached_property
    def _triangles(self) -> np.ndarray:
        step_m = max(self._width_m / 2, self._polygon.length / _MOST_POINTS)
        return shapely.get_parts(shapely.constrained_delaunay_triangles(shapely.segmentize(self._polygon, step_m)))

    @cached_property
    def _graph(self) -> tuple[np.ndarray, sparse.csr_array]:
        """The nodes are the triangles' centres, and then the middles of their sides."""
        corners = shapely.get_coordinates(self._triangles).reshape(-1, 4, 2) @ [1, 1j]
        middles, sides = np.unique((corners[:, :3] + corners[:, 1:]).ravel() / 2, return_inverse=True)
        nodes = np.r_[corners[:, :3].mean(axis=1), middles]
        # The oldest SciPy that is supported searches only graphs with 32-bit indexes.
        starts = np.repeat(np.arange(len(corners), dtype=np.int32), 3)
        ends = (len(corners) + sides).astype(np.int32)
        lengths = np.abs(nodes[starts] - nodes[ends]) + 1e-9
        return np.column_stack([nodes.real, nodes.imag]), sparse.csr_array((lengths, (starts, ends)), (len(nodes),) * 2)

    def ends(self) -> np.ndarray:
        """The two places that are the longest walk apart."""
        nodes, graph = self._graph
        found = [0]
        for _ in range(2):
            walks = dijkstra(graph, directed=False, indices=found[-1])[: len(self._triangles)]
            found.append(int(np.nan_to_num(walks, posinf=0).argmax()))
        return nodes[found[1:]]

    def way(self, start: np.ndarray, end: np.ndarray) -> shapely.LineString:
        nodes, graph = self._graph
        first, last = (int(shapely.distance(self._triangles, shapely.Point(xy)).argmin()) for xy in (start, end))
        _, before = dijkstra(graph, directed=False, indices=last, return_predecessors=True)
        passed = [first]
        while before[passed[-1]] >= 0:
            passed.append(before[passed[-1]])
        return self._eased(shapely.LineString([start, *nodes[passed[1::2] or passed], end]))

    def clearance(self, xy: np.ndarray) -> np.ndarray:
        """Metres to the outline, and 0 outside."""
        polygon = self._polygon
        return shapely.distance(shapely.points(xy), polygon.boundary) * shapely.contains_xy(polygon, *xy.T)

    def holds(self, xy: np.ndarray) -> bool:
        return bool(self._with_outline.covers(shapely.LineString(xy)))

    @cached_property
    def _with_outline(self) -> shapely.Polygon:
        """A hair wider, since an end may lie on the outline."""
        wider = self._polygon.buffer(1e-6, join_style="mitre")
        shapely.prepare(wider)
        return wider

    def _eased(self, line: shapely.LineString) -> shapely.LineString:
        count = int(np.clip(6 * line.length / self._width_m, 24, 400))
        xy = along(line, count)
        needed = _LEAST_CLEARANCE * self.clearance(xy)
        for widths in (1.5, 0.7, 0.3):
            smooth = eased(xy, min(widths * self._width_m * count / max(line.length, 1e-9), count / 6))
            if (self.clearance(smooth) >= needed)[2:-2].all() and self.holds(smooth):
                return shapely.LineString(smooth)
        return line
