"""How far residents are from spaces: in a straight line, or along streets."""

import operator
from collections.abc import Callable
from typing import Protocol

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from bluegreen.accessibility.residents import Residents
from bluegreen.accessibility.streets import Network
from bluegreen.accessibility.walking import Links, homes_within
from bluegreen.geo.frame import Frame

_ENTRY_M = 40.0  # a space can be entered from a street this near
_RIM_M = 5
_AT_EDGE_M = 0.5  # a path that ends on the outline is at a gate
Entries = tuple[sparse.csr_array, np.ndarray]
_OUTLINE_POINTS = 2_000_000  # bounds the memory of the search for the nearest space


class Routes(Protocol):
    def within(self, spaces: np.ndarray, distance_m: float) -> sparse.csc_array:
        """Resident by space: who is within the distance of which."""

    def served(self, spaces: np.ndarray, distance_m: float) -> np.ndarray:
        """Whether each resident is within the distance of any space."""

    def distances(self, spaces: np.ndarray) -> np.ndarray:
        """Each resident's distance to the nearest space."""


class Straight:
    def __init__(self, residents: Residents, frame: Frame) -> None:
        self._residents = residents
        self._frame = frame

    def within(self, spaces: np.ndarray, distance_m: float | np.ndarray) -> sparse.csc_array:
        columns, rows = self._residents.tree.query(spaces, "dwithin", distance_m * self._frame.scale_at(spaces))
        return sparse.csc_array((np.ones(len(rows), bool), (rows, columns)), (len(self._residents.xy), len(spaces)))

    def served(self, spaces: np.ndarray, distance_m: float) -> np.ndarray:
        return self.within(spaces, distance_m).sum(axis=1) > 0

    def distances(self, spaces: np.ndarray) -> np.ndarray:
        """To the nearest of many points on the outlines, which is right to a metre or two."""
        if len(spaces) == 0:
            return np.full(len(self._residents.xy), np.inf)
        outlines = shapely.segmentize(shapely.boundary(spaces), max(shapely.length(spaces).sum() / _OUTLINE_POINTS, 4))
        distances = KDTree(shapely.get_coordinates(outlines), balanced_tree=False).query(self._residents.xy)[0]
        distances[self._residents.tree.query(spaces, "intersects")[1]] = 0
        return distances / self._frame.scale(self._residents.xy)


class Streets:
    """People walk straight to a street nearby, along the streets, and straight into the space.

    Where the network `has_paths`, as OpenStreetMap's does, a park that some of them enter is reached only by those.
    """

    def __init__(
        self,
        residents: Residents,
        frame: Frame,
        network: Network,
        is_water: Callable[[np.ndarray], np.ndarray],
        has_paths: bool,
    ) -> None:
        self._may_be_path = network.is_main & has_paths
        self._is_water = is_water
        self._doors, walks = network.doors(residents.xy, is_water)
        self._walks_m = walks / frame.scale(residents.xy)
        self._graph = network.graph
        self._homes = Links.by_origin(self._doors, self._walks_m, len(network.nodes))
        self._frame = frame
        self._tree = shapely.STRtree(shapely.points(network.nodes))
        self._straight = Straight(residents, frame)
        self._last: tuple[np.ndarray, Entries] | None = None

    def _entries(self, spaces: np.ndarray) -> Entries:
        """Who is served and how far they walk are asked of the same spaces in turn, and a long coast is slow."""
        last = self._last
        if last is None or len(last[0]) != len(spaces) or not all(map(operator.is_, last[0], spaces)):
            last = self._last = spaces.copy(), self._find_entries(spaces)
        return last[1]

    def _find_entries(self, spaces: np.ndarray) -> Entries:
        """Space by node: the metres from each space to its ways in. Also how near a home walks straight to each."""
        scales = self._frame.scale_at(spaces)
        space, node = self._tree.query(spaces, "dwithin", _ENTRY_M * scales)
        lengths = shapely.distance(spaces[space], self._tree.geometries[node]) / scales[space]
        shape = (len(spaces), self._graph.shape[0])
        is_inside = (lengths <= _AT_EDGE_M) & self._may_be_path[node]
        is_inside &= ~np.isin(space, self._waters(spaces, np.unique(space[is_inside])))
        paths = sparse.csr_array((np.ones(is_inside.sum()), (space[is_inside], node[is_inside])), shape)
        has_paths = np.diff(paths.indptr) > 0
        beside_paths = (paths @ self._graph).tocoo()
        leads_in = np.isin(space * shape[1] + node, beside_paths.row.astype(int) * shape[1] + beside_paths.col)
        kept = is_inside | leads_in | ~has_paths[space]
        entries = sparse.csr_array((lengths[kept] + 1e-9, (space[kept], node[kept])), shape)
        return entries, np.where(has_paths, 0, _ENTRY_M)

    def _waters(self, spaces: np.ndarray, among: np.ndarray) -> np.ndarray:
        """A bridge or a pier is not the only way to the bank. The rim tells a lake from a park around one."""
        if not len(among):
            return among
        rims = shapely.difference(spaces[among], shapely.buffer(spaces[among], -_RIM_M))
        return among[self._is_water(shapely.get_coordinates(shapely.point_on_surface(rims)))]

    def _walk(self, entries: Links, distance_m: float) -> tuple[np.ndarray, np.ndarray]:
        return homes_within(entries, Links.of(self._graph), self._homes, len(self._doors[0]), float(distance_m))

    def within(self, spaces: np.ndarray, distance_m: float) -> sparse.csc_array:
        entries, straight_m = self._entries(spaces)
        starts, homes = self._walk(Links.of(entries), distance_m)
        along = sparse.csc_array((np.ones(len(homes), bool), homes, starts), (len(self._doors[0]), len(spaces)))
        return (along + self._straight.within(spaces, np.minimum(straight_m, distance_m))).tocsc()

    def served(self, spaces: np.ndarray, distance_m: float) -> np.ndarray:
        matrix, straight_m = self._entries(spaces)
        entries = Links.of(matrix)
        as_one_space = entries._replace(starts=np.array([0, len(entries.ends)], np.int64))
        _, homes = self._walk(as_one_space, distance_m)
        served = self._straight.within(spaces, np.minimum(straight_m, distance_m)).sum(axis=1) > 0
        served[homes] = True
        return served

    def distances(self, spaces: np.ndarray) -> np.ndarray:
        if len(spaces) == 0:
            return self._straight.distances(spaces)
        entries, straight_m = self._entries(spaces)
        straight = self._straight.distances(spaces[straight_m > 0])
        straight[self._straight.served(spaces[straight_m == 0], 0)] = 0
        # Each space is one more node, with one-way links, so that no route is shortened by passing through it.
        no_links = sparse.csr_array((len(spaces), len(spaces)))
        graph = sparse.block_array([[self._graph, None], [entries, no_links]], format="csr")
        along = dijkstra(graph, indices=self._graph.shape[0] + np.arange(len(spaces)), min_only=True)
        return np.where(straight <= _ENTRY_M, straight, (along[self._doors] + self._walks_m).min(axis=0))
