"""Sheets of settings, whose headings are known beforehand and whose cells are mostly words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bluegreen.errors import InputError, listing, suggestion
from bluegreen.names.headings import means
from bluegreen.names.text import key_of, text_of
from bluegreen.notes import notify
from bluegreen.tables.cells import Sheet, read_sheets
from bluegreen.tables.reading import TableLike, describe
from bluegreen.tables.values import is_missing, readings

Record = dict[str, Any]


@dataclass(frozen=True)
class Records:
    sheet: Sheet
    header: int  # its row, from 0
    columns: dict[int, str]  # each headed one's field, which is empty where it is not known
    records: list[tuple[int, Record]]  # with their rows, from 1


def read_records(
    source: TableLike,
    fields: Mapping[str, Sequence[str]],
    sheet: str | None = None,
    unused: Callable[[str], bool] | None = None,
) -> tuple[str, list[tuple[int, Record]]]:
    """The sheet's name, and each row's number and filled cells.

    `fields` lists other spellings; the first is required. `unused` tells the headings that need no remark.
    """
    found = find_records(source, fields, sheet, unused)
    return found.sheet.name, found.records


def find_records(
    source: TableLike,
    fields: Mapping[str, Sequence[str]],
    sheet: str | None = None,
    unused: Callable[[str], bool] | None = None,
) -> Records:
    field_of = {key_of(spelling): field for field, spellings in fields.items() for spelling in (field, *spellings)}
    required = next(iter(fields))
    sheets = [Sheet.of_frame(source)] if isinstance(source, pd.DataFrame) else read_sheets(source, sheet).values()
    headers = [
        (found, row, {column: field_of.get(key_of(cell), "") for column, cell in enumerate(cells) if text_of(cell)})
        for found in sheets
        for row, cells in enumerate(found.head[:20])
    ]
    headers = [header for header in headers if required in header[2].values()]
    if not headers:
        raise InputError(f"{describe(source)} has no column headed '{required}'. The headings are: {listing(fields)}.")
    found, row, columns = max(headers, key=lambda header: sum(map(bool, header[2].values())))
    for heading in (text_of(found.head[row][column]) for column, field in columns.items() if not field):
        if unused and unused(heading):
            continue
        if (hint := suggestion(heading, fields)).startswith("Did"):
            raise InputError(f"{found.name} has a column '{heading}', which is not known. {hint}")
        if not means(heading, "remark"):
            notify("inputs", "{source}: the column '{name}' is not used.", source=found.name, name=heading)
    records = []
    for number, cells in found.body(row + 1).iterrows():
        filled = {field: cells.get(column) for column, field in columns.items() if field}
        # A lone dash is a gap everywhere except as a direction.
        record = {
            field: cell for field, cell in filled.items() if not is_missing(cell) or (field, cell) == ("direction", "-")
        }
        for field, cell in record.items():
            # As in tables of data, a point is surely decimal only where semicolons do not separate the cells.
            if len(set(readings(cell).values())) > 1 and ("," in cell or found.separator == ";"):
                raise InputError(
                    f"{found.name}, row {number}: {field} is '{cell}', which can be read two ways. "
                    "Leave out a thousands mark, or end a decimal with one more 0."
                )
        is_note = len(record) == 1 and (":" in text_of(record.get(required)) or "：" in text_of(record.get(required)))
        if record and not is_note and field_of.get(key_of(record.get(required))) != required:
            records.append((number, record))
    return Records(found, row, columns, records)


def number_in(record: Record, key: str, place: str) -> float:
    if not (values := readings(record[key])):
        raise InputError(f"{place}: {key} is '{text_of(record[key])}', which is not a number. Correct it.")
    return next(iter(values.values()))
