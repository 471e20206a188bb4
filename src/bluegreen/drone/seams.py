"""On a small copy of the mosaic: which photo shows each spot, and the tint that hides the joins."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from rasterio.windows import Window

from bluegreen.drone.surface import Surface
from bluegreen.drone.views import View, footprint, rectified
from bluegreen.geo.grid import Grid
from bluegreen.imaging.gradients import blur
from bluegreen.workers import Workers

THUMBNAIL = 250  # cells along a photo's longer side
_LEEWAY = 12  # cells by which a seam may leave the line midway between two photos
_TINT_BLUR = 7.0  # wide enough to correct a photo's colour and not its detail
_OTHER_THING = 20.0  # grey levels


@dataclass(frozen=True)
class Piece:
    """One photo's part of the mosaic, on a window of the small grid."""

    view: View
    window: Window
    weight: np.ndarray
    tint: np.ndarray


def cut_pieces(views: list[View], surface: Surface, grid: Grid, workers: Workers) -> list[Piece]:
    windows = [grid.window_over(footprint(view, surface), 2) or Window(0, 0, 1, 1) for view in views]
    small = list(
        workers.map(partial(_thumbnail, surface, grid), zip(views, windows, strict=True), "Laying out the photos")
    )
    owners = np.full(grid.shape, -1)
    best = np.zeros(grid.shape, np.float32)
    sums = np.zeros((*grid.shape, 3), np.float32)
    totals = np.zeros((*grid.shape, 1), np.float32)
    for index, (window, (colours, inward, merit)) in enumerate(zip(windows, small, strict=True)):
        part = window.toslices()
        weight = (np.square(inward) * np.minimum(merit, 1))[..., None]
        owners[part][merit > best[part]] = index
        np.maximum(best[part], merit, out=best[part])
        sums[part] += weight * colours
        totals[part] += weight
    average = sums / np.maximum(totals, 1e-20)
    tints = [
        _tint(colours, inward > 0, average[window.toslices()])
        for window, (colours, inward, _) in zip(windows, small, strict=True)
    ]
    owners = _along_likeness(
        owners,
        windows,
        [
            np.where(inward[..., None] > 0, colours + tint, np.nan)
            for (colours, inward, _), tint in zip(small, tints, strict=True)
        ],
    )
    pieces = []
    for index, (view, window, tint) in enumerate(zip(views, windows, tints, strict=True)):
        if (own := owners[window.toslices()] == index).any():
            pieces.append(Piece(view, window, blur(own.astype(np.float32), 0.8), tint))
    return pieces


def _thumbnail(surface: Surface, grid: Grid, task: tuple[View, Window]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Its colours, how far inside its frame each cell lies, and how good its view of each is."""
    view = task[0]
    part = grid.crop(task[1])
    colours, inward = rectified(view, view.correction.apply(view.photo.pixels(THUMBNAIL)), surface, part)
    x, y = part.coordinates(*np.meshgrid(np.arange(part.width) + 0.5, np.arange(part.height) + 0.5))
    height = view.pose.centre[2] - surface.under(view.pose.centre[None, :2])[0, 2]
    overhead = height / np.sqrt((x - view.pose.centre[0]) ** 2 + (y - view.pose.centre[1]) ** 2 + height**2)
    merit = overhead * np.minimum(inward * 20, 1) * (1 if view.is_solved else 1e-3)
    return colours.astype(np.float32), inward, merit.astype(np.float32)


def _tint(colours: np.ndarray, covered: np.ndarray, average: np.ndarray) -> np.ndarray:
    """What brings a photo's broad tones to the feathered mean of all. Its detail stays its own, and so stays sharp."""
    # Where a leaning tree hides a road in the other photos, they say nothing about tone.
    cover = covered[..., None] / (1 + np.square(average - colours).mean(axis=2, keepdims=True) / _OTHER_THING**2) ** 2
    return blur((average - colours) * cover, _TINT_BLUR) / (blur(cover, _TINT_BLUR) + 0.01)


def _along_likeness(owners: np.ndarray, windows: list[Window], images: list[np.ndarray]) -> np.ndarray:
    """Move each seam to where its two photos agree, by a graph cut, so that it goes round trees and roofs."""
    leeway = np.ones((2 * _LEEWAY + 1,) * 2, np.uint8)
    crops = []
    corners = []
    masks = []
    for index, (window, image) in enumerate(zip(windows, images, strict=True)):
        own = owners[window.toslices()] == index
        inside = cv2.erode(np.isfinite(image[..., 0]).view(np.uint8), np.ones((5, 5), np.uint8), borderValue=0)
        mask = np.uint8(255) * ((cv2.dilate(own.view(np.uint8), leeway) * inside > 0) | own)
        left, top, width, height = cv2.boundingRect(mask) if own.any() else (0, 0, 1, 1)
        crops.append(np.nan_to_num(image[top : top + height, left : left + width]))
        masks.append(mask[top : top + height, left : left + width].copy())
        corners.append((window.col_off + left, window.row_off + top))
    cut = cv2.detail.GraphCutSeamFinder("COST_COLOR").find(crops, corners, masks)
    for index, ((left, top), mask) in enumerate(zip(corners, cut, strict=True)):
        kept = mask.get() > 0
        owners[top : top + kept.shape[0], left : left + kept.shape[1]][kept] = index
    return owners
