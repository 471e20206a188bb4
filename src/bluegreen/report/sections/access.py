"""Who is within reach, and who is left out."""

from bluegreen.report import map_figures
from bluegreen.report.blocks import Blocks, Chart, Sheet, Text
from bluegreen.report.results import Results

_FEW_ROWS = 30  # a short table starts open


def blocks(results: Results) -> Blocks:
    say = results.say
    access = results.access
    if access is None:
        yield Text(say("To see who lives near green and water, name a population under [access]."), "missing")
        return
    if results.atlases:
        yield Chart(map_figures.left_out, say("Who is left out. A dot's area shows its residents."))
    columns = ("place", "class", "residents", "left_out", "served_percent", "mean_distance_m", "gini", "basis")
    yield Sheet(
        "access",
        say("Residents within reach of green and of water"),
        access.table,
        columns,
        len(access.table) <= _FEW_ROWS,
    )
    of_whole = access.standards.drop_duplicates("criterion")
    yield Sheet(
        "standards",
        say("Planning standards, in percent"),
        access.standards,
        ("criterion", "value", "threshold", "verdict", "missing"),
        True,
        of_whole,
    )
