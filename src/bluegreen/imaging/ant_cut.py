"""Paper A's multi-layer ant-colony search for a normalised cut (Eq. 4-9).

The cut of Shi and Malik is the sum, over regions, of the weight that leaves a region over all the weight that touches
it. That alone is least for one region, so each region earns a small allowance, and the search minimises the cut
less the allowances.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bluegreen.compiled import inlined, kernel
from bluegreen.imaging.histograms import add_rows, chi_squared
from bluegreen.imaging.superpixels import Borders, merged_borders

_ALLOWANCE = 0.0018  # that each region earns, at a detail of 1
_CHI_SQUARED_SCALE = 0.25  # the distance between histograms at which a weight falls to 1 / e
_EDGE_POWER = 1.6  # how fast a visible border lowers the weight
_RHO = 2.0  # with the next two, of Eq. 6 and 7
_ETA = 0.5
_K = 0.005
_ITERATIONS = 4  # of the colony
_MOVES = 8  # of each ant in an iteration
_SPECK = 8  # times smaller than its neighbour
_JOINED_SHARE = 0.3  # of the vertices, at most, in one layer


@dataclass(frozen=True)
class Layer:
    """A graph whose vertices are regions."""

    histograms: np.ndarray
    sizes: np.ndarray  # in cells
    borders: Borders


class _Graph(NamedTuple):
    one: np.ndarray
    other: np.ndarray
    similarity: np.ndarray  # from 0 to 1
    weight: np.ndarray  # similarity x border length
    inner: np.ndarray  # by vertex: twice the weight inside it


def ant_cut(layer: Layer, step: int, detail: float, seed: int, ants: bool = True) -> np.ndarray:
    """Each first-layer vertex's region. Without ants, the heaviest edges are always the ones joined."""
    rng = np.random.default_rng(seed)
    regions = np.arange(len(layer.sizes))
    while len(layer.borders.one):
        graph = _weigh(layer, step)
        leader, gain = _search(graph, _ALLOWANCE * detail, _ITERATIONS if ants else 0, rng)
        if gain <= 0:
            break
        kept = leader == np.arange(len(leader))
        coarse = (np.cumsum(kept) - 1)[leader]
        one, other, length, strength = layer.borders
        borders = merged_borders(Borders(coarse[one], coarse[other], length, strength))
        layer = Layer(add_rows(layer.histograms, coarse, int(kept.sum())), np.bincount(coarse, layer.sizes), borders)
        regions = coarse[regions]
    return regions


def _weigh(layer: Layer, step: int) -> _Graph:
    one, other, length, strength = layer.borders
    similarity = np.exp(
        -chi_squared(layer.histograms, one, other) / _CHI_SQUARED_SCALE - _EDGE_POWER * np.log1p(strength / length)
    )
    return _Graph(one, other, similarity, similarity * length, 4 * layer.sizes / step)


def _search(graph: _Graph, allowance: float, iterations: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """Start from the heaviest edges. Then let the ants walk, for as long as their favourite edges cut better."""
    edges = len(graph.one)
    count = len(graph.inner)
    origins = np.r_[graph.one, graph.other]
    order = np.argsort(origins, kind="stable")
    ways = np.searchsorted(origins[order], np.arange(count + 1)), np.r_[graph.other, graph.one][order], order % edges
    visits = np.ones(edges)
    ants = np.array([np.arange(count), np.full(count, -1)])
    best = _join(graph, np.argsort(-graph.similarity, kind="stable"), allowance)
    appeal = graph.similarity**_RHO
    for _ in range(iterations):
        _walk(*ways, graph.similarity, appeal, visits, ants, rng.random((_MOVES, count, 2)))
        appeal = graph.similarity**_RHO * visits**_ETA
        proposal = _join(graph, np.argsort(-appeal, kind="stable"), allowance)
        if proposal[1] <= best[1]:
            break
        best = proposal
        np.maximum(visits - 1, 1, out=visits)
    return best


@kernel
def _walk(
    first: np.ndarray,
    target: np.ndarray,
    edge_of: np.ndarray,
    similarity: np.ndarray,
    appeal: np.ndarray,
    visits: np.ndarray,
    ants: np.ndarray,
    chances: np.ndarray,
) -> None:
    """`ants` holds each ant's vertex, and the vertex that it has just left."""
    for move, ant in np.ndindex(chances.shape[:2]):
        here = ants[0, ant]
        before = ants[1, ant]
        alike = 0.0
        total = 0.0
        ways = 0
        for way in range(first[here], first[here + 1]):
            if target[way] != before:
                alike = alike + similarity[edge_of[way]]
                total = total + appeal[edge_of[way]]
                ways = ways + 1
        alike /= max(ways, 1)  # Eq. 5
        ants[1, ant] = -1
        if chances[move, ant, 0] < (alike / (_K + alike)) ** 2:  # Eq. 6
            remaining = chances[move, ant, 1] * total  # Eq. 7
            for way in range(first[here], first[here + 1]):
                remaining -= appeal[edge_of[way]] if target[way] != before else 0.0
                if remaining < 0:
                    ants[0, ant] = target[way]
                    ants[1, ant] = here
                    visits[edge_of[way]] += 1
                    break


@inlined
def _share_cut(cut: float, inner: float) -> float:
    return cut / (cut + inner)


@kernel
def _join(graph: _Graph, order: np.ndarray, allowance: float) -> tuple[np.ndarray, float]:
    """Pair vertices along edges in this order, where that lowers the cut. Returns leaders, and how far it fell."""
    one, other, _, weight, inner = graph
    leader = np.arange(len(inner))
    joined = np.zeros(len(inner), np.bool_)
    spoken_for = np.zeros(len(inner), np.bool_)
    total = 0.0
    looked = 0
    for edge in order:
        a, b = (one[edge], other[edge]) if inner[one[edge]] <= inner[other[edge]] else (other[edge], one[edge])
        # Only this border's part of the cut counts, or a region could join a stranger for its other neighbours' sake.
        gain = _share_cut(weight[edge], inner[a]) + _share_cut(weight[edge], inner[b]) - allowance
        if gain <= 0:
            continue
        # Each vertex gets one chance, with its best edge. If that neighbour is taken, it waits for the next layer.
        is_pair = not (joined[a] or joined[b] or (spoken_for[a] and spoken_for[b]))
        # But a sky that took in one speck a layer would need a layer for each.
        if is_pair or (not spoken_for[a] and _SPECK * inner[a] < inner[b]):
            leader[a] = leader[b]
            joined[a] = True
            joined[b] = True
            total = total + gain
        spoken_for[a] = spoken_for[b] = True
        looked += 1
        if looked > _JOINED_SHARE * len(inner):
            break
    return leader, total
