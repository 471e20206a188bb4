"""The landscape metrics of a city's places, by class and by group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

import numpy as np
import pandas as pd

from bluegreen.accessibility.spaces import Cover
from bluegreen.geo.classmap import ClassMap, as_class_map
from bluegreen.geo.ground import CellSizes
from bluegreen.geo.zones import Zones
from bluegreen.pattern.measure import metric_table
from bluegreen.pattern.survey import Rules
from bluegreen.pattern.zone_metrics import Request, absent_row
from bluegreen.workers import Workers

_KEYS = ["place", "year", "class"]


def class_metrics(
    maps: dict[int, ClassMap],
    sizes: CellSizes,
    zones: Zones,
    groups: Mapping[str, Sequence[int]],
    names: Sequence[str],
    workers: Workers,
) -> pd.DataFrame:
    """A row for each place, year and class, with the places in the order of the zones."""
    request = Request("class", names, Rules(), _measured_groups(groups))
    table = metric_table(maps, sizes, zones, request, workers)
    table = table.rename(columns={"map": "year", "zone": "place"}).astype({"class": str})
    order = table["place"].map({place: position for position, place in enumerate(zones)})
    return table.iloc[np.argsort(order, kind="stable")][[*_KEYS, *names]].reset_index(drop=True)


def _measured_groups(groups: Mapping[str, Sequence[int]]) -> dict[str, Sequence[int]]:
    """Blue and green have rows even where they have no class."""
    return {
        name: values for name, values in groups.items() if name in ("blue", "green") or (values and name == "canopy")
    }


@dataclass(frozen=True)
class Pattern:
    """One year's rows of `class_metrics`."""

    table: pd.DataFrame

    @cached_property
    def _rows(self) -> dict[tuple[str, str], dict[str, float]]:
        return {(row["place"], row["class"]): row for row in self.table.to_dict("records")}

    def area_ha(self, place: str) -> float:
        """Of all its mapped cells."""
        row = max((row for (own, _), row in self._rows.items() if own == place), key=itemgetter("CA"))
        return 100 * row["CA"] / row["PLAND"]

    @property
    def places(self) -> list[str]:
        """Those that hold data."""
        return list(dict.fromkeys(place for place, _ in self._rows))

    def row(self, place: str, owner: str) -> Mapping[str, float]:
        """The metrics of a class or a group. It is empty for one that is on no map."""
        return self._rows.get((place, owner), {})

    def of_changed(self, cover: Cover, zones: Zones, workers: Workers) -> "Pattern":
        """With these zones measured again on a changed map. A class that is nowhere on it has no rows."""
        table = self.table
        names = list(table.columns.drop(_KEYS))
        year = int(table["year"].iloc[0])
        if zones:
            fresh = class_metrics({year: as_class_map(cover.source)}, cover.sizes, zones, cover.groups, names, workers)
            table = pd.concat([fresh, table[~table["place"].isin(list(zones))]])
        occurring = {*table["class"][table["CA"] > 0], *_measured_groups(cover.groups)}
        classes = [name for name in table["class"].unique() if name in occurring]
        rows = pd.MultiIndex.from_product([self.places, [year], classes], names=_KEYS)
        filled = table.set_index(_KEYS).reindex(rows).fillna(absent_row(names))
        return Pattern(filled.reset_index().astype(self.table.dtypes))
