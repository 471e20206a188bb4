"""Local search for any objective. It finds good plans, and proves nothing about the best one."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import sparse

from bluegreen import progress


class Objective(Protocol):
    def scores(self, plan: np.ndarray, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        """The plan's value, and its value with each candidate added."""


@dataclass(frozen=True)
class Constraints:
    """Which sites may be chosen together."""

    costs: np.ndarray
    budget: float
    clashes: sparse.csr_array  # pairs of sites that share ground
    allowed: np.ndarray

    @classmethod
    def of(
        cls, costs: np.ndarray, budget: float, clashes: tuple[np.ndarray, np.ndarray] | None = None
    ) -> "Constraints":
        one, other = clashes or (np.empty(0, int), np.empty(0, int))
        pairs = sparse.csr_array(
            (np.ones((one != other).sum(), bool), (one[one != other], other[one != other])), (len(costs),) * 2
        )
        return cls(costs, budget, pairs + pairs.T, np.ones(len(costs), bool))

    def affords(self, cost: np.ndarray | float) -> np.ndarray:
        return np.asarray(cost <= self.budget * (1 + 1e-12))

    def overlapping(self, site: int) -> np.ndarray:
        return self.clashes.indices[self.clashes.indptr[site] : self.clashes.indptr[site + 1]]

    def open_to(self, plan: np.ndarray) -> np.ndarray:
        is_open = self.allowed & self.affords(self.costs + self.costs[plan].sum())
        is_open[plan] = False
        for site in plan if self.clashes.nnz else ():
            is_open[self.overlapping(site)] = False
        return is_open


NOTHING = np.empty(0, int)


def fill(
    objective: Objective,
    constraints: Constraints,
    plan: np.ndarray = NOTHING,
    cost_weight: float = 1.0,
    preferences: np.ndarray | None = None,
) -> tuple[np.ndarray, float]:
    """Add the best site while any helps: by gain for its cost, or with a `cost_weight` of 0, by gain alone."""
    appeal = (1 if preferences is None else preferences) / np.maximum(constraints.costs, 1e-12) ** cost_weight
    is_open = constraints.open_to(plan)
    while True:
        progress.stop_if_cancelled()
        candidates = np.flatnonzero(is_open)
        value, values = objective.scores(plan, candidates)
        gains = np.where(values - value > 1e-12 * abs(value), values - value, 0) * appeal[candidates]
        if not gains.any():
            return plan, value
        plan = np.append(plan, candidates[gains.argmax()])
        is_open &= constraints.affords(constraints.costs + constraints.costs[plan].sum())
        is_open[plan[-1]] = is_open[constraints.overlapping(plan[-1])] = False


def improve(
    objective: Objective, constraints: Constraints, rounds: int, seed: int, start: np.ndarray = NOTHING
) -> tuple[np.ndarray, float]:
    """From the better greedy plan, drop a few sites or force one in, fill up again, and keep what is no worse."""
    rng = np.random.default_rng(seed)
    wanted = np.flatnonzero(constraints.open_to(NOTHING))
    plan, value = max(
        (fill(objective, constraints, start, cost_weight) for cost_weight in (1.0, 0.0)), key=lambda found: found[1]
    )
    for _ in range(rounds if len(wanted) else 0):
        order = rng.permutation(plan)
        kept = order[rng.integers(1, 4) :]
        preferences = np.ones(len(constraints.costs))
        preferences[order[: min(1, len(order))]] = 1e-6
        # Two sites may be worth more together than apart, which no single step would show.
        if rng.random() < 0.3 and (site := rng.choice(wanted)) not in plan:
            kept = order[~np.isin(order, constraints.overlapping(site))]
            kept = np.append(
                kept[constraints.affords(constraints.costs[kept].cumsum() + constraints.costs[site])], site
            )
        trial, trial_value = fill(objective, constraints, kept, rng.choice([1.0, 1.0, 0.5, 0.0]), preferences)
        if trial_value >= value:
            plan = trial
            value = trial_value
    return without_useless_sites(objective, constraints, plan)


def without_useless_sites(objective: Objective, constraints: Constraints, plan: np.ndarray) -> tuple[np.ndarray, float]:
    """Money is not spent on a site that adds nothing."""
    value = objective.scores(plan, NOTHING)[0]
    for site in plan[np.argsort(-constraints.costs[plan], kind="stable")]:
        if (less := objective.scores(plan[plan != site], NOTHING)[0]) >= value - 1e-12 * abs(value):
            plan = plan[plan != site]
            value = less
    return np.sort(plan), value
