"""A smooth ground surface through the tie points."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import ndimage

from bluegreen.drone.poses import Block, Pose

_CELLS_A_HEIGHT = 25  # a cell is this much smaller than the flying height
_MOST_CELLS = 2000  # a side, which bounds the memory of a long survey


@dataclass(frozen=True)
class Surface:
    corner: np.ndarray
    cell: float
    heights: np.ndarray  # x, y

    @classmethod
    def through(cls, blocks: list[Block]) -> "Surface":
        """Where there are no points, as on water, it goes on level from the nearest ones."""
        points = np.concatenate([block.points for block in blocks])
        centres = np.array([pose.centre for block in blocks for pose in block.poses.values()])
        height = abs(float(np.median(centres[:, 2]) - np.median(points[:, 2])))
        low = centres[:, :2].min(axis=0) - 2 * height
        high = centres[:, :2].max(axis=0) + 2 * height
        cell = max(height / _CELLS_A_HEIGHT, float((high - low).max()) / _MOST_CELLS)
        points = points[((points[:, :2] > low) & (points[:, :2] < high)).all(axis=1)]
        x, y = ((points[:, :2] - low) // cell).astype(int).T
        medians = pd.Series(points[:, 2]).groupby([x, y]).median()
        heights = np.full(((high - low) // cell).astype(int) + 1, np.nan)
        heights[tuple(map(medians.index.get_level_values, (0, 1)))] = medians
        nearest = ndimage.distance_transform_edt(np.isnan(heights), return_distances=False, return_indices=True)
        return cls(low, cell, ndimage.gaussian_filter(ndimage.median_filter(heights[tuple(nearest)], 5), 2))

    def under(self, xy: np.ndarray) -> np.ndarray:
        """The points of the surface at these places."""
        cells = np.moveaxis((xy - self.corner) / self.cell - 0.5, -1, 0)
        return np.concatenate(
            [xy, ndimage.map_coordinates(self.heights, cells, order=1, mode="nearest")[..., None]], -1
        )

    def seen(self, pose: Pose, points: np.ndarray) -> np.ndarray:
        """Where points of a photo lie on the ground. A ray near the horizon is bent down, to keep it close."""
        rays = pose.rays(points)
        rays /= np.maximum(-rays[:, 2:], 0.4 * np.linalg.norm(rays, axis=1, keepdims=True))
        ground = self.under(np.tile(pose.centre[:2], (len(points), 1)))
        for _ in range(8):
            ground = self.under(pose.centre[:2] + rays[:, :2] * np.maximum(pose.centre[2] - ground[:, 2:], 0))
        return ground
