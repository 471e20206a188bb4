"""Cells as colours for a screen, clear where there is no data."""

import cv2
import numpy as np

from bluegreen.geo.display import Stretch
from bluegreen.geo.legend import Colour, Legend
from bluegreen.geo.pyramid import Paint
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.sampling import sample_values

_STRETCH_SAMPLES = 20_000
_JPEG_QUALITY = 92


def as_photo(image: Raster) -> Paint:
    stretch = Stretch.fit(sample_values(image, _STRETCH_SAMPLES), image.bands)
    every_byte = np.broadcast_to(np.arange(256), (len(image.bands), 1, 256))
    table = stretch.rgb(Pixels(every_byte, np.ones((1, 256), bool)))

    def paint(pixels: Pixels) -> np.ndarray:
        if pixels.values.dtype != np.uint8:
            return _with_alpha(stretch.rgb(pixels), pixels.valid)
        return _with_alpha(cv2.LUT(cv2.merge(list(pixels.values[stretch.indexes])), table), pixels.valid)

    return paint


def as_classes(legend: Legend) -> Paint:
    values = np.array(sorted(legend.colours))
    colours = np.array([[*legend.colours[value], 255] for value in values] + [[0] * 4], np.uint8).view(np.uint32)[:, 0]

    def paint(pixels: Pixels) -> np.ndarray:
        codes = values.searchsorted(pixels.values[0]).clip(max=len(values) - 1)
        codes[~pixels.valid | (values[codes] != pixels.values[0])] = -1
        return colours[codes][..., None].view(np.uint8)

    return paint


def as_amounts(low: float, high: float) -> Paint:
    def paint(pixels: Pixels) -> np.ndarray:
        shares = (np.where(pixels.valid, pixels.values[0], low) - low) / max(high - low, 1e-9)
        ramp = cv2.applyColorMap((255 * shares.clip(0, 1)).astype(np.uint8), cv2.COLORMAP_VIRIDIS)
        return _with_alpha(ramp[..., ::-1], pixels.valid)

    return paint


def veil(colour: Colour, strength: np.ndarray) -> np.ndarray:
    """One colour, as strong as these bytes say."""
    return np.dstack([np.full((*strength.shape, 3), colour, np.uint8), strength.astype(np.uint8)])


def encoded(picture: np.ndarray, is_photo: bool = False) -> tuple[bytes, str]:
    """With its media type."""
    if is_photo and picture[..., 3].all():
        options = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY]
        return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGBA2BGR), options)[1].tobytes(), "image/jpeg"
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGBA2BGRA))[1].tobytes(), "image/png"


def _with_alpha(colours: np.ndarray, valid: np.ndarray) -> np.ndarray:
    return np.dstack([colours, valid * np.uint8(255)])
