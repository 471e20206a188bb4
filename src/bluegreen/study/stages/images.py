"""The stages that turn products, catalogues and photos into images, and align the years."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from bluegreen.drone.mosaic import open_survey, stitch
from bluegreen.drone.photos import is_jpeg
from bluegreen.drone.relief import relief_paths
from bluegreen.errors import InputError
from bluegreen.geo.grid import Grid
from bluegreen.geo.raster import Raster, blank
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.reading import open_image, open_raster
from bluegreen.geo.vector import VectorLike, is_vector, read_vector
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
from bluegreen.satellite.product_files import describes_product, find_products, is_product
from bluegreen.satellite.scene import Scene
from bluegreen.satellite.sensors import BANDS
from bluegreen.study.settings import CitySettings, Imagery
from bluegreen.study.stage import Workspace, live_stage, stage

Images = dict[int, Raster]
_CROPPED = "cropped.tif"  # beside an image that was made of several scenes
_WORTH_MOVING = 0.3  # cells. Resampling for less would blur more than it mends


@dataclass(frozen=True)
class Origin:
    """What one year's image is made from: files, or else a catalogue."""

    year: int
    files: list[Path]
    catalogue: Source | None
    months: list[int]
    bands: list[str]  # of scenes that do not name theirs
    resolution_m: float | None
    boundary: VectorLike | None


def is_ready(city: CitySettings, year: int) -> bool:
    files = _files(city, year)
    return year in city.imagery.years and not any(map(is_product, files)) and not _are_scenes(files, city.imagery)


def _are_scenes(files: list[Path], imagery: Imagery) -> bool:
    """As against the bands of one image. Samples can learn from scenes as they are, stacked."""
    if len(files) < 2 or imagery.training is not None or imagery.model is not None:
        return False
    with collect_notes():
        first, second = (open_raster(file).bands for file in files[:2])
    return len(first) > 1 and (len(first) == len(imagery.bands) if imagery.bands else first == second and all(first))


def images_of(work: Workspace, city: CitySettings, made: Mapping[int, Raster]) -> Images:
    def image(year: int) -> Raster:
        if not is_ready(city, year):
            return made.get(year) or blank(*expected_image(work, city, year))
        imagery = city.imagery
        return open_image(imagery.years[year], bands=imagery.bands, cell_size_m=city.cell_size_m, nodata=city.nodata)

    return {year: image(year) for year in city.years}


def make_images(work: Workspace, city: CitySettings) -> Images:
    """For the years that the study names no finished image for."""
    if city.landcover.years:
        return {}
    unmade = [year for year in city.years if not is_ready(city, year)]
    return {year: make_image(work, _origin(city, year), expected_image(work, city, year)[0]) for year in unmade}


@stage
def make_image(work: Workspace, origin: Origin, grid: Grid) -> Raster:
    out = work.folder / "image.tif"
    if is_survey(origin.files):
        stitch(open_survey(origin.files), origin.resolution_m, False, True, out, 0, work.workers)
    else:
        boundary = None if origin.boundary is None else read_boundary(origin.boundary, grid)
        cropped = out.with_name(_CROPPED)
        if origin.catalogue is None:
            write_composite(list(map(Scene, _products(origin))), grid, boundary, out, work.workers, cropped)
        else:
            found = search(origin.catalogue, grid, origin.year)
            composite_of(found, grid, boundary, work.disk.folder.with_name("downloads"), out, work.workers, cropped)
    image = FileRaster(out)
    image.name = str(origin.files[0] if origin.files else origin.year)
    return image


def align_years(work: Workspace, images: Images) -> Images:
    """Move earlier years onto the latest."""
    latest = max(images)
    aligned = dict(images)
    for year, image in images.items():
        if year != latest and len(image.bands) == len(images[latest].bands):
            aligned[year] = align_year(work, year, image, latest, images[latest]) or image
    return aligned


@stage
def align_year(work: Workspace, year: int, image: Raster, latest: int, reference: Raster) -> Raster | None:
    """None if the image lies in place."""
    found = match(image, reference, normalise=False, least_shift=_WORTH_MOVING)
    if not found.changes_anything:
        return None
    notify(
        "maps",
        "The image of {year} lay {cells:.1f} cells off that of {latest}, and was moved.",
        year=year,
        cells=float(np.hypot(*found.shift)),
        latest=latest,
    )
    write_raster(found.image, work.folder / "image.tif", work.workers, "Aligning the years")
    moved = FileRaster(work.folder / "image.tif")
    moved.name = image.name
    moved.grid = image.grid
    return moved


def has_seasons(city: CitySettings) -> bool:
    """Whether some year is made of several scenes, as far as that is known before any is made."""
    origins = [_origin(city, year) for year in city.years if not is_ready(city, year)]
    with collect_notes():
        return any(
            origin.catalogue.max_scenes > 1
            if origin.catalogue
            else not is_survey(origin.files) and len(_products(origin)) > 1
            for origin in origins
        )


def cropped_ground(made: Mapping[int, Raster]) -> Images:
    paths = {year: image.files[0].with_name(_CROPPED) for year, image in made.items()}
    return {year: FileRaster(path) for year, path in paths.items() if path.exists()}


def measured_relief(made: Mapping[int, Raster]) -> tuple[Raster | None, Raster | None]:
    """The ground model beside a mosaic, and the heights above it."""
    for image in made.values():
        _, ground, heights = relief_paths(image.files[0])
        if heights.exists():
            return FileRaster(ground), FileRaster(heights)
    return None, None


def _files(city: CitySettings, year: int) -> list[Path]:
    return [source for source in city.imagery.years.get(year, ()) if isinstance(source, Path)]


def _origin(city: CitySettings, year: int) -> Origin:
    imagery = city.imagery
    catalogue = None
    if imagery.fetch and year not in imagery.years:
        catalogue = Source(**imagery.fetch.model_dump(exclude={"years"}), months=imagery.months)
    return Origin(
        year, _files(city, year), catalogue, imagery.months, imagery.bands, imagery.resolution_m, city.boundary
    )


@live_stage
def expected_image(work: Workspace, city: CitySettings, year: int) -> tuple[Grid, tuple[str, ...]]:
    """The grid and bands of an image that has yet to be made, so that every check can run first."""
    origin = _origin(city, year)
    with collect_notes():
        if origin.catalogue is not None:
            if city.boundary is None:
                raise InputError("[imagery.fetch] needs to know where. Name a boundary.")
            return grid_over(_shapes(city), origin.catalogue), BANDS
        if is_survey(origin.files):
            return open_survey(origin.files).rough_grid, ("red", "green", "blue")
        stored = [product.stored for product in _products(origin)]
        return _wanted_part(city, common_grid(stored)), stored[0].bands


def _products(origin: Origin) -> list[Product]:
    return in_season(find_products(origin.files, Calibration(origin.bands)), origin.months)


def is_survey(paths: list[Path]) -> bool:
    """A product has a preview or two, and metadata. A survey has many photos."""
    files = [*paths[0].glob("*"), *paths[0].glob("images/*")] if len(paths) == 1 else []
    return sum(map(is_jpeg, files)) > 2 and not any(map(describes_product, files))


def _shapes(city: CitySettings) -> list[VectorLike]:
    """The network trains on all its samples, also those outside the boundary."""
    if city.boundary is None:
        return []
    training = city.imagery.training
    return [city.boundary, training] if is_vector(training) else [city.boundary]


def _wanted_part(city: CitySettings, grid: Grid) -> Grid:
    shapes = [read_vector(layer, grid).union_all() for layer in _shapes(city)]
    return around(shapely.GeometryCollection(shapes) if shapes else None, grid)
