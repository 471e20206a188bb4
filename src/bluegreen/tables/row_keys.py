"""Which place, year and indicator each row of a sheet belongs to."""

import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.names.headings import PROVINCE, means, names_places, place_level
from bluegreen.names.places import match_places, tell_apart
from bluegreen.notes import notify
from bluegreen.tables.cells import filled_down
from bluegreen.tables.layout import Column, Layout
from bluegreen.tables.roles import Hints, Roles
from bluegreen.tables.totals import is_province_among_cities, says_total
from bluegreen.tables.years import title_year, years_down


def row_keys(layout: Layout, roles: Roles, hints: Hints) -> pd.DataFrame:
    """The columns `place`, `year` and maybe `indicator`, for the rows that are read. An unknown place is empty text."""
    rows = _without_totals(layout, roles, hints)
    keys = pd.DataFrame({"place": hints.place or layout.stated("place") or ""}, rows, dtype=object)
    if roles.year is None:
        usual_year = max(roles.years, key=lambda year: roles.years.count(year) if year else 0)
        keys["year"] = pd.array([hints.year or usual_year or title_year(layout)] * len(rows), "Int64")
    else:
        keys["year"] = years_down(layout, roles.year, rows)
    in_headings = set(roles.years) if all(roles.years) else set()
    stated = set(keys["year"].dropna()) if roles.year else in_headings
    if hints.year and stated - {hints.year}:
        raise InputError(f"{layout.source} states its own years, so the year {hints.year} has no effect. Leave it out.")
    if roles.indicator is not None:
        keys["indicator"] = filled_down(roles.indicator.texts.loc[rows])
    if roles.place is not None:
        return _with_places(keys, roles.place, roles, hints, layout.source)
    if len(keys) > 1 and roles.year is None and roles.indicator is None:
        keys["place"] = [f"row {row}" for row in rows]
    return keys


def _is_wanted(names: pd.Series, hints: Hints) -> pd.Series:
    return names.isin(match_places(names.unique(), [*hints.wanted, *filter(None, [hints.place])]))


def _without_totals(layout: Layout, roles: Roles, hints: Hints) -> pd.Index:
    is_total = pd.Series(False, layout.columns[0].cells.index)
    if roles.year is not None:
        is_total |= says_total(roles.year, "all places")
    if roles.indicator is not None:
        is_total |= says_total(roles.indicator)
    if roles.place is None:
        is_total |= says_total(layout.columns[0])
    else:
        # Beside a place, "Total" in another column is one of its categories.
        for column in roles.labels:
            is_total |= says_total(column, "all places") & (roles.place.texts == "")
        names = filled_down(roles.place.texts)
        is_total |= names.isin(roles.place.texts[says_total(roles.place, "all places")]) & ~_is_wanted(names, hints)
    is_total = is_total[roles.rows]
    if is_total.all() or not is_total.any():
        return roles.rows
    notify(
        "inputs",
        "{source}: totals are left out (row {rows}).",
        source=layout.source,
        rows=listing(roles.rows[is_total]),
    )
    return roles.rows[~is_total]


def _with_places(keys: pd.DataFrame, column: Column, roles: Roles, hints: Hints, source: str) -> pd.DataFrame:
    others = [label for label in roles.labels if not (means(label.name, "remark") or means(label.name, "row"))]
    others.sort(key=lambda label: (not names_places(label.name), label.is_numeric, -(place_level(label.name) or 0)))
    keys = keys.assign(place=filled_down(column.texts).loc[keys.index])
    summed_up = _summed_up(keys, column, others)
    is_summary = (summed_up != "") | is_province_among_cities(keys["place"])
    keys["place"] = summed_up.where(summed_up != "", keys["place"])
    keys.loc[~is_summary, "place"] = _namesakes_apart(keys[~is_summary], column, others, source)
    is_summary &= ~_is_wanted(keys["place"], hints)
    if is_summary.any():
        notify(
            "inputs",
            "{source}: the rows of {names} sum up wider areas, and are not graded with the other places.",
            source=source,
            names=listing(keys["place"][is_summary].unique(), 6),
        )
    return keys if hints.is_shown else keys[~is_summary]


def _summed_up(keys: pd.DataFrame, column: Column, others: list[Column]) -> pd.Series:
    """The wider area that a row with no place is about. It is empty where the row only continues the place above."""
    names = pd.Series("", keys.index, dtype=object)
    is_blank = column.texts[keys.index] == ""
    wider = [label for label in others if not label.is_numeric and label.texts[keys.index].nunique() > 1]
    wider = [label for label in others if names_places(label.name)] or wider
    if not (is_blank.any() and wider):
        return names
    is_new = keys.duplicated() | (keys["place"] == "")
    for label in reversed(wider):
        texts = label.texts[keys.index]
        names = texts.where(texts != "", names)
        is_new |= (texts != "") & (texts != filled_down(label.texts).mask(column.texts == "").ffill()[keys.index])
    return names.where(is_blank & is_new, "")


def wider_places(roles: Roles, keys: pd.DataFrame) -> dict[str, dict[int, str]]:
    """What each place lies in, by level, where the sheet says so with one voice."""
    found: dict[str, dict[int, str]] = {}
    for level, label in _wider_labels(roles.place, roles.labels) if roles.place else ():
        by_place = filled_down(label.texts)[keys.index].groupby(keys["place"])
        for place, name in by_place.first()[by_place.nunique() == 1].items():
            if name:
                found.setdefault(place, {}).setdefault(level, name)
    return found


def _wider_labels(column: Column, labels: list[Column]) -> list[tuple[int, Column]]:
    own = place_level(column.name)
    levels = ((place_level(label.name), label) for label in labels)
    return [(level, label) for level, label in levels if level is not None and (own is None or level < own)]


def _namesakes_apart(keys: pd.DataFrame, column: Column, others: list[Column], source: str) -> pd.Series:
    """Another country or province always parts two of one name. A county may move between cities, so a finer place, any
    other label or a section heading parts them only if they clash.
    """
    lasting = [label for level, label in _wider_labels(column, others) if level <= PROVINCE]
    places = tell_apart(keys["place"], (filled_down(label.texts)[keys.index] for label in lasting))
    clashing = places.isin(places[keys.assign(place=places).duplicated(keep=False)])
    sections = filled_down(column.texts.mask(column.cells.index.isin(keys.index), ""))
    for texts in [*(filled_down(label.texts) for label in others), sections] if clashing.any() else ():
        told = places.mask(clashing, tell_apart(places[clashing], [texts[places.index[clashing]]]))
        if not keys.assign(place=told).duplicated().any():
            places = told
            break
    if len(namesakes := places[places != keys["place"]].unique()):
        notify("inputs", "{source} has places of one name: {names}.", source=source, names=listing(namesakes, 6))
    return places
