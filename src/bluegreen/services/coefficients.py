"""What each class does: by its role, unless the user's table says otherwise. The manual cites every default."""

import csv
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.geo.known_legends import Role
from bluegreen.geo.legend import Legend

if TYPE_CHECKING:
    from bluegreen.tables.reading import TableLike

SOILS = "ABCD"
SURFACE = ["surface_c"]
CURVE_NUMBERS = ["cn_a", "cn_b", "cn_c", "cn_d"]
YEARLY = ["rc_a", "rc_b", "rc_c", "rc_d"]
CARBON = ["carbon_kg_m2", "uptake_kg_m2"]
_RANGES = {
    "sealed": (0, 1),
    "surface_c": (-40, 40),
    **dict.fromkeys(CURVE_NUMBERS, (0, 100)),
    "storage_mm": (0, 20_000),
    **dict.fromkeys([*YEARLY, "sponge", "shade", "albedo", "green_area", "building_intensity"], (0, 1)),
    "kc": (0, 2),
    "carbon_kg_m2": (0, 200),
    "uptake_kg_m2": (-10, 10),
}
_ROOFS_APART_M = 5  # on finer cells, "built" is roofs alone
_BUILT_UP_SEALED = 0.85  # on coarser ones it has yards too, as TR-55's commercial district does
_MAY_BE_MIXED = ("built", "plants", "other", None)


@dataclass(frozen=True)
class Classes:
    """What is known of a map's classes."""

    legend: Legend  # names every class
    roles: Mapping[int, Role]
    sealed: Mapping[int, float]


@cache
def defaults() -> dict[str, dict[str, float]]:
    rows = csv.DictReader(files("bluegreen.services").joinpath("coefficients.csv").read_text("utf-8").splitlines())
    return {row.pop("role"): {name: float(text) for name, text in row.items()} for row in list(rows)}


def coefficients_of(classes: Classes, cell_m: float, table: "TableLike | None") -> pd.DataFrame:
    """A row for each class, by its value in order. What is not known is NaN."""
    given = {} if table is None else _read(table, classes.legend)
    rows = {}
    for value, name in sorted(classes.legend.names.items()):
        role = classes.roles.get(value)
        own = given.get(value, {})
        sealed = own.get("sealed", classes.sealed.get(value) if role in _MAY_BE_MIXED else None)
        if sealed is None and role == "built" and cell_m >= _ROOFS_APART_M:
            sealed = _BUILT_UP_SEALED
        # Curve numbers of the user's own mean what they say, as they do in InVEST.
        no_storage = {"storage_mm": 0.0} if own.keys() & CURVE_NUMBERS else {}
        rows[value] = {"class": name, "role": role or "unknown", **_by_role(role, sealed), **no_storage, **own}
    found = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=["class", "role", *_RANGES])
    return found.rename_axis("code").astype(dict.fromkeys(_RANGES, float))


def _by_role(role: Role | None, sealed: float | None) -> dict[str, float]:
    """A class that is partly sealed is lawn for the rest, as in TR-55's urban districts."""
    by_role = defaults()
    if sealed is None:
        return {"sealed": float(role in ("built", "roads")), **by_role.get(role or "", {})}
    mixed = {name: sealed * value + (1 - sealed) * by_role["plants"][name] for name, value in by_role["built"].items()}
    return mixed | {"sealed": sealed, "green_area": float(role == "plants")}


def _read(table: "TableLike", legend: Legend) -> dict[int, dict[str, float]]:
    """A table may list classes that the map lacks, by their numbers."""
    from bluegreen.names.text import text_of
    from bluegreen.tables.records import number_in, read_records

    fields = {"class": ["lucode", "类别", "地类"], **{name: [] for name in _RANGES}}
    source, records = read_records(table, fields, unused=_is_for_another_model)
    given: dict[int, dict[str, float]] = {}
    for row, record in records:
        place = f"{source}, row {row}"
        if "class" not in record:
            raise InputError(f"{place} names no class. Give its name or number.")
        value = legend.value(text_of(record.pop("class")), f"{place}: the map")
        if value in given:
            raise InputError(f"{place} repeats the class {legend.name(value)}. Keep one row for each.")
        given[value] = {name: number_in(record, name, place) for name in record}
        for name, number in given[value].items():
            low, high = _RANGES[name]
            if not low <= number <= high or math.isnan(number):
                raise InputError(f"{place}: {name} is {number:g}. Give a number from {low} to {high}.")
    if not any(own for value, own in given.items() if value in legend.names):
        classes = listing(legend.names.values())
        raise InputError(f"{source} gives no coefficient for any class of the map ({classes}). Check its rows.")
    return given


def _is_for_another_model(heading: str) -> bool:
    """Columns of InVEST's tables, and of the table that bluegreen writes."""
    return heading.casefold().startswith(("emc_", "urban_nature", "is_connected", "code", "role"))
