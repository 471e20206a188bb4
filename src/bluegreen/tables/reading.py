"""The one table reader of the product."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from bluegreen.errors import InputError, listing, require_choice, require_used, suggestion
from bluegreen.files import PathLike
from bluegreen.names.headings import halves, means, names_places
from bluegreen.names.places import grouped, match_places
from bluegreen.names.text import key_of, match_name
from bluegreen.notes import notify
from bluegreen.outputs.checks import check_output
from bluegreen.tables.cells import WORKBOOKS, Sheet, read_sheets
from bluegreen.tables.layout import Layout, count_numbers, find_layout
from bluegreen.tables.roles import Hints
from bluegreen.tables.slips import without_slips
from bluegreen.tables.stand_ins import without_stand_ins
from bluegreen.tables.tidy import Panel, tidy
from bluegreen.tables.totals import says_total, sum_of_the_rest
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
    encoding: str | None = None,
    as_written: bool = False,
    out: PathLike | None = None,
) -> pd.DataFrame:
    """Read a table in any usual layout.

    Args:
        source: A CSV, TSV, xlsx, xls or ods file, or a data frame.
        sheet: The sheet of a workbook to read. None takes the one with the numbers.
        place: Keep this place, or name the table's only one. None keeps all.
        columns: The indicators to keep. Empty keeps all.
        place_column: The column that names the places. None looks for it.
        year: The year of a table that states none. None adds no year.
        rows: With years across, whether the rows are "places" or "indicators". None infers it.
        decimal: The decimal mark, "." or ",", where the file leaves it open. None infers it.
        encoding: A text file's encoding, such as "gbk", if its names come out garbled. None infers it.
        as_written: Take no number for a gap, for the sum of the other places or for a slip of unit.
        out: The .csv, .tsv or .xlsx to write. None writes nothing.

    Returns:
        The table as `place, year, indicator, value`, without its gaps.
    """
    if out is not None:
        check_output(out, source, TABLE_SUFFIXES)
    require_sheets(sheet, [source])
    hints = Hints(place, place_column, year, rows, as_written=as_written, is_shown=True)
    panel = read_panel(source, hints, sheet=sheet, columns=columns, decimal=decimal, encoding=encoding).table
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
    encoding: str | None = None,
) -> Panel:
    """The same table with a row for each (place, year) and a column for each indicator. A mapping renames `columns`."""
    hints = hints or Hints()
    name = describe(source)
    if hints.rows is not None:
        require_choice("kind of row", hints.rows, ("places", "indicators"))
    panel = tidy(find_layout(_data_sheet(source, sheet, encoding), _checked_mark(decimal)), hints)
    table = _one_spelling(panel.table, name)
    units = panel.units
    if columns:
        wanted = columns if isinstance(columns, Mapping) else {column: column for column in columns}
        headings = {new: find_column(old, table.columns, name) for new, old in wanted.items()}
        table = pd.DataFrame({new: table[old] for new, old in headings.items()})
        units = {new: units[old] for new, old in headings.items() if old in units}
    if not hints.as_written:
        table = _without_sum(without_stand_ins(table, name), hints, name)
        table = pd.DataFrame(
            {heading: without_slips(values, units.get(heading), name) for heading, values in table.items()}
        )
    if hints.place:
        places = table.index.unique("place")
        if (found := match_places([hints.place], places).get(hints.place)) is None:
            raise InputError(f"{name} has no place '{hints.place}'. {suggestion(hints.place, places)}")
        table = table.loc[[found]]
    if len(empty := table.columns[table.count() == 0]):
        notify("inputs", "{source} has no values for {names}.", source=name, names=listing(empty))
    return Panel(table, units, panel.wider)


def require_sheets(sheet: str | None, sources: Sequence[object]) -> None:
    books = [each for each in sources if isinstance(each, str | os.PathLike) and Path(each).suffix.lower() in WORKBOOKS]
    require_used("a sheet's name", sheet, "a workbook", books)


def find_column(name: str, columns: Sequence[str], source: str) -> str:
    """The column that a name means. Whole words of a bilingual or long heading will do, if only one has them."""
    if (found := match_name(name, columns)) is not None:
        return found
    containing = [column for column in columns if _has_words(column, name)]
    if len(containing) == 1 and (all(halves(containing[0])) or len(containing[0].split()) > 3):
        notify("inputs", "'{name}' is taken to mean the column '{column}'.", name=name, column=containing[0])
        return containing[0]
    hint = f"It could be: {listing(containing)}." if containing else suggestion(name, columns)
    raise InputError(f"{source} has no column '{name}'. {hint}")


def _has_words(heading: str, name: str) -> bool:
    """Chinese has no spaces, so there any part is a word."""
    words = {key_of(word) for part in heading.split() for word in (part, *re.findall(r"[A-Za-z0-9.]+", part))}
    return all(key_of(word) in (words if word.isascii() else key_of(heading)) for word in name.split())


def read_layout(source: TableLike) -> Layout:
    """A table's columns, for a reader that knows what they mean."""
    return find_layout(_data_sheet(source, None, None))


def read_frame(source: TableLike, *, sheet: str | None = None, decimal: str | None = None) -> pd.DataFrame:
    """A table's own rows and columns, with numbers as floats and everything else as text."""
    require_sheets(sheet, [source])
    layout = find_layout(_data_sheet(source, sheet, None), _checked_mark(decimal))
    numeric = [column for column in layout.columns if column.is_numeric]
    has_number = pd.concat([column.holds_value for column in numeric], axis=1).any(axis=1)
    is_total = says_total(layout.columns[0])
    for column in layout.columns:
        if names_places(column.name) or means(column.name, "year"):
            is_total |= says_total(column, "all places")
    if len(totals := has_number.index[has_number & is_total]):
        notify("inputs", "{source}: totals are left out (row {rows}).", source=layout.source, rows=listing(totals))
    rows = has_number.index[has_number & ~is_total]
    named = [column for column in layout.columns if column.heading]
    for name, count in Counter(column.name for column in named).items():
        if count > 1:
            raise InputError(f"{layout.source} has {count} columns headed '{name}'. Give each its own name.")
    table = pd.DataFrame({c.name: layout.checked(c, rows) if c.is_numeric else c.texts.loc[rows] for c in named})
    return without_stand_ins(table, layout.source)


def _without_sum(table: pd.DataFrame, hints: Hints, source: str) -> pd.DataFrame:
    total = sum_of_the_rest(table)
    if total is None or match_places([total], [*hints.wanted, hints.place or ""]):
        return table
    notify(
        "inputs",
        "{source}: {place} is the sum of the other places, and is left out. To keep it, read the table as written.",
        source=source,
        place=total,
    )
    return table.drop(index=total, level="place")


def _checked_mark(decimal: str | None) -> str | None:
    if decimal is not None:
        require_choice("decimal mark", decimal, ".,")
    return decimal


def _data_sheet(source: TableLike, sheet: str | None, encoding: str | None) -> Sheet:
    """Without a name, the sheet that plainly has the numbers."""
    if isinstance(source, pd.DataFrame):
        return Sheet.of_frame(source)
    sheets = read_sheets(source, sheet, encoding)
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
    spelling: dict[str, str] = {}
    for first, *others in grouped(places.unique()).values():
        if others and years[places.isin([first, *others])].is_unique:
            spelling |= dict.fromkeys(others, first)
    if spelling:
        changed = listing(f"'{name}' = '{kept}'" for name, kept in spelling.items())
        notify("inputs", "{source} spells a place in two ways, taken as one: {names}.", source=source, names=changed)
        panel = panel.rename(index=spelling, level="place")
        places = panel.index.get_level_values("place")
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
