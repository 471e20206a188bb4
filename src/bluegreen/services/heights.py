"""The ground's heights on a map's cells, made fit to route water on."""

import os

import numpy as np
import rasterio
from rasterio.fill import fillnodata
from scipy import ndimage

from bluegreen.errors import InputError
from bluegreen.geo.inside import inside
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.notes import notify
from bluegreen.services.land import Land, Zone

MAX_CELLS = 50_000_000
_MOST_GAPS = 0.01  # of the land. Fewer are voids, and are bridged
_FOOT_M = 0.3048
_CLIFF = 0.5  # a slope that a shore does not keep up, and the edge of a fill does
_LEAST_CLIFF_M = 3
_SURVEYED = 20  # different heights along that edge. A wall or a drawn terrace has few


def heights_under(source: RasterLike, land: Land, boundary: Zone) -> np.ndarray:
    """In metres, and NaN past the edge. A gap inside the map or the terrain is ground like any other, and no drain."""
    raster = open_raster(source)
    if not (min(land.grid.shape) >= 3 and land.grid.width * land.grid.height <= MAX_CELLS):
        raise InputError(f"To route water on it, {land.raster.name} needs 3 cells a side, and at most {MAX_CELLS:,}.")
    if len(raster.bands) != 1:
        raise InputError(f"{raster.name} has {len(raster.bands)} bands. Give one, with heights in metres.")
    (heights,), is_known = raster.on(land.grid).read()
    heights = heights.astype(np.float32) * np.float32(_unit_m(source, raster))
    is_known &= ~_is_fill(heights, is_known, land.sizes.typical_m)
    positions = land.positions(land.grid.whole)
    is_mapped = positions != land.outside
    is_studied = is_mapped if boundary is None else is_mapped & inside(boundary, land.grid)
    is_land = is_studied & ~land.has_role("water").take(positions)
    gaps = np.mean(~is_known[is_land]) if is_land.any() else 0
    if gaps > _MOST_GAPS or not is_known.any():
        raise InputError(
            f"{raster.name} does not cover the map: {gaps:.0%} of the land has no height. Give terrain for all of it, "
            "or take a smaller area."
        )
    is_ground = is_studied | (is_mapped & is_known)
    if not is_ground.all():
        is_ground = ndimage.binary_fill_holes(is_ground, np.ones((3, 3)))
    heights = np.where(is_known, heights, heights[is_known].min())
    if (is_ground & ~is_known).any():
        notify("services", "Gaps in {source} are bridged from the heights around them.", source=raster.name)
        heights = fillnodata(heights, is_known)
    heights[~is_ground] = np.nan
    return heights


def _unit_m(source: RasterLike, raster: Raster) -> float:
    """As the file states it, or else that of its coordinates."""
    unit = ""
    if isinstance(source, str | os.PathLike):
        with rasterio.open(source) as dataset:
            unit = dataset.units[0] or ""
    crs = raster.grid.crs
    if not unit and crs and crs.is_projected:
        unit = crs.linear_units
    if not any(word in unit.casefold() for word in ("ft", "foot", "feet")):
        return 1.0
    notify("services", "The heights of {source} are taken to be in feet.", source=raster.name)
    return _FOOT_M


def _is_fill(heights: np.ndarray, is_known: np.ndarray, cell_m: float) -> np.ndarray:
    """An undeclared 0 where a clip ended. The sea is 0 too, but the land comes down to meet it."""
    is_zero = is_known & (heights == 0)
    if is_zero.mean() > _MOST_GAPS:
        is_zero &= ~ndimage.binary_fill_holes(~is_zero)
        beside = heights[ndimage.binary_dilation(is_zero) & ~is_zero & is_known]
        if len(np.unique(beside)) > _SURVEYED and np.median(beside) > max(_CLIFF * cell_m, _LEAST_CLIFF_M):
            return is_zero
    return np.zeros_like(is_zero)
