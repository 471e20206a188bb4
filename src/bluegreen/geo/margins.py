"""Telling a margin that a file does not declare from a class or a colour, by where it lies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rasterio.windows import Window

from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.tiles import strips

_OVERVIEW_CELLS = 1024  # a side


@dataclass(frozen=True)
class Overview:
    """Evenly spread rows and columns of a raster, with the first and the last among them."""

    rows: np.ndarray
    columns: np.ndarray
    pixels: Pixels

    @classmethod
    def of(cls, raster: Raster) -> "Overview":
        rows, columns = (
            np.linspace(0, size - 1, min(size, _OVERVIEW_CELLS)).round().astype(int) for size in raster.grid.shape
        )
        parts = []
        for strip in strips(raster.grid):
            top = strip.window.row_off
            height = strip.window.height
            own = rows[(rows >= top) & (rows < top + height)] - top
            parts.append([part.take(own, axis=-2).take(columns, axis=-1) for part in raster.read(strip.window)])
        return cls(rows, columns, Pixels(*(np.concatenate(part, axis=-2) for part in zip(*parts, strict=True))))

    def zone(self, cells: np.ndarray, reach: int = 0) -> "Zone":
        """Where these cells of the overview may lie at full size, with `reach` cells to spare."""
        import cv2

        step = max(np.diff(self.rows).max(initial=1), np.diff(self.columns).max(initial=1))
        steps = -(-reach // step) + (step > 1)
        wider = cv2.dilate(cells.view(np.uint8), np.ones((2 * steps + 1,) * 2, np.uint8))
        return Zone(self.rows, self.columns, wider.view(bool))


@dataclass(frozen=True)
class Zone:
    rows: np.ndarray
    columns: np.ndarray
    cells: np.ndarray

    def over(self, window: Window) -> np.ndarray:
        rows, columns = (
            np.searchsorted(known, np.arange(*ends)).clip(max=len(known) - 1)
            for known, ends in zip((self.rows, self.columns), window.toranges(), strict=True)
        )
        return self.cells.take(rows, axis=0).take(columns, axis=1)


def corners(raster: Raster) -> Pixels:
    """The four corner cells. A margin holds at least one, so most rasters need no further look."""
    ends = [raster.read(Window(0, row, raster.grid.width, 1)) for row in (0, raster.grid.height - 1)]
    return Pixels(*(np.concatenate(part, axis=-2)[..., [0, -1]] for part in zip(*ends, strict=True)))


def _rim(cells: np.ndarray) -> np.ndarray:
    return np.concatenate([cells[0], cells[-1], cells[1:-1, 0], cells[1:-1, -1]])


@dataclass(frozen=True)
class Region:
    """The cells of an overview that might be a margin."""

    cells: np.ndarray

    @cached_property
    def _pieces(self) -> tuple[np.ndarray, np.ndarray]:
        import cv2

        _, labels, statistics, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(self.cells).view(np.uint8))
        return labels, statistics[:, cv2.CC_STAT_AREA]

    @cached_property
    def outer(self) -> np.ndarray:
        """Its pieces that reach the raster's rim."""
        labels, _ = self._pieces
        return self.cells & np.isin(labels, _rim(labels))

    @property
    def island_sizes(self) -> np.ndarray:
        labels, sizes = self._pieces
        return np.delete(sizes, np.union1d(_rim(labels), [0]))

    def pieces_over(self, least_cells: float) -> np.ndarray:
        labels, sizes = self._pieces
        return self.cells & (sizes[labels] > least_cells)

    @property
    def at_corners(self) -> np.ndarray:
        """Its pieces that hold a corner of the raster."""
        labels, _ = self._pieces
        return self.cells & np.isin(labels, labels[np.ix_([0, -1], [0, -1])])

    @property
    def rim_share(self) -> float:
        return float(_rim(self.cells).mean())

    @property
    def largest_share(self) -> float:
        """How much of it lies in one piece."""
        _, sizes = self._pieces
        return float(sizes[1:].max(initial=0) / max(sizes[1:].sum(), 1))

    def edge_share(self, classes: np.ndarray) -> float:
        """How many of the edges between classes are its own. A margin has one outline, and a class has many."""

        def edges(cells: np.ndarray) -> int:
            return int((cells[1:] != cells[:-1]).sum() + (cells[:, 1:] != cells[:, :-1]).sum())

        return edges(self.cells) / max(edges(classes), 1)
