"""InVEST's urban cooling model, as its program computes it. That differs from its guide."""

from dataclasses import dataclass

import cv2
import numpy as np
from rasterio.windows import Window

from bluegreen.errors import InputError, require_used
from bluegreen.geo.graining import Graining
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.services.land import Land
from bluegreen.services.surface_heat import HeatField

_GRAIN_M = 10  # maps this coarse are taken cell by cell, as InVEST takes them
_MOST_GRAINS = 25_000_000
_PARK_HA = 2
_KERNEL_REACH = 5  # times its distance
_LONGEST_M = 5000


@dataclass(frozen=True)
class InvestCooling:
    """The settings of InVEST's urban cooling model, which gives air temperature.

    Attributes:
        uhi_max_c: The city's greatest heat island, in degrees.
        reference_c: The air temperature of the countryside. With 0, the result is degrees above it.
        cooling_m: How far green cools, in metres.
        mixing_m: How far the air mixes, in metres.
        night: Use building intensity in place of shade, albedo and evaporation.
        et0: A raster of reference evapotranspiration. None takes it as even.
    """

    uhi_max_c: float
    reference_c: float = 0
    cooling_m: float = 450
    mixing_m: float = 500
    night: bool = False
    et0: RasterLike | None = None

    def __post_init__(self) -> None:
        require_used("et0", self.et0, "the model for the day", not self.night)
        if not (self.uhi_max_c > 0 and 0 < self.cooling_m <= _LONGEST_M and 0 < self.mixing_m <= _LONGEST_M):
            raise InputError(f"Give a heat island above 0, and distances above 0 and up to {_LONGEST_M:,} m.")


def air_temperature(land: Land, settings: InvestCooling) -> HeatField:
    land.require(["green_area", *(["building_intensity"] if settings.night else ["shade", "albedo", "kc"])])
    graining = Graining.of(land.grid, land.sizes, _GRAIN_M, _MOST_GRAINS)
    mapped, green, capacity, green_capacity = _capacities(land, graining, settings)
    distances = _distances(graining, settings.cooling_m, 1)
    disc = (distances <= 1).astype(np.float32)
    green_ha = _mean(green, mapped, disc) * disc.sum() * graining.side_m**2 / M2_PER_HA
    from_parks = _mean(green_capacity, mapped, _decay(graining, settings.cooling_m))
    capacity /= np.maximum(mapped, 1e-9)
    mitigation = np.where((from_parks > capacity) & (green_ha >= _PARK_HA), from_parks, capacity)
    unmixed = (1 - mitigation) * settings.uhi_max_c * mapped
    return HeatField(
        graining, settings.reference_c + _mean(unmixed, mapped, _decay(graining, settings.mixing_m)), mapped
    )


def _capacities(land: Land, graining: Graining, settings: InvestCooling) -> list[np.ndarray]:
    is_green = land.column("green_area")
    fixed = 0.6 * land.column("shade") + 0.2 * land.column("albedo")
    evaporating = 0.2 * land.column("kc")
    if settings.night:
        fixed = 1 - land.column("building_intensity", outside=1)
        evaporating = np.zeros_like(fixed)
    et0 = None if settings.et0 is None else open_raster(settings.et0).on(land.grid)
    most = np.zeros(1)

    def planes(window: Window) -> list[np.ndarray]:
        positions = land.positions(window)
        is_mapped = positions != land.outside
        rates = np.ones(positions.shape, np.float32)
        if et0 is not None:
            (rates,), is_known = et0.read(window)
            if (is_mapped & ~is_known).any():
                raise InputError(f"{et0.name} does not cover the map. Give one that does, or leave it out.")
            rates = np.where(is_known, rates, 0)
        most[0] = max(most[0], rates.max())
        parts = [fixed.take(positions), evaporating.take(positions) * rates]
        green = is_green.take(positions)
        return [is_mapped, green, *parts, *(green * part for part in parts)]

    mapped, green, own, evaporated, green_own, green_evaporated = graining.means(planes)
    scale = np.float32(1 / (most[0] or 1))
    return [mapped, green, own + scale * evaporated, green_own + scale * green_evaporated]


def _distances(graining: Graining, distance_m: float, reach: int) -> np.ndarray:
    """From the middle of a kernel, in units of a distance that is rounded to whole grains."""
    down, across = (max(round(distance_m / side), 1) for side in graining.sides_m)
    rows, columns = (np.arange(-reach * count, reach * count + 1) / count for count in (down, across))
    return np.hypot(rows[:, None], columns).round(12)


def _decay(graining: Graining, distance_m: float) -> np.ndarray:
    distances = _distances(graining, distance_m, _KERNEL_REACH)
    return (np.exp(-distances) * (distances <= _KERNEL_REACH)).astype(np.float32)


def _mean(sums: np.ndarray, mapped: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    total, weight = (cv2.filter2D(plane, -1, kernel, borderType=cv2.BORDER_CONSTANT) for plane in (sums, mapped))
    return total / np.maximum(weight, 1e-3)
