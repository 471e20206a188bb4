"""The height of every cell: that at which the photos agree, by semi-global matching (Hirschmüller 2008)."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from rasterio.windows import Window, intersect

from bluegreen.compiled import vector_kernel
from bluegreen.drone.surface import Surface
from bluegreen.drone.views import View, footprint, rectified
from bluegreen.geo.grid import Grid
from bluegreen.geo.tiles import Tile, grown, tiles, within
from bluegreen.workers import Workers

CELLS_A_HEIGHT = 160  # a cell is this much smaller than the flying height
_LEVELS = np.arange(-12, 41) * 2 / CELLS_A_HEIGHT  # tried above the tie points, in flying heights. Each shifts a cell
_TILE = 384
_HALO = 16
_SLOPE_COST = 0.15  # with the next, against 1 for photos that do not agree at all
_STEP_COST = 1.2
_BY_CHANCE = 0.15  # of the correlation of two photos, and less of more
_AGREED = 0.14  # above that. Below it a height is unknown, as on water
_FEWEST_CELLS = 150  # of a piece of even surface. Smaller ones are chance too
Seen = tuple[View, Window]


def surface_heights(views: list[View], surface: Surface, grid: Grid, flying_m: float, workers: Workers) -> np.ndarray:
    """NaN where fewer than two photos see the ground, or where they do not agree."""
    windows = [grid.window_over(footprint(view, surface)) for view in views]
    seen = [(view, grown(window, _HALO)) for view, window in zip(views, windows, strict=True) if window]
    todo = tiles(grid, _TILE, halo=_HALO)
    tasks = [(tile, [each for each in seen if intersect(each[1], tile.padded)]) for tile in todo]
    heights = np.empty(grid.shape, np.float32)
    found = workers.map(partial(_match_tile, surface, grid, flying_m), tasks, "Measuring heights")
    for tile, own in zip(todo, found, strict=True):
        heights[tile.window.toslices()] = own
    return heights


def _match_tile(surface: Surface, grid: Grid, flying_m: float, task: tuple[Tile, list[Seen]]) -> np.ndarray:
    tile, seen = task
    shape = (tile.padded.height, tile.padded.width)
    if len(seen) < 2:
        return np.full(shape, np.nan)[tile.inner]
    textures = [_texture(view, surface, grid) for view, _ in seen]
    agreement = np.empty((*shape, len(_LEVELS)), np.float32)
    for level, rise in enumerate(flying_m * _LEVELS):
        sums, squares, counts = np.zeros((3, *shape), np.float32)
        for (view, window), texture in zip(seen, textures, strict=True):
            window = window.intersection(tile.padded)
            lowered = replace(view, pose=replace(view.pose, centre=view.pose.centre - (0, 0, rise)))
            values, inward = rectified(lowered, texture, surface, grid.crop(window))
            values *= inward > 0
            part = within(window, tile.padded)
            sums[part] += values
            squares[part] += values * values
            counts[part] += inward > 0
        # The mean correlation of all pairs of photos, less what so many reach by chance.
        pairs = np.maximum(counts - 1, 1)
        shared, whole = (cv2.GaussianBlur(each, (0, 0), 1.5) for each in ((sums * sums - squares) / pairs, squares))
        agreement[..., level] = shared / (whole + 0.3) - _BY_CHANCE / pairs
    costs = np.zeros_like(agreement)
    for turned in (lambda volume: volume, lambda volume: volume.transpose(1, 0, 2)):
        _add_paths(turned(agreement), turned(costs))
    best = costs.argmin(axis=2).clip(1, len(_LEVELS) - 2)
    below, at, above = (np.take_along_axis(agreement, best[..., None] + step, 2)[..., 0] for step in (-1, 0, 1))
    levels = best + ((above - below) / np.maximum(2 * (2 * at - above - below), 1e-3)).clip(-0.5, 0.5)
    rises = flying_m * np.interp(cv2.medianBlur(levels.astype(np.float32), 3), np.arange(len(_LEVELS)), _LEVELS)
    matched = np.where(cv2.blur(at, (5, 5)) > _AGREED, best, 0).astype(np.int16)
    cv2.filterSpeckles(matched, 0, _FEWEST_CELLS, 2)
    rows, columns = np.indices(shape) + 0.5
    base = surface.under(np.dstack(grid.crop(tile.padded).coordinates(columns, rows)))[..., 2]
    return np.where(matched > 1, base + rises, np.nan)[tile.inner]


def _texture(view: View, surface: Surface, grid: Grid) -> np.ndarray:
    """The photo at the grid's scale, with light and contrast evened out."""
    pixels = view.photo.pixels(max(view.photo.size) * view.cell_m(surface) / grid.transform.a)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grey -= cv2.GaussianBlur(grey, (0, 0), 2)
    return grey / np.sqrt(cv2.GaussianBlur(grey * grey, (0, 0), 2) + 0.5)


@vector_kernel
def _add_paths(agreement: np.ndarray, costs: np.ndarray) -> None:
    """Along each row, both ways: the least cost of reaching each level, where a change of level costs too."""
    height, width, levels = agreement.shape
    for row, direction in np.ndindex(height, 2):
        before = np.zeros(levels + 2, np.float32)
        before[0] = before[-1] = 1e9
        now = before.copy()
        for step in range(width):
            column = width - 1 - step if direction else step
            least = before.min()
            for level in range(levels):
                sloped = min(before[level], before[level + 2]) + _SLOPE_COST
                reached = min(before[level + 1], sloped, least + _STEP_COST)
                now[level + 1] = reached - least - agreement[row, column, level]
                costs[row, column, level] += now[level + 1]
            before, now = now, before
