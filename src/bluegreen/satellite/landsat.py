"""Landsat products, from their MTL file."""

import datetime
import re

from bluegreen.errors import InputError, listing
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import open_raster
from bluegreen.satellite.package import Member, matching
from bluegreen.satellite.product import Product, per_radiance, sunlight
from bluegreen.satellite.sensors import BANDS, LANDSAT

METADATA = r".*_MTL\.txt"
TEMPERATURE = "surface_c"
ST_KELVIN = (0.00341802, 149.0)  # the gain and offset of Collection 2's stored temperatures
ZERO_C = 273.15  # kelvin


def read_landsat(metadata: Member, files: list[Member], thermal: bool = False) -> Product:
    # A Level-2 file states its own values first, and then repeats the keys for the Level-1 product that it came from.
    keys = dict(reversed(re.findall(r'(\w+) = "?([^"\r\n]*)', metadata.content().decode("latin-1"))))
    try:
        read = _temperature if thermal else _product
        return read(keys, metadata, [file for file in files if file.folder == metadata.folder])
    except InputError:
        raise
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{metadata} is not whole Landsat metadata ({error} is missing or wrong). Download it again."
        ) from error


def _product(keys: dict[str, str], metadata: Member, files: list[Member]) -> Product:
    if keys["SPACECRAFT_ID"] not in LANDSAT or keys["SENSOR_ID"] == "MSS":
        raise InputError(f"{metadata} is from {keys['SPACECRAFT_ID']} {keys['SENSOR_ID']}. Use TM, ETM+ or OLI.")
    sensor = LANDSAT[keys["SPACECRAFT_ID"]]
    date = datetime.date.fromisoformat(keys["DATE_ACQUIRED"])
    is_surface = keys.get("PROCESSING_LEVEL", "").startswith("L2")
    sun = 1.0 if is_surface else sunlight(float(keys["SUN_ELEVATION"]), str(metadata))
    wanted = [keys[f"FILE_NAME_BAND_{number}"] for number in sensor.band_ids]
    bands = {}
    for index, (band, number) in enumerate(zip(BANDS, sensor.band_ids, strict=True)):
        for file in matching(re.escape(wanted[index]), files)[:1]:
            if f"REFLECTANCE_MULT_BAND_{number}" in keys or not sensor.irradiance:
                kind = "REFLECTANCE"
                factor = 1 / sun
            else:
                kind = "RADIANCE"
                factor = per_radiance(sensor.irradiance[index], date) / sun
            bands[band] = (
                file.raster(),
                *(factor * float(keys[f"{kind}_{part}_BAND_{number}"]) for part in ("MULT", "ADD")),
            )
    if not bands:
        raise InputError(f"{metadata} has no band files beside it. Looked for {listing(wanted)}.")
    rasters, gains, offsets = zip(*bands.values(), strict=True)
    stored = open_raster(rasters, bands=list(bands))
    return Product(_name(metadata), date, stored, gains, offsets, is_surface, _quality(keys, files))


def _temperature(keys: dict[str, str], metadata: Member, files: list[Member]) -> Product:
    """Level 1 has only brightness temperature, which the air and the ground's emissivity lower by degrees."""
    band = next((band for band in ("ST_B10", "ST_B6") if f"FILE_NAME_BAND_{band}" in keys), None)
    if band is None:
        raise InputError(f"{metadata} has no surface temperature. Download its Collection 2 Level-2 product (L2SP).")
    wanted = keys[f"FILE_NAME_BAND_{band}"]
    if not (found := matching(re.escape(wanted), files)):
        raise InputError(f"{metadata} has no thermal band beside it. Download {wanted} too.")
    gain, offset = (float(keys[f"TEMPERATURE_{part}_BAND_{band}"]) for part in ("MULT", "ADD"))
    date = datetime.date.fromisoformat(keys["DATE_ACQUIRED"])
    stored = open_raster(found[0].raster(), bands=[TEMPERATURE])
    return Product(_name(metadata), date, stored, (gain,), (offset - ZERO_C,), True, _quality(keys, files))


def _name(metadata: Member) -> str:
    return metadata.name[: -len("_MTL.txt")]


def _quality(keys: dict[str, str], files: list[Member]) -> tuple[str, Raster] | None:
    layers = (("QA_PIXEL", "FILE_NAME_QUALITY_L1_PIXEL"), ("BQA", "FILE_NAME_BAND_QUALITY"))
    found = ((kind, file.raster()) for kind, key in layers for file in matching(re.escape(keys.get(key, "")), files))
    return next(found, None)
