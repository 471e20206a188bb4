"""True sizes of cells on the ground, row by row."""

import math
from dataclasses import dataclass

import numpy as np
from rasterio.crs import CRS
from rasterio.warp import transform

from bluegreen.errors import InputError
from bluegreen.geo.grid import Grid
from bluegreen.notes import notify

M2_PER_HA = 10_000.0
SCALE_TOLERANCE = 0.02  # within which a map's own units are kept, so that areas match those of a GIS
_EQUATOR_M = 6_378_137.0  # with the next, WGS 84
_ECCENTRICITY_SQUARED = 6.694_379_990_14e-3


@dataclass(frozen=True)
class CellSizes:
    """One value a row. `side_m` has one more: the length of a cell's side on each line between rows."""

    side_m: np.ndarray
    height_m: np.ndarray
    area_m2: np.ndarray

    @property
    def width_m(self) -> np.ndarray:
        return (self.side_m[:-1] + self.side_m[1:]) / 2

    @property
    def y_m(self) -> np.ndarray:
        """How far each row's centre lies from the top of the grid."""
        return np.cumsum(self.height_m) - self.height_m / 2

    @property
    def typical_m(self) -> float:
        return math.sqrt(self.area_m2[len(self.area_m2) // 2])

    def rows(self, first: int, count: int) -> "CellSizes":
        end = first + count
        return CellSizes(self.side_m[first : end + 1], self.height_m[first:end], self.area_m2[first:end])


def cell_sizes(grid: Grid, source: str = "The map") -> CellSizes:
    """A projection within 2% of true scale keeps its own units. Anything else is measured on the ellipsoid."""
    if not grid.has_cell_size:
        raise InputError(
            f"{source} is not georeferenced, so areas and lengths are unknown. "
            "Give the size of a cell in metres (--cell-size, or cell_size_m in a study)."
        )
    if grid.crs is None:
        notify("inputs", "{source} has no coordinate system, so its cell size is read as metres.", source=source)
        return _nominal(grid, 1.0)
    if grid.crs.is_geographic:
        if max(abs(grid.bounds[1]), abs(grid.bounds[3])) > 91:
            raise InputError(f"{source} claims to be in degrees, but lies beyond the poles. Assign its true CRS.")
        return _on_ellipsoid(grid)
    nominal = _nominal(grid, grid.crs.units_factor[1])
    if not grid.crs.is_projected:
        return nominal
    true = _on_ellipsoid(grid)
    scale = np.concatenate([nominal.side_m / true.side_m, nominal.height_m / true.height_m])
    # Web Mercator is made for display. Even at the equator it has no scale worth keeping.
    distorted = np.abs(scale - 1).max() > SCALE_TOLERANCE or "Pseudo-Mercator" in grid.crs.wkt
    return true if distorted and np.isfinite(scale).all() else nominal


def _nominal(grid: Grid, metres_per_unit: float) -> CellSizes:
    cell = grid.transform
    return CellSizes(
        np.full(grid.height + 1, math.hypot(cell.a, cell.d) * metres_per_unit),
        np.full(grid.height, math.hypot(cell.b, cell.e) * metres_per_unit),
        np.full(grid.height, abs(cell.determinant) * metres_per_unit**2),
    )


def _on_ellipsoid(grid: Grid) -> CellSizes:
    """Measure the middle column's cells from their corners in space."""
    left, right = (_corners_in_space(grid, grid.width / 2 + shift) for shift in (-0.5, 0.5))
    across = right - left
    down = np.diff((left + right) / 2, axis=0)
    area = np.linalg.norm(np.cross((across[:-1] + across[1:]) / 2, down), axis=1)
    return CellSizes(np.linalg.norm(across, axis=1), np.linalg.norm(down, axis=1), area)


def _corners_in_space(grid: Grid, column: float) -> np.ndarray:
    rows = np.arange(grid.height + 1.0)
    x, y = grid.coordinates(np.full_like(rows, column), rows)
    if grid.crs is not None and grid.crs.is_projected:
        # Naming no datum spares PROJ a slow search for a shift that would not change any length.
        x, y = transform(grid.crs, CRS.from_proj4("+proj=longlat +ellps=WGS84"), x, y)
    with np.errstate(invalid="ignore"):
        longitude = np.radians(x)
        latitude = np.radians(y)
        normal = _EQUATOR_M / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2)
        ring = normal * np.cos(latitude)
        height = normal * (1 - _ECCENTRICITY_SQUARED) * np.sin(latitude)
        return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), height])
