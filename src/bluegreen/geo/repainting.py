"""A few cells of a map in other classes. What they change is worked out near them, however large the map is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from rasterio.windows import Window

from bluegreen.geo.grid import Grid
from bluegreen.geo.inside import parts_of
from bluegreen.geo.raster import Masked, Pixels, Raster

if TYPE_CHECKING:
    import shapely


@dataclass(frozen=True)
class Repainting:
    """The cells that differ, each once and in the order of their rows."""

    rows: np.ndarray
    columns: np.ndarray
    before: np.ndarray  # their classes
    after: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, rows: np.ndarray, columns: np.ndarray, classes: np.ndarray) -> Repainting:
        """Where a cell is painted twice, the last class stands."""
        _, from_end = np.unique(np.ravel_multi_index((rows, columns), values.shape)[::-1], return_index=True)
        last = len(rows) - 1 - from_end
        painted = cls(rows, columns, values[rows, columns], classes).only(last)
        return painted.only(painted.before != painted.after)

    def only(self, kept: np.ndarray) -> Repainting:
        return Repainting(self.rows[kept], self.columns[kept], self.before[kept], self.after[kept])

    def gains_of(self, classes: Sequence[int]) -> np.ndarray:
        """1 for a cell that joins these classes, and -1 for one that leaves them."""
        return np.isin(self.after, classes).astype(int) - np.isin(self.before, classes)

    def positions_in(self, window: Window) -> np.ndarray:
        first, end = np.searchsorted(self.rows, (window.row_off, window.row_off + window.height))
        columns = self.columns[first:end] - window.col_off
        return first + np.flatnonzero((columns >= 0) & (columns < window.width))

    def in_zone(self, zone: shapely.Geometry | None, grid: Grid) -> Repainting:
        if zone is None:
            return self
        is_kept = np.zeros(len(self.rows), bool)
        for window, is_own in parts_of(zone, grid, lambda window: len(self.positions_in(window)) > 0):
            assert is_own is not None
            near = self.positions_in(window)
            is_kept[near] = is_own[self.rows[near] - window.row_off, self.columns[near] - window.col_off]
        return self.only(is_kept)

    def blocks(self, side: int, over: Window) -> Iterator[Window]:
        """Of the squares that tile a window from its corner, those that hold some of the cells."""
        own = self.only(self.positions_in(over))
        across = over.width // side + 1
        numbers = (own.rows - over.row_off) // side * across + (own.columns - over.col_off) // side
        for number in np.unique(numbers).tolist():
            row, column = divmod(number, across)
            yield Window(over.col_off + column * side, over.row_off + row * side, side, side).intersection(over)


UNCHANGED = Repainting(*np.empty((4, 0), int))


class Repainted(Masked):
    def __init__(self, source: Raster, pixels: Pixels, repainting: Repainting) -> None:
        """`pixels` are all of the source's, which are shared and never changed."""
        super().__init__(source)
        self._pixels = pixels
        self._repainting = repainting
        self.dtype = np.result_type(pixels.values, np.min_scalar_type(repainting.after.max(initial=0)))

    def _read_inside(self, window: Window) -> Pixels:
        values = self._pixels.values[0][window.toslices()].astype(self.dtype)
        own = self._repainting.only(self._repainting.positions_in(window))
        values[own.rows - window.row_off, own.columns - window.col_off] = own.after
        return Pixels(values[None], self._pixels.valid[window.toslices()].copy())
