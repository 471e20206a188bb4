"""The stages that gather what sites are laid out among, and by what rules and prices."""

from collections.abc import Sequence

import numpy as np
import shapely

from bluegreen.accessibility.osm_spaces import bounds_in_degrees
from bluegreen.design.costs import Tariff
from bluegreen.design.designer import Designer
from bluegreen.design.layout.concept import Style
from bluegreen.design.setting import Setting
from bluegreen.design.shaping import fit_outlines
from bluegreen.design.sites import Parcels
from bluegreen.files import PathLike
from bluegreen.geo.frame import Frame
from bluegreen.geo.osm import read_osm
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.geo.vector import VectorLike, find_field, read_areas, read_lines, read_shapes, read_vector
from bluegreen.measures.city import City
from bluegreen.study.settings import DesignSettings
from bluegreen.study.stage import Workspace, live_stage

_NO_TRAFFIC = (
    "footway",
    "path",
    "pedestrian",
    "steps",
    "cycleway",
    "bridleway",
    "track",
    "corridor",
)  # OpenStreetMap's


@live_stage
def open_setting(
    work: Workspace,
    city: City,
    parcels: Parcels,
    streets: VectorLike | None,
    osm: PathLike | None,
    buildings: VectorLike | None,
    exclusions: Sequence[VectorLike],
    terrain: RasterLike | None,
) -> Setting:
    frame = city.frame
    if streets is None and osm is not None:
        mapped = read_osm(osm, bounds_in_degrees(frame, city.zones)).streets
        streets = mapped if len(mapped) else None
    lines = roads = footprints = np.empty(0, object)
    if streets is not None:
        lines = roads = frame.in_metres(read_lines(streets, frame.grid))
        features = read_vector(streets, frame.grid)
        if field := find_field(features, "highway"):
            with_traffic = features[~features[field].isin(_NO_TRAFFIC)]
            roads = frame.in_metres(read_lines(with_traffic, frame.grid)) if len(with_traffic) else lines[:0]
    if buildings is not None:
        footprints = frame.in_metres(read_areas(buildings, frame.grid).geometry.to_numpy())
    barred = (read_shapes(source, frame.grid).geometry.to_numpy() for source in exclusions)
    excluded = frame.in_metres(np.concatenate([np.empty(0, object), *barred]))
    return Setting(
        city, lines, roads, footprints, parcels.shapes, excluded, None if terrain is None else open_raster(terrain)
    )


@live_stage
def brief_designer(work: Workspace, setting: Setting, design: DesignSettings, seed: int) -> Designer:
    forms = fit_outlines(None if design.form is None else _reference(design.form), seed)
    tariff = Tariff(design.rates, design.upkeep, {str(kind): cost for kind, cost in design.unit_costs.items()})
    return Designer(setting, Style(forms, design.form is not None, seed), tariff, design.water_share)


def _reference(source: VectorLike) -> shapely.Geometry:
    features = read_areas(source)
    parts = shapely.get_parts(Frame.around(features).in_metres(features.geometry.to_numpy()))
    return shapely.Polygon(max(parts, key=lambda part: part.area).exterior)
