"""Green area a head, shared among all who live near it: the two-step floating catchment, in straight lines."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from rasterio.features import rasterize
from rasterio.windows import Window

from bluegreen.accessibility.patches import is_large
from bluegreen.accessibility.spaces import Cover
from bluegreen.geo.graining import Graining
from bluegreen.geo.grid import LOCAL_METRES, north_up
from bluegreen.geo.ground import cell_sizes

_GRAINS_IN_REACH = 15  # with the next, fine enough that a space's edge is no error
_CELLS_IN_GRAIN = 4  # across, where shapes are counted by cells
_MOST_GRAINS = 4_000_000


@dataclass(frozen=True)
class Supply:
    graining: Graining
    kernel: np.ndarray
    green_m2: np.ndarray  # by grain
    homes: tuple[np.ndarray, np.ndarray]  # each resident's grain
    people: np.ndarray

    def near(self, plane: np.ndarray) -> np.ndarray:
        summed = cv2.filter2D(plane.astype(float), -1, self.kernel, borderType=cv2.BORDER_CONSTANT)
        return np.where(summed > 1e-9 * summed.max(initial=0), summed, 0)  # the transform behind it leaves crumbs

    def people_by_grain(self) -> np.ndarray:
        people = np.zeros(self.green_m2.shape)
        np.add.at(people, self.homes, self.people)
        return people

    def users(self) -> np.ndarray:
        """The people who share each grain, by their nearness. As in InVEST, there is at least one."""
        return np.maximum(self.near(self.people_by_grain()), 1)

    def by_grain(self) -> np.ndarray:
        return self.near(self.green_m2 / self.users())

    def by_resident(self) -> np.ndarray:
        return self.by_grain()[self.homes]


def supply_of_map(cover: Cover, min_area_ha: float, xy: np.ndarray, people: np.ndarray, reach_m: float) -> Supply:
    graining = Graining.of(cover.grid, cover.sizes, reach_m / _GRAINS_IN_REACH, _MOST_GRAINS)
    patches = cover.patches("green")
    counts = is_large(patches.area_m2, min_area_ha)

    def areas_m2(window: Window) -> list[np.ndarray]:
        rows, columns = window.toslices()
        return [counts[patches.labels[rows, columns]] * cover.sizes.area_m2[rows, None]]

    (mean_m2,) = graining.means(areas_m2)
    homes = graining.at(*cover.frame.xy_on_grid(xy).T)
    return Supply(graining, _kernel(graining, reach_m), mean_m2 * graining.step**2, homes, people)


def supply_of_shapes(spaces: np.ndarray, xy: np.ndarray, people: np.ndarray, reach_m: float) -> Supply:
    """Shapes and places are in metres."""
    low = xy.min(axis=0) - 2 * reach_m
    high = xy.max(axis=0) + 2 * reach_m
    grain_m = max(reach_m / _GRAINS_IN_REACH, math.sqrt(np.prod(high - low) / _MOST_GRAINS))
    cell_m = grain_m / _CELLS_IN_GRAIN
    fine = north_up((*low, *high), cell_m, LOCAL_METRES)
    graining = Graining(fine, cell_sizes(fine), fine.whole, _CELLS_IN_GRAIN)
    tree = shapely.STRtree(spaces)

    def covered(window: Window) -> list[np.ndarray]:
        part = fine.crop(window)
        near = spaces[tree.query(shapely.box(*part.bounds))]
        return [
            rasterize(near, part.shape, transform=part.transform, dtype=np.uint8) if len(near) else np.zeros(part.shape)
        ]

    (shares,) = graining.means(covered)
    return Supply(graining, _kernel(graining, reach_m), shares * grain_m**2, graining.at(*xy.T), people)


def _kernel(graining: Graining, reach_m: float) -> np.ndarray:
    """A Gaussian that falls from 1 to 0 at the reach."""
    down, across = (np.arange(-(reach_m // side), reach_m // side + 1) * side / reach_m for side in graining.sides_m)
    edge = math.exp(-0.5)
    return np.maximum(np.exp(-0.5 * (down[:, None] ** 2 + across**2)) - edge, 0) / (1 - edge)
