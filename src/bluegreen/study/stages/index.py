"""The stages that grade the city and explain its grades. A plan is graded here too."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.measures.catalogue import measure_named
from bluegreen.measures.city import Values
from bluegreen.notes import collect_notes, notify
from bluegreen.quality import explain
from bluegreen.quality.baseline import StoredBaseline
from bluegreen.quality.grading import Index, grade, indicator_values
from bluegreen.quality.map_error import Z_90, MapError, in_points, margin_of_change
from bluegreen.quality.uncertainty import uncertainty
from bluegreen.results.grades import Grades
from bluegreen.study.stage import Workspace, live_stage
from bluegreen.study.stages.scoring import SOURCE, Scoring

_NOTABLE_POINTS = 0.5  # of an indicator. Less is lost in rounding
_DRAWS = 2000  # enough to fix a 90% interval to a tenth of a point
_MOST_DRAWN = 20_000_000  # over all rows, which takes a few seconds


@dataclass(frozen=True)
class Graded:
    scoring: Scoring
    known: pd.DataFrame  # everything that was read or measured, by place and year
    measured: Values | None
    index: Index

    @property
    def has_standard(self) -> bool:
        return self.index.grader.has_standard and not self.scoring.lacks_green

    @property
    def latest(self) -> pd.DataFrame:
        """Each place's last row of the index."""
        return self.index.table.drop_duplicates("place", keep="last")


@live_stage
def grade_study(work: Workspace, scoring: Scoring, cities: Sequence[Values], stored: StoredBaseline) -> Graded:
    known = scoring.table
    values = None
    if cities:
        values = Values.stacked(cities).named(scoring.measure_names)
        known = _joined(values.table, scoring.table)
    given = indicator_values(known, scoring.system, SOURCE)
    index = grade(given, scoring.system, scoring.method, stored.for_values(given), values.absent if values else None)
    return Graded(scoring, known, values, index)


@live_stage
def grade_plan(work: Workspace, today: Graded, changed: Values) -> pd.DataFrame:
    """`lqci` and `level` by place, with the plan's values in each place's latest row, and on today's baseline."""
    assert today.measured is not None
    scoring = today.scoring
    latest = today.latest
    places = latest["place"][latest["place"].isin(changed.table.index)]
    rows = today.index.values.index[places.index]
    values = changed.named(scoring.measure_names)
    withheld = today.measured.withheld.reindex(rows).fillna(0).to_numpy()
    known = today.known.copy()
    absent = today.measured.absent.copy()
    known.loc[rows, values.table.columns] = values.table.loc[places].to_numpy() - withheld
    absent.loc[rows, values.absent.columns] = values.absent.loc[places].to_numpy()
    with collect_notes():
        given = indicator_values(known, scoring.system, SOURCE)
        index = grade(given, scoring.system, scoring.method, today.index.baseline, absent)
    grades = index.table.set_index(["place", "year"]).reindex(today.index.values.index[latest.index])
    return grades.droplevel("year")[["lqci", "level"]]


@live_stage
def explain_grades(
    work: Workspace, graded: Graded, doubtful: Sequence[tuple[str, int]], maps: list[MapError], seed: int
) -> Grades:
    index = graded.index
    changes = explain.changes(index)
    if doubtful and len((trusted := index.without(set(doubtful))).table):
        changes = pd.concat([changes, explain.changes(trusted)])
        changes = changes.drop_duplicates(["place", "start", "end", "indicator"], ignore_index=True)
    measured = {column: measure_named(name).mapped_group for column, name in graded.scoring.measure_names.items()}
    errors = in_points(index, maps, {column: group for column, group in measured.items() if group})
    draws = min(_DRAWS, _MOST_DRAWN // len(index.table))
    return Grades(
        table=index.table,
        uncertainty=uncertainty(
            index, draws, seed=seed, map_error=errors, vary_means=graded.scoring.varies_means
        ).assign(map_margin=Z_90 * errors),
        trend_margin=_trend_margin(index, errors, doubtful, maps),
        has_checked_maps=any(each.is_checked for each in maps),
        has_standard=graded.has_standard,
        draws=draws,
        data=graded.known.reset_index(),
        withheld=_withheld(graded.measured),
        measure_names=graded.scoring.measure_names,
        weights=explain.weight_table(index),
        consistency=explain.consistency_table(index),
        contributions=explain.contributions(index),
        changes=changes,
        breaks=explain.series_breaks(index.values),
        duplicates=explain.near_duplicates(index.values),
        method=index.method,
        thresholds=index.grader.thresholds,
    )


def _withheld(values: Values | None) -> pd.DataFrame:
    if values is None or values.table.empty:
        return pd.DataFrame()
    scored, withheld = (part.rename_axis(columns="indicator").stack() for part in (values.table, values.withheld))
    rows = pd.DataFrame({"measured": scored + withheld, "scored": scored})
    rows = rows[rows["measured"] - rows["scored"] >= _NOTABLE_POINTS].reset_index()
    if len(rows):
        notify(
            "index",
            "New homes on green have more of it around them, but building on green earns nothing. So some indicators "
            "are scored under what the map shows. The table 'withheld' gives both.",
        )
    return rows


def _trend_margin(index: Index, errors: np.ndarray, doubtful: Sequence[tuple[str, int]], maps: list[MapError]) -> float:
    """Of the first place, from its first trusted year to its last."""
    place = index.table["place"].iloc[0]
    own = errors[[row[0] == place and row not in doubtful for row in index.values.index]]
    return margin_of_change(own[0], own[-1], maps[0].shared) if maps and len(own) > 1 else 0.0


def _joined(measured: pd.DataFrame, table: pd.DataFrame | None) -> pd.DataFrame:
    if table is None:
        return measured
    table = table.drop(columns=measured.columns, errors="ignore")
    if table.index.get_level_values("year").isna().all():
        notify("inputs", "The tables name no year, so their values are used for every year.")
        return measured.join(table.droplevel("year"))
    return measured.join(table)
