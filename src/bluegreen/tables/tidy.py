"""Working out which place, year and indicator each number of a sheet belongs to."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing, suggestion
from bluegreen.notes import notify
from bluegreen.tables.layout import Column, Layout
from bluegreen.tables.values import YEAR_IN_TEXT, key_of, match_name, name_of, text_of, without_unit, year_of

_WORDS = {
    "year": r"(年份?|年度|时间|统计年份)?(years?|yr|time|period|timeperiod|date)?(年份?)?",
    "place": r".*(place|city|cities|district|region|province|county|country|town|zone|municipality|referencearea|"
    r"location|territory)(name)?|.*(城市|地区|区域|省份|区县|地点|行政区|街道|国家|地名)(名称)?",
    "indicator": r"(indicators?|variable|series|item|measure|metric)(name)?|(指标|项目|变量)(名称)?(indicator|item)?",
    "value": r"values?|obsvalue|数值|值|指标值",
    "unit": r"units?|单位|计量单位",
    "code": r".*(code|代码|编码)|id|no|序号|编号|unnamed\d+",
    "remark": r".*(notes?|comments?|remarks?|source|status|flag)|备注|注释?|说明|(数据)?来源",
    "total": r"(grand|sub)?totals?|sum|average|mean|合计|总计|平均值?|小计",
}


@dataclass(frozen=True)
class Hints:
    """What a user can say where a sheet does not."""

    place: str | None = None
    place_column: str | None = None
    year: int | None = None
    rows: str | None = None  # "places" or "indicators", when years run across
    likely_rows: str | None = None  # the same, but only if the sheet gives no sign


def means(name: Any, role: str) -> bool:
    key = key_of(without_unit(text_of(name)))
    return bool(key) and re.fullmatch(_WORDS[role], key) is not None


def tidy(layout: Layout, hints: Hints) -> pd.DataFrame:
    """A row for each place and year, and a column for each indicator. An unknown place is empty text."""
    year_column = _year_column(layout.columns)
    others = [column for column in layout.columns if column is not year_column]
    chosen = _column_named(layout, hints.place_column) if hints.place_column else None
    labels = [column for column in others if column is chosen or _is_label(column, others)]
    data = [column for column in others if column not in labels]
    if not any(column.numbers.count() for column in data):
        raise InputError(f"{layout.source} has no column of numbers besides its labels. Fill in the indicators.")
    rows = _data_rows(layout, data, year_column)
    stems, heading_years = _split_years(data) if year_column is None else ([c.name for c in data], [None] * len(data))
    indicator_column = _indicator_column(layout, labels, stems, hints)
    labels = [column for column in labels if column is not indicator_column and not means(column.name, "unit")]
    places = chosen or _place_column(labels, rows, hints, by_year=year_column is not None)
    sole_place = hints.place or _title_value(layout, "place") or ""
    keys = pd.DataFrame({"place": sole_place if places is None else _places(places, labels, rows)}, rows)
    usual_year = max(heading_years, key=lambda year: heading_years.count(year) if year else 0)
    stated_year = hints.year or usual_year or _title_year(layout)
    keys["year"] = (
        pd.array([stated_year] * len(rows), "Int64") if year_column is None else _years(layout, year_column, rows)
    )
    if indicator_column is not None:
        keys["indicator"] = _texts(indicator_column).loc[rows].replace("", None).ffill().fillna("")
    if places is not None:
        keys["place"] = _tell_namesakes_apart(keys, places, labels)
    elif len(keys) > 1 and year_column is None and indicator_column is None:
        keys["place"] = [f"row {row}" for row in rows]

    if year_column is not None and indicator_column is None:
        numbers = {
            _stem(layout, c.name, len(data)): layout.checked(c, rows).to_numpy() for c in _distinct(layout, data)
        }
        return _without_repeats(layout, keys.join(pd.DataFrame(numbers, rows)), ["place", "year"])
    parts = []
    for column, stem, year in zip(_distinct(layout, data), stems, heading_years, strict=True):
        part = keys.assign(value=layout.checked(column, rows), **({"year": year} if year else {}))
        if indicator_column is None:
            part["indicator"] = _stem(layout, stem, len(set(stems)))
        elif stem and not means(stem, "value") and places is None:
            part["place"] = stem  # indicators run down and places across
        elif stem and not means(stem, "value") and len(set(stems)) > 1:
            part["indicator"] += " " + stem
        parts.append(part)
    long = pd.concat(parts).astype({"year": "Int64"})
    order = long["indicator"].unique()
    long = _without_repeats(layout, long.dropna(subset="value"), ["place", "year", "indicator"])
    return long["value"].unstack("indicator", sort=False).reindex(columns=order).rename_axis(columns=None)


def _texts(column: Column) -> pd.Series:
    codes, cells = pd.factorize(column.cells)
    return pd.Series(np.array([*map(name_of, cells), ""], object)[codes], column.cells.index)


def _column_named(layout: Layout, name: str) -> Column:
    by_name = {column.name: column for column in layout.columns}
    if (found := match_name(name, by_name)) is None:
        raise InputError(f"{layout.source} has no column '{name}'. {suggestion(name, by_name)}")
    return by_name[found]


def _year_column(columns: list[Column]) -> Column | None:
    def share_of_years(column: Column) -> float:
        cells = column.cells.dropna().head(200)
        return float(np.mean([year_of(cell) is not None for cell in cells])) if len(cells) else 0.0

    named = [column for column in columns if means(column.name, "year")]
    if named:
        return max(named, key=share_of_years)
    if sum(any(map(year_of, column.heading)) for column in columns) > 1:
        return None
    first_numbers = next((index for index, column in enumerate(columns) if column.is_numeric), 0)
    return next((column for column in columns[: first_numbers + 1] if share_of_years(column) > 0.75), None)


def _is_label(column: Column, columns: list[Column]) -> bool:
    """Text is a label. So are numbers under a heading such as "code" or "district", and an unnamed row count."""
    if not column.is_numeric or means(column.name, "code") or means(column.name, "unit"):
        return True
    numbers = column.numbers.dropna()
    if column.name in ("place", "year") or (numbers.empty and means(column.name, "place")):
        return True
    if len(column.heading) > 1 and re.fullmatch("[a-z]", column.heading[-1]) and len(numbers) < len(column.cells) / 10:
        return True  # a column of footnote marks
    if column is columns[0] and len(numbers) and (numbers % 1 == 0).all():
        counts_rows = not column.heading and (numbers.diff()[1:] == 1).all()
        return counts_rows or (means(column.name, "place") and len(column.name.split()) == 1)
    return False


def _data_rows(layout: Layout, data: list[Column], year_column: Column | None) -> pd.Index:
    """Rows with a number. Notes and section headings have none, and a total is no place or year."""
    has_number = pd.Series(np.logical_or.reduce([column.holds_value for column in data]), data[0].cells.index)
    totals = pd.Series(False, has_number.index)
    for column in filter(None, {layout.columns[0], year_column}):
        totals |= column.cells.isin([cell for cell in column.cells[column.is_text].unique() if means(cell, "total")])
    if (totals & has_number).any():
        rows = listing(totals.index[totals & has_number])
        notify("inputs", "{source}: totals are left out (row {rows}).", source=layout.source, rows=rows)
    return has_number.index[has_number & ~totals]


def _years(layout: Layout, column: Column, rows: pd.Index) -> pd.Series:
    cells = column.cells.loc[rows].ffill()
    years = {
        cell: year_of(cell) or year_of(re.sub(r"[,. '’\xa0\u202f]", "", text_of(cell)))
        for cell in cells.dropna().unique()
    }
    for cell in (cell for cell, year in years.items() if year is None):
        raise InputError(
            f"{layout.source}, row {(cells == cell).idxmax()}: '{text_of(cell)}' under '{column.name}' is not a year. "
            "Write it with four digits."
        )
    return cells.map(years).astype("Int64")


def _split_years(data: list[Column]) -> tuple[list[str], list[int | None]]:
    """Take the year out of each heading. One inside a name counts if the name recurs, or if it ends the name."""
    splits: list[tuple[str, int | None, bool]] = []
    for column in data:
        whole = [part for part in column.heading if year_of(part)]
        found = list(YEAR_IN_TEXT.finditer(column.name))
        if whole:
            splits.append((" ".join(part for part in column.heading if part not in whole), year_of(whole[-1]), True))
        elif found:
            before, after = column.name[: found[-1].start()], column.name[found[-1].end() :].removeprefix("年")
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


def _indicator_column(layout: Layout, labels: list[Column], stems: list[str], hints: Hints) -> Column | None:
    named = next((column for column in labels if means(column.name, "indicator")), None)
    texts = [c for c in labels if not c.is_numeric and not means(c.name, "unit")]
    if hints.rows == "places" or not texts:
        return None
    if named is not None or hints.rows == "indicators":
        return named or texts[-1]
    unplaced = [column for column in texts if not means(column.name, "place")]
    if any(stems) or len(stems) == 1:
        is_long = len(stems) == 1 and means(stems[0], "value") and len(texts) > 1
        return unplaced[-1] if is_long and unplaced else None
    # Years run across, and only the rows can say what is measured.
    if not unplaced or _title_value(layout, "indicator"):
        return None
    has_units = any(means(c.name, "unit") for c in labels) or _texts(unplaced[-1]).str.contains(r"[)）]$").mean() > 0.5
    if len(unplaced) < len(texts) or _title_value(layout, "place") or has_units or hints.likely_rows == "indicators":
        return unplaced[-1]
    raise InputError(
        f"{layout.source} has years across, but does not say whether its rows are places or indicators. "
        "Head the first column 'place' or 'indicator', or give --rows (rows in a study)."
    )


def _place_column(labels: list[Column], rows: pd.Index, hints: Hints, by_year: bool) -> Column | None:
    """The label that best tells the rows apart, with names preferred to codes. Remarks and row counts are no places."""
    texts = {column: _texts(column).loc[rows] for column in labels if not means(column.name, "remark")}
    for column, names in texts.items():
        if hints.place and key_of(hints.place) in map(key_of, names.unique()):
            return column
    distinct = {
        column: names.nunique()
        for column, names in texts.items()
        if means(column.name, "place")
        or (
            not (by_year and names.is_unique and column.is_numeric)
            and (column is labels[0] or (column.heading and (names != "").mean() > 0.5))
        )
    }
    finest = [column for column, count in distinct.items() if count >= 0.9 * max(distinct.values())]
    return min(finest, key=lambda c: (not means(c.name, "place"), c.is_numeric, means(c.name, "code")), default=None)


def _places(column: Column, labels: list[Column], rows: pd.Index) -> pd.Series:
    """An empty cell is a merged one, or marks a row for the wider region that is named to its left."""
    names = _texts(column).replace("", None)
    wider = next((label for label in labels if not label.is_numeric), column)
    return (names.ffill() if wider is column else names.fillna(_texts(wider))).fillna("").loc[rows]


def _tell_namesakes_apart(keys: pd.DataFrame, column: Column, labels: list[Column]) -> pd.Series:
    """Two places of one name get their country or section after it."""
    clashing = keys["place"].isin(keys["place"][keys.duplicated(keep=False)])
    if not clashing.any():
        return keys["place"]
    sections = _texts(column).mask(column.cells.index.isin(keys.index)).replace("", None).ffill().fillna("")
    others = [_texts(label) for label in labels if label is not column and not means(label.name, "remark")]
    for wider in [*others, sections]:
        parents = wider.loc[keys.index]
        still = keys.assign(parent=parents).duplicated(keep=False)
        if not still.any():
            return keys["place"].mask(clashing & (parents != ""), keys["place"] + " (" + parents + ")")
    return keys["place"]


def _title_value(layout: Layout, role: str) -> str | None:
    """What a title line such as "地区：上海" or "Time period: 2021" states."""
    pairs = (re.split("[:：]", title, maxsplit=1) for title in layout.titles)
    return next((pair[1].strip() for pair in pairs if len(pair) == 2 and means(pair[0], role)), None)


def _title_year(layout: Layout) -> int | None:
    years = set(YEAR_IN_TEXT.findall(_title_value(layout, "year") or " ".join(layout.titles[:1])))
    is_export_date = any(re.search(r"\d{4}[-/.]\d|\d[-/.]\d{4}", title) for title in layout.titles[:1])
    return int(years.pop()) if len(years) == 1 and not is_export_date else None


def _stem(layout: Layout, name: str, count: int) -> str:
    """An indicator's name. A sheet's only indicator may be named in its title."""
    if not name and count > 1:
        raise InputError(f"{layout.source} has a column of numbers without a heading. Name it, or delete it.")
    plain = next((title for title in layout.titles if not re.search("[:：]", title)), None)
    return name or " ".join(filter(None, (plain, _title_value(layout, "indicator")))) or "value"


def _distinct(layout: Layout, data: list[Column]) -> list[Column]:
    for name, count in Counter(column.name for column in data).items():
        if count > 1 and name:
            raise InputError(f"{layout.source} has {count} columns headed '{name}'. Give each its own name.")
    return data


def _without_repeats(layout: Layout, table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Index a table by its keys. A row may be repeated, but not contradicted."""
    if table.duplicated(keys).any():
        table = table.drop_duplicates()
        clash = table[table.duplicated(keys, keep=False)].sort_values(keys, kind="stable")
        if len(clash):
            what = listing(value for value in clash[keys].iloc[0] if text_of(value))
            raise InputError(
                f"{layout.source}: rows {clash.index[0]} and {clash.index[1]} give different values for {what}. "
                "Remove one, or name the column that tells them apart (--place-column, or place_column in a study)."
            )
    return table.set_index(keys)
