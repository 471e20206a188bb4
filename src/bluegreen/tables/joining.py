"""Several tables as one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.names.places import match_places, require_told_apart
from bluegreen.notes import notify
from bluegreen.tables.tidy import Panel
from bluegreen.tables.units import factor_between


def join_panels(panels: Mapping[str, Panel]) -> Panel:
    """Match rows by place and year, with the first table's spelling of each place and its unit for each indicator.

    A table that names no place belongs to the first place. One that names no year holds for every year.
    """
    if len(panels) == 1:
        return next(iter(panels.values()))
    tables = [panel.table for panel in panels.values()]
    first = next((place for table in tables for place in table.index.unique("place") if place), "")
    years = sorted({year for table in tables for year in table.index.unique("year").dropna()})
    joined = None
    units: dict[str, str] = {}
    for source, panel in panels.items():
        flat = _renamed(panel.table, first, [] if joined is None else list(joined.index.unique("place")), source)
        for name, unit in panel.units.items():
            flat[name] = flat[name] * factor_between(unit, units.setdefault(name, unit), name, source)
        if years and flat.index.get_level_values("year").isna().all():
            notify("inputs", "{source} names no year, so its values are used for every year.", source=source)
            flat = pd.concat({year: flat.droplevel("year") for year in years}, names=["year"]).swaplevel()
        if joined is not None:
            if flat.index.intersection(joined.index).empty and flat.columns.intersection(joined.columns).empty:
                places = listing(flat.index.unique("place"), 4)
                raise InputError(
                    f"{source} shares no place and year with the other data. It has: {places}. Pick or rename "
                    "its place."
                )
            ours, theirs = joined.align(flat, join="inner")
            for row, column in np.argwhere((ours - theirs).abs() > 1e-9 * ours.abs()):
                where = f"'{ours.columns[column]}' in {listing(ours.index[row])}"
                raise InputError(f"{source} gives another value than an earlier table for {where}. Keep one.")
            rows, columns = joined.index.union(flat.index, sort=False), joined.columns.union(flat.columns, sort=False)
            flat = joined.reindex(index=rows, columns=columns).fillna(flat)
        joined = flat
    return Panel(joined, units)


def _renamed(table: pd.DataFrame, first: str, known: list[str], source: str) -> pd.DataFrame:
    places = list(table.index.unique("place"))
    matched = match_places(places, known)
    require_told_apart([place for place in places if place not in matched], known, source)
    return table.rename(index=matched | {"": first}, level="place")
