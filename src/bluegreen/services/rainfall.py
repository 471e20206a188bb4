"""The rain that is planned for: one storm, a year, and a sponge city's design depth."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, require_used
from bluegreen.services.storm import MOST_DAILY_MM

if TYPE_CHECKING:
    from bluegreen.tables.reading import TableLike

STORM_MM = 50.0  # a day's rain from which China's standard speaks of a rainstorm (GB/T 28592)
_CAPTURE_PERCENT = 75.0  # within the target of most of the sponge city guide's zones
_IGNORED_MM = 2  # days of no more rain make no runoff, and the guide leaves them out
_MOST_ANNUAL_MM = 15_000
_TARGETS = (60, 65, 70, 75, 80, 85, 90)


@dataclass(frozen=True)
class Rainfall:
    storm_mm: float = STORM_MM
    annual_mm: float | None = None
    design_mm: float | None = None
    capture_percent: float | None = None  # of a year's rain, that the design depth holds
    days_mm: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        storm_mm: float,
        annual_mm: float | None,
        design_mm: float | None,
        capture_percent: float | None,
        daily: "TableLike | None",
    ) -> "Rainfall":
        for name, depth, most in (
            ("storm", storm_mm, MOST_DAILY_MM),
            ("design", design_mm, MOST_DAILY_MM),
            ("annual", annual_mm, _MOST_ANNUAL_MM),
        ):
            if depth is not None and not 0 < depth <= most:
                raise InputError(f"The {name} rain is {depth:g}. Give millimetres, above 0 and up to {most:,}.")
        require_used("a capture ratio", capture_percent, "a record of daily rain", daily)
        if daily is None:
            return cls(storm_mm, annual_mm, design_mm)
        if design_mm is not None and capture_percent is not None:
            raise InputError("The daily rain turns a design depth into a capture ratio, or the reverse. Give only one.")
        if capture_percent is not None and not 1 < capture_percent < 100:
            raise InputError(f"The capture ratio is {capture_percent:g}. Give a percentage, such as 75.")
        from bluegreen.services.daily_rain import read_daily_rain

        days_mm, per_year_mm = read_daily_rain(daily)
        design_mm = design_mm or design_depth(days_mm, capture_percent or _CAPTURE_PERCENT)
        return cls(storm_mm, annual_mm or per_year_mm, design_mm, capture_ratio(days_mm, design_mm), days_mm)

    def capture_curve(self, storage_m3_per_mm: float) -> pd.DataFrame:
        if self.days_mm is None:
            return pd.DataFrame()
        depths = np.array([design_depth(self.days_mm, target) for target in _TARGETS])
        targets = np.array(_TARGETS, float)
        return pd.DataFrame({"capture_percent": targets, "design_mm": depths, "storage_m3": depths * storage_m3_per_mm})


def capture_ratio(days_mm: np.ndarray, depth_mm: float) -> float:
    """The percentage of the rain, not of the days, that a storage of this depth holds."""
    wet = days_mm[days_mm > _IGNORED_MM]
    return float(100 * np.minimum(wet, depth_mm).sum() / wet.sum())


def design_depth(days_mm: np.ndarray, percent: float) -> float:
    wet = np.sort(days_mm[days_mm > _IGNORED_MM])
    held = wet.cumsum() + wet * np.arange(len(wet))[::-1]
    return float(np.interp(percent / 100 * wet.sum(), np.r_[0, held], np.r_[0, wet]))
