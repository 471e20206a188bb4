"""A gauge's record of daily rain."""

import re

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.names.headings import means
from bluegreen.notes import notify
from bluegreen.services.storm import MOST_DAILY_MM
from bluegreen.tables.layout import Column, Layout
from bluegreen.tables.reading import TableLike, read_layout
from bluegreen.tables.totals import says_total

_RAIN = re.compile(r"rain|precip|prcp|^rr\b|^mm$|niederschlag|降水|雨", re.IGNORECASE)
_CALENDAR = re.compile(r"^(date|day|month|mon|time|日期|日|月|月份)$", re.IGNORECASE)
_UNITS_MM = {  # the first that a heading names counts
    r"tenth|0[.,]1 ?(mm|毫米)|1/10": 0.1,
    r"mm|毫米|millimet": 1.0,
    r"(?<![a-z])cm(?![a-z])|厘米|centimet": 10.0,
    r"inch|(?<![a-z])in\W*$": 25.4,
}
_TRACE = r"(?i)t|tr|trace|微量"
_TRACE_CODE = 32_700  # with the next, in China's station records
_GAP_CODES = (32_766, 32_744, 99.99, 999.9, 999.99, 9999, 9999.9, 99_999, -99, -99.9, -999, -999.9, -9999)
_DOUBTFUL_MM = 2000  # a year, from which whole numbers with no unit may be tenths
_WETTEST_MM = 4000  # and from which any may be
_GUIDE_YEARS = 30
_WHOLE_YEAR = 350  # days
_FEWEST_WET_DAYS = 10


def read_daily_rain(source: TableLike) -> tuple[np.ndarray, float]:
    """The days' millimetres, and the mean of a year."""
    layout = read_layout(source)
    name = layout.source
    column = _rain_column(layout)
    rows = column.cells.index[~says_total(layout.columns[0])]
    is_trace = column.texts[rows].str.fullmatch(_TRACE)
    numbers = layout.checked(column, rows[~is_trace]).replace(_TRACE_CODE, 0).reindex(rows).mask(is_trace, 0)
    numbers = numbers[~numbers.isin(_GAP_CODES)]
    unit_mm = next((mm for words, mm in _UNITS_MM.items() if re.search(words, column.name, re.IGNORECASE)), None)
    days = numbers * (unit_mm or 1)
    if len(odd := numbers[(days < 0) | (days > MOST_DAILY_MM)]):
        raise InputError(
            f"{name}, row {odd.index[0]}: {odd.iloc[0]:g} is no day's rain. Empty the cells of such codes."
        )
    per_year_mm, years = _yearly(days, _years(layout, days.index), name)
    is_whole = not (numbers.dropna() % 1).any()
    if (days > 2).sum() < _FEWEST_WET_DAYS or (
        not unit_mm and not 100 < per_year_mm < (_DOUBTFUL_MM if is_whole else _WETTEST_MM)
    ):
        raise InputError(
            f"{name} gives {per_year_mm:,.0f} mm a year, so it may be in inches or in tenths of a millimetre. Say "
            "which in the heading, as in 'rain (mm)', 'rain (0.1 mm)' or 'rain (in)'."
        )
    if years < _GUIDE_YEARS - 0.5:
        notify("services", "The record of rain has {years:.0f} years. The sponge city guide asks for 30.", years=years)
    return days.dropna().to_numpy(float), per_year_mm


def _rain_column(layout: Layout) -> Column:
    counted = [each for each in layout.columns if each.numbers.count() and not _is_date(each)]
    named = [each for each in counted if _RAIN.search(each.name)] or counted
    if len(named) != 1:
        headings = listing(each.name for each in layout.columns)
        raise InputError(f"{layout.source} has the columns {headings}. Head just one column of numbers 'rain (mm)'.")
    return named[0]


def _is_date(column: Column) -> bool:
    return means(column.name, "year") or bool(_CALENDAR.match(column.name))


def _years(layout: Layout, rows: pd.Index) -> pd.Series | None:
    """Each row's, if it is dated."""
    dated = (each.cells[rows].astype(str) for each in layout.columns if _is_date(each))
    found = (texts.str.extract(r"((?:18|19|20)\d\d)")[0] for texts in dated)
    return next((each for each in found if each.notna().mean() > 0.9), None)


def _yearly(days: pd.Series, years: pd.Series | None, name: str) -> tuple[float, float]:
    """The mean of a year, and how many there are. A blank day is dry, and a record may list only the wet ones."""
    lists_dry_days = (days.fillna(0) == 0).mean() > 0.25
    if years is not None:
        counts = years.value_counts()
        if not 12 < counts.max() <= 366:
            raise InputError(f"{name} has up to {counts.max():,} rows in a year. Give one row a day, of one gauge.")
        whole = counts.index[(counts >= _WHOLE_YEAR) | (not lists_dry_days)]
        if len(whole):
            return float(days[years.isin(whole)].sum() / len(whole)), len(whole)
    elif not lists_dry_days:
        raise InputError(f"{name} lists neither dry days nor dates, so its length is unknown. Add a column 'date'.")
    elif len(days) >= _WHOLE_YEAR:
        return float(days.mean() * days.notna().mean() * 365.25), len(days) / 365.25
    raise InputError(f"{name} has no whole calendar year of daily rain. Give a longer record, with every season.")
