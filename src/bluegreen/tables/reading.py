"""The one table reader of the product."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TypeAlias

import pandas as pd

from bluegreen.errors import InputError, listing, require_choice, suggestion
from bluegreen.files import PathLike, check_output
from bluegreen.notes import notify
from bluegreen.tables.cells import Sheet, read_sheets
from bluegreen.tables.layout import count_numbers, find_layout
from bluegreen.tables.tidy import Hints, means, tidy
from bluegreen.tables.values import key_of, match_name, name_of
from bluegreen.tables.writing import TABLE_SUFFIXES, write_table

TableLike: TypeAlias = PathLike | pd.DataFrame


def describe(source: TableLike) -> str:
    return "The table" if isinstance(source, pd.DataFrame) else str(source)


def read_table(
    source: TableLike,
    *,
    sheet: str | None = None,
    place: str | None = None,
    columns: Sequence[str] = (),
    place_column: str | None = None,
    year: int | None = None,
    rows: str | None = None,
    decimal: str | None = None,
    out: PathLike | None = None,
) -> pd.DataFrame:
    """A table in any usual layout as `place, year, indicator, value`, without its gaps.

    `place` and `columns` pick from the table. `place_column`, `year`, `rows` ("places" or "indicators") and `decimal`
    settle what the file itself leaves open.
    """
    if out is not None:
        check_output(out, [source], TABLE_SUFFIXES)
    panel = read_panel(source, Hints(place, place_column, year, rows), sheet=sheet, columns=columns, decimal=decimal)
    long = panel.rename_axis(columns="indicator").stack(future_stack=True).dropna().rename("value").reset_index()
    if out is not None:
        write_table(long, out)
    return long


def read_panel(
    source: TableLike,
    hints: Hints | None = None,
    *,
    sheet: str | None = None,
    columns: Sequence[str] | Mapping[str, str] = (),
    decimal: str | None = None,
) -> pd.DataFrame:
    """The same table with a row for each (place, year) and a column for each indicator. A mapping renames `columns`."""
    hints, name = hints or Hints(), describe(source)
    if hints.rows is not None:
        require_choice("kind of row", hints.rows, ("places", "indicators"))
    panel = _one_spelling(tidy(find_layout(_data_sheet(source, sheet), _checked_mark(decimal)), hints), name)
    if hints.place:
        places = panel.index.unique("place")
        if (found := match_name(hints.place, places) or match_name(hints.place + "市", places)) is None:
            raise InputError(f"{name} has no place '{hints.place}'. {suggestion(hints.place, places)}")
        panel = panel.loc[[found]]
    if columns:
        wanted = columns if isinstance(columns, Mapping) else {column: column for column in columns}
        picked = {new: panel[find_column(old, panel.columns, name)] for new, old in wanted.items()}
        panel = pd.DataFrame(picked)
    if len(empty := panel.columns[panel.count() == 0]):
        notify("inputs", "{source} has no values for {names}.", source=name, names=listing(empty))
    return panel


def find_column(name: str, columns: Sequence[str], source: str) -> str:
    """The column that a name means. A part of a long bilingual heading will do, if only one has it."""
    parts = [key_of(part) for part in name.split()]
    containing = [column for column in columns if all(part in key_of(column) for part in parts)]
    found = match_name(name, columns) or (
        containing[0] if len(containing) == 1 and len(key_of(containing[0])) > 20 else None
    )
    if found is None:
        hint = f"It could be: {listing(containing)}." if len(containing) > 1 else suggestion(name, columns)
        raise InputError(f"{source} has no column '{name}'. {hint}")
    return found


def read_frame(source: TableLike, *, sheet: str | None = None, decimal: str | None = None) -> pd.DataFrame:
    """A table's own rows and columns, with numbers as floats and everything else as text."""
    layout = find_layout(_data_sheet(source, sheet), _checked_mark(decimal))
    numeric = [column for column in layout.columns if column.is_numeric]
    has_number = pd.concat([column.holds_value for column in numeric], axis=1).any(axis=1)
    first = layout.columns[0]
    totals = first.cells.isin([cell for cell in first.cells[first.is_text].unique() if means(cell, "total")])
    rows = has_number.index[has_number & ~totals]
    named = [column for column in layout.columns if column.heading]
    for name, count in Counter(column.name for column in named).items():
        if count > 1:
            raise InputError(f"{layout.source} has {count} columns headed '{name}'. Give each its own name.")
    return pd.DataFrame(
        {c.name: layout.checked(c, rows) if c.is_numeric else c.cells.loc[rows].map(name_of) for c in named}
    )


def _checked_mark(decimal: str | None) -> str | None:
    if decimal is not None:
        require_choice("decimal mark", decimal, ".,")
    return decimal


def _data_sheet(source: TableLike, sheet: str | None) -> Sheet:
    """Without a name, the sheet that plainly has the numbers."""
    if isinstance(source, pd.DataFrame):
        return Sheet.of_frame(source)
    sheets = read_sheets(source, sheet)
    if len(sheets) == 1:
        return next(iter(sheets.values()))
    counts = Counter({name: count_numbers(found) for name, found in sheets.items()})
    (best, most), (_, second) = counts.most_common(2)
    if second > max(most / 4, 3):
        raise InputError(
            f"{source} has numbers on the sheets {listing(+counts)}. Name one (--sheet, or sheet in a study)."
        )
    return sheets[best]


def _one_spelling(panel: pd.DataFrame, source: str) -> pd.DataFrame:
    """Names that differ only in case or punctuation are one place. Likely pairs beyond that are pointed out."""
    places, years = (panel.index.get_level_values(level) for level in ("place", "year"))
    first_spelling: dict[str, str] = {}
    spelling = {name: first_spelling.setdefault(key_of(name), name) for name in places.unique()}
    merged = pd.MultiIndex.from_arrays([places.map(spelling), years]) if len(first_spelling) < len(spelling) else None
    if merged is not None and merged.is_unique:
        changed = listing(f"'{name}' = '{kept}'" for name, kept in spelling.items() if name != kept)
        notify("inputs", "{source} spells a place in two ways, taken as one: {names}.", source=source, names=changed)
        panel, places = panel.set_axis(merged), merged.get_level_values("place")
    counts = places.value_counts()
    partial = counts.index[counts < years.nunique()][:300]
    years_of = {name: set(years[places == name]) for name in partial}
    for one, other in combinations(sorted(partial), 2):
        if one and other.startswith(one) and not years_of[one] & years_of[other]:
            notify(
                "inputs",
                "{source}: '{one}' and '{other}' never share a year and may be one place. They are kept apart.",
                source=source,
                one=one,
                other=other,
            )
    return panel
