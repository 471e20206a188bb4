"""Denoising: non-local means and a cosine threshold give a first result, which guides a Wiener filter."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rasterio.io import DatasetReaderBase
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.geo.datasets import raster_of_dataset
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.reading import RasterLike, open_image
from bluegreen.geo.tiles import Tile, grown, tiles, within
from bluegreen.geo.writing import GEOTIFF, RasterOutput
from bluegreen.imaging.filters import non_local_means, wiener
from bluegreen.imaging.gradients import blur, shrink
from bluegreen.imaging.noise import Noise, measure_noise
from bluegreen.outputs.checks import check_output
from bluegreen.workers import Jobs, start_workers

_TILE = 768  # cells a side, which bounds a worker's memory
_HALO = 40  # cells around a tile that the filters may reach, so that no seam shows
_PLAIN_FORMATS = {
    ".png": {"driver": "PNG", "zlevel": 1},
    ".jpg": {"driver": "JPEG", "quality": 95},
    ".jpeg": {"driver": "JPEG", "quality": 95},
}


@dataclass(frozen=True)
class Denoised:
    image: Raster
    sigma: float  # the noise's standard deviation, in the image's units


def denoise(
    image: RasterLike,
    *,
    sigma: float | None = None,
    contrast: bool = False,
    nodata: NoData = None,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> Denoised:
    """Take the noise out of an image.

    Args:
        image: An image of any bands.
        sigma: The noise's standard deviation, in the image's values. None estimates it.
        contrast: Also spread a dark or washed-out image over its type's whole range. It needs unsigned integers.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: The .tif, .png or .jpg to write. None writes nothing.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Denoised` with the `image`, of the same size and type, and the noise's `sigma`.
    """
    stored = FileRaster(image) if isinstance(image, str | os.PathLike) else image
    if isinstance(stored, DatasetReaderBase):
        stored = raster_of_dataset(stored)
    storage: dict[str, Any] = {"nodata": None, "masking": "mask", "scaling": None}
    if isinstance(stored, FileRaster):
        storage = stored.storage
        if storage["scaling"] and stored.has_one_scale:
            stored = FileRaster(stored.path, scaled=False)
        else:
            storage["scaling"] = None
    raster = open_image(stored, nodata=nodata)
    copy_as = None if out is None else _format(check_output(out, [image], (*GEOTIFF, *_PLAIN_FORMATS)), raster, storage)
    if sigma is not None and not 0 <= sigma < np.inf:
        raise InputError(f"sigma is {sigma}. Give a number that is not negative, or leave it out.")
    if contrast and raster.dtype.kind != "u":
        raise InputError(f"{raster.name} holds {raster.dtype}, which has no range to fill. Leave out the contrast.")
    todo = tiles(raster.grid, _TILE)
    with start_workers(jobs) as workers:
        noise = measure_noise(raster)
        noise = noise if sigma is None else Noise(noise.axes, np.full(len(noise.axes), sigma), noise.low, noise.high)
        task = partial(_denoise_tile, raster, noise, contrast, storage["nodata"])
        with RasterOutput(
            out, raster.grid, raster.dtype, bands=raster.bands, threads=workers.count, copy_as=copy_as, **storage
        ) as output:
            for tile, pixels in zip(todo, workers.map(task, todo, "Denoising"), strict=True):
                output.write(tile.window, *pixels)
    return Denoised(output.raster(), noise.level)


def _format(out: Path, raster: Raster, storage: dict[str, Any]) -> dict[str, Any] | None:
    if (options := _PLAIN_FORMATS.get(out.suffix.lower())) is None:
        return None
    is_png = out.suffix.lower() == ".png"
    if (
        len(raster.bands) not in (1, 3)
        or raster.dtype not in (np.uint8, *[np.uint16] * is_png)
        or (storage["masking"] == "alpha" and not is_png)
    ):
        raise InputError(
            f"{out} cannot hold {len(raster.bands)} bands of {raster.dtype}, or their alpha. Write a .tif."
        )
    return options


def _denoise_tile(raster: Raster, noise: Noise, contrast: bool, nodata: float | None, tile: Tile) -> Pixels:
    wanted = grown(tile.window, _HALO)
    read = wanted.intersection(raster.grid.whole)
    stored, valid = raster.read(read)
    kept = Pixels(stored[(slice(None), *within(tile.window, read))], valid[within(tile.window, read)])
    if not kept.valid.any():
        return kept
    centre = ((noise.low + noise.high) / 2).astype(np.float32)[:, None, None]
    planes = np.tensordot(noise.axes.astype(np.float32), _mirrored(_bridged(stored, valid), read, wanted) - centre, 1)
    is_noisy = noise.sigmas > 1e-4 * np.ptp([noise.low, noise.high])
    if is_noisy.any():
        sigmas = noise.sigmas[is_noisy, None, None].astype(np.float32)
        planes[is_noisy] = sigmas * _filtered(planes[is_noisy] / sigmas)
    values = np.tensordot(noise.axes.T.astype(np.float32), planes[:, _HALO:-_HALO, _HALO:-_HALO], 1) + centre
    return Pixels(
        np.where(kept.valid, _as_stored(values, raster.dtype, noise, contrast, nodata), kept.values), kept.valid
    )


def _filtered(planes: np.ndarray) -> np.ndarray:
    """The first plane holds most of the detail, so it alone decides which patches are alike."""
    means = non_local_means(planes, planes[:1], 5, 1.6, 2.0)
    results = np.empty_like(planes)
    for number, (plane, mean, result) in enumerate(zip(planes, means, results, strict=True)):
        first = 0.35 * mean + 0.65 * wiener(plane, plane, 7.0, 4, True)
        result[:] = wiener(plane, first, 0.65, 4 if number else 2, False)
        # Blocks of eight cannot see blotches that are wider, so those are filtered at half the size.
        small = shrink(result, 2)
        blotches = blur(wiener(shrink(plane, 2), small, 0.25, 4, False) - small, 1.0)
        result += cv2.resize(blotches, None, fx=2, fy=2)[: len(result), : result.shape[1]]
    return results


def _bridged(stored: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Gaps take the mean of the cells around them, so that nodata does not bleed into the image."""
    values = np.where(valid, stored, 0).astype(np.float32)
    if valid.all():
        return values
    cover = np.maximum(blur(valid.astype(np.float32), 4), 1e-6)
    return np.where(valid, values, np.array([blur(band, 4) for band in values]) / cover)


def _mirrored(values: np.ndarray, read: Window, wanted: Window) -> np.ndarray:
    rows, columns = within(read, wanted)
    return np.pad(
        values,
        ((0, 0), (rows.start, wanted.height - rows.stop), (columns.start, wanted.width - columns.stop)),
        "reflect",
    )


def _as_stored(values: np.ndarray, dtype: np.dtype, noise: Noise, contrast: bool, nodata: float | None) -> np.ndarray:
    if dtype.kind == "f":
        return values.astype(dtype)
    least = np.iinfo(dtype).min
    most = np.iinfo(dtype).max
    if dtype == np.uint8 and noise.level > 4:
        values = _unclipped(values, noise.level)
    if contrast:  # one stretch for all bands keeps the hues
        values = (values - noise.low.min()) * (most / max(noise.high.max() - noise.low.min(), most / 16))
    rounded = np.rint(values).clip(least, most).astype(dtype)
    if nodata is not None:
        rounded[rounded == nodata] = nodata + 1 if nodata < most else nodata - 1
    return rounded


def _unclipped(values: np.ndarray, sigma: float) -> np.ndarray:
    """Noise that was cut off at 0 and 255 leaves shadows too light and highlights too dark."""
    levels = np.arange(256.0)
    steps = np.linspace(-4, 4, 161)
    seen = np.average(np.clip(levels[:, None] + sigma * steps, 0, 255), axis=1, weights=np.exp(-(steps**2) / 2))
    corrections = (np.interp(levels, seen, levels) - levels).astype(np.float32)
    return values + cv2.LUT(
        np.rint(values).clip(0, 255).astype(np.uint8).reshape(len(values), -1), corrections
    ).reshape(values.shape)
