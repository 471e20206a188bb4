"""The windows, with halos, that every raster stage works on."""

from dataclasses import dataclass

from rasterio.windows import Window

from bluegreen.geo.grid import Grid

STRIP_CELLS = 4_000_000  # read at once, which bounds a worker's memory
BLOCK = 256  # cells a side of a written file's tiles


@dataclass(frozen=True)
class Tile:
    """`window` is what the tile answers for. `padded` adds the halo, as far as the grid reaches."""

    window: Window
    padded: Window

    @property
    def inner(self) -> tuple[slice, slice]:
        """Where the window lies in an array that was read for `padded`."""
        return within(self.window, self.padded)


def within(window: Window, outer: Window) -> tuple[slice, slice]:
    top = window.row_off - outer.row_off
    left = window.col_off - outer.col_off
    return slice(top, top + window.height), slice(left, left + window.width)


def placed_in(window: Window, outer: Window) -> Window:
    """A window that is counted from another's corner, on the grid of that other."""
    return Window(window.col_off + outer.col_off, window.row_off + outer.row_off, window.width, window.height)


def grown(window: Window, halo: int) -> Window:
    return Window(window.col_off - halo, window.row_off - halo, window.width + 2 * halo, window.height + 2 * halo)


def tiles(grid: Grid, height: int, width: int | None = None, halo: int = 0) -> list[Tile]:
    """Tiles in reading order; square unless a width is given."""
    width = width or height
    windows = (
        Window(left, top, min(width, grid.width - left), min(height, grid.height - top))
        for top in range(0, grid.height, height)
        for left in range(0, grid.width, width)
    )
    return [Tile(window, grown(window, halo).intersection(grid.whole)) for window in windows]


def strips(grid: Grid, rows: int | None = None, halo: int = 0) -> list[Tile]:
    """Tiles as wide as the grid. By default they hold whole blocks of a GeoTIFF, which is then decoded once."""
    return tiles(grid, rows or max(STRIP_CELLS // grid.width // BLOCK, 1) * BLOCK, grid.width, halo)
