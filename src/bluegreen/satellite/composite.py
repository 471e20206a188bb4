"""Scenes to one file: each cell is the median of its clear views."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from rasterio.windows import intersect

from bluegreen.compiled import kernel
from bluegreen.errors import InputError, listing
from bluegreen.files import PathLike
from bluegreen.geo.grid import Grid
from bluegreen.geo.inside import inside
from bluegreen.geo.raster import BandChoice, Raster
from bluegreen.geo.raster_file import MAX_CELLS, MAX_SIDE
from bluegreen.geo.tiles import BLOCK, Tile, tiles
from bluegreen.geo.writing import RasterOutput
from bluegreen.notes import notify
from bluegreen.outputs.writer import discard
from bluegreen.satellite import seasons
from bluegreen.satellite.landsat import TEMPERATURE
from bluegreen.workers import Workers

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    import shapely

MAX_SCENES = 250
# The scale and offset of what is stored. The first holds Sentinel-2's steps exactly, from Landsat's lowest value to 3.
_REFLECTANCE = (5e-5, -0.2)
_CELSIUS = (0.004, -130.0)


@dataclass(frozen=True)
class Prepared:
    image: Raster
    views: Raster | None  # of several scenes: how many saw each cell clear
    scenes: list[str]
    clear_share: float  # of the boundary, or else of the whole grid


def views_path(image: PathLike) -> Path:
    return Path(image).with_stem(f"{Path(image).stem}_views")


def common_grid(scenes: Sequence[Raster]) -> Grid:
    boxes = np.array([scene.grid.bounds_in(scenes[0].grid.crs) for scene in scenes])
    grid = scenes[0].grid.spanning((*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)))
    if (
        grid.width * grid.height > min(MAX_CELLS, 100 * sum(s.grid.width * s.grid.height for s in scenes))
        or max(grid.shape) > MAX_SIDE
    ):
        raise InputError(
            f"{listing((scene.name for scene in scenes), 3)} lie far apart. Give scenes of one area, or a boundary."
        )
    return grid if len(scenes) > 1 else scenes[0].grid


def write_composite(
    scenes: Sequence[Raster],
    grid: Grid,
    boundary: "shapely.Geometry | None",
    out: PathLike | None,
    workers: Workers,
    cropped_out: Path | None = None,
) -> Prepared:
    """`cropped_out` gets the ground that was seen both green and bare, if there are scenes and bands for that."""
    names = [scene.name for scene in scenes]
    bands = [band for band in scenes[0].bands if all(band in scene.bands for scene in scenes)]
    views = [
        BandChoice(scene, map(scene.bands.index, bands), bands) for scene in scenes if scene.grid.window_under(grid)
    ]
    if not bands or not 0 < len(views) <= MAX_SCENES:
        raise InputError(
            f"{listing(names, 3)}: from 1 to {MAX_SCENES} scenes must cover the area and share a band. Check them."
        )
    # Whole cells are taken as they are, so that no value is mixed with a cloud's.
    placed = [(view.on(grid, categorical=True), grid.window_under(view.grid)) for view in views]
    finds_crops = cropped_out is not None and len(views) > 1 and seasons.shows_crops(bands)
    task = partial(_median_tile, placed, boundary, finds_crops)
    todo = tiles(grid, _tile_side(len(views)))
    clear = 0
    wanted = 0
    with ExitStack() as files:
        image = files.enter_context(
            RasterOutput(out, grid, np.uint16, nodata=0, bands=bands, scaling=_scaling(bands), threads=workers.count)
        )
        counts = (
            files.enter_context(RasterOutput(out and views_path(out), grid, np.uint8, nodata=None))
            if len(views) > 1
            else None
        )
        if finds_crops:
            fields = files.enter_context(RasterOutput(cropped_out, grid, np.uint8, nodata=seasons.UNKNOWN))
        for tile, (values, seen, cropped, tally) in zip(todo, workers.map(task, todo, "Preparing"), strict=True):
            image.write(tile.window, values)
            if counts:
                counts.write(tile.window, seen)
            if cropped is not None:
                fields.write(tile.window, cropped)
            clear = clear + tally[0]
            wanted = wanted + tally[1]
        if clear == 0:
            raise InputError(f"{listing(names, 3)}: no cell of the area is clear. Add scenes of other dates.")
    if out is not None and counts is None:
        discard(views_path(out))
    if boundary is not None and clear < 0.99 * wanted:
        notify(
            "inputs",
            "Only {share:.0%} of the area is seen clear in {names}.",
            share=clear / wanted,
            names=listing(names, 3),
        )
    return Prepared(image.raster(), counts.raster() if counts else None, names, clear / wanted)


def _median_tile(
    views: list[tuple[Raster, Any]], boundary: "shapely.Geometry | None", finds_crops: bool, tile: Tile
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, tuple[int, int]]:
    first = views[0][0]
    read = [view.read(tile.window) for view, extent in views if extent and intersect(extent, tile.window)]
    stored = np.empty((len(read), len(first.bands), tile.window.height, tile.window.width), np.uint16)
    for (values, valid), own in zip(read, stored, strict=True):
        _store(values, valid, *_scaling(first.bands), own)
    seen = np.count_nonzero(stored[:, 0], axis=0).astype(np.uint8)
    counted = seen if boundary is None else seen[inside(boundary, first.grid.crop(tile.window))]
    medians = stored[0] if len(read) == 1 else _medians(stored)
    cropped = seasons.cropped(read, first.bands, seen.shape) if finds_crops else None
    return medians, seen, cropped, (int(np.count_nonzero(counted)), counted.size)


def _scaling(bands: Sequence[str]) -> tuple[float, float]:
    return _CELSIUS if TEMPERATURE in bands else _REFLECTANCE


@kernel
def _store(values: np.ndarray, valid: np.ndarray, scale: float, offset: float, out: np.ndarray) -> None:
    steps = np.float32(1 / scale)
    zero = np.float32(0.5 - offset / scale)
    for band in range(len(values)):
        for row in range(values.shape[1]):
            for column in range(values.shape[2]):
                level = min(max(values[band, row, column] * steps + zero, np.float32(1)), np.float32(65535))
                out[band, row, column] = np.uint16(np.int32(level)) if valid[row, column] else np.uint16(0)


@kernel
def _medians(stored: np.ndarray) -> np.ndarray:
    """Of the values above 0. Views are few, so each cell's are sorted by insertion."""
    medians = np.zeros(stored.shape[1:], np.uint16)
    ordered = np.empty(len(stored), np.int64)
    for band, row, column in np.ndindex(medians.shape):
        count = 0
        for view in range(len(stored)):
            value = stored[view, band, row, column]
            position = count
            if value:
                while position and ordered[position - 1] > value:
                    ordered[position] = ordered[position - 1]
                    position -= 1
                ordered[position] = value
                count = count + 1
        if count:
            medians[band, row, column] = (ordered[(count - 1) // 2] + ordered[count // 2] + 1) // 2
    return medians


def _tile_side(scene_count: int) -> int:
    """A worker holds its tile of every scene."""
    if scene_count < 3:
        return 4 * BLOCK
    return 2 * BLOCK if scene_count < 20 else BLOCK
