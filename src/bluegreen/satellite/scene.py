"""A product seen as reflectance, with haze taken off and clouds masked."""

import cv2
import numpy as np
from rasterio.windows import Window

from bluegreen.compiled import kernel
from bluegreen.errors import InputError
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.sampling import sample_values
from bluegreen.geo.tiles import grown, within
from bluegreen.notes import notify
from bluegreen.satellite.product import Product
from bluegreen.satellite.sensors import HIDDEN, WAVELENGTHS

_DARK_OBJECT = 0.01  # the reflectance that the darkest ground is taken to have (Chavez, 1996)
_LEAST_CLOUD_M = 150  # anything smaller and as white is taken for a roof


class Scene(Raster):
    def __init__(self, product: Product, *, correct: bool = True, mask: bool = True) -> None:
        self.product = product
        stored = product.stored
        self.name = product.name
        self.grid = stored.grid
        self.bands = stored.bands
        self.dtype = np.dtype(np.float32)
        self._gains = np.array(product.gains, np.float32)
        self._offsets = np.array(product.offsets, np.float32)
        self.haze = np.zeros(len(self.bands), np.float32)
        self._quality = None
        self._cloud_cells = 0
        if mask and product.quality:
            self._quality = product.quality[0], product.quality[1].on(self.grid, categorical=True)
        elif mask and {"blue", "red", "nir"} <= set(self.bands) and self.grid.crs:
            notify("inputs", "{source} has no cloud mask. Only thick cloud is masked, and no shadow.", source=self.name)
            self._cloud_cells = min(round(_LEAST_CLOUD_M / cell_sizes(self.grid).typical_m), 100) | 1
        if correct and not product.is_surface:
            self.haze = self._find_haze()

    def _find_haze(self) -> np.ndarray:
        """Dark-object subtraction. Haze falls with wavelength, so a scene with no dark ground is not overcorrected."""
        try:
            darkest = np.percentile(sample_values(self), 0.1, axis=0)
        except InputError:  # all cloud
            return self.haze
        lengths = np.array([WAVELENGTHS.get(band, np.inf) for band in self.bands])
        haze = np.maximum(darkest - _DARK_OBJECT, 0) * (lengths < 1)
        shortest = lengths.argmin()
        return np.fmin(haze, haze[shortest] * min(lengths[shortest], 1) / lengths).astype(np.float32)

    def _read_inside(self, window: Window) -> Pixels:
        padded = grown(window, 2 * self._cloud_cells).intersection(self.grid.whole)
        stored, valid = self.product.stored.read(padded)
        values = _reflectance(stored, valid, self._gains, self._offsets - self.haze, np.empty(stored.shape, np.float32))
        if self._quality:
            valid &= ~HIDDEN[self._quality[0]](self._quality[1].read(padded).values)
        elif self._cloud_cells:
            valid &= ~self._thick_cloud(values)
        rows, columns = within(window, padded)
        return Pixels(values[:, rows, columns], valid[rows, columns])

    def _thick_cloud(self, values: np.ndarray) -> np.ndarray:
        """Bright, wide, and bluer than any soil."""
        blue, red, nir = (values[index] + self.haze[index] for index in map(self.bands.index, ("blue", "red", "nir")))
        white = ((blue > 0.25) & (blue - 0.5 * red > 0.11) & (nir > 0.25)).view(np.uint8)
        cores = cv2.erode(white, np.ones((self._cloud_cells,) * 2, np.uint8))
        return cv2.dilate(cores, np.ones((2 * self._cloud_cells - 1,) * 2, np.uint8)) > 0


@kernel
def _reflectance(
    stored: np.ndarray, valid: np.ndarray, gains: np.ndarray, offsets: np.ndarray, out: np.ndarray
) -> np.ndarray:
    for band in range(len(stored)):
        gain = gains[band]
        offset = offsets[band]
        for row in range(stored.shape[1]):
            for column in range(stored.shape[2]):
                out[band, row, column] = np.float32(stored[band, row, column]) * gain + offset
            for column in range(stored.shape[2]):
                valid[row, column] &= stored[band, row, column] != 0
    return out
