"""A grid's cells gathered into square grains, for work that needs no finer detail."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from rasterio.windows import Window

from bluegreen.geo.grid import Bounds, Grid
from bluegreen.geo.ground import CellSizes
from bluegreen.geo.repainting import Repainting
from bluegreen.geo.tiles import grown, placed_in, tiles

_TILE = 2048  # cells a side that are read at once
_REPAINTED_TILE = 256
Planes = Callable[[Window], Iterable[np.ndarray]]


@dataclass(frozen=True)
class Graining:
    fine: Grid
    sizes: CellSizes
    window: Window  # of the fine grid
    step: int  # cells across a grain

    @classmethod
    def of(
        cls, fine: Grid, sizes: CellSizes, side_m: float, most: int, bounds: Bounds | None = None, margin_m: float = 0
    ) -> "Graining":
        """Over a box and its margin. The grains are coarser than asked where there would be more than `most`."""
        window = fine.whole
        if bounds is not None and (tight := fine.window_over(bounds)) is not None:
            window = grown(tight, math.ceil(margin_m / sizes.typical_m)).intersection(window)
        least = math.ceil(math.sqrt(window.width * window.height / most))
        return cls(fine, sizes, window, max(round(side_m / sizes.typical_m), least, 1))

    @cached_property
    def grid(self) -> Grid:
        part = self.fine.crop(self.window)
        height, width = (-(-side // self.step) for side in part.shape)
        return Grid(width, height, part.transform @ part.transform.scale(self.step), part.crs)

    @property
    def side_m(self) -> float:
        return self.step * self.sizes.typical_m

    @property
    def sides_m(self) -> tuple[float, float]:
        """Down and across."""
        middle = len(self.sizes.height_m) // 2
        return self.step * self.sizes.height_m[middle], self.step * self.sizes.width_m[middle]

    def at(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of places in the grid's coordinates. One off the grid gets the nearest grain."""
        columns, rows = np.floor(~self.grid.transform @ (x, y)).astype(int)
        return rows.clip(0, self.grid.height - 1), columns.clip(0, self.grid.width - 1)

    def means(self, planes_in: Planes) -> list[np.ndarray]:
        """Each grain's mean of some planes, which are read a window of the fine grid at a time. Beyond it is 0."""
        parts = tiles(self.fine.crop(self.window), self.step * (_TILE // self.step + 1))
        return self._filled([], planes_in, (placed_in(tile.window, self.window) for tile in parts))

    def means_after(self, means: Iterable[np.ndarray], planes_in: Planes, repainting: Repainting) -> list[np.ndarray]:
        """From those before."""
        windows = repainting.blocks(self.step * (_REPAINTED_TILE // self.step + 1), self.window)
        return self._filled([plane.copy() for plane in means], planes_in, windows)

    def _filled(self, means: list[np.ndarray], planes_in: Planes, windows: Iterable[Window]) -> list[np.ndarray]:
        step = self.step
        for window in windows:
            top = (window.row_off - self.window.row_off) // step
            left = (window.col_off - self.window.col_off) // step
            for number, plane in enumerate(planes_in(window)):
                if number == len(means):
                    means.append(np.zeros(self.grid.shape, np.float32))
                whole_grains = np.pad(plane, [(0, -window.height % step), (0, -window.width % step)])
                height, width = (side // step for side in whole_grains.shape)
                shrunk = cv2.resize(np.asarray(whole_grains, np.float32), (width, height), interpolation=cv2.INTER_AREA)
                means[number][top : top + height, left : left + width] = shrunk
        return means
