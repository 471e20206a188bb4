"""Squares from which samples are proposed, as the ready model's features describe them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bluegreen.geo.raster import Raster
from bluegreen.geo.sampling import scattered
from bluegreen.landcover.choices import Options, scene_of
from bluegreen.landcover.classify import cell_size_of
from bluegreen.landcover.ready.describer import CHANCES, COMPONENTS, LOOKS, ReadyDescriber
from bluegreen.workers import Jobs, start_workers

_TILES = 6  # spread over the image
_MOST_SQUARES = 30_000
_LEADING = 24  # of the backbone's components, the first of which has a spread of 1
_BY_CLASS = 3.0  # with the next, how the ready classes and colour count beside those
_COLOUR_UNIT = 15.0


def ready_squares(raster: Raster, size: int, options: Options, jobs: Jobs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their corners, their mean features, and how much those vary within."""
    cell_m = cell_size_of(raster)
    parts = []
    with start_workers(jobs) as workers:
        scene = scene_of(raster, ReadyDescriber.fit(raster, cell_m), options, cell_m, workers)
        wanted = scattered(scene.tiles)[:_TILES]
        cells = sum(tile.window.width * tile.window.height for tile in wanted)
        pitch = max(size, int(np.sqrt(cells / _MOST_SQUARES)))
        for tile, found in scene.described(wanted, "Describing the image"):
            squares = sliding_window_view(np.pad(found.labels[tile.inner] + 1, (0, size)), (size,) * 2)
            squares = squares[::pitch, ::pitch] - 1
            is_whole = (squares >= 0).all(axis=(2, 3))
            points = np.hstack(
                [
                    _BY_CLASS * np.sqrt(found.features[:, CHANCES]),
                    found.features[:, COMPONENTS][:, :_LEADING],
                    found.features[:, LOOKS][:, :3] / _COLOUR_UNIT,
                ]
            )
            at_corners = points[squares[is_whole][:, [0, 0, -1, -1], [0, -1, 0, -1]]]
            corners = np.argwhere(is_whole) * pitch + (tile.window.row_off, tile.window.col_off)
            parts.append((corners, at_corners.mean(axis=1), np.linalg.norm(at_corners.std(axis=1), axis=1)))
    corners, points, spread = (np.concatenate(part) for part in zip(*parts, strict=True))
    return corners, points, spread
