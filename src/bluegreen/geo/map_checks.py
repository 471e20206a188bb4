"""Refusing a raster that was given as a map of classes, but is none."""

from collections.abc import Collection

import numpy as np
from rasterio.windows import Window

from bluegreen.errors import InputError, listing
from bluegreen.geo.raster import Pixels, Raster

_PROBE_CELLS = 256  # a side
_FEW_CLASSES = 40  # more than any usual legend has in one place
_LEAST_SEAM_CELLS = 30  # fewer can lie between two neighbours by chance
_SEAM_SHARE = 0.85  # of a value's cells. In pure noise, at most 75% lie between their neighbours


def require_classes(raster: Raster, named: Collection[int]) -> None:
    if len(raster.bands) != 1:
        raise not_a_map(raster, f"it has {len(raster.bands)} bands")
    probes = [raster.read(window) for window in _probe_windows(raster)]
    _refuse_gradual(raster, probes[0])
    _refuse_seams(raster, probes, {*named, *raster.legend.names})


def not_a_map(raster: Raster, reason: str) -> InputError:
    return InputError(
        f"{raster.name} looks like an image or a continuous surface, not a land-cover map: {reason}. Classify it "
        "first. If it is a map that was resampled, do that again by nearest neighbour."
    )


def _probe_windows(raster: Raster) -> list[Window]:
    """The middle, and then the middle of each quarter."""
    height, width = raster.grid.shape
    places = [(2, 2), (1, 1), (1, 3), (3, 1), (3, 3)] if max(height, width) > 2 * _PROBE_CELLS else [(2, 2)]
    side = _PROBE_CELLS if len(places) > 1 else 2 * _PROBE_CELLS
    windows = (
        Window(max(width - side, 0) * across // 4, max(height - side, 0) * down // 4, side, side)
        for down, across in places
    )
    return [window.intersection(raster.grid.whole) for window in windows]


def _refuse_gradual(raster: Raster, probe: Pixels) -> None:
    """A grey image or a rounded surface may have few enough values for classes, but they shade into each other."""
    (values,), valid = probe
    both = valid[:, 1:] & valid[:, :-1]
    distinct = len(np.unique(values[valid]))
    if distinct <= _FEW_CLASSES or not both.any():
        return
    steps = np.abs(values[:, 1:][both].astype(float) - values[:, :-1][both])
    changes = steps[steps > 0]
    if len(changes) > 0.5 * len(steps) or (len(changes) and np.mean(changes <= 1) > 0.7):
        raise not_a_map(raster, f"it holds {distinct} or more values that change gradually from cell to cell")


def _refuse_seams(raster: Raster, probes: list[Pixels], named: set[int]) -> None:
    """Blending two classes invents values that occur only on their seam, with a lower and a higher one either side."""
    values, is_between = (np.concatenate(part) for part in zip(*map(_between_neighbours, probes), strict=True))
    distinct, counts = np.unique(values, return_counts=True)
    between = np.bincount(np.searchsorted(distinct, values[is_between]), minlength=len(distinct))
    is_seam = (between >= _SEAM_SHARE * counts) & ~np.isin(distinct, list(named))
    # A shore or a path is one value between two classes, and a blend is several.
    if (is_seam[1:] & is_seam[:-1]).any() and counts[is_seam].sum() >= _LEAST_SEAM_CELLS:
        raise InputError(
            f"{raster.name} seems to have been resampled by blending its classes (bilinear, cubic or average): values "
            f"such as {listing(f'{value:g}' for value in distinct[is_seam][:3])} occur only on the seams between "
            "others. Resample the original again, by nearest neighbour or mode. If they are classes, name them."
        )


def _between_neighbours(probe: Pixels) -> tuple[np.ndarray, np.ndarray]:
    (values,), valid = probe
    middle = values[1:-1, 1:-1]
    known = valid[1:-1, 1:-1].copy()
    is_between = np.zeros(middle.shape, bool)
    for one, other in ((np.s_[1:-1, :-2], np.s_[1:-1, 2:]), (np.s_[:-2, 1:-1], np.s_[2:, 1:-1])):
        known &= valid[one] & valid[other]
        low = np.minimum(values[one], values[other])
        high = np.maximum(values[one], values[other])
        is_between |= (low < middle) & (middle < high)
    return middle[known], is_between[known]
