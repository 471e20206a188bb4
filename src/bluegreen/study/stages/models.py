"""The stages that fit GA-BP in each of its three roles, and look ahead."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bluegreen.measures.city import Values
from bluegreen.networks.ensemble import PRESETS, Settings, fit_ensemble
from bluegreen.networks.factors import find_factors
from bluegreen.networks.folds import MIN_ROWS, repeated, series_years
from bluegreen.networks.models import Examples, model_of
from bluegreen.networks.places import spatial_blocks
from bluegreen.networks.validation import Validation, validate
from bluegreen.notes import notify
from bluegreen.quality.forecast import forecast
from bluegreen.quality.grading import Index
from bluegreen.quality.indicators import pattern_indicators
from bluegreen.quality.scales import LEVELS, fit_bounds, level_names, score
from bluegreen.quality.scenarios import seek_level, what_if
from bluegreen.results.models import HeldOut, MapModel, Models, Outlook, Surrogate, TargetModel
from bluegreen.services.squares import TARGET
from bluegreen.study.settings import ModelSettings
from bluegreen.study.stage import Workspace, live_stage, stage
from bluegreen.study.stages.index import Graded
from bluegreen.study.stages.scoring import SOURCE
from bluegreen.tables.reading import find_column
from bluegreen.workers import Workers

_MOST_LOO_ROWS = 300  # for paper B's network. Beyond it five folds say as much, far sooner
_ENSEMBLE_LOO_ROWS = 10  # the same for an ensemble, which is far slower
_FEW_ROWS = 20  # so few that one network's seed matters, and more seeds cost little
_SURROGATE_UNITS = 3  # more would only be slower
_ROWS_IN_ALL = 3000  # summed over an ensemble's members
_MOST_GOAL_INDICATORS = 100  # a goal is sought unasked only where that is quick


def fit_models(work: Workspace, graded: Graded, pattern: Values | None, settings: ModelSettings, seed: int) -> Models:
    """`pattern` has the default indicators, where some rows have maps but no grade."""
    index = graded.index
    is_learnable = _is_learnable(index.table["lqci"].to_numpy(), "LQCI")
    network = _network(settings, len(index.table))
    return Models(
        surrogate=_of_scores(work, index, network, seed) if is_learnable else None,
        target=None if settings.target is None else _of_target(work, graded, settings.target, network, seed),
        from_maps=_of_pattern(work, index, pattern, network, seed) if pattern and is_learnable else None,
        target_name=settings.target,
        network=network,
    )


def fit_heat(work: Workspace, squares: pd.DataFrame, settings: ModelSettings, seed: int) -> TargetModel | None:
    """The squares' temperature from their cover and pattern, with blocks of them held out."""
    blocks = spatial_blocks(squares)
    names = list(squares.columns.drop(["square", "easting", "northing", TARGET]))
    if blocks is None or not names:
        notify("services", "The thermal scene covers too little varied ground for a network of heat.")
        return None
    keys = pd.DataFrame({"square": squares["square"]})
    return fit_target(work, Examples(squares, names, TARGET, blocks), keys, _network(settings, len(squares)), seed)


def _network(settings: ModelSettings, rows: int) -> Settings:
    """Averaging steadies a fit to few rows. Many rows are steady enough, and make each network slow."""
    network = PRESETS[settings.preset]
    return replace(network, members=int(np.clip(_ROWS_IN_ALL // rows, 1, network.members)))


@stage
def fit_surrogate(work: Workspace, data: Examples, keys: pd.DataFrame, network: Settings, seed: int) -> Surrogate:
    """Paper B's own use: LQCI from its normalised indicators."""
    held_out = _held_out(_validated(data, network, seed, work.workers), keys)
    ensemble = fit_ensemble(data.inputs, data.target, network, seed, work.workers, data.groups)
    fitted = keys.assign(fitted=ensemble.predict(data.inputs))
    held_out.rows["fitted"] = held_out.rows.merge(fitted, "left", ["place", "year"])["fitted"]
    history = pd.DataFrame(ensemble.search_history, columns=["best_mse", "mean_mse"])
    return Surrogate(held_out, history.set_axis(history.index + 1).rename_axis("generation").reset_index())


@stage
def fit_target(work: Workspace, data: Examples, keys: pd.DataFrame, network: Settings, seed: int) -> TargetModel:
    held_out = _held_out(_validated(data, network, seed, work.workers), keys)
    return TargetModel(held_out, find_factors(data, network, seed, work.workers))


@stage
def fit_to_maps(
    work: Workspace,
    data: Examples,
    keys: pd.DataFrame,
    unknown: pd.DataFrame,
    thresholds: list[float],
    network: Settings,
    seed: int,
) -> MapModel:
    """The index of rows that have no yearbook, from the pattern of their blue and green alone."""
    held_out = _held_out(_validated(data, network, seed, work.workers), keys)
    model = model_of(data, fit_ensemble(data.inputs, data.target, network, seed, work.workers, data.groups))
    estimates = model.predict(unknown.to_numpy()).rename(columns={"predicted": "lqci"})
    estimates.insert(3, "level", level_names(estimates["lqci"].to_numpy(), thresholds))
    return MapModel(held_out, unknown.index.to_frame(index=False).join(estimates))


@live_stage
def look_ahead(
    work: Workspace, graded: Graded, doubtful: Sequence[tuple[str, int]], settings: ModelSettings, seed: int
) -> Outlook:
    index = graded.index
    scenarios = {name: what_if(index, changes) for name, changes in settings.what_if.items()}
    table = pd.concat(scenarios, names=["scenario"]).reset_index("scenario") if scenarios else pd.DataFrame()
    level = graded.latest["level"].iloc[0]
    goal = None
    if settings.goal or (level != "I" and len(index.grader.bounds) <= _MOST_GOAL_INDICATORS):
        goal = seek_level(index, settings.goal or LEVELS[LEVELS.index(level) - 1], settings.limits, seed=seed)
    ahead = forecast(index.without(set(doubtful)), settings.forecast_steps)
    # From the last trusted date, the first steps may lie in the past.
    latest = ahead.table["place"].map(graded.latest.set_index("place")["year"])
    return Outlook(replace(ahead, table=ahead.table[ahead.table["year"] > latest].reset_index(drop=True)), table, goal)


def _of_scores(work: Workspace, index: Index, network: Settings, seed: int) -> Surrogate:
    keys = index.table[["place", "year"]]
    rows = pd.DataFrame(100 * index.scores.T).add_prefix("score ").assign(lqci=index.table["lqci"].to_numpy())
    # Every score counts in the formula, so there are no inputs to choose, and a few units can follow it.
    network = replace(network, select=False, hidden=network.hidden or _SURROGATE_UNITS)
    return fit_surrogate(work, _examples(rows, "lqci", keys), keys, network, seed)


def _of_target(work: Workspace, graded: Graded, target_name: str, network: Settings, seed: int) -> TargetModel | None:
    index = graded.index
    name = find_column(target_name, graded.known.columns, SOURCE)
    target = graded.known[name].reindex(index.values.index).to_numpy()
    is_known = ~np.isnan(target)
    if not _is_learnable(target[is_known], name):
        return None
    # Values read better than scores on a response curve. A gap takes its indicator's mean.
    values = index.values.drop(columns=name, errors="ignore").dropna(axis=1, how="all").reset_index(drop=True)
    rows = values.fillna(values.mean()).assign(**{name: target})[is_known]
    keys = index.table[["place", "year"]][is_known]
    return fit_target(work, _examples(rows, name, keys), keys, network, seed)


def _of_pattern(work: Workspace, index: Index, pattern: Values, network: Settings, seed: int) -> MapModel:
    scores = _pattern_scores(pattern)
    keys = index.table[["place", "year"]]
    rows = scores.loc[index.values.index].assign(lqci=index.table["lqci"].to_numpy())
    data = _examples(rows, "lqci", keys)
    return fit_to_maps(work, data, keys, scores.loc[index.ungraded.index], index.grader.thresholds, network, seed)


def _held_out(result: Validation, keys: pd.DataFrame) -> HeldOut:
    """`keys` are the place and year of each row that was learnt from."""
    tested = keys.iloc[result.predictions.index].reset_index(drop=True)
    return HeldOut(result.scores, tested.join(result.predictions.reset_index(drop=True)), result.verdict)


def _is_learnable(target: np.ndarray, name: str) -> bool:
    if len(target) < MIN_ROWS:
        notify(
            "model",
            "No network was validated for {name}: that needs {least} rows, and there are {count}.",
            name=name,
            least=MIN_ROWS,
            count=len(target),
        )
    elif np.ptp(target) < 1e-9:
        notify("model", "No network was validated for {name}, which is the same in every row.", name=name)
    return len(target) >= MIN_ROWS and bool(np.ptp(target) >= 1e-9)


def _examples(rows: pd.DataFrame, target_name: str, keys: pd.DataFrame) -> Examples:
    places = keys["place"].to_numpy()
    years = keys["year"].to_numpy(float, na_value=np.nan)
    data = Examples(rows, list(rows.columns.drop(target_name)), target_name, repeated(places))
    return replace(data, years=series_years(years, places)) if data.places is None else replace(data, dates=years)


def _validated(data: Examples, network: Settings, seed: int, workers: Workers) -> Validation:
    is_single = network.members == 1
    return validate(
        data.inputs,
        data.target,
        network,
        scheme=data.scheme(_MOST_LOO_ROWS if is_single else _ENSEMBLE_LOO_ROWS),
        labels=data.labels,
        groups=data.groups,
        dates=data.dates,
        repeats=3 if is_single and len(data.rows) <= _FEW_ROWS else 1,
        seed=seed,
        workers=workers,
    )


def _pattern_scores(pattern: Values) -> pd.DataFrame:
    scores = {
        each.name: score(each, fit_bounds(each, np.empty(0), "goalposts"), pattern.table[each.name].to_numpy())
        for each in pattern_indicators()
    }
    return pd.DataFrame(scores, pattern.table.index).mask(pattern.absent, 0)
