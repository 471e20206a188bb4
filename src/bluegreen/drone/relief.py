"""The surface of a survey, the bare ground under it, and the heights between them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from rasterio.fill import fillnodata

from bluegreen.drone.stereo import CELLS_A_HEIGHT, surface_heights
from bluegreen.drone.surface import Surface
from bluegreen.drone.views import View
from bluegreen.files import PathLike
from bluegreen.geo.grid import north_up
from bluegreen.geo.raster import Raster
from bluegreen.geo.sampling import preview
from bluegreen.geo.writing import RasterOutput
from bluegreen.imaging.colour import fill_gaps
from bluegreen.workers import Workers

_MOST_CELLS = 30_000_000  # a larger survey gets coarser ones
_WIDTHS_M = (3, 6, 12, 24, 48, 80)  # of things that stand on the ground. A wider roof is taken for a hill
_GAP_CELLS = 20
_NOISE_M = 0.3
_STEEPEST = 0.15  # the slope of a knoll that is still ground
_LOWEST_ROOF_M = 2.5
_LEAST_GROUND_M2 = 100
_PARTS = ("surface", "ground", "heights")


@dataclass(frozen=True)
class Relief:
    """In metres. Where the photos give no height, as on water, the first two are filled in from the ground around."""

    surface: Raster
    ground: Raster
    heights: Raster  # above the ground, and only where they were measured


def relief_paths(mosaic: PathLike) -> list[Path]:
    return [Path(mosaic).with_stem(f"{Path(mosaic).stem}_{part}") for part in _PARTS]


def measure_relief(views: list[View], ties: Surface, image: Raster, out: PathLike | None, workers: Workers) -> Relief:
    solved = [view for view in views if view.is_solved]
    flying_m = float(np.median([view.pose.centre[2] - ties.under(view.pose.centre[None, :2])[0, 2] for view in solved]))
    least_m = image.grid.transform.a * np.sqrt(np.prod(image.grid.shape) / _MOST_CELLS)
    cell_m = float(f"{max(flying_m / CELLS_A_HEIGHT, least_m):.2g}")
    grid = north_up(image.grid.bounds, cell_m, image.grid.crs)
    measured = surface_heights(solved, ties, grid, flying_m, workers)
    if np.isnan(measured).all():
        rows, columns = np.indices(grid.shape) + 0.5
        ground = ties.under(np.dstack(grid.coordinates(columns, rows)))[..., 2].astype(np.float32)
    else:
        ground = bare_ground(measured, cell_m)
    heights = np.where(ground - measured < _LOWEST_ROOF_M, np.maximum(measured - ground, 0), np.nan)
    is_pictured = preview(image.on(grid, categorical=True), max(grid.shape)).valid
    rasters = []
    planes = (ground + _filled(heights), ground, heights)
    for plane, path in zip(planes, [None] * 3 if out is None else relief_paths(out), strict=True):
        with RasterOutput(path, grid, np.float32, nodata=np.nan) as output:
            output.write(grid.whole, np.where(is_pictured, plane.round(2), np.nan))
        rasters.append(output.raster())
    return Relief(*rasters)


def _filled(heights: np.ndarray) -> np.ndarray:
    """Small gaps, as between the branches of a wood, take the heights around them."""
    return np.nan_to_num(fillnodata(heights.copy(), np.isfinite(heights), _GAP_CELLS))


def bare_ground(surface: np.ndarray, cell_m: float) -> np.ndarray:
    """By a progressive morphological filter (Zhang and others, 2003). The surface has NaN where it is unknown."""
    is_ground = np.isfinite(surface)
    # A false match below the ground would pull all around it down. Only wide, even pieces are trusted.
    steps = np.where(is_ground, (surface - np.nanmin(surface)) / _NOISE_M * 8 + 16, 0).clip(0, 32000).astype(np.int16)
    cv2.filterSpeckles(steps, 0, round(_LEAST_GROUND_M2 / cell_m**2), 8)
    is_ground &= (steps > 0) | ~steps.any()
    opened = fill_gaps(surface[None].copy(), is_ground)[0]
    for before_m, width_m in zip((0, *_WIDTHS_M), _WIDTHS_M, strict=False):
        lower = _filtered(opened, cv2.MORPH_OPEN, width_m / cell_m)
        rise_m = min(_NOISE_M + _STEEPEST * (width_m - before_m) / 2, _LOWEST_ROOF_M)
        is_ground &= opened - lower <= rise_m
        opened = lower
    filled = fillnodata(np.where(is_ground, surface, opened), is_ground, max(surface.shape))
    # Filling leaves streaks, which would steer runoff.
    smooth = cv2.blur(cv2.blur(filled, (_GAP_CELLS + 1,) * 2), (_GAP_CELLS + 1,) * 2)
    return cv2.GaussianBlur(np.where(is_ground, filled, smooth), (0, 0), 2)


def _filtered(plane: np.ndarray, way: int, cells: float) -> np.ndarray:
    return cv2.morphologyEx(plane, way, np.ones((2 * round(cells / 2) + 1,) * 2, np.uint8))
