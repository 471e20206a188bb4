"""The years of a sheet: down a column, across its headings, or in its title."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from bluegreen.errors import InputError
from bluegreen.names.headings import means, names_places
from bluegreen.names.text import key_of, text_of
from bluegreen.tables.layout import Column, Layout
from bluegreen.tables.values import YEAR_IN_TEXT, year_of

_LIKELY_YEARS = (1950, 2050)  # for a column whose heading does not say that it holds years


def year_column(columns: list[Column]) -> Column | None:
    named = [column for column in columns if means(column.name, "year")]
    # "Time" may be minutes of walking, but a column called "year" must hold years.
    named = [column for column in named if _share_of_years(column) > 0.5 or key_of(column.name) in ("year", "年份")]
    if named:
        return max(named, key=_share_of_years)
    if sum(any(map(year_of, column.heading)) for column in columns) > 1:
        return None
    first_numbers = next((index for index, column in enumerate(columns) if column.is_numeric), 0)
    return next((column for column in columns[: first_numbers + 1] if _runs_like_years(column, columns)), None)


def _share_of_years(column: Column) -> float:
    cells = column.cells.dropna().head(200)
    return float(np.mean([year_of(cell) is not None for cell in cells])) if len(cells) else 0.0


def _runs_like_years(column: Column, columns: list[Column]) -> bool:
    """A rainfall of 1935 looks like a year. Years also tell a place's rows apart, or are the same in all."""
    if _share_of_years(column) <= 0.75:
        return False
    if not column.is_numeric or not column.heading:
        return True
    years = column.numbers.dropna()
    steps = years.diff().dropna()
    if not years.between(*_LIKELY_YEARS).all() or names_places(column.name):
        return False
    labels = [other.texts[years.index] for other in columns if not other.is_numeric]
    if not labels or all(label.nunique() == 1 for label in labels):
        return bool(len(steps) and ((steps > 0).all() or (steps < 0).all()) and steps.abs().max() <= 10)
    return bool(years.nunique() <= len(years) / 2)


def title_year(layout: Layout) -> int | None:
    years = set(YEAR_IN_TEXT.findall(layout.stated("year") or " ".join(layout.titles[:1])))
    is_export_date = any(re.search(r"\d{4}[-/.]\d|\d[-/.]\d{4}", title) for title in layout.titles[:1])
    return int(years.pop()) if len(years) == 1 and not is_export_date else None


def years_down(layout: Layout, column: Column, rows: pd.Index) -> pd.Series:
    cells = column.cells.loc[rows].ffill()
    years = {
        cell: year_of(cell) or year_of(re.sub(r"[,. '’\xa0\u202f]", "", text_of(cell)))
        for cell in cells.dropna().unique()
    }
    for cell, year in years.items():
        if year is None:
            raise InputError(
                f"{layout.source}, row {(cells == cell).idxmax()}: '{text_of(cell)}' under '{column.name}' is not a "
                "year. Write it with four digits."
            )
    return cells.map(years).astype("Int64")


def years_across(data: list[Column]) -> tuple[list[str], list[int | None]]:
    """Take the year out of each heading. One inside a name counts if the name recurs, or if it ends the name."""
    splits: list[tuple[str, int | None, bool]] = []
    for column in data:
        whole = [part for part in column.heading if year_of(part)]
        found = list(YEAR_IN_TEXT.finditer(column.name))
        if whole:
            splits.append((" ".join(part for part in column.heading if part not in whole), year_of(whole[-1]), True))
        elif found:
            before = column.name[: found[-1].start()]
            after = column.name[found[-1].end() :].removeprefix("年")
            stem = " ".join(f"{before} {after}".replace("( )", "").split()).strip("_-,: ")
            splits.append((stem, int(found[-1][0]), not after))
        else:
            splits.append((column.name, None, True))
    recurring = Counter(key_of(stem) for stem, _, _ in splits)
    spelling = {key_of(stem): stem for stem, _, _ in reversed(splits)}
    pairs = [
        (spelling[key_of(stem)], year) if sure or recurring[key_of(stem)] > 1 else (column.name, None)
        for column, (stem, year, sure) in zip(data, splits, strict=True)
    ]
    return [stem for stem, _ in pairs], [year for _, year in pairs]
