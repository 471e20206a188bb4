"""How far residents are from spaces: in a straight line, or along streets."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from bluegreen.geo.frame import Frame
from bluegreen.quality.residents import Residents
from bluegreen.quality.streets import Network

_ENTRY_M = 40.0  # a space can be entered from a street this near
_OUTLINE_POINTS = 2_000_000


class Routes(Protocol):
    def within(self, spaces: np.ndarray, distance_m: float) -> sparse.csc_array:
        """Resident by space: who is within the distance of which."""

    def distances(self, spaces: np.ndarray) -> np.ndarray:
        """Each resident's distance to the nearest space."""


class Straight:
    def __init__(self, residents: Residents, frame: Frame) -> None:
        self._residents = residents
        self._frame = frame

    def within(self, spaces: np.ndarray, distance_m: float) -> sparse.csc_array:
        columns, rows = self._residents.tree.query(spaces, "dwithin", distance_m * self._frame.scale_at(spaces))
        return sparse.csc_array((np.ones(len(rows), bool), (rows, columns)), (len(self._residents.xy), len(spaces)))

    def distances(self, spaces: np.ndarray) -> np.ndarray:
        """To the nearest of many points on the outlines, which is right to a metre or two."""
        if len(spaces) == 0:
            return np.full(len(self._residents.xy), np.inf)
        outlines = shapely.segmentize(shapely.boundary(spaces), max(shapely.length(spaces).sum() / _OUTLINE_POINTS, 4))
        distances = KDTree(shapely.get_coordinates(outlines), balanced_tree=False).query(self._residents.xy)[0]
        distances[self._residents.tree.query(spaces, "intersects")[1]] = 0
        return distances / self._frame.scale(self._residents.xy)


class Streets:
    """People walk straight to a street nearby, along the streets, and straight into the space."""

    def __init__(
        self, residents: Residents, frame: Frame, lines: np.ndarray, is_water: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        network = Network.of(lines, frame)
        self._doors, walks = network.doors(residents.xy, is_water)
        self._walks_m = walks / frame.scale(residents.xy)
        self._graph = network.graph
        self._frame = frame
        self._tree = shapely.STRtree(shapely.points(network.nodes))
        self._straight = Straight(residents, frame)

    def _with_spaces(self, spaces: np.ndarray) -> sparse.csr_array:
        """Each space is one more node, with one-way links, so that no route is shortened by passing through it."""
        scales = self._frame.scale_at(spaces)
        space, node = self._tree.query(spaces, "dwithin", _ENTRY_M * scales)
        lengths = shapely.distance(spaces[space], self._tree.geometries[node]) / scales[space] + 1e-9
        entries = sparse.csr_array((lengths, (space, node)), (len(spaces), self._graph.shape[0]))
        return sparse.block_array([[self._graph, None], [entries, sparse.csr_array((len(spaces),) * 2)]], format="csr")

    def within(self, spaces: np.ndarray, distance_m: float) -> sparse.csc_array:
        graph, first = self._with_spaces(spaces), self._graph.shape[0]
        columns = []
        for part in np.array_split(np.arange(len(spaces)), len(spaces) // 32 + 1):
            along = dijkstra(graph, indices=first + part, limit=distance_m)
            near = np.flatnonzero(np.isfinite(along).any(axis=0)[self._doors].any(axis=0))
            space, home = np.nonzero(
                (along[:, self._doors[:, near]] + self._walks_m[:, near]).min(axis=1) <= distance_m
            )
            shape = (len(part), self._doors.shape[1])
            columns.append(sparse.csr_array((np.ones(len(space), bool), (space, near[home])), shape))
        return (sparse.vstack(columns).T + self._straight.within(spaces, min(_ENTRY_M, distance_m))).tocsc()

    def distances(self, spaces: np.ndarray) -> np.ndarray:
        straight = self._straight.distances(spaces)
        if len(spaces) == 0:
            return straight
        along = dijkstra(
            self._with_spaces(spaces), indices=self._graph.shape[0] + np.arange(len(spaces)), min_only=True
        )
        return np.where(straight <= _ENTRY_M, straight, (along[self._doors] + self._walks_m).min(axis=0))
