"""The map that an image gives with no samples: water, green, built land and bare land."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from bluegreen.errors import InputError
from bluegreen.geo.raster import Pixels
from bluegreen.imaging.gradients import blur, shrink
from bluegreen.landcover.spectral import normalised_difference

WATER = 1
GREEN = 2
BUILT = 3
BARE = 4
CROPS = 5  # which only the several scenes of a year can show
INDEX_CLASSES = {WATER: "water", GREEN: "green", BUILT: "built", BARE: "bare"}
GREEN_NDVI = 0.35  # between bare soil, at about 0.2, and closed plants, from about 0.5
_GREEN_FROM = 0.4  # of the way from paving to closed plants, which is where 0.35 lies in reflectance
_MOST_GREEN_NDVI = 0.55  # however lush the scene, this much is green
_PAVING_RATIO = 1.05  # near infrared over red, of the least green land in a town
_MOST_NIR_GAIN = 2.2  # Landsat 7's bands at low and at high gain differ by less
_BLACK = 0.12  # of the brightest land's infrared. Water that is this dark has no colour left to judge by
_DAMP = 0.22  # of the same
_GRAIN_M = 8.0  # the cell size at which houses are a texture
_MOST_SHRINK = 16
_BLOCK = 2.0  # cells of that size, over which the signs of building are pooled
_SHORE = 8  # cells of that size, as far as open water vouches for the wet cells that join it
_REACH = 18  # cells of that size, as far as all the rules together look around
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_OVER_ASPHALT = 1.2  # green over near infrared, where no other infrared can tell
_PLAINLY_WET = 1.5  # green over infrared. In a shadow the two are about equal
_EVEN = 0.08  # the roughness below which a surface may be open water
_ROUGH = 0.11  # the roughness from which land of the colour of soil is built
_SOME = 0.05  # of the surroundings, the least to judge them by
_MUCH = 0.2  # of them. The edges of a shadow have no say, so even a dense town gives little more
_NEUTRAL = 1.3  # red over blue reflectance. Soils begin at about 1.5
_GREY_WORTH = 0.4  # the roughness that a unit of greyness stands in for
_GREYNESS = (-0.1, 0.15)  # from reddish soil to concrete. Haze goes further, and says no more


def require_index_bands(bands: tuple[str, ...], source: str) -> None:
    if not {"green", "red", "nir"} <= set(bands):
        raise InputError(
            f"{source} has no training samples, and no bands named green, red and nir to map without them. "
            "The ready model needs bands named red, green and blue, finer than 2 m, and its own features and method. "
            "Give samples ('bluegreen samples' proposes some), or name the bands."
        )


@dataclass(frozen=True)
class IndexRules:
    bands: tuple[str, ...]
    haze: np.ndarray
    bright_nir: float
    step: int  # cells across the grain at which texture is measured
    is_calibrated: bool = False
    nir_gain: float = 1.0
    green_ndvi: float = GREEN_NDVI
    plants_mndwi: float = -0.6  # soil's is much the same, whatever the bands' gains, and that of roofs is higher

    @classmethod
    def fit(cls, sample: np.ndarray, bands: tuple[str, ...], cell_m: float | None, source: str) -> "IndexRules":
        """`sample` is (cell, band)."""
        require_index_bands(bands, source)
        step = int(np.clip(2 ** np.floor(np.log2(_GRAIN_M / (cell_m or _GRAIN_M))), 1, _MOST_SHRINK))
        if np.percentile(sample, 99) < 2:
            rules = cls(bands, np.zeros(len(bands), np.float32), 0.5, step, is_calibrated=True)
        else:
            rules = cls._of_raw_numbers(sample, bands, step)
        clear = rules.clear(sample.T)
        is_plant = rules.ndvi(clear) >= rules.green_ndvi
        if "swir1" not in bands or not is_plant.any():
            return rules
        mndwi = normalised_difference(clear["green"], clear["swir1"])
        return replace(rules, plants_mndwi=float(np.median(mndwi[is_plant])))

    @classmethod
    def _of_raw_numbers(cls, sample: np.ndarray, bands: tuple[str, ...], step: int) -> "IndexRules":
        """They sit on a floor of haze, and each band has a gain of its own. The scene's extremes show both."""
        haze = (0.85 * np.percentile(sample, 0.1, axis=0)).astype(np.float32)
        nir = bands.index("nir")
        rules = cls(bands, haze, float(np.percentile(sample[:, nir], 98) - haze[nir]), step)
        clear = rules.clear(sample.T)
        is_land = clear["nir"] >= rules.dark_nir
        least_ratio = np.percentile((clear["nir"] / clear["red"])[is_land], 2)
        rules = replace(rules, nir_gain=float(np.clip(_PAVING_RATIO / least_ratio, 1, _MOST_NIR_GAIN)))
        paving, plants = np.percentile(rules.ndvi(clear)[is_land], [2, 95])
        green_ndvi = paving + _GREEN_FROM * (plants - paving)
        return replace(rules, green_ndvi=float(np.clip(green_ndvi, GREEN_NDVI, _MOST_GREEN_NDVI)))

    @property
    def dark_nir(self) -> float:
        return 0.4 * self.bright_nir

    @property
    def halo(self) -> int:
        return _REACH * self.step

    def clear(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """The bands that the rules use, less their haze. The first axis of `values` is the band."""
        names = ["green", "red", "nir", "swir1", *(["blue"] if self.is_calibrated else [])]
        used = {name: self.bands.index(name) for name in names if name in self.bands}
        least = np.float32(1e-3 * self.bright_nir + 1e-9)
        return {name: np.maximum(values[band] - self.haze[band], least) for name, band in used.items()}

    def ndvi(self, clear: dict[str, np.ndarray]) -> np.ndarray:
        return normalised_difference(self.nir_gain * clear["nir"], clear["red"])

    def classes(self, pixels: Pixels) -> np.ndarray:
        """0 where there is no data. The pixels start on a whole `step`."""
        clear = self.clear(np.where(pixels.valid, pixels.values, 0).astype(np.float32, copy=False))
        is_green = self.ndvi(clear) >= self.green_ndvi
        roughness = _roughness(shrink(clear["green"] + clear["red"], self.step))
        is_wet = self._wet(clear) & pixels.valid
        is_open_water = self._open_water(clear, is_wet, roughness)
        if self.step > 1:  # a fine image shows the shadow of every tree and house
            is_wet = is_open_water
        # The mixed cells of a shore or a marsh are both grey and rough, so they have no say.
        is_dry = self._infrared(clear) > _DAMP * self.bright_nir
        is_inland = cv2.dilate(is_open_water.view(np.uint8), np.ones((2 * self.step + 1,) * 2, np.uint8)) == 0
        is_built, is_town = self._built(clear, pixels.valid & ~is_green & is_inland & is_dry, roughness)
        is_water = is_open_water | is_wet & ~is_town
        classes = np.full(is_green.shape, BARE, np.uint8)
        for found, value in ((is_built, BUILT), (is_green, GREEN), (is_water, WATER), (~pixels.valid, 0)):
            np.copyto(classes, value, where=found)
        return classes

    def _infrared(self, clear: dict[str, np.ndarray]) -> np.ndarray:
        return clear["swir1"] if "swir1" in clear else self.nir_gain * clear["nir"]

    def _wet(self, clear: dict[str, np.ndarray]) -> np.ndarray:
        """Dark roofs and asphalt take in near infrared as water does, but they give back shortwave infrared."""
        nir = clear["nir"]
        infrared = self._infrared(clear)
        is_black = np.maximum(nir, infrared) < _BLACK * self.bright_nir
        margin = 1 if "swir1" in clear else _OVER_ASPHALT
        return is_black | (clear["green"] > margin * infrared) & (nir < self.dark_nir)

    def _open_water(self, clear: dict[str, np.ndarray], is_wet: np.ndarray, roughness: np.ndarray) -> np.ndarray:
        """The wet cells that can be no shadow, since they reach out from a wide, even surface or from plain water."""
        wet_share = shrink(is_wet.astype(np.float32), self.step)
        found: np.ndarray = cv2.erode(((wet_share > 0.9) & (roughness < _EVEN)).view(np.uint8), _NEIGHBOURS)
        if self.step == 1:
            found |= is_wet & (clear["green"] > _PLAINLY_WET * self._infrared(clear))
        is_reachable = wet_share > 0.25
        for _ in range(_SHORE):
            found = np.minimum(cv2.dilate(found, _NEIGHBOURS), is_reachable)
        return is_wet & self._enlarged(cv2.dilate(found, _NEIGHBOURS) > 0, is_wet.shape)

    def _built(
        self, clear: dict[str, np.ndarray], has_say: np.ndarray, roughness: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where land that is not green is built, and where it is so all around.

        Roofs, streets and shadows are rough and grey, where a field or a flat is even and has soil's colour.
        """
        weights = shrink(has_say.astype(np.float32), self.step)
        total = blur(weights, _BLOCK)
        score = weights * roughness
        if "swir1" in clear:
            greyness = normalised_difference(clear["green"], clear["swir1"]) - self.plants_mndwi
            score += _GREY_WORTH * shrink(np.clip(greyness, *_GREYNESS) * has_say, self.step)
        if "blue" in clear:  # a wide roof or a runway is even, but no soil is that grey
            score += (
                2 * _ROUGH * shrink(((clear["red"] < _NEUTRAL * clear["blue"]) & has_say).astype(np.float32), self.step)
            )
        is_built = blur(score, _BLOCK) > _ROUGH * total
        shape = has_say.shape
        return self._enlarged(is_built & (total > _SOME), shape), self._enlarged(is_built & (total > _MUCH), shape)

    def _enlarged(self, coarse: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        return coarse.repeat(self.step, axis=0).repeat(self.step, axis=1)[: shape[0], : shape[1]]


def _roughness(light: np.ndarray) -> np.ndarray:
    """How far each cell's light is from its surroundings', as a ratio. A median keeps a field's edge from counting."""
    logarithm = np.log(light)
    return np.abs(logarithm - cv2.medianBlur(logarithm, 5))
