"""The legends of published land-cover products, and how a map is known to follow one."""

import csv
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, cast

from bluegreen.geo.legend import Colour, Legend

Role = Literal["water", "trees", "plants", "wetland", "crops", "built", "roads", "bare", "other"]
LegendName = Literal["worldcover", "esri", "dynamic-world", "clcd", "nlcd", "corine"]

TITLES = {
    "worldcover": "ESA WorldCover",
    "esri": "Esri Land Cover",
    "dynamic-world": "Dynamic World",
    "clcd": "CLCD",
    "nlcd": "NLCD",
    "corine": "CORINE",
}
_TOLD_BY_NUMBERS = ("worldcover", "nlcd", "corine")  # the others count up from 0 or 1, as any map may
_LEAST_CLASSES = 3  # fewer could fit a legend by chance
_COLOUR_TOLERANCE = 6  # of 255; editions of one product round their colours differently
_FIRST_CORINE_CODE = 111  # its rasters may number the same classes from 1 instead


@dataclass(frozen=True)
class KnownClass:
    role: Role
    colour: Colour
    names: dict[str, str]  # by language
    sealed: float | None  # of a class that mixes paving with gardens: the middle of the range that defines it


@dataclass(frozen=True)
class KnownLegend:
    title: str
    classes: dict[int, KnownClass]

    def values_of(self, *roles: Role) -> set[int]:
        return {value for value, known in self.classes.items() if known.role in roles}


@cache
def published() -> dict[str, KnownLegend]:
    legends = {name: KnownLegend(title, {}) for name, title in TITLES.items()}
    text = files("bluegreen.geo").joinpath("legends.csv").read_text("utf-8")
    for row in csv.DictReader(text.splitlines()):
        red, green, blue = bytes.fromhex(row["colour"])
        names = {"en": row["en"], "zh": row["zh"]}
        sealed = float(row["sealed"]) if row["sealed"] else None
        known = KnownClass(cast(Role, row["role"]), (red, green, blue), names, sealed)
        legends[row["legend"]].classes[int(row["value"])] = known
    return legends


def legend_named(name: str, values: Collection[int]) -> KnownLegend:
    """CORINE's polygons have three-digit codes, and its rasters number the same classes from 1."""
    legend = published()[name]
    if name == "corine" and min(values, default=0) < _FIRST_CORINE_CODE and not legend.classes.keys() & set(values):
        return KnownLegend(legend.title, dict(enumerate(legend.classes.values(), start=1)))
    return legend


def recognise(found: Legend, blue: Collection[int]) -> KnownLegend | None:
    """The legend whose colours the map has, or whose numbers it has if its `blue` classes are that legend's water.

    Numbers alone are not enough: GlobeLand30 shares them with WorldCover, and China's CNLUCC with NLCD. It is only a
    guess, so it is given for just those classes that have no name of their own.
    """
    legend = _likely_legend(found.names, found.colours, blue)
    if legend is None:
        return None
    named = {value for value, name in found.names.items() if name != str(value)}
    return KnownLegend(legend.title, {value: known for value, known in legend.classes.items() if value not in named})


def _likely_legend(values: Collection[int], colours: Mapping[int, Colour], blue: Collection[int]) -> KnownLegend | None:
    if len(values) < _LEAST_CLASSES:
        return None
    for name in published():
        legend = legend_named(name, values)
        if not legend.classes.keys() >= set(values):
            continue
        if all(_is_same_colour(colours.get(value), legend.classes[value].colour) for value in values):
            return legend
        is_distinctive = name in _TOLD_BY_NUMBERS and legend is published()[name]
        has_its_water = not legend.values_of("water").isdisjoint(blue)
        if is_distinctive and has_its_water and legend.values_of("water", "wetland") >= set(blue):
            return legend
    return None


def _is_same_colour(found: Colour | None, expected: Colour) -> bool:
    return found is not None and all(abs(a - b) <= _COLOUR_TOLERANCE for a, b in zip(found, expected, strict=True))
