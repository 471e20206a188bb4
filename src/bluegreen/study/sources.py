"""The stages that turn products, catalogues and photos into images, and make the years match."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from bluegreen.drone.mosaic import open_survey, stitch
from bluegreen.drone.photos import is_jpeg
from bluegreen.errors import InputError
from bluegreen.geo.grid import Grid
from bluegreen.geo.raster import Raster, blank
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.reading import open_image
from bluegreen.geo.vector import is_vector, read_vector
from bluegreen.geo.writing import write_raster
from bluegreen.geo.zones import read_boundary
from bluegreen.notes import collect_notes, notify
from bluegreen.satellite.calibration import Calibration
from bluegreen.satellite.catalogue import Source, search
from bluegreen.satellite.composite import common_grid, write_composite
from bluegreen.satellite.fetch import composite_of, grid_over
from bluegreen.satellite.matching import match
from bluegreen.satellite.prepare import around, in_season
from bluegreen.satellite.product import Product
from bluegreen.satellite.product_files import find_products, is_metadata, is_product
from bluegreen.satellite.scene import Scene
from bluegreen.satellite.sensors import BANDS
from bluegreen.study.cache import Cache, stage_key
from bluegreen.study.settings import City
from bluegreen.workers import Workers

Images = dict[int, Raster]
_WORTH_MOVING = 0.3  # cells


def is_ready(city: City, year: int) -> bool:
    return year in city.imagery.years and not any(map(is_product, city.imagery.years[year]))


def images_of(city: City, make: Callable[[int], Raster]) -> Images:
    imagery = city.imagery
    return {
        year: open_image(imagery.years[year], bands=imagery.bands, cell_size_m=city.cell_size_m, nodata=city.nodata)
        if is_ready(city, year)
        else make(year)
        for year in city.years
    }


def stand_in(city: City, year: int) -> Raster:
    """For an image that has yet to be made, a blank of its extent lets every check run first."""
    with collect_notes():
        grid, bands = _expected(city, year)
    return blank(grid, bands)


def _expected(city: City, year: int) -> tuple[Grid, tuple[str, ...]]:
    if year not in city.imagery.years:
        return _fetched_grid(city), BANDS
    if _is_survey(city.imagery.years[year]):
        return open_survey(city.imagery.years[year]).rough_grid, ("red", "green", "blue")
    stored = [product.stored for product in _products(city, year)]
    return _wanted_part(city, common_grid(stored)), stored[0].bands


def _products(city: City, year: int) -> list[Product]:
    return in_season(find_products(city.imagery.years[year], Calibration()), city.imagery.months)


def _is_survey(paths: list[Path]) -> bool:
    """A product's folder has a preview or two, and a survey's has many photos."""
    return len(paths) == 1 and sum(map(is_jpeg, (*paths[0].glob("*"), *paths[0].glob("images/*")))) > 2


def _shapes(city: City) -> list[Path]:
    """The network trains on all its samples, also those outside the boundary."""
    training = city.imagery.training
    return [city.boundary, *([training] if training and is_vector(training) else [])] if city.boundary else []


def _wanted_part(city: City, grid: Grid) -> Grid:
    shapes = [read_vector(layer, grid).union_all() for layer in _shapes(city)]
    return around(shapely.GeometryCollection(shapes) if shapes else None, grid)


def _source(city: City) -> Source:
    wanted: Any = city.imagery.fetch
    return Source(**wanted.model_dump(exclude={"years"}), months=city.imagery.months)


def _fetched_grid(city: City) -> Grid:
    if city.boundary is None:
        raise InputError("[imagery.fetch] needs to know where. Name a boundary.")
    return grid_over(_shapes(city), _source(city).cell_m)


def image_key(city: City, year: int) -> str:
    """All that decides a year's cells."""
    imagery = city.imagery
    if is_ready(city, year):
        return stage_key("image", imagery.years[year], imagery.bands, city.cell_size_m, city.nodata)
    # A product's bands lie beside the metadata file that names it.
    origin = [
        file
        for path in imagery.years.get(year, ())
        for file in ([path, *_rasters_near(path)] if is_metadata(path) else [path])
    ]
    return stage_key(
        "image",
        year,
        origin or _source(city),
        imagery.months,
        imagery.resolution_m,
        stand_in(city, year).grid,
        city.boundary,
    )


def _rasters_near(path: Path) -> list[Path]:
    files = path.parent.glob("GRANULE/**/*" if path.suffix.lower() == ".xml" else "*")
    return sorted(file for file in files if file.suffix.lower() in (".tif", ".tiff", ".jp2"))


def make_image(city: City, cache: Cache, workers: Workers, year: int) -> Raster:
    grid = stand_in(city, year).grid
    products = city.imagery.years.get(year)

    def build(folder: Path) -> None:
        out = folder / "image.tif"
        if products and _is_survey(products):
            stitch(open_survey(products), city.imagery.resolution_m, False, out, 0, workers)
            return
        boundary = city.boundary and read_boundary(city.boundary, grid)
        if products:
            scenes = list(map(Scene, _products(city, year)))
            write_composite(scenes, grid, boundary, out, workers)
        else:
            composite_of(
                search(_source(city), grid, year), grid, boundary, cache.folder.with_name("downloads"), out, workers
            )

    image = FileRaster(cache.stage(image_key(city, year), build)[0] / "image.tif")
    image.name = str(products[0] if products else year)
    return image


def match_years(city: City, images: Images, cache: Cache, workers: Workers) -> tuple[Images, dict[int, str]]:
    """Bring earlier years onto the latest.

    Samples make up for brightness, but fixed thresholds on raw numbers cannot.
    """
    imagery = city.imagery
    latest = max(images)
    keys = {year: image_key(city, year) for year in images}
    is_raw = (
        imagery.training is None and all(is_ready(city, year) for year in images) and images[latest].dtype.kind != "f"
    )
    normalise = is_raw if imagery.normalise is None else imagery.normalise

    def build(year: int, folder: Path) -> bool:
        found = match(images[year], images[latest], align=imagery.align, normalise=normalise, least_shift=_WORTH_MOVING)
        if any(found.shift):
            notify(
                "maps",
                "The image of {year} lay {cells:.1f} cells off that of {latest}, and was moved.",
                year=year,
                cells=float(np.hypot(*found.shift)),
                latest=latest,
            )
        if found.changes_anything:
            write_raster(found.image, folder / "image.tif", workers, "Matching the years")
        return found.changes_anything

    matched = dict(images)
    matched_keys = dict(keys)
    for year in images if imagery.align or normalise else ():
        if year != latest and len(images[year].bands) == len(images[latest].bands):
            key = stage_key("match", keys[year], keys[latest], images[latest].grid, imagery.align, normalise)
            folder, changed = cache.stage(key, partial(build, year))
            if changed:
                matched[year] = FileRaster(folder / "image.tif")
                matched_keys[year] = key
                matched[year].name = images[year].name
                matched[year].grid = images[year].grid
    return matched, matched_keys
