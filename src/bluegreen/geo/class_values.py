"""The classes that occur on a map."""

from functools import partial

import numpy as np

from bluegreen.errors import InputError
from bluegreen.geo.map_checks import not_a_map
from bluegreen.geo.raster import Raster
from bluegreen.geo.tiles import Tile, strips
from bluegreen.workers import SERIAL, Workers

MAX_CLASSES = 256


def class_values(raster: Raster, workers: Workers = SERIAL) -> np.ndarray:
    """The cell values that occur."""
    found = np.empty(0, np.int64)
    for values in workers.map(partial(_distinct, raster), strips(raster.grid)):
        if (values != np.round(values)).any():
            raise not_a_map(raster, f"it holds fractions such as {values[values != np.round(values)][0]:g}")
        found = np.union1d(found, values.astype(np.int64))
        if len(found) > MAX_CLASSES:
            raise not_a_map(raster, f"it holds more than {MAX_CLASSES} different values")
    if len(found) == 0:
        raise all_nodata(raster)
    return found


def all_nodata(raster: Raster) -> InputError:
    return InputError(f"{raster.name} is all nodata. Check its nodata value, and that it covers the area.")


def _distinct(raster: Raster, tile: Tile) -> np.ndarray:
    values, valid = (array.ravel() for array in raster.read(tile.window))
    values = values[valid]
    return np.union1d(values[:1], values[1:][values[1:] != values[:-1]])
