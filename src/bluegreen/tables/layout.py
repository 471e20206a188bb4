"""Finding the title, the header and the body of a sheet, and which of its columns hold numbers."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd

from bluegreen.errors import InputError
from bluegreen.names.headings import Role, means, names_places
from bluegreen.names.text import name_of, text_of
from bluegreen.tables.cells import HEAD_ROWS, Rows, Sheet
from bluegreen.tables.values import is_missing, readings, year_of


@dataclass(frozen=True, eq=False)
class Column:
    heading: tuple[str, ...]  # its header cells from the top down
    cells: pd.Series
    numbers: pd.Series  # NaN where the cell is a gap or text
    is_text: pd.Series

    @property
    def name(self) -> str:
        return " ".join(self.heading)

    @property
    def is_numeric(self) -> bool:
        return bool(self.numbers.count() >= self.is_text.sum())

    @cached_property
    def texts(self) -> pd.Series:
        codes, cells = pd.factorize(self.cells)
        return pd.Series(np.array([*map(name_of, cells), ""], object)[codes], self.cells.index, dtype=object)

    @property
    def holds_value(self) -> pd.Series:
        """Where there is a number, or a mistyped one that must not pass for a note."""
        mistyped = [
            cell for cell in self.cells[self.is_text].unique() if re.fullmatch(r"[-<>~]?\d[\w.,]{0,9}", text_of(cell))
        ]
        return self.numbers.notna() | self.cells.isin(mistyped) if mistyped else self.numbers.notna()


@dataclass(frozen=True)
class Layout:
    source: str
    titles: list[str]
    columns: list[Column]

    def stated(self, role: Role | Literal["place"]) -> str | None:
        """What a title line such as "地区：上海" or "Time period: 2021" states."""
        for title in self.titles:
            heading, _, value = title.replace("：", ":").partition(":")
            if value and (names_places(heading, qualified=False) if role == "place" else means(heading, role)):
                return value.strip()
        return None

    def checked(self, column: Column, rows: pd.Index) -> pd.Series:
        """A column's numbers in these rows. Stray text among them is an error, never a silent gap."""
        stray = column.is_text.loc[rows]
        if stray.any():
            row = stray.idxmax()
            raise InputError(
                f"{self.source}, row {row}: '{text_of(column.cells[row])}' under '{column.name}' is not a number. "
                "Correct it, or leave the cell empty."
            )
        return column.numbers.loc[rows]


def count_numbers(sheet: Sheet) -> int:
    return sum(bool(readings(cell)) for row in sheet.head[:HEAD_ROWS] for cell in row)


def find_layout(sheet: Sheet, decimal: str | None = None) -> Layout:
    width = max(map(len, sheet.head))
    head = [[*row, *[""] * (width - len(row))] for row in sheet.head[:HEAD_ROWS]]
    first_data = _first_data_row(head, sheet.name)
    texts = [[name_of(cell) for cell in row] for row in head[:first_data]]
    used = [index for index in range(width) if any(text_of(row[index]) for row in head[first_data:])]
    numeric = [index for index in used if any(readings(row[index]) for row in head[first_data:])]
    header = _header_rows(texts, used, numeric)
    if not header:
        raise InputError(f"{sheet.name} has no header above its numbers. Add a row that names the columns.")

    body = sheet.body(header[-1] + 1, parse_numbers=sheet.separator == "," and decimal != ",")
    if any(isinstance(cell, str) and "." not in (readings(cell) or ".") for cell in _distinct_text(body)):
        body = sheet.body(header[-1] + 1)  # decimal commas change the meaning of every point
    body = body[~_repeats(body, [texts[row] for row in header])]
    headings = _headings([texts[row] for row in header], numeric)
    columns = _read_columns(sheet, body, headings, decimal)
    titles = [" ".join(filter(None, row)) for row in texts[: header[0]] if any(row)]
    return Layout(sheet.name, titles, columns)


def _first_data_row(head: Rows, source: str) -> int:
    filled = [sum(bool(text_of(cell)) for cell in row) for row in head]
    numbers = [[index for index, cell in enumerate(row) if readings(cell)] for row in head]
    rows = [row for row, found in enumerate(numbers) if found]
    usual = np.median([filled[row] for row in rows]) if rows else 0
    for position, row in enumerate(rows):
        later = rows[position + 1 : position + 6]
        # A row of years heads the columns, unless it just begins a column of years.
        if all(year_of(head[row][index]) for index in numbers[row]) and later:
            nothing_above = max(filled[:row], default=0) < 2
            if nothing_above or not any(all(year_of(head[r][index]) for r in later) for index in numbers[row]):
                continue
        # A short line such as "Rows: 12" above a full header is part of the title.
        if max(filled[:row], default=0) >= usual or not any(
            filled[below] >= max(usual, filled[row] + 1) and all(year_of(head[below][i]) for i in numbers[below])
            for below in range(row + 1, min(row + 10, len(head)))
        ):
            return row
    raise InputError(f"{source} holds no numbers. Fill in the table, or name the sheet that has them.")


def _header_rows(texts: list[list[str]], used: list[int], numeric: list[int]) -> list[int]:
    """From the last row that names several columns, climb for as long as names are missing, repeated or in layers."""
    filled = [row for row, cells in enumerate(texts) if any(cells)]
    several = [row for row in filled if sum(not is_missing(cell) for cell in texts[row]) > 1]
    naming = [row for row in several if any(not is_missing(texts[row][index]) for index in numeric)]
    if not naming:
        # A lone heading comes first in the block of lines that touches the data.
        block = [row for row in filled if row == 0 or row - 1 not in filled]
        return filled[-1:] if len(used) == 1 or len(filled) == 1 else block[-1:]
    rows = [naming[-1]]
    for row in reversed([row for row in filled if row < naming[-1]]):
        names = {index: tuple(texts[taken][index] for taken in rows) for index in used}
        named = [names[index] for index in numeric]
        unclear = len(set(named)) < len(named) or not all(map(any, named))
        layered = all(texts[row][index] for index in used) or not any(names[used[0]])
        is_title = not any(texts[row][used[0] + 1 :])
        if is_title or not (unclear or (layered and row + 1 == rows[0])):
            break
        rows.insert(0, row)
    return rows


def _headings(header: list[list[str]], numeric: list[int]) -> list[tuple[str, ...]]:
    """A heading that spans columns is written only over the first. Its siblings to the right inherit it."""
    stacks = [list(stack) for stack in zip(*header, strict=True)]
    for left, index in pairwise(numeric):
        top = next((row for row, text in enumerate(stacks[index]) if text), 0)
        if stacks[left][top]:
            stacks[index][:top] = stacks[left][:top]
    return [tuple(dict.fromkeys(filter(None, stack))) for stack in stacks]


def _distinct_text(body: pd.DataFrame) -> list[Any]:
    return [
        cell for _, cells in body.select_dtypes(exclude="number").items() for cell in cells.unique() if "," in str(cell)
    ]


def _repeats(body: pd.DataFrame, header: list[list[str]]) -> pd.Series:
    """Rows that repeat a header row, as at the top of each printed page."""
    repeated = pd.Series(False, body.index)
    for texts in header:
        rows = body
        for index in [index for index, text in enumerate(texts) if text and index in body]:
            cells = rows[index]
            if rows is body and pd.api.types.is_numeric_dtype(cells) and not readings(texts[index]):
                rows = rows[:0]
            rows = rows[rows[index].isin([cell for cell in rows[index].unique() if name_of(cell) == texts[index]])]
        repeated[rows.index] = True
    return repeated


def _read_columns(
    sheet: Sheet, body: pd.DataFrame, headings: list[tuple[str, ...]], decimal: str | None
) -> list[Column]:
    distinct = {index: pd.factorize(cells) for index, cells in body.items() if cells.dtype.kind not in "if"}
    read = {index: [readings(cell) for cell in cells] for index, (_, cells) in distinct.items()}
    proven = {index: {next(iter(ways)) for ways in found if len(ways) == 1} for index, found in read.items()}
    everywhere = set().union(*proven.values())
    columns = []
    for index, cells in body.items():
        heading = headings[index] if index < len(headings) else ()
        if index not in distinct:
            columns.append(Column(heading, cells, cells.where(~np.isinf(cells)).astype(float), np.isinf(cells)))
            continue
        codes, uniques = distinct[index]
        mark = decimal or _decimal_mark(sheet, proven[index] or everywhere, uniques, read[index])
        numbers = np.array([*(ways.get(mark, np.nan) for ways in read[index]), np.nan])
        is_text = np.isnan(numbers)
        is_text[is_text] = [*(not is_missing(cell) for cell in uniques[is_text[:-1]]), False]
        columns.append(
            Column(heading, cells, pd.Series(numbers[codes], cells.index), pd.Series(is_text[codes], cells.index))
        )
    return [column for column in columns if column.heading or column.numbers.count() or column.is_text.any()]


def _decimal_mark(sheet: Sheet, proven: set[str], cells: Any, read: list[dict[str, float]]) -> str:
    """1,5 proves a decimal comma and 1.5 a point. 1,234 proves nothing, and then the separator must tell."""
    if len(proven) == 1:
        return next(iter(proven))
    doubtful = [text_of(cell) for cell, ways in zip(cells, read, strict=True) if len(set(ways.values())) > 1]
    if doubtful and (proven or sheet.separator == ";" or (sheet.separator == "\t" and "," in "".join(doubtful))):
        raise InputError(
            f"{sheet.name}: '{doubtful[0]}' could be a decimal or have a thousands mark. "
            "Say which mark is the decimal one (--decimal, or decimal in a study)."
        )
    return "."
