"""The best plan for a budget, some alternatives, and a budget curve."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bluegreen import progress
from bluegreen.design.coverage import Coverage, Equity
from bluegreen.design.estimates import Standing
from bluegreen.design.exact import Solution, solve_exactly
from bluegreen.design.objectives import Aims
from bluegreen.design.search import NOTHING, Constraints, Objective, improve
from bluegreen.design.sites import Sites, entering
from bluegreen.measures.city import City
from bluegreen.notes import notify

BEST = "plan"
_CURVE = (0.25, 0.5, 0.75, 1.5, 2.0)  # times the budget
_ROUNDS = 200  # of local search, where nothing can be proven
_ROUNDS_FOR_CURVE = 20  # its points show a slope, and are no plans
_EFFORT_FOR_ALTERNATIVES = 0.15  # of the best plan's, since they claim no optimum


@dataclass(frozen=True)
class Proposal:
    plans: dict[str, Sites]  # the best first
    gaps: dict[str, float | None]
    curve: pd.DataFrame


@dataclass(frozen=True)
class Brief:
    objectives: Mapping[str, float]  # with their weights
    budget: float
    alternatives: int
    seconds: float  # for the exact solver
    seed: int


def solve(objective: Objective, constraints: Constraints, seconds: float, seed: int, effort: float = 1.0) -> Solution:
    if isinstance(objective, Coverage | Equity):
        return solve_exactly(objective, constraints, effort * seconds, seed)
    return Solution(*improve(objective, constraints, int(effort * _ROUNDS), seed), None)


def propose(city: City, sites: Sites, brief: Brief, standing: Standing | None) -> Proposal:
    budget = brief.budget
    if not len(sites) or sites.costs.min() > budget:
        if len(sites):
            notify(
                "design",
                "No site fits a budget of {budget:,.0f}. The cheapest costs {cost:,.0f}.",
                budget=budget,
                cost=float(sites.costs.min()),
            )
        return Proposal({BEST: sites.only(NOTHING)}, {}, pd.DataFrame())
    constraints = Constraints.of(sites.costs, budget, entering(sites.shapes, sites.shapes))
    with progress.step("Choosing sites", 1 + brief.alternatives + len(_CURVE)) as advance:
        objective = Aims(city, sites, standing).mixed(brief.objectives, constraints)
        latest = solve(objective, constraints, brief.seconds, brief.seed)
        solutions = {BEST: latest}
        others = constraints
        if not len(latest.sites):
            notify("design", "No site within the budget would improve the objective.")
        for number in range(1, brief.alternatives + 1):
            advance()
            others = _without_best_sites(objective, others, latest.sites)
            latest = solve(objective, others, brief.seconds, brief.seed, _EFFORT_FOR_ALTERNATIVES)
            if len(latest.sites):
                solutions[f"alternative {number}"] = latest
        curve = {budget: solutions[BEST].sites}
        for share in _CURVE:
            advance()
            start = solutions[BEST].sites if share > 1 else NOTHING
            other_budget = replace(constraints, budget=share * budget)
            curve[share * budget], _ = improve(objective, other_budget, _ROUNDS_FOR_CURVE, brief.seed, start)
    # Local search may find more in a corner that it was kept to than it found at large.
    winner = max(solutions, key=lambda name: solutions[name].value)
    solutions[BEST], solutions[winner] = replace(solutions[winner], bound=solutions[BEST].bound), solutions[BEST]
    plans = {name: sites.only(solution.sites) for name, solution in solutions.items()}
    curve[budget] = solutions[BEST].sites
    return Proposal(plans, {BEST: solutions[BEST].gap}, _curve(objective, constraints, curve))


def _without_best_sites(objective: Objective, constraints: Constraints, plan: np.ndarray) -> Constraints:
    """An alternative must do without the better half of the last plan, and without its ground."""
    losses = np.array([objective.scores(plan[plan != site], NOTHING)[0] for site in plan])
    allowed = constraints.allowed.copy()
    for site in plan[np.argsort(losses, kind="stable")[: (len(plan) + 1) // 2]]:
        allowed[site] = allowed[constraints.overlapping(site)] = False
    return replace(constraints, allowed=allowed)


def _curve(objective: Objective, constraints: Constraints, plans: dict[float, np.ndarray]) -> pd.DataFrame:
    start = objective.scores(NOTHING, NOTHING)[0]
    rows = [
        (budget, len(plan), constraints.costs[plan].sum(), objective.scores(plan, NOTHING)[0] - start)
        for budget, plan in sorted(plans.items())
    ]
    table = pd.DataFrame([(0.0, 0, 0.0, 0.0), *rows], columns=["budget", "sites", "cost", "gain"])
    # A larger budget can always buy a smaller one's plan.
    best_so_far = [table["gain"][: row + 1].idxmax() for row in table.index]
    return table.iloc[best_so_far].assign(budget=table["budget"].to_numpy()).reset_index(drop=True)
