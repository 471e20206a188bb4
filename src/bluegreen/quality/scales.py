"""From an indicator's values to scores from 0 to 1, and from an index to its level."""

from dataclasses import dataclass

import numpy as np

from bluegreen.errors import InputError
from bluegreen.quality.indicators import Indicator

NORMALISATIONS = ("goalposts", "minmax", "zscore")
LEVELS = ("I", "II", "III", "IV")


@dataclass(frozen=True)
class Bounds:
    """The values at the two ends of a scale. Goalposts cap the score; beyond fitted bounds, the line runs on."""

    low: float
    high: float
    fitted: bool


def fit_bounds(indicator: Indicator, values: np.ndarray, normalise: str) -> Bounds:
    if normalise == "goalposts" and indicator.low is not None and indicator.high is not None:
        return Bounds(indicator.low, indicator.high, False)
    seen = values[np.isfinite(values)]
    if indicator.log and seen.min() <= 0:
        raise InputError(
            f"'{indicator.name}' is on a log scale but holds {seen.min():g}. Give it goalposts, or a linear scale."
        )
    seen = np.log(seen) if indicator.log else seen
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
    return scores if bounds.fitted else scores.clip(0, 1)


def equal_thresholds(lqci: np.ndarray, relative: bool) -> list[float]:
    """Eq. 2: where levels I, II and III begin. A fixed scale, and scores that are all equal, span 0 to 100."""
    low, high = (np.nanmin(lqci), np.nanmax(lqci)) if relative else (0, 100)
    low, high = (low, high) if high - low > 1e-9 else (0, 100)
    # Eq. 2 rounds up, so a score that lies exactly on a threshold belongs to the level below.
    return [float(low + (high - low) * quarter / 4 + 1e-9) for quarter in (3, 2, 1)]


def level_numbers(lqci: np.ndarray, thresholds: list[float]) -> np.ndarray:
    """0 for level I, up to 3 for level IV."""
    return np.array([lqci < threshold - 1e-12 for threshold in thresholds]).sum(axis=0, dtype=np.int8)


def level_names(lqci: np.ndarray, thresholds: list[float]) -> np.ndarray:
    return np.array(LEVELS, object)[level_numbers(lqci, thresholds)]
