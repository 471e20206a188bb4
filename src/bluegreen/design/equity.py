"""The objective of equity: the worst-served district first, and then the next."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from bluegreen.compiled import kernel
from bluegreen.design.coverage import distinct_rows

_TIE_BREAK = 1e-6
_SOFTNESS = 4.0  # points, over which a district's claim on what is left falls to a third
_EVERYONE = 0.01  # the weight of the mean, so that money is not left while anyone can be helped
_REACHED = 1e-7  # points


class Equity:
    """The percentage served in the worst district that can still be helped. The next worst break ties.

    A district that has all that the sites can give it stands aside, as if it were at the `top`.
    """

    def __init__(
        self,
        covers: sparse.sparray,
        points: sparse.sparray,
        served: np.ndarray,
        usable: np.ndarray,
        names: Sequence[str] = (),
    ) -> None:
        """`points` is what each resident would add to each district's percentage, which stands at `served`."""
        self.covers, owners = distinct_rows(covers)
        reached = np.flatnonzero(owners >= 0)
        merging = sparse.csr_array(
            (np.ones(len(reached)), (reached, owners[reached])), (len(owners), self.covers.shape[0])
        )
        self.points = sparse.csr_array(points @ merging)
        self.served = served
        self.names = names
        self.ceilings = served + self.points @ (self.covers @ usable > 0)
        self.top = float(self.ceilings.max())
        self._by_site = self.covers.tocsc()
        self._by_row = self.points.tocsc()

    def shares(self, plan: np.ndarray) -> np.ndarray:
        return self.served + self.points @ self._covered(plan)

    def is_spent(self, shares: np.ndarray) -> np.ndarray:
        return shares >= self.ceilings - _REACHED

    def _covered(self, plan: np.ndarray) -> np.ndarray:
        return self.covers @ np.bincount(plan, minlength=self.covers.shape[1]) > 0

    def scores(self, plan: np.ndarray, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        covered = self._covered(plan)
        sites = self._by_site.indptr, self._by_site.indices
        rows = self._by_row.indptr, self._by_row.indices, self._by_row.data
        now = self.served + self.points @ covered
        values = _values(candidates.astype(np.int64), *sites, *rows, covered, now, self.ceilings - _REACHED, self.top)
        return float(values[0]), values[1:]


@kernel
def _values(
    candidates: np.ndarray,
    site_starts: np.ndarray,
    rows: np.ndarray,
    row_starts: np.ndarray,
    districts: np.ndarray,
    points: np.ndarray,
    covered: np.ndarray,
    now: np.ndarray,
    ceilings: np.ndarray,
    top: float,
) -> np.ndarray:
    """Of the plan, and then with each candidate."""
    values = np.empty(len(candidates) + 1)
    shares = now.copy()
    claims = np.exp(-np.where(now >= ceilings, top, now) / _SOFTNESS)
    for number in range(len(values)):
        helps = number == 0
        if number:
            site = candidates[number - 1]
            for row in rows[site_starts[site] : site_starts[site + 1]]:
                if not covered[row]:
                    helps = True
                    for entry in range(row_starts[row], row_starts[row + 1]):
                        shares[districts[entry]] += points[entry]
        if not helps:
            values[number] = values[0]
            continue
        worst = top
        claim = total = 0.0
        for district in range(len(now)):
            standing = top if shares[district] >= ceilings[district] else shares[district]
            worst = min(worst, standing)
            claim += claims[district] if shares[district] == now[district] else np.exp(-standing / _SOFTNESS)
            total += shares[district]
            shares[district] = now[district]
        values[number] = worst + _TIE_BREAK * (_EVERYONE * total / len(now) - _SOFTNESS * np.log(claim / len(now)))
    return values
