"""Sites: the user's parcels or drawn plans, and what each does to the map."""

from collections.abc import Mapping
from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from bluegreen.accessibility.residents import amounts
from bluegreen.accessibility.spaces import Cover
from bluegreen.errors import InputError, require_choice
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.patches import as_patches
from bluegreen.geo.vector import VectorLike, describe, find_field, read_areas, read_stated
from bluegreen.names.text import text_of
from bluegreen.notes import collect_notes, notify

KINDS = {"park": "green", "woodland": "green", "pond": "blue"}
UNIT_COSTS = {"park": 100.0, "woodland": 30.0, "pond": 150.0}  # a square metre; placeholders, in no currency
MAX_SITES = 50_000
_LANE_M = 30.0  # the widest gap between two parts of one parcel
_CHINESE_KINDS = {"公园": "park", "林地": "woodland", "水体": "pond", "池塘": "pond"}
Cells = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Sites:
    features: gpd.GeoDataFrame  # as they are handed back, with their own fields
    shapes: np.ndarray  # in metres
    kinds: np.ndarray
    costs: np.ndarray

    def __len__(self) -> int:
        return len(self.shapes)

    def only(self, chosen: np.ndarray | list[int]) -> "Sites":
        return Sites(self.features.iloc[chosen], self.shapes[chosen], self.kinds[chosen], self.costs[chosen])

    def of_group(self, group: str) -> np.ndarray:
        return np.array([KINDS[kind] == group for kind in self.kinds], bool)

    @property
    def layer(self) -> gpd.GeoDataFrame:
        added = {"kind": self.kinds.astype(str), "area_ha": shapely.area(self.shapes) / M2_PER_HA, "cost": self.costs}
        new = {name: values for name, values in added.items() if not find_field(self.features, name)}
        return self.features.assign(**new).reset_index(drop=True)


NO_SITES = Sites(gpd.GeoDataFrame(), np.empty(0, object), np.empty(0, object), np.empty(0))


def read_sites(
    source: VectorLike, frame: Frame, kinds: list[str], unit_costs: Mapping[str, float], *, is_plan: bool = False
) -> Sites:
    """A polygon without a `kind` field is offered as each of `kinds`. One without a `cost` is costed by its area."""
    features = read_areas(source, frame.grid)
    with collect_notes():
        own_crs = read_stated(source).crs
    if len(features) > MAX_SITES:
        raise InputError(f"{describe(source)} holds over {MAX_SITES:,} polygons. Take out those that matter least.")
    if not find_field(features, "cost"):
        # A price belongs to its whole parcel. Without one, the ground alone says what a site is.
        features = _as_built(features, frame, source) if is_plan else _without_far_parts(features, frame)
    shapes = frame.in_metres(features.geometry.to_numpy())
    features = features.to_crs(own_crs) if own_crs and features.crs else features
    named = _kinds(features, source)
    rows = np.repeat(np.arange(len(shapes)), np.where(named == "", len(kinds), 1))
    all_kinds = np.array([kind for name in named for kind in ([name] if name else kinds)], object)
    by_area = shapely.area(shapes[rows]) * pd.Series(all_kinds).map(unit_costs).to_numpy(float)
    costs = amounts(features, "cost", source)[rows] if find_field(features, "cost") else by_area
    if not (np.isfinite(costs) & (costs >= 0)).all():
        raise InputError(
            f"{describe(source)}, shape {rows[np.argmin(np.isfinite(costs) & (costs >= 0))] + 1} has no cost, "
            "or a negative one. Fill it in."
        )
    return Sites(features.iloc[rows], shapes[rows], all_kinds, costs)


def _as_built(features: gpd.GeoDataFrame, frame: Frame, source: VectorLike) -> gpd.GeoDataFrame:
    return as_patches(features, frame, source, pd.factorize(_kinds(features, source))[0])[0]


def _without_far_parts(features: gpd.GeoDataFrame, frame: Frame) -> gpd.GeoDataFrame:
    """A parcel may lie either side of a lane. Parts that lie farther apart are sites of their own."""
    shapes = features.geometry.to_numpy()
    is_scattered = shapely.get_num_geometries(shapes) > 1
    reach = shapely.buffer(frame.in_metres(shapes[is_scattered]), _LANE_M / 2)
    is_scattered[is_scattered] = shapely.get_num_geometries(reach) > 1
    return pd.concat([features[~is_scattered], features[is_scattered].explode()]).sort_index(kind="stable")


def _kinds(features: gpd.GeoDataFrame, source: VectorLike) -> np.ndarray:
    if (field := find_field(features, "kind")) is None:
        return np.full(len(features), "", object)
    texts = features[field].map(text_of).str.lower().replace(_CHINESE_KINDS)
    for text in filter(None, texts.unique()):
        require_choice(f"kind in {describe(source)}:", text, KINDS)
    return texts.to_numpy(object)


def entering(shapes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that share ground, and not merely a border."""
    own, other = shapely.STRtree(others).query(shapely.buffer(shapes, -1e-3, join_style="mitre"), "intersects")
    return own, other


def outside_exclusions(sites: Sites, exclusions: np.ndarray) -> Sites:
    barred = np.isin(np.arange(len(sites)), entering(sites.shapes, exclusions)[0])
    if barred.any():
        notify("design", "{count} sites reach into an exclusion, and are left out.", count=int(barred.sum()))
    return sites.only(~barred)


def site_classes(cover: Cover | None) -> dict[str, int]:
    """What each kind of site becomes on the map. A kind whose group has no class is left out."""
    if cover is None:
        return dict.fromkeys(KINDS, 0)
    green = cover.groups["green"]
    canopy = [value for value in green if value in cover.groups["canopy"]]
    trees = canopy or [value for value in green if cover.roles[value] == "trees"]
    lawns = [value for value in green if cover.roles[value] == "plants"]
    options = {
        "park": [*lawns, *(value for value in green if value not in trees), *green],
        "woodland": [*trees, *green],
        "pond": cover.groups["blue"],
    }
    return {kind: values[0] for kind, values in options.items() if values}


def changed_cells(sites: Sites, cover: Cover) -> list[Cells]:
    """Water and green that are there already stay. Only a woodland may replace other green, with canopy."""
    stays = {
        kind: cover.mask("blue", "canopy" if kind == "woodland" and cover.groups.get("canopy") else "green")
        for kind in set(sites.kinds)
    }
    under = map(cover.under, sites.shapes)
    return [
        (rows[free], columns[free])
        for kind, (rows, columns) in zip(sites.kinds, under, strict=True)
        for free in [~stays[kind][rows, columns]]
    ]


def built(sites: Sites, cover: Cover) -> Cover:
    """The map with the sites on it."""
    classes = site_classes(cover)
    values = cover.values.astype(np.result_type(cover.values, *map(np.min_scalar_type, classes.values())))
    for kind, cells in zip(sites.kinds, changed_cells(sites, cover), strict=True):
        values[cells] = classes[kind]
    return cover.with_values(values)
