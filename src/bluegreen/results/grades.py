"""An index with all that explains it."""

from dataclasses import dataclass

import pandas as pd

from bluegreen.quality.grading import Method


@dataclass(frozen=True)
class Grades:
    table: pd.DataFrame  # by place and year
    uncertainty: pd.DataFrame  # the same rows, with intervals
    draws: int
    trend_margin: float  # points of the first place's change that map error could explain
    has_checked_maps: bool  # or else their error is assumed
    has_standard: bool  # or else the levels only compare these places and years
    data: pd.DataFrame  # all that was read or measured
    withheld: pd.DataFrame  # by place, year and indicator, where homes on former green are scored under what they have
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
