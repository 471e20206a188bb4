"""Any other image, such as GF-1's, whose calibration the user states."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.warp import calculate_default_transform, reproject
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.geo.grid import Grid, utm_zone
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.reading import open_image
from bluegreen.geo.sampling import sample_values
from bluegreen.notes import notify
from bluegreen.satellite.product import MOST_REFLECTANCE, Product, per_radiance, sunlight


@dataclass(frozen=True)
class Calibration:
    """How to turn an image without metadata into reflectance.

    A value x its gain + its offset is radiance if `irradiance` is given, and otherwise reflectance. One number serves
    all bands.

    Attributes:
        bands: The bands' names in order, such as blue, green, red and nir. Empty keeps the names in the file.
        gains: Each band's gain. Empty means 1, and needs an image of floats.
        offsets: Each band's offset. Empty means 0.
        irradiance: Each band's solar irradiance (ESUN) in W/m2/um. It needs `sun_elevation` and `date`.
        sun_elevation: The sun's elevation in degrees, for values at the top of the atmosphere. None means that they are
            at the surface.
        date: The day that the image was taken. None leaves it unknown.
        terrain: A raster of heights, for an image with RPCs. None uses no such raster.
    """

    bands: Sequence[str] = ()
    gains: Sequence[float] = ()
    offsets: Sequence[float] = ()
    irradiance: Sequence[float] = ()  # W/m2/um
    sun_elevation: float | None = None  # degrees
    date: datetime.date | None = None
    terrain: Path | None = None  # heights, for an image with RPCs


def read_stated(paths: Sequence[Path], stated: Calibration) -> Product:
    stored = open_image([_placed(path, stated.terrain) for path in paths], bands=stated.bands)
    if not all(stored.bands) or not (stated.gains or stored.dtype.kind == "f"):
        raise InputError(
            f"{stored.name} comes with no product metadata. Name its product's folder or archive instead, or state its "
            "--bands and --gains (and for Level 1, --irradiance, --sun-elevation and --date)."
        )

    if not stated.gains and not stated.irradiance and (middle := np.median(sample_values(stored))) > MOST_REFLECTANCE:
        raise InputError(f"{stored.name} has values around {middle:,.0f}, which are no reflectance. State its --gains.")

    def each(name: str, default: float) -> np.ndarray:
        if len(numbers := getattr(stated, name) or [default]) not in (1, len(stored.bands)):
            raise InputError(
                f"{stored.name} has {len(stored.bands)} bands, but {len(numbers)} {name} were given. Give one for each."
            )
        return np.broadcast_to(numbers, len(stored.bands))

    factor = 1.0 if stated.sun_elevation is None else 1 / sunlight(stated.sun_elevation, stored.name)
    if stated.irradiance:
        if stated.date is None or stated.sun_elevation is None or min(stated.irradiance) <= 0:
            raise InputError("Radiance needs --date, --sun-elevation and an irradiance above 0. Give all three.")
        factor = factor * per_radiance(1.0, stated.date) / each("irradiance", 1)
    gains = tuple(each("gains", 1) * factor)
    offsets = tuple(each("offsets", 0) * factor)
    return Product(stored.name, stated.date, stored, gains, offsets, stated.sun_elevation is None, None)


def _placed(path: Path, terrain: Path | None) -> Raster:
    raster = FileRaster(path)
    with rasterio.open(path) as dataset:
        return raster if dataset.rpcs is None or raster.grid.crs else Rectified(raster, dataset.rpcs, terrain)


class Rectified(Raster):
    """An image on its UTM grid, placed by its rational polynomial coefficients."""

    def __init__(self, source: FileRaster, rpcs: rasterio.rpc.RPC, terrain: Path | None) -> None:
        self._path = source.path
        self._rpcs = rpcs.to_gdal()
        self._options = (
            {"RPC_DEM": str(FileRaster(terrain).path), "RPC_DEM_MISSING_VALUE": rpcs.height_off}
            if terrain
            else {"RPC_HEIGHT": rpcs.height_off}
        )
        if terrain is None:
            notify(
                "inputs",
                "{source} is placed as if the ground were level at {height:.0f} m. In hills, give --terrain.",
                source=source.name,
                height=rpcs.height_off,
            )
        crs = utm_zone(rpcs.long_off, rpcs.lat_off)
        height, width = source.grid.shape
        transform, width, height = calculate_default_transform(
            "EPSG:4326", crs, width, height, rpcs=rpcs, **self._options
        )
        self.name = source.name
        self.grid = Grid(width, height, transform, crs)
        self.bands = source.bands
        self.dtype = source.dtype

    def _read_inside(self, window: Window) -> Pixels:
        values = self._blank(window).values
        target = self.grid.crop(window)
        with rasterio.open(self._path) as dataset:
            bands = rasterio.band(dataset, list(range(1, len(values) + 1)))
            reproject(
                bands,
                values,
                rpcs=self._rpcs,
                src_crs="EPSG:4326",
                src_nodata=0,
                dst_transform=target.transform,
                dst_crs=target.crs,
                resampling=Resampling.bilinear,
                **self._options,
            )
        return Pixels(values, values.min(axis=0) != 0)
