"""Rasters that are read a window at a time: in memory, stacked, or brought to another grid."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from affine import Affine
from rasterio.enums import Resampling
from rasterio.errors import WindowError
from rasterio.warp import reproject
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.geo.grid import LOCAL_METRES, Grid
from bluegreen.geo.legend import Legend
from bluegreen.geo.tiles import within

_HUGE = 1e30  # beyond any measurement. Programs write such floats for no data


class Pixels(NamedTuple):
    values: np.ndarray  # band, row, column
    valid: np.ndarray  # row, column


class Raster(ABC):
    """Bands on a grid, read a window at a time.

    It can be read from several threads at once, and pickled for a worker elsewhere. `open_raster` makes one.

    Attributes:
        name: What messages call it.
        grid: Where its cells lie.
        bands: The bands' names, with empty text where a band has none.
        dtype: The type of its values.
        legend: The classes' names and colours.
        files: The files that it is read from, which no output may replace.
        declares_gaps: False for a file with no nodata value or mask, which may have a margin all the same.
        is_lossy: Whether it was stored with lossy compression.
    """

    name: str
    grid: Grid
    bands: tuple[str, ...]  # empty text where a band has no name
    dtype: np.dtype
    legend: Legend = Legend()
    files: tuple[Path, ...] = ()  # that it is read from, which no output may replace
    declares_gaps = True  # false for a file with no nodata value or mask, which may have a margin all the same
    is_lossy = False

    @abstractmethod
    def _read_inside(self, window: Window) -> Pixels: ...

    def read(self, window: Window | None = None) -> Pixels:
        """The cells of a window. Any that lie beyond the grid come back invalid."""
        window = window or self.grid.whole
        try:
            inside = window.intersection(self.grid.whole)
        except WindowError:
            return self._blank(window)
        if inside == window:
            return self._read_inside(window)
        pixels = self._blank(window)
        rows, columns = within(inside, window)
        pixels.values[:, rows, columns], pixels.valid[rows, columns] = self._read_inside(inside)
        return pixels

    def on(self, grid: Grid, *, categorical: bool = False) -> "Raster":
        return self if grid == self.grid else Regridded(self, grid, categorical)

    def _blank(self, window: Window) -> Pixels:
        shape = (window.height, window.width)
        return Pixels(np.zeros((len(self.bands), *shape), self.dtype), np.zeros(shape, bool))


def holds_data(values: np.ndarray, nodata: float | None) -> np.ndarray:
    """NaN and huge floats are gaps even where a file forgets to say so."""
    if values.dtype.kind == "f":
        finite = np.abs(values) < _HUGE
        return finite & (values != nodata) if nodata is not None and abs(nodata) < _HUGE else finite
    if nodata is None or not float(nodata).is_integer():
        return np.ones(values.shape, bool)
    return values != int(nodata)


class ArrayRaster(Raster):
    """A raster held in an array.

    Args:
        array: Numbers by (row, column) or (band, row, column). It may be masked.
        grid: Where the cells lie. None gives a grid without georeferencing.
        nodata: The value that is outside. None names no value.
        bands: The bands' names in order. Empty leaves them unnamed.
        legend: The classes' names and colours. None gives an empty legend.
    """

    def __init__(
        self,
        array: np.ndarray,
        grid: Grid | None = None,
        *,
        nodata: float | None = None,
        bands: Sequence[str] = (),
        legend: Legend | None = None,
    ) -> None:
        if array.ndim not in (2, 3) or array.size == 0 or array.dtype.kind not in "biuf":
            raise InputError(f"An array of {array.dtype} with shape {array.shape} is no raster. Give rows of numbers.")
        array = array.astype(np.uint8) if array.dtype == bool else array
        self._array = array.reshape(-1, *array.shape[-2:])
        self._nodata = nodata
        self.name = "The array"
        self.dtype = array.dtype
        self.legend = legend or Legend()
        self.grid = grid or Grid(array.shape[-1], array.shape[-2])
        self.bands = tuple(bands) or ("",) * len(self._array)
        if self.grid.shape != array.shape[-2:]:
            raise InputError(f"The array has shape {array.shape}, but its grid has {self.grid.shape} cells.")

    def _read_inside(self, window: Window) -> Pixels:
        part = self._array[(slice(None), *window.toslices())]
        values = np.array(np.ma.getdata(part))
        return Pixels(values, (holds_data(values, self._nodata) & ~np.ma.getmask(part)).all(axis=0))


def blank(grid: Grid, bands: Sequence[str] = ("",)) -> Raster:
    """Zeros that take no memory."""
    return ArrayRaster(np.broadcast_to(np.uint8(0), (len(bands), *grid.shape)), grid, bands=bands)


class Regridded(Raster):
    """Another raster seen on this grid. Where the cells coincide they are copied, not resampled."""

    def __init__(self, source: Raster, grid: Grid, categorical: bool) -> None:
        if source.grid.has_cell_size != grid.has_cell_size:
            raise InputError(f"{source.name} cannot be aligned with the other rasters: georeference all or none.")
        if source.grid.window_under(grid) is None:
            raise InputError(f"{source.name} does not overlap the other rasters. Check its place and its CRS.")
        self._source = source
        self._offset = grid.offset_in(source.grid)
        self._categorical = categorical
        self.name = source.name
        self.grid = grid
        self.bands = source.bands
        self.legend = source.legend
        self.dtype = source.dtype if categorical or self._offset is not None else np.dtype(np.float32)

    def _read_inside(self, window: Window) -> Pixels:
        if self._offset:
            row, column = self._offset
            return self._source.read(Window(window.col_off + column, window.row_off + row, window.width, window.height))
        target = self.grid.crop(window)
        relative = ~self._source.grid.transform @ target.transform
        if self._categorical and self._source.grid.crs == target.crs and relative.b == relative.d == 0:
            return self._nearest(relative, window)
        under = self._source.grid.window_under(target, margin=2)
        if under is None:
            return self._blank(window)
        values, valid = self._source.read(under)
        origin = self._source.grid.crop(under)
        floats = np.where(valid, values, np.nan).astype(np.float64 if self._categorical else np.float32)
        warped = np.full((len(values), *target.shape), np.nan, floats.dtype)
        shrinks = under.width - 4 > 1.5 * window.width
        smooth = Resampling.average if shrinks else Resampling.cubic
        reproject(
            floats,
            warped,
            src_transform=origin.transform,
            src_crs=origin.crs or target.crs or LOCAL_METRES,
            dst_transform=target.transform,
            dst_crs=target.crs or origin.crs or LOCAL_METRES,
            src_nodata=np.nan,
            dst_nodata=np.nan,
            resampling=Resampling.nearest if self._categorical else smooth,
        )
        return Pixels(np.nan_to_num(warped).astype(self.dtype, copy=False), np.asarray(np.isfinite(warped).all(axis=0)))

    def _nearest(self, relative: Affine, window: Window) -> Pixels:
        """On parallel grids, picking rows and columns is many times faster than warping."""
        columns = np.floor(relative.c + relative.a * (np.arange(window.width) + 0.5) + 1e-6).astype(int)
        rows = np.floor(relative.f + relative.e * (np.arange(window.height) + 0.5) + 1e-6).astype(int)
        left = int(columns.min())
        top = int(rows.min())
        under = self._source.read(Window(left, top, int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1))
        return Pixels(*(part.take(columns - left, axis=-1).take(rows - top, axis=-2) for part in under))


class Masked(Raster):
    """Another raster with more of its cells outside."""

    def __init__(self, source: Raster) -> None:
        self._source = source
        for name in ("name", "grid", "bands", "dtype", "legend", "files", "declares_gaps", "is_lossy"):
            setattr(self, name, getattr(source, name))


class BandChoice(Raster):
    """Some of a raster's bands, in a given order and under given names."""

    def __init__(self, source: Raster, indexes: Iterable[int], names: Sequence[str]) -> None:
        self._source = source
        self._indexes = list(indexes)
        self.name = source.name
        self.grid = source.grid
        self.dtype = source.dtype
        self.bands = tuple(names)

    def _read_inside(self, window: Window) -> Pixels:
        values, valid = self._source.read(window)
        return Pixels(values if self._indexes == list(range(len(values))) else values[self._indexes], valid)


class Stack(Raster):
    """The bands of several rasters, on the finest of their grids."""

    def __init__(self, layers: Sequence[Raster], names: Sequence[str] = (), *, nearest: bool = False) -> None:
        grid = max((layer.grid for layer in layers), key=lambda grid: grid.width * grid.height)
        self._layers = [layer.on(grid, categorical=nearest) for layer in layers]
        self.name = layers[0].name
        self.grid = grid
        self.files = tuple(file for layer in layers for file in layer.files)
        self.declares_gaps = any(layer.declares_gaps for layer in layers)
        self.bands = tuple(names) or tuple(band for layer in layers for band in layer.bands)
        self.dtype = np.result_type(*(layer.dtype for layer in self._layers))

    def _read_inside(self, window: Window) -> Pixels:
        values, valid = zip(*(layer.read(window) for layer in self._layers), strict=True)
        return Pixels(np.concatenate(values), np.logical_and.reduce(valid))
