"""A plan in plain sentences."""

import pandas as pd

from bluegreen.measures.catalogue import objective_named
from bluegreen.report.language import Voice
from bluegreen.report.results import Results
from bluegreen.results.plans import Plans

_MOST_CLASSES = 3


def money(amount: float, plans: Plans) -> str:
    return f"{amount:,.0f} {plans.currency}".strip()


def price_basis(plans: Plans, say: Voice) -> str:
    return say.sentences(
        say("Costs are in {currency}.", currency=plans.currency)
        if plans.currency
        else say("Costs are in the currency of the prices that were given."),
        say("They rest on placeholder rates, which are of the size of US dollars.") * bool(plans.placeholders),
    )


def design(results: Results) -> str:
    plans = results.plans
    if plans is None or plans.brief is None:
        return ""
    say = results.say
    today, plan = plans.summary[:2].to_dict("records")
    budget = money(plans.brief.budget, plans)
    if not plan["sites"]:
        return say("No plan was found for a budget of {budget}.", budget=budget)
    costs = {"budget": budget, "cost": money(plan["cost"], plans), "count": plan["sites"]}
    parts = [
        say("For a budget of {budget}, the best plan has one site and costs {cost}.", **costs)
        if plan["sites"] == 1
        else say("For a budget of {budget}, the best plan has {count} sites and costs {cost}.", **costs),
        say("That rests on placeholder rates.") * bool(plans.placeholders),
        _replaced(plans, say),
    ]
    if plan.get("green_newly_served") or "access" in plans.brief.objectives:
        parts.append(say("It brings green within reach of {green_newly_served:,.0f} more residents.", **plan))
    for measure in filter(None, map(objective_named, plans.brief.objectives)):
        if measure.name != "green_served" and measure.name in plan:
            ends = today[measure.name], plan[measure.name]
            decimals = 1 if abs(ends[1] - ends[0]) >= 1 else 3
            before, after = (f"{value:,.{decimals}f}" for value in ends)
            name = say.heading(measure.name)
            parts.append(say("'{name}' would go from {before} to {after}.", name=name, before=before, after=after))
    if "lqci" in plan:
        parts.append(say("The index would go from {before:.1f} to {lqci:.1f}.", before=today["lqci"], **plan))
    if pd.isna(plan["gap_percent"]):
        return say.sentences(*parts, say("It is the best that local search found, and a better one may exist."))
    proven = say("No other choice among the candidate sites does better.")
    return say.sentences(
        *parts,
        say("It is within {gap_percent:.2g}% of the best choice among the candidate sites.", **plan)
        if plan["gap_percent"] > 1e-4
        else proven,
    )


def _replaced(plans: Plans, say: Voice) -> str:
    ground = plans.ground
    lost = ground[(ground["plan"] == plans.summary["plan"][1]) & ~ground["is_kept"].astype(bool)]
    areas_ha = lost.groupby("class")["area_ha"].sum().astype(float).nlargest(_MOST_CLASSES)
    areas_ha = areas_ha[areas_ha >= 0.05 * areas_ha.sum()]
    names = [say("{name} ({area:.3g} ha)", name=name, area=area) for name, area in areas_ha.items()]
    return say("On the map, it mainly replaces {names}.", names=say.series(names)) if names else ""
