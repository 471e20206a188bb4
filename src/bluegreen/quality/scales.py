"""From an indicator's values to scores from 0 to 1, and from an index to its level."""

from dataclasses import dataclass

import numpy as np

from bluegreen.errors import InputError
from bluegreen.quality.indicators import Indicator

NORMALISATIONS = ("goalposts", "minmax", "zscore")
_LOG_REACH = 10  # times the geometric mean, up and down, on a logarithmic scale
_SOFT_END = 0.1  # of a score
LEVELS = ("I", "II", "III", "IV")


@dataclass(frozen=True)
class Bounds:
    """The values at the two ends of a scale. Goalposts cap the score; beyond a fitted range, the line runs on."""

    low: float
    high: float
    fitted: bool
    is_proportional: bool = False  # fitted to the values' size, and not to their range

    @property
    def only_ranks(self) -> bool:
        """Whether any difference, however small, is stretched over the scale."""
        return self.fitted and not self.is_proportional


def fit_bounds(indicator: Indicator, values: np.ndarray, normalise: str) -> Bounds:
    """Without goalposts, the mean scores a half, and nothing and twice the mean lie at the ends."""
    if normalise == "goalposts" and indicator.low is not None and indicator.high is not None:
        return Bounds(indicator.low, indicator.high, False)
    seen = values[np.isfinite(values)]
    if indicator.log and seen.min() <= 0:
        raise InputError(
            f"'{indicator.name}' is on a log scale but holds {seen.min():g}. Give it goalposts, or a linear scale."
        )
    seen = np.log(seen) if indicator.log else seen
    if normalise == "goalposts":
        reach = np.log(_LOG_REACH) if indicator.log else np.abs(seen).mean() or 1.0
        ends = seen.mean() + np.array([-reach, reach])
        low, high = np.exp(ends) if indicator.log else ends
        return Bounds(float(low), float(high), True, is_proportional=True)
    low, high = (
        (seen.mean() - 3 * seen.std(), seen.mean() + 3 * seen.std())
        if normalise == "zscore"
        else (seen.min(), seen.max())
    )
    if high - low <= 1e-12 * abs(high):
        # A constant scores a half, and leaves room for a later year to do better or worse.
        room = np.log(2) if indicator.log else abs(high) / 2 or 1.0
        low = low - room
        high = high + room
    low, high = np.exp([low, high]) if indicator.log else (low, high)
    return Bounds(float(low), float(high), True)


def score(indicator: Indicator, bounds: Bounds, values: np.ndarray) -> np.ndarray:
    def on_scale(numbers: np.ndarray | float | None) -> np.ndarray:
        array = np.asarray(numbers, float)
        return np.log(np.maximum(array, bounds.low * 1e-3)) if indicator.log else array

    low = on_scale(bounds.low)
    high = on_scale(bounds.high)
    position = on_scale(values)
    if indicator.direction == "range":
        start = on_scale(indicator.best_from)
        end = on_scale(indicator.best_to)
        below = start - low
        above = high - end
        if bounds.fitted:
            below = above = max(below, above) if max(below, above) > 0 else high - low
        scores = (
            1
            - np.maximum(start - position, 0) / max(below, 1e-300)
            - np.maximum(position - end, 0) / max(above, 1e-300)
        )
    else:
        scores = (position - low if indicator.direction == "more" else high - position) / (high - low)
    if bounds.is_proportional:
        return _with_soft_ends(scores, has_top=indicator.direction != "range")
    if bounds.fitted:
        return scores
    return scores.clip(0, 1)


def _with_soft_ends(scores: np.ndarray, has_top: bool) -> np.ndarray:
    """Scores near 0 and 1 close in on them, so that no outlier rules the index, and no cap hides a change."""
    below = np.maximum(_SOFT_END - scores, 0)
    above = np.maximum(scores - 1 + _SOFT_END, 0) * has_top
    return scores + below**2 / (below + _SOFT_END) - above**2 / (above + _SOFT_END)


def equal_thresholds(lqci: np.ndarray, relative: bool) -> list[float]:
    """Eq. 2: where levels I, II and III begin. A fixed scale, and scores that are all equal, span 0 to 100."""
    low, high = (np.nanmin(lqci), np.nanmax(lqci)) if relative else (0, 100)
    low, high = (low, high) if high - low > 1e-9 else (0, 100)
    # Eq. 2 rounds up, so a score that lies exactly on a threshold belongs to the level below.
    return [float(low + (high - low) * quarter / 4 + 1e-9) for quarter in (3, 2, 1)]


def level_numbers(lqci: np.ndarray, thresholds: list[float]) -> np.ndarray:
    """0 for level I, up to 3 for level IV."""
    return np.array([lqci < threshold - 1e-12 for threshold in thresholds]).sum(axis=0, dtype=np.int8)


def shown_score(lqci: float, thresholds: list[float]) -> float:
    """To a tenth, and never rounded into another level."""
    rounded = round(lqci, 1)
    level, shown = level_numbers(np.array([lqci, rounded]), thresholds)
    return rounded if level == shown else round(rounded + (0.1 if shown > level else -0.1), 1)


def level_names(lqci: np.ndarray, thresholds: list[float]) -> np.ndarray:
    return np.array(LEVELS, object)[level_numbers(lqci, thresholds)]
