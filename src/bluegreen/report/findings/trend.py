"""Which way the city is going, and how sure that is."""

import pandas as pd

from bluegreen.history.verdicts import DOUBTFUL
from bluegreen.notes import Doubts
from bluegreen.report.findings.finding import Answer
from bluegreen.report.results import Results

_SAME = 0.5  # points, within which two scores are about the same
_LEAST_PART = 0.05  # points, under which a part of a change would show as 0.0


def answer(results: Results) -> Answer:
    say = results.say
    question = say("Which way is it going?")
    trusted = results.trusted(results.grades.table)
    if len(results.own(results.grades.table)) < 2:
        return Answer("index", say("Only one date was graded, so no trend is known."), question=question)
    if len(trusted) < 2:
        claim = say("No trend can be stated, since fewer than two maps can be trusted.")
        return Answer("maps", claim, _left_out(results), question=question)
    scores = pd.Series(list(map(results.shown, trusted["lqci"])), trusted["year"])
    change = scores.iloc[-1] - scores.iloc[0]
    sureness, doubt = _against_map_error(results)
    return Answer(
        "index",
        say.sentences(_course(results, scores), sureness, _lately(results, scores), _green(results)),
        say.sentences(doubt, _left_out(results), *results.doubts_on(Doubts.TREND)),
        question=question,
        figure=f"{change:+.1f}".replace("-", "−") if round(change, 1) else "0.0",
        unit=say("points, {start} to {end}", start=scores.index[0], end=scores.index[-1]),
    )


def _course(results: Results, scores: pd.Series) -> str:
    say = results.say
    values = {"start": scores.index[0], "end": scores.index[-1], "first": scores.iloc[0], "last": scores.iloc[-1]}
    if abs(values["last"] - values["first"]) < _SAME:
        return say("The score is about the same in {end} ({last:z.1f}) as in {start} ({first:z.1f}).", **values)
    if values["last"] > values["first"]:
        return say("The score rose from {first:z.1f} in {start} to {last:z.1f} in {end}.", **values)
    return say("The score fell from {first:z.1f} in {start} to {last:z.1f} in {end}.", **values)


def _lately(results: Results, scores: pd.Series) -> str:
    """Where the last years go another way than the whole."""
    say = results.say
    noise = max(_SAME, results.grades.trend_margin)
    change = scores.iloc[-1] - scores.iloc[0]
    turn = scores.idxmax() if change >= 0 else scores.idxmin()
    if abs(since := scores.iloc[-1] - scores[turn]) > noise:
        if since < 0:
            return say("But it has fallen since {year}, when it was {score:z.1f}.", year=turn, score=scores[turn])
        return say("But it has risen since {year}, when it was {score:z.1f}.", year=turn, score=scores[turn])
    level = scores[((scores - scores.iloc[-1]).abs() <= noise)[::-1].cummin()[::-1]]
    if len(level) >= 3 and len(level) < len(scores):
        return say("It has hardly moved since {year}.", year=level.index[0])
    return ""


def _against_map_error(results: Results) -> tuple[str, str]:
    """What makes the change sure, and what makes it doubtful."""
    margin = results.grades.trend_margin
    parts = results.overall(results.grades.changes)
    if not margin or parts.empty:
        return "", ""
    say = results.say
    is_mapped = parts["indicator"].isin(list(results.grades.measure_names))
    change = parts["points"][is_mapped].sum()
    if abs(change) < _SAME:
        return "", ""
    share = say("Of that, {change:+.1f} comes from the maps.", change=change) * (not is_mapped.all())
    if abs(change) > margin:
        return say.sentences(share, say("That is more than errors of the maps could explain.")), ""
    return share, say("Errors of the maps could explain a change of that size (±{margin:.1f}).", margin=margin)


def _green(results: Results) -> str:
    metrics = results.trusted(results.metrics.table)
    green = metrics[metrics["class"] == "green"] if len(metrics) else metrics
    if len(green) < 2 or not green["CA"].any():
        return ""
    first, last = green.iloc[[0, -1]].itertuples()
    return results.say(
        "Green covered {first:.1f}% in {start}, and {last:.1f}% in {end}.",
        first=first.PLAND,
        start=first.year,
        last=last.PLAND,
        end=last.year,
    )


def _left_out(results: Results) -> str:
    return _doubtful(results, results.doubts["year"].astype(str).tolist())


def _doubtful(results: Results, names: list[str]) -> str:
    say = results.say
    if len(names) > 1:
        return say("The maps of {years} are doubtful, and support no trend.", years=say.series(names))
    return say("The map of {years} is doubtful, and supports no trend.", years=names[0]) if names else ""


def causes_of_doubt(results: Results) -> str:
    say = results.say
    verdicts = results.metrics.verdicts
    if verdicts.empty:
        return ""
    parts = []
    for (reason, remedy), own in verdicts[verdicts["verdict"] == DOUBTFUL].groupby(["reason", "remedy"], sort=False):
        years = own["year"].astype(str)
        names = years if verdicts["place"].nunique() == 1 else own["place"] + " " + years
        parts += [_doubtful(results, list(names)), say(reason), say(remedy)]
    return say.sentences(*parts)


def drivers(results: Results) -> str:
    changes = results.overall(results.grades.changes)
    if changes.empty or (sizes := changes["points"].abs()).max() < _LEAST_PART:
        return ""
    largest = changes.loc[sizes[sizes >= _LEAST_PART].nlargest(3).index]
    names = [f"{results.indicator(row.indicator)} ({row.points:+.1f})" for row in largest.itertuples()]
    return results.say("The largest parts of the change, in points: {names}.", names=results.say.series(names))


def forecast(results: Results) -> str:
    if not len(ahead := results.own(results.outlook.forecast.table)):
        return ""
    say = results.say
    return say.sentences(
        say("The forecast for {year} is {lqci:.1f} (90% interval {low:.1f} to {high:.1f}).", **ahead.iloc[0]),
        say("It carries on the past, and includes no plan. A plan's score is for the latest map, with no trend.")
        * (results.plans is not None),
    )
