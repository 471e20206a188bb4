"""Tables out, as CSV or a workbook. Users' text never becomes a formula."""

import datetime
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.outputs.writer import staged, write_text

if TYPE_CHECKING:
    from xlsxwriter import Workbook

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_FORMULA = re.compile(r"^(?=[=@\t\r]|[+-](?![\d.]*$))")
_SHEET_ROWS = 1_048_575  # Excel's limit, less the heading


def write_table(table: pd.DataFrame, path: PathLike) -> None:
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        write_workbook({"table": table}, path)
        return
    guarded = table.rename(columns=as_text_cell)
    for name in guarded.select_dtypes(exclude=["number", "bool"]):
        guarded[name] = guarded[name].astype(object).map(as_text_cell)
    text = guarded.to_csv(index=False, sep="\t" if suffix == ".tsv" else ",", float_format="%.12g", lineterminator="\n")
    # Without the mark, Excel reads Chinese in a CSV file as gibberish.
    write_text(path, text if text.isascii() else "\ufeff" + text)


def as_text_cell(value: object) -> object:
    """A leading apostrophe is how spreadsheets mark text. The table reader takes it off again."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_workbook(
    sheets: Mapping[str, pd.DataFrame], path: PathLike, hints: Mapping[str, str] | None = None, as_text: bool = False
) -> None:
    """A sheet for each table. `hints` explain columns by name. `as_text` keeps a typed 1/3 from being a date."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    for name, table in sheets.items():
        if len(table) > _SHEET_ROWS:
            raise InputError(f"The table '{name}' has {len(table):,} rows, too many for {path}. Write CSV instead.")
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True, "remove_timezone": True}
    try:
        with staged(path) as draft, xlsxwriter.Workbook(draft, options) as book:
            for name, table in sheets.items():
                _write_sheet(book, name, table, hints or {}, as_text)
    except FileCreateError as error:
        raise error.args[0] from error


def _write_sheet(book: "Workbook", name: str, table: pd.DataFrame, hints: Mapping[str, str], as_text: bool) -> None:
    sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", name)[:31])
    heading = book.add_format({"bold": True, "bg_color": "#DDEBE4", "bottom": 1, "text_wrap": True, "valign": "top"})
    day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
    for index, (title, column) in enumerate(table.items()):
        sheet.write_string(0, index, str(title), heading)
        if title in hints:
            sheet.write_comment(0, index, hints[title], {"x_scale": 2})
        is_decimal = pd.api.types.is_float_dtype(column)
        number_format = "@" if as_text else _number_format(column)
        widest = max(map(_width, [title, *([] if is_decimal else column.head(200))]))
        sheet.set_column(index, index, min(max(widest + 3, 11), 70), book.add_format({"num_format": number_format}))
        for row, value in zip(column.notna().to_numpy().nonzero()[0] + 1, column.dropna().tolist(), strict=True):
            if isinstance(value, datetime.date):
                sheet.write_datetime(row, index, value, day if _is_day(value) else moment)
            elif isinstance(value, int | float | np.number) and math.isfinite(value):
                sheet.write(row, index, value)
            else:
                sheet.write_string(row, index, str(value))
    sheet.freeze_panes(1, 1)
    if len(table) > 20:
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)


def _number_format(column: pd.Series) -> str:
    if not pd.api.types.is_float_dtype(column):
        return "General"
    return "0.0000" if column.notna().any() and column.abs().median() < 1 else "#,##0.00"


def _is_day(date: datetime.date) -> bool:
    return not isinstance(date, datetime.datetime) or date.time() == datetime.time()


def _width(value: object) -> int:
    return sum(1 if character.isascii() else 2 for character in str(value))
