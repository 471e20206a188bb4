"""Access on its own, without a study."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd

from bluegreen.accessibility.catchment import open_catchment
from bluegreen.accessibility.residents import Fields
from bluegreen.accessibility.spaces import Cover
from bluegreen.accessibility.standards import scorecard
from bluegreen.errors import InputError, require_choice, require_used
from bluegreen.files import PathLike
from bluegreen.geo.class_values import class_values
from bluegreen.geo.coordinates import by_itself, looks_like_degrees, on_grid
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.layer_file import write_vector
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.outside import NoData
from bluegreen.geo.reading import RasterLike, open_map, open_raster
from bluegreen.geo.roles import roles_on_map
from bluegreen.geo.vector import VectorLike, describe, is_vector, read_areas, read_stated, read_vector, require_field
from bluegreen.geo.zones import Zones, read_zones
from bluegreen.names.text import text_of
from bluegreen.notes import collect_notes
from bluegreen.outputs.checks import check_folder
from bluegreen.outputs.writer import publishing
from bluegreen.results.access import Access
from bluegreen.tables.writing import write_table

_WHOLE = "all"
_FILES = ("access.csv", "standards.csv", "residents.gpkg", "left_out.png")


def access(
    population: VectorLike | RasterLike,
    *,
    parks: VectorLike | None = None,
    select: Mapping[str, Sequence[str]] | None = None,
    water: VectorLike | None = None,
    landcover: RasterLike | None = None,
    groups: Mapping[str, Sequence[ClassKey]] | None = None,
    field: str | None = None,
    counts: Sequence[str] = (),
    by: Sequence[str] = (),
    per: str | None = None,
    districts: VectorLike | None = None,
    district_field: str | None = None,
    streets: VectorLike | None = None,
    osm: PathLike | None = None,
    distance_m: float = 300,
    min_area_ha: float = 0.5,
    standards: Mapping[str, float] | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
) -> Access:
    """Find the residents within reach of green and of water, from layers of them or from a map.

    Args:
        population: Points or polygons with a population, or a raster of counts.
        parks: Polygons of public green space. With None, the map's green group stands in.
        select: Keep the parks with certain values in a field, as in `{"use": ["park", "garden"]}`. None keeps all.
        water: Polygons of water. With None, the map's blue group is used.
        landcover: A land-cover map. None uses the layers alone.
        groups: The map's classes by group, as under `[classes]` in a study. None names no classes.
        field: The field of the population. None means `population`.
        counts: Fields that count some of the residents, such as those over 65. Empty reports none.
        by: Fields to sort the residents by, such as income. Empty reports none.
        per: For a raster of densities, "km2" or "ha". None takes it as counts, unless its name says otherwise.
        districts: Polygons to report one by one. None reports only the whole.
        district_field: The field that names the districts. None looks for one, and otherwise numbers them.
        streets: Lines to walk along. None measures straight lines.
        osm: An .osm or .osm.pbf file, for whichever of parks, water and streets is not given. None reads none.
        distance_m: Metres within which a space serves.
        min_area_ha: Hectares from which a space counts.
        standards: Other thresholds for the scorecard, as in `{"canopy_percent": 25}`. None keeps the usual ones.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: A folder for the tables, the residents with their distances, and a map of who is left out. None writes
            nothing.

    Returns:
        An `Access` with a `table` by place and kind of space, the scorecard of `standards`, the `subgroups`,
        and the `residents`.
    """
    inputs = [population, parks, water, landcover, districts, streets, osm]
    if out is not None:
        check_folder(out, _FILES, inputs)
    require_used("groups of classes", groups, "a map", landcover)
    require_used("a district field", district_field, "districts", districts)
    require_used("nodata", nodata, "a map", landcover)
    cover = None if landcover is None else _cover(landcover, groups or {}, nodata)
    frame = cover.frame if cover else frame_of(population, [parks, water, districts, streets])
    zones = zones_in(frame, _WHOLE, None, districts, district_field)
    layers = {"green": _selected(parks, select, frame) if select else parks, "blue": water}
    catchment = open_catchment(
        population,
        frame,
        zones,
        fields=Fields(field, counts, by, per),
        layers=layers,
        streets=streets,
        osm=osm,
        cover=cover,
        distance_m=distance_m,
        min_area_ha=min_area_ha,
    )
    result = Access.of(catchment, scorecard(catchment, None, standards or {}))
    if out is not None:
        with publishing(out, "access", inputs) as drafts:
            write_table(result.table, drafts / _FILES[0])
            write_table(result.standards, drafts / _FILES[1])
            if len(result.subgroups):
                write_table(result.subgroups, drafts / "subgroups.csv")
            write_vector(result.residents, drafts / _FILES[2])
            _draw(frame, zones, result.points, catchment.spaces(catchment.groups[0]), drafts / _FILES[3])
    return result


def frame_of(population: VectorLike | RasterLike, others: Sequence[VectorLike | None]) -> Frame:
    """Without a map, the population sets the frame. If it has no coordinate system, it must fit a layer that has."""
    with collect_notes():
        if not is_vector(population):
            return Frame(open_raster(population).grid)
        people = read_stated(population)
        layers = [read_stated(layer) for layer in others if layer is not None] if people.crs is None else []
    if placed := next((Frame.around(layer) for layer in layers if layer.crs), None):
        return Frame.around(on_grid(people, placed.grid, describe(population)))
    return Frame.around(by_itself(people, describe(population)) if all(map(looks_like_degrees, layers)) else people)


def zones_in(
    frame: Frame, place: str, boundary: VectorLike | None, districts: VectorLike | None, field: str | None
) -> Zones:
    named = {} if districts is None else read_zones(districts, frame.grid, field)
    whole = None if boundary is None else read_areas(boundary, frame.grid).union_all()
    return {place: whole} | {f"{name} (district)" if name == place else name: shape for name, shape in named.items()}


def _cover(source: RasterLike, groups: Mapping[str, Sequence[ClassKey]], nodata: NoData) -> Cover:
    raster = open_map(source, classes=chain(*groups.values()), nodata=nodata)
    present = class_values(raster).tolist()
    members = {name: [raster.legend.value(key, raster.name) for key in keys] for name, keys in groups.items()}
    return Cover.of(raster, members, roles_on_map(raster.legend, present, members))


def _selected(source: VectorLike | None, select: Mapping[str, Sequence[str]], frame: Frame) -> gpd.GeoDataFrame:
    if source is None:
        raise InputError("There is nothing to select from. Give a layer of parks.")
    features = read_vector(source, frame.grid)
    for name, wanted in select.items():
        texts = features[require_field(features, name, source)].map(text_of)
        for value in wanted:
            require_choice(f"{name} in {describe(source)}:", str(value), texts.unique())
        features = features[texts.isin(list(map(str, wanted)))]
    return features


def _draw(frame: Frame, zones: Zones, points: pd.DataFrame, spaces: np.ndarray, path: Path) -> None:
    from bluegreen.report.language import Voice
    from bluegreen.report.map_figures import left_out_on_map
    from bluegreen.report.writing import write_figure
    from bluegreen.results.atlas import Atlas, Served, View

    atlas = Atlas(_WHOLE, View(frame.grid, cell_sizes(frame.grid)), zones, served=Served.of(frame, points, spaces))
    write_figure(lambda: left_out_on_map(atlas, Voice("en")), path)
