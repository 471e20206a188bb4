"""Yearly composites for a boundary, from a catalogue."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from rasterio.crs import CRS

from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.geo.grid import Grid, north_up
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.vector import VectorLike, describe, read_vector
from bluegreen.geo.zones import read_boundary
from bluegreen.notes import notify
from bluegreen.outputs.checks import check_folder
from bluegreen.satellite.catalogue import Found, Source, download, search
from bluegreen.satellite.composite import Prepared, write_composite
from bluegreen.satellite.items import Item, asset_keys, read_item
from bluegreen.satellite.scene import Scene
from bluegreen.workers import Jobs, Workers, start_workers

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    import shapely

Read = TypeVar("Read")
MAX_CELLS = 2 * 10**9
_MOST_FAILURES = 3  # of one footprint's scenes. More mean that the fault is not the scene's
_MARGIN_CELLS = 16  # around the boundary, so that an image can be moved and still cover it


def fetch(
    boundary: VectorLike,
    years: Sequence[int],
    out: PathLike,
    *,
    source: Source | None = None,
    jobs: Jobs = None,
) -> dict[int, Prepared]:
    """Download yearly composites for a boundary from a STAC catalogue.

    Args:
        boundary: Polygons of the area.
        years: The years to download.
        out: The folder for YEAR.tif. Downloads are kept in `out`/downloads, so a second run resumes.
        source: A `Source` that chooses the satellite, catalogue and scenes. None takes its defaults.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        Each year's `Prepared`, as from `prepare`.
    """
    source = source or Source()
    if not years or min(years) < 1972 or max(years) > 2200:
        raise InputError("Give the years to fetch, as in 2018-2024.")
    out = check_folder(out, [f"{year}{ending}.tif" for year in years for ending in ("", "_views")], boundary)
    grid = grid_over([boundary], source)
    shape = read_boundary(boundary, grid)
    found = {year: search(source, grid, year) for year in years}
    with start_workers(jobs) as workers:
        return {
            year: composite_of(own, grid, shape, out / "downloads", out / f"{year}.tif", workers)
            for year, own in found.items()
        }


def grid_over(layers: Sequence[VectorLike], source: Source) -> Grid:
    """A UTM grid that holds all these shapes, on the satellite's own cells."""
    cell_m = source.cell_m
    features = [read_vector(layer) for layer in layers]
    if features[0].crs is None:
        raise InputError(
            f"{describe(layers[0])} has no coordinate system, so its place on Earth is unknown. Assign one."
        )
    crs = features[0].estimate_utm_crs()
    boxes = np.array([each.to_crs(crs).total_bounds for each in features if each.crs])
    margin = _MARGIN_CELLS * cell_m
    grid = north_up(
        (*boxes[:, :2].min(axis=0) - margin, *boxes[:, 2:].max(axis=0) + margin), cell_m, CRS.from_user_input(crs)
    )
    if grid.width * grid.height > MAX_CELLS:
        raise InputError(f"{describe(layers[0])} spans over {MAX_CELLS:,} cells of {cell_m:g} m. Split it.")
    return source.on_own_cells(grid)


def composite_of(
    found: Found,
    grid: Grid,
    boundary: "shapely.Geometry | None",
    cache: Path,
    out: Path,
    workers: Workers,
    cropped_out: Path | None = None,
) -> Prepared:
    def scene_of(item: Item) -> Scene:
        keys = list(asset_keys(item).values())
        paths = workers.map(partial(download, grid, cache), [(item, key) for key in keys], f"Downloading {item['id']}")
        return Scene(read_item(item, dict(zip(keys, map(FileRaster, paths), strict=True)).get))

    scenes = [scene for items in found.footprints for scene in islice(usable(items, scene_of), found.wanted)]
    return write_composite(scenes, grid, boundary, out, workers, cropped_out)


def usable(items: list[Item], read: Callable[[Item], Read]) -> Iterator[Read]:
    """Catalogues list some scenes whose files are gone. The next best stands in for each."""
    failures: list[InputError] = []
    for item in items:
        try:
            found = read(item)
        except InputError as error:
            failures.append(error)
            if len(failures) in (len(items), _MOST_FAILURES + 1):
                raise failures[0] from error
            notify("inputs", "The scene {name} is passed over: {reason}", name=item["id"], reason=str(error))
        else:
            yield found
