"""Who is within reach, and who is left out."""

import pandas as pd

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
    columns = (
        "place",
        "class",
        "residents",
        "left_out",
        "served_percent",
        "mean_distance_m",
        "worst_tenth_m",
        "median_m2",
        "short_percent",
        "basis",
    )
    yield Sheet(
        "access",
        say("Residents within reach of green and of water"),
        access.table,
        columns,
        len(access.table) <= _FEW_ROWS,
    )
    yield Sheet(
        "subgroups",
        say("Access, supply and heat for parts of the population"),
        subgroups(results),
        ("field", "part", "residents", "green_percent", "blue_percent", "median_m2", "short_percent", "residents_c"),
        is_open=True,
    )
    of_whole = access.standards.drop_duplicates("criterion")
    yield Sheet(
        "standards",
        say("Planning standards, in percent"),
        access.standards,
        ("criterion", "least_ha", "distance_m", "base_year", "value", "threshold", "verdict", "missing"),
        True,
        of_whole,
    )


def subgroups(results: Results) -> pd.DataFrame:
    table = results.access.subgroups if results.access else pd.DataFrame()
    if results.services is None or results.services.subgroups.empty:
        return table
    return table.join(results.services.subgroups[["residents_c", "hot_percent"]])
