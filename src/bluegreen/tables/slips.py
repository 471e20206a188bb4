"""Changes of unit that a table does not state, which show as leaps by a power of ten."""

import re

import numpy as np
import pandas as pd

from bluegreen.errors import listing
from bluegreen.notes import notify
from bluegreen.tables.units import is_known_unit

_POWERS = (2, 3, 4, 6, 8)  # percent, thousand, 万, million and 亿
_LONE_POWERS = (3, 4)  # those that one place by itself is trusted for, since a hundredfold step may be real
_STEP = 1.3  # the most that a steady series moves by itself from one date to the next
_LEAST_PERCENT = 10  # a rate of growth may well fall from 6 to 0.06
_SHARE = re.compile(r"(?i)%|\b(percent\w*|pct|share|rate|ratio|cover\w*)\b|率|比")


def without_slips(values: pd.Series, unit: str | None, source: str) -> pd.Series:
    """One indicator by (place, year), with `unit` if the sheet states one apart from its heading."""
    numbers = values.to_numpy()
    if not _has_two_scales(numbers[numbers > 0]):
        return values
    positive = values[numbers > 0]
    heading = str(values.name).replace("_", " ")
    stated = unit or next(filter(is_known_unit, re.findall(r"[(（]([^()（）]+)[)）]", heading)), None)
    may_be_share = positive.max() <= 100 and stated in (None, "%")
    is_share = may_be_share and positive.max() >= _LEAST_PERCENT and bool(stated or _SHARE.search(heading))
    powers = _among_percentages(positive, is_share) if may_be_share else None
    if powers is None and not positive.index.get_level_values("year").hasnans and _may_be_steady(positive):
        powers = _along_the_years(positive, is_share)
    if powers is None or not powers.any():
        return values
    rows = (" ".join(str(key) for key in row if pd.notna(key)).strip() for row in powers.index[powers != 0])
    notify(
        "inputs",
        "{source}: {name} is in another unit for {rows}, and was multiplied by {factors}. "
        "To keep it, read the table as written.",
        source=source,
        name=str(values.name),
        rows=listing(rows, 6),
        factors=listing(f"{10.0**power:g}" for power in powers.unique() if power),
    )
    return values * 10.0 ** powers.reindex(values.index, fill_value=0)


def _has_two_scales(numbers: np.ndarray) -> bool:
    return len(numbers) > 1 and numbers.max() >= 50 * numbers.min()


def _may_be_steady(values: pd.Series) -> bool:
    """A quick look that spares most indicators the full one: whether most steps are small or leaps."""
    place, year = values.index.codes
    order = np.lexsort((np.argsort(np.argsort(values.index.levels[1]))[year], place))
    steps = np.abs(np.diff(np.log10(values.to_numpy()[order])))[np.diff(place[order]) == 0]
    return bool((steps > 1.5).any() and np.mean((steps < np.log10(_STEP) / 2) | (steps > 1.5)) >= 0.5)


def _among_percentages(values: pd.Series, is_share: bool) -> pd.Series | None:
    """0.37 among percentages that all lie near 37 is 37."""
    numbers = values.to_numpy()
    fractions = numbers[numbers < 1]
    percentages = numbers[numbers >= 1]
    low = percentages.min(initial=np.inf)
    high = percentages.max(initial=0)
    is_clear = len(percentages) >= (2 if is_share else max(len(fractions) + 1, 2)) and _LEAST_PERCENT <= low > high / 2
    if is_clear and not is_share and values.index.get_level_values("place").is_unique:
        is_clear &= len(percentages) > 2  # places differ more than years do
    fits = (100 * fractions >= low / _STEP) & (100 * fractions <= high * _STEP)
    return 2 * (values < 1) if is_clear and fits.all() else None


def _along_the_years(values: pd.Series, is_share: bool) -> pd.Series | None:
    """Each value's power of ten, where series that are otherwise steady leap."""
    logs = np.log10(values.unstack("year").sort_index(axis=1))
    steps = logs - logs.ffill(axis=1).shift(axis=1)
    leaps = steps.round().where(steps.abs() > 1.5)
    is_slip = leaps.abs().isin(_POWERS) & ((steps - leaps).abs() < np.log10(_STEP))
    ordinary = steps.abs().to_numpy()[(steps.notna() & leaps.isna()).to_numpy()]
    is_steady = np.median(ordinary) < np.log10(_STEP) / 2 if len(ordinary) else is_slip.any(axis=1).sum() > 1
    if not is_steady or is_slip.to_numpy().sum() < 0.8 * leaps.notna().to_numpy().sum():
        return None
    # A year in which every place leaps alike, as from 万平方米 to 平方米, also holds for places that begin later.
    is_shared = (is_slip | steps.isna()).all() & (leaps.min() == leaps.max()) & (is_slip.sum() > 1)
    shared = leaps.max().where(is_shared, 0).cumsum()
    trusted = (*_LONE_POWERS, 2) if is_share else _LONE_POWERS
    own = leaps.where(is_slip & leaps.abs().isin(trusted) & ~is_shared, 0).cumsum(axis=1)
    # Percentages keep their numbers. Otherwise most years do, and a place keeps those that are like the others'.
    usual = shared.max() if is_share or values.max() <= 100 else shared.value_counts(sort=False).idxmax()
    aligned = logs + (usual - shared)
    gaps = (aligned - (aligned.max(axis=None) if is_share else np.nanmedian(aligned))).abs().fillna(np.inf)
    kept = own.to_numpy()[np.arange(len(own)), gaps.to_numpy().argmin(axis=1)]
    return (own.rsub(kept, axis=0) + (usual - shared)).stack(future_stack=True).reindex(values.index)
