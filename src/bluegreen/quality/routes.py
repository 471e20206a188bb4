"""How far residents are from spaces: in a straight line, or along streets."""

from typing import Protocol

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from bluegreen.errors import InputError
from bluegreen.quality.residents import Residents

_EDGE_M = 20.0  # streets are cut into pieces this long
_ENTRY_M = 40.0  # a space can be entered from a street this near
_OUTLINE_POINTS = 2_000_000


class Routes(Protocol):
    def within(self, spaces: np.ndarray, distance_m: float) -> sparse.csc_array:
        """Resident by space: who is within the distance of which."""

    def distances(self, spaces: np.ndarray) -> np.ndarray:
        """Each resident's distance to the nearest space."""


class Straight:
    def __init__(self, residents: Residents) -> None:
        self._residents = residents

    def within(self, spaces: np.ndarray, distance_m: float) -> sparse.csc_array:
        columns, rows = self._residents.tree.query(spaces, "dwithin", distance_m)
        return sparse.csc_array((np.ones(len(rows), bool), (rows, columns)), (len(self._residents.xy), len(spaces)))

    def distances(self, spaces: np.ndarray) -> np.ndarray:
        """To the nearest of many points on the outlines, which is right to a metre or two."""
        if len(spaces) == 0:
            return np.full(len(self._residents.xy), np.inf)
        outlines = shapely.segmentize(shapely.boundary(spaces), max(shapely.length(spaces).sum() / _OUTLINE_POINTS, 4))
        distances = KDTree(shapely.get_coordinates(outlines), balanced_tree=False).query(self._residents.xy)[0]
        distances[self._residents.tree.query(spaces, "intersects")[1]] = 0
        return distances


class Streets:
    """People walk straight to the nearest street, along the streets, and straight into the space.

    Crossings all join.
    """

    def __init__(self, residents: Residents, lines: np.ndarray, source: str) -> None:
        lines = shapely.get_parts(lines)
        if not len(lines := lines[shapely.get_type_id(lines) == shapely.GeometryType.LINESTRING]):
            raise InputError(f"{source} has no lines. Give the streets' centre lines.")
        noded = shapely.get_parts(shapely.segmentize(shapely.union_all(lines, grid_size=0.5), _EDGE_M))
        xy, line = shapely.get_coordinates(noded, return_index=True)
        nodes, number = np.unique(xy, axis=0, return_inverse=True)
        ends = np.unique(np.column_stack([number[:-1], number[1:]])[line[1:] == line[:-1]], axis=0).T
        graph = sparse.csr_array(
            (np.linalg.norm(nodes[ends[0]] - nodes[ends[1]], axis=1), tuple(ends)), (len(nodes),) * 2
        )
        # A stray fragment must not strand the people beside it.
        pieces = connected_components(graph, directed=False)[1]
        usable = np.flatnonzero(np.bincount(pieces)[pieces] >= min(25, np.bincount(pieces).max()))
        self._walk_m, nearest = KDTree(nodes[usable]).query(residents.xy)
        self._node, self._graph = usable[nearest], graph.maximum(graph.T)
        self._tree, self._straight = shapely.STRtree(shapely.points(nodes)), Straight(residents)

    def _with_spaces(self, spaces: np.ndarray) -> sparse.csr_array:
        """Each space is one more node, with one-way links, so that no route is shortened by passing through it."""
        space, node = self._tree.query(spaces, "dwithin", _ENTRY_M)
        lengths = shapely.distance(spaces[space], self._tree.geometries[node]) + 1e-9
        entries = sparse.csr_array((lengths, (space, node)), (len(spaces), self._graph.shape[0]))
        return sparse.block_array([[self._graph, None], [entries, sparse.csr_array((len(spaces),) * 2)]], format="csr")

    def within(self, spaces: np.ndarray, distance_m: float) -> sparse.csc_array:
        graph, first = self._with_spaces(spaces), self._graph.shape[0]
        columns = [
            sparse.csr_array(
                dijkstra(graph, indices=first + part, limit=distance_m)[:, self._node] + self._walk_m <= distance_m
            )
            for part in np.array_split(np.arange(len(spaces)), len(spaces) // 32 + 1)
        ]
        return (sparse.vstack(columns).T + self._straight.within(spaces, min(_ENTRY_M, distance_m))).tocsc()

    def distances(self, spaces: np.ndarray) -> np.ndarray:
        straight = self._straight.distances(spaces)
        if len(spaces) == 0:
            return straight
        along = dijkstra(
            self._with_spaces(spaces), indices=self._graph.shape[0] + np.arange(len(spaces)), min_only=True
        )
        return np.where(straight <= _ENTRY_M, straight, along[self._node] + self._walk_m)
