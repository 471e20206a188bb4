"""One grid and one piece of ground for all the years of a series, so that a smaller map is never a loss."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from rasterio.windows import Window

from bluegreen.errors import InputError, listing
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import M2_PER_HA, cell_sizes
from bluegreen.geo.margins import Overview, Region, Zone, corners
from bluegreen.geo.raster import Masked, Pixels, Raster
from bluegreen.geo.tiles import tiles, within
from bluegreen.notes import collect_notes, notify
from bluegreen.workers import SERIAL, Workers

Label = TypeVar("Label")
Coverage = Callable[[Window], np.ndarray]
_TILE = 1024  # cells a side
_SAME_SIZE = 0.95  # cells within this ratio of the coarsest are as coarse


@dataclass(frozen=True)
class Footprint:
    """The ground that every year covers, kept as packed bits for the tiles where the years differ."""

    packed: dict[Window, bytes]
    area_ha: float

    @classmethod
    def of(cls, grid: Grid, years: Sequence[Coverage], workers: Workers = SERIAL) -> "Footprint":
        with collect_notes():
            row_ha = cell_sizes(grid).area_m2 / M2_PER_HA
        windows = [tile.window for tile in tiles(grid, _TILE)]
        packed = {}
        area_ha = 0.0
        for window, (bits, counts) in zip(windows, workers.map(partial(_shared, years), windows), strict=True):
            area_ha += row_ha[window.toslices()[0]] @ counts
            if bits is not None:
                packed[window] = bits
        return cls(packed, area_ha)

    def over(self, window: Window) -> np.ndarray:
        covered = np.ones((window.height, window.width), bool)
        (top, bottom), (left, right) = window.toranges()
        for tile, bits in self.packed.items():
            if top - tile.height < tile.row_off < bottom and left - tile.width < tile.col_off < right:
                cells = np.unpackbits(np.frombuffer(zlib.decompress(bits), np.uint8), count=tile.height * tile.width)
                part = window.intersection(tile)
                covered[within(part, window)] = cells.reshape(tile.height, tile.width)[within(part, tile)]
        return covered


class OnFootprint(Masked):
    def __init__(self, source: Raster, footprint: Footprint) -> None:
        super().__init__(source)
        self._footprint = footprint

    def _read_inside(self, window: Window) -> Pixels:
        values, valid = self._source.read(window)
        return Pixels(values, valid & self._footprint.over(window))


def coarsest_grid(rasters: Mapping[Label, Raster]) -> Grid:
    """Patch metrics compare only at one cell size."""
    with collect_notes():
        cell_m = {label: cell_sizes(raster.grid, raster.name).typical_m for label, raster in rasters.items()}
    label = next(label for label in rasters if cell_m[label] > _SAME_SIZE * max(cell_m.values()))
    grid = rasters[label].grid
    if resampled := [other for other, raster in rasters.items() if grid.offset_in(raster.grid) is None]:
        notify(
            "inputs",
            "The rasters of {years} were resampled to the grid of {year}.",
            years=listing(resampled),
            year=str(label),
        )
    return grid


def on_common_ground(maps: Mapping[Label, Raster], workers: Workers = SERIAL) -> dict[Label, Raster]:
    """Maps on the coarsest of their grids, each with only the cells that all of them have."""
    if len(maps) == 1:
        return dict(maps)
    grid = coarsest_grid(maps)
    for raster in maps.values():
        window = grid.window_under(raster.grid)
        grid = grid if window is None or window == grid.whole else grid.crop(window)
    aligned = {label: raster.on(grid, categorical=True) for label, raster in maps.items()}
    footprint = Footprint.of(grid, [partial(_has_data, raster) for raster in aligned.values()], workers)
    is_cropped = any(raster.grid.window_under(grid, margin=1) != raster.grid.whole for raster in maps.values())
    _announce(footprint, list(maps.values()), is_cropped)
    return {label: OnFootprint(raster, footprint) if footprint.packed else raster for label, raster in aligned.items()}


def common_ground_of_images(images: Sequence[Raster]) -> Footprint | None:
    """For images on one grid. A cloud is bridged from other years, so only ground beyond an edge is lost."""
    edged = [(image, zone) for image in images if len(images) > 1 and (zone := _beyond_edge(image))]
    if not edged:
        return None
    years: list[Coverage] = [partial(_is_imaged, image, zone) for image, zone in edged]
    footprint = Footprint.of(images[0].grid, years + [_everywhere] * (len(edged) < len(images)))
    _announce(footprint, images, False)
    return footprint


def _beyond_edge(image: Raster) -> Zone | None:
    """Gaps that reach two corners are a collar or the end of a swath, where a cloud seldom takes more than one."""
    if corners(image).valid.sum() > 2:
        return None
    overview = Overview.of(image)
    return overview.zone(Region(~overview.pixels.valid).at_corners)


def _has_data(raster: Raster, window: Window) -> np.ndarray:
    return raster.read(window).valid


def _is_imaged(image: Raster, beyond: Zone, window: Window) -> np.ndarray:
    return image.read(window).valid | ~beyond.over(window)


def _everywhere(window: Window) -> np.ndarray:
    return np.ones((window.height, window.width), bool)


def _shared(years: Sequence[Coverage], window: Window) -> tuple[bytes | None, np.ndarray]:
    """The cells that all years have, or None if all have the same, and their number in each row."""
    common = years[0](window)
    differs = False
    for covers in years[1:]:
        own = covers(window)
        differs |= not np.array_equal(own, common)
        common &= own
    return zlib.compress(np.packbits(common).tobytes(), 1) if differs else None, np.count_nonzero(common, axis=1)


def _announce(footprint: Footprint, rasters: Sequence[Raster], is_cropped: bool) -> None:
    if footprint.area_ha == 0:
        names = listing((raster.name for raster in rasters), 4)
        raise InputError(f"No ground has data in all of {names}. Check their places and their nodata values.")
    if footprint.packed or is_cropped:
        notify(
            "inputs",
            "The years do not cover the same ground. All are measured on the {area:,.1f} ha that they share.",
            area=float(footprint.area_ha),
        )
