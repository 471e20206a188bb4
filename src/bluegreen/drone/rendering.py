"""The mosaic at full size, tile by tile."""

from functools import lru_cache, partial

import cv2
import numpy as np
from rasterio.windows import Window, intersect

from bluegreen.drone.balance import Correction
from bluegreen.drone.photos import Photo
from bluegreen.drone.seams import THUMBNAIL, Piece, cut_pieces
from bluegreen.drone.surface import Surface
from bluegreen.drone.views import View, footprint, rectified
from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.geo.grid import Grid, north_up
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.tiles import Tile, grown, tiles, within
from bluegreen.geo.writing import RasterOutput
from bluegreen.workers import Workers

MAX_CELLS = 2 * 10**10
_MOST_SPARSE = 25  # cells of the mosaic for each pixel of the photos
_TILE = 2048  # cells a side, which bounds a worker's memory


def render(
    views: list[View],
    surface: Surface,
    crs: object,
    cell_m: float | None,
    lossless: bool,
    out: PathLike | None,
    workers: Workers,
) -> Raster:
    native_m, side = np.median([(view.cell_m(surface), max(view.photo.size)) for view in views], axis=0)
    cell_m = cell_m or float(f"{native_m:.2g}")
    boxes = np.array([footprint(view, surface) for view in views])
    low = boxes[:, :2].min(axis=0)
    high = boxes[:, 2:].max(axis=0)
    area = np.prod(high - low)
    pixels = sum(np.prod(view.photo.size) for view in views)
    if not (cell_m > 0 and area <= min(MAX_CELLS * cell_m**2, _MOST_SPARSE * pixels * min(cell_m, native_m) ** 2)):
        width, height = high - low
        raise InputError(
            f"The mosaic would be {width:,.0f} x {height:,.0f} m at {cell_m:.3g} m a cell, far more than its "
            "photos can fill. Check their positions and the resolution."
        )
    factor = max(round(native_m * side / THUMBNAIL / cell_m), 1)
    small = north_up((*low, *high), factor * cell_m, crs)
    grid = Grid(small.width * factor, small.height * factor, small.transform @ small.transform.scale(1 / factor), crs)
    pieces = cut_pieces(views, surface, small, workers)
    todo = tiles(grid, _TILE)
    tasks = [
        (tile, [piece for piece in pieces if intersect(_scaled(piece.window, factor), tile.window)]) for tile in todo
    ]
    longest = float(side * native_m / cell_m) if cell_m > 1.5 * native_m else None
    compression = (
        {"compress": "deflate", "level": 1, "predictor": "yes"} if lossless else {"compress": "jpeg", "quality": 92}
    )
    options = {
        "driver": "COG",
        "bigtiff": "if_safer",
        "resampling": "average",
        "num_threads": workers.count,
        **compression,
    }
    try:
        with RasterOutput(
            out, grid, np.uint8, nodata=None, bands=("red", "green", "blue"), masking="mask", copy_as=options
        ) as output:
            for tile, found in zip(
                todo,
                workers.map(partial(_render_tile, surface, grid, factor, longest), tasks, "Rendering"),
                strict=True,
            ):
                output.write(tile.window, *found)
    finally:
        _decoded.cache_clear()
    return output.raster()


def _scaled(window: Window, factor: int) -> Window:
    return Window(*(factor * value for value in window.flatten()))


@lru_cache(maxsize=16)
def _decoded(photo: Photo, correction: Correction, longest: float | None) -> np.ndarray:
    return correction.apply(photo.pixels(longest))


def _render_tile(
    surface: Surface, grid: Grid, factor: int, longest: float | None, task: tuple[Tile, list[Piece]]
) -> Pixels:
    tile, pieces = task
    sums = np.zeros((tile.window.height, tile.window.width, 3), np.float32)
    totals = np.zeros((tile.window.height, tile.window.width), np.float32)
    for piece in pieces:
        left, top, width, height = cv2.boundingRect((piece.weight > 0).view(np.uint8))
        held = _scaled(Window(piece.window.col_off + left, piece.window.row_off + top, width, height), factor)
        if not intersect(held, tile.window):
            continue
        window = held.intersection(tile.window)
        colours, inward = rectified(
            piece.view, _decoded(piece.view.photo, piece.view.correction, longest), surface, grid.crop(window)
        )
        weight, tint = (_enlarged(values, piece.window, factor, window) for values in (piece.weight, piece.tint))
        weight *= inward > 0
        tint += colours
        tint *= weight[..., None]
        sums[within(window, tile.window)] += tint
        totals[within(window, tile.window)] += weight
    sums /= np.maximum(totals, 1e-6)[..., None]
    return Pixels(cv2.convertScaleAbs(np.maximum(sums, 0, out=sums)).transpose(2, 0, 1), totals > 1e-6)


def _enlarged(values: np.ndarray, small: Window, factor: int, window: Window) -> np.ndarray:
    """Values on a window of the small grid, interpolated onto a window of the full one."""
    cells = Window(
        window.col_off // factor, window.row_off // factor, window.width // factor + 1, window.height // factor + 1
    )
    near = grown(cells, 2).intersection(small)
    return cv2.resize(values[within(near, small)], None, fx=factor, fy=factor)[within(window, _scaled(near, factor))]
