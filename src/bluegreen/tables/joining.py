"""Several tables as one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.notes import notify
from bluegreen.tables.values import key_of


def join_panels(panels: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Match rows by place and year, with the first table's spelling of each place.

    A table that names no place belongs to the first place. One that names no year holds for every year.
    """
    if len(panels) == 1:
        return next(iter(panels.values()))
    spelling: dict[str, str] = {}
    for panel in panels.values():
        for place in filter(None, panel.index.unique("place")):
            spelling.setdefault(key_of(place), place)
    spelling[""] = next(iter(spelling.values()), "")
    years = sorted({year for panel in panels.values() for year in panel.index.unique("year").dropna()})
    joined = None
    for source, panel in panels.items():
        flat = panel.rename(index=lambda place: spelling[key_of(place)], level="place")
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
    return joined
