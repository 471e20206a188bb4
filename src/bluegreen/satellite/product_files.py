"""Which products a user's paths hold."""

import re
from collections.abc import Sequence
from pathlib import Path

from bluegreen.errors import InputError
from bluegreen.files import existing_file
from bluegreen.satellite import landsat, sentinel
from bluegreen.satellite.calibration import Calibration, read_stated
from bluegreen.satellite.items import local_item
from bluegreen.satellite.package import Member, is_archive, matching, members
from bluegreen.satellite.product import Product

_ITEM = r".*\.json"


def is_product(path: Path) -> bool:
    """As against an image that is ready to use."""
    return path.is_dir() or is_archive(path) or is_metadata(path)


def is_metadata(path: Path) -> bool:
    return bool(matching(f"{landsat.METADATA}|{sentinel.METADATA}|{_ITEM}", [Member(path)]))


def describes_product(path: Path) -> bool:
    """A survey may have JSON beside its photos, so that does not count."""
    return bool(matching(f"{landsat.METADATA}|{sentinel.METADATA}", [Member(path)]))


def find_products(paths: Sequence[Path], stated: Calibration) -> list[Product]:
    products = [product for path in paths if is_product(path) for product in _held_by(path)]
    images = [Member(existing_file(path)) for path in paths if not is_product(path)]
    if images and not stated.gains and matching(sentinel.BAND_FILE, images) == images:
        return products + _loose(images)
    if len(images) == len(stated.bands) > 1 and len(images[0].raster().bands) == 1:
        return [*products, read_stated([image.path for image in images], stated)]
    return products + [read_stated([image.path], stated) for image in images]


def find_temperatures(path: Path) -> list[Product]:
    candidates, files = _files_of(path) if is_product(path) else ([], [])
    if not (found := matching(landsat.METADATA, candidates)):
        raise InputError(
            f"{path} holds no *_MTL.txt. For surface temperature, name a Landsat product's folder or archive."
        )
    return [landsat.read_landsat(file, files, thermal=True) for file in found]


def _files_of(path: Path) -> tuple[list[Member], list[Member]]:
    """Those that may describe a product, and those that they may name."""
    if not is_metadata(path):
        files = members(path)
        return files, files
    described = [Member(existing_file(path))]
    is_safe = path.suffix.lower() == ".xml"
    return described, members(path.parent) if is_safe else [Member(each) for each in path.parent.iterdir()]


def _held_by(path: Path) -> list[Product]:
    candidates, files = _files_of(path)
    products = []
    taken: list[str] = []
    for pattern, read in (
        (landsat.METADATA, landsat.read_landsat),
        (sentinel.METADATA, sentinel.read_safe),
        (_ITEM, local_item),
    ):
        # A product's own metadata comes before a STAC item that describes the same files.
        free = [file for file in candidates if not file.folder.startswith(tuple(taken))]
        for file in matching(pattern, free):
            if product := read(file, files):
                products.append(product)
                taken.append(file.folder)
    products += _loose(
        matching(sentinel.BAND_FILE, (file for file in candidates if not file.folder.startswith(tuple(taken))))
    )
    if not products:
        raise InputError(
            f"{path} holds no product. Looked for a Landsat *_MTL.txt, a Sentinel-2 MTD_MSIL1C.xml or MTD_MSIL2A.xml, "
            "a STAC item (.json), and Sentinel-2 band files such as *_B04.jp2."
        )
    return products


def _loose(files: list[Member]) -> list[Product]:
    scenes: dict[tuple[str, str], list[Member]] = {}
    for file in files:
        prefix = re.sub(sentinel.BAND_FILE, r"\1", file.name, flags=re.IGNORECASE)
        if prefix.upper().startswith("HLS.L30"):
            raise InputError(
                f"{file} is a Landsat band of HLS, whose numbers are not Sentinel-2's. Name the files B02 to B07 in "
                "order, with --bands blue,green,red,nir,swir1,swir2 --gains 0.0001."
            )
        if re.match(r"L[COTEM]0?\d", prefix):
            raise InputError(
                f"{file} is a Landsat band, which needs its *_MTL.txt. Put that beside it, and name the folder."
            )
        scenes.setdefault(("" if re.search(r"\d{8}", prefix) else file.folder, prefix), []).append(file)
    return [sentinel.read_loose(own) for (_, prefix), own in scenes.items() if not prefix.startswith("MSK_")]
