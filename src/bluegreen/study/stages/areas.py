"""One study area's rasters and shapes, opened and checked before any long work."""

from collections.abc import Mapping
from dataclasses import dataclass

import geopandas as gpd
import shapely

from bluegreen.errors import InputError, listing, require_used
from bluegreen.geo.footprint import Footprint, coarsest_grid, common_ground_of_images, on_common_ground
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import M2_PER_HA, CellSizes, cell_sizes
from bluegreen.geo.inside import falls_between
from bluegreen.geo.known_legends import published
from bluegreen.geo.land_use import maps_of_polygons
from bluegreen.geo.legend import Legend, means_no_class
from bluegreen.geo.raster import Raster, blank
from bluegreen.geo.series import open_series, require_one_version
from bluegreen.geo.vector import is_vector
from bluegreen.geo.zones import Places, Zones, outline_of, read_boundary, read_places
from bluegreen.landcover.accuracy import read_reference
from bluegreen.landcover.labels import Labels
from bluegreen.landcover.model import LandcoverModel
from bluegreen.notes import notify
from bluegreen.study.classes import (
    Groups,
    LandClasses,
    declared_keys,
    resolve_classes,
)
from bluegreen.study.found_classes import find_classes
from bluegreen.study.settings import CitySettings, Classes
from bluegreen.study.stage import Workspace, live_stage
from bluegreen.study.stages.images import cropped_ground, images_of, is_ready, measured_relief

_WHOLLY_INSIDE = 0.98  # of a district's area, since two outlines of one border seldom agree


@dataclass(frozen=True)
class Naming:
    language: str  # of a known legend's classes
    qualifies_districts: bool  # with their city's name, where there are several cities


@dataclass(frozen=True)
class StudyArea:
    place: str
    settings: CitySettings
    grid: Grid
    sizes: CellSizes
    rasters: dict[int, Raster]  # images or finished maps, on the grid
    footprint: Footprint | None  # of images that do not all cover the same ground
    teacher: Labels | LandcoverModel | None  # None for finished maps, and for those made without samples
    cropped: dict[int, Raster]  # the ground that was seen both green and bare, in years of several scenes
    classes: LandClasses
    boundary: shapely.Geometry | None  # None for the whole raster
    districts: Places
    reference: gpd.GeoDataFrame | None
    heights: Raster | None  # above the ground, of a study of one drone survey
    ground: Raster | None  # its terrain
    has_ready_model: bool  # with no samples

    @property
    def legend(self) -> Legend:
        return self.classes.legend

    @property
    def groups(self) -> Groups:
        return self.classes.groups

    @property
    def extent_ha(self) -> float:
        """Of the boundary, or else of the whole grid."""
        cells = self.grid.width * self.grid.height
        if self.boundary is not None:
            cells = min(cells, self.boundary.area / abs(self.grid.transform.determinant))
        return cells * self.sizes.typical_m**2 / M2_PER_HA

    @property
    def is_imagery(self) -> bool:
        return not self.settings.landcover.years

    @property
    def zones(self) -> Zones:
        """The whole area first."""
        return {self.place: self.boundary, **self.districts.zones}


@live_stage
def open_area(
    work: Workspace, place: str, city: CitySettings, classes: Classes, naming: Naming, made: Mapping[int, Raster]
) -> StudyArea:
    """`made` has the images that are made from products or photos. Until it does, blanks stand in for them."""
    rasters, footprint = open_years(work, city, classes, made)
    grid = next(iter(rasters.values())).grid
    sizes = cell_sizes(grid, next(iter(rasters.values())).name)
    boundary = None if city.boundary is None else read_boundary(city.boundary, grid)
    found = find_classes(city, classes, rasters)
    teacher = found.teacher
    if isinstance(teacher, Labels):
        _require_samples(teacher, list(rasters), grid)
    land_classes = resolve_classes(found.declared, found.legend, found.source, naming.language)
    reference = None if city.reference is None else read_reference(city.reference, grid, city.reference_field)
    districts = open_districts(place, city, grid, boundary, naming.qualifies_districts)
    cropped = {year: each.on(grid, categorical=True) for year, each in cropped_ground(made).items()}
    if teacher is not None or len(cropped) < min(len(rasters), 2):
        cropped = {}  # one year's harvests in a series cannot be told from its clearings
    ground, heights = measured_relief(made) if len(rasters) == 1 else (None, None)
    return StudyArea(
        place,
        city,
        grid,
        sizes,
        rasters,
        footprint,
        teacher,
        cropped,
        land_classes,
        boundary,
        districts,
        reference,
        heights,
        ground,
        found.has_ready_model,
    )


def open_years(
    work: Workspace, city: CitySettings, classes: Classes, made: Mapping[int, Raster]
) -> tuple[dict[int, Raster], Footprint | None]:
    """The images or finished maps, on one grid."""
    if city.landcover.years:
        return on_common_ground(_open_maps(city, classes)), None
    rasters = images_of(work, city, made)
    grid = coarsest_grid(rasters)
    # The gaps of an image that is made here are clouds, so only its extent counts.
    extents = [raster if is_ready(city, year) else blank(raster.grid) for year, raster in rasters.items()]
    footprint = common_ground_of_images([extent.on(grid) for extent in extents])
    return {year: raster.on(grid) for year, raster in rasters.items()}, footprint


def _open_maps(city: CitySettings, classes: Classes) -> dict[int, Raster]:
    sources = dict(sorted(city.landcover.years.items()))
    drawn = {year: source for year, source in sources.items() if is_vector(source)}
    if 0 < len(drawn) < len(sources):
        raise InputError("[landcover.years] has both maps and polygons, which do not compare. Keep to one kind.")
    require_used("field", city.landcover.field, "polygons under [landcover.years]", drawn)
    if drawn:
        return maps_of_polygons(drawn, city.landcover.field, city.cell_size_m)
    require_one_version(sources.values())
    named = declared_keys(classes)
    named += [value for value, name in classes.names.items() if not means_no_class(name)]
    if classes.legend:
        named += published()[classes.legend].classes  # Dynamic World's water is 0
    return open_series(sources, named, city.cell_size_m, city.nodata)


def _require_samples(labels: Labels, years: list[int], grid: Grid) -> None:
    shapes = labels.shapes
    if shapes is not None and shapes["value"][shapes.intersects(outline_of(grid))].nunique() < 2:
        raise InputError(
            f"{labels.source} has samples of fewer than two classes on the images of {listing(years)}. "
            "Check their place, their coordinate system and their field 'year'."
        )


def open_districts(
    place: str, city: CitySettings, grid: Grid, boundary: shapely.Geometry | None, qualify: bool
) -> Places:
    if city.districts is None:
        return Places({}, {}, False)
    places = read_places(city.districts.file, grid, city.districts.field)
    area = outline_of(grid) if boundary is None else boundary.intersection(outline_of(grid))
    inside = {name: shapely.intersection(shape, area) for name, shape in places.zones.items()}
    is_cut = {name: inside[name].area < _WHOLLY_INSIDE * shape.area for name, shape in places.zones.items()}
    # A neighbour may reach in by a sliver, where two outlines were drawn apart.
    missed = [name for name, shape in inside.items() if is_cut[name] and (not shape.area or falls_between(shape, grid))]
    if missed:
        notify("inputs", "These zones lie off the map and are left out: {names}.", names=listing(missed))
    if cut := [name for name in inside if is_cut[name] and name not in missed]:
        notify("inputs", "Only the part inside the study area is measured for {names}.", names=listing(cut))
    full = {name: f"{place}: {name}" if qualify or name == place else name for name in inside if name not in missed}
    aliases = {
        field: {alias: full[name] for alias, name in own.items() if name in full}
        for field, own in places.aliases.items()
    }
    return Places({full[name]: inside[name] for name in full}, aliases, places.is_numbered)
