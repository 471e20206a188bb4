"""The one way in for rasters: maps of classes, images, and any other."""

import copy
import os
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from rasterio.io import DatasetReaderBase

from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.geo import outside
from bluegreen.geo.datasets import raster_of_dataset
from bluegreen.geo.legend import ClassKey, numbers_among
from bluegreen.geo.map_checks import require_classes
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import ArrayRaster, Raster, Stack
from bluegreen.geo.raster_file import FileRaster

RasterLike: TypeAlias = PathLike | Raster | np.ndarray | DatasetReaderBase


def open_raster(
    source: RasterLike | Sequence[RasterLike],
    *,
    bands: Sequence[str] = (),
    cell_size_m: float | None = None,
    nodata: NoData = None,
) -> Raster:
    """Open one raster from a file, an array or a rasterio dataset.

    Args:
        source: A file, array, dataset or `Raster`, or a list of them, whose bands are stacked on the finest grid.
        bands: The bands' names in order, such as blue, green, red and nir. Empty keeps the names in the file.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None adds only
            stand-ins such as -9999.

    Returns:
        A `Raster`.
    """
    if isinstance(source, Raster):
        raster = copy.copy(source)
    elif isinstance(source, np.ndarray):
        raster = ArrayRaster(source)
    elif isinstance(source, str | os.PathLike | DatasetReaderBase):
        stated = raster_of_dataset(source) if isinstance(source, DatasetReaderBase) else FileRaster(source)
        raster = stated if nodata == "none" else outside.without_stand_ins(stated)
    elif not isinstance(source, Sequence):
        raise InputError(f"A {type(source).__name__} is no raster. Give a file, an array or a rasterio dataset.")
    elif len(source) == 0:
        raise InputError("No raster was given. Name at least one file.")
    else:
        layers = [open_raster(layer, nodata=nodata) for layer in source]
        raster = Stack(layers) if len(layers) > 1 else layers[0]
    if nodata is not None:
        raster = outside.settled(raster, nodata)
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


def open_map(
    source: RasterLike, *, classes: Iterable[ClassKey] = (), cell_size_m: float | None = None, nodata: NoData = None
) -> Raster:
    """A raster of classes, without its margin. `classes` are those that the user has named, which are no margin."""
    return open_maps([source], classes=classes, cell_size_m=cell_size_m, nodata=nodata)[0]


def open_maps(
    sources: Iterable[RasterLike], *, classes: Iterable[ClassKey], cell_size_m: float | None, nodata: NoData
) -> list[Raster]:
    """The same for maps that share their classes."""
    named = numbers_among(classes)
    rasters = [open_raster(source, cell_size_m=cell_size_m, nodata=nodata) for source in sources]
    for raster in rasters:
        require_classes(raster, named)
    return rasters if nodata == "none" else outside.maps_without_margins(rasters, named)


def open_image(
    source: RasterLike | Sequence[RasterLike],
    *,
    bands: Sequence[str] = (),
    cell_size_m: float | None = None,
    nodata: NoData = None,
) -> Raster:
    """An image, whose bands may be in several files, without its collar."""
    sources = source if isinstance(source, list | tuple) else [source]
    layers = [open_raster(layer, nodata=nodata) for layer in sources]
    if len({layer.grid for layer in layers}) > 1:
        # Resampling would blend a collar into the ground beside it.
        layers = list(map(outside.image_without_collar, layers))
    return outside.image_without_collar(open_raster(layers, bands=bands, cell_size_m=cell_size_m))
