"""Sites, and the parcels that they are made of."""

from collections.abc import Sequence
from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from bluegreen.design.kinds import KINDS
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.patches import without_seams
from bluegreen.geo.vector import find_field

NUMBER_FIELDS = ("site", "layout_site")  # the second, where the parcels have the first for a use of their own


@dataclass(frozen=True)
class Parcels:
    features: gpd.GeoDataFrame  # as they are handed back, with their own fields
    shapes: np.ndarray  # in metres
    kinds: np.ndarray  # "" where any will do
    prices: np.ndarray  # NaN where none is given

    def __len__(self) -> int:
        return len(self.shapes)

    def only(self, chosen: np.ndarray) -> "Parcels":
        return Parcels(self.features.iloc[chosen], self.shapes[chosen], self.kinds[chosen], self.prices[chosen])

    def with_more(self, more: "Parcels") -> "Parcels":
        new = more.features
        if len(self):
            new = new.to_crs(self.features.crs) if new.crs else new
            if new.geometry.name != self.features.geometry.name:
                new = new.rename_geometry(self.features.geometry.name)
            new = pd.concat([self.features, new], ignore_index=True)
        return Parcels(
            new, np.r_[self.shapes, more.shapes], np.r_[self.kinds, more.kinds], np.r_[self.prices, more.prices]
        )

    def with_generated(self, shapes: np.ndarray, kinds: np.ndarray, frame: Frame) -> "Parcels":
        new = gpd.GeoDataFrame(geometry=frame.on_grid(shapes), crs=frame.grid.crs)
        return self.with_more(Parcels(new, shapes, kinds, np.full(len(shapes), np.nan)))


NO_PARCELS = Parcels(gpd.GeoDataFrame(geometry=[]), np.empty(0, object), np.empty(0, object), np.empty(0))


@dataclass(frozen=True)
class Sites:
    parcels: Parcels
    members: Sequence[np.ndarray]  # each site's parcels
    shapes: np.ndarray  # in metres
    kinds: np.ndarray
    costs: np.ndarray
    is_priced: np.ndarray  # by the user. The other costs are estimates until their sites are laid out

    @classmethod
    def of(cls, parcels: Parcels, members: Sequence[np.ndarray], kinds: Sequence[str]) -> "Sites":
        """A site whose parcels have no price has a cost of NaN."""
        firsts = np.array([own[0] for own in members], int)
        shapes = parcels.shapes[firsts]
        costs = parcels.prices[firsts]
        joined = np.flatnonzero([len(own) > 1 for own in members])
        for site in joined.tolist():
            shapes[site] = shapely.union_all(parcels.shapes[members[site]])
            costs[site] = parcels.prices[members[site]].sum()
        shapes[joined] = without_seams(shapes[joined])
        return cls(parcels, members, shapes, np.array(kinds, object), costs, ~np.isnan(costs))

    def __len__(self) -> int:
        return len(self.shapes)

    def only(self, chosen: np.ndarray | list[int]) -> "Sites":
        members = [self.members[site] for site in np.arange(len(self))[chosen]]
        used = np.unique(np.concatenate([np.empty(0, int), *members]))
        return Sites(
            self.parcels.only(used),
            [used.searchsorted(own) for own in members],
            self.shapes[chosen],
            self.kinds[chosen],
            self.costs[chosen],
            self.is_priced[chosen],
        )

    def after(self, first: "Sites") -> "Sites":
        """Those others, and then the ones of these that keep off their ground."""
        own = self.only(~np.isin(np.arange(len(self)), entering(self.shapes, first.shapes)[0]))
        return Sites(
            own.parcels.with_more(first.parcels),
            [*(members + len(own.parcels) for members in first.members), *own.members],
            np.r_[first.shapes, own.shapes],
            np.r_[first.kinds, own.kinds],
            np.r_[first.costs, own.costs],
            np.r_[first.is_priced, own.is_priced],
        )

    def of_group(self, group: str) -> np.ndarray:
        """Whether each adds to the group's public spaces."""
        return np.isin(self.kinds, [name for name, kind in KINDS.items() if kind.space == group])

    @property
    def layer(self) -> gpd.GeoDataFrame:
        """A row for each parcel, which bears its site's cost by its area."""
        rows = np.concatenate([np.empty(0, int), *self.members])
        sites = np.repeat(np.arange(len(self)), list(map(len, self.members)))
        features = self.parcels.features.iloc[rows].reset_index(drop=True)
        areas_m2 = shapely.area(self.parcels.shapes[rows])
        costs = self.costs[sites] * (areas_m2 / np.bincount(sites, areas_m2)[sites])
        added = {"kind": self.kinds[sites].astype(str), "area_ha": areas_m2 / M2_PER_HA, "cost": costs}
        for name, values in added.items():
            field = find_field(features, name)
            if field is None:
                features[name] = values
            elif name != "area_ha" and (is_blank := features[field].isna() | (features[field] == "")).any():
                features[field] = features[field].astype(object).mask(is_blank, pd.Series(values)).infer_objects()
        features[NUMBER_FIELDS[bool(find_field(features, NUMBER_FIELDS[0]))]] = sites + 1
        return features


NO_SITES = Sites.of(NO_PARCELS, [], [])


def entering(shapes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that share ground, and not merely a border."""
    own, other = shapely.STRtree(others).query(shapely.buffer(shapes, -1e-3, join_style="mitre"), "intersects")
    return own, other
