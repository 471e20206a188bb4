"""The stage that fits GA-BP in each of its three roles, and looks ahead."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bluegreen.networks.ensemble import PRESETS, Settings, fit_ensemble
from bluegreen.networks.factors import find_factors
from bluegreen.networks.folds import MIN_ROWS, repeated
from bluegreen.networks.models import Examples, default_scheme, model_of
from bluegreen.networks.validation import Validation, validate
from bluegreen.notes import Note, notify
from bluegreen.quality.forecast import forecast
from bluegreen.quality.grading import Index
from bluegreen.quality.indicators import default_indicators
from bluegreen.quality.scales import LEVELS, fit_bounds, level_names, score
from bluegreen.quality.scenarios import seek_level, what_if
from bluegreen.study.cache import Cache, stage_key
from bluegreen.study.scoring import map_values
from bluegreen.study.settings import Study
from bluegreen.tables.reading import find_column
from bluegreen.workers import Workers

_MOST_LOO_ROWS = 300
_FEW_ROWS = 20  # so few that the seed matters, and more seeds cost little
_MOST_MEMBERS = 5
_ROWS_IN_ALL = 2000  # summed over an ensemble's members


@dataclass(frozen=True)
class Modelled:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    verdicts: dict[str, list[Note]] = field(default_factory=dict)

    def __or__(self, other: "Modelled") -> "Modelled":
        return Modelled(self.tables | other.tables, self.verdicts | other.verdicts)

    @classmethod
    def of(cls, name: str, result: Validation, keys: pd.DataFrame) -> "Modelled":
        """`keys` are the place and year of each row that was learnt from."""
        tested = keys.iloc[result.predictions.index].reset_index(drop=True)
        rows = tested.join(result.predictions.reset_index(drop=True))
        return cls({name: result.scores, f"{name}_rows": rows}, {name: result.verdict})


def model_study(
    study: Study, index: Index, known: pd.DataFrame, metrics: pd.DataFrame | None, cache: Cache, workers: Workers
) -> Modelled:
    remembered = partial(_remembered, cache, workers)
    keys = index.table[["place", "year"]]
    lqci = index.table["lqci"].to_numpy()
    found = Modelled()
    index_is_learnable = _is_learnable(lqci, "LQCI")
    if index_is_learnable:
        found |= remembered(_surrogate, 100 * index.scores.T, lqci, keys, study.seed)
    if study.model.target is not None:
        name = find_column(study.model.target, known.columns, "The study's data")
        target = known[name].reindex(index.values.index).to_numpy()
        is_known = ~np.isnan(target)
        if _is_learnable(target[is_known], name):
            # Values read better than scores on a response curve. A gap takes its indicator's mean.
            values = index.values.drop(columns=name, errors="ignore").dropna(axis=1, how="all").reset_index(drop=True)
            rows = values.fillna(values.mean()).assign(**{name: target})[is_known]
            data = Examples(rows, list(values), name, repeated(keys["place"].to_numpy()[is_known]))
            found |= remembered(_independent_target, data, keys[is_known], study.seed)
    if metrics is not None and len(index.ungraded) and index_is_learnable:
        pattern = _pattern_scores(metrics)
        # Other years of a known place are best judged on that place's own years.
        has_new_places = not index.ungraded.index.isin(set(keys["place"]), level="place").all()
        places = repeated(keys["place"].to_numpy()) if has_new_places else None
        data = Examples(pattern.loc[index.values.index].assign(lqci=lqci), list(pattern), "lqci", places)
        unknown = pattern.loc[index.ungraded.index]
        found |= remembered(_estimates_from_maps, data, keys, unknown, index.grader.thresholds, study.seed)
    return found | Modelled(_outlook(study, index))


def _remembered(cache: Cache, workers: Workers, fit: Callable[..., Modelled], *inputs: object) -> Modelled:
    """The key is made of the very inputs that `fit` is given, so it can miss none."""

    def build(_: Path) -> dict[str, Any]:
        found = fit(*inputs, workers)
        return {
            "tables": {name: table.to_dict("list") for name, table in found.tables.items()},
            "verdicts": {name: list(map(asdict, notes)) for name, notes in found.verdicts.items()},
        }

    _, stored = cache.stage(stage_key(fit.__name__, *inputs), build)
    return Modelled(
        {name: pd.DataFrame(columns) for name, columns in stored["tables"].items()},
        {name: [Note(**note) for note in notes] for name, notes in stored["verdicts"].items()},
    )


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


def _surrogate(scores: np.ndarray, lqci: np.ndarray, keys: pd.DataFrame, seed: int, workers: Workers) -> Modelled:
    """Paper B's own use: LQCI from its normalised indicators. That is a formula, so there is no place to memorise."""
    paper = PRESETS["paper"]
    scheme = "loo" if len(lqci) <= _MOST_LOO_ROWS else "kfold"
    repeats = 3 if len(lqci) <= _FEW_ROWS else 1
    result = validate(scores, lqci, paper, scheme=scheme, repeats=repeats, seed=seed, workers=workers)
    found = Modelled.of("validation", result, keys)
    network = fit_ensemble(scores, lqci, paper, seed)
    found.tables["validation_rows"]["fitted"] = network.predict(scores)
    history = pd.DataFrame(network.search_history, columns=["best_mse", "mean_mse"])
    return found | Modelled({"ga_search": history.set_axis(history.index + 1).rename_axis("generation").reset_index()})


def _independent_target(data: Examples, keys: pd.DataFrame, seed: int, workers: Workers) -> Modelled:
    found = Modelled.of("validation_target", _validated(data, seed, workers), keys)
    factors = find_factors(data, _ensemble_for(data), seed, workers)
    tables = {"importance": factors.importance, "response_curves": factors.curves, "regression": factors.regression}
    return found | Modelled(tables)


def _ensemble_for(data: Examples) -> Settings:
    """Averaging networks steadies a fit to few rows. Many rows are steady enough, and make each network slow."""
    return replace(PRESETS["default"], members=int(np.clip(_ROWS_IN_ALL // len(data.rows), 1, _MOST_MEMBERS)))


def _validated(data: Examples, seed: int, workers: Workers) -> Validation:
    scheme = default_scheme(4 * len(data.rows), data.places)  # an ensemble is too slow to leave each of many rows out
    return validate(
        data.inputs,
        data.target,
        _ensemble_for(data),
        scheme=scheme,
        labels=data.places,
        repeats=1,
        seed=seed,
        workers=workers,
    )


def _pattern_scores(metrics: pd.DataFrame) -> pd.DataFrame:
    indicators = default_indicators()
    values, absent = map_values(metrics, {each.name: (each.group[0], each.name.split()[1]) for each in indicators})
    scores = {
        each.name: score(each, fit_bounds(each, np.empty(0), "goalposts"), values[each.name].to_numpy())
        for each in indicators
    }
    return pd.DataFrame(scores, values.index).mask(absent, 0)


def _estimates_from_maps(
    data: Examples, keys: pd.DataFrame, unknown: pd.DataFrame, thresholds: list[float], seed: int, workers: Workers
) -> Modelled:
    """The index of rows that have no yearbook, from the pattern of their blue and green alone."""
    found = Modelled.of("validation_imagery", _validated(data, seed, workers), keys)
    model = model_of(data, fit_ensemble(data.inputs, data.target, _ensemble_for(data), seed, workers))
    estimates = model.predict(unknown.to_numpy()).rename(columns={"predicted": "lqci"})
    estimates.insert(3, "level", level_names(estimates["lqci"].to_numpy(), thresholds))
    return found | Modelled({"estimates": unknown.index.to_frame(index=False).join(estimates)})


def _outlook(study: Study, index: Index) -> dict[str, pd.DataFrame]:
    settings = study.model
    ahead = forecast(index, study.model.forecast_steps)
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
