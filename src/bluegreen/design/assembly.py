"""Neighbouring lots, joined until they are large enough."""

import heapq
from collections.abc import Iterator

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bluegreen.accessibility.spaces import PATH_M

_FEW_LOTS = 60  # with the next, up to which every way of joining them is offered
_FEW_TOGETHER = 12
_MOST_WAYS = 300  # of one cluster, with the fewest lots first
_OFFERS = 3  # a lot that is in so many assemblies already starts no other


def neighbours(shapes: np.ndarray, gap_m: float = PATH_M) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that touch, or have no more than an alley between them."""
    left, bottom, right, top = shapely.bounds(shapes).T
    one, other = shapely.STRtree(shapes).query(shapely.box(left - gap_m, bottom - gap_m, right + gap_m, top + gap_m))
    one, other = one[one < other], other[one < other]
    is_near = shapely.dwithin(shapes[one], shapes[other], gap_m)
    return one[is_near], other[is_near]


def pieces_of(count: int, one: np.ndarray, other: np.ndarray) -> list[np.ndarray]:
    """The members of each connected piece, in order of the first."""
    _, labels = connected_components(_graph(count, one, other), directed=False)
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])


def assemble(lots: np.ndarray, scraps: np.ndarray, least_m2: float) -> list[np.ndarray]:
    """Sets of two lots or more that reach the least size, with the help of any `scraps` of park between them."""
    shapes = np.r_[lots, scraps]
    areas_m2 = shapely.area(shapes)
    is_few = len(lots) <= _FEW_LOTS
    joinable = np.flatnonzero(is_few | (areas_m2 < least_m2))
    if len(joinable) < 2:
        return []
    one, other = (joinable[each] for each in neighbours(shapes[joinable]))
    graph = _graph(len(shapes), one, other)
    centres = shapely.get_coordinates(shapely.centroid(shapes)) @ [1, 1j]
    found: dict[tuple[int, ...], None] = {}
    for cluster in pieces_of(len(shapes), one, other):
        if len(cluster) < 2 or areas_m2[cluster].sum() < least_m2:
            continue
        if is_few and len(cluster) <= _FEW_TOGETHER:
            sets = _every_set(cluster, graph, areas_m2, least_m2)
        else:
            sets = _compact_sets(cluster, graph, areas_m2, least_m2, centres)
        found |= dict.fromkeys(tuple(sorted(lot for lot in own if lot < len(lots))) for own in sets)
    return [np.array(own) for own in found if len(own) > 1]


def _graph(count: int, one: np.ndarray, other: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(2 * len(one), bool), (np.r_[one, other], np.r_[other, one])), (count, count))


def _beside(graph: sparse.csr_array, lot: int) -> list[int]:
    return graph.indices[graph.indptr[lot] : graph.indptr[lot + 1]].tolist()


def _every_set(cluster: np.ndarray, graph: sparse.csr_array, areas_m2: np.ndarray, least_m2: float) -> Iterator[set]:
    sets = {frozenset([lot]) for lot in cluster.tolist()}
    enough: list[list[int]] = []
    while sets:
        sets = {own | {new} for own in sets for lot in own for new in _beside(graph, lot) if new not in own}
        enough += sorted(sorted(own) for own in sets if areas_m2[list(own)].sum() >= least_m2)
    return map(set, enough[:_MOST_WAYS])


def _compact_sets(
    cluster: np.ndarray, graph: sparse.csr_array, areas_m2: np.ndarray, least_m2: float, centres: np.ndarray
) -> Iterator[set]:
    """From each lot, the outermost first, the nearest neighbours are taken until there are enough."""
    offers = dict.fromkeys(cluster.tolist(), 0)
    for first in cluster[np.argsort(-np.abs(centres[cluster] - centres[cluster].mean()), kind="stable")].tolist():
        if offers[first] >= _OFFERS:
            continue
        taken: set[int] = set()
        waiting = [(0.0, first)]
        total_m2 = 0.0
        while waiting and total_m2 < least_m2:
            _, lot = heapq.heappop(waiting)
            if lot not in taken:
                taken.add(lot)
                total_m2 += areas_m2[lot]
                offers[lot] += 1
                for new in _beside(graph, lot):
                    heapq.heappush(waiting, (abs(centres[new] - centres[first]), new))
        yield taken
