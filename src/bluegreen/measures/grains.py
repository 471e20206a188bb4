"""A map as shares of green, water and built land in grains of about 30 m, whatever its own cells are."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely
from rasterio.windows import Window

from bluegreen.accessibility.spaces import Cover
from bluegreen.geo.graining import Graining
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.roles import built_stand_ins

NEAR_M = 300  # WHO's rule (2017)
_GRAIN_M = 30  # Landsat's, so that a finer map of one town gives the same
_MOST_GRAINS = 1_500_000  # a region of over 37 km a side gets coarser ones
Positions = tuple[np.ndarray, np.ndarray]  # rows and columns


@dataclass(frozen=True)
class Grains:
    cover: Cover
    boundary: shapely.Geometry | None
    before: "Grains | None" = None  # of the map that was repainted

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

        def masks(window: Window) -> list[np.ndarray]:
            (values,), valid = cover.source.read(window)
            return [valid, *(valid & np.isin(values, own) for own in classes.values())]

        if self.before is None:
            means = self._graining.means(masks)
        else:
            means = self._graining.means_after(self.before.shares.values(), masks, cover.repainting)
        return dict(zip(("mapped", *classes), means, strict=True))

    @property
    def grid(self) -> Grid:
        return self._graining.grid

    @property
    def area_ha(self) -> float:
        return self._graining.side_m**2 / M2_PER_HA

    def at(self, xy: np.ndarray) -> Positions:
        """Of places in metres. One off the grid gets the nearest grain."""
        return self._graining.at(*self.cover.frame.xy_on_grid(xy).T)

    @cached_property
    def _graining(self) -> Graining:
        """Residents also have the green beyond the boundary."""
        bounds = None if self.boundary is None else self.boundary.bounds
        return Graining.of(self.cover.grid, self.cover.sizes, _GRAIN_M, _MOST_GRAINS, bounds, 2 * NEAR_M)

    @cached_property
    def reach(self) -> np.ndarray:
        """The grains that are near the middle one."""
        down, across = (np.arange(-(NEAR_M // side), NEAR_M // side + 1) * side for side in self._graining.sides_m)
        return (np.hypot(down[:, None], across) <= NEAR_M).view(np.uint8)
