"""A map as shares of green, water and built land in grains of about 30 m, whatever its own cells are."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely
from rasterio.windows import Window

from bluegreen.accessibility.spaces import Cover
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.roles import built_stand_ins
from bluegreen.geo.tiles import grown, tiles
from bluegreen.imaging.gradients import shrink

NEAR_M = 300  # WHO's rule (2017)
_GRAIN_M = 30  # Landsat's, so that a finer map of one town gives the same
_MOST_GRAINS = 1_500_000  # a region of over 37 km a side gets coarser ones
Positions = tuple[np.ndarray, np.ndarray]  # rows and columns


@dataclass(frozen=True)
class Grains:
    cover: Cover
    boundary: shapely.Geometry | None

    def around(self, plane: np.ndarray) -> np.ndarray:
        """The sum within reach of each grain."""
        summed = cv2.filter2D(plane, -1, self.reach.astype(np.float32), borderType=cv2.BORDER_CONSTANT)
        return np.where(summed > 1e-3, summed, 0)  # the transform behind it leaves crumbs

    @cached_property
    def land_around(self) -> np.ndarray:
        return np.maximum(self.around(self.shares["mapped"] - self.shares["blue"]), 1e-3)

    @cached_property
    def shares(self) -> dict[str, np.ndarray]:
        """Of each grain."""
        cover = self.cover
        natural = [*cover.groups.get("green", ()), *cover.groups.get("blue", ())]
        homes = cover.groups.get("residential") or cover.classes_of("built")
        known = [value for value in homes if value not in natural]
        built = known + built_stand_ins(cover.source.legend.colours, cover.roles, natural)
        classes = {group: cover.groups.get(group, ()) for group in ("green", "blue")} | {"built": built}
        step = self._step
        shares = {name: np.zeros(self.grid.shape, np.float32) for name in ("mapped", *classes)}
        for tile in tiles(cover.grid.crop(self._window), step * (2048 // step + 1)):
            part = tile.window
            source = Window(
                part.col_off + self._window.col_off, part.row_off + self._window.row_off, part.width, part.height
            )
            (values,), valid = cover.source.read(source)
            masks = {"mapped": valid} | {name: valid & np.isin(values, own) for name, own in classes.items()}
            for name, mask in masks.items():
                whole_grains = np.pad(mask, [(0, -part.height % step), (0, -part.width % step)])
                means = shrink(whole_grains.astype(np.float32), step)
                shares[name][part.row_off // step :, part.col_off // step :][: len(means), : means.shape[1]] = means
        return shares

    @cached_property
    def grid(self) -> Grid:
        fine = self.cover.grid.crop(self._window)
        height, width = (-(-side // self._step) for side in fine.shape)
        return Grid(width, height, fine.transform @ fine.transform.scale(self._step), fine.crs)

    @property
    def side_m(self) -> float:
        return self._step * self.cover.sizes.typical_m

    @property
    def area_ha(self) -> float:
        return self.side_m**2 / M2_PER_HA

    def at(self, xy: np.ndarray) -> Positions:
        """Of places in metres. One off the grid gets the nearest grain."""
        columns, rows = np.floor(~self.grid.transform @ tuple(self.cover.frame.xy_on_grid(xy).T)).astype(int)
        return rows.clip(0, self.grid.height - 1), columns.clip(0, self.grid.width - 1)

    @cached_property
    def _window(self) -> Window:
        """Residents also have the green beyond the boundary."""
        grid = self.cover.grid
        if self.boundary is None or (tight := grid.window_over(self.boundary.bounds)) is None:
            return grid.whole
        return grown(tight, math.ceil(2 * NEAR_M / self.cover.sizes.typical_m)).intersection(grid.whole)

    @cached_property
    def _step(self) -> int:
        """Cells across a grain."""
        least = math.ceil(math.sqrt(self._window.width * self._window.height / _MOST_GRAINS))
        return max(round(_GRAIN_M / self.cover.sizes.typical_m), least, 1)

    @cached_property
    def reach(self) -> np.ndarray:
        """The grains that are near the middle one."""
        sizes = self.cover.sizes
        middle = len(sizes.height_m) // 2
        down, across = (
            np.arange(-(NEAR_M // side), NEAR_M // side + 1) * side
            for side in (self._step * sizes.height_m[middle], self._step * sizes.width_m[middle])
        )
        return (np.hypot(down[:, None], across) <= NEAR_M).view(np.uint8)
