"""Photos: what their tags say, their pixels, and copies that keep the tags."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from bluegreen.errors import InputError, listing
from bluegreen.files import PathLike, as_paths, existing_file
from bluegreen.outputs.checks import check_folder
from bluegreen.outputs.writer import staged

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff")
MAX_PHOTOS = 10_000
PhotosLike = PathLike | Sequence[PathLike]
_QUALITY: dict[str, Any] = {"quality": 95}
_MM_PER_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}


@dataclass(frozen=True)
class Photo:
    path: Path
    size: tuple[int, int]  # width and height as stored; an orientation tag is ignored
    model: str
    focal: float | None  # in widths of the longer side
    position: tuple[float, float] | None  # longitude and latitude
    yaw: float | None
    altitude: float | None  # metres, above whatever the camera counts from

    def pixels(self, longest: float | None = None) -> np.ndarray:
        """RGB bytes. A JPEG is decoded at a half, a quarter or an eighth where `longest` allows."""
        scale = min((longest or np.inf) / max(self.size), 1)
        size = round(self.size[0] * scale), round(self.size[1] * scale)
        with _opened(self.path) as image:
            image.draft("RGB", size)
            pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
        return pixels if pixels.shape[1::-1] == size else cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)

    def save_as(self, path: Path, pixels: np.ndarray) -> None:
        with _opened(self.path) as original, staged(path) as draft:
            tags: dict[str, Any] = {
                name: original.info[name] for name in ("exif", "xmp", "icc_profile") if name in original.info
            }
            image = Image.fromarray(pixels).convert("L" if original.mode == "L" else "RGB")
            tags.setdefault("exif", original.getexif())
            image.save(draft, **tags, **_QUALITY if is_jpeg(path) else {})


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(existing_file(path)) as image:
            yield image
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        if getattr(error, "errno", None):
            raise
        raise InputError(f"{path} cannot be read as a photo ({error}). Copy it again, or take it out.") from error


def is_jpeg(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES[:2]


def photo_paths(sources: PhotosLike) -> list[Path]:
    """A folder stands for the photos in it or, as OpenDroneMap lays them out, in its folder `images`."""
    paths = []
    for source in as_paths(sources):
        folder = source / "images" if (source / "images").is_dir() else source
        found = sorted(folder.iterdir()) if source.is_dir() else [existing_file(source)]
        found = [path for path in found if path.suffix.lower() in PHOTO_SUFFIXES and not path.name.startswith(".")]
        jpegs = list(filter(is_jpeg, found))
        paths += jpegs if len(jpegs) > len(found) / 2 else found  # an earlier mosaic may lie among them
    if not 0 < len(paths) <= MAX_PHOTOS:
        raise InputError(
            f"{sources} holds {len(paths):,} photos. Give 1 to {MAX_PHOTOS:,} of {listing(PHOTO_SUFFIXES)}."
        )
    return paths


def copy_paths(photos: list[Photo], folder: PathLike) -> list[Path]:
    if len({photo.path.name for photo in photos}) < len(photos):
        raise InputError(
            f"Some photos share a name, and would overwrite each other in {folder}. Take one folder at a time."
        )
    originals = [photo.path for photo in photos]
    folder = check_folder(folder, [path.name for path in originals], originals)
    return [folder / path.name for path in originals]


def read_photos(sources: PhotosLike) -> list[Photo]:
    return list(map(read_photo, photo_paths(sources)))


def read_photo(path: Path) -> Photo:
    with _opened(path) as image:
        exif = image.getexif()
        size = image.size
        xmp = image.info.get("xmp", b"")
        lens = exif.get_ifd(IFD.Exif)
        gps = exif.get_ifd(IFD.GPSInfo)
    yaw = re.search(rb'(?:GimbalYawDegree|FlightYawDegree|Camera:Yaw)(?:="|>)([-+]?\d+\.?\d*)', xmp)
    model = f"{exif.get(Base.Model, '')} {lens.get(Base.FocalLength, '')}"
    heading = float(yaw[1]) if yaw else None
    return Photo(path.absolute(), size, model, _focal(lens, size), _position(gps), heading, _altitude(gps, xmp))


def _altitude(gps: dict[int, Any], xmp: bytes) -> float | None:
    """DJI's barometer is steadier than GPS."""
    if barometric := re.search(rb'RelativeAltitude(?:="|>)([-+]?\d+\.?\d*)', xmp):
        return float(barometric[1])
    metres = _number(gps.get(GPS.GPSAltitude))
    return -metres if metres and gps.get(GPS.GPSAltitudeRef) in (1, b"\x01") else metres


def _number(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(value) else None
    except (TypeError, ZeroDivisionError):
        return None


def _position(gps: dict[int, Any]) -> tuple[float, float] | None:
    angles = []
    for tag, side in ((GPS.GPSLongitude, GPS.GPSLongitudeRef), (GPS.GPSLatitude, GPS.GPSLatitudeRef)):
        parts = gps.get(tag) if isinstance(gps.get(tag), tuple) else (gps.get(tag),)
        degrees = sum((_number(part) or 0) / 60**place for place, part in enumerate(parts or ()))
        angles.append(-degrees if str(gps.get(side, "")).upper().startswith(("S", "W")) else degrees)
    # A camera without a fix writes zeros.
    return (angles[0], angles[1]) if any(angles) and abs(angles[0]) <= 180 and abs(angles[1]) <= 90 else None


def _focal(lens: dict[int, Any], size: tuple[int, int]) -> float | None:
    """As a share of the width, so that it holds for a photo that was shrunk after its tags were written."""
    focal_mm, per_unit, equivalent = (
        _number(lens.get(tag)) for tag in (Base.FocalLength, Base.FocalPlaneXResolution, Base.FocalLengthIn35mmFilm)
    )
    if equivalent:
        return equivalent / 35  # between the widths of a 3:2 and a 4:3 frame
    if focal_mm and per_unit:
        tagged = max(_number(lens.get(tag)) or 0 for tag in (Base.ExifImageWidth, Base.ExifImageHeight)) or max(size)
        focal = focal_mm * per_unit / _MM_PER_UNIT.get(lens.get(Base.FocalPlaneResolutionUnit, 2), 25.4) / tagged
        return focal if 0.2 < focal < 10 else None
    return None
