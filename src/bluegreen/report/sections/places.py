"""A card for each place, on which its grade can be traced to values, scores and weights."""

from functools import partial

import pandas as pd

from bluegreen.report.blocks import Blocks, Cards, Deferred, Table, Text
from bluegreen.report.results import Results

_MOST_ROWS = 6000  # of all cards, which keeps the page quick to open


def blocks(results: Results) -> Blocks:
    say = results.say
    grades = results.grades
    latest = grades.latest[: max(_MOST_ROWS // len(grades.weights), 1)]
    yield Text(say("Each value is scored from 0 to 100 between its bounds. The points add up to the index."))
    yield Deferred(partial(_cards, results, latest))
    if len(latest) < len(grades.latest):
        yield Text(say("The other places are in tables/contributions.csv."), "reference")


def _cards(results: Results, latest: pd.DataFrame) -> Cards:
    grades = results.grades
    parts = grades.contributions.groupby("place", sort=False).tail(len(grades.weights)).groupby("place")
    facts = _facts(results)
    whole, *others = (
        _card(results, grade, parts.get_group(grade["place"]), facts.get(grade["place"], []))
        for _, grade in latest.iterrows()
    )
    return Cards([whole, *sorted(others, key=lambda card: card.caption)])


def _card(results: Results, grade: pd.Series, parts: pd.DataFrame, facts: list[str]) -> Table:
    say = results.say
    weights = results.grades.weights
    columns = (parts["indicator"], parts["value"], weights["unit"], parts["score"], weights["weight"], parts["points"])
    rows = [
        (
            results.indicator(name),
            "" if pd.isna(value) else f"{float(f'{value:.4g}'):z,.10g} {say.unit(unit or '')}".strip(),
            "" if pd.isna(score) else f"{score:z.1f}",
            f"{weight:.1%}",
            f"{points:z.2f}",
        )
        for name, value, unit, score, weight, points in zip(*columns, strict=True)
    ]
    place = grade["place"] if pd.isna(grade["year"]) else f"{grade['place']} ({grade['year']})"
    values = {"level": grade["level"], "name": results.level_name(grade["level"]), "lqci": results.shown(grade["lqci"])}
    return Table(
        say("{place}: {lqci:z.1f}, level {level} ({name})", place=place, **values),
        [say("Indicator"), say("Value"), say("Score"), say("Weight"), say("Points")],
        [*rows, (say("Index (LQCI)"), "", "", "", f"{grade['lqci']:z.2f}")],
        [False, True, True, True, True],
        is_open=grade["place"] == results.place,
        footnote=say.sentences(*facts),
    )


def _facts(results: Results) -> dict[str, list[str]]:
    say = results.say
    facts: dict[str, list[str]] = {}
    if results.access is not None and len(table := results.access.table):
        for _, row in table[table["class"] == "green"].iterrows():
            text = (
                say("{left_out:,.0f} of its {residents:,.0f} residents have no park within reach.", **row)
                if row["basis"] == "layer"
                else say("{left_out:,.0f} of its {residents:,.0f} residents have no green within reach.", **row)
            )
            facts.setdefault(row["place"], []).append(text)
    if results.services is not None and "residents_c" in results.services.heat:
        for _, row in results.services.heat.dropna(subset="residents_c").iterrows():
            text = say("The ground at its homes is at {residents_c:+z.1f} °C against open green land.", **row)
            facts.setdefault(row["place"], []).append(text)
    return facts
