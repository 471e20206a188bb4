"""A file as a sheet of cells, before anything is made of them."""

import csv
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from bluegreen.errors import InputError, suggestion
from bluegreen.files import PathLike, existing_file, read_text

MAX_CELLS = 50_000_000
MAX_BYTES = 1_000_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
READ_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS)
HEAD_ROWS = 200  # within which titles and headings are sought
Rows = list[list[Any]]


@dataclass(frozen=True)
class Sheet:
    """A text file keeps its text and only its first rows, so that pandas can parse the rest at speed."""

    name: str
    head: Rows
    text: str | None = None
    separator: str = ""
    frame: pd.DataFrame | None = None
    tab: str = ""  # of a workbook

    @classmethod
    def of_frame(cls, table: pd.DataFrame) -> "Sheet":
        has_labels = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
        table = table.reset_index(drop=not has_labels)
        top = table.head(HEAD_ROWS).astype(object)
        head = [list(table.columns), *top.where(top.notna(), "").to_numpy().tolist()]
        cells = table.set_axis(range(table.shape[1]), axis=1)
        numeric = cells.select_dtypes("number").columns
        return cls("The table", head, frame=cells.astype(dict.fromkeys(numeric, float)))

    def body(self, first_row: int = 0, *, parse_numbers: bool = False) -> pd.DataFrame:
        """The cells from a row on, indexed by their row numbers as a spreadsheet shows them. Empty cells are NaN."""
        if self.frame is not None:
            cells = (
                self.frame[first_row - 1 :].reset_index(drop=True)
                if first_row
                else pd.DataFrame([self.head[0], *self.frame.to_numpy(object)])
            )
        elif self.text is None or len(self.head) < HEAD_ROWS:
            rows = self.head[first_row:]
            width = max(map(len, rows), default=0)
            cells = pd.DataFrame([[*row, *[None] * (width - len(row))] for row in rows], dtype=object)
            cells = cells.mask(cells == "")
        else:
            try:
                cells = pd.read_csv(
                    io.StringIO(self.text),
                    sep=self.separator,
                    names=range(max(map(len, self.head)) + 1),
                    index_col=False,
                    skiprows=first_row,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    dtype=None if parse_numbers else object,
                    keep_default_na=False,
                    na_values=["", "NA"] if parse_numbers else [""],
                    low_memory=False,
                )
            except pd.errors.ParserError as error:
                raise InputError(f"{self.name} has a broken row ({error}). Check its quotes and separators.") from error
        return cells.set_axis(cells.index + first_row + 1)


def read_sheets(path: PathLike, sheet: str | None = None, encoding: str | None = None) -> dict[str, Sheet]:
    """Every sheet that holds something, by name, or just the one asked for."""
    file = existing_file(path)
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6:,} MB, the limit for a table. Split it.")
    sheets = _workbook(file, sheet) if file.suffix.lower() in WORKBOOKS else {file.stem: _text_sheet(file, encoding)}
    filled = {name: found for name, found in sheets.items() if any(cell != "" for row in found.head for cell in row)}
    if not filled:
        raise InputError(f"{path} has no cells filled in. Add the table, and save it.")
    return filled


def _text_sheet(path: Path, encoding: str | None) -> Sheet:
    text = read_text(path, encoding).rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"{path} is not a text table. Save it as CSV or xlsx, under the matching name.")
    stated = re.match(r'"?sep=(.)"?\r?\n', text, re.IGNORECASE)
    text = "\n" + text[stated.end() :] if stated else text
    start = text[:2_000_000]
    try:
        parsed = {mark: _split(start, mark) for mark in (stated[1] if stated else "\t;|,")}
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as a table ({error}). Check its quotes.") from error
    separator = max(parsed, key=lambda mark: _regularity(parsed[mark]))
    head = parsed[separator] if len(start) == len(text) else _split(text, separator)
    if max(map(len, head), default=0) * text.count("\n") > MAX_CELLS:
        raise _too_large(path)
    return Sheet(str(path), head, text, separator)


def _split(text: str, separator: str) -> Rows:
    return list(
        islice(csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True), HEAD_ROWS)
    )


def _regularity(rows: Rows) -> float:
    """The true separator gives the most rows of one length. Commas lose ties, as they also mark decimals."""
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    return max(lengths.values(), default=0) + lengths.total()


def _workbook(path: Path, wanted: str | None) -> dict[str, Sheet]:
    import python_calamine as calamine

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise _too_large(path)
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        names = [name for name in book.sheet_names if wanted is None or name.casefold().strip() == wanted.casefold()]
        if not names:
            raise InputError(f"{path} has no sheet '{wanted}'. {suggestion(wanted, book.sheet_names)}")
        hidden = {meta.name for meta in book.sheets_metadata if meta.visible != calamine.SheetVisibleEnum.Visible}
        rows = {}
        for name in names:
            if wanted or name not in hidden:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MAX_CELLS:
                    raise _too_large(path)
                rows[name] = sheet.to_python(skip_empty_area=False)
        _restore_percentages(path, rows)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        if isinstance(error, calamine.PasswordError) or "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
            raise InputError(f"{path} is encrypted. Open it with its password, and save a copy without one.") from error
        raise InputError(f"{path} cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from error
    return {
        name: Sheet(f"{path} (sheet {name})" if len(rows) > 1 else str(path), rows[name], tab=name) for name in rows
    }


def _restore_percentages(path: Path, sheets: dict[str, Rows]) -> None:
    """Excel stores a typed 15% as 0.15. It must read as 15, like the same table saved as CSV."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    if not re.search(rb'<xf [^>]*numFmtId="(9|10)"|formatCode="[^"]*0%', styles):
        return
    import openpyxl

    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        for name, rows in sheets.items():
            for values, cells in zip(rows, book[name].iter_rows(min_row=1, min_col=1), strict=False):
                for column, cell in enumerate(cells[: len(values)]):
                    if isinstance(values[column], float) and "0%" in (cell.number_format or ""):
                        values[column] = round(values[column] * 100, 12)


def _too_large(path: Path) -> InputError:
    return InputError(f"{path} has over {MAX_CELLS:,} cells or unpacks to over 1 GB, the limits for a table. Split it.")


def filled_down(texts: pd.Series) -> pd.Series:
    """An empty cell is a merged one."""
    return texts.mask(texts == "").ffill().where(lambda filled: filled.notna(), "")
