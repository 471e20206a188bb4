"""Held-out error of the network, beside simpler models on the same folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import stdtr

from bluegreen.errors import InputError, require_choice
from bluegreen.networks.ensemble import Settings, fit_ensemble
from bluegreen.networks.folds import BY_PLACE, MIN_ROWS, Fold, make_folds
from bluegreen.networks.scaling import Scaling
from bluegreen.notes import Note
from bluegreen.workers import SERIAL, Workers

MODELS = ("ga-bp", "bp", "ridge", "mean")
_NAIVE = "naive"
_FEW_PLACES = 8
_STARTS = {"pso-bp": "swarm", "aco-bp": "ants"}
Predict = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Validation:
    scores: pd.DataFrame  # a row a model: the mean of each measure over the seeds, and the spread of RMSE
    predictions: pd.DataFrame  # a row for each held-out row: `actual`, then each model's prediction with the first seed
    verdict: list[Note]

    @property
    def summary(self) -> str:
        return " ".join(map(str, self.verdict))


def validate(
    inputs: np.ndarray,
    target: np.ndarray,
    settings: Settings,
    *,
    scheme: str = "loo",
    models: Sequence[str] = MODELS,
    labels: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    dates: np.ndarray | None = None,
    fold_count: int = 5,
    repeats: int | None = None,
    seed: int = 0,
    workers: Workers = SERIAL,
) -> Validation:
    """Everything that is learnt from data, from scaling to the choice of inputs, is learnt inside each fold.

    `labels` make the folds. `groups` are held out together in the tuning inside each. `dates` are a panel's years.
    """
    require_learnable(target)
    for model in models:
        require_choice("model", model, (*MODELS, *_STARTS))
    folds = make_folds(scheme, len(target), seed, fold_count, labels)
    if repeats is not None and repeats < 1:
        raise InputError(f"The number of seeds is {repeats}. Give 1 or more.")
    seeds = range(seed, seed + (repeats or (3 if len(folds) * len(target) <= 5000 else 1)))
    runs = [
        (model, each) for model in dict.fromkeys([*models, "mean"]) for each in seeds[: None if "bp" in model else 1]
    ]
    task = partial(_predict_fold, inputs, target, groups, settings)
    results = workers.unless_small(inputs.size).map(task, product(runs, enumerate(folds)), "Validating")
    predicted = dict(zip(runs, np.concatenate(list(results)).reshape(len(runs), -1), strict=True))

    tested = np.concatenate([test for _, test in folds])
    by_seed = pd.DataFrame(
        [{"model": model, **errors(target[tested], guess)} for (model, _), guess in predicted.items()]
    )
    grouped = by_seed.groupby("model", sort=False)
    scores = grouped.mean().assign(rmse_sd=grouped["rmse"].std(), seeds=grouped.size(), rows=len(tested))
    scores.insert(0, "scheme", scheme)
    scores.loc["mean", "r"] = np.nan  # a mean without a row runs against that row, which says nothing
    squares = {
        model: np.mean([(predicted[run] - target[tested]) ** 2 for run in runs if run[0] == model], axis=0)
        for model in scores.index
    }
    is_series = scheme == "forward" and labels is not None and (groups is None or len(set(groups)) <= len(set(labels)))
    guesses = [naive_guess(target, fold, labels if is_series else None, dates) for fold in folds]
    naive = None if guesses[0] is None else np.hstack([each for each in guesses if each is not None])
    if naive is not None:
        squares[_NAIVE] = (naive - target[tested]) ** 2
    if scheme in BY_PLACE and labels is not None:
        # A place's errors are alike, so each place is one piece of evidence.
        squares = {model: pd.Series(own).groupby(labels[tested]).mean().to_numpy() for model, own in squares.items()}
    rmse = scores["rmse"]
    if naive is not None:
        rmse = pd.concat([rmse, pd.Series({_NAIVE: np.sqrt(np.mean((naive - target[tested]) ** 2))})])
    firsts = {model: predicted[model, seed] for model in models}
    predictions = pd.DataFrame({"actual": target[tested], **firsts}, tested).sort_index()
    verdict = _verdict(squares, rmse)
    if scheme in BY_PLACE and verdict and len(squares["mean"]) < _FEW_PLACES:
        text = "Only {count} places could be held out, so even a large gain may not show as clear."
        verdict.append(Note("model", text, {"count": len(squares["mean"])}))
    return Validation(scores.loc[list(firsts)].reset_index(), predictions, verdict)


def naive_guess(
    target: np.ndarray, fold: Fold, years: np.ndarray | None, dates: np.ndarray | None
) -> np.ndarray | None:
    """Anything that drifts beats the mean. So a series must beat its last value, and a panel the mean of each year."""
    train, test = fold
    if years is not None:
        return np.full(len(test), target[train][years[train] == years[train].max()].mean())
    if dates is None:
        return None
    by_date = pd.Series(target[train]).groupby(dates[train]).mean()
    return by_date.reindex(dates[test]).fillna(target[train].mean()).to_numpy()


def require_learnable(target: np.ndarray, source: str = "The table") -> None:
    if len(target) < MIN_ROWS:
        raise InputError(f"{source} has {len(target)} complete rows, and a model needs at least {MIN_ROWS}. Add rows.")
    if np.ptp(target) <= 1e-12 * np.abs(target).max():
        raise InputError(f"{source} has the same target, {target[0]:g}, in every row. There is nothing to learn.")


def errors(actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """MAPE is undefined where a target is 0, and R where either side is constant."""
    misses = predicted - actual
    spread = actual.var()
    mse = float(np.mean(misses**2))
    return {
        "rmse": mse**0.5,
        "mse": mse,
        "mae": np.abs(misses).mean(),
        "mape": 100 * np.abs(misses / actual).mean() if actual.all() else np.nan,
        "r": np.corrcoef(actual, predicted)[0, 1] if spread > 0 and np.ptp(predicted) > 0 else np.nan,
        "r2": 1 - mse / spread if spread > 0 else np.nan,
    }


def fit_predictor(
    model: str, inputs: np.ndarray, target: np.ndarray, settings: Settings, seed: int, groups: np.ndarray | None = None
) -> Predict:
    if model == "mean":
        return lambda rows: np.full(len(rows), target.mean())
    if model == "ridge":
        return _fit_ridge(inputs, target, groups)
    if model in _STARTS:
        settings = replace(settings, start=_STARTS[model])
    return fit_ensemble(inputs, target, settings.plain() if model == "bp" else settings, seed, groups=groups).predict


def _fit_ridge(inputs: np.ndarray, target: np.ndarray, groups: np.ndarray | None) -> Predict:
    """Ridge with its penalty chosen by leaving out each row or group. Importing scikit-learn would take longer."""
    scaling = Scaling.fit(inputs, "standard")
    centred = target - target.mean()
    left, values, right = np.linalg.svd(scaling.apply(inputs), full_matrices=False)
    penalties = np.logspace(-4, 4, 17)[:, None]
    projected = centred @ left
    shrinks = values**2 / (values**2 + penalties)
    misses = centred - shrinks * projected @ left.T
    held_out = misses / (1 - shrinks @ left.T**2 - 1 / len(target))
    if groups is not None and len(set(groups)) > 1:
        # The same identity for a whole group, solved in the few directions that the fit has.
        basis = np.column_stack([left, np.full(len(target), len(target) ** -0.5)])
        roots = np.sqrt(np.column_stack([shrinks, np.ones(len(shrinks))]))
        for own in pd.Series(groups).groupby(groups).indices.values():
            part = basis[own] * roots[:, None]
            rest = np.eye(basis.shape[1]) - part.mT @ part
            held_out[:, own] = misses[:, own] + (part @ np.linalg.solve(rest, part.mT @ misses[:, own, None]))[..., 0]
    slopes = (values / (values**2 + penalties[np.square(held_out).sum(axis=1).argmin()]) * projected) @ right
    return lambda rows: scaling.apply(rows) @ slopes + target.mean()


def _predict_fold(
    inputs: np.ndarray,
    target: np.ndarray,
    groups: np.ndarray | None,
    settings: Settings,
    task: tuple[tuple[str, int], tuple[int, Fold]],
) -> np.ndarray:
    (model, seed), (number, (train, test)) = task
    own = None if groups is None else groups[train]
    return fit_predictor(model, inputs[train], target[train], settings, seed * 1_000_003 + number, own)(inputs[test])


def is_clearly_less(squares: np.ndarray, others: np.ndarray) -> bool:
    """A paired t-test at 5%, two-sided, on absolute errors, where the squared errors point the same way."""
    gains = np.sqrt(others) - np.sqrt(squares)
    if len(gains) < 2 or squares.mean() >= others.mean():
        return False
    return bool(stdtr(len(gains) - 1, gains.mean() / (gains.std(ddof=1) + 1e-300) * len(gains) ** 0.5) > 0.975)


def _verdict(squares: dict[str, np.ndarray], rmse: pd.Series) -> list[Note]:
    network = next((model for model in squares if "bp" in model), None)
    if network is None:
        return []
    sentences = []
    beats_mean = is_clearly_less(squares[network], squares["mean"])
    if beats_mean and _NAIVE in squares and not is_clearly_less(squares[network], squares[_NAIVE]):
        text = (
            "The network found nothing: its RMSE, {own:.3g}, is not clearly below that of "
            "a guess from the year alone, {other:.3g}."
        )
        return [Note("model", text, {"own": rmse[network], "other": rmse[_NAIVE]})]
    for rival in ["mean", *(model for model in squares if model not in (network, "mean", _NAIVE))]:
        values: dict[str, str | int | float] = {"rival": rival, "own": rmse[network], "other": rmse[rival]}
        wins = is_clearly_less(squares[network], squares[rival])
        loses = is_clearly_less(squares[rival], squares[network])
        if rival == "mean" and not wins:
            text = "The network found nothing: its RMSE, {own:.3g}, is not clearly below the mean's, {other:.3g}."
        elif rival == "mean":
            text = "The network beat guessing the mean (RMSE {own:.3g} against {other:.3g})."
        elif wins:
            text = "It beat {rival} ({other:.3g})."
        elif loses:
            text = "It did worse than {rival} ({other:.3g})."
        else:
            text = "It cannot be told apart from {rival} ({other:.3g})."
        sentences.append(Note("model", text, values))
    return sentences
