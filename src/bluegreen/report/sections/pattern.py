"""The landscape metrics."""

from bluegreen.pattern.catalogue import METRICS, PAPER_METRICS
from bluegreen.report import land_charts
from bluegreen.report.blocks import Blocks, Chart, Sheet, Table, Text
from bluegreen.report.results import Results


def blocks(results: Results) -> Blocks:
    say = results.say
    rows = results.metrics.table
    if rows.empty:
        yield Text(say("Landscape metrics need maps."), "missing")
        return
    if len(results.own(rows)):
        yield Chart(land_charts.metrics, say("The pattern of blue and green in {place}.", place=results.place))
    meanings = [(name, say(METRICS[name].meaning), say(METRICS[name].unit or "ratio")) for name in PAPER_METRICS]
    yield Table(say("What the metrics mean"), [say("Metric"), say("Meaning"), say("Unit")], list(meanings), [False] * 3)
    groups = rows[rows["class"].isin(["blue", "green"])]
    yield Sheet(
        "metrics",
        say("Landscape metrics by place, year and class"),
        rows,
        ("place", "year", "class", *PAPER_METRICS),
        page_rows=groups,
    )
