"""Sites in a drawn plan, and the ground that the solver must take or keep off."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import geopandas as gpd
import pandas as pd
import shapely

from bluegreen.addresses import Address
from bluegreen.design.kinds import KINDS
from bluegreen.design.sites import NUMBER_FIELDS
from bluegreen.editing.change import Change, checked_name
from bluegreen.editing.keys import KeyPath, as_list, value_at
from bluegreen.editing.layers import Layer
from bluegreen.errors import InputError, require_choice
from bluegreen.geo.grid import Grid
from bluegreen.geo.polygons import area_of
from bluegreen.geo.vector import find_field
from bluegreen.geo.zones import outline_of

Purpose = Literal["plan", "locked", "barred"]
_DRAWN = ("design", "drawn")
_EXCLUSIONS = ("design", "exclusions")
_BARRED = "barred"
_SAME_GROUND = 0.97  # of a site, that parcels must make up to stand for it
_SLIVER = 1e-3  # of the smaller of two shapes, which neighbours may share
_USUAL_KIND = "park"


def plan_keys(keys: Mapping[str, Any]) -> dict[str, KeyPath]:
    """Where the study names each drawn plan."""
    drawn = value_at(keys, _DRAWN)
    if isinstance(drawn, dict):
        return {name: (*_DRAWN, name) for name in drawn}
    return {Address.of(name).name: (*_DRAWN, position) for position, name in enumerate(as_list(drawn))}


def add_sites(
    change: Change,
    grid: Grid,
    purpose: Purpose,
    plan: str,
    sites: Sequence[tuple[shapely.Geometry, str | None]],
    parcels: gpd.GeoDataFrame | None,
) -> None:
    """Each is a shape and a kind. One that is made of parcels brings their outlines, fields and prices."""
    layer = _layer(change, grid, purpose, plan)
    added = []
    for shape, kind in sites:
        require_choice("kind of site", kind or _USUAL_KIND, KINDS)
        if not (area := area_of(shape)).area:
            raise InputError("The site has no area. Draw three corners or more.")
        if not area.intersects(outline_of(grid)):
            raise InputError("The site lies off the map. Draw it on the map.")
        own = _parcels_of(area, parcels)
        added.append(own[["geometry"]] if purpose == "barred" else _of_kind(own, kind))
    new = pd.concat(added, ignore_index=True)
    if purpose != "plan":
        _give_way(_layer(change, grid, "barred" if purpose == "locked" else "locked", plan), new.union_all())
    # The same ground again is a change of its kind.
    layer.update(new, [row for row, shape in layer.features.geometry.items() if _is_among(shape, new)])


def _of_kind(sites: gpd.GeoDataFrame, kind: str | None) -> gpd.GeoDataFrame:
    if (field := find_field(sites, "kind")) is None:
        return sites.assign(kind=kind or _USUAL_KIND)
    return sites.drop(columns=field).assign(kind=kind or sites[field])


def _give_way(rules: Layer, area: shapely.Geometry) -> None:
    """Ground cannot be both locked and barred. A rule goes only if the new one replaces it whole."""
    features = rules.features
    shared = features.intersection(area).area
    is_replaced = shared >= _SAME_GROUND * features.area
    if (~is_replaced & (shared > _SLIVER * features.area.clip(upper=area.area))).any():
        raise InputError("Ground cannot be both locked and barred. Free the other shape first.")
    if is_replaced.any():
        rules.update(removed=list(features.index[is_replaced]))


def remove_sites(change: Change, grid: Grid, purpose: Purpose, plan: str, shape: shapely.Geometry) -> None:
    """The smallest that lies at a point, or all that an area holds."""
    layer = _layer(change, grid, purpose, plan)
    features = layer.features
    if shape.area:
        rows = features.index[features.representative_point().within(shape)]
    else:
        rows = features[features.intersects(shape)].area.nsmallest(1).index
    if len(rows):
        layer.update(removed=list(rows))


def remove_plan(change: Change, grid: Grid, plan: str) -> None:
    layer = _layer(change, grid, "plan", plan)
    if len(layer.features):
        layer.update(removed=list(layer.features.index))


def _layer(change: Change, grid: Grid, purpose: Purpose, plan: str) -> Layer:
    if purpose == "locked":
        return Layer(change, ("design", "locked"), "locked.gpkg", grid)
    if purpose == "barred":
        names = as_list(change.get(*_EXCLUSIONS))
        own = (position for position, name in enumerate(names) if is_barred_here(name))
        return Layer(change, (*_EXCLUSIONS, next(own, len(names))), f"{_BARRED}.gpkg", grid)
    if (keys := plan_keys(change.keys).get(plan)) is None:
        plan = checked_name(plan)
        drawn = change.get(*_DRAWN)
        if isinstance(drawn, str | list):
            change.set(_DRAWN, None)
            for name in as_list(drawn):
                change.set((*_DRAWN, Address.of(name).name), name)
        keys = (*_DRAWN, plan)
    return Layer(change, keys, f"plans/{plan}.gpkg", grid)


def is_barred_here(name: str) -> bool:
    """As against the user's other exclusions, such as a flood zone."""
    return Path(name).name.startswith(_BARRED)


def _parcels_of(area: shapely.Geometry, parcels: gpd.GeoDataFrame | None) -> gpd.GeoDataFrame:
    if parcels is not None:
        near = parcels.iloc[parcels.sindex.query(area, "intersects")].set_crs(None, allow_override=True)
        own = near[near.intersection(area).area >= _SAME_GROUND * near.area]
        if len(own) and own.union_all().area >= _SAME_GROUND * area.area:
            return own.drop(columns=[name for name in own if name.casefold() in ("fid", *NUMBER_FIELDS)])
    return gpd.GeoDataFrame(geometry=[area])


def _is_among(shape: shapely.Geometry, features: gpd.GeoDataFrame) -> bool:
    near = features.geometry.iloc[features.sindex.query(shape)]
    return bool((near.intersection(shape).area > _SAME_GROUND * near.union(shape).area).any())
