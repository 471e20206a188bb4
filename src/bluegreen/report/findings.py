"""The results in plain sentences, each with how far it can be trusted."""

import pandas as pd

from bluegreen.history.verdicts import DOUBTFUL
from bluegreen.report.design_findings import design
from bluegreen.report.results import Results
from bluegreen.report.sections.model import target_verdict
from bluegreen.report.service_findings import carbon, fairness, heat, runoff

_SAME = 0.5  # points, within which two scores are about the same


def findings(results: Results) -> list[str]:
    parts = (
        _grade,
        _doubts,
        _drivers,
        _cover,
        _places,
        _access,
        fairness,
        heat,
        runoff,
        carbon,
        design,
        _outlook,
        _network,
    )
    return list(filter(None, (part(results) for part in parts)))


def _grade(results: Results) -> str:
    say = results.say
    own = results.own(results.grades.uncertainty)
    last = own.iloc[-1]
    values = {**last, "name": results.level_name(last["level"])}
    grade = (
        say("{place} scores {lqci:.1f}, which is level {level} ({name}).", **values)
        if pd.isna(last["year"])
        else say("In {year}, {place} scores {lqci:.1f}, which is level {level} ({name}).", **values)
    )
    trust = say(
        "Under other weights and methods the score lies between {method_low:.1f} and {method_high:.1f}, and "
        "the level holds in {level_chance:.0%} of trials.",
        **values,
    )
    if (last["low"], last["high"]) == (last["method_low"], last["method_high"]):
        trust = say(
            "Under other weights the score lies between {low:.1f} and {high:.1f}, and the level holds in "
            "{level_chance:.0%} of trials.",
            **values,
        )
    if last["map_margin"] > 0:
        trust = say.sentences(trust, say("That allows for map error of ±{map_margin:.1f} points.", **values))
    is_relative = not results.grades.has_standard
    return say.sentences(
        grade,
        _trend(results),
        _against_map_error(results),
        trust,
        say("The scale is relative: it compares only these places and years.") * is_relative,
    )


def _trend(results: Results) -> str:
    say = results.say
    own = results.own(results.grades.table)
    trusted = results.trusted(results.grades.table)
    if len(own) == 1:
        return ""
    if len(trusted) < 2:
        return say("No trend can be stated, since fewer than two maps can be trusted.")
    first = trusted.iloc[0]
    last = trusted.iloc[-1]
    change = last["lqci"] - first["lqci"]
    if last["year"] != own["year"].iloc[-1] and abs(change) < _SAME:
        return say(
            "Between {start} and {end}, whose maps can be trusted, it stayed about the same.",
            start=first["year"],
            end=last["year"],
        )
    if last["year"] != own["year"].iloc[-1]:
        return say(
            "Between {start} and {end}, whose maps can be trusted, it moved by {change:+z.1f} points.",
            start=first["year"],
            end=last["year"],
            change=change,
        )
    values = {"change": abs(change), "start": first["year"]}
    if abs(change) < _SAME:
        return say("That is about the same as in {start}.", **values)
    if change > 0:
        return say("That is {change:.1f} points more than in {start}.", **values)
    return say("That is {change:.1f} points less than in {start}.", **values)


def _against_map_error(results: Results) -> str:
    margin = results.grades.trend_margin
    parts = results.overall(results.grades.changes)
    if not margin or parts.empty:
        return ""
    say = results.say
    is_mapped = parts["indicator"].isin(list(results.grades.measure_names))
    change = parts["points"][is_mapped].sum()
    if abs(change) < _SAME:
        return ""
    return say.sentences(
        say("Of that, {change:+.1f} comes from the maps.", change=change) * (not is_mapped.all()),
        say("The change is larger than map error could explain (±{margin:.1f}).", margin=margin)
        if abs(change) > margin
        else say("Map error could explain a change of that size (±{margin:.1f}).", margin=margin),
    )


def _doubts(results: Results) -> str:
    say = results.say
    verdicts = results.metrics.verdicts
    parts = []
    doubts = (
        verdicts[verdicts["verdict"] == DOUBTFUL].groupby(["reason", "remedy"], sort=False) if len(verdicts) else ()
    )
    for (reason, remedy), own in doubts:
        names = (
            own["year"].astype(str)
            if verdicts["place"].nunique() == 1
            else own["place"] + " " + own["year"].astype(str)
        )
        opening = (
            say("The map of {years} is doubtful, and supports no trend.", years=names.iloc[0])
            if len(names) == 1
            else say("The maps of {years} are doubtful, and support no trend.", years=say.series(list(names)))
        )
        parts += [opening, say(reason), say(remedy)]
    return say.sentences(*parts)


def _drivers(results: Results) -> str:
    say = results.say
    changes = results.overall(results.grades.changes)
    rows = results.latest_contributions
    worst = rows.loc[rows["obstacle"].idxmax()]
    moved = ""
    if len(changes) and (sizes := changes["points"].abs()).max() >= 0.05:
        largest = changes.loc[sizes[sizes >= 0.05].nlargest(3).index]
        names = [f"{results.indicator(row.indicator)} ({row.points:+z.1f})" for row in largest.itertuples()]
        moved = say("The largest parts of the change, in points: {names}.", names=say.series(names))
    held = say(
        "The greatest obstacle is {name}, with {share:.0f}% of the missing points.",
        name=results.indicator(worst["indicator"]),
        share=worst["obstacle"],
    )
    return say.sentences(moved, held if worst["obstacle"] else "")


def _cover(results: Results) -> str:
    say = results.say
    metrics = results.own(results.metrics.table)
    parts = []
    for group in ("green", "blue") if len(metrics) else ():
        if (rows := metrics[metrics["class"] == group])["CA"].any():
            text = _cover_of(results, group, rows)
            parts.append(text[0].upper() + text[1:])
    if parts and results.green_includes_crops:
        parts.append(say("Green includes any crops."))
    if len(checked := results.own(results.metrics.accuracy)):
        parts.append(
            say(
                "The map of {year} is right at {overall:.1%} ± {overall_margin:.1%} of checked ground.",
                **checked.iloc[-1],
            )
        )
    elif parts:
        parts.append(say("The maps have not been checked against reference points."))
    return say.sentences(*parts)


def _cover_of(results: Results, group: str, rows: pd.DataFrame) -> str:
    say = results.say
    trusted = results.trusted(rows)
    if len(rows) == 1:
        return say("{group} space covers {last:.1f}%.", group=group, last=rows["PLAND"].iloc[-1])
    if len(trusted) < 2:
        shown = (trusted if len(trusted) else rows).iloc[-1]
        return say(
            "{group} space covers {last:.1f}% of the map of {year}.",
            group=group,
            last=shown["PLAND"],
            year=shown["year"],
        )
    first = trusted.iloc[0]
    last = trusted.iloc[-1]
    values = {"group": group, "last": last["PLAND"], "first": first["PLAND"], "start": first["year"]}
    if last["year"] == rows["year"].iloc[-1]:
        return say("{group} space covers {last:.1f}%, against {first:.1f}% in {start}.", **values)
    return say(
        "{group} space covered {last:.1f}% in {end}, against {first:.1f}% in {start}.", end=last["year"], **values
    )


def _places(results: Results) -> str:
    latest = results.grades.latest[1:] if len(results.atlases) == 1 else results.grades.latest
    if len(latest) < 2:
        return ""
    say = results.say
    best = latest.loc[latest["lqci"].idxmax()]
    worst = latest.loc[latest["lqci"].idxmin()]
    return say.sentences(
        say(
            "Of {count} places, {best} scores highest ({high:.1f}) and {worst} lowest ({low:.1f}).",
            count=len(latest),
            best=best["place"],
            high=best["lqci"],
            worst=worst["place"],
            low=worst["lqci"],
        ),
        say("Their intervals overlap, so other weights or map error could change that order.")
        * bool(best["low"] <= worst["high"]),
    )


def _access(results: Results) -> str:
    access = results.access
    if access is None:
        return ""
    say = results.say
    table = access.table
    rows = table[table["class"] == table["class"].iloc[0]]
    whole = rows.iloc[0]
    worst = rows.loc[rows["served_percent"][min(1, len(rows) - 1) :].idxmin()]
    return say.sentences(
        say(
            "{left_out:,.0f} residents ({share:.0f}%) have no {group} space of {min_area_ha:g} ha within "
            "{distance_m:g} m.",
            left_out=whole["left_out"],
            share=100 - whole["served_percent"],
            group=whole["class"],
            min_area_ha=access.min_area_ha,
            distance_m=access.distance_m,
        ),
        say("{place} is served worst, with {served_percent:.0f}% within reach.", **worst)
        * bool(len(rows) > 2 and worst["left_out"] > 0),
        _supply(results, whole),
        say("Mapped green stands in for public parks, so true access is likely lower.")
        * bool(whole["basis"] == "proxy"),
    )


def _supply(results: Results, row: pd.Series) -> str:
    if row["class"] != "green":
        return ""
    return results.say(
        "With green shared among all who live near it, {short_percent:.0f}% have under 9 m² each.", **row
    )


def _outlook(results: Results) -> str:
    if not len(ahead := results.own(results.outlook.forecast.table)):
        return ""
    return results.say("The forecast for {year} is {lqci:.1f} (90% interval {low:.1f} to {high:.1f}).", **ahead.iloc[0])


def _network(results: Results) -> str:
    target = results.models.target
    return target_verdict(results, target) if target else ""
