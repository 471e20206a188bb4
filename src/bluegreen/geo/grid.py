"""Where a raster's cells lie."""

import math
from dataclasses import dataclass, replace

import numpy as np
from affine import Affine
from rasterio.crs import CRS
from rasterio.warp import transform_bounds
from rasterio.windows import Window

from bluegreen.errors import InputError

Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class Grid:
    """Rows and columns on the ground.

    Attributes:
        width: The number of columns.
        height: The number of rows.
        transform: The affine map from column and row to x and y. Without one, x is the column and y the row.
        crs: The coordinate system. None means that it is unknown.
    """

    width: int
    height: int
    transform: Affine = Affine.identity()
    crs: CRS | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def whole(self) -> Window:
        return Window(0, 0, self.width, self.height)

    @property
    def has_cell_size(self) -> bool:
        return self.crs is not None or not self.transform.is_identity

    @property
    def bounds(self) -> Bounds:
        return _box_through(self.transform, (0, 0, self.width, self.height))

    def with_cell_size(self, cell_size_m: float) -> "Grid":
        if not 0 < cell_size_m < math.inf:
            raise InputError(f"The cell size is {cell_size_m}. Give a length in metres above 0.")
        # Rows still run along +y, so shapes drawn in pixels only need scaling. A 1 m cell must not look unset.
        return replace(self, transform=Affine(cell_size_m, 0, 0, 0, cell_size_m, 0), crs=LOCAL_METRES)

    def coordinates(self, columns: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of positions in the grid. A cell's centre is half a cell in from its row and column."""
        a, b, c, d, e, f = tuple(self.transform)[:6]
        return a * columns + b * rows + c, d * columns + e * rows + f

    def crop(self, window: Window) -> "Grid":
        shift = Affine.translation(window.col_off, window.row_off)
        return Grid(window.width, window.height, self.transform @ shift, self.crs)

    def window_over(self, bounds: Bounds, margin: int = 0) -> Window | None:
        """The cells that a box touches, or None when it misses the grid."""
        if not all(map(math.isfinite, bounds)):
            return None
        left, top, right, bottom = (round(edge, 6) for edge in _box_through(~self.transform, bounds))
        column = max(math.floor(left) - margin, 0)
        row = max(math.floor(top) - margin, 0)
        end_column = min(max(math.ceil(right), math.floor(left) + 1) + margin, self.width)
        end_row = min(max(math.ceil(bottom), math.floor(top) + 1) + margin, self.height)
        return (
            Window(column, row, end_column - column, end_row - row) if column < end_column and row < end_row else None
        )

    def window_under(self, other: "Grid", margin: int = 0) -> Window | None:
        """The cells that lie under another grid, whatever its coordinate system."""
        return self.window_over(other.bounds_in(self.crs), margin)

    def spanning(self, bounds: Bounds) -> "Grid":
        """The same cells, over a box that may reach beyond this grid."""
        left, top, right, bottom = (round(edge, 6) for edge in _box_through(~self.transform, bounds))
        column = math.floor(left)
        row = math.floor(top)
        return self.crop(Window(column, row, math.ceil(right) - column, math.ceil(bottom) - row))

    def bounds_in(self, crs: CRS | None) -> Bounds:
        same = self.crs == crs or not (self.crs and crs)
        return self.bounds if same else transform_bounds(self.crs, crs, *self.bounds)

    def offset_in(self, other: "Grid") -> tuple[int, int] | None:
        """The row and column of this grid's first cell in the other, if their cells coincide."""
        if self.crs and other.crs and self.crs != other.crs:
            return None
        relative = ~other.transform @ self.transform
        column = round(relative.c)
        row = round(relative.f)
        corners = [(0, 0), (self.width, 0), (0, self.height)]
        aligned = all(math.dist(relative @ (x, y), (x + column, y + row)) < 0.01 for x, y in corners)
        return (row, column) if aligned else None


def north_up(bounds: Bounds, cell: float, crs: CRS | None) -> Grid:
    """Square cells over a box, with their corners on multiples of their size."""
    return Grid(1, 1, Affine(cell, 0, 0, 0, -cell, 0), crs).spanning(bounds)


def utm_zone(longitude: float, latitude: float) -> CRS:
    return CRS.from_epsg((32601 if latitude >= 0 else 32701) + int((longitude + 180) % 360 // 6))


LOCAL_METRES = CRS.from_wkt('LOCAL_CS["Image coordinates",UNIT["metre",1]]')


def _box_through(transform: Affine, box: Bounds) -> Bounds:
    xs, ys = zip(*(transform @ (x, y) for x in box[::2] for y in box[1::2]), strict=True)
    return min(xs), min(ys), max(xs), max(ys)
