"""Habitat availability on a sparse graph of patches (Pascual-Hortal and Saura 2006; Saura and Pascual-Hortal 2007)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bluegreen.pattern.distances import Pairs
from bluegreen.pattern.paths import Graph, Searches, count_detours, flux_of, graph_of, losses_of
from bluegreen.pattern.sampled_paths import band_starts, certain, draw, pilots, variance_of_sum
from bluegreen.workers import SERIAL, Workers

MOST_EXACT_PAIRS = 25_000_000  # of patches that reach each other, as 5,000 do. Their importance takes a few minutes
_FLUX_STEPS = 1e9  # about 5 seconds of one core
_LOSS_STEPS = 3e9  # about 15 seconds
_TASKS = 64  # whatever the workers, so that sums are added in one order
_FEWEST_A_TASK = 128  # searches, since each task has arrays as long as all the patches
_PILOT_PATCHES = 1024  # that a trial search counts, to learn what one costs
_SETTLING_STEPS = 40  # for each patch of a search, besides its links
_WORTH_SHOWING = 2000  # patches


@dataclass(frozen=True)
class Availability:
    """The sum of area x area x closeness over all ordered pairs, and the parts of it that each patch's loss takes."""

    total: float
    intra: np.ndarray
    flux: np.ndarray
    connector: np.ndarray
    total_variance: float  # 0 where it is exact
    patch_variance: np.ndarray


@dataclass(frozen=True)
class Network:
    """Closeness is exp(-decay x path length) for PC. Without a decay it is 1 / (1 + links on the path), for IIC."""

    areas: np.ndarray
    links: Pairs
    decay_per_m: float | None

    @cached_property
    def is_small(self) -> bool:
        count = len(self.areas)
        if count**2 <= MOST_EXACT_PAIRS:
            return True
        matrix = sparse.coo_array((np.ones(len(self.links.one), bool), self.links[:2]), (count, count))
        _, groups = connected_components(matrix, directed=False)
        return bool(np.square(np.bincount(groups)).sum() <= MOST_EXACT_PAIRS)

    def availability(self, importance: bool, seed: int | None, workers: Workers = SERIAL) -> Availability:
        """Without a seed, it is exact however long that takes."""
        rng = None if seed is None or self.is_small else np.random.default_rng(seed)
        flux, variance = self._flux(rng, workers)
        losses = self._losses(rng, workers) if importance else np.zeros_like(flux)
        intra = self.areas**2
        total = float(intra.sum() + flux[0].sum())
        return Availability(total, intra, 2 * flux[0], losses[0], variance, 4 * flux[1] + losses[1])

    def _flux(self, rng: np.random.Generator | None, workers: Workers) -> tuple[np.ndarray, float]:
        count = len(self.areas)
        searches = certain(np.arange(count), count, count)
        if rng is not None:
            costs = band_starts(count) * (_SETTLING_STEPS + len(self._best.target) / count)
            searches = draw(self.areas, self._closeness_by_band, costs, _FLUX_STEPS, rng)
        task = partial(flux_of, self._best, self.areas, self._by_steps)
        flux = np.zeros((2, count))
        by_band = []
        for own_flux, own_bands in workers.map(task, _in_parts(searches), self._label("Tracing paths")):
            flux += own_flux
            by_band.append(own_bands)
        return flux, variance_of_sum(searches, np.concatenate(by_band))

    def _losses(self, rng: np.random.Generator | None, workers: Workers) -> np.ndarray:
        count = len(self.areas)
        ones, others, lengths = self._needed(spare_ways=1)
        order = np.argsort(others, kind="stable")
        upward = Graph(np.searchsorted(others[order], np.arange(count + 1)), ones[order], lengths[order])
        task = partial(losses_of, _sorted_graph(count, ones, others, lengths), upward, self.areas, self._by_steps)
        searches = certain(np.arange(count), count, count)
        if rng is not None:
            trial = certain(pilots(self.areas), _PILOT_PATCHES, count)
            _, steps = task(trial)
            # A patch's loss cuts off those behind it, whose number grows as the root of those in the search.
            sizes = band_starts(count) / _PILOT_PATCHES
            costs = steps / len(trial.sources) * np.maximum(2 * sizes**1.5, sizes / 2)
            searches = draw(self.areas, self._closeness_by_band, costs, _LOSS_STEPS, rng)
        losses = np.zeros((2, count))
        for own, _ in workers.map(task, _in_parts(searches), self._label("Taking out each patch")):
            losses += own
        return losses

    @property
    def _by_steps(self) -> bool:
        return self.decay_per_m is None

    def _label(self, text: str) -> str | None:
        return text if len(self.areas) > _WORTH_SHOWING else None

    @cached_property
    def _detours(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        one, other, metres = self.links
        lengths = np.ones(len(one)) if self.decay_per_m is None else metres * self.decay_per_m
        return count_detours(_sorted_graph(len(self.areas), one, other, lengths))

    def _needed(self, spare_ways: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A link with a shorter detour is on no best path. One with two stays useless whichever patch is lost."""
        ones, others, lengths, detours = self._detours
        is_needed = detours <= spare_ways
        return ones[is_needed], others[is_needed], lengths[is_needed]

    @cached_property
    def _best(self) -> Graph:
        return _sorted_graph(len(self.areas), *self._needed(spare_ways=0))

    @cached_property
    def _closeness_by_band(self) -> np.ndarray:
        """Around a typical patch."""
        count = len(self.areas)
        sources = pilots(self.areas)
        _, by_band = flux_of(self._best, self.areas, self._by_steps, certain(sources, count, count))
        return (by_band / self.areas[sources, None]).sum(axis=0)


def _sorted_graph(count: int, one: np.ndarray, other: np.ndarray, lengths: np.ndarray) -> Graph:
    order = np.argsort(lengths)
    return graph_of(count, one[order].astype(np.int32), other[order].astype(np.int32), lengths[order])


def _in_parts(searches: Searches) -> Iterator[Searches]:
    count = int(np.clip(len(searches.sources) // _FEWEST_A_TASK, 1, _TASKS))
    for part in np.array_split(np.arange(len(searches.sources)), count):
        yield Searches(searches.sources[part], searches.limits[part], searches.chances[part])
