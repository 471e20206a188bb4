"""Which columns of a sheet say the place, the indicator and the unit, and which hold the numbers."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from bluegreen.errors import InputError, suggestion
from bluegreen.names.headings import means, names_places, place_level
from bluegreen.names.places import match_places
from bluegreen.names.text import match_name
from bluegreen.tables.layout import Column, Layout
from bluegreen.tables.values import year_of
from bluegreen.tables.years import year_column, years_across


@dataclass(frozen=True)
class Hints:
    """What a user can say where a sheet does not."""

    place: str | None = None
    place_column: str | None = None
    year: int | None = None
    rows: str | None = None  # "places" or "indicators", when years run across
    likely_rows: str | None = None  # the same, but only if the sheet gives no sign
    as_written: bool = False  # take no value for a gap, a total or a slip of unit
    wanted: Collection[str] = ()  # places that are kept although they sum others up
    is_shown: bool = False  # the user is looking at the table itself, so say all that was taken


@dataclass(frozen=True)
class Roles:
    place: Column | None
    year: Column | None
    indicator: Column | None
    units: list[Column]
    labels: list[Column]  # any others that hold no numbers to read
    data: list[Column]
    stems: list[str]  # each data column's heading without its year
    years: Sequence[int | None]  # and that year
    rows: pd.Index  # those with a number. Notes and section headings have none


def find_roles(layout: Layout, hints: Hints) -> Roles:
    chosen = _column_named(layout, hints.place_column) if hints.place_column else None
    year = year_column([column for column in layout.columns if column is not chosen])
    others = [column for column in layout.columns if column is not year]
    labels = [column for column in others if column is chosen or _is_label(column, others)]
    data = [column for column in others if column not in labels]
    if not any(column.numbers.count() for column in data):
        raise InputError(f"{layout.source} has no column of numbers besides its labels. Fill in the indicators.")
    for name, count in Counter(column.name for column in data).items():
        if count > 1 and name:
            raise InputError(f"{layout.source} has {count} columns headed '{name}'. Give each its own name.")
    has_number = pd.concat([column.holds_value for column in data], axis=1).any(axis=1)
    rows = has_number.index[has_number | _has_mistyped_number(data, year)]
    stems, years = ([column.name for column in data], [None] * len(data)) if year else years_across(data)
    units = [column for column in labels if column is not chosen and _holds_units(column)]
    labels = [column for column in labels if column not in units]
    indicator = _indicator_column(layout, [column for column in labels if column is not chosen], units, stems, hints)
    labels = [column for column in labels if column is not indicator]
    place = chosen or _place_column(labels, rows, hints, by_year=year is not None)
    labels = [column for column in labels if column is not place]
    return Roles(place, year, indicator, units, labels, data, stems, years, rows)


def _has_mistyped_number(data: list[Column], year: Column | None) -> pd.Series:
    """Rows that are no notes, although all they hold is a word or two with a number, such as "about 15"."""
    found = pd.Series(False, data[0].cells.index)
    for column in data:
        if column.is_text.any():
            found |= column.is_text & column.texts.str.fullmatch(r"(?i)[^\d(（]{0,8}\d[\d.,]*\D{0,8}|-?inf\w*")
    if year is not None and found.any():
        found &= year.cells[found].map(year_of).reindex(found.index).notna()
    return found


def _column_named(layout: Layout, name: str) -> Column:
    by_name = {column.name: column for column in layout.columns}
    if (found := match_name(name, by_name)) is None:
        raise InputError(f"{layout.source} has no column '{name}'. {suggestion(name, by_name)}")
    return by_name[found]


def _holds_units(column: Column) -> bool:
    """Under "units", numbers are dwellings. 单位 may also head organisations."""
    if not means(column.name, "unit") or column.numbers.count() > column.is_text.sum():
        return False
    return bool(column.texts.str.contains("(?:[局院所司校厂处会站队委办厅部]|中心|[大中小]学)$").mean() < 0.25)


def _is_label(column: Column, columns: list[Column]) -> bool:
    """Text is a label. Numbers are one only if both their heading and their values say so."""
    if not column.is_numeric or _holds_units(column):
        return True
    numbers = column.numbers.dropna()
    if numbers.empty:
        return names_places(column.name) or means(column.name, "remark")
    if not (numbers % 1 == 0).all():
        return False
    if means(column.name, "code") or column.name == "place":
        return True
    if means(column.name, "row") or not column.heading:
        steps = numbers.diff().dropna()
        is_first = column is columns[0] and bool(column.heading) and column.name not in ("NO", "index")
        return is_first or (
            steps.isin([0, 1]).all() and numbers.iloc[0] in (0, 1) and (column is columns[0] or steps.any())
        )
    # To the right of the names, "parks" and "towns" are counts.
    comes_first = not any(names_places(other.name) and not other.is_numeric for other in columns)
    return names_places(column.name, qualified=False) and (
        column is columns[0] or (comes_first and column is columns[1])
    )


def _indicator_column(
    layout: Layout, labels: list[Column], units: list[Column], stems: list[str], hints: Hints
) -> Column | None:
    texts = [column for column in labels if not column.is_numeric]
    named = next((column for column in texts if means(column.name, "indicator")), None)
    if hints.rows == "places" or not texts:
        return None
    if named is not None or hints.rows == "indicators":
        return named or texts[-1]
    unplaced = [c for c in texts if not (names_places(c.name) or means(c.name, "remark") or means(c.name, "code"))]
    if any(stems) or len(stems) == 1:
        is_long = len(stems) == 1 and means(stems[0], "value") and (len(texts) > 1 or hints.place_column)
        return unplaced[-1] if is_long and unplaced else None
    # Years run across, and only the rows can say what is measured.
    if not unplaced or layout.stated("indicator"):
        return None
    has_units = units or unplaced[-1].texts.str.contains(r"[)）]$").mean() > 0.5
    has_place = any(names_places(column.name) for column in texts) or hints.place_column or layout.stated("place")
    if has_place or has_units or hints.likely_rows == "indicators":
        return unplaced[-1]
    raise InputError(
        f"{layout.source} has years across, but does not say whether its rows are places or indicators. "
        "Head the first column 'place' or 'indicator', or give --rows (rows in a study)."
    )


def _place_column(labels: list[Column], rows: pd.Index, hints: Hints, by_year: bool) -> Column | None:
    """The finest label that tells the rows apart, with names preferred to codes. Remarks are no places."""
    texts = {column: column.texts.loc[rows] for column in labels if not means(column.name, "remark")}
    if hints.place and (holding := [c for c, names in texts.items() if match_places([hints.place], names.unique())]):
        return max(holding, key=lambda column: place_level(column.name) or 0)
    levels = {column: level for column in texts if (level := place_level(column.name)) is not None}
    finest = max((level for column, level in levels.items() if (texts[column] != "").any()), default=0)
    distinct = {
        column: names.nunique()
        for column, names in texts.items()
        if levels.get(column, finest) >= finest
        and (names_places(column.name) or _may_name_places(column, names, labels, by_year))
    }

    def is_fine(column: Column) -> bool:
        # Codes tell namesakes apart, so there are more of them than of names.
        rivals = [
            count / (2 if other.is_numeric or means(other.name, "code") else 1) for other, count in distinct.items()
        ]
        return distinct[column] >= 0.9 * max(rivals)

    def merit(column: Column) -> tuple[bool, ...]:
        return (
            means(column.name, "code") or bool(texts[column].str.fullmatch(r"[A-Z]{2,}[A-Z\d_]*|").all()),
            column.is_numeric,
            not names_places(column.name),
            not means(column.name, "name"),
        )

    return min(filter(is_fine, distinct), key=merit, default=None)


def _may_name_places(column: Column, names: pd.Series, labels: list[Column], by_year: bool) -> bool:
    counts_rows = by_year and names.is_unique and column.is_numeric and not means(column.name, "code")
    return not counts_rows and (column is labels[0] or bool(column.heading and (names != "").mean() > 0.5))
