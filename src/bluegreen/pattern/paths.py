"""Best paths on a sparse graph of patches, and what the loss of a patch does to them."""

import heapq
from typing import NamedTuple

import numpy as np

from bluegreen.compiled import inlined, kernel

_TIE = 1 + 1e-12  # paths this alike differ only by rounding
_LINKS_AT_ONCE = 32  # a patch that touches a whole city then costs a short search little
_WAYS_TRIED = 64  # round a link. Among points there is never a shorter one, and trying all would take hours
_BEYOND = 3  # detours are sought among this many times the patches that are counted
_STEPS_A_PATCH = 25  # settling a patch takes about as long as following so many links


class Graph(NamedTuple):
    """Patch `p` has the links `first[p]:first[p + 1]`, shortest first."""

    first: np.ndarray
    target: np.ndarray
    length: np.ndarray


class Searches(NamedTuple):
    """Each source looks at its nearest patches only. Band b holds the ranks from 2 ** b up to twice that."""

    sources: np.ndarray
    limits: np.ndarray
    chances: np.ndarray  # by source and band: the chance that it had of getting there


class _Scratch(NamedTuple):
    """By patch, for one search after another."""

    distance: np.ndarray
    rank: np.ndarray
    next_link: np.ndarray
    order: np.ndarray


@kernel
def graph_of(count: int, one: np.ndarray, other: np.ndarray, lengths: np.ndarray) -> Graph:
    """From each link once. A patch's links keep the order that they are given in."""
    first = np.zeros(count + 1, np.int64)
    for link in range(len(one)):
        first[one[link] + 1] += 1
        first[other[link] + 1] += 1
    first = np.cumsum(first)
    filled = first[:-1].copy()
    target = np.empty(2 * len(one), np.int32)
    length = np.empty(2 * len(one))
    for link in range(len(one)):
        for start, end in ((one[link], other[link]), (other[link], one[link])):
            target[filled[start]] = end
            length[filled[start]] = lengths[link]
            filled[start] += 1
    return Graph(first, target, length)


@kernel
def count_detours(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each link once, from its end with more links, and how many patches offer a shorter way round, up to two."""
    first, target, length = graph
    size = len(target) // 2
    ones = np.empty(size, np.int32)
    others = np.empty(size, np.int32)
    lengths = np.empty(size)
    detours = np.zeros(size, np.uint8)
    direct = np.full(len(first) - 1, np.inf)
    found = 0
    for patch in range(len(first) - 1):
        own = slice(first[patch], first[patch + 1])
        direct[target[own]] = length[own]
        for link in range(first[patch], first[patch + 1]):
            other = target[link]
            if not _has_more_links(first, patch, other):
                continue
            for back in range(first[other], min(first[other + 1], first[other] + _WAYS_TRIED)):
                if detours[found] == 2 or length[back] >= length[link]:
                    break
                detours[found] += (length[back] + direct[target[back]]) * _TIE < length[link]
            ones[found] = patch
            others[found] = other
            lengths[found] = length[link]
            found += 1
        direct[target[own]] = np.inf
    return ones, others, lengths, detours


@kernel
def flux_of(graph: Graph, areas: np.ndarray, by_steps: bool, searches: Searches) -> tuple[np.ndarray, np.ndarray]:
    """By patch, the area x area x closeness that these sources bring it, and its variance. Then by source and band."""
    scratch = _new_scratch(len(areas))
    flux = np.zeros((2, len(areas)))
    by_band = np.zeros(searches.chances.shape)
    for search, source in enumerate(searches.sources):
        count = _search(graph, source, searches.limits[search], scratch)
        for band, chance in enumerate(searches.chances[search]):
            for patch in scratch.order[2**band : min(2 ** (band + 1), count)]:
                value = areas[source] * areas[patch] * _closeness(scratch.distance[patch], by_steps) / chance
                flux[0, patch] += value
                flux[1, patch] += value**2 * (1 - chance)
                by_band[search, band] += value
        _clear(scratch, count)
    return flux, by_band


@kernel
def losses_of(
    graph: Graph, upward: Graph, areas: np.ndarray, by_steps: bool, searches: Searches
) -> tuple[np.ndarray, int]:
    """By patch, what its loss costs these sources' paths through it, and its variance. Then the steps taken.

    `upward` has each link of the graph once, at its end with fewer links.
    """
    scratch = _new_scratch(len(areas))
    losses = np.zeros((2, len(areas)))
    steps = 0
    for search, source in enumerate(searches.sources):
        count = _search(graph, source, _BEYOND * searches.limits[search], scratch)
        reached = scratch.order[:count]
        counted = min(count, searches.limits[search])
        chances = np.ones(counted)
        for band, chance in enumerate(searches.chances[search]):
            chances[2**band : 2 ** (band + 1)] = chance
        worth = areas[source] * areas[reached[:counted]] / chances
        near = _among(upward, reached, scratch.rank)
        own, own_steps = _detour_losses(near, scratch.distance[reached], worth, chances, by_steps)
        for rank in range(counted):
            losses[0, reached[rank]] += own[0, rank]
            losses[1, reached[rank]] += own[1, rank]
        steps += own_steps + 3 * (len(near.target) + _STEPS_A_PATCH * count)
        _clear(scratch, count)
    return losses, steps


@inlined
def _has_more_links(first: np.ndarray, patch: int, other: int) -> bool:
    return (first[patch + 1] - first[patch], patch) > (first[other + 1] - first[other], other)


@inlined
def _closeness(distance: float, by_steps: bool) -> float:
    return 1 / (1 + distance) if by_steps else np.exp(-distance)


@kernel
def _new_scratch(count: int) -> _Scratch:
    return _Scratch(np.full(count, np.inf), np.full(count, -1), np.empty(count, np.int64), np.empty(count, np.int64))


@kernel
def _clear(scratch: _Scratch, count: int) -> None:
    for patch in scratch.order[:count]:
        scratch.distance[patch] = np.inf
        scratch.rank[patch] = -1


@kernel
def _search(graph: Graph, source: int, limit: int, scratch: _Scratch) -> int:
    """Dijkstra's search for the nearest patches, whose number it returns. SciPy's cannot stop at a number."""
    first, target, length = graph
    distance, rank, next_link, order = scratch
    patch_count = len(distance)
    distance[source] = 0
    # An entry from `patch_count` up is a patch that has longer links yet to follow.
    heap = [(0.0, np.int64(source))]
    count = 0
    while heap and count < limit:
        _, patch = heapq.heappop(heap)
        if patch >= patch_count:
            patch -= patch_count
        elif rank[patch] < 0:
            rank[patch] = count
            order[count] = patch
            next_link[patch] = first[patch]
            count += 1
        else:
            continue
        end = min(next_link[patch] + _LINKS_AT_ONCE, first[patch + 1])
        for link in range(next_link[patch], end):
            further = distance[patch] + length[link]
            if further < distance[target[link]]:
                distance[target[link]] = further
                heapq.heappush(heap, (further, np.int64(target[link])))
        next_link[patch] = end
        if end < first[patch + 1]:
            heapq.heappush(heap, (distance[patch] + length[end], patch + patch_count))
    for _, patch in heap:
        if patch < patch_count and rank[patch] < 0:
            distance[patch] = np.inf
    return count


@kernel
def _among(upward: Graph, reached: np.ndarray, rank: np.ndarray) -> Graph:
    """The links between the patches that a search reached, which are numbered by their rank."""
    first, target, length = upward
    most = (first[reached + 1] - first[reached]).sum()
    ones = np.empty(most, np.int32)
    others = np.empty(most, np.int32)
    lengths = np.empty(most)
    found = 0
    for patch in reached:
        for link in range(first[patch], first[patch + 1]):
            if rank[target[link]] >= 0:
                ones[found] = rank[patch]
                others[found] = rank[target[link]]
                lengths[found] = length[link]
                found += 1
    return graph_of(len(reached), ones[:found], others[:found], lengths[:found])


@kernel
def _best_links(graph: Graph, distance: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The links that lie on best paths: where each patch's run of them starts, their ends, and how many enter each."""
    first, target, length = graph
    first_onward = np.zeros(len(distance) + 1, np.int64)
    onward = np.empty(len(target), np.int64)
    ways_in = np.zeros(len(distance), np.int64)
    end = 0
    for patch in range(len(distance)):
        for link in range(first[patch], first[patch + 1]):
            if target[link] > patch and distance[patch] + length[link] <= distance[target[link]] * _TIE:
                onward[end] = target[link]
                ways_in[target[link]] += 1
                end += 1
        first_onward[patch + 1] = end
    return first_onward, onward, ways_in


@kernel
def _detour_losses(
    graph: Graph, distance: np.ndarray, worth: np.ndarray, chances: np.ndarray, by_steps: bool
) -> tuple[np.ndarray, int]:
    """What each patch's loss costs patch 0. Only patches whose every best path crossed it are searched again."""
    first, target, length = graph
    first_onward, onward, ways_in = _best_links(graph, distance)
    losses = np.zeros((2, len(worth)))
    detour = distance.copy()
    is_open = np.zeros(len(distance), np.bool_)
    cut_off = np.empty(len(distance), np.int64)
    steps = 0
    for lost in range(1, len(worth)):
        found = _cut_off(lost, first_onward, onward, ways_in, cut_off)
        if found == 1:
            continue
        detour[cut_off[:found]] = np.inf
        for patch in cut_off[1:found]:
            is_open[patch] = True
            for link in range(first[patch], first[patch + 1]):
                detour[patch] = min(detour[patch], detour[target[link]] + length[link])
            steps += _STEPS_A_PATCH + 2 * (first[patch + 1] - first[patch])
        _settle(graph, detour, is_open, cut_off[1:found])
        least_chance = 1.0
        for patch in cut_off[1:found]:
            share = _share(distance[lost], distance[patch])
            if share > 0 and patch < len(worth):
                fall = _closeness(distance[patch], by_steps) - _closeness(detour[patch], by_steps)
                losses[0, lost] += share * worth[patch] * fall
                least_chance = min(least_chance, chances[patch])
            detour[patch] = distance[patch]
            is_open[patch] = False
        detour[lost] = distance[lost]
        losses[1, lost] = losses[0, lost] ** 2 * (1 - least_chance)
    return losses, steps


@inlined
def _share(to_lost: float, to_end: float) -> int:
    """A path is the same both ways. Counted from the end that is farther from the lost patch, many sources see it."""
    if abs(2 * to_lost - to_end) <= 1e-9:
        return 1
    return 2 if 2 * to_lost > to_end else 0


@kernel
def _cut_off(lost: int, first_onward: np.ndarray, onward: np.ndarray, ways_in: np.ndarray, found: np.ndarray) -> int:
    """List the lost patch and those that it leaves with no best path, and return their number."""
    found[0] = lost
    count = 1
    done = 0
    while done < count:
        for step in range(first_onward[found[done]], first_onward[found[done] + 1]):
            ways_in[onward[step]] -= 1
            if ways_in[onward[step]] == 0:
                found[count] = onward[step]
                count += 1
        done += 1
    for patch in found[:count]:
        for step in range(first_onward[patch], first_onward[patch + 1]):
            ways_in[onward[step]] += 1
    return count


@kernel
def _settle(graph: Graph, distance: np.ndarray, is_open: np.ndarray, seeds: np.ndarray) -> None:
    """Dijkstra's search among the open patches, from the distances that the seeds hold."""
    first, target, length = graph
    heap = [(distance[seed], seed) for seed in seeds if distance[seed] < np.inf]
    heapq.heapify(heap)
    while heap:
        reached, patch = heapq.heappop(heap)
        if is_open[patch]:
            is_open[patch] = False
            for link in range(first[patch], first[patch + 1]):
                if reached + length[link] < distance[target[link]] and is_open[target[link]]:
                    distance[target[link]] = reached + length[link]
                    heapq.heappush(heap, (reached + length[link], np.int64(target[link])))
