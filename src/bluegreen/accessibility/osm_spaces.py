"""The parks and water that OpenStreetMap gives a catchment."""

import numpy as np
import shapely

from bluegreen.accessibility.spaces import PATH_M, Cover
from bluegreen.errors import InputError
from bluegreen.geo.frame import Frame
from bluegreen.geo.grid import LOCAL_METRES, Bounds
from bluegreen.geo.osm import Osm
from bluegreen.geo.patches import merged
from bluegreen.geo.vector import read_areas, read_lines
from bluegreen.geo.zones import Zones
from bluegreen.notes import notify

_AROUND_DEGREES = 0.03  # a few kilometres, past any walk
_SEA_M = 20  # a wider strip would cross inlets onto land
_LEAST_WIDTH_M = 10  # of a park, at its widest


def bounds_in_degrees(frame: Frame, zones: Zones) -> Bounds:
    """Of the area and the ground around it, since a file may hold a whole province."""
    if frame.grid.crs is None or frame.grid.crs == LOCAL_METRES:
        raise InputError("OpenStreetMap cannot be laid over data with no coordinate system. Assign one.")
    boundary = next(iter(zones.values()))
    grid = frame.grid if boundary is None else frame.grid.spanning(boundary.bounds)
    west, south, east, north = grid.bounds_in("EPSG:4326")
    return west - _AROUND_DEGREES, south - _AROUND_DEGREES, east + _AROUND_DEGREES, north + _AROUND_DEGREES


def spaces_of(osm: Osm, frame: Frame, cover: Cover | None, min_area_ha: float) -> dict[str, np.ndarray]:
    """OpenStreetMap has the sea only as a coastline, so a strip along it stands for it. A map's water is added."""
    found = {
        group: frame.in_metres(read_areas(features, frame.grid).geometry.to_numpy())
        for group, features in (("green", osm.parks), ("blue", osm.water))
        if len(features)
    }
    if len(osm.coast):
        coast = frame.in_metres(read_lines(osm.coast, frame.grid))
        sea = shapely.buffer(coast, -_SEA_M, single_sided=True)
        found["blue"] = np.r_[found.get("blue", sea[:0]), sea]
    if "green" not in found:
        notify("access", "OpenStreetMap has no public park here.")
    if "blue" in found and cover is not None and cover.groups.get("blue"):
        found["blue"] = np.r_[found["blue"], cover.spaces("blue", min_area_ha)]
    spaces = {group: merged(shapes, PATH_M) for group, shapes in found.items()}
    if "green" in spaces:  # planted verges are mapped as gardens too
        spaces["green"] = spaces["green"][~shapely.is_empty(shapely.buffer(spaces["green"], -_LEAST_WIDTH_M / 2))]
    return spaces
