"""The index a few steps ahead, by a trend only where that would have beaten "same as last time"."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from bluegreen.errors import InputError
from bluegreen.quality.grading import Index
from bluegreen.quality.scales import level_names

MIN_DATES = 5  # two to start a trend, and three to test it on
_MEMORY = 6  # dates, so that an old trend does not outvote a new one
_DAMPING = 0.85  # of the trend at each step. From 0.8 to 0.98 is usual (Hyndman and Athanasopoulos)


@dataclass(frozen=True)
class Forecast:
    table: pd.DataFrame  # place, year, lqci with its 90% interval, the levels of those three, and the method
    backtest: pd.DataFrame  # by place: the RMSE of each method's forecasts one step ahead, from earlier dates alone


def forecast(index: Index, steps: int = 3) -> Forecast:
    """Forecast each place's index, by a damped trend or as the same as last.

    Places with fewer than five dates are left out.

    Args:
        index: What `quality_index` returned.
        steps: How many steps ahead, from 1 to 50. A step is the usual gap between a place's dates.

    Returns:
        A `Forecast` with a `table` of LQCI, its 90% interval and their levels, and the `backtest` that chose the
        method.
    """
    if not 1 <= steps <= 50:
        raise InputError(f"A forecast of {steps} steps is out of range. Give 1 to 50.")
    rows: list[tuple] = []
    tests = []
    for place, series in index.table.dropna(subset="year").groupby("place", sort=False):
        years = series["year"].to_numpy(float)
        scores = series["lqci"].to_numpy()
        if len(years) < MIN_DATES:
            continue
        gap = max(round(np.median(np.diff(years))), 1)
        trend = [_trend(years[:end], scores[:end], years[end : end + 1], gap)[0] for end in range(2, len(years))]
        errors = {"same as last": scores[2:] - scores[1:-1], "damped trend": scores[2:] - trend}
        rmse = {method: float(np.sqrt(np.mean(misses**2))) for method, misses in errors.items()}
        # The trend must win clearly, or picking the better of two on a few dates would flatter it.
        method = "damped trend" if rmse["damped trend"] < 0.9 * rmse["same as last"] else "same as last"
        ahead = np.arange(1, steps + 1)
        future = years[-1] + gap * ahead
        central = _trend(years, scores, future, gap) if method == "damped trend" else np.full(steps, scores[-1])
        # An error in the level adds up like a random walk, and one in the slope grows with every step.
        growth = np.sqrt(ahead + (ahead**2 - ahead) / min(len(years) - 1, _MEMORY))
        reach = stdtrit(len(trend), 0.95) * rmse[method] * growth
        rows += zip(
            [place] * steps,
            future.astype(int),
            central,
            central - reach,
            central + reach,
            [method] * steps,
            strict=True,
        )
        tests.append((place, len(trend), rmse["damped trend"], rmse["same as last"], method))
    table = pd.DataFrame(rows, columns=["place", "year", "lqci", "low", "high", "method"])
    for name, column in (("level", "lqci"), ("level_best", "high"), ("level_worst", "low")):
        table[column] = table[column].clip(0, 100) if index.grader.scale == "fixed" else table[column]
        table[name] = level_names(table[column].to_numpy(float), index.grader.thresholds)
    return Forecast(
        table, pd.DataFrame(tests, columns=["place", "forecasts", "rmse_trend", "rmse_same_as_last", "chosen"])
    )


def _trend(years: np.ndarray, scores: np.ndarray, future: np.ndarray, gap: int) -> np.ndarray:
    """The median slope of the recent past (Theil and Sen), fading with each step."""
    years = years[-_MEMORY:]
    scores = scores[-_MEMORY:]
    earlier, later = np.triu_indices(len(years), 1)
    slope = np.median((scores[later] - scores[earlier]) / (years[later] - years[earlier]))
    return scores[-1] + slope * gap * _DAMPING * (1 - _DAMPING ** ((future - years[-1]) / gap)) / (1 - _DAMPING)
