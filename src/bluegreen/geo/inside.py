"""Which cells a shape holds."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from rasterio.windows import Window

from bluegreen.geo.grid import Grid
from bluegreen.geo.tiles import placed_in, tiles

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    import shapely

TILE = 1024  # cells a side


def inside(shape: "shapely.Geometry", grid: Grid) -> np.ndarray:
    """Which cells have their centre in the shape."""
    from rasterio.features import rasterize

    return rasterize([shape], grid.shape, transform=grid.transform, dtype=np.uint8).view(bool)


def falls_between(shape: "shapely.Geometry", grid: Grid) -> bool:
    """Whether a shape is so small or thin that it holds no cell's centre."""
    window = grid.window_over(shape.bounds)
    is_large = shape.area > shape.length * abs(grid.transform.determinant) ** 0.5  # then it has a cell's room
    return window is not None and not is_large and not inside(shape, grid.crop(window)).any()


def parts_of(
    zone: "shapely.Geometry | None", grid: Grid, is_wanted: Callable[[Window], bool] = lambda window: True
) -> Iterator[tuple[Window, np.ndarray | None]]:
    """Windows over a zone, with its cells in each. One too small for a cell's centre gets the cell that it lies in."""
    if zone is not None and falls_between(zone, grid):
        zone = zone.point_on_surface()
    over = grid.whole if zone is None else grid.window_over(zone.bounds)
    if over is None:
        return
    for tile in tiles(grid.crop(over), TILE):
        if is_wanted(window := placed_in(tile.window, over)):
            yield window, None if zone is None else inside(zone, grid.crop(window))
