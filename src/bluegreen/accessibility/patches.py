"""The connected patches of a mask, and what becomes of them when a few cells change."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely
from rasterio.windows import Window
from scipy import ndimage

from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.repainting import Repainting
from bluegreen.geo.tiles import grown

_BLOCK = 32  # cells a side, by which changed cells are gathered


@dataclass(frozen=True)
class Patches:
    labels: np.ndarray  # from 1; 0 is the rest
    area_m2: np.ndarray  # by label

    @classmethod
    def of(cls, mask: np.ndarray, row_areas: np.ndarray) -> "Patches":
        count, labels = cv2.connectedComponents(np.ascontiguousarray(mask).view(np.uint8))
        areas = np.zeros(count)
        for top in range(0, len(labels), 512):
            part = labels[top : top + 512]
            areas += np.bincount(part.ravel(), np.repeat(row_areas[top : top + 512], part.shape[1]), count)
        areas[0] = 0
        return cls(labels, areas)

    def touched_by(self, flipped: Repainting) -> np.ndarray:
        """By label, whether a patch holds one of the cells or borders on one."""
        height, width = self.labels.shape
        is_touched = np.zeros(len(self.area_m2), bool)
        for down, across in np.ndindex(3, 3):
            rows = (flipped.rows + down - 1).clip(0, height - 1)
            columns = (flipped.columns + across - 1).clip(0, width - 1)
            is_touched[self.labels[rows, columns]] = True
        is_touched[0] = False
        return is_touched

    def remade(self, flipped: Repainting, row_areas: np.ndarray) -> Iterator[tuple[Window, "Patches"]]:
        """What takes the place of the touched patches, when these cells join or leave the mask. Each is whole."""
        whole = Window(0, 0, *self.labels.shape[::-1])
        is_touched = self.touched_by(flipped)
        around = [grown(block, 1).intersection(whole) for block in flipped.blocks(_BLOCK, whole)]
        around += [Window.from_slices(*self._extents[label - 1]) for label in np.flatnonzero(is_touched)]
        for window in _apart(around):
            mask = is_touched[self.labels[window.toslices()]]
            own = flipped.only(flipped.positions_in(window))
            mask[own.rows - window.row_off, own.columns - window.col_off] ^= True
            yield window, Patches.of(mask, row_areas[window.toslices()[0]])

    @cached_property
    def _extents(self) -> list[tuple[slice, slice]]:
        return ndimage.find_objects(self.labels, len(self.area_m2) - 1)


def _apart(windows: list[Window]) -> list[Window]:
    """Those that overlap are replaced by one around them, until none does."""
    bounds = np.array([[each.col_off, each.row_off, each.width, each.height] for each in windows]).reshape(-1, 4)
    bounds[:, 2:] += bounds[:, :2]
    while len(joined := shapely.get_parts(shapely.union_all(shapely.box(*bounds.T)))) < len(bounds):
        bounds = shapely.bounds(joined).astype(int)
    return [Window(left, top, right - left, bottom - top) for left, top, right, bottom in bounds.tolist()]


def is_large(area_m2: np.ndarray, min_area_ha: float) -> np.ndarray:
    return (area_m2 >= min_area_ha * M2_PER_HA * (1 - 1e-9)) & (area_m2 > 0)
