"""How far to search from each patch, where searching from all to all would take too long.

Every patch is searched from for its nearest, and ever fewer for those beyond. What a search finds is weighted by its
chance of getting there (Horvitz and Thompson 1952). The searches are drawn by Ohlsson's (1998) sequential Poisson rule.
"""

import numpy as np

from bluegreen.pattern.paths import Searches

_PILOTS = 8  # complete searches, which show how closeness falls off
_EVEN_SHARE = 0.2  # of the chances, which goes to all patches alike. The rest goes by area, on which more hangs
_LEAST_SHARE = 1e-6  # of closeness that a band is taken to hold, whatever the pilots saw
_WIDEST_LOG = 50.0  # of the scale of the chances, which then are all 0 or all 1


def band_starts(count: int) -> np.ndarray:
    """The first rank of each band, which is also its number of ranks."""
    return 2 ** np.arange(max(count - 1, 1).bit_length())


def certain(sources: np.ndarray, limit: int, count: int) -> Searches:
    return Searches(sources, np.full(len(sources), limit), np.ones((len(sources), len(band_starts(count)))))


def pilots(areas: np.ndarray) -> np.ndarray:
    """A few patches that stand for equal shares of the chances."""
    shares = _weights(areas).cumsum() / len(areas)
    return np.searchsorted(shares, (np.arange(_PILOTS) + 0.5) / _PILOTS)


def draw(
    areas: np.ndarray, closeness: np.ndarray, costs: np.ndarray, steps: float, rng: np.random.Generator
) -> Searches:
    """Spend about so many steps. By band, `closeness` is what the pilots found, and `costs` the steps of one search."""
    from scipy.optimize import brentq

    weights = _weights(areas)
    shares = np.maximum(closeness / (closeness.sum() or 1), _LEAST_SHARE)
    # A search passes every band before its last, so no band can be likelier than a nearer one.
    appeal = np.maximum.accumulate((np.sqrt(shares) / costs)[::-1])[::-1]

    def chances_at(log_scale: float) -> np.ndarray:
        return np.minimum(1, np.exp(log_scale) * np.outer(weights, appeal))

    def overspent(log_scale: float) -> float:
        return float(chances_at(log_scale).sum(axis=0) @ costs - steps)

    is_too_much = overspent(_WIDEST_LOG) > 0
    chances = chances_at(brentq(overspent, -_WIDEST_LOG, _WIDEST_LOG, xtol=0.01) if is_too_much else _WIDEST_LOG)
    order = np.argsort(rng.random(len(areas)) / weights)
    limits = np.ones(len(areas), int)
    for band, start in enumerate(band_starts(len(areas))):
        doubtful = order[chances[order, band] < 1]
        expected = chances[doubtful, band].sum()
        drawn = min(int(np.ceil(expected)), len(doubtful))
        limits[chances[:, band] == 1] = 2 * start
        limits[doubtful[:drawn]] = 2 * start
        chances[doubtful, band] *= drawn / (expected or 1)
    return Searches(np.flatnonzero(limits > 1), limits[limits > 1], np.minimum(chances[limits > 1], 1))


def variance_of_sum(searches: Searches, by_band: np.ndarray) -> float:
    """The number of searches to each band is fixed, so only how they differ from each other counts."""
    doubts = (1 - searches.chances) * (searches.limits[:, None] > 2 ** np.arange(by_band.shape[1]))
    means = (doubts * by_band).sum(axis=0) / np.maximum(doubts.sum(axis=0), 1e-300)
    errors = (by_band - means) * (doubts > 0)
    # A search that gets to one band has passed those before, so their errors go together.
    nearer = np.cumsum(errors * doubts, axis=1) - errors * doubts
    return max(float((errors * (errors * doubts + 2 * nearer)).sum()), 0.0)


def _weights(areas: np.ndarray) -> np.ndarray:
    return _EVEN_SHARE + (1 - _EVEN_SHARE) * areas / areas.mean()
