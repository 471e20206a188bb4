"""A land-cover raster read as small class codes, regrouped or cut to a zone on the way."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from rasterio.windows import Window

from bluegreen.compiled import kernel
from bluegreen.geo.class_values import MAX_CLASSES, class_values
from bluegreen.geo.grid import Grid
from bluegreen.geo.inside import inside
from bluegreen.geo.raster import ArrayRaster, Raster
from bluegreen.workers import SERIAL, Workers

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    import shapely

OUTSIDE = MAX_CLASSES  # the code of nodata, and of all that lies beyond the map or zone


@dataclass(frozen=True)
class ClassMap:
    raster: Raster
    values: np.ndarray  # the cell value of each code, ascending
    recode: np.ndarray | None = None
    zone: "shapely.Geometry | None" = None

    @property
    def grid(self) -> Grid:
        return self.raster.grid

    def read(self, window: Window | None = None) -> np.ndarray:
        window = window or self.grid.whole
        values, valid = self.raster.read(window)
        if self.zone is not None:
            valid &= inside(self.zone, self.grid.crop(window))
        if self.raster.dtype == np.uint8:
            codes = _widen(values[0], valid, np.empty(valid.shape, np.uint16))
        else:
            codes = _look_up(values[0].astype(np.float64), valid, self.values)
        return codes if self.recode is None else _recode(codes, self.recode)

    def codes_of(self, values: Iterable[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.values, list(values)))

    def merged(self, groups: Iterable[np.ndarray]) -> "ClassMap":
        """The map with each group of codes turned into the group's first code."""
        recode = np.arange(OUTSIDE + 1, dtype=np.uint16)
        changed = False
        for codes in groups:
            recode[codes] = codes[0]
            changed = changed or len(codes) > 1
        return replace(self, recode=recode) if changed else self

    def in_memory(self) -> "ClassMap":
        values, valid = self.raster.read()
        if self.zone is not None:
            valid &= inside(self.zone, self.grid)
        raster = ArrayRaster(np.ma.array(values[0], mask=~valid), self.grid, legend=self.raster.legend)
        raster.name = self.raster.name
        return replace(self, raster=raster, zone=None)

    def cut_to(self, zone: "shapely.Geometry", window: Window) -> "ClassMap":
        return replace(self, raster=self.raster.on(self.grid.crop(window), categorical=True), zone=zone)


def as_class_map(raster: Raster, workers: Workers = SERIAL) -> ClassMap:
    """Find the values of a map's classes. Bytes are their own codes and need no search."""
    if raster.dtype == np.uint8:
        return ClassMap(raster, np.arange(MAX_CLASSES))
    return ClassMap(raster, class_values(raster, workers))


@kernel
def _widen(values: np.ndarray, valid: np.ndarray, codes: np.ndarray) -> np.ndarray:
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            value = np.uint16(values[row, column])
            codes[row, column] = value if valid[row, column] else np.uint16(OUTSIDE)
    return codes


@kernel
def _recode(codes: np.ndarray, recode: np.ndarray) -> np.ndarray:
    for row in range(codes.shape[0]):
        for column in range(codes.shape[1]):
            codes[row, column] = recode[codes[row, column]]
    return codes


@kernel
def _look_up(values: np.ndarray, valid: np.ndarray, known: np.ndarray) -> np.ndarray:
    codes = np.full(values.shape, OUTSIDE, np.uint16)
    code = 0
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            if valid[row, column]:
                if values[row, column] != known[code]:
                    code = int(np.searchsorted(known, values[row, column]))
                codes[row, column] = code
    return codes
