"""Access on its own, without a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from bluegreen.errors import InputError, require_choice
from bluegreen.files import PathLike, check_output
from bluegreen.geo.classmap import as_class_map, class_values
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.geo.vector import VectorLike, describe, is_vector, read_vector, require_field, write_vector
from bluegreen.geo.zones import read_zones
from bluegreen.quality.access import assess_access, open_catchment
from bluegreen.quality.spaces import Cover
from bluegreen.quality.standards import scorecard
from bluegreen.tables.values import text_of
from bluegreen.tables.writing import write_table

_WHOLE = "all"
_FILES = ("access.csv", "standards.csv", "residents.gpkg", "left_out.png")


@dataclass(frozen=True)
class Access:
    table: pd.DataFrame  # by place and kind of space
    standards: pd.DataFrame
    residents: gpd.GeoDataFrame


def access(
    population: VectorLike | RasterLike,
    *,
    parks: VectorLike | None = None,
    select: Mapping[str, Sequence[str]] | None = None,
    water: VectorLike | None = None,
    landcover: RasterLike | None = None,
    groups: Mapping[str, Sequence[ClassKey]] | None = None,
    field: str | None = None,
    districts: VectorLike | None = None,
    district_field: str | None = None,
    streets: VectorLike | None = None,
    distance_m: float = 300,
    min_area_ha: float = 0.5,
    standards: Mapping[str, float] | None = None,
    out: PathLike | None = None,
) -> Access:
    """Residents within reach of green and of water, from layers of them or from a map's `groups`.

    The groups are green, blue, canopy and residential. `select` keeps the parks with certain values in a field.
    The folder `out` gets the tables, the residents with their distances, and a map of who is left out.
    """
    for name in _FILES if out is not None else ():
        check_output(Path(out or "") / name, [population, parks, water, districts, streets])
    cover = None if landcover is None else _cover(landcover, groups or {})
    frame, zones = frame_and_zones(population, _WHOLE, None, districts, district_field, cover.frame if cover else None)
    layers = {"green": _selected(parks, select) if select else parks, "blue": water}
    catchment = open_catchment(
        population,
        frame,
        zones,
        field=field,
        layers=layers,
        streets=streets,
        cover=cover,
        distance_m=distance_m,
        min_area_ha=min_area_ha,
    )
    table, points = assess_access(catchment)
    residents = gpd.GeoDataFrame(points.drop(columns=["x", "y"]), geometry=catchment.residents.points, crs=frame.crs)
    result = Access(table, scorecard(catchment, None, standards or {}), residents)
    if out is not None:
        write_table(result.table, Path(out) / _FILES[0])
        write_table(result.standards, Path(out) / _FILES[1])
        write_vector(residents, Path(out) / _FILES[2])
        _draw(frame, zones, points, catchment.spaces(catchment.groups[0]), Path(out) / _FILES[3])
    return result


def frame_and_zones(
    population: Any,
    place: str,
    boundary: VectorLike | None,
    districts: VectorLike | None,
    field: str | None,
    frame: Frame | None = None,
) -> tuple[Frame, dict[str, Any]]:
    """Without a map, the population sets the frame."""
    frame = frame or (
        Frame.around(read_vector(population)) if is_vector(population) else Frame(open_raster(population).grid)
    )
    named = {} if districts is None else read_zones(districts, frame.grid, field)
    whole = None if boundary is None else read_vector(boundary, frame.grid).union_all()
    return frame, {place: whole} | {
        f"{name} (district)" if name == place else name: shape for name, shape in named.items()
    }


def _cover(source: RasterLike, groups: Mapping[str, Sequence[ClassKey]]) -> Cover:
    raster = open_raster(source)
    class_values(as_class_map(raster).raster)
    for name in groups:
        require_choice("group", name, ("green", "blue", "canopy", "residential"))
    members = {name: [raster.legend.value(key, raster.name) for key in keys] for name, keys in groups.items()}
    return Cover.of(raster, cell_sizes(raster.grid, raster.name), members)


def _selected(source: VectorLike | None, select: Mapping[str, Sequence[str]]) -> gpd.GeoDataFrame:
    if source is None:
        raise InputError("There is nothing to select from. Give a layer of parks.")
    features = read_vector(source)
    for name, wanted in select.items():
        texts = features[require_field(features, name, source)].map(text_of)
        for value in wanted:
            require_choice(f"{name} in {describe(source)}:", str(value), texts.unique())
        features = features[texts.isin(list(map(str, wanted)))]
    return features


def _draw(frame: Frame, zones: dict[str, Any], points: pd.DataFrame, spaces: np.ndarray, path: Path) -> None:
    from bluegreen.geo.legend import Legend
    from bluegreen.geo.raster import ArrayRaster
    from bluegreen.report.language import Voice
    from bluegreen.report.map_figures import left_out_on_map
    from bluegreen.report.results import Atlas, Drawings
    from bluegreen.report.writing import write_figure

    blank = ArrayRaster(np.broadcast_to(np.uint8(0), frame.grid.shape), frame.grid)
    atlas = Atlas(
        _WHOLE, cell_sizes(frame.grid), Legend(), zones, {0: blank}, {}, {}, Drawings.of(frame, points, spaces, {}, {})
    )
    write_figure(lambda: left_out_on_map(atlas, Voice("en")), path)
