"""Opening users' raster files."""

import copy
import json
import os
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.env import set_gdal_config
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.files import PathLike, existing_file
from bluegreen.geo.grid import Grid
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import ArrayRaster, Pixels, Raster, Stack, holds_data

RasterLike = PathLike | Raster | np.ndarray
MAX_CELLS = 10**11
MAX_SIDE = 10**6
MAX_BANDS = 512
CLASS_NAMES_TAG = "CLASS_NAMES"

# Plain photos are welcome, and what needs a cell size asks for one.
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)
# GDAL would otherwise fill a twentieth of the memory with blocks that a streaming pass never reads again.
if "GDAL_CACHEMAX" not in os.environ:
    set_gdal_config("GDAL_CACHEMAX", 192 * 2**20)


class FileRaster(Raster):
    def __init__(self, path: PathLike, member: str | None = None, *, scaled: bool = True) -> None:
        """`member` is a file inside the zip or tar at `path`. Unless `scaled`, values come as they are stored."""
        self.path, self.name = existing_file(path).absolute(), f"{path}/{member}" if member else str(path)
        system = "vsizip" if self.path.suffix.lower() == ".zip" else "vsitar"
        self._address = f"/{system}/{{{self.path}}}/{member}" if member else self.path
        self._idle: list[Any] = []
        self._lock = threading.Lock()
        with self._dataset(describing=True) as dataset:
            _check_size(dataset, self.name)
            self.grid = Grid(dataset.width, dataset.height, dataset.transform, dataset.crs or None)
            self._alpha = _alpha_band(dataset)
            self._indexes = [index for index in dataset.indexes if index != self._alpha]
            self._nodata = [dataset.nodatavals[index - 1] for index in self._indexes]
            self._has_mask = dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]
            self._scaling = np.array([dataset.scales, dataset.offsets])[:, np.array(self._indexes) - 1]
            self._is_scaled = scaled and bool((self._scaling != [[1], [0]]).any())
            self.dtype = np.dtype(np.float32 if self._is_scaled else dataset.dtypes[0])
            self._is_photo = self.dtype == np.uint8 and len(self._indexes) == 3
            self.bands = tuple(_band_name(dataset, index, self._is_photo) for index in self._indexes)
            self.legend = _legend(dataset)

    @property
    def has_one_scale(self) -> bool:
        return not np.ptp(self._scaling, axis=1).any()

    @property
    def storage(self) -> dict[str, Any]:
        """How the file keeps its gaps and scale, as keywords of `RasterOutput`."""
        scale, offset = self._scaling[:, 0].tolist()
        masking = "alpha" if self._alpha else "mask" if self._has_mask else None
        return {
            "nodata": self._nodata[0],
            "masking": masking,
            "scaling": None if (scale, offset) == (1, 0) else (scale, offset),
        }

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_idle": [], "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=threading.Lock())

    @contextmanager
    def _dataset(self, describing: bool = False) -> Iterator[Any]:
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


def open_raster(
    source: RasterLike | Sequence[RasterLike], *, bands: Sequence[str] = (), cell_size_m: float | None = None
) -> Raster:
    """One raster from a file, an array, or a list of them whose bands are stacked on the finest grid.

    `bands` names the bands in order. `cell_size_m` gives a scale to an image that has no georeferencing.
    """
    if isinstance(source, Raster):
        raster = copy.copy(source)
    elif isinstance(source, np.ndarray):
        raster = ArrayRaster(source)
    elif isinstance(source, str | os.PathLike):
        raster = FileRaster(source)
    elif len(source) == 0:
        raise InputError("No raster was given. Name at least one file.")
    else:
        layers = [open_raster(layer) for layer in source]
        raster = Stack(layers) if len(layers) > 1 else layers[0]
    if bands:
        if len(bands) != len(raster.bands):
            raise InputError(
                f"{raster.name} has {len(raster.bands)} bands, but {len(bands)} names were given "
                f"({', '.join(bands)}). Give one name for each band, in order."
            )
        raster.bands = tuple(band.strip().lower() for band in bands)
    if cell_size_m is not None:
        if raster.grid.crs is not None:
            raise InputError(f"{raster.name} is georeferenced and has its own cell size. Leave the cell size out.")
        raster.grid = raster.grid.with_cell_size(cell_size_m)
    return raster


def _check_size(dataset: Any, name: str) -> None:
    if dataset.count == 0 or "complex" in dataset.dtypes[0]:
        raise InputError(f"{name} has no bands of real numbers. Export the layer that you want as a GeoTIFF.")
    if dataset.width * dataset.height > MAX_CELLS or max(dataset.shape) > MAX_SIDE or dataset.count > MAX_BANDS:
        raise InputError(
            f"{name} has {dataset.width:,} x {dataset.height:,} cells in {dataset.count} bands. The limits are "
            f"{MAX_CELLS:,} cells, {MAX_SIDE:,} a side and {MAX_BANDS} bands. Crop it or split it."
        )


def _alpha_band(dataset: Any) -> int | None:
    """Aerial images often mark their infrared band as alpha. A true alpha is mostly clear or opaque."""
    if dataset.count == 1 or dataset.colorinterp[-1] != ColorInterp.alpha:
        return None
    middle = Window(dataset.width // 2, dataset.height // 2, 256, 256)
    sample = dataset.read(dataset.count, window=middle)
    return dataset.count if np.isin(sample, (0, 255, 65535)).mean() > 0.5 else None


def _band_name(dataset: Any, index: int, is_photo: bool) -> str:
    # Writers mark any three bytes as RGB, so in a file with more bands the marks mean nothing.
    marked = dataset.colorinterp[index - 1].name
    return (dataset.descriptions[index - 1] or "").strip().lower() or (
        marked if is_photo and marked in ("red", "green", "blue") else ""
    )


def _legend(dataset: Any) -> Legend:
    try:
        names = {int(value): str(name) for value, name in json.loads(dataset.tags()[CLASS_NAMES_TAG]).items()}
    except (KeyError, ValueError, AttributeError):
        names = {}
    palette = dataset.colormap(1) if dataset.colorinterp[0] == ColorInterp.palette else {}
    return Legend(names, {value: colour[:3] for value, colour in palette.items() if not names or value in names})
