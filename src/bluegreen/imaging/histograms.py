"""Histograms of brightness, colour and texture for regions, and Eq. 3's distance between them."""

import cv2
import numpy as np

from bluegreen.compiled import kernel, vector_kernel
from bluegreen.imaging.gradients import blur
from bluegreen.imaging.superpixels import Superpixels

_BINS = 24  # of each histogram
_ORIENTATIONS = 4  # that the bins of texture are split among
_ENERGIES = _BINS // _ORIENTATIONS
# Brightness, the two colour axes, and texture.
SHARES = np.repeat(np.array([0.3, 0.22, 0.28, 0.2], np.float32), _BINS)


def region_histograms(regions: Superpixels, channels: np.ndarray) -> np.ndarray:
    """Cell counts, as (region, bin). Counts leak into nearby bins, or a smooth sky would differ from itself."""
    # Most ground is nearly grey, so the colour bins are narrowest there.
    positions = (channels[0] * (_BINS / 100), *(_BINS / 2 + 4.2 * np.arcsinh(plane / 8) for plane in channels[1:]))
    bins = [plane.clip(0, _BINS - 1).astype(np.uint8) for plane in positions]
    counts = _count(regions, np.array([*bins, _textons(channels[0])]))
    along = _leak(_BINS, 1.0)
    spreads = (along, along, along, np.kron(_leak(_ENERGIES, 0.6), 0.6 * np.eye(_ORIENTATIONS) + 0.4 / _ORIENTATIONS))
    return np.hstack([counts[:, part] @ spread.astype(np.float32) for part, spread in enumerate(spreads)])


def _leak(bins: int, sigma: float) -> np.ndarray:
    weights = np.exp(-0.5 * ((np.arange(bins)[:, None] - np.arange(bins)) / sigma) ** 2)
    return weights / weights.sum(axis=1, keepdims=True)


def _textons(light: np.ndarray) -> np.ndarray:
    """For each cell, which of a bank of oriented edge and line filters answers most, and how strongly."""
    smooth = blur(light, 0.6)
    x, y, xx, yy, xy = (
        cv2.Sobel(smooth, cv2.CV_32F, *orders, scale=scale)
        for orders, scale in (((1, 0), 1 / 8), ((0, 1), 1 / 8), ((2, 0), 1 / 4), ((0, 2), 1 / 4), ((1, 1), 1 / 4))
    )
    strongest = np.zeros_like(light)
    orientation = np.zeros(light.shape, np.uint8)
    for index in range(_ORIENTATIONS):
        # Derivatives of a Gaussian steer: any direction's response is a mix of those along the axes.
        cos, sin = (float(function(np.pi * index / _ORIENTATIONS)) for function in (np.cos, np.sin))
        edge = cv2.addWeighted(x, cos, y, sin, 0)
        line = cv2.scaleAdd(xy, 2 * cos * sin, cv2.addWeighted(xx, cos * cos, yy, sin * sin, 0))
        energy = cv2.blur(cv2.magnitude(edge, line), (3, 3))
        np.maximum(orientation, (energy > strongest).view(np.uint8) * np.uint8(index), out=orientation)
        np.maximum(strongest, energy, out=strongest)
    level = np.log2(strongest / 0.3 + 1e-3).clip(0, _ENERGIES - 1).astype(np.uint8)
    return level * np.uint8(_ORIENTATIONS) + orientation


@kernel
def _count(regions: Superpixels, bins: np.ndarray) -> np.ndarray:
    counts = np.zeros((regions.total + 1, len(bins), _BINS), np.float32)
    for row, column in np.ndindex(regions.labels.shape):
        for part in range(len(bins)):
            counts[regions.labels[row, column], part, bins[part, row, column]] += 1
    return counts[:-1]


@vector_kernel
def chi_squared(counts: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Eq. 3 for pairs of regions, from 0 (alike) to 1 (nothing in common)."""
    per_cell = np.empty(len(counts), np.float32)
    for region in range(len(counts)):
        per_cell[region] = 1 / counts[region, :_BINS].sum()
    distances = np.empty(len(one))
    for pair in range(len(one)):
        first = counts[one[pair]]
        second = counts[other[pair]]
        total = np.float32(0)
        for index in range(len(first)):
            a = first[index] * per_cell[one[pair]]
            b = second[index] * per_cell[other[pair]]
            total += SHARES[index] * (a - b) * (a - b) / (a + b + np.float32(1e-9))
        distances[pair] = total / 2
    return distances


@kernel
def add_rows(rows: np.ndarray, owner: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, rows.shape[1]), rows.dtype)
    for row, column in np.ndindex(rows.shape):
        sums[owner[row], column] += rows[row, column]
    return sums
