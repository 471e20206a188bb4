"""What a study's keys may name: a file, or the same data in memory."""

import copy
import os
import uuid
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import PlainSerializer, PlainValidator, ValidationInfo
from pydantic_core import PydanticCustomError

from bluegreen.errors import InputError
from bluegreen.study.fingerprints import fingerprint
from bluegreen.study.scratch import scratch_folder
from bluegreen.study.toml_file import path_in

# By module and name, so that a study of files imports none of them.
_TYPES = {
    "array": ("numpy", "ndarray"),
    "Raster": ("bluegreen.geo.raster", "Raster"),
    "rasterio dataset": ("rasterio.io", "DatasetReaderBase"),
    "GeoDataFrame": ("geopandas", "GeoDataFrame"),
    "data frame": ("pandas", "DataFrame"),
    "System": ("bluegreen.quality.indicators", "System"),
}
_GIVEN_AS = "_files_when_given"
_RASTERS = ("Raster", "array", "rasterio dataset")


def _is_a(value: object, kind: str) -> bool:
    module, name = _TYPES[kind]
    return isinstance(value, getattr(import_module(module), name))


def _file_or(*kinds: str) -> object:
    def checked(value: object, info: ValidationInfo) -> object:
        if isinstance(value, str | os.PathLike):
            folder = (info.context or {}).get("folder", Path())
            return path_in(folder, os.fspath(value))
        if not any(_is_a(value, kind) for kind in kinds):
            others = f", or in Python a {' or '.join(kinds)}" if kinds else ""
            raise PydanticCustomError("source_type", "Input should be a file's name{others}", {"others": others})
        return value

    return Annotated[Any, PlainValidator(checked), PlainSerializer(_described)]


def _described(source: object) -> str | dict[str, str]:
    if isinstance(source, Path):
        return str(source)
    return {"in_memory": type(source).__name__, "fingerprint": fingerprint(source, {})}


if TYPE_CHECKING:
    from bluegreen.geo.reading import RasterLike
    from bluegreen.geo.vector import VectorLike
    from bluegreen.quality.indicators import System
    from bluegreen.tables.reading import TableLike

    File = Path
    Cells = RasterLike
    Shapes = VectorLike
    CellsOrShapes = RasterLike | VectorLike
    Rows = TableLike
    Indicators = TableLike | System
else:
    File = _file_or()
    Cells = _file_or(*_RASTERS)
    Shapes = _file_or("GeoDataFrame")
    CellsOrShapes = _file_or(*_RASTERS, "GeoDataFrame")
    Rows = _file_or("data frame")
    Indicators = _file_or("data frame", "System")


def detached(keys: Any) -> Any:
    """A copy of some keys and their data, which the caller's later edits cannot reach."""
    if isinstance(keys, Mapping):
        return {name: detached(value) for name, value in keys.items()}
    if isinstance(keys, list | tuple):
        return list(map(detached, keys))
    if isinstance(keys, str | os.PathLike | int | float | None):
        return keys
    if _is_a(keys, "rasterio dataset"):
        from bluegreen.geo.datasets import file_of_dataset

        return file_of_dataset(keys, scratch_folder() / f"dataset-{uuid.uuid4().hex}.tif")
    if _is_a(keys, "Raster") and keys.files:
        held = copy.copy(keys)
        setattr(held, _GIVEN_AS, fingerprint(held.files, {}))
        return held
    return copy.deepcopy(keys)


def require_unchanged(source: Any) -> None:
    """A `Raster` knows its file's grid and classes as they were. New cells read through those would be wrong."""
    given_as = getattr(source, "__dict__", {}).get(_GIVEN_AS)
    if given_as and given_as != fingerprint(source.files, {}):
        raise InputError(f"{source.name} has changed since it was opened. Give the study its path, or open it again.")
