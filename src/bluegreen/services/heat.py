"""Summer heat on its own, without a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, require_used
from bluegreen.files import PathLike
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import RasterLike
from bluegreen.geo.writing import GEOTIFF, write_raster
from bluegreen.outputs.checks import check_output
from bluegreen.services.coefficients import SURFACE
from bluegreen.services.homes import heat_by_place, heat_by_subgroup, with_residents
from bluegreen.services.invest_cooling import InvestCooling, air_temperature
from bluegreen.services.land import Land, Zone, open_land, zones_of
from bluegreen.services.surface_heat import HeatRaster, surface_heat
from bluegreen.workers import Jobs, Workers, start_workers

if TYPE_CHECKING:  # these are slow to import, and seldom needed
    from bluegreen.accessibility.residents import Residents
    from bluegreen.geo.vector import VectorLike
    from bluegreen.services.observed import Observed
    from bluegreen.tables.reading import TableLike

_SPACING_M = 50  # of the points that residents are spread over


@dataclass(frozen=True)
class Heat:
    raster: Raster
    meaning: str  # of its degrees
    table: pd.DataFrame  # by place
    subgroups: pd.DataFrame
    coefficients: pd.DataFrame  # by class, as they were used
    calibration: dict[str, float] | None
    cool_islands: pd.DataFrame
    squares: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "heat": self.table,
            "subgroups": self.subgroups,
            "calibration": pd.DataFrame([self.calibration] if self.calibration else []),
            "cool_islands": self.cool_islands,
            "squares": self.squares,
            "coefficients": self.coefficients,
        }
        return {name: table for name, table in tables.items() if len(table)}


def heat(
    landcover: RasterLike,
    *,
    groups: Mapping[str, Sequence[ClassKey]] | None = None,
    coefficients: "TableLike | None" = None,
    thermal: RasterLike | None = None,
    parks: "VectorLike | None" = None,
    districts: "VectorLike | None" = None,
    district_field: str | None = None,
    population: "VectorLike | RasterLike | None" = None,
    field: str | None = None,
    counts: Sequence[str] = (),
    by: Sequence[str] = (),
    per: str | None = None,
    invest: InvestCooling | None = None,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
    tables: PathLike | None = None,
    jobs: Jobs = None,
) -> Heat:
    """Estimate summer surface temperature from a map, in degrees Celsius above open green land.

    Args:
        landcover: A land-cover map.
        groups: Its classes by role, as under `[classes]` in a study. None relies on their names or a known legend.
        coefficients: A table that replaces defaults, with a row for each class. None keeps them all.
        thermal: A summer scene of surface temperature, or a Landsat Level-2 product, to calibrate on. None gives an
            uncalibrated estimate.
        parks: Polygons whose cooling is measured on that scene. With None, mapped green stands in.
        districts: Polygons to report one by one. None reports only the whole.
        district_field: The field that names the districts. None looks for one, and otherwise numbers them.
        population: Points or polygons with a population, or a raster of counts. None reports no residents.
        field: The field of the population. None means `population`.
        counts: Fields that count some of the residents, such as those over 65. Empty reports none.
        by: Fields to sort the residents by, such as income. Empty reports none.
        per: For a raster of densities, "km2" or "ha". None takes it as counts, unless its name says otherwise.
        invest: An `InvestCooling`, for InVEST's air temperature instead. None gives surface temperature.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: The GeoTIFF to write. None writes nothing.
        tables: A workbook to write every table to. None writes none.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Heat` with the `raster`, the `meaning` of its degrees, a `table` by place, the `subgroups` and the
        `coefficients`. A scene adds the held-out error as `calibration`, the `cool_islands`, and `squares` to model.
    """
    inputs = [landcover, coefficients, thermal, parks, districts, population, invest and invest.et0]
    for path, suffixes in ((out, GEOTIFF), (tables, [".xlsx"])):
        if path is not None:
            check_output(path, inputs, suffixes)
    require_used("parks", parks, "a thermal scene", thermal)
    require_used("a district field", district_field, "districts", districts)
    require_used("a field of the population", [*filter(None, [field, per]), *counts, *by], "a population", population)
    if invest is not None and thermal is not None:
        raise InputError("InVEST's model gives air temperature, and a thermal scene shows the surface. Leave one out.")
    land = open_land(landcover, groups, coefficients, cell_size_m, nodata)
    if invest is None:
        land.require(SURFACE)
    zones = zones_of(land.grid, districts, district_field)
    with start_workers(jobs) as workers:
        observed = None if thermal is None else _observed(land, thermal, parks, workers)
        land = observed.fit.applied_to(land) if observed else land
        found = air_temperature(land, invest) if invest else surface_heat(land)
        table = heat_by_place(found, zones, observed.scene if observed else None)
        subgroups = pd.DataFrame()
        if population is not None:
            residents, xy, members = _residents(land, zones, population, field, counts, by, per)
            # What counts as hot is a rule for the surface.
            unsuited = ["hot_percent"] if invest else []
            table = with_residents(table, found.at(xy), residents, members).drop(columns=unsuited)
            subgroups = heat_by_subgroup(found.at(xy), residents).drop(columns=unsuited, errors="ignore")
        raster = write_raster(HeatRaster(found, land, "air_c" if invest else "surface_c"), out, workers, "Mapping heat")
    used = ["shade", "kc", "albedo", "green_area", "building_intensity"] if invest else SURFACE
    result = Heat(
        raster,
        _meaning(invest, observed),
        table,
        subgroups,
        land.coefficients[["class", "role", *used]].reset_index(drop=True),
        observed.fit.scores if observed else None,
        observed.cool_islands if observed else pd.DataFrame(),
        observed.squares if observed else pd.DataFrame(),
    )
    if tables is not None:
        from bluegreen.tables.writing import write_workbook

        write_workbook(result.tables, tables)
    return result


def _meaning(invest: InvestCooling | None, observed: "Observed | None") -> str:
    if invest:
        return "Air temperature in °C by InVEST's model, an estimate"
    basis = "calibrated on the thermal scene" if observed else "an uncalibrated estimate"
    return f"Summer surface temperature in °C above open green land, {basis}"


def _observed(land: Land, thermal: RasterLike, parks: "VectorLike | None", workers: Workers) -> "Observed":
    from bluegreen.geo.vector import read_areas
    from bluegreen.services.observed import observe

    shapes = None if parks is None else read_areas(parks, land.grid).geometry.to_numpy()
    return observe(land, None, thermal, shapes, workers)


def _residents(
    land: Land,
    zones: dict[str, Zone],
    population: "VectorLike | RasterLike",
    field: str | None,
    counts: Sequence[str],
    by: Sequence[str],
    per: str | None,
) -> tuple["Residents", np.ndarray, dict[str, np.ndarray]]:
    """With their places on the grid, and each zone's own."""
    from bluegreen.accessibility.catchment import place_people
    from bluegreen.accessibility.residents import Fields
    from bluegreen.accessibility.spaces import Cover

    roles = land.coefficients["role"]
    cover = Cover.of(land.raster, {"blue": list(roles.index[roles == "water"])}, roles.to_dict())
    shapes = {name: cover.frame.in_metres(shape) for name, shape in zones.items()}
    residents, members = place_people(
        population, Fields(field, counts, by, per), cover.frame, shapes, cover, {}, _SPACING_M
    )
    return residents, cover.frame.xy_on_grid(residents.xy), members
