"""Which links to find, among so many patches that finding them all could take hours.

A long link seldom matters, since a chain of short ones does as well. Where a sample of patches shows that it does, as
between clusters, the links reach farther.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from bluegreen.pattern.distances import Pairs
from bluegreen.pattern.habitat import Habitat

_USUAL_LINKS = 4_000_000  # which are found, sorted and pruned in a quarter of a minute
_MOST_LINKS_TO_WIDEN = 16_000_000  # twice their reach gives up to four times as many, which take about 4 GB
_MOST_GROWTH = 3.0  # of the reach from one try to the next, where the last found too few links to judge by
_LEAST_GROWTH = 1.25  # that is worth finding the links again for
_LARGEST = 64  # patches that keep all of their links
_SAMPLED = 128
_NEGLIGIBLE = 0.015  # the share of closeness that the sampled patches may lose with their long links
_STEPS_A_PATH = 3  # the sample sees only a path's first step, but any step may be a long link
_LEAST_SHORTFALL = 1e-4  # since a sample cannot show that nothing is lost
_SEARCHED = 1.5  # times the reach, for a chain that does as well as a link


@dataclass(frozen=True)
class FoundLinks:
    links: Pairs
    shortfall: float = 0.0  # the share by which those that are left out might raise PC


def enough_links(habitat: Habitat, distance_m: float, decay_per_m: float, reach_m: float, seed: int) -> FoundLinks:
    """All those within `distance_m`, and as many up to `reach_m` as matter."""
    short, linked_m = _usual_links(habitat, distance_m, reach_m)
    if linked_m >= reach_m:
        return FoundLinks(short)
    areas = habitat.patches["area_ha"].to_numpy(float)
    patches = np.arange(len(areas))
    is_large = np.isin(patches, np.argsort(-areas, kind="stable")[:_LARGEST])
    sample = np.random.default_rng(seed).choice(patches, _SAMPLED, p=areas / areas.sum())
    complete = habitat.links_within(reach_m, is_large | np.isin(patches, sample))
    of_large = complete.only(is_large[complete.one] | is_large[complete.other])
    while linked_m < reach_m:
        links = Pairs.joined([short, of_large.only(of_large.distance_m > linked_m)])
        lost = _share_lost(areas, links, complete, sample, decay_per_m, reach_m)
        if lost <= _NEGLIGIBLE or len(short.one) > _MOST_LINKS_TO_WIDEN:
            return FoundLinks(links, max(_STEPS_A_PATH * lost, _LEAST_SHORTFALL))
        linked_m = min(2 * linked_m, reach_m)
        short = habitat.links_within(linked_m, None)
    return FoundLinks(short)


def _usual_links(habitat: Habitat, distance_m: float, reach_m: float) -> tuple[Pairs, float]:
    """With how far they reach."""
    linked_m = distance_m
    while True:
        links = habitat.links_within(linked_m, None)
        # Links grow as the square of their reach.
        growth = min(np.sqrt(_USUAL_LINKS / max(len(links.one), 1)), _MOST_GROWTH)
        if linked_m >= reach_m or growth < _LEAST_GROWTH:
            return links, linked_m
        linked_m = min(growth * linked_m, reach_m)


def _share_lost(
    areas: np.ndarray, links: Pairs, complete: Pairs, sample: np.ndarray, decay_per_m: float, reach_m: float
) -> float:
    """How much more the sampled patches would reach by all their own links, as a share of what they reach."""
    ends = links.one.astype(np.int32), links.other.astype(np.int32)  # SciPy 1.14 searches with no wider type
    graph = sparse.csr_array((links.distance_m + 1e-9, ends), (len(areas),) * 2)  # a zero would be no link
    sources, draws = np.unique(sample, return_counts=True)
    closeness = np.exp(-decay_per_m * dijkstra(graph, directed=False, indices=sources, limit=_SEARCHED * reach_m))
    gained = 0.0
    for starts, stops in ((complete.one, complete.other), (complete.other, complete.one)):
        is_sampled = np.isin(starts, sources)
        rows = np.searchsorted(sources, starts[is_sampled])
        better = np.exp(-decay_per_m * complete.distance_m[is_sampled]) - closeness[rows, stops[is_sampled]]
        gained += (draws[rows] * areas[stops[is_sampled]]) @ better.clip(0)
    return float(gained / (draws @ closeness @ areas))
