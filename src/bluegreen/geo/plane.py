"""A grid as a screen shows it: x counts its columns, and y runs up from its first row, with the ground's own shape."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from affine import Affine
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.geo.frame import Frame
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.tiles import BLOCK
from bluegreen.notes import collect_notes

_DECIMALS = 4  # of a cell, which is 3 mm of a Landsat's


@dataclass(frozen=True)
class Plane:
    grid: Grid
    aspect: float = 1.0  # a cell's height over its width, such that a tile is whole units high
    unit_m: float | None = None

    @classmethod
    def of(cls, grid: Grid) -> "Plane":
        if not grid.has_cell_size:
            return cls(grid)
        with collect_notes():
            sizes = cell_sizes(grid)
        middle = grid.height // 2
        width_m = float(sizes.width_m[middle])
        return cls(grid, round(BLOCK * sizes.height_m[middle] / width_m) / BLOCK, width_m)

    @cached_property
    def frame(self) -> Frame:
        return Frame(self.grid)

    @property
    def _from_grid(self) -> Affine:
        return Affine.scale(1, -self.aspect) @ ~self.grid.transform

    def shown(self, shapes: np.ndarray, is_exact: bool = False) -> list[dict[str, Any]]:
        """From the grid's coordinates to GeoJSON geometries. Those that may come back must be exact."""
        moved = shapely.transform(np.asarray(shapes, object), lambda xy: _through(self._from_grid, xy))
        if not is_exact:
            moved = shapely.transform(moved, lambda xy: xy.round(_DECIMALS))
        return json.loads(f"[{','.join(shapely.to_geojson(moved))}]")

    def placed(self, geometry: dict[str, Any], radius: float = 0) -> shapely.Geometry:
        """The way back. A stroke is as wide as twice its `radius`."""
        shape = shapely.from_geojson(json.dumps(geometry), on_invalid="ignore")
        if shape is None or shape.is_empty or not np.isfinite(shape.bounds).all():
            raise InputError("The shape has no place. Draw it again.")
        shape = shapely.make_valid(shape, method="structure")
        if radius:
            shape = shape.buffer(radius, quad_segs=4).simplify(radius / 10)
        return shapely.transform(shape, lambda xy: _through(~self._from_grid, xy))

    def extent(self, window: Window) -> list[float]:
        (top, bottom), (left, right) = window.toranges()
        return [left, -bottom * self.aspect, right, -top * self.aspect]

    def grid_for(self, other: Grid) -> tuple[Grid, Window]:
        """Whole parts of these cells that are about as fine as the other's, over the window that it covers."""
        window = self.grid.window_under(other)
        under = window and other.window_under(self.grid.crop(window))
        if not (window and under):
            raise InputError("It does not overlap the study's maps. Check its place and its coordinate system.")
        parts = max(round(np.sqrt(under.width * under.height / (window.width * window.height))), 1)
        part = self.grid.crop(window)
        return Grid(part.width * parts, part.height * parts, part.transform @ Affine.scale(1 / parts), part.crs), window


def _through(transform: Affine, xy: np.ndarray) -> np.ndarray:
    return np.column_stack(transform @ tuple(xy.T))
