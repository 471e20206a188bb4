"""What is proposed, where, at what cost and for what gain."""

from collections import Counter
from typing import Any

import pandas as pd
import shapely

from bluegreen.measures.catalogue import objective_named
from bluegreen.report.findings.finding import Answer
from bluegreen.report.language import Voice
from bluegreen.report.results import Results
from bluegreen.results.plans import Plans

_MOST_NAMED = 3  # classes
_MOST_LISTED = 5  # districts
_MOST_DECIMALS = 3
Row = dict[str, Any]


def price_basis(plans: Plans, say: Voice) -> str:
    return say.sentences(
        say("Costs are in {currency}.", currency=say.currency(plans.currency))
        if plans.currency
        else say("Costs are in the currency of the prices that were given."),
        say("They rest on placeholder rates, which are of the size of US dollars.") * bool(plans.placeholders),
    )


def answer(results: Results) -> Answer:
    """Of the solver's plan, or else of the first that was drawn."""
    say = results.say
    question = say("What is proposed?")
    if (plans := results.plans) is None:
        return Answer("design", say("This study proposes nothing."), question=question)
    today, plan = plans.summary[:2].to_dict("records")
    if not plan["sites"]:
        claim = say("The plan has no sites.")
        if plans.brief:
            budget = say.money(plans.brief.budget, plans.currency)
            claim = say("No plan was found for a budget of {budget}.", budget=budget)
        return Answer("design", claim, question=question, figure="0", unit=say("sites"))
    return Answer(
        "design",
        say.sentences(_what(say, plans, plan), _where(results, plan["plan"]), *_gains(results, plans, today, plan)),
        say.sentences(
            say("The cost rests on placeholder rates, and not on local prices.") * bool(plans.placeholders),
            say("The prices are in no named currency.") * (not plans.currency),
        ),
        question=question,
        figure=say.money(plan["cost"], plans.currency),
        unit=say("of a budget of {budget}", budget=say.money(plans.brief.budget, plans.currency))
        if plans.brief
        else say("for {name}", name=plan["plan"]),
    )


def _what(say: Voice, plans: Plans, plan: Row) -> str:
    sites = plans.schedule[plans.schedule["plan"] == plan["plan"]]
    areas_ha = sites.groupby("kind")["area_ha"].sum().sort_values(ascending=False)
    kinds = say.series([_with_area(say, say.word(kind), area) for kind, area in areas_ha.items()])
    values = {"count": plan["sites"], "kinds": kinds, "cost": say.money(plan["cost"], plans.currency)}
    if plan["sites"] == 1:
        return say("One site, for {cost}: {kinds}.", **values)
    return say("{count} sites, for {cost}: {kinds}.", **values)


def _with_area(say: Voice, name: str, area_ha: float) -> str:
    return say("{name} ({area:,g} ha)", name=name, area=float(f"{area_ha:.3g}"))


def _where(results: Results, name: str) -> str:
    if not results.atlases or len(results.atlases[0].zones) < 2:
        return ""
    atlas = results.atlases[0]
    _, *districts = atlas.zones
    middles = shapely.point_on_surface(atlas.plans[name].sites)
    _, holding = shapely.STRtree([atlas.zones[district] for district in districts]).query(middles, "within")
    counts = Counter(districts[position] for position in holding)
    say = results.say
    if len(counts) <= _MOST_LISTED:
        return say("The work is in {names}.", names=say.series(list(counts))) if counts else ""
    (first, most), (_, second) = counts.most_common(2)
    if most == second:
        return say("They lie in {count} districts.", count=len(counts))
    return say(
        "They lie in {count} districts, and {place} has the most ({most}).", count=len(counts), place=first, most=most
    )


def _gains(results: Results, plans: Plans, today: Row, plan: Row) -> list[str]:
    """By its own objectives first."""
    say = results.say
    aims = filter(None, map(objective_named, plans.brief.objectives if plans.brief else ()))
    names = [aim.name for aim in aims if aim.name in plan]
    names += [f"{group}_served" for group in ("green", "blue") if plan.get(f"{group}_newly_served", 0) >= 1]
    gains = [_gain(say, name, today[name], plan[name]) for name in dict.fromkeys(names)]
    if "lqci" in plan:
        before, after = (results.shown(each["lqci"]) for each in (today, plan))
        gains.append(
            say("The score would stay at {before:z.1f}.", before=before)
            if before == after
            else say("The score would go from {before:z.1f} to {after:z.1f}.", before=before, after=after)
        )
    return gains


def _gain(say: Voice, name: str, before: float, after: float) -> str:
    if name == "green_served" and after - before >= 1:
        return say("It brings green within reach of {count:,.0f} more residents.", count=after - before)
    if name == "blue_served" and after - before >= 1:
        return say("It brings water within reach of {count:,.0f} more residents.", count=after - before)
    change = abs(after - before)
    decimals = next((count for count in range(_MOST_DECIMALS) if change >= 10 ** (1 - count)), _MOST_DECIMALS)
    first, last = (f"{value:z,.{decimals}f}" for value in (before, after))
    if first == last:
        return say("'{name}' would not change.", name=say.heading(name))
    return say("'{name}' would go from {before} to {after}.", name=say.heading(name), before=first, after=last)


def choice(results: Results) -> str:
    """What the plan takes, and how good it is among those that were possible."""
    plans = results.plans
    if plans is None or not (plan := plans.summary.iloc[1])["sites"]:
        return ""
    say = results.say
    if plans.brief is None:
        proof = ""
    elif pd.isna(plan["gap_percent"]):
        proof = say("It is the best that local search found, and a better one may exist.")
    elif plan["gap_percent"] > 1e-4:
        proof = say("It is within {gap_percent:.2g}% of the best choice among the candidate sites.", **plan)
    else:
        proof = say("No other choice among the candidate sites does better.")
    return say.sentences(_replaced(plans, say), proof)


def _replaced(plans: Plans, say: Voice) -> str:
    ground = plans.ground
    lost = ground[(ground["plan"] == plans.summary["plan"][1]) & ~ground["is_kept"].astype(bool)]
    areas_ha = lost.groupby("class")["area_ha"].sum().astype(float).nlargest(_MOST_NAMED)
    areas_ha = areas_ha[areas_ha >= 0.05 * areas_ha.sum()]
    names = [_with_area(say, str(name), area) for name, area in areas_ha.items()]
    return say("On the map, the plan mainly replaces {names}.", names=say.series(names)) if names else ""
