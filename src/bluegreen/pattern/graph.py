"""Habitat availability on a sparse graph of patches (Pascual-Hortal and Saura 2006; Saura and Pascual-Hortal 2007)."""

import heapq
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from bluegreen.compiled import inlined, kernel
from bluegreen.pattern.distances import Pairs
from bluegreen.workers import SERIAL, Workers

_SOURCES_A_TASK = 128
_TIE = 1 + 1e-12


class Graph(NamedTuple):
    """Patch `p` has the links `first[p]:first[p + 1]`, shortest first."""

    first: np.ndarray
    target: np.ndarray
    length: np.ndarray


@dataclass(frozen=True)
class Availability:
    """The sum of area x area x closeness over all ordered pairs, and the parts of it that each patch's loss takes."""

    total: float
    intra: np.ndarray
    flux: np.ndarray
    connector: np.ndarray


def availability(
    areas: np.ndarray, links: Pairs, decay_per_m: float | None, importance: bool, workers: Workers = SERIAL
) -> Availability:
    """Closeness is exp(-decay x path length) for PC. Without a decay it is 1 / (1 + links on the path), for IIC."""
    lengths = np.ones(len(links.one)) if decay_per_m is None else links.distance_m * decay_per_m
    graph = _build(len(areas), np.r_[links.one, links.other], np.r_[links.other, links.one], np.tile(lengths, 2))
    if decay_per_m is not None:
        needed = _needed_links(graph)
        origins = np.repeat(np.arange(len(areas)), np.diff(graph.first))
        graph = _build(len(areas), origins[needed], graph.target[needed], graph.length[needed])
    task = partial(_from_sources, graph, areas.astype(float), decay_per_m is None, importance)
    label = "Tracing paths" if len(areas) > 2000 else None
    flux, connector = sum(workers.map(task, range(0, len(areas), _SOURCES_A_TASK), label), np.zeros((2, len(areas))))
    return Availability(float((areas**2).sum() + flux.sum() / 2), areas**2, flux, connector)


def _build(count: int, origin: np.ndarray, target: np.ndarray, length: np.ndarray) -> Graph:
    order = np.lexsort((length, origin))
    return Graph(np.searchsorted(origin[order], np.arange(count + 1)), target[order].astype(np.int64), length[order])


@kernel
def _needed_links(graph: Graph) -> np.ndarray:
    """A link with two shorter detours, by way of different patches, stays useless whichever patch is lost."""
    first, target, length = graph
    needed = np.ones(len(target), np.bool_)
    direct = np.full(len(first) - 1, np.inf)
    for patch in range(len(first) - 1):
        own = slice(first[patch], first[patch + 1])
        direct[target[own]] = length[own]
        for link in range(first[patch], first[patch + 1]):
            detours = 0
            for back in range(first[target[link]], first[target[link] + 1]):
                if detours == 2 or length[back] >= length[link]:
                    break
                detours += (length[back] + direct[target[back]]) * _TIE < length[link]
            needed[link] = detours < 2
        direct[target[own]] = np.inf
    return needed


@inlined
def _closeness(distance: float, by_steps: bool) -> float:
    return 1 / (1 + distance) if by_steps else np.exp(-distance)


@kernel
def _settle(graph: Graph, distance: np.ndarray, is_open: np.ndarray, seeds: np.ndarray, order: np.ndarray) -> int:
    """Dijkstra's search among the open patches, from the distances that the seeds hold. It lists those reached."""
    first, target, length = graph
    heap = [(distance[seed], seed) for seed in seeds if distance[seed] < np.inf]
    heapq.heapify(heap)
    count = 0
    while heap:
        reached, patch = heapq.heappop(heap)
        if is_open[patch]:
            is_open[patch] = False
            order[count] = patch
            count += 1
            for link in range(first[patch], first[patch + 1]):
                if reached + length[link] < distance[target[link]] and is_open[target[link]]:
                    distance[target[link]] = reached + length[link]
                    heapq.heappush(heap, (reached + length[link], target[link]))
    return count


@kernel
def _from_sources(graph: Graph, areas: np.ndarray, by_steps: bool, importance: bool, first_source: int) -> np.ndarray:
    count = len(areas)
    results = np.zeros((2, count))
    order = np.empty(count, np.int64)
    for source in range(first_source, min(first_source + _SOURCES_A_TASK, count)):
        distance = np.full(count, np.inf)
        distance[source] = 0
        reached = order[: _settle(graph, distance, np.ones(count, np.bool_), np.array([source]), order)]
        for patch in reached[1:]:
            results[0, source] += 2 * areas[source] * areas[patch] * _closeness(distance[patch], by_steps)
        if importance and len(reached) > 2:
            results[1] += areas[source] * _detour_losses(graph, areas, by_steps, distance, reached)
    return results


@kernel
def _detour_losses(
    graph: Graph, areas: np.ndarray, by_steps: bool, distance: np.ndarray, reached: np.ndarray
) -> np.ndarray:
    """What each patch's loss costs one source. Only patches whose every best path crossed it are searched again."""
    first, target, length = graph
    count = len(areas)
    rank = np.zeros(count, np.int64)
    ways_in = np.zeros(count, np.int64)
    rank[reached] = np.arange(len(reached))
    # The links that lie on best paths, patch by patch in order of rank.
    onward = np.empty(len(target), np.int64)
    first_onward = np.zeros(len(reached) + 1, np.int64)
    for position, patch in enumerate(reached):
        end = first_onward[position]
        for link in range(first[patch], first[patch + 1]):
            if distance[patch] + length[link] <= distance[target[link]] * _TIE and rank[target[link]] > position:
                onward[end] = target[link]
                ways_in[target[link]] += 1
                end += 1
        first_onward[position + 1] = end

    losses = np.zeros(count)
    detour = distance.copy()
    is_open = np.zeros(count, np.bool_)
    cut_off = np.empty(count, np.int64)
    scratch = np.empty(count, np.int64)
    for lost in reached[1:]:
        cut_off[0] = lost
        done = 0
        found = 1
        while done < found:
            for step in range(first_onward[rank[cut_off[done]]], first_onward[rank[cut_off[done]] + 1]):
                ways_in[onward[step]] -= 1
                if ways_in[onward[step]] == 0:
                    cut_off[found] = onward[step]
                    found += 1
            done += 1
        for index in range(found):
            detour[cut_off[index]] = np.inf
            for step in range(first_onward[rank[cut_off[index]]], first_onward[rank[cut_off[index]] + 1]):
                ways_in[onward[step]] += 1
        if found > 1:
            for patch in cut_off[1:found]:
                is_open[patch] = True
                for link in range(first[patch], first[patch + 1]):
                    detour[patch] = min(detour[patch], detour[target[link]] + length[link])
            _settle(graph, detour, is_open, cut_off[1:found], scratch)
        for patch in cut_off[1:found]:
            losses[lost] += areas[patch] * (_closeness(distance[patch], by_steps) - _closeness(detour[patch], by_steps))
            detour[patch] = distance[patch]
            is_open[patch] = False
        detour[lost] = distance[lost]
    return losses
