"""The stage that joins the metrics to the user's tables and grades them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing, suggestion
from bluegreen.names.text import match_name
from bluegreen.notes import notify
from bluegreen.pattern.catalogue import PAPER_METRICS
from bluegreen.pattern.evaluate import choose, names_at
from bluegreen.pattern.survey import Rules
from bluegreen.quality.baseline import BaselineFile
from bluegreen.quality.grading import Index, Method, grade, indicator_values, judge
from bluegreen.quality.index import flat_indicators, require_goalposts_unit
from bluegreen.quality.indicators import System, default_indicators, read_system
from bluegreen.quality.judgements import read_judgements
from bluegreen.study.areas import StudyArea
from bluegreen.study.settings import Study
from bluegreen.study.tables import read_tables
from bluegreen.tables.reading import find_column

_SOURCE = "The study's data"


@dataclass(frozen=True)
class Scoring:
    """All that grading needs besides the metrics."""

    system: System
    method: Method
    panel: pd.DataFrame | None
    metrics: list[str]  # to be measured
    from_maps: dict[str, tuple[str, str]]  # the indicators that are a class and a metric


def prepare_scoring(study: Study, areas: Sequence[StudyArea]) -> Scoring:
    settings = study.index
    joined = read_tables(study, areas)
    panel = None if joined is None else joined.table
    system = _system(study, areas, panel)
    if joined is not None and not any(table.as_written for table in study.tables):
        require_goalposts_unit(system, joined, _SOURCE)
    classes = {name for area in areas for name in (*area.groups, *map(area.legend.name, area.legend.colours))}
    from_maps = {}
    for name in filter(None, (name for each in system.indicators for name in (each.name, each.denominator))):
        owner, _, metric = name.rpartition(" ")
        is_metric = bool(areas and owner) and metric.upper() in names_at("class")
        if is_metric and (found := match_name(owner, classes)):
            from_maps[name] = found, metric.upper()
        elif is_metric and panel is None:
            raise InputError(
                f"The indicator '{name}' measures no class of the maps. {suggestion(owner, sorted(classes))}"
            )
        else:
            find_column(name, [] if panel is None else panel.columns, _SOURCE)
    for owner in {owner for owner, _ in from_maps.values() if not any(area.groups.get(owner, True) for area in areas)}:
        raise InputError(
            f"The indicators measure {owner}, but [classes] lists nothing as {owner}. Add it, or drop them."
        )
    if study.model.target is not None:
        find_column(study.model.target, [] if panel is None else panel.columns, _SOURCE)
    for name in (
        name for names in (*map(list, study.model.what_if.values()), list(study.model.limits or {})) for name in names
    ):
        find_column(name, system.names, "The index")
    matrices = [matrix for path in settings.judgements for matrix in read_judgements(path)]
    method = Method(
        settings.weights,
        settings.normalise,
        settings.aggregate,
        settings.fill,
        settings.levels,
        matrices,
        settings.accept_inconsistent,
    )
    judge(system, method)
    metrics = choose([*PAPER_METRICS, *(metric for _, metric in from_maps.values())], "class", Rules())
    return Scoring(system, method, panel, metrics, from_maps)


def _system(study: Study, areas: Sequence[StudyArea], panel: pd.DataFrame | None) -> System:
    settings = study.index
    if settings.indicators is not None:
        if settings.more or settings.less:
            raise InputError("[index] has both a sheet of indicators and more or less. Put them all in the sheet.")
        return read_system(settings.indicators)
    groups = [group for group in ("blue", "green") if any(area.groups[group] for area in areas)]
    if len(groups) == 1:
        notify("index", "Only {group} classes are listed, so the index rests on those alone.", group=groups[0])
    own = flat_indicators(settings.more, settings.less, ("tables",) if groups else ())
    if panel is not None and not own:
        if not groups:
            raise InputError(
                "Say which way is better for the indicators, with more, less or indicators under [index]. "
                f"The tables have: {listing(panel.columns)}."
            )
        notify(
            "index", "The tables are joined but not scored. Say which way is better with more or less under [index]."
        )
    return System((*default_indicators(groups), *own))


def map_values(metrics: pd.DataFrame, wanted: dict[str, tuple[str, str]]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The wanted metrics by (place, year), and where each is undefined for want of the class."""
    rows = pd.MultiIndex.from_frame(metrics[["place", "year"]].astype({"year": "Int64"}))
    by_class = {owner: own.reindex(rows.unique()) for owner, own in metrics.set_axis(rows).groupby("class")}
    values = {}
    absent = {}
    for name, (owner, metric) in wanted.items():
        own = by_class.get(owner, pd.DataFrame(index=rows.unique(), columns=["CA", metric], dtype=float))
        values[name], absent[name] = as_indicator(metric, own[metric].to_numpy(float), own["CA"].to_numpy(float))
    return pd.DataFrame(values, rows.unique(), dtype=float), pd.DataFrame(absent, rows.unique())


def as_indicator(metric: str, values: np.ndarray, class_area: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A metric's values, and where they are undefined. No patches at all is not the best possible patch density."""
    if metric in ("CA", "PLAND", "LPI", "TCA", "CPLAND", "MESH"):
        return np.nan_to_num(values), np.zeros(len(values), bool)
    return values, np.isnan(values) | ~(class_area > 0)


def joined_values(scoring: Scoring, metrics: pd.DataFrame | None) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Everything that is known of each place and year, and what is absent."""
    if metrics is None:
        return scoring.panel, None
    values, absent = map_values(metrics, scoring.from_maps)
    if scoring.panel is None:
        return values, absent
    panel = scoring.panel.drop(columns=values.columns, errors="ignore")
    if panel.index.get_level_values("year").isna().all():
        notify("inputs", "The tables name no year, so their values are used for every year.")
        return values.join(panel.droplevel("year")), absent
    return values.join(panel), absent


def grade_study(scoring: Scoring, known: pd.DataFrame, absent: pd.DataFrame | None, baseline: BaselineFile) -> Index:
    values = indicator_values(known, scoring.system, _SOURCE)
    return grade(values, scoring.system, scoring.method, baseline.stored_for(values), absent)
