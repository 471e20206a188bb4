"""A sheet as the page shows it: some rows and columns, in the reader's words."""

import numpy as np
import pandas as pd

from bluegreen.report.blocks import Sheet, Table
from bluegreen.report.glossary import ROLES
from bluegreen.report.results import Results

_MOST_ROWS = 120  # the rest are read better in the workbook
_OUR_COLUMNS = (
    "model",
    "scheme",
    "method",
    "direction",
    "bounds",
    "chosen",
    "test",
    "class",
    "group",
    "verdict",
    "basis",
    "kind",
    "unit",
    "part",
)


def page_table(results: Results, sheet: Sheet) -> Table | None:
    """A column that says nothing is left out."""
    say = results.say
    rows = sheet.rows if sheet.page_rows is None else sheet.page_rows
    if rows.empty or not sheet.columns:
        return None
    columns = [column for column in sheet.columns if column in rows and rows[column].replace("", None).notna().any()]
    shown = rows[columns][:_MOST_ROWS]
    if "place" in shown and (rows["place"] == results.place).all():
        shown = shown.drop(columns="place")
    is_number = [pd.api.types.is_float_dtype(column) for _, column in shown.items()]
    cells = [_cells(results, str(heading), column) for heading, column in shown.items()]
    footnote = ""
    if len(shown) < len(rows):
        footnote = say(
            "The first {shown} of {count:,} rows. All are in tables/{name}.csv.",
            shown=len(shown),
            count=len(rows),
            name=sheet.name,
        )
    headings = list(map(say.heading, shown))
    lines = list(zip(*cells, strict=True))
    return Table(sheet.caption, headings, lines, is_number, sheet.is_open, footnote, f"tables/{sheet.name}.csv")


def _cells(results: Results, heading: str, column: pd.Series) -> list[str]:
    if heading in ("lqci", "lqci_after"):
        return ["" if pd.isna(value) else f"{results.shown(value):z.1f}" for value in column]
    if pd.api.types.is_float_dtype(column):
        return _numbers(column.to_numpy(float))
    texts = ["" if pd.isna(value) else str(value) for value in column]
    if heading in ("plan", "criterion", "missing", "reason", "remedy"):
        return list(map(results.say.plan if heading == "plan" else results.say, texts))
    if heading == "role":
        return [results.say(ROLES[role]) for role in texts]
    if heading in ("indicator", "input", "other"):
        return list(map(results.indicator, texts))
    return list(map(results.say.word, texts)) if heading in _OUR_COLUMNS or column.dtype == bool else texts


def _numbers(values: np.ndarray) -> list[str]:
    """About three figures, with the same decimals down a column unless its sizes differ widely."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    typical = np.median(sizes) if len(sizes) else 1.0
    is_mixed = len(sizes) and sizes.max() > 300 * typical

    def text(value: float) -> str:
        size = max(abs(value) if is_mixed else typical, 0.01)
        return f"{value:z,.{int(np.clip(2 - np.floor(np.log10(size)), 0, 3))}f}"

    return [text(value) if np.isfinite(value) else "" for value in values]
