"""Heights above the ground, as one more band of an image."""

import numpy as np
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.geo.raster import Masked, Pixels, Raster
from bluegreen.geo.sampling import sample_values
from bluegreen.landcover.ready.describer import HEIGHT, colour_bands

_MOST_LOW_M = 5.0  # above the lowest hundredth of any town's heights
_MOST_HIGH_M = 400.0  # and above all but the highest hundredth


class WithHeights(Masked):
    """A gap in the heights is no gap in the image. It is -1."""

    def __init__(self, source: Raster, heights: Raster) -> None:
        super().__init__(source)
        self._heights = heights.on(source.grid, categorical=True)
        self.bands = (*colour_bands(source), HEIGHT)
        self.dtype = np.result_type(source.dtype, np.float32)

    def _read_inside(self, window: Window) -> Pixels:
        values, valid = self._source.read(window)
        heights, is_known = self._heights.read(window)
        heights = np.where(is_known, np.maximum(heights, 0).astype(self.dtype), -1)
        return Pixels(np.concatenate([values, heights], dtype=self.dtype), valid)


def require_above_ground(heights: Raster) -> None:
    if len(heights.bands) != 1:
        raise InputError(f"{heights.name} has {len(heights.bands)} bands. Heights need one, in metres.")
    lowest, highest = np.percentile(sample_values(heights), [1, 99])
    if abs(lowest) > _MOST_LOW_M:
        raise InputError(
            f"{heights.name} has its low ground at {lowest:.0f}, so it seems to be above sea level. Give metres above "
            "the ground: the surface less the ground model."
        )
    if highest > _MOST_HIGH_M:
        raise InputError(f"{heights.name} has heights of {highest:,.0f}, so it seems not to be in metres. Convert it.")
