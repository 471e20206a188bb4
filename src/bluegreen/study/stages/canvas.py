"""A study's ground as a person sees and draws on it. It opens while samples, roles or districts are still amiss."""

from contextlib import suppress
from dataclasses import dataclass

import shapely

from bluegreen.errors import InputError
from bluegreen.geo.grid import Grid
from bluegreen.geo.plane import Plane
from bluegreen.geo.raster import Raster
from bluegreen.geo.zones import Places, Zones, read_boundary
from bluegreen.landcover.classify import with_standard_names
from bluegreen.study.reach import frame_of
from bluegreen.study.settings import CitySettings, Classes, StudySettings
from bluegreen.study.stage import Workspace
from bluegreen.study.stages.areas import open_districts, open_years
from bluegreen.study.stages.images import align_years, make_images, measured_relief


@dataclass(frozen=True)
class Canvas:
    place: str
    city: CitySettings
    classes: Classes
    plane: Plane
    rasters: dict[int, Raster]  # images or finished maps. A study of shapes alone has none
    heights: Raster | None
    boundary: shapely.Geometry | None
    districts: Places

    @property
    def grid(self) -> Grid:
        return self.plane.grid

    @property
    def is_imagery(self) -> bool:
        return bool(self.rasters) and not self.city.landcover.years

    @property
    def zones(self) -> Zones:
        return {self.place: self.boundary, **self.districts.zones}


def open_canvas(work: Workspace, settings: StudySettings) -> Canvas | None:
    """None for a study of tables alone, or of several cities."""
    place = settings.main_place
    city = settings.mapped_cities.get(place, settings)
    rasters: dict[int, Raster] = {}
    heights = None
    if settings.years:
        made = make_images(work, city)
        rasters, _ = open_years(work, city, settings.classes, made)
        grid = next(iter(rasters.values())).grid
        if not city.landcover.years:
            aligned = align_years(work, rasters) if city.imagery.align else rasters
            rasters = {year: with_standard_names(image) for year, image in aligned.items()}
            heights = measured_relief(made)[1] if len(rasters) == 1 else None
    elif (access := settings.access) and access.population is not None:
        grid = frame_of(access.population, [settings.boundary, access.parks, access.water, access.streets]).grid
    else:
        return None
    boundary = None
    districts = Places({}, {}, False)
    with suppress(InputError):
        boundary = None if city.boundary is None else read_boundary(city.boundary, grid)
    with suppress(InputError):
        districts = open_districts(place, city, grid, boundary, qualify=False)
    return Canvas(place, city, settings.classes, Plane.of(grid), rasters, heights, boundary, districts)
