"""Regions of cells as polygons."""

import numpy as np
import shapely
from rasterio.features import shapes

from bluegreen.geo.grid import Grid


def trace_regions(numbers: np.ndarray, grid: Grid) -> np.ndarray:
    """The polygons of regions 1, 2, 3... Cells that meet only at a corner are parts of a multipolygon."""
    traced = sorted(shapes(numbers, numbers > 0, transform=grid.transform), key=lambda part: part[1])
    rings = [ring for part, _ in traced for ring in part["coordinates"]]
    offsets = (
        np.cumsum([0, *map(len, rings)]),
        np.cumsum([0, *(len(part["coordinates"]) for part, _ in traced)]),
        np.cumsum(np.bincount([int(number) for _, number in traced])),
    )
    points = np.array([point for ring in rings for point in ring])
    return shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, points, offsets)
