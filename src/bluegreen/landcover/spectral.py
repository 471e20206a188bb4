"""Band names, spectral indices, and the map that indices alone can give."""

from dataclasses import dataclass

import numpy as np

from bluegreen.errors import InputError

# Each index is (first - second) / (first + second).
INDICES = {"ndvi": ("nir", "red"), "ndwi": ("green", "nir"), "mndwi": ("green", "swir1"), "ndbi": ("swir1", "nir")}
WATER = 1
GREEN = 2
OTHER = 3
INDEX_CLASSES = {WATER: "water", GREEN: "green", OTHER: "other"}
GREEN_NDVI = 0.35  # between bare soil, at about 0.2, and closed plants, from about 0.5
_SENTINEL_2 = {"b2": "blue", "b3": "green", "b4": "red", "b8": "nir", "b11": "swir1", "b12": "swir2"}
_SPELLINGS = {
    "r": "red",
    "g": "green",
    "b": "blue",
    "nir08": "nir",
    "swir16": "swir1",
    "swir22": "swir2",
    "swir": "swir1",
}


def standard_names(bands: tuple[str, ...]) -> tuple[str, ...]:
    """Band numbers mean different things on each satellite, but only Sentinel-2 has a band 8A or 12."""
    names = [band.replace("b0", "b") for band in bands]
    known = _SPELLINGS | (_SENTINEL_2 if {"b8a", "b12"} & set(names) else {})
    return tuple(known.get(name, band) for name, band in zip(names, bands, strict=True))


def spectral_indices(values: np.ndarray, bands: tuple[str, ...]) -> dict[str, np.ndarray]:
    """The indices that these bands allow. The first axis of `values` is the band."""
    indices = {}
    for name, pair in INDICES.items():
        if set(pair) <= set(bands):
            first, second = (np.maximum(values[bands.index(band)], 0) for band in pair)
            indices[name] = (first - second) / np.maximum(first + second, 1e-9)
    return indices


def require_index_bands(bands: tuple[str, ...], source: str) -> None:
    if not {"green", "red", "nir"} <= set(bands):
        raise InputError(
            f"{source} has no training samples, and no bands named green, red and nir to map without them. "
            "Give samples ('bluegreen samples' proposes some), or name the bands."
        )


@dataclass(frozen=True)
class IndexRules:
    """Water, green and other without training data."""

    bands: tuple[str, ...]
    haze: np.ndarray
    dark_nir: float

    @classmethod
    def fit(cls, sample: np.ndarray, bands: tuple[str, ...], source: str) -> "IndexRules":
        require_index_bands(bands, source)
        # Raw numbers and old offsets sit on a floor of haze that reflectance does not have.
        is_reflectance = np.percentile(sample, 99) < 2
        haze = np.zeros(len(bands)) if is_reflectance else 0.85 * np.percentile(sample, 0.1, axis=0)
        nir = sample[:, bands.index("nir")] - haze[bands.index("nir")]
        return cls(bands, haze.astype(np.float32), 0.2 if is_reflectance else 0.4 * float(np.percentile(nir, 98)))

    def classes(self, values: np.ndarray) -> np.ndarray:
        clear = values - self.haze[:, None, None]
        indices = spectral_indices(clear, self.bands)
        wetness = np.maximum(indices["ndwi"], indices.get("mndwi", -1))
        is_water = (wetness > 0) & (indices["ndvi"] < GREEN_NDVI) & (clear[self.bands.index("nir")] < self.dark_nir)
        return np.where(is_water, WATER, np.where(indices["ndvi"] >= GREEN_NDVI, GREEN, OTHER))
