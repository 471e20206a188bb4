"""Reading the user's parcels and drawn plans."""

from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from bluegreen.accessibility.residents import amounts
from bluegreen.design.assembly import neighbours, pieces_of
from bluegreen.design.kinds import KINDS
from bluegreen.design.sites import NUMBER_FIELDS, Parcels, Sites, entering
from bluegreen.errors import InputError, suggestion
from bluegreen.geo.frame import Frame
from bluegreen.geo.patches import as_patches
from bluegreen.geo.polygons import area_of
from bluegreen.geo.vector import VectorLike, describe, find_field, read_areas, read_stated
from bluegreen.names.text import text_of
from bluegreen.notes import collect_notes

MAX_PARCELS = 50_000
_LANE_M = 30.0  # the widest gap between two parts of one parcel
_CHINESE_KINDS = {
    "公园": "park",
    "林地": "woodland",
    "水体": "pond",
    "池塘": "pond",
    "雨水花园": "rain_garden",
    "行道树": "street_trees",
    "绿道": "greenway",
}


def read_parcels(source: VectorLike, frame: Frame) -> Parcels:
    features = _read(source, frame)
    # A price belongs to its whole parcel. Without one, the ground alone says what a parcel is.
    if not find_field(features, "cost"):
        return _parcels(_without_far_parts(features, frame), source, frame)
    parcels = _parcels(features, source, frame)
    _refuse_prices(np.isnan(parcels.prices), source)
    return parcels


def read_plan(source: VectorLike, frame: Frame, kind: str) -> Sites:
    """Polygons of one kind that touch are one site, unless their field `site` differs, or only some have a cost.

    `kind` is the default.
    """
    features = _read(source, frame)
    field = next(filter(None, (find_field(features, name) for name in reversed(NUMBER_FIELDS))), None)

    def sorts(features: gpd.GeoDataFrame) -> np.ndarray:
        names = "" if field is None else features[field].map(text_of).to_numpy(object)
        return pd.factorize(_kinds(features, source, kind) + " " + names)[0]

    if not find_field(features, "cost"):
        features, _ = as_patches(features, frame, source, sorts(features))
    parcels = _parcels(features, source, frame)
    one, other = neighbours(parcels.shapes)
    sort = sorts(features)
    is_unpriced = np.isnan(parcels.prices)
    is_alike = (sort[one] == sort[other]) & (is_unpriced[one] == is_unpriced[other])
    members = pieces_of(len(parcels), one[is_alike], other[is_alike])
    return _without_overlaps(Sites.of(parcels, members, [parcels.kinds[own[0]] or kind for own in members]))


def _without_overlaps(sites: Sites) -> Sites:
    """The smaller lies on top, as a pond that is drawn in a park does."""
    ranks = np.argsort(np.argsort(-shapely.area(sites.shapes), kind="stable"))
    shapes = sites.shapes.copy()
    for below, above in zip(*entering(sites.shapes, sites.shapes), strict=True):
        if ranks[below] < ranks[above]:
            shapes[below] = area_of(shapes[below] - sites.shapes[above])
    return replace(sites, shapes=shapes).only(shapely.area(shapes) > 0)


def _read(source: VectorLike, frame: Frame) -> gpd.GeoDataFrame:
    features = read_areas(source, frame.grid)
    if len(features) > MAX_PARCELS:
        raise InputError(f"{describe(source)} holds over {MAX_PARCELS:,} polygons. Take out those that matter least.")
    return features


def _parcels(features: gpd.GeoDataFrame, source: VectorLike, frame: Frame) -> Parcels:
    with collect_notes():
        own_crs = read_stated(source).crs
    prices = np.full(len(features), np.nan)
    if find_field(features, "cost"):
        prices = amounts(features, "cost", source)
        _refuse_prices(np.isinf(prices) | (prices < 0), source)
    shapes = frame.in_metres(features.geometry.to_numpy())
    features = features.to_crs(own_crs) if own_crs and features.crs else features
    return Parcels(features, shapes, _kinds(features, source, ""), prices)


def _refuse_prices(is_wrong: np.ndarray, source: VectorLike) -> None:
    if is_wrong.any():
        raise InputError(
            f"{describe(source)}, shape {is_wrong.argmax() + 1} has no cost, or a negative one. Fill it in."
        )


def _without_far_parts(features: gpd.GeoDataFrame, frame: Frame) -> gpd.GeoDataFrame:
    """A parcel may lie either side of a lane. Parts that lie farther apart are parcels of their own."""
    shapes = features.geometry.to_numpy()
    is_scattered = shapely.get_num_geometries(shapes) > 1
    reach = shapely.buffer(frame.in_metres(shapes[is_scattered]), _LANE_M / 2)
    is_scattered[is_scattered] = shapely.get_num_geometries(reach) > 1
    return pd.concat([features[~is_scattered], features[is_scattered].explode()]).sort_index(kind="stable")


def _kinds(features: gpd.GeoDataFrame, source: VectorLike, otherwise: str) -> np.ndarray:
    if (field := find_field(features, "kind")) is None:
        return np.full(len(features), otherwise, object)
    texts = features[field].map(text_of).str.lower().str.replace("[ -]", "_", regex=True).replace(_CHINESE_KINDS)
    for text in filter(None, texts.unique()):
        if text not in KINDS:
            raise InputError(
                f"{describe(source)} has the kind '{text}'. {suggestion(text, KINDS)} If its field '{field}' is not "
                "for what is to be built, rename it."
            )
    return texts.replace("", otherwise).to_numpy(object)
