"""GeoTIFFs written tile by tile."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal, Self
from xml.etree import ElementTree

import numpy as np
import numpy.typing as npt
import rasterio
import rasterio.shutil
from rasterio._err import CPLE_BaseError
from rasterio.enums import ColorInterp, Interleaving
from rasterio.errors import RasterioError
from rasterio.io import DatasetWriter
from rasterio.windows import Window

from bluegreen.files import PathLike
from bluegreen.geo.class_names import CLASS_NAMES_TAG
from bluegreen.geo.grid import Grid
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import ArrayRaster, Raster
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.tiles import BLOCK, strips, tiles
from bluegreen.outputs.writer import not_written, staged
from bluegreen.workers import Workers

GEOTIFF = (".tif", ".tiff")


def class_storage(values: Collection[int]) -> tuple[type, int]:
    """The smallest type that holds these classes, and a nodata value that is none of them."""
    for dtype in (np.uint8, np.uint16):
        most = int(np.iinfo(dtype).max)
        if min(values) >= 0 and max(values) <= most and not (0 in values and most in values):
            return dtype, most if 0 in values else 0
    return np.int32, -(2**31)


class RasterOutput:
    """Takes tiles inside a `with` block. The file appears when the block ends; without a path, it stays in memory."""

    def __init__(
        self,
        path: PathLike | None,
        grid: Grid,
        dtype: npt.DTypeLike,
        *,
        nodata: float | None,
        bands: Sequence[str] = ("",),
        legend: Legend | None = None,
        scaling: tuple[float, float] | None = None,
        threads: int = 1,
        masking: Literal["mask", "alpha"] | None = None,
        copy_as: Mapping[str, Any] | None = None,
    ) -> None:
        self._path = path
        self._grid = grid
        self._dtype = np.dtype(dtype)
        self._nodata = nodata
        self._bands = tuple(bands)
        self._legend = legend or Legend()
        self._threads = threads
        self._scaling = scaling  # what a stored value is multiplied by, and what is then added
        self._masking = masking
        self._copy_as = copy_as  # GDAL's options for a format that cannot take tiles
        self._valid = np.ones(grid.shape if masking and path is None else 0, bool)
        self._array = np.zeros((len(bands), *grid.shape) if path is None else 0, dtype)

    def __enter__(self) -> Self:
        self._file = nullcontext() if self._path is None else self._create(self._path)
        self._dataset = self._file.__enter__()
        return self

    def __exit__(self, *error: Any) -> None:
        self._file.__exit__(*error)

    def write(self, window: Window, values: np.ndarray, valid: np.ndarray | None = None) -> None:
        """`valid` is needed with `masking`. Otherwise gaps must hold the nodata value."""
        values = values.reshape(-1, *values.shape[-2:])
        if self._dataset is None:
            self._array[(slice(None), *window.toslices())] = values
            if self._masking:
                self._valid[window.toslices()] = valid
            return
        self._dataset.write(values, list(range(1, len(values) + 1)), window=window)
        if self._masking == "mask":
            self._dataset.write_mask(valid, window=window)
        elif self._masking == "alpha":
            opaque = np.asarray(valid, self._dtype) * np.iinfo(self._dtype.name).max
            self._dataset.write(opaque, len(values) + 1, window=window)

    def raster(self) -> Raster:
        if self._path is not None:
            return FileRaster(self._path)
        if self._scaling:
            values = np.where(self._array == self._nodata, np.nan, self._array * self._scaling[0] + self._scaling[1])
            return ArrayRaster(values.astype(np.float32), self._grid, bands=self._bands)
        array = (
            np.ma.array(self._array, mask=np.broadcast_to(~self._valid, self._array.shape))
            if self._masking
            else self._array
        )
        return ArrayRaster(array, self._grid, nodata=self._nodata, bands=self._bands, legend=self._legend)

    @contextmanager
    def _create(self, path: PathLike) -> Iterator[DatasetWriter]:
        grid = self._grid
        legend = self._legend
        with staged(path) as draft, rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True):
            tiled = draft.with_name(f"tiled-{draft.name}.tif") if self._copy_as else draft
            with rasterio.open(
                tiled,
                "w",
                driver="GTiff",
                width=grid.width,
                height=grid.height,
                count=len(self._bands) + (self._masking == "alpha"),
                dtype=self._dtype,
                crs=grid.crs,
                transform=grid.transform if grid.has_cell_size else None,
                nodata=self._nodata,
                tiled=True,
                blockxsize=BLOCK,
                blockysize=BLOCK,
                compress="none" if self._copy_as else "deflate",
                zlevel=1,
                interleave="pixel" if self._bands[:3] == ("red", "green", "blue") else "band",
                bigtiff="if_safer",
                num_threads=self._threads,
                **({} if self._bands[:3] == ("red", "green", "blue") else {"photometric": "minisblack"}),
            ) as dataset:
                dataset.descriptions = self._bands + ("",) * (self._masking == "alpha")
                if self._masking == "alpha":
                    dataset.colorinterp = (*dataset.colorinterp[:-1], ColorInterp.alpha)
                if self._scaling:
                    dataset.scales, dataset.offsets = ([part] * dataset.count for part in self._scaling)
                if legend.names:
                    dataset.update_tags(**{CLASS_NAMES_TAG: json.dumps(legend.names)})
                if legend.colours and self._dtype in (np.uint8, np.uint16):
                    dataset.write_colormap(1, legend.colours)
                yield dataset
            _require_whole(tiled, path)
            if self._copy_as:
                with rasterio.Env(GDAL_PAM_ENABLED=grid.has_cell_size and self._copy_as["driver"] != "COG"):
                    try:
                        rasterio.shutil.copy(tiled, draft, **self._copy_as)
                    except CPLE_BaseError as error:
                        raise not_written(path) from error
                tiled.unlink()
                _require_whole(draft, path)
            if legend.names and min(legend.names) >= 0 and max(legend.names) < 2**16:
                _write_category_names(draft, legend)


def _require_whole(draft: Path, path: PathLike) -> None:
    """GDAL writes its last blocks as it closes a file, and does not raise if the disk is full by then."""
    try:
        with rasterio.open(draft) as dataset:
            if dataset.driver != "GTiff":
                dataset.read(1, window=Window(0, dataset.height - 1, dataset.width, 1))
                return
            bands = dataset.indexes if dataset.interleaving == Interleaving.band else (1,)
            blocks = [(band, f"{column}_{row}") for band in bands for (row, column), _ in dataset.block_windows(1)]
            starts, sizes = (
                np.array(
                    [int(dataset.get_tag_item(f"BLOCK_{part}_{block}", "TIFF", band) or 0) for band, block in blocks]
                )
                for part in ("OFFSET", "SIZE")
            )
            dataset.read_masks(1, window=Window(dataset.width - 1, dataset.height - 1, 1, 1))
    except RasterioError as error:
        raise not_written(path) from error
    if sizes.min() == 0 or max((starts + sizes).max(), sizes.sum()) > draft.stat().st_size:
        raise not_written(path)


def write_raster(raster: Raster, out: PathLike | None, workers: Workers, label: str) -> Raster:
    """Any raster of measurements, as floats."""
    todo = tiles(raster.grid, 4 * BLOCK)
    with RasterOutput(out, raster.grid, np.float32, nodata=np.nan, bands=raster.bands, threads=workers.count) as output:
        for tile, (values, valid) in zip(
            todo, workers.map(raster.read, [tile.window for tile in todo], label), strict=True
        ):
            output.write(tile.window, np.where(valid, values, np.float32(np.nan)))
    return output.raster()


def write_class_map(raster: Raster, out: PathLike, legend: Legend | None = None) -> None:
    """In the smallest type that holds the legend's classes."""
    legend = legend or raster.legend
    dtype, nodata = class_storage(legend.colours)
    with RasterOutput(out, raster.grid, dtype, nodata=nodata, legend=legend) as output:
        for tile in strips(raster.grid):
            values, valid = raster.read(tile.window)
            output.write(tile.window, np.where(valid, values[0], np.array(nodata)).astype(dtype))


def _write_category_names(path: Path, legend: Legend) -> None:
    """A GeoTIFF has no place for class names, so GDAL, and with it QGIS, reads them from a sidecar."""
    root = ElementTree.Element("PAMDataset")
    categories = ElementTree.SubElement(ElementTree.SubElement(root, "PAMRasterBand", band="1"), "CategoryNames")
    for value in range(max(legend.names) + 1):
        ElementTree.SubElement(categories, "Category").text = legend.names.get(value, "")
    ElementTree.ElementTree(root).write(f"{path}.aux.xml", encoding="utf-8")
