"""A product as its metadata describes it."""

import datetime
import math
from dataclasses import dataclass

from bluegreen.errors import InputError
from bluegreen.geo.raster import Raster

MOST_REFLECTANCE = 2.0  # which even bright cloud stays under


@dataclass(frozen=True)
class Product:
    """Reflectance is a stored value x its band's gain + its offset. A stored 0 is fill."""

    name: str
    date: datetime.date | None
    stored: Raster  # with named bands
    gains: tuple[float, ...]
    offsets: tuple[float, ...]
    is_surface: bool  # or else top of atmosphere
    quality: tuple[str, Raster] | None  # a key of `sensors.HIDDEN`, and the layer


def sunlight(elevation: float, source: str) -> float:
    if not 0 < elevation <= 90:
        raise InputError(f"{source}: the sun's elevation is {elevation:g} degrees. Reflectance needs 0 to 90.")
    return math.sin(math.radians(elevation))


def per_radiance(irradiance: float, date: datetime.date) -> float:
    """The reflectance of one unit of radiance under a sun straight above."""
    distance = 1 - 0.01672 * math.cos(math.radians(0.9856 * (date.timetuple().tm_yday - 4)))  # astronomical units
    return math.pi * distance**2 / irradiance
