"""What runs off each class: in one storm by curve number (TR-55), and over a year."""

import numpy as np

from bluegreen.geo.ground import M2_PER_HA
from bluegreen.services.coefficients import CURVE_NUMBERS, YEARLY
from bluegreen.services.land import Land

STORM = [*CURVE_NUMBERS, "storage_mm"]
M_PER_MM = 0.001
MOST_DAILY_MM = 2000  # more than any day has had
_PAVING = np.array(98)
_FIRST_LOSS = 0.2  # of what the ground can hold, which it takes before anything runs off


def runoff_depth(rain_mm: float, curve_numbers: np.ndarray) -> np.ndarray:
    holding_mm = 25_400 / np.maximum(curve_numbers, 1e-9) - 254
    excess_mm = np.maximum(rain_mm - _FIRST_LOSS * holding_mm, 0)
    return excess_mm**2 / (excess_mm + holding_mm)


def surplus_mm(land: Land, rain_mm: float) -> np.ndarray:
    """By class and soil. Below 0, it is the room that a pond or a rain garden has left."""
    table = land.coefficients
    own, of_paving = (runoff_depth(rain_mm, numbers) for numbers in (table[CURVE_NUMBERS].to_numpy(), _PAVING))
    return own + table[["as_paving"]].to_numpy() * (of_paving - own) - table[["storage_mm"]].to_numpy()


def runoff_mm(land: Land, rain_mm: float) -> np.ndarray:
    return np.maximum(surplus_mm(land, rain_mm), 0)


def retained_share(land: Land) -> np.ndarray:
    """Of a year's rain, by class and soil."""
    return 1 - land.coefficients[YEARLY].to_numpy()


def by_kind(values: np.ndarray, outside: float) -> np.ndarray:
    """A table by class and soil, flat as `Land.kinds` counts."""
    return np.vstack([values, np.full(values.shape[1], outside)]).astype(np.float32).ravel()


def mean_over(areas_m2: np.ndarray, values: np.ndarray) -> float:
    return float((areas_m2 * values).sum() / areas_m2.sum()) if areas_m2.any() else np.nan


def storm_row(land: Land, areas_m2: np.ndarray, rain_mm: float) -> dict[str, float]:
    depth_mm = mean_over(areas_m2, runoff_mm(land, rain_mm))
    return {
        "area_ha": areas_m2.sum() / M2_PER_HA,
        "runoff_mm": depth_mm,
        "runoff_percent": 100 * depth_mm / rain_mm,
        "runoff_m3": depth_mm * M_PER_MM * areas_m2.sum(),
    }
