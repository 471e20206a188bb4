"""A placed photo, and its pixels on the map."""

from dataclasses import dataclass

import cv2
import numpy as np

from bluegreen.drone.balance import Correction
from bluegreen.drone.photos import Photo
from bluegreen.drone.poses import Pose
from bluegreen.drone.surface import Surface
from bluegreen.geo.grid import Bounds, Grid

_MESH = 8  # cells between the points that are projected exactly


@dataclass(frozen=True)
class View:
    photo: Photo
    pose: Pose
    correction: Correction
    is_solved: bool  # or else placed by GPS alone

    @property
    def half_frame(self) -> np.ndarray:
        return np.array(self.photo.size) / max(self.photo.size) / 2

    def cell_m(self, surface: Surface) -> float:
        distance = np.linalg.norm(surface.seen(self.pose, np.zeros((1, 2)))[0] - self.pose.centre)
        return float(distance / self.pose.focal / max(self.photo.size))


def footprint(view: View, surface: Surface) -> Bounds:
    rim = np.array([(x, y) for x in np.linspace(-1, 1, 5) for y in np.linspace(-1, 1, 5)]) * view.half_frame
    ground = surface.seen(view.pose, rim)[:, :2]
    return *ground.min(axis=0), *ground.max(axis=0)


def rectified(view: View, pixels: np.ndarray, surface: Surface, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """The photo on a grid, and how far inside its frame each cell lies, in widths of the photo."""
    columns, rows = ((np.arange(side // _MESH + 3) - 0.5) * _MESH for side in (grid.width, grid.height))
    mesh = view.pose.project(surface.under(np.stack(grid.coordinates(*np.meshgrid(columns, rows)), axis=-1)))
    size = np.array(pixels.shape[1::-1])

    def for_each_cell(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values.astype(np.float32), None, fx=_MESH, fy=_MESH)[_MESH:, _MESH:][
            : grid.height, : grid.width
        ]

    places = for_each_cell((mesh.clip(-5, 5) / view.half_frame + 1) * size / 2 - 0.5)
    colours = cv2.remap(pixels, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return colours, np.maximum(for_each_cell((view.half_frame - np.abs(mesh)).min(axis=-1)), 0)
