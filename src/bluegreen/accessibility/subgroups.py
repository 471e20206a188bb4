"""Parts of the population, such as the old or the poorest fifth."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.errors import InputError
from bluegreen.names.text import text_of
from bluegreen.notes import notify
from bluegreen.tables.values import is_missing, readings

EVERYONE = "everyone"
FIFTHS = ("lowest fifth", "second fifth", "middle fifth", "fourth fifth", "highest fifth")
_MOST_KINDS = 20  # of a field of words
_SHARE = re.compile(r"%|pct|percent|share|\brate\b|比例|占比|比重|率", re.IGNORECASE)
_MOST_CODE = 12  # whole numbers up to this name kinds, as 1 for owners and 2 for tenants
_ROUNDING = 1.02  # by which a count from another survey may pass the population


@dataclass(frozen=True)
class Subgroup:
    field: str
    part: str  # empty where the field counts its people
    people: np.ndarray  # at each point of residents

    @property
    def key(self) -> dict[str, str]:
        return {"field": self.field, "part": self.part}


def counted(field: str, counts: np.ndarray, totals: np.ndarray, people: np.ndarray, source: str) -> Subgroup:
    """Counts and totals are those of the shape that each point belongs to."""
    known = counts[np.isfinite(counts)]
    # A count from a model may have fractions, but then it is not held to a percentage's range.
    limit = 100 if np.median(totals) > 200 else 1
    is_share = _SHARE.search(field) or (known.max(initial=0) <= limit and (known % 1).any())
    if is_share or (known < 0).any() or not known.any() or people @ (counts > _ROUNDING * totals) > 0.01 * people.sum():
        raise InputError(
            f"The field '{field}' of {source} does not count some of the residents. To compare people by a value such "
            "as income or a share, give it as 'by'."
        )
    _remark_on_gaps(field, np.isnan(counts), people)
    return Subgroup(field, "", people * np.nan_to_num(counts / totals).clip(max=1))


def sorted_by(field: str, values: pd.Series, people: np.ndarray, source: str) -> Iterator[Subgroup]:
    """Numbers give fifths of the people, who share their place if they tie. Words give a part each."""
    is_gap = values.isna().to_numpy()
    if is_gap.all():
        raise InputError(f"The field '{field}' of {source} is empty where people live. Name another.")
    _remark_on_gaps(field, is_gap, people)
    if not pd.api.types.is_float_dtype(values):
        if values.nunique() > _MOST_KINDS:
            raise InputError(
                f"The field '{field}' of {source} has over {_MOST_KINDS} kinds. Merge them, or name another."
            )
        yield from (
            Subgroup(field, kind, people * (values == kind).to_numpy(bool)) for kind in sorted(values.dropna().unique())
        )
        return
    _, ranks = np.unique(values.fillna(np.inf), return_inverse=True)
    shares = np.bincount(ranks, people * ~is_gap) / people[~is_gap].sum()
    ends = shares.cumsum()
    for number, part in enumerate(FIFTHS):
        overlaps = np.minimum(ends, (number + 1) / len(FIFTHS)) - np.maximum(ends - shares, number / len(FIFTHS))
        yield Subgroup(field, part, people * (overlaps.clip(min=0) / np.maximum(shares, 1e-300))[ranks] * ~is_gap)


def as_values(column: pd.Series, numbers: Callable[[], np.ndarray]) -> pd.Series:
    """Floats if most of a field reads as numbers, and else text."""
    texts = column.map(text_of).map(lambda text: None if is_missing(text) else text)
    if np.mean([bool(readings(text)) for text in texts.dropna().unique()] or [False]) > 0.5:
        values = pd.Series(numbers(), dtype=float)
        if not values.dropna().isin(range(_MOST_CODE + 1)).all():
            return values
        texts = values.map(lambda code: None if np.isnan(code) else f"{code:.0f}")
    return texts.astype(object).reset_index(drop=True)


def _remark_on_gaps(field: str, is_gap: np.ndarray, people: np.ndarray) -> None:
    if is_gap.any():
        notify(
            "access",
            "'{field}' is not known for {people:,.0f} residents, who are left out of its rows.",
            field=field,
            people=float(people @ is_gap),
        )
