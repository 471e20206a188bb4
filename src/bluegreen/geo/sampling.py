"""A fair sample of a raster that may be too large to read whole."""

import numpy as np

from bluegreen.geo.class_values import all_nodata
from bluegreen.geo.grid import Grid
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.tiles import Tile, tiles


def scattered(candidates: list[Tile]) -> list[Tile]:
    """The tiles in an order in which any first few are spread over the whole grid."""
    return [candidates[index] for index in np.argsort(np.arange(len(candidates)) * 0.6180339887 % 1, kind="stable")]


def sample_values(raster: Raster, count: int = 200_000) -> np.ndarray:
    """About `count` valid cells as (cell, band)."""
    wanted = 32
    parts = []
    candidates = scattered(tiles(raster.grid, 512))
    # A file in full-width strips is slow to read out of order.
    for first in range(0, len(candidates), wanted):
        batch = sorted(candidates[first : first + wanted], key=lambda tile: tile.window.row_off)
        step = max(int(np.sqrt(sum(tile.window.width * tile.window.height for tile in batch) / count)), 1)
        for tile in batch:
            values, valid = raster.read(tile.window)
            step_here = step if valid.sum() > 100 * step**2 else 1
            parts += [values[:, ::step_here, ::step_here][:, valid[::step_here, ::step_here]].T] if valid.any() else []
        if len(parts) >= wanted // 2:
            break
    if not parts:
        raise all_nodata(raster)
    return np.concatenate(parts).astype(np.float32)


def preview_grid(grid: Grid, longest: int) -> tuple[Grid, int]:
    """A coarser grid over the same ground, and how many cells across each of its cells is."""
    step = -(-max(grid.shape) // longest)
    return Grid(
        -(-grid.width // step), -(-grid.height // step), grid.transform @ grid.transform.scale(step), grid.crs
    ), step


def preview(raster: Raster, longest: int) -> Pixels:
    """Every so-many-th cell, for the grid that `preview_grid` gives."""
    grid, step = preview_grid(raster.grid, longest)
    values = np.zeros((len(raster.bands), *grid.shape), raster.dtype)
    valid = np.zeros(grid.shape, bool)
    for tile in tiles(raster.grid, step * max(1024 // step, 1)):
        part = raster.read(tile.window)
        kept = part.valid[::step, ::step]
        top = tile.window.row_off // step
        left = tile.window.col_off // step
        rows = slice(top, top + kept.shape[0])
        columns = slice(left, left + kept.shape[1])
        values[:, rows, columns] = part.values[:, ::step, ::step]
        valid[rows, columns] = kept
    return Pixels(values, valid)
