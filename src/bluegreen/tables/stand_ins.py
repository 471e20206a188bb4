"""Numbers that stand for no data, such as -9999."""

import numpy as np
import pandas as pd

from bluegreen.errors import listing
from bluegreen.notes import notify

_LIMITS = (-(2.0**31), 1 - 2.0**31, 2.0**31 - 1, 2.0**32 - 1)  # of the types that programs store counts in
_SHORT_LIMITS = (-32768, -32767, 32767, 65535)
_NINES = [nines for digits in range(3, 8) for nines in (10**digits - 1, 10**digits - 0.1, 10**digits - 0.01)]
_CODES = np.array([*_NINES, *np.negative(_NINES), -99, -99.9, -99.99, *_SHORT_LIMITS])
_HUGE = 1e30  # beyond any measurement
_FAR_BEYOND = 10  # times the largest other value. An income of 9999 among others of 8000 is an income


def is_stand_in(values: np.ndarray, real_up_to: float = 0) -> np.ndarray:
    """For one indicator's values. A code counts only where it is out of keeping with the rest.

    Counts of people vary so much that for them no code from 0 to `real_up_to` is.
    """
    is_limit = np.isin(values, _LIMITS) | (np.abs(values) > _HUGE)
    is_code = np.isin(values, _CODES) & ((values < 0) | (values > real_up_to))
    if not is_code.any():
        return is_limit
    others = values[np.isfinite(values) & ~is_code & ~is_limit]
    if not len(others):
        return is_limit | (is_code & (values <= -999))
    is_far = np.abs(values) > _FAR_BEYOND * np.abs(others).max()
    return is_limit | (
        is_code & (is_far | ((values < -100) & (others.min() >= 0)) | ((values < 0) & (others.min() > 0)))
    )


def without_stand_ins(table: pd.DataFrame, source: str, real_up_to: float = 0) -> pd.DataFrame:
    for name, values in table.select_dtypes(float).items():
        if (is_gap := is_stand_in(values.to_numpy(), real_up_to)).any():
            codes = listing(f"{value:.10g}" for value in values[is_gap].unique())
            notify("inputs", "In {source}, {value} stands for no data.", source=f"{source} ({name})", value=codes)
            table = table.copy()
            table[name] = values.mask(is_gap)
    return table
