"""A study area's maps, made small for drawing."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from bluegreen.design.designer import NO_PLAN, Plan
from bluegreen.design.outcomes import with_sites
from bluegreen.geo.grid import north_up
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.legend import Legend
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


def atlas_of_shapes(city: City) -> Atlas:
    """For a study with no map. It shows the boundary, or else all who live there."""
    frame = city.frame
    corners = shapely.total_bounds([shape for shape in city.zones.values() if shape is not None] or [None])
    if city.boundary is None:
        homes = frame.xy_on_grid(city.peopled.residents.xy)
        corners = np.r_[np.fmin(corners[:2], homes.min(axis=0)), np.fmax(corners[2:], homes.max(axis=0))]
    side = max(*(corners[2:] - corners[:2]), abs(frame.grid.transform.a))
    grid = north_up(tuple(corners + side / 15 * np.array([-1, -1, 1, 1])), side / 900, frame.grid.crs)
    return Atlas(city.place, View(grid, cell_sizes(grid)), city.zones)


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


def with_plans(atlas: Atlas, city: City, plans: dict[str, Plan]) -> Atlas:
    maps = {}
    for name, plan in {TODAY: NO_PLAN, **plans}.items():
        cover = city.cover and with_sites(city, plan.sites, plan.layouts).cover
        maps[name] = PlanMap(atlas.view.cells(cover.source) if cover else None, city.frame.on_grid(plan.sites.shapes))
        if cover and cover.source.legend.colours.keys() - atlas.legend.colours.keys():
            legend = cover.source.legend
            atlas = replace(
                atlas, legend=Legend(legend.names | atlas.legend.names, legend.colours | atlas.legend.colours)
            )
    layers = city.catchment.layers if city.catchment and city.cover is None else {}
    return replace(atlas, plans=maps, spaces={group: city.frame.on_grid(shapes) for group, shapes in layers.items()})
