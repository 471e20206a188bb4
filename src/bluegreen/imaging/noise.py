"""How noisy an image is, in channels that are uncorrelated with each other."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bluegreen.geo.class_values import all_nodata
from bluegreen.geo.raster import Raster
from bluegreen.geo.sampling import scattered
from bluegreen.geo.tiles import tiles

_SIDE = 6  # cells of the patches from which noise is estimated
_PATCHES = 24_000  # a sample, so that a large image takes no longer


@dataclass(frozen=True)
class Noise:
    axes: np.ndarray  # channel, band: the principal axes of the image's fine detail
    sigmas: np.ndarray  # by channel
    low: np.ndarray  # by band: the darkest and brightest values, less a few strays
    high: np.ndarray

    @property
    def level(self) -> float:
        return float(np.sqrt(np.mean(self.sigmas**2)))


def measure_noise(raster: Raster) -> Noise:
    patches = _sample_patches(raster)  # patch, band, cell
    details = (patches - patches.mean(axis=2, keepdims=True)).transpose(1, 0, 2).reshape(patches.shape[1], -1)
    axes = np.linalg.eigh(details @ details.T)[1].T[::-1]
    sigmas = np.array([_weakest_spread(channel) for channel in np.einsum("cb,pbk->cpk", axes, patches)])
    # Fine texture passes for noise in the first channel, but has next to no colour. Noise has.
    is_white = len(sigmas) > 2 and sigmas[2] > 0.85 * sigmas[1]  # independent from band to band
    if len(sigmas) > 1 and sigmas[1] > 0.01 * sigmas[0]:
        sigmas[0] = min(sigmas[0], sigmas[1] * (1.02 if is_white else 1.5))
    return Noise(axes, sigmas, *np.percentile(patches.mean(axis=2), [0.5, 99.5], axis=0))


def _sample_patches(raster: Raster) -> np.ndarray:
    parts = []
    wanted = scattered(tiles(raster.grid, 256))
    step = max(int(np.sqrt(sum(tile.window.width * tile.window.height for tile in wanted[:16]) / _PATCHES)), 1)
    for tile in wanted:
        values, valid = raster.read(tile.window)
        if min(valid.shape) >= _SIDE:
            whole = sliding_window_view(valid, (_SIDE, _SIDE))[::step, ::step].all(axis=(2, 3))
            patches = sliding_window_view(values, (_SIDE, _SIDE), axis=(1, 2))[:, ::step, ::step][:, whole]
            parts += [patches.reshape(len(values), -1, _SIDE**2).swapaxes(0, 1)] if whole.any() else []
        if len(parts) == 16:
            break
    if not parts:
        raise all_nodata(raster)
    return np.concatenate(parts).astype(float)


def _weakest_spread(patches: np.ndarray) -> float:
    """Pictures fill few directions of patch space, and noise fills all alike (Chen, Zhu and Heng, 2015)."""
    if len(patches) < 4 * patches.shape[1]:
        return 0.0
    spreads = np.linalg.eigvalsh(np.cov(patches.T)).clip(0)
    count = next(
        (count for count in range(len(spreads), 8, -1) if spreads[:count].mean() <= np.median(spreads[:count])), 8
    )
    return float(np.sqrt(spreads[:count].mean()))
