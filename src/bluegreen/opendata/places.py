"""A place's outline from its name, and the built-up part of a large one."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import geopandas as gpd
import numpy as np
import shapely
from filelock import FileLock
from pyproj import Geod
from rasterio.crs import CRS

from bluegreen.errors import InputError
from bluegreen.geo.grid import Grid, north_up, utm_zone
from bluegreen.geo.inside import inside
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.tracing import trace_regions
from bluegreen.opendata.products import ghs_pop
from bluegreen.opendata.sources import OpenSource
from bluegreen.opendata.store import kept, store
from bluegreen.opendata.web import SourceError, as_json, ask

DEGREES = CRS.from_epsg(4326)
_PAUSE_S = 1.1  # between requests, by Nominatim's policy
_AROUND_POINT_M = 15_000  # where the town of a place with no outline is looked for
_URBAN_PER_KM2 = 1500  # as in the UN's degree of urbanisation
_JOINED_M = 500  # gaps of twice this, such as a river or a park, are part of the town
_CELL_M = 100
_MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Place:
    name: str
    full_name: str
    kind: str
    outline: shapely.Geometry  # in degrees
    centre: shapely.Point | None = None
    has_outline: bool = True  # or else it is a circle round the centre

    @property
    def area_km2(self) -> float:
        return abs(Geod(ellps="WGS84").geometry_area_perimeter(shapely.orient_polygons(self.outline))[0]) / 1e6


def find_places(source: OpenSource, name: str, language: str) -> list[Place]:
    """The best first, but those with an outline before the rest."""
    query = {"q": name.strip(), "format": "json", "polygon_geojson": 1, "limit": 10, "accept-language": language}

    def fetch(path: Path) -> None:
        with FileLock(store() / "nominatim.lock"):
            try:
                found = ask(source.at("search"), as_json, params=query)
            finally:
                time.sleep(_PAUSE_S)
        if not _places(found, source):
            raise InputError(f"{source.title} knows no town called '{name}'. Add its country, or give a boundary file.")
        path.write_text(json.dumps(found))

    places = _places(json.loads(kept("places.json", (source.address, query), fetch).read_text()), source)
    return sorted(places, key=lambda place: not place.has_outline)


def _places(found: list[dict], source: OpenSource) -> list[Place]:
    try:
        return [_place(each) for each in found if each["class"] in ("boundary", "place")]
    except (LookupError, TypeError, ValueError, shapely.errors.ShapelyError) as error:
        raise SourceError(f"{source.address} did not answer as Nominatim does. Check the address.") from error


def _place(found: dict) -> Place:
    centre = shapely.Point(float(found["lon"]), float(found["lat"]))
    shape = shapely.make_valid(shapely.geometry.shape(found.get("geojson", centre)), method="structure")
    names = found.get("name") or found["display_name"].partition(",")[0], found["display_name"]
    kind = found.get("addresstype", found["type"])
    if shape.area:
        return Place(*names, kind, shape, centre)
    crs = utm_zone(centre.x, centre.y)
    circle = _moved(_moved(centre, DEGREES, crs).buffer(_AROUND_POINT_M), crs, DEGREES)
    return Place(*names, kind, circle, centre, has_outline=False)


def built_up(source: OpenSource, place: Place) -> shapely.Geometry:
    """The densely peopled land around the place's centre, or else the part with most people."""
    crs = utm_zone(*place.outline.representative_point().coords[0])
    outline = _moved(place.outline, DEGREES, crs)
    grid = north_up(outline.buffer(4 * _JOINED_M).bounds, _CELL_M, crs)
    if grid.width * grid.height > _MOST_CELLS:
        raise InputError(f"{place.name} is a whole region. Name one of its cities.")
    # Both grids have cells of a hectare, so the counts are densities too.
    (people,), valid = FileRaster(ghs_pop(source, grid)).on(grid, categorical=True).read()
    people = np.where(valid, people, 0).astype(np.float32)
    is_dense = cv2.blur(people, (11, 11)) * 100 >= _URBAN_PER_KM2
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _JOINED_M // _CELL_M + 1,) * 2)
    is_town = cv2.morphologyEx(is_dense.view(np.uint8), cv2.MORPH_CLOSE, disc) & inside(outline, grid)
    count, labels = cv2.connectedComponents(is_town)
    if count == 1:
        raise InputError(
            f"{place.name} has no square kilometre of {_URBAN_PER_KM2:,} people. "
            "Take it whole, or give a boundary file."
        )
    totals = np.bincount(labels.ravel(), people.ravel())
    totals[0] = 0
    chosen = _label_at(labels, grid, place.centre and _moved(place.centre, DEGREES, crs)) or totals.argmax()
    (shape,) = trace_regions((labels == chosen).astype(np.int32), grid)
    filled = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(shape))))
    return _moved(filled.simplify(_CELL_M).intersection(outline), crs, DEGREES)


def _label_at(labels: np.ndarray, grid: Grid, point: shapely.Point | None) -> int:
    window = None if point is None else grid.window_over(point.bounds)
    return 0 if window is None else int(labels[window.toslices()].max())


def _moved(shape: shapely.Geometry, old: CRS, new: CRS) -> shapely.Geometry:
    return gpd.GeoSeries([shape], crs=old).to_crs(new).iloc[0]
