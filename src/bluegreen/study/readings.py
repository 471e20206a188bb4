"""One of a study's files by itself, as the study's own readers understand it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from bluegreen.accessibility.residents import people_of
from bluegreen.design.parcels import read_parcels
from bluegreen.errors import listing
from bluegreen.files import existing_file
from bluegreen.geo.frame import Frame
from bluegreen.geo.grid import Grid
from bluegreen.geo.osm import read_osm
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import open_image, open_raster
from bluegreen.geo.vector import is_vector, read_areas, read_lines, read_shapes, read_vector
from bluegreen.geo.zones import read_boundary, read_places
from bluegreen.landcover.accuracy import read_reference
from bluegreen.landcover.classify import cell_size_of
from bluegreen.landcover.labels import read_labels
from bluegreen.landcover.model import LandcoverModel
from bluegreen.landcover.spectral import standard_names
from bluegreen.quality.indicators import read_system
from bluegreen.quality.judgements import read_judgements
from bluegreen.satellite.product_files import is_product
from bluegreen.services.daily_rain import read_daily_rain
from bluegreen.study.settings import TableSettings
from bluegreen.study.stages.canvas import Canvas
from bluegreen.study.tables import read_tables

_OF_AREAS = ("parks", "water", "buildings", "plan", "locked", "landcover")


@dataclass(frozen=True)
class Reading:
    facts: dict[str, Any] = field(default_factory=dict)
    raster: Raster | None = None
    shapes: gpd.GeoDataFrame | None = None  # on the grid
    grid: Grid | None = None  # that the shapes are on
    names: list[str] | None = None  # of the shapes
    table: pd.DataFrame | None = None


def read_raster_file(path: Path, is_image: bool, nodata: NoData) -> Reading:
    if is_product(path):
        return Reading({"files": sum(each.is_file() for each in path.rglob("*")) or 1})
    raster = open_image(path, nodata=nodata) if is_image else open_raster(path)
    grid = raster.grid
    bands = list(standard_names(raster.bands))
    facts = {"width": grid.width, "height": grid.height, "bands": bands, "cell_m": cell_size_of(raster)}
    return Reading(facts | {"system": _system(grid)}, raster)


def read_shapes_file(
    path: Path, use: str, canvas: Canvas | None, column: str | None, rename: Mapping[str, str] | None
) -> Reading:
    grid = canvas.grid if canvas else Frame.around(read_vector(path)).grid
    shapes = read_vector(path, grid) if use == "streets" else read_shapes(path, grid)
    facts: dict[str, Any] = {"count": len(shapes)}
    table = pd.DataFrame(shapes.drop(columns=shapes.geometry.name))
    names = None
    if use == "boundary":
        boundary = read_boundary(path, grid)
        frame = Frame(grid)
        facts["area_km2"] = frame.area_m2(frame.in_metres(np.array([boundary])))[0] / 1e6
    elif use == "districts":
        zones = read_places(path, grid, column).zones
        shapes = gpd.GeoDataFrame(geometry=list(zones.values()))
        names = list(zones)
        facts = {"count": len(zones), "names": listing(zones, 4)}
    elif use == "population":
        facts["people"] = np.nansum(people_of(shapes, column, path))
    elif use == "samples":
        labels = read_labels(path, grid, column or "class", rename)
        facts["names"] = listing(labels.names.values(), 8)
    elif use == "reference":
        facts["checked"] = int((read_reference(path, grid, column)["truth"] != "").sum())
    elif use == "streets":
        read_lines(path, grid)
    elif use in ("sites", "parcels"):
        read_parcels(path, Frame(grid))
    elif use in _OF_AREAS:
        shapes = read_areas(path, grid)
    return Reading(facts, shapes=shapes, grid=grid, names=names, table=table)


def fields_of(path: Path) -> list[str]:
    """To choose among, when the reading failed for want of one."""
    shapes = read_vector(path)
    return [str(name) for name in shapes if name != shapes.geometry.name]


def read_yearbook_file(table: TableSettings, place: str, canvas: Canvas | None) -> Reading:
    panel = read_tables([table], place, [canvas] if canvas and canvas.rasters else [])
    assert panel is not None
    rows = panel.table.reset_index()
    facts = {"columns": panel.table.shape[1], "places": rows["place"].nunique(), "years": rows["year"].nunique()}
    return Reading(facts, table=rows)


def read_other_file(path: Path, use: str, canvas: Canvas | None) -> Reading:
    if use == "indicators":
        columns = ["name", "group", "direction", "low", "high", "weight"]
        rows = pd.DataFrame(map(vars, read_system(path).indicators))[columns]
        return Reading({"indicators": len(rows)}, table=rows.assign(group=rows["group"].map(" > ".join)))
    if use == "judgements":
        matrices = read_judgements(path)
        pairs = [
            (matrix.items[row], matrix.items[column], matrix.ratios[row, column])
            for matrix in matrices
            for row, column in np.argwhere(np.triu(np.isfinite(matrix.ratios), 1))
        ]
        return Reading({"judgements": len(pairs)}, table=pd.DataFrame(pairs, columns=["one", "other", "ratio"]))
    if use == "daily_rain":
        days, yearly_mm = read_daily_rain(path)
        return Reading({"days": len(days), "yearly_mm": yearly_mm})
    if use == "model":
        return Reading({"names": listing(LandcoverModel.load(path).names.values(), 8)})
    osm = read_osm(existing_file(path))
    facts = {"streets": len(osm.streets), "parks": len(osm.parks)}
    if canvas is None or osm.parks.empty:
        return Reading(facts)
    return Reading(facts, shapes=read_areas(osm.parks, canvas.grid), grid=canvas.grid)


def is_of_shapes(path: Path, use: str) -> bool:
    return is_vector(path) and use not in ("image", "thermal", "model")


def _system(grid: Grid) -> str | None:
    code = grid.crs and grid.crs.to_epsg()
    return f"EPSG:{code}" if code else grid.crs and grid.crs.wkt.split('"')[1]
