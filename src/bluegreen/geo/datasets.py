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
        super().__init__(file_of_dataset(dataset, path))
        self.name = "The dataset"


def raster_of_dataset(dataset: DatasetReaderBase) -> FileRaster:
    """Threads need handles of their own, so a file is opened anew. One in memory, warped or being edited is copied."""
    return FileRaster(dataset.name) if _is_a_file(dataset) else _Copy(dataset)


def file_of_dataset(dataset: DatasetReaderBase, spare: Path) -> Path:
    """Its own file if that holds it as it is, and otherwise a copy at `spare`."""
    if _is_a_file(dataset):
        return Path(dataset.name).absolute()
    rasterio.shutil.copy(dataset, spare, driver="GTiff", tiled=True, bigtiff="if_safer")
    return spare


def _is_a_file(dataset: DatasetReaderBase) -> bool:
    if dataset.closed:
        raise InputError(f"The dataset {dataset.name} is closed. Give its path, or keep it open.")
    return isinstance(dataset, DatasetReader) and not dataset.options and Path(dataset.name).is_file()
