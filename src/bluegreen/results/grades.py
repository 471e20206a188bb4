"""An index with all that explains it."""

from dataclasses import dataclass

import pandas as pd

from bluegreen.quality.grading import Method


@dataclass(frozen=True)
class Grades:
    table: pd.DataFrame  # by place and year
    uncertainty: pd.DataFrame  # the same rows, with intervals
    draws: int
    data: pd.DataFrame  # all that was read or measured
    measure_names: dict[str, str]  # its columns that are measures, with the measure's name
    weights: pd.DataFrame
    consistency: pd.DataFrame
    contributions: pd.DataFrame
    changes: pd.DataFrame
    breaks: pd.DataFrame
    duplicates: pd.DataFrame
    method: Method
    thresholds: list[float]  # where levels I, II and III begin

    @property
    def latest(self) -> pd.DataFrame:
        """Each place's last grade, with its intervals."""
        return self.uncertainty.drop_duplicates("place", keep="last")
