"""The grades, and what explains them."""

from bluegreen.report import index_charts, map_figures
from bluegreen.report.blocks import Blocks, Chart, Sheet
from bluegreen.report.results import Results

_FEW_GRADES = 10  # short tables start open
_FEW_BREAKS = 5


def blocks(results: Results) -> Blocks:
    yield from _charts(results)
    say = results.say
    grades = results.grades
    yield Sheet("quality", say("The index and its level, for each place and year"), grades.table)
    columns: tuple[str, ...] = (
        "place",
        "year",
        "lqci",
        "level",
        "low",
        "high",
        "method_low",
        "method_high",
        "level_chance",
        "map_margin",
    )
    yield Sheet(
        "uncertainty",
        say("How far scores, ranks and levels move under other weights and methods"),
        grades.uncertainty,
        columns,
        len(grades.table) <= _FEW_GRADES,
    )
    columns = ("indicator", "group", "unit", "direction", "weight", "low", "high", "bounds")
    yield Sheet("weights", say("Indicators, directions, bounds and weights"), grades.weights, columns)
    yield Sheet(
        "consistency",
        say("Consistency of the pairwise judgements"),
        grades.consistency,
        ("compares", "consistency_ratio", "experts"),
    )
    yield Sheet(
        "contributions",
        say("Each indicator's value, score and points, and its share of the shortfall"),
        grades.contributions,
    )
    yield Sheet(
        "withheld",
        say("Withheld: what homes that were built on green have not earned"),
        grades.withheld,
        ("place", "year", "indicator", "measured", "scored"),
    )
    yield Sheet("changes", say("Each indicator's part in each change of the index"), grades.changes)
    columns = ("place", "year", "indicator", "before", "after")
    yield Sheet(
        "breaks",
        say("Jumps in a series that may be a change of method"),
        grades.breaks,
        columns,
        len(grades.breaks) <= _FEW_BREAKS,
    )
    yield Sheet(
        "duplicates", say("Indicators that move as one"), grades.duplicates, ("indicator", "other", "correlation")
    )
    yield Sheet("data", say("All the values that were read or measured"), grades.data)


def _charts(results: Results) -> Blocks:
    say = results.say
    grades = results.grades
    yield Chart(index_charts.index, say("The quality index, with its interval under other weights and map error."))
    if len(grades.latest) > 1 and len(results.own(grades.table)) > 1:
        yield Chart(index_charts.places, say("The latest index of each place, with its 90% interval."))
    if results.atlases and len(results.atlases[0].zones) > 1:
        yield Chart(map_figures.districts, say("The latest index and level of each district."))
    if len(results.overall(grades.changes)):
        caption = say("What changed the index of {place}. The parts add up to the change.", place=results.place)
        yield Chart(index_charts.drivers, caption)
    caption = say(
        "What holds {place} back: points earned and possible, with the largest shortfall first.", place=results.place
    )
    yield Chart(index_charts.contributions, caption)
