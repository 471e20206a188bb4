"""The stages of heat, stormwater and carbon."""

from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from bluegreen.accessibility.catchment import Catchment
from bluegreen.addresses import Address
from bluegreen.files import existing_file
from bluegreen.geo.raster import ArrayRaster
from bluegreen.geo.reading import RasterLike
from bluegreen.geo.vector import VectorLike, read_areas
from bluegreen.geo.writing import write_raster
from bluegreen.results.land import Maps
from bluegreen.results.services import Services
from bluegreen.services.calibration import Fit
from bluegreen.services.carbon import carbon_by_place, has_canopy
from bluegreen.services.coefficients import CARBON, SOILS, SURFACE, Classes, coefficients_of
from bluegreen.services.conditions import Conditions
from bluegreen.services.homes import heat_by_place, heat_by_subgroup, with_residents
from bluegreen.services.land import Land
from bluegreen.services.observed import Observed, observe
from bluegreen.services.rainfall import Rainfall
from bluegreen.services.storm import STORM
from bluegreen.services.stormwater import assess_runoff, require_coefficients
from bluegreen.services.surface_heat import HeatRaster, surface_heat
from bluegreen.study.settings import ServicesSettings, named_files
from bluegreen.study.stage import Workspace, live_stage, stage
from bluegreen.study.stages.areas import StudyArea
from bluegreen.study.unused import is_changed

_OF_RUNOFF = ("soil", "rain_mm", "annual_rain_mm", "daily_rain", "design_rain_mm", "terrain")


@dataclass(frozen=True)
class Assessed:
    services: Services
    rasters: dict[str, Path]


def check_services(settings: ServicesSettings) -> None:
    for path in named_files(settings):
        if not path.is_dir():
            existing_file(Address.of(path).file)


@live_stage
def open_conditions(work: Workspace, area: StudyArea, maps: Maps, settings: ServicesSettings) -> Conditions:
    """A class with no coefficients is an error only where the study asks for what needs them."""
    classes = Classes(area.classes.labelled_legend, area.classes.roles, area.classes.sealed)
    table = coefficients_of(classes, area.sizes.typical_m, settings.coefficients)
    latest = copy(maps.rasters[max(maps.rasters)])
    latest.name = f"The map of {area.place}"
    land = Land(latest, area.sizes, table).on_soil(settings.soil)
    rainfall = Rainfall.of(
        settings.rain_mm,
        settings.annual_rain_mm,
        settings.design_rain_mm,
        settings.capture_percent,
        settings.daily_rain,
    )
    if any(is_changed(settings, name) for name in _OF_RUNOFF):
        require_coefficients(land, rainfall)
    return Conditions(land, rainfall, settings.terrain, area.boundary)


@stage
def observe_heat(
    work: Workspace, area: StudyArea, conditions: Conditions, thermal: RasterLike, parks: VectorLike | None
) -> Observed:
    conditions.land.require(SURFACE)
    shapes = None if parks is None else read_areas(parks, area.grid).geometry.to_numpy()
    return observe(conditions.land, area.boundary, thermal, shapes, work.workers)


@live_stage
def calibrated(work: Workspace, conditions: Conditions, fit: Fit) -> Conditions:
    return replace(conditions, land=fit.applied_to(conditions.land))


@stage
def assess_services(
    work: Workspace, area: StudyArea, conditions: Conditions, observed: Observed | None, catchment: Catchment | None
) -> Assessed:
    land = conditions.land
    terrain = conditions.terrain
    found = Services(
        conditions.rainfall,
        SOILS[land.soil] if isinstance(land.soil, int) else None,
        land.lacking([*SURFACE, *STORM]),
        land.coefficients.reset_index().assign(place=area.place),
    )
    if not land.lacking(SURFACE):
        found = _with_heat(found, work, area, land, observed, catchment)
    if not land.lacking(STORM):
        runoff = assess_runoff(land, area.zones, conditions.rainfall, terrain, None, work.folder, work.workers)
        balance = runoff.tables.get("balance", pd.DataFrame())
        found = replace(found, runoff=runoff.table, capture=runoff.capture, ponds=runoff.ponds, balance=balance)
    if has_canopy(land) and not land.lacking(CARBON):
        found = replace(found, carbon=carbon_by_place(land, area.zones))
    return Assessed(found, {path.stem: path for path in sorted(work.folder.glob("*.tif"))})


def _with_heat(
    found: Services,
    work: Workspace,
    area: StudyArea,
    land: Land,
    observed: Observed | None,
    catchment: Catchment | None,
) -> Services:
    field = surface_heat(land, area.boundary)
    write_raster(HeatRaster(field, land, "surface_c"), work.folder / "heat_c.tif", work.workers, "Mapping heat")
    table = heat_by_place(field, area.zones, observed.scene if observed else None)
    if catchment is not None:
        degrees = field.at(catchment.frame.xy_on_grid(catchment.residents.xy))
        table = with_residents(table, degrees, catchment.residents, catchment.members)
        found = replace(found, subgroups=heat_by_subgroup(degrees, catchment.residents))
    if observed is None:
        return replace(found, heat=table)
    scene = observed.scene
    seen = ArrayRaster(np.ma.array(scene.degrees, mask=scene.mapped == 0), scene.graining.grid, bands=["scene_c"])
    write_raster(seen, work.folder / "scene_c.tif", work.workers, "Mapping heat")
    return replace(
        found, heat=table, calibration=observed.fit.scores, cool_islands=observed.cool_islands, squares=observed.squares
    )
