"""Downloads as they came, to one image of reflectance; and one image onto another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bluegreen.errors import InputError, listing, require_used
from bluegreen.files import PathLike, as_paths
from bluegreen.geo.grid import Grid
from bluegreen.geo.reading import RasterLike, open_image
from bluegreen.geo.writing import GEOTIFF, write_raster
from bluegreen.notes import notify
from bluegreen.outputs.checks import check_output
from bluegreen.satellite.calibration import Calibration
from bluegreen.satellite.composite import Prepared, common_grid, views_path, write_composite
from bluegreen.satellite.matching import Match, match
from bluegreen.satellite.product import Product
from bluegreen.satellite.product_files import find_products, find_temperatures
from bluegreen.satellite.scene import Scene
from bluegreen.workers import Jobs, start_workers

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    import shapely

if TYPE_CHECKING:
    from bluegreen.geo.vector import VectorLike

_MARGIN_CELLS = 32  # around the boundary, so that an image can be moved and still cover it


def prepare(
    products: PathLike | Sequence[PathLike],
    *,
    calibration: Calibration | None = None,
    boundary: "VectorLike | None" = None,
    months: Sequence[int] = (),
    correct: bool = True,
    mask: bool = True,
    thermal: bool = False,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> Prepared:
    """Turn satellite products into masked reflectance with named bands.

    Args:
        products: Landsat or Sentinel-2 folders or archives, STAC items, or images with a `calibration`. Several scenes
            give their median.
        calibration: A `Calibration` for images without metadata. None states nothing.
        boundary: Keep only the surroundings of these polygons. None keeps everything.
        months: Keep only scenes of these months, from 1 to 12. Empty keeps all.
        correct: Subtract haze from Level-1 products.
        mask: Hide cloud and shadow.
        thermal: Take the surface temperature of Landsat Level-2 products, in degrees Celsius, in place of reflectance.
        out: The GeoTIFF to write. Several scenes also give a count of clear views in NAME_views.tif. None writes
            nothing.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Prepared` with the `image`, the count of clear `views`, the names of the `scenes` and the `clear_share`.
    """
    paths = as_paths(products)
    if out is not None:
        inputs = [paths, boundary, calibration and calibration.terrain]
        check_output(out, inputs, GEOTIFF)
        check_output(views_path(out), inputs)
    stated = calibration or Calibration()
    require_used("a calibration", any(vars(stated).values()), "reflectance", not thermal)
    held = [each for path in paths for each in find_temperatures(path)] if thermal else find_products(paths, stated)
    found = in_season(held, months)
    grid = common_grid([product.stored for product in found])
    shape = None
    if boundary is not None:
        from bluegreen.geo.zones import read_boundary

        shape = read_boundary(boundary, grid)
    with start_workers(jobs) as workers:
        return write_composite(
            [Scene(each, correct=correct, mask=mask) for each in found], around(shape, grid), shape, out, workers
        )


def around(shape: "shapely.Geometry | None", grid: Grid) -> Grid:
    window = None if shape is None else grid.window_over(shape.bounds, _MARGIN_CELLS)
    return grid.crop(window) if window else grid


def in_season(products: list[Product], months: Sequence[int]) -> list[Product]:
    kept = [each for each in products if not months or each.date is None or each.date.month in months]
    if not kept:
        dates = listing(each.date for each in products)
        raise InputError(f"No scene is from the months {listing(months)}. Their dates are: {dates}.")
    dates_seen = [each.date for each in kept if each.date]
    if dates_seen and (max(dates_seen) - min(dates_seen)).days > 366:
        notify(
            "inputs",
            "The scenes from {first} to {last} are merged into one image.",
            first=str(min(dates_seen)),
            last=str(max(dates_seen)),
        )
    return kept


def align(
    image: RasterLike,
    reference: RasterLike,
    *,
    shift: bool = True,
    normalise: bool = True,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> Match:
    """Put an image on a reference's grid, and match its position and brightness.

    Args:
        image: The image to move.
        reference: An image of the same place on another date.
        shift: Correct its position, to a fraction of a cell.
        normalise: Match its brightness on unchanged ground.
        out: The GeoTIFF to write. None writes nothing.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Match` with the new `image`, the `shift` in the reference's cells, and the bands' `gains` and `offsets`.
    """
    if out is not None:
        check_output(out, [image, reference], GEOTIFF)
    with start_workers(jobs) as workers:
        found = match(open_image(image), open_image(reference), align=shift, normalise=normalise)
        return replace(found, image=write_raster(found.image, out, workers, "Aligning"))
