"""How the ground looks in one image, in a form that can be compared with another date's."""

from dataclasses import dataclass

import numpy as np
from rasterio.windows import Window

from bluegreen.geo.class_values import all_nodata
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.tiles import BLOCK
from bluegreen.imaging.gradients import shrink

_GRAIN_M = 2.0  # finer than this, two dates differ by every leaf and parked car
_MOST_GRAIN = 16  # cells
_PATCHES = 12  # across and down a large image, at most
_PATCH = 96  # grains a side
_WHOLE = 1_500_000  # grains, up to which an image is read whole
_SPOTS = 16_000  # enough to show a cover that has 1% of the ground
_RING = np.array([(-2, -2), (-2, 0), (-2, 2), (0, -2), (0, 2), (2, -2), (2, 0), (2, 2)])


def grain_of(cell_m: float) -> int:
    """The cells across a grain, which is the least ground that is compared. It divides a tile's side."""
    return int(np.clip(2 ** np.floor(np.log2(_GRAIN_M / cell_m)), 1, _MOST_GRAIN))


def appearance(pixels: Pixels, grain: int) -> np.ndarray:
    """The bands' means by grain, and NaN in a gap. A blur would let change leak to the ground beside it."""
    values, valid = pixels
    if grain == 1:
        planes = values.astype(np.float32)
        planes[:, ~valid] = np.nan
        return planes
    share = shrink(valid.astype(np.float32), grain)
    share[share == 0] = np.nan
    return np.array([shrink(np.where(valid, band, 0).astype(np.float32), grain) / share for band in values])


@dataclass(frozen=True)
class Glimpse:
    """An image at some spots, which are the same for every image on its grid."""

    bands: tuple[str, ...]
    places: np.ndarray  # (spot, 2): how far down and across the grid, from 0 to 1
    values: np.ndarray  # (spot, band), and NaN in a gap
    detail: np.ndarray  # (spot, neighbour, band): how the ground around differs from the spot

    @classmethod
    def of(cls, image: Raster, grain: int, within: Window | None = None) -> "Glimpse":
        windows = _patches(within or image.grid.whole, grain)
        parts = [_spots(image, window, grain, _SPOTS // len(windows)) for window in windows]
        glimpse = cls(image.bands, *(np.concatenate(part) for part in zip(*parts, strict=True)))
        if windows == [image.grid.whole] and not glimpse.is_clear.any():
            raise all_nodata(image)
        return glimpse

    @property
    def is_clear(self) -> np.ndarray:
        return np.isfinite(self.values[:, 0])


def _patches(within: Window, grain: int) -> list[Window]:
    """In rows, so that a file in full-width strips is decoded only in part."""
    if within.width * within.height <= _WHOLE * grain**2:
        return [within]
    rows, columns = (_spans(first, end, _PATCH * grain) for first, end in within.toranges())
    return [Window.from_slices(down, across) for down in rows for across in columns]


def _spans(first: int, end: int, length: int) -> list[tuple[int, int]]:
    """Evenly spread along a side. Each keeps within a file's blocks if it can, since those are decoded whole."""
    side = end - first
    count = int(np.clip(side // (2 * BLOCK), _PATCHES // 2, _PATCHES))
    length = min(length, max(side // count, 1))
    starts = (first + (np.arange(count) + 0.5) * side / count - length / 2).astype(int)
    starts -= np.maximum(starts % BLOCK + min(length, BLOCK) - BLOCK, 0)
    return [(start, start + length) for start in starts.tolist()]


def _spots(image: Raster, window: Window, grain: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    planes = appearance(image.read(window), grain)
    height, width = planes.shape[1:]
    chosen = np.random.default_rng(0).choice(height * width, min(count, height * width), replace=False)
    rows, columns = np.divmod(np.sort(chosen), width)
    values = planes[:, rows, columns].T
    ring_rows = np.clip(rows[:, None] + _RING[:, 0], 0, height - 1)
    ring_columns = np.clip(columns[:, None] + _RING[:, 1], 0, width - 1)
    detail = planes[:, ring_rows, ring_columns].transpose(1, 2, 0) - values[:, None]
    cells = np.column_stack([window.row_off + (rows + 0.5) * grain, window.col_off + (columns + 0.5) * grain])
    return np.minimum(cells / image.grid.shape, 1), values, np.nan_to_num(detail)
