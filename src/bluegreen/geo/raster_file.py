"""A raster file, just as it describes itself."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.crs import CRS
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.env import set_gdal_config
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.files import PathLike, existing_file
from bluegreen.geo.class_names import read_legend
from bluegreen.geo.grid import Grid
from bluegreen.geo.raster import Pixels, Raster, holds_data
from bluegreen.notes import notify

MAX_CELLS = 10**11
MAX_SIDE = 10**6
MAX_BANDS = 512
_FINEST_M = 0.01  # a smaller cell with no coordinate system, among longitudes and latitudes, is in degrees

# Plain photos are welcome, and what needs a cell size asks for one.
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)
# GDAL would otherwise fill a twentieth of the memory with blocks that a streaming pass never reads again.
if "GDAL_CACHEMAX" not in os.environ:
    set_gdal_config("GDAL_CACHEMAX", 192 * 2**20)


class FileRaster(Raster):
    def __init__(self, path: PathLike, member: str | None = None, *, scaled: bool = True) -> None:
        """`member` is a file inside the zip or tar at `path`. Unless `scaled`, values come as they are stored."""
        self.path = existing_file(path).absolute()
        self.name = f"{path}/{member}" if member else str(path)
        system = "vsizip" if self.path.suffix.lower() == ".zip" else "vsitar"
        self._address = f"/{system}/{{{self.path}}}/{member}" if member else self.path
        self._idle: list[DatasetReader] = []
        self._lock = threading.Lock()
        with self._dataset(describing=True) as dataset:
            _check_size(dataset, self.name)
            self.grid = _grid(dataset, self.name)
            self.files = (self.path, *map(Path, dataset.files))
            self._alpha = _alpha_band(dataset)
            self._indexes = [index for index in dataset.indexes if index != self._alpha]
            self._nodata = [dataset.nodatavals[index - 1] for index in self._indexes]
            self._has_mask = dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]
            self._scaling = np.array([dataset.scales, dataset.offsets])[:, np.array(self._indexes) - 1]
            self._is_scaled = scaled and bool((self._scaling != [[1], [0]]).any())
            self.dtype = np.dtype(np.float32 if self._is_scaled else dataset.dtypes[0])
            self._is_photo = self.dtype == np.uint8 and len(self._indexes) == 3
            self.bands = tuple(_band_name(dataset, index, self._is_photo) for index in self._indexes)
            self.legend = read_legend(dataset, self.path)
            self.declares_gaps = bool(self._alpha or self._has_mask or self._nodata[0] is not None)
            compression = dataset.tags(ns="IMAGE_STRUCTURE").get("COMPRESSION", "")
            self.is_lossy = any(name in f"{dataset.driver} {compression}" for name in ("JPEG", "JP2", "WEBP"))

    @property
    def has_one_scale(self) -> bool:
        return not np.ptp(self._scaling, axis=1).any()

    @property
    def storage(self) -> dict[str, Any]:
        """How the file keeps its gaps and scale, as keywords of `RasterOutput`."""
        scale, offset = self._scaling[:, 0].tolist()
        masking = "mask" if self._has_mask else None
        return {
            "nodata": self._nodata[0],
            "masking": "alpha" if self._alpha else masking,
            "scaling": None if (scale, offset) == (1, 0) else (scale, offset),
        }

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_idle": [], "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=threading.Lock())

    @contextmanager
    def _dataset(self, describing: bool = False) -> Iterator[DatasetReader]:
        """A handle that no other thread is using. Reading cells needs no CRS, and parsing one is slow."""
        options = {} if describing or self.path.suffix.lower() != ".tif" else {"GEOREF_SOURCES": "PAM"}
        try:
            with rasterio.Env():  # without it, GDAL prints its warnings
                with self._lock:
                    dataset = self._idle.pop() if self._idle else rasterio.open(self._address, **options)
                yield dataset
        except RasterioError as error:
            raise InputError(
                f"{self.name} cannot be read as a raster ({error.__cause__ or error}). "
                "Check that it is a whole GeoTIFF or image."
            ) from error
        # A file in full-width strips keeps its handle, and so its decoded strips, for the tile next door.
        if dataset.block_shapes[0][1] == dataset.width > dataset.block_shapes[0][0] * 8 and dataset.width > 1024:
            self._idle.append(dataset)
        else:
            dataset.close()

    def _read_inside(self, window: Window) -> Pixels:
        with self._dataset() as dataset:
            values = dataset.read(self._indexes, window=window)
            # In a photo, one channel at the nodata value is just a deep shadow or a highlight.
            combine = np.logical_or if self._is_photo else np.logical_and
            valid = holds_data(values[0], self._nodata[0])
            for band, nodata in zip(values[1:], self._nodata[1:], strict=True):
                combine(valid, holds_data(band, nodata), out=valid)
            if self._alpha:
                valid &= dataset.read(self._alpha, window=window) > 0
            elif self._has_mask:
                valid &= dataset.read_masks(1, window=window) > 0
        if self._is_scaled:
            scales, offsets = self._scaling.astype(np.float32)[..., None, None]
            values = values.astype(np.float32) * scales + offsets
        return Pixels(values, valid)


def _check_size(dataset: DatasetReader, name: str) -> None:
    if dataset.count == 0 or "complex" in dataset.dtypes[0]:
        raise InputError(f"{name} has no bands of real numbers. Export the layer that you want as a GeoTIFF.")
    if dataset.width * dataset.height > MAX_CELLS or max(dataset.shape) > MAX_SIDE or dataset.count > MAX_BANDS:
        raise InputError(
            f"{name} has {dataset.width:,} x {dataset.height:,} cells in {dataset.count} bands. The limits are "
            f"{MAX_CELLS:,} cells, {MAX_SIDE:,} a side and {MAX_BANDS} bands. Crop it or split it."
        )


def _alpha_band(dataset: DatasetReader) -> int | None:
    """Aerial images often mark their infrared band as alpha. A true alpha is mostly clear or opaque."""
    if dataset.count == 1 or dataset.colorinterp[-1] != ColorInterp.alpha:
        return None
    middle = Window(dataset.width // 2, dataset.height // 2, 256, 256)
    sample = dataset.read(dataset.count, window=middle)
    return dataset.count if np.isin(sample, (0, 255, 65535)).mean() > 0.5 else None


def _band_name(dataset: DatasetReader, index: int, is_photo: bool) -> str:
    # Writers mark any three bytes as RGB, so in a file with more bands the marks mean nothing.
    marked = dataset.colorinterp[index - 1].name
    return (dataset.descriptions[index - 1] or "").strip().lower() or (
        marked if is_photo and marked in ("red", "green", "blue") else ""
    )


def _grid(dataset: DatasetReader, name: str) -> Grid:
    grid = Grid(dataset.width, dataset.height, dataset.transform, dataset.crs or None)
    left, bottom, right, top = grid.bounds
    could_be_degrees = max(abs(left), abs(right)) <= 180 and max(abs(bottom), abs(top)) <= 90 and left * top != 0
    if grid.crs is None and could_be_degrees and max(dataset.res) < _FINEST_M:
        notify("inputs", "{source} has no coordinate system, and is read as degrees (WGS 84).", source=name)
        return replace(grid, crs=CRS.from_epsg(4326))
    return grid
