"""A raster as square pictures at every scale. Level 0 shows each cell, and each level above halves the last."""

import math
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from rasterio.windows import Window

from bluegreen.files import prune_cache, user_cache
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.tiles import BLOCK, strips
from bluegreen.workers import Workers

Paint = Callable[[Pixels], np.ndarray]  # to rows and columns of red, green, blue and alpha
_SMALL_CELLS = 4_000_000  # which are painted whole
_STORED_LEVEL = 2  # of a larger raster. Below it, a tile is read from the file in a few milliseconds
_MOST_BYTES = 3e9  # of stored levels, which is about 12 gigapixels


class Pyramid:
    def __init__(self, raster: Raster, paint: Paint, is_smooth: bool, key: str, workers: Workers) -> None:
        """`key` stands for the raster and its paint. Classes are not smooth, since they must not be blended."""
        self._raster = raster
        self._paint = paint
        self.is_smooth = is_smooth
        grid = raster.grid
        self.top = max(math.ceil(math.log2(max(grid.shape) / BLOCK)), 0)
        if grid.width * grid.height <= _SMALL_CELLS:
            self._levels = {0: self._painted(grid.whole, 0)}
        else:
            self._levels = {_STORED_LEVEL: self._stored(key, workers)}
        for level in range(min(self._levels), self.top):
            finer = self._levels[level]
            size = (-(-finer.shape[1] // 2), -(-finer.shape[0] // 2))
            even = cv2.copyMakeBorder(finer, 0, finer.shape[0] % 2, 0, finer.shape[1] % 2, cv2.BORDER_REPLICATE)
            way = cv2.INTER_AREA if is_smooth else cv2.INTER_NEAREST
            self._levels[level + 1] = cv2.resize(even, size, interpolation=way)

    def tile(self, level: int, column: int, row: int) -> np.ndarray:
        if level not in self._levels:
            side = BLOCK << min(level, _STORED_LEVEL)
            return self._painted(Window(column * side, row * side, side, side), min(level, _STORED_LEVEL))
        part = self._levels[level][row * BLOCK : (row + 1) * BLOCK, column * BLOCK : (column + 1) * BLOCK]
        return np.pad(part, ((0, BLOCK - part.shape[0]), (0, BLOCK - part.shape[1]), (0, 0)))

    def _painted(self, window: Window, level: int) -> np.ndarray:
        step = 1 << level
        size = (-(-window.width // step), -(-window.height // step))
        values, valid = self._raster.read(Window(window.col_off, window.row_off, size[0] * step, size[1] * step))
        if self.is_smooth and level:
            planes = np.where(valid, values, 0) if values.dtype.kind == "f" else values
            planes = planes if planes.dtype in (np.uint8, np.uint16) else planes.astype(np.float32)
            values = np.array([cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes])
            valid = cv2.erode(valid.view(np.uint8), np.ones((step, step), np.uint8), anchor=(0, 0)).view(bool)
        else:
            values = values[:, ::step, ::step]
        return self._paint(Pixels(values, valid[::step, ::step]))

    def _stored(self, key: str, workers: Workers) -> np.ndarray:
        folder = user_cache() / "pyramids"
        path = folder / f"{key}.npy"
        if not path.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            prune_cache(folder, "**/*.npy", _MOST_BYTES)
            with tempfile.TemporaryDirectory(dir=folder) as drafts:
                self._write(Path(drafts) / path.name, workers)
                (Path(drafts) / path.name).replace(path)
        os.utime(path)
        return np.load(path, mmap_mode="r")

    def _write(self, path: Path, workers: Workers) -> None:
        grid = self._raster.grid
        shape = [-(-cells >> _STORED_LEVEL) for cells in grid.shape]
        level = np.lib.format.open_memmap(path, "w+", np.uint8, (*shape, 4))
        windows = [strip.window for strip in strips(grid)]
        painted = workers.map(partial(self._painted, level=_STORED_LEVEL), windows, "Preparing the view")
        for window, picture in zip(windows, painted, strict=True):
            top = window.row_off >> _STORED_LEVEL
            level[top : top + len(picture)] = picture
        level.flush()
