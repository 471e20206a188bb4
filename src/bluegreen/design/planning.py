"""The best plan for a budget, some alternatives, a budget curve, and how they all compare."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bluegreen import progress
from bluegreen.design.city import City, outcome
from bluegreen.design.coverage import Coverage, Equity
from bluegreen.design.exact import Solution, solve_exactly
from bluegreen.design.objectives import Aims
from bluegreen.design.search import NOTHING, Constraints, Objective, improve
from bluegreen.design.sites import Sites, entering
from bluegreen.geo.raster import Raster
from bluegreen.notes import notify

TODAY = "today"
BEST = "plan"
_CURVE = (0.25, 0.5, 0.75, 1.5, 2.0)  # times the budget
_ROUNDS = 200


@dataclass(frozen=True)
class Proposal:
    plans: dict[str, Sites]  # the best first
    gaps: dict[str, float | None]
    curve: pd.DataFrame


@dataclass(frozen=True)
class Comparison:
    plans: dict[str, Sites]
    tables: dict[str, pd.DataFrame]
    maps: dict[str, Raster]
    solved: list[str]  # the plans that nobody drew


def solve(objective: Objective, constraints: Constraints, seconds: float, seed: int, effort: float = 1.0) -> Solution:
    if isinstance(objective, Coverage | Equity):
        return solve_exactly(objective, constraints, effort * seconds, seed)
    return Solution(*improve(objective, constraints, int(effort * _ROUNDS), seed), None)


def propose(
    city: City, sites: Sites, aims: Mapping[str, float], budget: float, alternatives: int, seconds: float, seed: int
) -> Proposal:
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
    with progress.step("Choosing sites", 1 + alternatives + len(_CURVE)) as advance:
        objective = Aims(city, sites).mixed(aims, constraints)
        solutions = {BEST: (latest := solve(objective, constraints, seconds, seed))}
        others = constraints
        if not len(latest.sites):
            notify("design", "No site within the budget would improve the objective.")
        for number in range(1, alternatives + 1):
            advance()
            others = _without_best_sites(objective, others, latest.sites)
            if len((latest := solve(objective, others, seconds, seed, 0.15)).sites):
                solutions[f"alternative {number}"] = latest
        curve = {budget: solutions[BEST].sites}
        for share in _CURVE:
            advance()
            start = solutions[BEST].sites if share > 1 else NOTHING
            curve[share * budget] = improve(
                objective, replace(constraints, budget=share * budget), _ROUNDS // 10, seed, start
            )[0]
    # Local search may find more in a corner that it was kept to than it found at large.
    winner = max(solutions, key=lambda name: solutions[name].value)
    solutions[BEST], solutions[winner] = replace(solutions[winner], bound=solutions[BEST].bound), solutions[BEST]
    plans = {name: sites.only(solution.sites) for name, solution in solutions.items()}
    return Proposal(
        plans, {BEST: solutions[BEST].gap}, _curve(objective, constraints, curve | {budget: solutions[BEST].sites})
    )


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


def compare(city: City, plans: dict[str, Sites], proposal: Proposal | None) -> Comparison:
    """Today's city, and then each plan, scored alike."""
    with progress.step("Scoring the plans"):
        everything = {TODAY: next(iter(plans.values())).only(NOTHING), **plans}
        outcomes = {name: outcome(city, sites) for name, sites in everything.items()}
    summary = pd.DataFrame([{"plan": name, **each.summary} for name, each in outcomes.items()])
    for group in ("green", "blue"):
        if f"{group}_served" in summary:
            summary[f"{group}_newly_served"] = summary[f"{group}_served"] - summary[f"{group}_served"][0]
    summary["gap_percent"] = 100 * summary["plan"].map(proposal.gaps if proposal else {}).astype(float)
    quantities = {
        name: pd.DataFrame(sites.layer.drop(columns=sites.layer.geometry.name)) for name, sites in plans.items()
    }
    tables = {
        "design": summary,
        "design_places": _stacked({name: each.places for name, each in outcomes.items()}),
        "design_metrics": _stacked({name: each.metrics for name, each in outcomes.items()}),
        "quantities": _stacked(
            {name: table.rename(columns={"plan": "plan_given"}) for name, table in quantities.items()}
        ),
        "budget_curve": proposal.curve if proposal else pd.DataFrame(),
    }
    return Comparison(
        plans,
        tables,
        {name: each.map for name, each in outcomes.items() if each.map},
        list(proposal.plans) if proposal else [],
    )


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["plan"]).reset_index("plan").reset_index(drop=True)
