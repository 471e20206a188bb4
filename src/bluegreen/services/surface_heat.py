"""Summer surface temperature: each class's own, blurred over the ground around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from rasterio.windows import Window

from bluegreen.geo.graining import Graining
from bluegreen.geo.inside import parts_of
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.repainting import Repainting
from bluegreen.geo.tiles import placed_in
from bluegreen.services.land import Land, Zone

GRAIN_M = 30  # Landsat's
MOST_GRAINS = 4_500_000  # a region of over 63 km a side gets coarser ones, so that memory stays flat
_SPREADS = {60: 0.7, 300: 0.3}  # Gaussians by their deviation in metres: the sensor's own blur, and the neighbourhood
_REACH_M = 3 * max(_SPREADS)
_STEPS = 256  # of a degree. Finer ones would only make the file larger


@dataclass(frozen=True)
class HeatField:
    """Degrees by grain."""

    graining: Graining
    degrees: np.ndarray
    mapped: np.ndarray  # the share of each grain
    built: np.ndarray | None = None  # likewise
    own: np.ndarray | None = None  # the degrees of each grain's classes, before they are spread

    def weights_in(self, zone: Zone, shares: np.ndarray) -> np.ndarray:
        """A plane of shares, with 0 beyond the zone."""
        weights = np.zeros_like(shares)
        for window, is_own in parts_of(zone, self.graining.grid):
            weights[window.toslices()] = shares[window.toslices()] * (True if is_own is None else is_own)
        return weights

    def mean(self, zone: Zone, shares: np.ndarray | None = None) -> float:
        """Over a zone's mapped ground, or over the part of it that `shares` gives."""
        shares = self.mapped if shares is None else shares
        total = weight = 0.0
        for window, is_own in parts_of(zone, self.graining.grid):
            own = shares[window.toslices()] * (True if is_own is None else is_own)
            total += float(np.sum(own * self.degrees[window.toslices()], dtype=float))
            weight += float(own.sum(dtype=float))
        return total / weight if weight else np.nan

    def at(self, xy: np.ndarray) -> np.ndarray:
        """At places in the grid's coordinates."""
        return self.degrees[self.graining.at(*xy.T)]


def graining_of(land: Land, boundary: Zone) -> Graining:
    bounds = None if boundary is None else boundary.bounds
    return Graining.of(land.grid, land.sizes, GRAIN_M, MOST_GRAINS, bounds, _REACH_M)


def means_of(land: Land, graining: Graining, *by_position: np.ndarray) -> list[np.ndarray]:
    """The mapped share of each grain, and then its mean of some values by class."""
    return graining.means(partial(_planes, land, by_position))


def _planes(land: Land, by_position: Sequence[np.ndarray], window: Window) -> list[np.ndarray]:
    positions = land.positions(window)
    return [positions != land.outside, *(values.take(positions) for values in by_position)]


def spread(plane: np.ndarray, graining: Graining) -> np.ndarray:
    """It is linear and symmetric, so it also tells what each grain does to the others."""
    down, across = graining.sides_m
    total = np.zeros_like(plane)
    for deviation, weight in _SPREADS.items():
        size = [2 * min(int(3 * deviation / side) + 1, max(plane.shape)) + 1 for side in (across, down)]
        blurred = cv2.GaussianBlur(plane, size, deviation / across, None, deviation / down, cv2.BORDER_CONSTANT)
        total += weight * blurred
    return total


def mapped_around(mapped: np.ndarray, graining: Graining) -> np.ndarray:
    """What a spread plane is divided by, so that unmapped ground counts as the ground near it."""
    return np.maximum(spread(mapped, graining), 1e-9)


def surface_heat(land: Land, boundary: Zone = None) -> HeatField:
    graining = graining_of(land, boundary)
    return _spread_heat(graining, *means_of(land, graining, *_by_position(land)))


def heat_after(field: HeatField, land: Land, repainting: Repainting) -> HeatField:
    """From the field of the land before."""
    assert field.own is not None and field.built is not None
    planes = partial(_planes, land, _by_position(land))
    means = field.graining.means_after((field.mapped, field.own, field.built), planes, repainting)
    return _spread_heat(field.graining, *means)


def _by_position(land: Land) -> tuple[np.ndarray, np.ndarray]:
    return land.column("surface_c"), land.has_role("built", "roads")


def _spread_heat(graining: Graining, mapped: np.ndarray, own: np.ndarray, built: np.ndarray) -> HeatField:
    return HeatField(graining, spread(own, graining) / mapped_around(mapped, graining), mapped, built, own)


class HeatRaster(Raster):
    """A field on the map's own cells."""

    def __init__(self, field: HeatField, land: Land, band: str) -> None:
        self._field = field
        self._map = land.raster
        self.name = land.raster.name
        self.grid = land.grid.crop(field.graining.window)
        self.bands = (band,)
        self.dtype = np.dtype(np.float32)

    def _read_inside(self, window: Window) -> Pixels:
        graining = self._field.graining
        step = graining.step
        top, left = (max(start // step - 1, 0) for start in (window.row_off, window.col_off))
        rows = slice(top, (window.row_off + window.height) // step + 2)
        columns = slice(left, (window.col_off + window.width) // step + 2)
        fine = cv2.resize(self._field.degrees[rows, columns], None, fx=step, fy=step, interpolation=cv2.INTER_LINEAR)
        own = fine[window.row_off - top * step :, window.col_off - left * step :][: window.height, : window.width]
        return Pixels(np.rint(own * _STEPS)[None] / _STEPS, self._map.read(placed_in(window, graining.window)).valid)
