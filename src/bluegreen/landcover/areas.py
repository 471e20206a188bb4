"""The true area of each class, or of each combination of classes in several maps."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from bluegreen.geo.classmap import OUTSIDE, ClassMap
from bluegreen.geo.tiles import Tile, tiles
from bluegreen.workers import SERIAL, Workers


def cross_areas(maps: Sequence[ClassMap], row_areas: np.ndarray, workers: Workers = SERIAL) -> pd.DataFrame:
    """Columns 0, 1... hold each map's class value, then come `cells` and `area`. Nodata is an empty value."""
    parts = workers.map(partial(_count, maps, row_areas), tiles(maps[0].grid, 1024))
    totals = pd.concat(parts).groupby(level=0).sum()
    codes = np.unravel_index(totals.index, (OUTSIDE + 1,) * len(maps))
    values: dict[int | str, object] = {
        index: pd.Series(classes.values, dtype="Int64").reindex(codes[index]).array
        for index, classes in enumerate(maps)
    }
    return pd.DataFrame({**values, "cells": totals["cells"].to_numpy(), "area": totals["area"].to_numpy()})


def _count(maps: Sequence[ClassMap], row_areas: np.ndarray, tile: Tile) -> pd.DataFrame:
    keys = np.zeros((tile.window.height, tile.window.width), np.int64)
    for classes in maps:
        keys = keys * (OUTSIDE + 1) + classes.read(tile.window)
    which, distinct = pd.factorize(keys.ravel())
    areas = np.repeat(row_areas[tile.window.toslices()[0]], tile.window.width)
    return pd.DataFrame({"cells": np.bincount(which), "area": np.bincount(which, areas)}, distinct)
