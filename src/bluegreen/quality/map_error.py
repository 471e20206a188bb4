"""How much of a grade, and of its change, may be no more than the error of the maps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from bluegreen.quality.grading import Index

Z_90 = 1.645
_Z_95 = 1.96  # of the margins of checked areas
# Points of a cover of 50%, for maps that were not checked. Two sets of samples give Pucallpa covers 2 points apart.
_ASSUMED = 2.0
_ASSUMED_WITHOUT_SAMPLES = 4.0
_SHARED = 0.5  # the correlation of two finished maps' errors, which mostly come from one maker
_SHARED_FROM_BASE = 0.75  # and of two that were mapped from one base year


@dataclass(frozen=True)
class MapError:
    """Of one city's maps."""

    places: list[str]
    relative: pd.DataFrame  # by year and group: the standard error of the cover, as a share of it
    shared: float  # the correlation between years
    is_checked: bool

    @classmethod
    def of(
        cls,
        places: list[str],
        cover: pd.DataFrame,
        accuracy: pd.DataFrame,
        classes: Mapping[str, list[str]],
        basis: Literal["finished maps", "samples", "no samples"],
    ) -> "MapError":
        """`cover` is in percent, by year and group."""
        assumed = _ASSUMED_WITHOUT_SAMPLES if basis == "no samples" else _ASSUMED
        share = cover.clip(lower=0.1) / 100
        relative = assumed / 100 * 2 * np.sqrt((1 - share) / share)
        for group, names in classes.items() if len(accuracy) else ():
            checked = accuracy[accuracy["class"].astype(str).isin(names)]
            by_year = checked.assign(variance=(checked["area_margin"] / _Z_95) ** 2).groupby("year")
            sums = by_year[["mapped_area", "adjusted_area", "variance"]].sum()
            errors = (
                np.sqrt((sums["adjusted_area"] - sums["mapped_area"]) ** 2 + sums["variance"]) / sums["mapped_area"]
            )
            if len(errors := errors[np.isfinite(errors)]):
                relative[group] = errors.reindex(cover.index, method="nearest")
        shared = _SHARED if basis == "finished maps" else _SHARED_FROM_BASE
        return cls(places, relative.clip(upper=1), shared, len(accuracy) > 0)


def in_points(index: Index, cities: list[MapError], groups: Mapping[str, str]) -> np.ndarray:
    """Each row's standard error. `groups` says which indicators move with which group's cover."""
    values = index.values.to_numpy().T
    variance = np.zeros(len(index.table))
    for group in sorted(set(groups.values())):
        shares = np.zeros(len(index.table))
        for city in (each for each in cities if group in each.relative):
            is_own = index.table["place"].isin(city.places).to_numpy()
            shares[is_own] = index.table["year"][is_own].map(city.relative[group]).fillna(0)
        moves = np.array([groups.get(name) == group for name in index.values.columns])[:, None] * shares
        low, high = (index.grader.lqci(values * (1 + sign * moves), index.scores_nothing) for sign in (-1, 1))
        variance += np.square((high - low) / 2)
    return np.sqrt(variance)


def margin_of_change(first: float, last: float, shared: float) -> float:
    """Map error alone gives a smaller change nine times in ten."""
    return float(Z_90 * np.sqrt(first**2 + last**2 - 2 * shared * first * last))
