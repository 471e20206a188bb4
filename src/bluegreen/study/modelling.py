"""The stage that fits GA-BP in each of its three roles, and looks ahead."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bluegreen.networks.ensemble import PRESETS, fit_ensemble
from bluegreen.networks.factors import find_factors
from bluegreen.networks.folds import MIN_ROWS
from bluegreen.networks.models import Examples, default_scheme, model_of
from bluegreen.networks.validation import Validation, validate
from bluegreen.notes import Note, notify
from bluegreen.quality.forecast import forecast
from bluegreen.quality.grading import Index
from bluegreen.quality.indicators import default_indicators
from bluegreen.quality.scales import LEVELS, fit_bounds, level_names, score
from bluegreen.quality.scenarios import seek_level, what_if
from bluegreen.study.scoring import map_values
from bluegreen.study.settings import Study
from bluegreen.tables.reading import find_column
from bluegreen.workers import Workers

_MOST_LOO_ROWS = 300
_ENSEMBLE = replace(PRESETS["default"], members=5)


@dataclass
class Modelled:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    verdicts: dict[str, list[Note]] = field(default_factory=dict)

    def add(self, name: str, result: Validation, rows: pd.DataFrame) -> None:
        self.tables[name], self.verdicts[name] = result.scores, result.verdict
        keys = rows[["place", "year"]].iloc[result.predictions.index].reset_index(drop=True)
        self.tables[f"{name}_rows"] = keys.join(result.predictions.reset_index(drop=True))


def model_study(
    study: Study, index: Index, known: pd.DataFrame, metrics: pd.DataFrame | None, workers: Workers
) -> Modelled:
    found, rows = Modelled(), index.table
    scores = pd.DataFrame(100 * index.scores.T, columns=index.grader.system.names)
    index_is_learnable = _is_learnable(rows["lqci"], "LQCI")
    if index_is_learnable:
        _surrogate(found, scores.to_numpy(), rows, study.seed, workers)
    if study.model.target is not None:
        name = find_column(study.model.target, known.columns, "The study's data")
        target = known[name].reindex(index.values.index).to_numpy()
        # Values read better than scores on a response curve. A gap takes its indicator's mean.
        values = index.values.drop(columns=name, errors="ignore").dropna(axis=1, how="all").reset_index(drop=True)
        data = Examples(values.fillna(values.mean()).assign(**{name: target})[~np.isnan(target)], list(values), name)
        if _is_learnable(data.rows[name], name):
            found.add("validation_target", _validated(data, study.seed, workers), rows[~np.isnan(target)])
            factors = find_factors(data, _ENSEMBLE, study.seed, workers)
            found.tables |= {
                "importance": factors.importance,
                "response_curves": factors.curves,
                "regression": factors.regression,
            }
    if metrics is not None and len(index.ungraded) and index_is_learnable:
        _estimate_from_maps(found, index, metrics, study.seed, workers)
    found.tables |= _outlook(study, index)
    return found


def _is_learnable(target: pd.Series, name: str) -> bool:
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


def _surrogate(found: Modelled, inputs: np.ndarray, rows: pd.DataFrame, seed: int, workers: Workers) -> None:
    """Paper B's own use: LQCI from its normalised indicators."""
    target, paper = rows["lqci"].to_numpy(), PRESETS["paper"]
    scheme, repeats = "loo" if len(target) <= _MOST_LOO_ROWS else "kfold", 3 if len(target) <= 20 else 1
    found.add(
        "validation", validate(inputs, target, paper, scheme=scheme, repeats=repeats, seed=seed, workers=workers), rows
    )
    network = fit_ensemble(inputs, target, paper, seed)
    history = pd.DataFrame(network.search_history, columns=["best_mse", "mean_mse"])
    found.tables["ga_search"] = history.set_axis(history.index + 1).rename_axis("generation").reset_index()
    found.tables["validation_rows"]["fitted"] = network.predict(inputs)


def _validated(data: Examples, seed: int, workers: Workers) -> Validation:
    scheme = default_scheme(4 * len(data.rows))  # an ensemble is too slow to leave each of many rows out
    return validate(data.inputs, data.target, _ENSEMBLE, scheme=scheme, repeats=1, seed=seed, workers=workers)


def _estimate_from_maps(found: Modelled, index: Index, metrics: pd.DataFrame, seed: int, workers: Workers) -> None:
    """The index of rows that have no yearbook, from the pattern of their blue and green alone."""
    indicators = default_indicators()
    values, absent = map_values(metrics, {each.name: (each.group[0], each.name.split()[1]) for each in indicators})
    scores = {
        each.name: score(each, fit_bounds(each, np.empty(0), "goalposts"), values[each.name].to_numpy())
        for each in indicators
    }
    inputs = pd.DataFrame(scores, values.index).mask(absent, 0)
    data = Examples(inputs.loc[index.values.index].assign(lqci=index.table["lqci"].to_numpy()), list(inputs), "lqci")
    found.add("validation_imagery", _validated(data, seed, workers), index.table)
    model = model_of(data, fit_ensemble(data.inputs, data.target, _ENSEMBLE, seed, workers))
    estimates = model.predict(inputs.loc[index.ungraded.index].to_numpy()).rename(columns={"predicted": "lqci"})
    estimates.insert(3, "level", level_names(estimates["lqci"].to_numpy(), index.grader.thresholds))
    found.tables["estimates"] = index.ungraded.index.to_frame(index=False).join(estimates)


def _outlook(study: Study, index: Index) -> dict[str, pd.DataFrame]:
    settings, ahead = study.model, forecast(index, study.model.forecast_steps)
    tables = {"forecast": ahead.table, "backtest": ahead.backtest}
    if settings.what_if:
        scenarios = {name: what_if(index, changes) for name, changes in settings.what_if.items()}
        tables["what_if"] = pd.concat(scenarios, names=["scenario"]).reset_index("scenario")
    latest = index.table[index.table["place"] == index.table["place"].iloc[0]].iloc[-1]
    if settings.goal or (latest["level"] != "I" and len(index.grader.bounds) <= 100):
        goal = seek_level(
            index, settings.goal or LEVELS[LEVELS.index(latest["level"]) - 1], settings.limits, seed=study.seed
        )
        tables["goal"] = goal.changes.assign(place=goal.place, level=goal.level, reached=goal.reached, lqci=goal.lqci)
    return tables
