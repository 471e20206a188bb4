"""Sentinel-2 products, and the offset that their values have carried since processing baseline 04.00."""

import datetime
import re
from xml.etree import ElementTree

import numpy as np

from bluegreen.errors import InputError, listing
from bluegreen.geo.raster import Raster, Stack
from bluegreen.geo.sampling import sample_values
from bluegreen.notes import notify
from bluegreen.satellite.package import Member, matching
from bluegreen.satellite.product import MOST_REFLECTANCE, Product
from bluegreen.satellite.sensors import BANDS, SENTINEL_2

METADATA = r"MTD_MSIL(1C|2A)\.xml"
BAND_FILE = r"(|.*[_.-])(B[01]\d|B8A|SCL)(_[126]0m)?\.(jp2|tiff?)"
OFFSET = -0.1  # of reflectance, since processing baseline 04.00
SCALE = 1e-4  # one over ESA's quantification value
_LEAST_STORED = 0.0255  # what bytes would come to
_OFFSET_SINCE = datetime.date(2022, 1, 25)
_BAND_ORDER = ("B01", "B02", "B03", "B04", "B05", "B06", "B07", "B08", "B8A", "B09", "B10", "B11", "B12")


def read_safe(metadata: Member, files: list[Member]) -> Product:
    own = [file for file in files if file.folder.startswith(metadata.folder)]
    stored = _stack(own, str(metadata))
    name = metadata.folder.rstrip("/").rpartition("/")[2]
    try:
        root = ElementTree.fromstring(metadata.content())
        scale = 1 / float(
            root.findtext(".//BOA_QUANTIFICATION_VALUE") or root.findtext(".//QUANTIFICATION_VALUE") or ""
        )
        date = datetime.date.fromisoformat(root.findtext(".//PRODUCT_START_TIME", "")[:10])
        listed = (*root.iter("BOA_ADD_OFFSET"), *root.iter("RADIO_ADD_OFFSET"))
        by_id = {_BAND_ORDER[int(each.attrib["band_id"])]: scale * float(each.text or "") for each in listed}
    except (ElementTree.ParseError, ValueError, LookupError, ZeroDivisionError) as error:
        raise InputError(f"{metadata} is not whole Sentinel-2 metadata ({error}). Download it again.") from error
    offsets = tuple(by_id.get(SENTINEL_2.band_ids[BANDS.index(band)], 0.0) for band in stored.bands)
    return Product(name, date, stored, (scale,) * len(offsets), offsets, "2A" in metadata.name.upper(), _quality(own))


def read_loose(files: list[Member]) -> Product:
    """Without metadata, the level comes from the files' names, and the offset from their date and values."""
    name = re.sub(r"_?B[018][\dA].*|_?SCL.*", "", files[0].name, flags=re.IGNORECASE) or files[0].folder
    stored = _stack(files, name)
    quality = _quality(files)
    found = re.findall(r"(?<!\d)(20\d\d)-?(0\d|1[0-2])-?([0-2]\d|3[01])(?!\d)", str(files[0]))
    date = datetime.date(*map(int, found[-1])) if found else None
    is_surface = any(re.search("L2A|SCL|_[126]0m", str(file), re.IGNORECASE) for file in files)
    bright = np.percentile(_filled_sample(stored), 95, axis=0).max()
    if stored.dtype.kind == "f" and bright <= MOST_REFLECTANCE:
        count = len(stored.bands)
        return Product(name, date, stored, (1.0,) * count, (0.0,) * count, is_surface, quality)
    if not _LEAST_STORED < bright * SCALE <= MOST_REFLECTANCE:
        raise InputError(
            f"{name} has values up to about {bright:,.0f}, which are not Sentinel-2's 10,000 for full reflectance. "
            "Name the files in order, and state their --bands and --gains."
        )
    # Reprocessed archives carry the offset for earlier dates too. It then shows as a floor under the darkest band.
    is_recent = date is not None and date >= _OFFSET_SINCE
    floor = np.percentile(_filled_sample(stored), 0.1, axis=0).min()
    has_offset = may_hold_offset(stored) and (is_recent or 900 < floor < 1150)
    values = {"source": name, "level": "L2A" if is_surface else "L1C", "offset": -1000 if has_offset else 0}
    notify("inputs", "{source} has no metadata. It is read as {level} with an offset of {offset}.", **values)
    count = len(stored.bands)
    return Product(name, date, stored, (SCALE,) * count, (OFFSET * has_offset,) * count, is_surface, quality)


def may_hold_offset(stored: Raster) -> bool:
    """With the offset still in, hardly any value lies far below 1,000."""
    return bool((_filled_sample(stored) < 900).mean(axis=0).max() < 0.1)


def _filled_sample(stored: Raster) -> np.ndarray:
    sample = sample_values(stored, 50_000)
    return sample[sample.all(axis=1)] if sample.all(axis=1).any() else sample


def _finest(band_id: str, files: list[Member]) -> Member | None:
    found = matching(rf"(?!MSK_)(|.*[_.-]){band_id}(_[126]0m)?\.(jp2|tiff?)", files)
    return min(found, key=lambda file: re.findall(r"_([126]0)m", file.name), default=None)


def _stack(files: list[Member], source: str) -> Raster:
    found = {band: _finest(band_id, files) for band, band_id in zip(BANDS, SENTINEL_2.band_ids, strict=True)}
    rasters = {band: file.raster() for band, file in found.items() if file}
    if not rasters:
        raise InputError(
            f"{source} has no band files with it. Looked for .jp2 or .tif files of {listing(SENTINEL_2.band_ids)}."
        )
    return Stack(list(rasters.values()), list(rasters), nearest=True)


def _quality(files: list[Member]) -> tuple[str, Raster] | None:
    if scene_classes := _finest("SCL", files):
        return "SCL", scene_classes.raster()
    return next((("MSK_CLASSI", file.raster()) for file in matching(r"MSK_CLASSI_B00\.jp2", files)), None)
