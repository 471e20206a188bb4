"""Units that a table states, and slips of unit that it does not."""

import re
import unicodedata

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.notes import notify

# Each unit's kind, and its size in the first of that kind.
_UNITS = {
    **dict.fromkeys(("m2", "sqm", "squaremetre", "squaremeter", "平方米", "平米"), ("area", 1.0)),
    **dict.fromkeys(("ha", "hm2", "hectare", "公顷"), ("area", 1e4)),
    **dict.fromkeys(("km2", "sqkm", "squarekilometre", "squarekilometer", "平方公里", "平方千米"), ("area", 1e6)),
    "亩": ("area", 1e4 / 15),
    "acre": ("area", 4046.8564224),
    **dict.fromkeys(("m", "metre", "meter", "米"), ("length", 1.0)),
    **dict.fromkeys(("km", "kilometre", "kilometer", "公里", "千米"), ("length", 1e3)),
    **dict.fromkeys(("cm", "厘米"), ("length", 1e-2)),
    **dict.fromkeys(("mm", "毫米"), ("length", 1e-3)),
    **dict.fromkeys(("m3", "cum", "立方米"), ("volume", 1.0)),
    **dict.fromkeys(("kg", "千克", "公斤"), ("mass", 1.0)),
    **dict.fromkeys(("t", "tonne", "吨"), ("mass", 1e3)),
    **dict.fromkeys(("μg/m3", "ug/m3", "微克/立方米"), ("concentration", 1.0)),
    **dict.fromkeys(("mg/m3", "毫克/立方米"), ("concentration", 1e3)),
    **dict.fromkeys(("%", "percent", "百分比"), ("share", 1.0)),
    **dict.fromkeys(("fraction", "ratio", "share"), ("share", 100.0)),
    "‰": ("share", 0.1),
    **dict.fromkeys(("person", "people", "人"), ("people", 1.0)),
    **dict.fromkeys(("yuan", "cny", "rmb", "元"), ("yuan", 1.0)),
}
_MULTIPLES = {"十": 1e1, "百": 1e2, "千": 1e3, "万": 1e4, "亿": 1e8, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_MULTIPLE = re.compile(rf"({'|'.join(_MULTIPLES)})s?(?:of)?|(10+)(?!\d)")
_POWERS = (2, 3, 4, 6, 8)  # percent, thousand, 万, million and 亿
_STEADY = np.log10(1.3)  # a step from one date to the next that a series takes by itself


def factor_between(unit: str, target: str, name: str, source: str) -> float:
    """What a value in `unit` is multiplied by to be in `target`."""
    (kind, size), (target_kind, target_size) = _parsed(unit), _parsed(target)
    if kind != target_kind:
        raise InputError(
            f"{source} gives '{name}' both in {target} and in {unit}, which cannot be converted. Give it in one unit."
        )
    if size != target_size:
        notify(
            "inputs",
            "{source}: values of {name} in {unit} were converted to {target}.",
            source=source,
            name=name,
            unit=unit,
            target=target,
        )
    return size / target_size


def in_one_unit(units: pd.Series, indicators: pd.Series, source: str) -> tuple[pd.Series, dict[str, str]]:
    """Each row's factor to its indicator's first unit, and those units. An empty cell is a merged one."""
    stated = units.mask(units == "").groupby(indicators).ffill()
    targets = stated.groupby(indicators).first().dropna().to_dict()
    factors = pd.Series(1.0, units.index)
    for (name, unit), rows in stated.dropna().groupby([indicators, stated]).groups.items():
        factors[rows] = factor_between(unit, targets[name], name, source)
    return factors, targets


def without_slips(values: pd.Series, source: str) -> pd.Series:
    """One indicator by (place, year), where a steady series that leaps by a power of ten has changed its unit."""
    positive = values[values > 0]
    if not len(positive) or positive.max() < 50 * positive.min() or values.index.get_level_values("year").hasnans:
        return values
    table = positive.unstack("year").sort_index(axis=1)
    logs = np.log10(table)
    steps = logs - logs.ffill(axis=1).shift(axis=1)
    is_leap = steps.abs() > 1.5
    is_slip = is_leap & steps.abs().round().isin(_POWERS) & ((steps - steps.round()).abs() < _STEADY)
    ordinary = steps.abs().to_numpy()[(steps.notna() & ~is_leap).to_numpy()]
    slips = int(is_slip.sum().sum())
    is_steady = np.median(ordinary) < _STEADY / 2 if len(ordinary) else is_slip.any(axis=1).sum() > 1
    if not is_steady or slips == 0 or slips < 0.8 * is_leap.sum().sum():
        return values
    powers = _fraction_powers(table, is_leap, is_slip)
    powers = powers if powers.any(axis=None) else _year_powers(steps, is_slip)
    if not powers.any(axis=None):
        return values
    notify(
        "inputs",
        "{source}: {name} changes its unit in {years}, and was converted by a factor of {factors}. "
        "To keep it, read the table as written.",
        source=source,
        name=str(values.name),
        years=listing(powers.columns[powers.any()], 6),
        factors=listing(f"{10.0**power:g}" for power in np.unique(powers) if power),
    )
    return values * 10.0 ** powers.stack(future_stack=True).reindex(values.index).fillna(0)


def _fraction_powers(table: pd.DataFrame, is_leap: pd.DataFrame, is_slip: pd.DataFrame) -> pd.DataFrame:
    """0.37 among percentages such as 35 and 36 is 37."""
    is_mixed = is_slip.any(axis=1) & (is_leap == is_slip).all(axis=1)
    is_percent = table.max(axis=1).between(1, 100, inclusive="right") & (table.max(axis=1) < 1000 * table.min(axis=1))
    return 2 * (table < 1).mul(is_mixed & is_percent, axis=0).astype(int)


def _year_powers(steps: pd.DataFrame, is_slip: pd.DataFrame) -> pd.DataFrame:
    """A year in which every place leaps alike, as from 万平方米 to 平方米. Most years keep their numbers."""
    leaps = steps.round()
    is_shared = (is_slip | steps.isna()).all() & (leaps.min() == leaps.max())
    # One place by itself is trusted only for the commonest slips, since a hundredfold step may be real.
    is_sure = (is_slip.sum() > 1) | ((len(steps) == 1) & leaps.abs().max().isin((3, 4)))
    powers = leaps.max().where(is_shared & is_sure, 0).cumsum()
    usual = powers.value_counts(sort=False).idxmax()
    return pd.DataFrame(np.tile(usual - powers, (len(steps), 1)), steps.index, steps.columns)


def _parsed(unit: str) -> tuple[str, float]:
    """A unit that is not known is a kind of its own, so that 万千瓦 still converts to 千瓦."""
    text = re.sub(r"[\s.,()^]", "", unicodedata.normalize("NFKC", unit).casefold())
    size = 1.0
    while text.removesuffix("s") not in _UNITS and (multiple := _MULTIPLE.match(text)):
        size *= _MULTIPLES[multiple[1]] if multiple[1] else float(multiple[2])
        text = text[multiple.end() :]
    kind, own_size = _UNITS.get(text.removesuffix("s"), (text, 1.0))
    return kind, size * own_size
