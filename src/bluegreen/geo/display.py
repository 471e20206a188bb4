"""Any image as a picture that a person can read."""

from dataclasses import dataclass

import numpy as np

from bluegreen.geo.raster import Pixels

_COMPOSITES = (("red", "green", "blue"), ("swir1", "nir", "red"), ("red", "nir", "green"))


@dataclass(frozen=True)
class Stretch:
    """True colour where the bands allow it, or else a false colour in which plants are still green."""

    indexes: list[int]
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def fit(cls, sample: np.ndarray, bands: tuple[str, ...]) -> "Stretch":
        named = next((names for names in _COMPOSITES if set(names) <= set(bands)), None)
        indexes = [bands.index(name) for name in named] if named else [min(index, len(bands) - 1) for index in range(3)]
        low, high = np.percentile(sample[:, indexes], [0.5, 99.5], axis=0)
        if named == _COMPOSITES[0]:
            # One stretch keeps the hues true.
            low = np.full(3, low.min() * 0.7)
            high = np.full(3, high.max())
        return cls(indexes, low, np.maximum(high, low + 1e-9))

    def rgb(self, pixels: Pixels) -> np.ndarray:
        """Bytes as (row, column, channel), white where there is no data."""
        scaled = (np.nan_to_num(pixels.values[self.indexes]).transpose(1, 2, 0) - self.low) / (self.high - self.low)
        return np.where(pixels.valid[..., None], 255 * scaled.clip(0, 1) ** 0.85, 255).astype(np.uint8, order="C")
