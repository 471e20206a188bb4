"""Stormwater on its own, without a study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bluegreen.errors import require_used
from bluegreen.files import PathLike
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.reading import RasterLike
from bluegreen.outputs.checks import check_folder
from bluegreen.outputs.writer import publishing
from bluegreen.services.land import open_land, zones_of
from bluegreen.services.rainfall import STORM_MM, Rainfall
from bluegreen.services.stormwater import Runoff, assess_runoff, require_coefficients
from bluegreen.tables.writing import write_table
from bluegreen.workers import Jobs, start_workers

if TYPE_CHECKING:  # these are slow to import, and seldom needed
    from bluegreen.geo.vector import VectorLike
    from bluegreen.tables.reading import TableLike

_SURE_FILES = ("runoff_mm.tif", "runoff.csv", "coefficients.csv")


def runoff(
    landcover: RasterLike,
    *,
    groups: Mapping[str, Sequence[ClassKey]] | None = None,
    coefficients: "TableLike | None" = None,
    soil: RasterLike = "B",
    rain_mm: float = STORM_MM,
    annual_rain_mm: float | None = None,
    daily_rain: "TableLike | None" = None,
    design_rain_mm: float | None = None,
    capture_percent: float | None = None,
    terrain: RasterLike | None = None,
    sites: "VectorLike | None" = None,
    districts: "VectorLike | None" = None,
    district_field: str | None = None,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> Runoff:
    """Work out a storm's runoff by curve number, a year's retention, and a sponge city's storage.

    Args:
        landcover: A land-cover map.
        groups: Its classes by role, as under `[classes]` in a study. None relies on their names or a known legend.
        coefficients: A table that replaces defaults, with a row for each class. None keeps them all.
        soil: The hydrologic soil group, from "A" (sand) to "D" (clay), or a raster of 1 to 4.
        rain_mm: The storm's rain.
        annual_rain_mm: A year's rain. None takes that of `daily_rain`, or gives retention only as a share.
        daily_rain: A table with a row for each day, for the capture ratio. None gives no such ratio.
        design_rain_mm: The depth that storage must hold. None takes it from `daily_rain`, or sizes no storage.
        capture_percent: The share of a year's rain to hold, by `daily_rain`. None means 75.
        terrain: Heights of the bare ground in metres, to route the storm on. None routes nothing.
        sites: Polygons of planned ponds or rain gardens, with an optional field `depth_m`. None adds none.
        districts: Polygons to report one by one. None reports only the whole.
        district_field: The field that names the districts. None looks for one, and otherwise numbers them.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: A folder for the rasters and tables. None writes nothing.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Runoff` with a `table` by place, the `rasters` by name, the `rainfall` and the `coefficients`. Daily rain
        adds the `capture` table, and terrain the water's `balance` and what the `ponds` catch.
    """
    inputs = [landcover, coefficients, soil, daily_rain, terrain, sites, districts]
    if out is not None:
        check_folder(out, _SURE_FILES, inputs)
    require_used("a district field", district_field, "districts", districts)
    require_used("sites", sites, "terrain", terrain)
    rainfall = Rainfall.of(rain_mm, annual_rain_mm, design_rain_mm, capture_percent, daily_rain)
    land = open_land(landcover, groups, coefficients, cell_size_m, nodata).on_soil(soil)
    require_coefficients(land, rainfall)
    zones = zones_of(land.grid, districts, district_field)
    ground = planned = None
    if terrain is not None:
        from bluegreen.services.drainage import read_terrain
        from bluegreen.services.ponds import with_sites

        ground = read_terrain(terrain, land)
        if sites is not None:
            land, planned = with_sites(land, sites)
    with start_workers(jobs) as workers:
        if out is None:
            return assess_runoff(land, zones, rainfall, ground, planned, None, workers)
        with publishing(out, "runoff", inputs) as drafts:
            result = assess_runoff(land, zones, rainfall, ground, planned, drafts, workers)
            for name, table in result.tables.items():
                write_table(table, drafts / f"{name}.csv")
    return replace(result, rasters={name: FileRaster(Path(out) / f"{name}.tif") for name in result.rasters})
