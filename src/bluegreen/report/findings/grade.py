"""How the city is doing."""

import numpy as np
import pandas as pd

from bluegreen.notes import Doubts
from bluegreen.quality.scales import LEVELS, level_names
from bluegreen.report.findings.finding import Answer
from bluegreen.report.results import Results

_LEADS = 1.5  # times the next weight, from which one indicator stands out
_MUCH_UNLIKE = 15  # percent of the land, from which a missing class could move a cover by several points


def answer(results: Results) -> Answer:
    say = results.say
    last = results.own(results.grades.uncertainty).iloc[-1]
    return Answer(
        "index",
        say.sentences(_score(results, last), _basis(results), _green(results), _places(results)),
        say.sentences(_range(results, last), _of_map(results, last["year"]), *results.doubts_on(Doubts.GRADE)),
        question=say("How is it doing?"),
        figure=f"{results.shown(last['lqci']):z.1f}",
        unit=say("out of 100"),
    )


def _score(results: Results, last: pd.Series) -> str:
    say = results.say
    values = {**last, "lqci": results.shown(last["lqci"]), "name": results.level_name(last["level"])}
    score = (
        say("{place} scores {lqci:z.1f}, which is level {level} of four ({name}).", **values)
        if pd.isna(last["year"])
        else say("In {year}, {place} scores {lqci:z.1f}, which is level {level} of four ({name}).", **values)
    )
    if not results.grades.has_standard:
        return say.sentences(score, say("The scale is relative: it compares only these places and years."))
    if (above := LEVELS.index(last["level"]) - 1) < 0:
        return score
    start = round(results.grades.thresholds[above], 1)
    return say.sentences(score, say("Level {level} lies above {start:g}.", level=LEVELS[above], start=start))


def _basis(results: Results) -> str:
    weights = results.grades.weights.sort_values("weight", ascending=False)
    if len(weights) > 1 and weights["weight"].iloc[0] < _LEADS * weights["weight"].iloc[1]:
        return results.say("The score sums up {count} indicators.", count=len(weights))
    return results.say("The score rests most on {name}.", name=results.indicator(weights["indicator"].iloc[0]))


def _range(results: Results, last: pd.Series) -> str:
    say = results.say
    low = min(last["low"], last["method_low"])
    high = max(last["high"], last["method_high"])
    if high - low < 0.1:
        return ""
    ends = {"low": results.shown(low), "high": results.shown(high)}
    text = (
        say("Weighed in other ways, and with errors of the map, it could be {low:z.1f} to {high:z.1f}.", **ends)
        if last["map_margin"] > 0
        else say("Weighed in other ways, it could be {low:z.1f} to {high:z.1f}.", **ends)
    )
    worst, best = level_names(np.array([low, high]), results.grades.thresholds)
    if worst == best:
        return text
    return say.sentences(text, say("So its level could be {worst} to {best}.", worst=worst, best=best))


def _of_map(results: Results, year: int) -> str:
    say = results.say
    if results.own(results.metrics.table).empty:
        return ""
    parts = []
    if len(doubts := results.doubts[results.doubts["year"] == year]):
        reason = doubts["reason"].iloc[0]
        parts += [say("The map of {year} is doubtful, and so is this score.", year=year), say(reason)]
    quality = results.own(results.map_quality)
    if "unlike_percent" in quality and (unlike := quality["unlike_percent"].iloc[-1]) >= _MUCH_UNLIKE:
        parts.append(say("{share:.0f}% of the land looks like none of the map's classes.", share=unlike))
    if results.built_stand_ins:
        parts.append(say("The map does not say which land is built, so the score may be too low."))
    if results.own(results.metrics.accuracy).empty:
        parts.append(say("The maps have not been checked against reference points."))
    return say.sentences(*parts)


def _cover(results: Results, group: str) -> pd.Series | None:
    """Of the latest map."""
    metrics = results.own(results.metrics.table)
    rows = metrics[metrics["class"] == group] if len(metrics) else metrics
    return rows.iloc[-1] if len(rows) and rows["CA"].any() else None


def _green(results: Results) -> str:
    if (green := _cover(results, "green")) is None:
        return ""
    if results.green_includes_crops:
        return results.say("Green covers {PLAND:.1f}% of the area, with any crops.", **green)
    return results.say("Green covers {PLAND:.1f}% of the area.", **green)


def _places(results: Results) -> str:
    latest = results.grades.latest[1:] if len(results.atlases) == 1 else results.grades.latest
    if len(latest) < 2:
        return ""
    say = results.say
    best = latest.loc[latest["lqci"].idxmax()]
    worst = latest.loc[latest["lqci"].idxmin()]
    if best["low"] <= worst["high"]:
        return say("Its {count} places score too much alike to be ranked.", count=len(latest))
    return say(
        "Of {count} places, {best} scores highest ({high:z.1f}) and {worst} lowest ({low:z.1f}).",
        count=len(latest),
        best=best["place"],
        high=results.shown(best["lqci"]),
        worst=worst["place"],
        low=results.shown(worst["lqci"]),
    )


def obstacle(results: Results) -> str:
    rows = results.latest_contributions
    worst = rows.loc[rows["obstacle"].idxmax()]
    if not worst["obstacle"]:
        return ""
    return results.say(
        "The greatest obstacle is {name}, with {share:.0f}% of the missing points.",
        name=results.indicator(worst["indicator"]),
        share=worst["obstacle"],
    )


def water_and_accuracy(results: Results) -> str:
    say = results.say
    parts = []
    if (water := _cover(results, "blue")) is not None:
        parts.append(say("Water covers {PLAND:.1f}% of the map of {year}.", **water))
    if len(checked := results.own(results.metrics.accuracy)):
        text = say(
            "The map of {year} is right at {overall:.1%} ± {overall_margin:.1%} of checked ground.", **checked.iloc[-1]
        )
        parts.append(text)
    return say.sentences(*parts)
