"""An image as the ready network sees it: shrunk to its scale, in windows that overlap."""

import hashlib
import threading
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rasterio.windows import Window

from bluegreen import progress
from bluegreen.compiled import vector_kernel
from bluegreen.geo.class_values import all_nodata
from bluegreen.geo.raster import Masked, Pixels, Raster
from bluegreen.geo.tiles import strips
from bluegreen.imaging.colour import ColourSpace
from bluegreen.landcover.ready.backbone import open_network

WINDOW = 448  # pixels a side, after shrinking
OUTPUTS = 118  # 6 classes' chances, 16 fine features of the head and 96 components of the backbone's
_OVERLAP = 56  # at least, over which one window fades into the next
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)  # with the next, as in training
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_KEPT_WINDOWS = 40  # of 5 MB each, which neighbouring tiles share
_STRIP = 56  # shrunk rows that are read at once
_RUNNING = threading.Lock()  # the network uses every core itself


class Photo(Masked):
    """`digest` stands for its pixels, so that what was worked out from them can be found again."""

    def __init__(self, source: Raster, colour: ColourSpace, shrink: int, weights: Path, threads: int) -> None:
        super().__init__(source)
        self._colour = colour
        self._shrink = shrink
        self._network = (weights, threads)
        self._seen: dict[tuple[int, int], list[np.ndarray]] = {}
        digest = hashlib.sha256(repr((source.grid.shape, source.dtype)).encode())
        has_data = False
        for strip in strips(source.grid):
            values, valid = source.read(strip.window)
            digest.update(np.ascontiguousarray(values).data)
            digest.update(np.packbits(valid).data)
            has_data |= bool(valid.any())
        if not has_data:
            raise all_nodata(source)
        self.digest = digest.hexdigest()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_seen": {}}

    def _read_inside(self, window: Window) -> Pixels:
        return self._source.read(window)

    def outputs_at(self, places: np.ndarray) -> np.ndarray:
        """The network's, for places given as (row, column) from the image's corner."""
        places = places / self._shrink
        sums = np.zeros((len(places), OUTPUTS), np.float32)
        totals = np.zeros(len(places), np.float32)
        for corner in product(*map(self._starts_near, self.grid.shape, places.T)):
            within = places - corner
            to_edge = np.minimum(within, WINDOW - within)
            own = np.flatnonzero((to_edge > 0).all(axis=1))
            if not len(own):
                continue
            weights = np.minimum(to_edge[own] / _OVERLAP, 1).prod(axis=1) ** 2
            sampled = np.hstack([_sample(planes, within[own] / WINDOW) for planes in self._window(*corner)])
            sums[own] += weights[:, None] * sampled
            totals[own] += weights
        return sums / totals[:, None]

    def _starts_near(self, cells: int, places: np.ndarray) -> list[int]:
        """Windows are spread evenly over the whole image, so that no tile's edge shows."""
        spare = max(-(-cells // self._shrink) - WINDOW, 0)
        starts = np.linspace(0, spare, 1 - (-spare // (WINDOW - _OVERLAP)), dtype=int)
        return starts[(starts < places.max(initial=0)) & (starts + WINDOW > places.min(initial=np.inf))].tolist()

    def _window(self, top: int, left: int) -> list[np.ndarray]:
        with _RUNNING:
            if (top, left) not in self._seen:
                progress.stop_if_cancelled()
                if len(self._seen) == _KEPT_WINDOWS:
                    del self._seen[next(iter(self._seen))]
                pixels = np.vstack([self._shrunk(row, left) for row in range(top, top + WINDOW, _STRIP)])
                found = open_network(*self._network).run(None, {"pixels": pixels.transpose(2, 0, 1)[None]})
                self._seen[top, left] = [planes[0] for planes in found]
            return self._seen[top, left]

    def _shrunk(self, top: int, left: int) -> np.ndarray:
        """Standardised. Where there is no data it is 0, which the head was taught to overlook."""
        window = Window(*(self._shrink * each for each in (left, top, WINDOW, _STRIP)))
        values, valid = self.read(window)
        *bands, shares = (
            cv2.resize(plane.astype(np.float32), (WINDOW, _STRIP), interpolation=cv2.INTER_AREA)
            for plane in (*np.where(valid, values, 0), valid)
        )
        mixing = self._colour.mixing
        colours = np.dstack(bands) @ mixing[:, :-1].T / np.maximum(shares, 1e-6)[..., None] + mixing[:, -1]
        return np.where(shares[..., None] > 0, (colours.clip(0, 1) - _MEAN) / _DEVIATION, 0)


@vector_kernel
def _sample(planes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Bilinearly from a square (row, column, plane), at places between 0 and 1."""
    last = len(planes) - 1
    found = np.empty((len(places), planes.shape[2]), np.float32)
    for place in range(len(places)):
        y = min(max(places[place, 0] * len(planes) - 0.5, 0), last)
        x = min(max(places[place, 1] * len(planes) - 0.5, 0), last)
        row = min(int(y), last - 1)
        column = min(int(x), last - 1)
        down = np.float32(y - row)
        across = np.float32(x - column)
        for plane in range(planes.shape[2]):
            upper = planes[row, column, plane] * (1 - across) + planes[row, column + 1, plane] * across
            lower = planes[row + 1, column, plane] * (1 - across) + planes[row + 1, column + 1, plane] * across
            found[place, plane] = upper * (1 - down) + lower * down
    return found
