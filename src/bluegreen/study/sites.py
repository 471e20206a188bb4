"""One study area's rasters and shapes, opened and checked before any long work."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import shapely

from bluegreen.errors import InputError, listing
from bluegreen.geo.classmap import as_class_map, class_values
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import CellSizes, cell_sizes
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import open_raster
from bluegreen.geo.series import on_one_legend
from bluegreen.geo.zones import outline_of, read_boundary, read_zones
from bluegreen.landcover.accuracy import read_reference
from bluegreen.landcover.labels import Labels, read_labels
from bluegreen.landcover.palette import coloured
from bluegreen.landcover.spectral import INDEX_CLASSES, require_index_bands, standard_names
from bluegreen.notes import collect_notes, notify
from bluegreen.study.settings import City, Classes
from bluegreen.study.sources import images_of


@dataclass(frozen=True)
class Site:
    place: str
    settings: City
    grid: Grid
    sizes: CellSizes
    rasters: dict[int, Raster]  # images or finished maps, on the grid
    labels: Labels | None
    legend: Legend  # every class, with its colour
    groups: dict[str, list[int]]
    zones: dict[str, Any]  # the whole area first; its shape is None without a boundary
    reference: gpd.GeoDataFrame | None

    @property
    def is_imagery(self) -> bool:
        return not self.settings.landcover.years

    @property
    def boundary(self) -> Any:
        return self.zones[self.place]


def open_site(place: str, city: City, classes: Classes, qualify_districts: bool, make: Callable[[int], Raster]) -> Site:
    """`make` gives the image of a year that the study names no finished one for."""
    imagery = city.imagery
    if city.landcover.years:
        rasters = on_one_legend(
            {year: open_raster(city.landcover.years[year], cell_size_m=city.cell_size_m) for year in city.years}
        )
    else:
        rasters = images_of(city, make)
    grid, sizes = _common_grid(rasters)
    boundary = None if city.boundary is None else read_boundary(city.boundary, grid)
    rasters = {year: raster.on(grid, categorical=bool(city.landcover.years)) for year, raster in rasters.items()}

    labels, first = None, next(iter(rasters.values()))
    if city.landcover.years:
        values = sorted(
            {int(value) for raster in rasters.values() for value in class_values(as_class_map(raster).raster)}
        )
        names, source = {value: first.legend.name(value) for value in values}, first.name
    elif imagery.training is None:
        for raster in rasters.values():
            require_index_bands(standard_names(raster.bands), raster.name)
        names, source = INDEX_CLASSES, "A map made without samples"
        classes = (
            classes
            if classes.blue or classes.green
            else classes.model_copy(update={"blue": ["water"], "green": ["green"]})
        )
    else:
        rename = {str(old): name for name, olds in imagery.rename.items() for old in olds}
        labels = read_labels(imagery.training, grid, imagery.field, rename)
        names, source = labels.names, labels.source
        for year in rasters:
            _require_samples(labels, year, grid)
    legend, groups = _classes(classes, names, source)
    reference = None if city.reference is None else read_reference(city.reference, grid)
    zones = {place: boundary, **_districts(place, city, grid, boundary, qualify_districts)}
    return Site(place, city, grid, sizes, rasters, labels, legend, groups, zones, reference)


def _common_grid(rasters: dict[int, Raster]) -> tuple[Grid, CellSizes]:
    """The coarsest year's, because patch metrics compare only at one cell size."""
    with collect_notes():
        cell_m = {year: cell_sizes(raster.grid, raster.name).typical_m for year, raster in rasters.items()}
    year = next(year for year in rasters if cell_m[year] > 0.95 * max(cell_m.values()))
    grid = rasters[year].grid
    if resampled := [other for other, raster in rasters.items() if grid.offset_in(raster.grid) is None]:
        notify(
            "inputs",
            "The rasters of {years} were resampled to the grid of {year}.",
            years=listing(resampled),
            year=year,
        )
    return grid, cell_sizes(grid, rasters[year].name)


def _require_samples(labels: Labels, year: int, grid: Grid) -> None:
    if (shapes := labels.of_year(year).shapes) is not None and shapes["value"][
        shapes.intersects(outline_of(grid))
    ].nunique() < 2:
        raise InputError(
            f"{labels.source} has samples of fewer than two classes on the image of {year}. "
            "Check their place, their coordinate system and their field 'year'."
        )


def _classes(classes: Classes, names: dict[int, str], source: str) -> tuple[Legend, dict[str, list[int]]]:
    # A named class may be missing from these maps, as water is from a dry town.
    names = dict(sorted((names | classes.names).items()))
    groups = {
        group: [Legend(names).value(key, source, names) for key in getattr(classes, group)]
        for group in ("blue", "green", "canopy", "residential")
    }
    if not groups["blue"] and not groups["green"]:
        raise InputError(
            f"Say which classes are blue and green, under [classes]. {source} has: {listing(names.values())}."
        )
    if both := set(groups["blue"]) & set(groups["green"]):
        raise InputError(
            f"{listing(names[value] for value in both)} is both blue and green under [classes]. Choose one."
        )
    return coloured(names, groups["blue"], groups["green"]), groups


def _districts(place: str, city: City, grid: Grid, boundary: Any, qualify: bool) -> dict[str, Any]:
    if city.districts is None:
        return {}
    zones = read_zones(city.districts.file, grid, city.districts.field)
    area = outline_of(grid) if boundary is None else boundary.intersection(outline_of(grid))
    inside = {name: shapely.intersection(shape, area) for name, shape in zones.items()}
    if cut := [name for name, shape in zones.items() if inside[name].area < 0.98 * shape.area]:
        notify("inputs", "Only the part inside the study area is measured for {names}.", names=listing(cut))
    return {
        f"{place}: {name}" if qualify or name == place else name: shape
        for name, shape in inside.items()
        if shape.area > 0
    }
