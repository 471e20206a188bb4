"""Objectives that count the residents whom sites bring within reach."""

import numpy as np
from scipy import sparse

from bluegreen.compiled import kernel


class Coverage:
    """The weight of the rows that a plan's sites cover. Only what changed since the last plan is counted again."""

    def __init__(self, covers: sparse.sparray, weights: np.ndarray) -> None:
        self.covers, owners = distinct_rows(covers)
        self.weights = np.bincount(owners[owners >= 0], weights[owners >= 0], self.covers.shape[0]).astype(float)
        self._by_site = self.covers.tocsc()
        self._gains = self.covers.T @ self.weights
        self._counts = np.zeros(len(self.weights), np.int32)
        self._held = np.zeros(covers.shape[1], bool)
        self._value = 0.0

    def scores(self, plan: np.ndarray, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        held = np.zeros_like(self._held)
        held[plan] = True
        layout = self._by_site.indptr, self._by_site.indices, self.covers.indptr, self.covers.indices
        self._value += _toggle(
            np.flatnonzero(held != self._held), held, *layout, self.weights, self._counts, self._gains
        )
        self._held = held
        gains = self._gains[candidates]
        # Adding and taking away leaves crumbs.
        return self._value, self._value + np.where(gains > 1e-7, gains, 0)


@kernel
def _toggle(
    sites: np.ndarray,
    held: np.ndarray,
    site_starts: np.ndarray,
    rows: np.ndarray,
    row_starts: np.ndarray,
    row_sites: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    gains: np.ndarray,
) -> float:
    change = 0.0
    for site in sites:
        step = 1 if held[site] else -1
        for row in rows[site_starts[site] : site_starts[site + 1]]:
            counts[row] += step
            if counts[row] == held[site]:
                change += step * weights[row]
                for other in row_sites[row_starts[row] : row_starts[row + 1]]:
                    gains[other] -= step * weights[row]
    return change


def distinct_rows(covers: sparse.sparray) -> tuple[sparse.csr_array, np.ndarray]:
    """Residents whom the same sites serve are one row. Each one's row is given too, or -1 if no site serves them."""
    rows = sparse.csr_array(covers, dtype=bool)
    rows.eliminate_zeros()
    reached = np.flatnonzero(np.diff(rows.indptr))
    marks = np.random.default_rng(0).integers(2**63, size=rows.shape[1], dtype=np.uint64)
    _, firsts, numbers = np.unique((rows.astype(np.uint64) @ marks)[reached], return_index=True, return_inverse=True)
    owners = np.full(rows.shape[0], -1)
    order = np.argsort(firsts)  # in their own order, neighbours stay near in memory
    owners[reached] = np.argsort(order)[numbers]
    return rows[reached[firsts[order]]].astype(float), owners
