"""What each class does: by its role, unless the user's table says otherwise. The manual cites every default."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import pandas as pd

from bluegreen.geo.known_legends import Role
from bluegreen.geo.legend import Legend

if TYPE_CHECKING:
    from bluegreen.tables.reading import TableLike

SOILS = "ABCD"
SURFACE = ["surface_c"]
CURVE_NUMBERS = ["cn_a", "cn_b", "cn_c", "cn_d"]
YEARLY = ["rc_a", "rc_b", "rc_c", "rc_d"]
CARBON = ["carbon_kg_m2", "uptake_kg_m2"]
RANGES = {
    "sealed": (0, 1),
    "surface_c": (-40, 40),
    **dict.fromkeys(CURVE_NUMBERS, (0, 100)),
    "as_paving": (0, 1),  # the share that runs off as paving does, beside the rest with its curve numbers
    "storage_mm": (0, 20_000),
    **dict.fromkeys([*YEARLY, "sponge", "shade", "albedo", "green_area", "building_intensity"], (0, 1)),
    "kc": (0, 2),
    "carbon_kg_m2": (0, 200),
    "uptake_kg_m2": (-10, 10),
}
_ROOFS_APART_M = 5  # on finer cells, "built" is roofs alone
_BUILT_UP_SEALED = 0.85  # on coarser ones it has yards too, as TR-55's commercial district does
_INTERCEPTED = 0.15  # of the rain on a crown. It is a round figure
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
    given: dict[int, dict[str, float]] = {}
    given_roles: dict[int, Role] = {}
    if table is not None:
        from bluegreen.services.coefficient_table import read_coefficients

        given, given_roles = read_coefficients(table, classes.legend)
    roles = {**classes.roles, **given_roles}
    rows = {}
    for value, name in sorted(classes.legend.names.items()):
        role = roles.get(value)
        own = given.get(value, {})
        sealed = own.get("sealed", classes.sealed.get(value) if role in _MAY_BE_MIXED else None)
        if sealed is None and role == "built" and cell_m >= _ROOFS_APART_M:
            sealed = _BUILT_UP_SEALED
        # Curve numbers of the user's own mean what they say, as they do in InVEST.
        as_given = {"as_paving": 0.0, "storage_mm": 0.0} if own.keys() & CURVE_NUMBERS else {}
        # Once the trees are known, no other class is canopy.
        no_canopy = dict.fromkeys(CARBON, 0.0) if "trees" in roles.values() else {}
        rows[value] = {
            "class": name,
            "role": role or "unknown",
            **no_canopy,
            **_by_role(role, sealed),
            **_by_name(name.casefold()),
            **as_given,
            **own,
        }
    found = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=["class", "role", *RANGES])
    return found.rename_axis("code").astype(dict.fromkeys(RANGES, float))


def _by_name(name: str) -> dict[str, float]:
    """For the classes that a design adds to a map."""
    by_role = defaults()
    if name in ("rain garden", "雨水花园"):
        return {column: by_role["water"][column] for column in ("storage_mm", *YEARLY, "sponge")}
    if name == "trees over paving":
        paved = 1 - _INTERCEPTED
        return {"as_paving": paved} | {column: paved * by_role["roads"][column] for column in (*YEARLY, "sponge")}
    return {}


def _by_role(role: Role | None, sealed: float | None) -> dict[str, float]:
    """A class that is partly sealed is lawn for the rest, as in TR-55's urban districts.

    Its two parts run off apart. A mean of their curve numbers would let a suburb swallow a small storm whole.
    """
    by_role = defaults()
    if sealed is None:
        return {"sealed": float(role in ("built", "roads")), "as_paving": 0.0, **by_role.get(role or "", {})}
    mixed = {name: sealed * value + (1 - sealed) * by_role["plants"][name] for name, value in by_role["built"].items()}
    lawn = {name: by_role["plants"][name] for name in CURVE_NUMBERS}
    return mixed | lawn | {"sealed": sealed, "as_paving": sealed, "green_area": float(role == "plants")}
