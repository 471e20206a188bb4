"""A sheet as a panel: a row for each place and year, and a column for each indicator."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.names.headings import means, names_places
from bluegreen.names.text import text_of, without_unit
from bluegreen.notes import notify
from bluegreen.tables.layout import Column, Layout
from bluegreen.tables.roles import Hints, Roles, find_roles
from bluegreen.tables.row_keys import row_keys, wider_places
from bluegreen.tables.stand_ins import is_stand_in
from bluegreen.tables.units import in_one_unit, is_known_unit


@dataclass(frozen=True)
class Panel:
    table: pd.DataFrame  # by (place, year)
    units: dict[str, str]  # of the indicators whose unit the sheet states
    wider: dict[str, dict[int, str]]  # the places that each place lies in, by level


def tidy(layout: Layout, hints: Hints) -> Panel:
    roles = find_roles(layout, hints)
    keys = row_keys(layout, roles, hints)
    is_wide = roles.year is not None and roles.indicator is None
    parts = []
    units: dict[str, str] = {}
    for column, stem, year in _data_columns(layout, roles):
        part = _keys_of(layout, roles, keys, stem, year)
        parts.append(part.assign(value=_values(layout, roles, column, part["indicator"], units)))
    if is_wide:
        numbers = pd.DataFrame({part["indicator"].iloc[0]: part["value"] for part in parts})
        table = _without_repeats(layout, pd.concat([keys, numbers], axis=1), ["place", "year"])
    else:
        table = _pivoted(layout, pd.concat(parts).astype({"year": "Int64"}))
    _say_what_was_taken(layout, roles, keys, units, hints)
    return Panel(table, units, wider_places(roles, keys))


def _data_columns(layout: Layout, roles: Roles) -> list[tuple[Column, str, int | None]]:
    """Where years or places run across, a column of their total is neither."""
    columns = list(zip(roles.data, roles.stems, roles.years, strict=True))
    runs_across = any(roles.years) or (roles.indicator is not None and roles.place is None and len(columns) > 2)
    totals = [column for column, stem, year in columns if runs_across and not year and means(stem, "total")]
    if totals:
        names = listing(column.name for column in totals)
        notify(
            "inputs", "{source}: these columns are not read as indicators: {names}.", source=layout.source, names=names
        )
    return [each for each in columns if each[0] not in totals]


def _keys_of(layout: Layout, roles: Roles, keys: pd.DataFrame, stem: str, year: int | None) -> pd.DataFrame:
    """The keys of one column's cells, with what its heading adds to those of the rows."""
    keys = keys.assign(year=year) if year else keys
    stems = {each for each, own in zip(roles.stems, roles.years, strict=True) if own or not means(each, "total")}
    if roles.indicator is None:
        return keys.assign(indicator=_indicator_name(layout, stem, len(roles.data) if roles.year else len(stems)))
    if stem and not means(stem, "value") and roles.place is None:
        return keys.assign(place=stem)  # indicators run down and places across
    if stem and not means(stem, "value") and len(stems) > 1:
        return keys.assign(indicator=keys["indicator"] + " " + stem)
    return keys


def _indicator_name(layout: Layout, name: str, count: int) -> str:
    """A sheet's only indicator may be named in its title."""
    if not name and count > 1:
        raise InputError(f"{layout.source} has a column of numbers without a heading. Name it, or delete it.")
    plain = next((title for title in layout.titles if not re.search("[:：]", title)), None)
    return name or " ".join(filter(None, (plain, layout.stated("indicator")))) or "value"


def _values(layout: Layout, roles: Roles, column: Column, indicators: pd.Series, units: dict[str, str]) -> pd.Series:
    """A column's numbers, each in the first unit of its indicator, which is added to `units`."""
    values = layout.checked(column, indicators.index)
    stating = _unit_column(layout, roles, column)
    if stating is None:
        is_percent = column.cells.dtype.kind not in "if" and column.cells.head(200).astype(str).str.contains("%").any()
        if is_percent and roles.indicator is None:
            units[indicators.iloc[0]] = "%"
        elif (unit := layout.stated("unit")) and is_known_unit(unit):
            units |= {name: unit for name in indicators.unique() if name == without_unit(name)}
        return values
    factors, own_units = in_one_unit(stating.texts[values.index], indicators, layout.source)
    if (factors != 1).any() and roles.indicator is None and len(set(roles.stems)) > len(roles.units):
        raise InputError(
            f"{layout.source} has different units under '{stating.name}', but several columns that they may be of. "
            "Put a column of units after each."
        )
    units |= own_units
    return values * factors.mask(is_stand_in(values.to_numpy()), 1)


def _unit_column(layout: Layout, roles: Roles, column: Column) -> Column | None:
    """The only one, or the one that follows this column."""
    if len(roles.units) == 1:
        return roles.units[0]
    following = layout.columns[layout.columns.index(column) + 1 :][:1]
    return next((each for each in following if each in roles.units), None)


def _pivoted(layout: Layout, long: pd.DataFrame) -> pd.DataFrame:
    """Rows and columns keep the sheet's order. pandas' own unsorted `unstack` misplaces values before version 3.1."""
    names = pd.Index(long["indicator"].unique())
    values = _without_repeats(layout, long.dropna(subset="value"), ["place", "year", "indicator"]).reset_index()
    rows = values.groupby(["place", "year"], sort=False, dropna=False).ngroup()
    cells = np.full((rows.nunique(), len(names)), np.nan)
    cells[rows, names.get_indexer(values["indicator"])] = values["value"]
    return pd.DataFrame(cells, pd.MultiIndex.from_frame(values[["place", "year"]].drop_duplicates()), names)


def _say_what_was_taken(layout: Layout, roles: Roles, keys: pd.DataFrame, units: dict[str, str], hints: Hints) -> None:
    """A table whose headings leave no doubt passes without a word, unless the user is looking at it."""
    is_plain = (roles.place is None or names_places(roles.place.name, qualified=False) or hints.place_column) and (
        roles.year is None or means(roles.year.name, "year")
    )
    if hints.is_shown or not is_plain:
        years = sorted({*keys["year"].dropna(), *filter(None, roles.years)})
        bracketed = filter(is_known_unit, re.findall(r"[(（]([^()（）]+)[)）]", " ".join(roles.stems)))
        notify(
            "inputs",
            "{source} is read so. Place: {place}. Year: {year}. Unit: {unit}.",
            source=layout.source,
            place=f"'{roles.place.name}'" if roles.place else listing(keys["place"].unique(), 3) or "-",
            year=f"'{roles.year.name}'" if roles.year else listing(years, 3) or "-",
            unit=listing(filter(None, dict.fromkeys([*units.values(), *bracketed])), 6) or layout.stated("unit") or "-",
        )
    unused = [column for column in roles.labels if hints.is_shown or column.numbers[roles.rows].count()]
    if unused:
        names = listing(column.name or "-" for column in unused)
        notify(
            "inputs", "{source}: these columns are not read as indicators: {names}.", source=layout.source, names=names
        )
    empty = [] if roles.place is None else roles.place.texts.drop(roles.rows)
    if hints.is_shown and (names := listing((text[:30] for text in empty if text), 6)):
        notify("inputs", "{source}: these rows hold no numbers: {names}.", source=layout.source, names=names)


def _without_repeats(layout: Layout, table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Index a table by its keys. A row may be repeated, but not contradicted."""
    if table.duplicated(keys).any():
        table = table.drop_duplicates()
        clash = table[table.duplicated(keys, keep=False)].sort_values(keys, kind="stable")
        if len(clash):
            what = listing(value for value in clash[keys].iloc[0] if text_of(value))
            raise InputError(
                f"{layout.source}: rows {clash.index[0]} and {clash.index[1]} give different values for {what}. "
                "Remove one, or name the column that tells them apart (--place-column, or place_column in a study)."
            )
    return table.set_index(keys)
