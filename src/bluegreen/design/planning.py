"""The best plan for a budget, some alternatives, and a budget curve."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bluegreen import progress
from bluegreen.design.coverage import Coverage
from bluegreen.design.designer import Designer, Plan
from bluegreen.design.equity import Equity
from bluegreen.design.estimates import Standing
from bluegreen.design.exact import Solution, solve_exactly
from bluegreen.design.objectives import Aims
from bluegreen.design.pricing import Pricing
from bluegreen.design.search import NOTHING, Constraints, Objective, fill, improve
from bluegreen.design.sites import Sites, entering
from bluegreen.errors import InputError, listing
from bluegreen.measures.city import City
from bluegreen.notes import notify

BEST = "plan"
_CURVE = (0.25, 0.5, 0.75, 1.5, 2.0)  # times the budget
_FRONT = (1.0, 0.8, 0.6, 0.4, 0.2, 0.0)
_FEW_SITES = 60  # all of which are laid out first, so that the optimum is that of their true costs
_MOSTLY = 0.7  # of the budget
_ROUNDS = 200  # of local search, where nothing can be proven
_ROUNDS_FOR_CURVE = 20  # its points show a slope, and are no plans
_EFFORT_FOR_ALTERNATIVES = 0.15  # of the best plan's, since they claim no optimum


@dataclass(frozen=True)
class Proposal:
    plans: dict[str, Plan]  # the best first
    gaps: dict[str, float | None] = field(default_factory=dict)
    curve: pd.DataFrame = field(default_factory=pd.DataFrame)
    front: dict[float, Plan] = field(default_factory=dict)  # by the weight of the first of two objectives


@dataclass(frozen=True)
class Brief:
    objectives: Mapping[str, float]  # with their weights
    budget: float
    alternatives: int
    seconds: float  # for the exact solver
    seed: int
    locked: int = 0  # how many of the first sites every plan must hold


def solve(objective: Objective, constraints: Constraints, seconds: float, seed: int, effort: float = 1.0) -> Solution:
    if isinstance(objective, Coverage | Equity):
        return solve_exactly(objective, constraints, effort * seconds, seed)
    return Solution(*improve(objective, constraints, int(effort * _ROUNDS), seed), None)


def propose(designer: Designer, sites: Sites, brief: Brief, standing: Standing | None) -> Proposal:
    pricing = Pricing(designer, sites, brief.locked)
    budget = brief.budget - pricing.committed
    if budget < 0:
        raise InputError(
            f"The locked sites cost {pricing.committed:,.0f}, which is over the budget. Raise it, or lock fewer."
        )
    pricing.learn(np.arange(len(sites)) if len(sites) <= _FEW_SITES else np.array([sites.costs.argmin()]))
    if not len(sites) or pricing.costs.min() > budget:
        if len(sites):
            notify(
                "design",
                "No site fits a budget of {budget:,.0f}. The cheapest costs {cost:,.0f}.",
                budget=budget,
                cost=float(pricing.costs.min()),
            )
        return Proposal({BEST: pricing.plan(NOTHING)})
    with progress.step("Choosing sites", 2 + brief.alternatives + len(_CURVE)) as advance:
        city = designer.setting.city
        aims = Aims(city, replace(sites, costs=pricing.costs), standing, budget)
        constraints = _constraints(aims, sites, pricing.costs, replace(brief, budget=budget))
        objective = aims.mixed(brief.objectives, constraints)
        if not pricing.is_known.all():
            pricing.learn(fill(objective, constraints)[0])

        def solved(objective: Objective, constraints: Constraints, effort: float) -> Solution:
            found = solve(objective, constraints, brief.seconds, brief.seed, effort)
            plan = pricing.settled(objective, constraints, found.sites)
            return Solution(plan, objective.scores(plan, NOTHING)[0], found.bound)

        latest = solved(objective, constraints, 1)
        solutions = {BEST: latest}
        others = constraints
        for number in range(1, brief.alternatives + 1):
            advance()
            others = _without_best_sites(objective, others, latest.sites, pricing.locked)
            latest = solved(objective, others, _EFFORT_FOR_ALTERNATIVES)
            if len(latest.sites) > brief.locked:
                solutions[f"alternative {number}"] = latest
        front = {}
        for share in _FRONT if len(brief.objectives) == 2 else ():
            weights = zip(brief.objectives, (share, 1 - share), strict=True)
            mix = aims.mixed({name: weight for name, weight in weights if weight}, constraints)
            front[share] = pricing.final_plan(solved(mix, constraints, _EFFORT_FOR_ALTERNATIVES).sites, brief.budget)
        advance()
        curve = {}
        for share in _CURVE:
            advance()
            start = solutions[BEST].sites if share > 1 else NOTHING
            if (left := share * brief.budget - pricing.committed) >= 0:
                found, _ = improve(objective, replace(constraints, budget=left), _ROUNDS_FOR_CURVE, brief.seed, start)
                curve[share * brief.budget] = pricing.with_locked(found)
    # Local search may find more in a corner that it was kept to than it found at large.
    winner = max(solutions, key=lambda name: solutions[name].value)
    solutions[BEST], solutions[winner] = replace(solutions[winner], bound=solutions[BEST].bound), solutions[BEST]
    plans = {
        name: pricing.final_plan(in_order(objective, pricing.costs, each.sites), brief.budget)
        for name, each in solutions.items()
    }
    curve[brief.budget] = solutions[BEST].sites
    _remark(aims, brief, constraints, solutions[BEST].sites, city)
    return Proposal(plans, {BEST: solutions[BEST].gap}, _curve(objective, pricing, curve), front)


def _constraints(aims: Aims, sites: Sites, costs: np.ndarray, brief: Brief) -> Constraints:
    """A site that reaches nobody new never will, whatever is built with it. Most of a city's lots are such."""
    is_useful = np.zeros(len(sites), bool)
    for objective in map(aims.single, brief.objectives):
        is_useful |= objective.covers.sum(axis=0) > 0 if isinstance(objective, Coverage | Equity) else True
    useful = np.flatnonzero(is_useful)
    one, other = entering(sites.shapes[useful], sites.shapes[useful])
    return replace(Constraints.of(costs, brief.budget, (useful[one], useful[other])), allowed=is_useful)


def in_order(objective: Objective, costs: np.ndarray, plan: np.ndarray) -> np.ndarray:
    """The order of building: next is always the site that adds most for its cost."""
    ordered = NOTHING
    while len(plan):
        value, values = objective.scores(ordered, plan)
        best = np.argmax((values - value) / np.maximum(costs[plan], 1e-12))
        ordered = np.append(ordered, plan[best])
        plan = np.delete(plan, best)
    return ordered


def _remark(aims: Aims, brief: Brief, constraints: Constraints, plan: np.ndarray, city: City) -> None:
    cost = float(constraints.costs[plan].sum()) + brief.budget - constraints.budget
    if 0 < cost < _MOSTLY * brief.budget:
        notify(
            "design",
            "The plan leaves {left:.0%} of the budget, since no other site that it could buy would help.",
            left=1 - cost / brief.budget,
        )
    for name in brief.objectives:
        objective = aims.single(name)
        value, values = objective.scores(NOTHING, np.flatnonzero(constraints.open_to(NOTHING)))
        if not (values > value + 1e-12 * abs(value)).any():
            notify("design", "No site within the budget would improve the objective '{name}'.", name=name)
            if isinstance(objective, Coverage | Equity):
                notify(
                    "design",
                    "Either those who are left out live too far from every site, or the sites are under the "
                    "{area:g} ha from which a space counts. That is min_area_ha under [access].",
                    area=city.min_area_ha,
                )
        elif isinstance(objective, Equity):
            shares = objective.shares(plan)
            is_spent = objective.is_spent(shares)
            is_passed = is_spent & (shares < shares[~is_spent].min(initial=objective.top))
            if is_passed.any():
                notify(
                    "design",
                    "No site can do more for {names}, so the plan goes on to the next worst district.",
                    names=listing(np.array(objective.names)[is_passed].tolist()),
                )


def _without_best_sites(
    objective: Objective, constraints: Constraints, plan: np.ndarray, locked: np.ndarray
) -> Constraints:
    """An alternative must do without the better half of what the last plan chose, and without its ground."""
    chosen = plan[~np.isin(plan, locked)]
    losses = np.array([objective.scores(plan[plan != site], NOTHING)[0] for site in chosen])
    allowed = constraints.allowed.copy()
    for site in chosen[np.argsort(losses, kind="stable")[: (len(chosen) + 1) // 2]]:
        allowed[site] = allowed[constraints.overlapping(site)] = False
    return replace(constraints, allowed=allowed)


def _curve(objective: Objective, pricing: Pricing, plans: dict[float, np.ndarray]) -> pd.DataFrame:
    start = objective.scores(NOTHING, NOTHING)[0]
    rows = [
        (budget, len(plan), pricing.committed + pricing.costs[plan].sum(), objective.scores(plan, NOTHING)[0] - start)
        for budget, plan in sorted(plans.items())
    ]
    table = pd.DataFrame([(0.0, 0, 0.0, 0.0), *rows], columns=["budget", "sites", "cost", "gain"])
    # A larger budget can always buy a smaller one's plan.
    best_so_far = [table["gain"][: row + 1].idxmax() for row in table.index]
    return table.iloc[best_so_far].assign(budget=table["budget"].to_numpy()).reset_index(drop=True)
