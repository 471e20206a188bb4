"""Some cells of a user's sheet changed, and all the others kept."""

import csv
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from bluegreen.tables.cells import WORKBOOKS, Sheet
from bluegreen.tables.writing import as_text_cell

Cells = Mapping[tuple[int, int], object]  # by row and column, from 0. None empties a cell


def can_be_changed(path: Path) -> bool:
    """Saving a workbook would lose its formulas' values, its drawings and its merged names."""
    if path.suffix.lower() not in WORKBOOKS:
        return True
    if path.suffix.lower() != ".xlsx":
        return False
    with zipfile.ZipFile(path) as book:
        names = book.namelist()
        sheets = b"".join(book.read(name) for name in names if name.startswith("xl/worksheets/sheet"))
    has_drawings = any(name.startswith(("xl/drawings/drawing", "xl/pivot")) for name in names)
    return not (has_drawings or b"</f>" in sheets or b"<mergeCell " in sheets)


def write_changed(sheet: Sheet, cells: Cells, path: Path) -> None:
    """A workbook at `path` is the sheet's own. Any other file gets the whole sheet as text."""
    if path.suffix.lower() == ".xlsx":
        _change_workbook(path, sheet.tab, cells)
        return
    if sheet.text is None:
        rows = [list(map(as_text_cell, row)) for row in sheet.head]
    else:
        rows = [[*row] for row in csv.reader(io.StringIO(sheet.text, newline=""), delimiter=sheet.separator)]
    for (row, column), value in cells.items():
        rows += [[] for _ in range(row + 1 - len(rows))]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = as_text_cell(value)
    write_rows(rows, path, sheet.separator or ",")


def write_rows(rows: list[list[object]], path: Path, separator: str = ",") -> None:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([list(map(_text, row)) for row in rows])
    # Without the mark, Excel reads Chinese as gibberish.
    path.write_bytes(text.getvalue().encode("utf-8-sig"))


def _text(cell: object) -> object:
    if not isinstance(cell, float):
        return cell
    text = "" if pd.isna(cell) else f"{cell:.12g}"
    # With three decimals, it could be read as thousands.
    return f"{text}0" if text[-4:-3] == "." else text


def _change_workbook(path: Path, tab: str, cells: Cells) -> None:
    import openpyxl

    book = openpyxl.load_workbook(path, rich_text=True)
    for (row, column), value in cells.items():
        cell = book[tab].cell(row + 1, column + 1)
        cell.value = value
        if isinstance(value, str):
            cell.data_type = "s"  # and never a formula
        elif "%" in cell.number_format:
            cell.number_format = "General"
    book.save(path)
