"""Describing a fine colour image's regions by the ready network, and by their own pixels."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np

from bluegreen.geo.grid import Grid
from bluegreen.geo.raster import Raster
from bluegreen.geo.sampling import sample_values
from bluegreen.geo.tiles import Tile, tiles
from bluegreen.imaging.colour import RGB, ColourSpace
from bluegreen.imaging.superpixels import region_means, superpixels
from bluegreen.landcover.features import Block, Described, described, own_looks
from bluegreen.landcover.ready.kept import kept
from bluegreen.landcover.ready.photo import OUTPUTS, Photo
from bluegreen.landcover.spectral import spectral_indices

FEATURES = "dinov2-small 1"  # stored with each model. Any change to the columns below needs a new one
CLASSES = {1: "water", 2: "trees", 3: "grass", 4: "building", 5: "paved", 6: "bare"}
CHANCES = slice(0, 6)
FINE = slice(6, 22)  # the head's last features
COMPONENTS = slice(22, OUTPUTS)  # of the backbone's
LOOKS = slice(OUTPUTS, None)  # colour and texture, then any other bands, and last NDVI if there is near infrared
COLOUR_COLUMNS = OUTPUTS + 11
COARSEST_M = 2.0
HEIGHT = "height"  # the band of metres above the ground, which is negative where unknown
_SEEN_M = 0.2  # the cell size that the network is shown, where the image is finer
MOST_SHRINK = 64
_STEP = 7  # cells across a region, at the network's scale
_MOST_STEP = 24
_DARKEST_PICTURE = 0.22  # of white, at the median. Reflectance is darker
_TILE = 1344


def suits(raster: Raster, cell_m: float | None) -> bool:
    """Whether it is a fine colour image. One with short-wave infrared is a satellite's, whatever its grid says."""
    is_colour = set(RGB) <= set(colour_bands(raster)) and "swir1" not in raster.bands
    return is_colour and (cell_m or 0) < COARSEST_M


def colour_bands(raster: Raster) -> tuple[str, ...]:
    """Three unnamed bands of bytes are a photo's."""
    return RGB if raster.bands == ("", "", "") and raster.dtype == np.uint8 else raster.bands


@dataclass(frozen=True)
class ReadyDescriber:
    bands: tuple[str, ...]
    colour: ColourSpace
    step: int
    shrink: int  # cells across a pixel of the network's
    features: str = FEATURES
    method: ClassVar[str] = "regions"
    paper: ClassVar[bool] = False

    @classmethod
    def fit(cls, raster: Raster, cell_m: float | None) -> "ReadyDescriber":
        bands = colour_bands(raster)
        shrink = int(np.clip(round(_SEEN_M / (cell_m or _SEEN_M)), 1, MOST_SHRINK))
        return cls(bands, true_colour(raster, bands), min(round(_STEP * shrink**0.5), _MOST_STEP), shrink)

    def tiles(self, grid: Grid, least_halo: int = 0) -> list[Tile]:
        side, halo = (self.step * -(-cells // self.step) for cells in (_TILE, max(least_halo, 6 * self.step)))
        return tiles(grid, side, halo=halo)

    def photo(self, raster: Raster, weights: Path, threads: int) -> Photo:
        return Photo(raster, self.colour, self.shrink, weights, threads)

    def __call__(self, photo: Raster, tile: Tile) -> Described:
        assert isinstance(photo, Photo)
        key = (photo.digest, tile, self.features, self.bands, self.step, self.shrink, self.colour.mixing.tolist())
        return kept(key, partial(self._describe, photo, tile))

    def _describe(self, photo: Photo, tile: Tile) -> Described:
        values, valid = pixels = photo.read(tile.padded)
        channels = self.colour.channels(pixels)
        regions = superpixels(channels, valid, self.step)
        corner = np.array([tile.padded.row_off, tile.padded.col_off])
        centres = region_means(regions, np.indices(valid.shape, np.float32), 1) + corner + 0.5
        outputs = photo.outputs_at(centres)
        colours, looks = own_looks(regions, channels)
        blocks = [Block(outputs), *looks]
        if len(self.bands) > len(RGB):
            means = region_means(regions, np.where(valid, values, 0).astype(np.float32), 1)
            others = [index for index, band in enumerate(self.bands) if band not in RGB]
            ndvi = spectral_indices(means.T, self.bands).get("ndvi")
            blocks += [Block(means[:, others]), *([] if ndvi is None else [Block(ndvi[:, None], 2.0)])]
        return described(regions, self.step, colours, blocks)

    def column_of(self, band: str) -> int:
        """Of a band besides the three colours."""
        return COLOUR_COLUMNS + [each for each in self.bands if each not in RGB].index(band)


def true_colour(raster: Raster, bands: tuple[str, ...]) -> ColourSpace:
    """A picture is taken as it is. Reflectance and raw numbers lose their haze, and are stretched into one."""
    indexes = [bands.index(band) for band in RGB]
    picking = np.eye(len(bands) + 1, dtype=np.float32)[indexes]
    sample = None if raster.dtype == np.uint8 else sample_values(raster)[:, indexes]
    if sample is None or 32 < np.percentile(sample, 99.9) <= 255:
        return ColourSpace(picking / np.float32(255), True)
    for white in (1, 65535):
        if sample.max() <= white and np.median(sample) > _DARKEST_PICTURE * white:
            return ColourSpace(picking / np.float32(white), True)
    low, high = np.percentile(sample, [0.5, 98], axis=0)
    picking[:, -1] = -(low - 0.1 * (high - low))
    return ColourSpace(picking / np.float32(max(1.2 * (high - low).max(), 1e-9)), True)
