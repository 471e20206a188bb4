"""A thermal scene, as degrees Celsius on the grains of a map."""

import os
from pathlib import Path

import numpy as np

from bluegreen.errors import InputError
from bluegreen.geo.graining import Graining
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.notes import notify
from bluegreen.satellite.landsat import ST_KELVIN, ZERO_C
from bluegreen.satellite.product_files import find_temperatures, is_product
from bluegreen.satellite.scene import Scene

_PLAUSIBLE_C = (-5, 70)  # of a scene's median
_SUMMER_C = 20
_CLOUD_C = 20  # below the median, which no ground is in summer


def read_thermal(source: RasterLike, graining: Graining) -> np.ndarray:
    """NaN where it has no value. Kelvin and Landsat's stored numbers are told by their size."""
    scene = _opened(source)
    if len(scene.bands) != 1:
        raise InputError(
            f"{scene.name} has {len(scene.bands)} bands. Give one of surface temperature, as from prepare --thermal."
        )
    (values,), valid = scene.on(graining.grid).read()
    # Clipped scenes are often filled with an undeclared 0.
    valid &= values != 0
    if not valid.any():
        raise InputError(f"{scene.name} has no clear cell on the map. Check its place, or take another date.")
    degrees = np.where(valid, values, np.nan).astype(np.float32)
    stored = float(np.median(degrees[valid]))
    if stored > 1000:
        gain, offset = ST_KELVIN
        degrees = degrees * gain + offset
    if stored > 200:
        degrees -= ZERO_C
    median = float(np.median(degrees[valid]))
    if not _PLAUSIBLE_C[0] < median < _PLAUSIBLE_C[1]:
        raise InputError(
            f"{scene.name} has values around {stored:,.0f}, which are no surface temperature. Give degrees Celsius, "
            "kelvin, or the ST band of a Landsat Collection 2 Level-2 product."
        )
    if median < _SUMMER_C:
        notify("services", "The thermal scene is at about {median:.0f} °C, and may not show summer.", median=median)
    return np.where(degrees > median - _CLOUD_C, degrees, np.nan)


def _opened(source: RasterLike) -> Raster:
    if not (isinstance(source, str | os.PathLike) and is_product(Path(source))):
        return open_raster(source)
    products = find_temperatures(Path(source))
    if len(products) > 1:
        raise InputError(f"{source} holds {len(products)} scenes. Name one, or merge them with prepare --thermal.")
    return Scene(products[0])
