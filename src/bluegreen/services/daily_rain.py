"""A gauge's record of daily rain."""

import re

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.names.headings import means
from bluegreen.notes import notify
from bluegreen.tables.layout import Column, Layout
from bluegreen.tables.reading import TableLike, describe, read_layout
from bluegreen.tables.stand_ins import is_stand_in
from bluegreen.tables.totals import says_total

_RAIN = re.compile(r"rain|precip|prcp|^rr\b|^mm$|niederschlag|降水|雨", re.IGNORECASE)
_INCHES = re.compile(r"\b(in|inch|inches)\b\W*$", re.IGNORECASE)
_TENTHS = re.compile(r"0[.,]1 ?(mm|毫米)", re.IGNORECASE)
_CALENDAR = re.compile(r"^(date|day|month|mon|time|日期|日|月|月份)$", re.IGNORECASE)
_TRACE = r"(?i)t|tr|trace|微量"
_TRACE_CODE = 32_700  # in China's station records
_MOST_MM = 2000  # more than any day has had
_WETTEST_MM = 4000  # a year, which few cities pass
_GUIDE_YEARS = 30
_DAYS = 365.25
_FEWEST_WET_DAYS = 10


def read_daily_rain(source: TableLike) -> tuple[np.ndarray, float]:
    """The days' millimetres, and the mean of a year."""
    name = describe(source)
    layout = read_layout(source)
    column = _rain_column(layout)
    heading = column.name
    rows = column.cells.index[~says_total(layout.columns[0])]
    is_trace = column.texts[rows].str.fullmatch(_TRACE)
    numbers = layout.checked(column, rows[~is_trace]).replace(_TRACE_CODE, 0)
    days = numbers.reindex(rows).mask(is_trace, 0).dropna()
    days = days[~is_stand_in(days.to_numpy(float), _MOST_MM * 10)]
    if len(odd := days[(days < 0) | (days * _unit_mm(heading) > _MOST_MM)]):
        raise InputError(
            f"{name}, row {odd.index[0]}: {odd.iloc[0]:g} is no day's rain. Empty the cells of such codes."
        )
    days_mm = days.to_numpy(float) * _unit_mm(heading)
    years = _years(layout, days.index, days_mm, name)
    if np.count_nonzero(days_mm > 2) < _FEWEST_WET_DAYS or years < 0.95:
        raise InputError(f"{name} has under a year of daily rain, or few wet days. Give a longer record, in mm.")
    per_year_mm = float(days_mm.sum() / years)
    if per_year_mm > _WETTEST_MM and not re.search("mm|毫米", heading, re.IGNORECASE):
        raise InputError(
            f"{name} gives {per_year_mm:,.0f} mm a year, so it may be in tenths of a millimetre. Say which in the "
            "heading, as in 'rain (0.1 mm)' or 'rain (mm)'."
        )
    if years < _GUIDE_YEARS - 0.5:
        notify("services", "The record of rain has {years:.0f} years. The sponge city guide asks for 30.", years=years)
    return days_mm, per_year_mm


def _rain_column(layout: Layout) -> Column:
    counted = [each for each in layout.columns if each.numbers.count() and not _is_date(each)]
    named = [each for each in counted if _RAIN.search(each.name)] or counted
    if len(named) != 1:
        headings = listing(each.name for each in layout.columns)
        raise InputError(f"{layout.source} has the columns {headings}. Head just one column of numbers 'rain (mm)'.")
    return named[0]


def _is_date(column: Column) -> bool:
    return means(column.name, "year") or bool(_CALENDAR.match(column.name))


def _unit_mm(heading: str) -> float:
    if _INCHES.search(heading):
        return 25.4
    return 0.1 if _TENTHS.search(heading) else 1.0


def _years(layout: Layout, rows: pd.Index, days_mm: np.ndarray, name: str) -> float:
    """By the count of days where dry ones are listed too, and else by the years of the dates."""
    found = [
        each.cells[rows].astype(str).str.extract(r"((?:18|19|20)\d\d)")[0] for each in filter(_is_date, layout.columns)
    ]
    years = next((each for each in found if each.notna().all()), None)
    has_dry_days = np.mean(days_mm == 0) > 0.05
    if years is None and not has_dry_days:
        raise InputError(f"{name} lists neither dry days nor dates, so its length is unknown. Add a column 'date'.")
    if years is not None and not 12 < (most := years.value_counts().max()) <= 366:
        raise InputError(f"{name} has up to {most:,} rows in a year. Give one row a day, of one gauge.")
    return len(days_mm) / _DAYS if years is None or has_dry_days else float(years.nunique())
