"""The units that a table states."""

import re
import unicodedata

import pandas as pd

from bluegreen.errors import InputError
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


def is_known_unit(text: str) -> bool:
    return _parsed(text)[0].partition("/")[0] in {kind for kind, _ in _UNITS.values()}


def factor_between(unit: str, target: str, name: str, source: str) -> float:
    """What a value in `unit` is multiplied by to be in `target`."""
    kind, size = _parsed(unit)
    target_kind, target_size = _parsed(target)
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


def _parsed(unit: str) -> tuple[str, float]:
    """A unit that is not known is a kind of its own, so that 万千瓦 still converts to 千瓦."""
    text = re.sub(r"[\s.,()^]", "", unicodedata.normalize("NFKC", unit).casefold())
    if text not in _UNITS and "/" in text:
        (top, size), (bottom, per) = map(_parsed, text.split("/", 1))
        return f"{top}/{bottom}", size / per
    size = 1.0
    while text.removesuffix("s") not in _UNITS and (multiple := _MULTIPLE.match(text)):
        size *= _MULTIPLES[multiple[1]] if multiple[1] else float(multiple[2])
        text = text[multiple.end() :]
    kind, own_size = _UNITS.get(text.removesuffix("s"), (text, 1.0))
    return kind, size * own_size
