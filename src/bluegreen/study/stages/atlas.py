"""A study area's maps, made small for drawing."""

from dataclasses import replace
from pathlib import Path

from bluegreen.design.sites import NO_SITES, Sites, built
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.tiles import grown
from bluegreen.landcover.change import GAIN_LOSS
from bluegreen.measures.city import City
from bluegreen.results.access import Access
from bluegreen.results.atlas import Atlas, PlanMap, Served, View
from bluegreen.results.land import Maps
from bluegreen.results.plans import TODAY
from bluegreen.study.stages.areas import StudyArea
from bluegreen.study.stages.metrics import MeasuredMaps

_DRAWN = ("heat_c", "scene_c", "runoff_mm", "ponding_m", "flow_m3")
_MARGIN = 7  # the ground that is shown around a boundary is its size divided by this


def empty_atlas(area: StudyArea) -> Atlas:
    window = area.grid.whole
    if area.boundary is not None:
        tight = area.grid.window_over(area.boundary.bounds) or window
        window = grown(tight, max(tight.width, tight.height) // _MARGIN).intersection(window)
    view = View(area.grid.crop(window), area.sizes.rows(window.row_off, window.height))
    return Atlas(area.place, view, area.zones, area.classes.labelled_legend)


def atlas_of(area: StudyArea, maps: Maps, measured: MeasuredMaps) -> Atlas:
    atlas = empty_atlas(area)
    view = atlas.view
    return replace(
        atlas,
        maps={year: view.cells(raster) for year, raster in maps.rasters.items()},
        images={year: view.photograph(image) for year, image in area.rasters.items() if area.is_imagery},
        changes={group: view.cells(FileRaster(path)) for group, path in measured.changes.items()},
        change_years=measured.change_years,
        change_legend=GAIN_LOSS,
    )


def with_access(atlas: Atlas, city: City, access: Access) -> Atlas:
    catchment = city.peopled
    return replace(atlas, served=Served.of(city.frame, access.points, catchment.spaces(catchment.groups[0])))


def with_services(atlas: Atlas, rasters: dict[str, Path]) -> Atlas:
    return replace(
        atlas, planes={name: atlas.view.cells(FileRaster(rasters[name])) for name in _DRAWN if name in rasters}
    )


def with_plans(atlas: Atlas, city: City, plans: dict[str, Sites]) -> Atlas:
    maps = {
        name: PlanMap(atlas.view.cells(built(sites, city.mapped).source), city.frame.on_grid(sites.shapes))
        for name, sites in {TODAY: NO_SITES, **plans}.items()
    }
    return replace(atlas, plans=maps)
