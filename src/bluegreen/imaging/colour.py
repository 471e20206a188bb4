"""Any number of bands as three channels, brightness and two of colour, on one scale."""

from dataclasses import dataclass

import cv2
import numpy as np

from bluegreen.geo.raster import Pixels

RGB = ("red", "green", "blue")


@dataclass(frozen=True)
class ColourSpace:
    """CIELAB for a photo. Other images get their first principal components, stretched to a like range."""

    mixing: np.ndarray  # channel, band + 1 for the offset; for a photo it gives red, green and blue in 0..1
    is_photo: bool

    @classmethod
    def fit(cls, sample: np.ndarray, bands: tuple[str, ...]) -> "ColourSpace":
        if sorted(bands) == sorted(RGB):
            top = np.percentile(sample, 99.9)
            white = 255.0 if 32 < top <= 255 else max(top, 1e-9)
            return cls(np.eye(4, dtype=np.float32)[[bands.index(band) for band in RGB]] / np.float32(white), True)
        clipped = np.clip(sample, *np.percentile(sample, [0.5, 99.5], axis=0)).astype(float)
        mean = clipped.mean(axis=0)
        deviation = np.maximum(clipped.std(axis=0), 1e-9)
        _, spreads, axes = np.linalg.svd((clipped - mean) / deviation, full_matrices=False)
        axes = axes[:3] * np.where(axes[:3].sum(axis=1, keepdims=True) < 0, -1, 1)
        weights = np.zeros((3, len(bands)))
        weights[: len(axes)] = axes / deviation * 22 / max(spreads[0] / np.sqrt(len(sample)), 1e-9)
        return cls(np.column_stack([weights, [50, 0, 0] - weights @ mean]).astype(np.float32), False)

    def channels(self, pixels: Pixels) -> np.ndarray:
        """As (channel, row, column). Gaps take the colours around them, so that filters see no false edge."""
        values, valid = pixels
        if self.is_photo and values.dtype == np.uint8 and self.mixing.max() == np.float32(1) / np.float32(255):
            lab = cv2.cvtColor(cv2.merge([values[band] for band in self.mixing.argmax(axis=1)]), cv2.COLOR_RGB2Lab)
            channels = np.array(cv2.split(lab), np.float32)
            channels[0] *= 100 / 255
            channels[1:] -= 128
        else:
            channels = np.tensordot(self.mixing[:, :-1], np.where(valid, values, 0).astype(np.float32), 1)
            channels += self.mixing[:, -1, None, None]
            if self.is_photo:
                channels = np.array(cv2.split(cv2.cvtColor(cv2.merge(list(channels.clip(0, 1))), cv2.COLOR_RGB2Lab)))
        return fill_gaps(channels, valid)


def fill_gaps(planes: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Give each invalid cell the values of the nearest valid one."""
    if valid.all() or not valid.any():
        return planes
    _, nearest = cv2.distanceTransformWithLabels(
        (~valid).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    planes[:, ~valid] = planes.reshape(len(planes), -1)[:, np.flatnonzero(valid)[nearest[~valid] - 1]]
    return planes
