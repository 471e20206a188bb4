"""Which features of a layer are one place, and what it is called."""

import re

import geopandas as gpd
import pandas as pd

from bluegreen.errors import listing
from bluegreen.geo.vector import VectorLike, describe, require_field
from bluegreen.names.headings import means, names_places, place_level
from bluegreen.names.places import tell_apart
from bluegreen.names.text import name_of
from bluegreen.notes import notify


def identifying_fields(features: gpd.GeoDataFrame) -> pd.DataFrame:
    """As text, the fields that may say which place a feature is. Sizes, remarks and a GIS's row numbers do not."""
    fields = {}
    for name in features.columns.drop(features.geometry.name):
        is_text = pd.api.types.infer_dtype(features[name]) == "string"
        is_code = means(name, "code") or names_places(name, qualified=False)
        is_whole = pd.api.types.is_numeric_dtype(features[name]) and (features[name].dropna() % 1 == 0).all()
        if (is_text or (is_code and is_whole)) and not (means(name, "remark") or means(name, "row")):
            fields[name] = features[name].map(name_of).astype(object)
    return pd.DataFrame(fields, features.index)


def telling_fields(features: gpd.GeoDataFrame) -> pd.DataFrame:
    """The fields by which two features are different things."""
    fields = identifying_fields(features)
    return fields[[name for name in fields if not _is_bookkeeping(name, fields[name])]]


def zone_names(features: gpd.GeoDataFrame, field: str | None, source: VectorLike) -> pd.Series | None:
    """Each feature's place. None if no field names them."""
    fields = identifying_fields(features)
    usual = _name_field(fields)
    is_chosen = field is not None
    field = usual if field is None else require_field(features, field, source)
    if field is None:
        return None
    names = features[field].map(name_of).astype(object)
    names = names.mask(names == "", [f"#{row + 1}" for row in names.index])
    others = [name for name in telling_fields(features) if name != field]
    if field != usual or (is_chosen and not _is_plain_name(field)):
        # The user groups by this field, so only a wider place can part what it joins.
        others = [name for name in others if _is_wider(name, field) and fields[name].nunique() <= names.nunique()]
    others.sort(key=lambda name: (not names_places(name), not means(name, "code"), -(place_level(name) or 0)))
    told = tell_apart(names, (fields[name] for name in others))
    if len(namesakes := told[told != names].unique()):
        notify(
            "inputs", "{source} has places of one name: {names}.", source=describe(source), names=listing(namesakes, 6)
        )
    return told


def _name_field(fields: pd.DataFrame) -> str | None:
    """`name`; else the finest field that is headed as a place or a name; else one that differs for every feature."""
    filled = [name for name in fields if (fields[name] != "").any()]
    if plain := [name for name in filled if _is_plain_name(name)]:
        return plain[0]
    distinct = fields[filled].nunique()
    headed = [name for name in filled if means(name, "name") or names_places(name)]
    # A field such as the city's name may be the same for all its districts.
    headed = [
        name for name in headed if distinct[name] > distinct.max() / 2 and (distinct[name] > 1 or len(fields) == 1)
    ]
    if headed:
        return max(headed, key=lambda name: (distinct[name], place_level(name) or 0))
    unique = [name for name in filled if distinct[name] == len(fields)]
    codes = [name for name in filled if means(name, "code") and distinct[name] == distinct.max() > 1]
    return min([*unique, *codes], key=lambda name: fields[name].str.isdecimal().all(), default=None)


def _is_plain_name(field: str) -> bool:
    return field.strip().casefold() in ("name", "名称")


def _is_wider(field: str, other: str) -> bool:
    numbered = [re.fullmatch(r"(?i)name_(\d)", name) for name in (field, other)]  # as GADM heads its levels
    if numbered[0] and numbered[1]:
        return numbered[0][1] < numbered[1][1]
    own = place_level(field)
    theirs = place_level(other)
    return own is not None and (theirs is None or own < theirs)


def _is_bookkeeping(field: str, texts: pd.Series) -> bool:
    """Pieces of one place differ in these too: a row count, a size as text, or the file that they came from."""
    if field.casefold() == "id":
        numbers = set(texts.str.rpartition(".")[2])  # KML counts parks.1, parks.2
        return any(numbers == set(map(str, range(first, first + len(texts)))) for first in (0, 1))
    is_code = means(field, "code") or names_places(field)
    return field.casefold() in ("layer", "path") or (not is_code and texts.str.fullmatch(r"[\d.,]*").all())
