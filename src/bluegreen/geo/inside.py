"""Which cells a shape holds."""

from typing import TYPE_CHECKING

import numpy as np

from bluegreen.geo.grid import Grid

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    import shapely


def inside(shape: "shapely.Geometry", grid: Grid) -> np.ndarray:
    """Which cells have their centre in the shape."""
    from rasterio.features import rasterize

    return rasterize([shape], grid.shape, transform=grid.transform, dtype=np.uint8).view(bool)


def falls_between(shape: "shapely.Geometry", grid: Grid) -> bool:
    """Whether a shape is so small or thin that it holds no cell's centre."""
    window = grid.window_over(shape.bounds)
    is_large = shape.area > shape.length * abs(grid.transform.determinant) ** 0.5  # then it has a cell's room
    return window is not None and not is_large and not inside(shape, grid.crop(window)).any()
