"""Gradients, and the texture measures that are built from them."""

import cv2
import numpy as np

from bluegreen.compiled import kernel, vector_kernel
from bluegreen.imaging.superpixels import Superpixels

# Planes of `orientation_moments`.
ENERGY, COS2, SIN2, COS4, SIN4 = range(5)


def blur(planes: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(planes, (2 * round(2.5 * sigma) + 1,) * 2, sigma).reshape(planes.shape)


def gradient(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Change a cell, across and down."""
    return cv2.Sobel(plane, cv2.CV_32F, 1, 0, scale=1 / 8), cv2.Sobel(plane, cv2.CV_32F, 0, 1, scale=1 / 8)


def shrink(planes: np.ndarray, factor: int) -> np.ndarray:
    """Means of blocks that start at the corner, as tiles need if they are to agree."""
    height, width = planes.shape[:2]
    padded = cv2.copyMakeBorder(planes, 0, -height % factor, 0, -width % factor, cv2.BORDER_REPLICATE)
    return cv2.resize(padded, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


@vector_kernel
def orientation_moments(across: np.ndarray, down: np.ndarray, out: np.ndarray) -> np.ndarray:
    """The gradient's strength, and its angle doubled and quadrupled. Averaged, those show lines and right angles."""
    one = np.float32(1)
    for row in range(across.shape[0]):
        for column in range(across.shape[1]):
            x = across[row, column]
            y = down[row, column]
            squared = x * x + y * y
            cos2 = x * x - y * y
            sin2 = (x + x) * y
            size = np.sqrt(squared)
            soft = one / (size + one)
            softer = one / (size * squared + one)
            out[ENERGY, row, column] = squared * soft
            out[COS2, row, column] = cos2 * soft
            out[SIN2, row, column] = sin2 * soft
            out[COS4, row, column] = (cos2 * cos2 - sin2 * sin2) * softer
            out[SIN4, row, column] = (cos2 + cos2) * sin2 * softer
    return out


def curvatures(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Hessian's eigenvalues: the larger marks dark lines, and the smaller bright ones."""
    xx, yy, xy = (cv2.Sobel(plane, cv2.CV_32F, *orders) for orders in ((2, 0), (0, 2), (1, 1)))
    difference = cv2.magnitude(xx - yy, 2 * xy)
    return (xx + yy + difference) / 8, (xx + yy - difference) / 8


@kernel
def gradient_fields(regions: Superpixels, strength: np.ndarray, side: int) -> np.ndarray:
    """Eq. 10-12: the gradient over each region's box, resampled bilinearly to side x side."""
    labels, count = regions
    height, width = labels.shape
    low = np.full((count + 1, 2), max(height, width))
    high = np.zeros((count + 1, 2), np.int64)
    for row in range(height):
        for column in range(width):
            label = labels[row, column]
            if column == 0 or labels[row, column - 1] != label:
                low[label, 0] = min(low[label, 0], row)
                low[label, 1] = min(low[label, 1], column)
            if column + 1 == width or labels[row, column + 1] != label:
                high[label, 0] = row
                high[label, 1] = max(high[label, 1], column)
    fields = np.empty((count, side * side), np.float32)
    for region, i, j in np.ndindex(count, side, side):
        y = low[region, 0] + (high[region, 0] - low[region, 0]) * (i + 0.5) / side
        x = low[region, 1] + (high[region, 1] - low[region, 1]) * (j + 0.5) / side
        top = int(y)
        left = int(x)
        bottom = min(top + 1, height - 1)
        right = min(left + 1, width - 1)
        a = y - top
        b = x - left
        upper = (1 - b) * strength[top, left] + b * strength[top, right]
        lower = (1 - b) * strength[bottom, left] + b * strength[bottom, right]
        fields[region, i * side + j] = (1 - a) * upper + a * lower
    return fields
