"""A dataset that the user has opened with rasterio."""

import shutil
import tempfile
import weakref
from pathlib import Path

import rasterio.shutil
from rasterio.io import DatasetReader, DatasetReaderBase

from bluegreen.errors import InputError
from bluegreen.geo.raster_file import FileRaster


class _Scratch:
    """A folder that lasts as long as any raster that holds it."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="bluegreen-"))
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)


class _Copy(FileRaster):
    def __init__(self, dataset: DatasetReaderBase) -> None:
        self._scratch = _Scratch()
        path = self._scratch.folder / "copy.tif"
        rasterio.shutil.copy(dataset, path, driver="GTiff", tiled=True, bigtiff="if_safer")
        super().__init__(path)
        self.name = "The dataset"


def raster_of_dataset(dataset: DatasetReaderBase) -> FileRaster:
    """Threads need handles of their own, so a file is opened anew. One in memory, warped or being edited is copied."""
    if dataset.closed:
        raise InputError(f"The dataset {dataset.name} is closed. Give its path, or keep it open.")
    if isinstance(dataset, DatasetReader) and not dataset.options and Path(dataset.name).is_file():
        return FileRaster(dataset.name)
    return _Copy(dataset)
