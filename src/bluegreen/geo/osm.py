"""An OpenStreetMap file as a walker meets it: the ways that are open on foot, public parks, and open water."""

import mmap
import warnings
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError, FeatureError

from bluegreen.errors import InputError
from bluegreen.files import PathLike, existing_file
from bluegreen.geo.grid import Bounds

_NOT_FOR_WALKING = (
    *("motorway", "motorway_link", "busway", "bus_guideway", "raceway", "escape", "services", "rest_area"),
    *("construction", "proposed", "planned", "abandoned", "disused", "razed", "no", "platform"),
)
_CLOSED = ("private", "no", "customers", "military", "permit")
_OPEN = ("yes", "designated", "permissive", "public")
_PARKS = {
    "leisure": ["park", "garden", "recreation_ground", "common"],
    "landuse": ["recreation_ground", "village_green"],
}
_WATER = {"natural": ["water"], "landuse": ["reservoir"], "waterway": ["riverbank"]}


@dataclass(frozen=True)
class Osm:
    """In degrees. Each may be empty."""

    streets: gpd.GeoDataFrame  # which meet only where they share a vertex
    parks: gpd.GeoDataFrame
    water: gpd.GeoDataFrame
    coast: gpd.GeoDataFrame  # lines, with the sea on their right


def read_osm(source: PathLike, bounds: Bounds | None = None) -> Osm:
    lines = _layer(source, "lines", "highway IS NOT NULL OR \"natural\" = 'coastline'", bounds)
    coast = lines.loc[lines["natural"] == "coastline", ["geometry"]]
    lines = lines[lines["highway"].notna()]
    wanted = [f"\"{key}\" = '{value}'" for tags in (_PARKS, _WATER) for key, values in tags.items() for value in values]
    areas = _layer(source, "multipolygons", " OR ".join([*wanted, "highway IS NOT NULL"]), bounds)
    # A square is walked along its edge, which is all that its ways are joined to.
    squares = areas[areas["highway"].notna()]
    ways = pd.concat([lines, squares.set_geometry(squares.boundary).explode()], ignore_index=True)
    areas = areas.set_geometry(areas.make_valid(method="structure", keep_collapsed=False))
    areas = areas[~areas.is_empty]
    is_water = areas[list(_WATER)].isin(_WATER).any(axis=1)
    is_hidden = (areas["covered"] == "yes") | (areas["intermittent"] == "yes") | (areas["water"] == "wastewater")
    is_green = areas[list(_PARKS)].isin(_PARKS).any(axis=1)
    is_private = areas["access"].isin(_CLOSED) | areas["garden_type"].isin(["residential", "private", "roof_garden"])
    parks, water = (areas.loc[own, ["name", "geometry"]] for own in (is_green & ~is_private, is_water & ~is_hidden))
    return Osm(ways.loc[_is_walkable(ways), ["highway", "geometry"]], parks, water, coast)


def read_buildings(source: PathLike, bounds: Bounds | None = None) -> gpd.GeoDataFrame:
    """With `height` in metres and `floors`, where those are plain numbers."""
    found = _layer(source, "multipolygons", "building IS NOT NULL AND building <> 'no'", bounds)
    numbers = {
        name: pd.to_numeric(found[tag].astype("string").str.removesuffix("m").str.strip(), errors="coerce").astype(
            float
        )
        for name, tag in (("height", "height"), ("floors", "building_levels"))
    }
    return gpd.GeoDataFrame({name: each.where(each > 0) for name, each in numbers.items()}, geometry=found.geometry)


def _is_walkable(ways: gpd.GeoDataFrame) -> pd.Series:
    """A tag for people on foot overrules the general one."""
    is_barred = ways["access"].isin(_CLOSED) | (ways["service"] == "private") | (ways["motorroad"] == "yes")
    is_open = ways["foot"].isin(_OPEN) | ~(is_barred | ways["foot"].isin(_CLOSED))
    return is_open & ~ways["highway"].isin(_NOT_FOR_WALKING) & (ways["indoor"] != "yes")


def _layer(source: PathLike, layer: str, where: str, bounds: Bounds | None) -> gpd.GeoDataFrame:
    path = existing_file(source)
    if not path.name.lower().endswith((".osm", ".pbf")):
        raise InputError(f"{path} is no file of OpenStreetMap. Give an .osm or .osm.pbf file.")
    if path.suffix.lower() == ".osm" and _has_deletions(path):
        raise InputError(f"{path} still holds objects that were deleted in JOSM. Purge them there, and save it again.")
    # Editors save nodes in any order, and GDAL's faster index needs them sorted.
    indexing = "YES" if path.suffix.lower() == ".pbf" else "NO"
    try:
        with as_file(files("bluegreen.geo") / "osmconf.ini") as rules, warnings.catch_warnings(action="ignore"):
            options = {"CONFIG_FILE": str(rules), "USE_CUSTOM_INDEXING": indexing}
            found = pyogrio.read_dataframe(path, layer=layer, where=where, bbox=bounds, on_invalid="ignore", **options)
    except (DataSourceError, DataLayerError, FeatureError) as error:
        raise InputError(f"{path} cannot be read as OpenStreetMap ({error}). Download it again.") from error
    return found[found.geometry.notna()].reset_index(drop=True)


def _has_deletions(path: Path) -> bool:
    """GDAL would read them as if they stood."""
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        return text.find(b" action='delete'") >= 0
