"""Several tables as one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.names.places import in_full, lying_elsewhere, match_places, require_told_apart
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
    wider: dict[str, dict[int, str]] = {}
    for source, panel in panels.items():
        flat = _renamed(panel, first, wider, source)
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
            rows = joined.index.union(flat.index, sort=False)
            columns = joined.columns.union(flat.columns, sort=False)
            flat = joined.reindex(index=rows, columns=columns).fillna(flat)
        joined = flat
    return Panel(joined, units, wider)


def _renamed(panel: Panel, first: str, known: dict[str, dict[int, str]], source: str) -> pd.DataFrame:
    """`known` has the wider places of the earlier tables' places, and gains this one's."""
    places = list(panel.table.index.unique("place"))
    namesakes = [name for name in known if name.endswith(")")]
    names = {place: in_full(place, panel.wider.get(place, {}), namesakes) for place in places if place not in known}
    matched = match_places(places, known)
    for place, other in matched.items():
        elsewhere = lying_elsewhere(panel.wider.get(place, {}), known[other])
        names[place] = other if elsewhere is None else f"{place} ({elsewhere})"
    if apart := [names[place] for place in matched if names[place] != matched[place]]:
        notify("inputs", "{source} has places of one name: {names}.", source=source, names=listing(apart, 6))
    require_told_apart([name for name in names.values() if name not in known], known, source)
    names[""] = first
    for place in places:
        known[names[place]] = panel.wider.get(place, {}) | known.get(names[place], {})
    return panel.table.rename(index=names, level="place")
