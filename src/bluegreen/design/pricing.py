"""A site's cost is known only once it is laid out, so the search starts from estimates and corrects them."""

from dataclasses import replace

import numpy as np

from bluegreen.design.assembly import neighbours, pieces_of
from bluegreen.design.designer import Designer, Plan
from bluegreen.design.search import NOTHING, Constraints, Objective, fill
from bluegreen.design.sites import Sites
from bluegreen.geo.patches import TOUCHING_M


class Pricing:
    """`costs` is corrected in place, so that constraints which hold it stay up to date.

    The first `locked` sites are paid for beforehand. So the search finds them free, and builds on what they give.
    """

    def __init__(self, designer: Designer, sites: Sites, locked: int = 0) -> None:
        self._designer = designer
        self._sites = sites
        self.costs = sites.costs.copy()
        self.is_known = sites.is_priced.copy()
        self.locked = np.arange(locked)
        self._paid = np.zeros(len(sites))
        self.learn(self.locked)
        self._paid[self.locked] = self.costs[self.locked]
        self.costs[self.locked] = 0

    @property
    def committed(self) -> float:
        return float(self._paid.sum())

    def with_locked(self, plan: np.ndarray) -> np.ndarray:
        return np.r_[np.setdiff1d(self.locked, plan), plan]

    def plan(self, chosen: np.ndarray) -> Plan:
        return self._designer.plan(replace(self._sites, costs=self.costs + self._paid).only(chosen))

    def final_plan(self, chosen: np.ndarray, budget: float) -> Plan:
        """Sites of one kind that adjoin are laid out as one, if the budget bears that."""
        apart = self.plan(chosen)
        sites = apart.sites
        one, other = neighbours(sites.shapes, TOUCHING_M)
        is_alike = (sites.kinds[one] == sites.kinds[other]) & (sites.kinds[one] != "street_trees")
        is_alike &= sites.is_priced[one] == sites.is_priced[other]
        if not is_alike.any():
            return apart
        groups = pieces_of(len(sites), one[is_alike], other[is_alike])
        members = [np.concatenate([sites.members[site] for site in group]) for group in groups]
        joined = Sites.of(sites.parcels, members, [sites.kinds[group[0]] for group in groups])
        costs = np.array([sites.costs[group].sum() for group in groups])
        is_priced = sites.is_priced[[group[0] for group in groups]]
        plan = self._designer.plan(replace(joined, costs=costs, is_priced=is_priced))
        return plan if plan.sites.costs.sum() <= budget * (1 + 1e-12) else apart

    def learn(self, chosen: np.ndarray) -> None:
        if len(new := chosen[~self.is_known[chosen]]):
            self.costs[new] = self.plan(new).sites.costs
            self.is_known[new] = True

    def settled(self, objective: Objective, constraints: Constraints, plan: np.ndarray) -> np.ndarray:
        """Within the budget at its true costs. The sites that give least for theirs go, and what is left is spent."""
        plan = self.with_locked(plan)
        while True:
            self.learn(plan)
            while not constraints.affords(self.costs[plan].sum()):
                value = objective.scores(plan, NOTHING)[0]
                losses = value - np.array([objective.scores(plan[plan != site], NOTHING)[0] for site in plan])
                losses[np.isin(plan, self.locked)] = np.inf
                excess = self.costs[plan].sum() - constraints.budget
                plan = np.delete(plan, np.argmin(losses / np.clip(self.costs[plan], 1e-12, excess)))
            plan, _ = fill(objective, constraints, plan)
            if self.is_known[plan].all():
                return plan
