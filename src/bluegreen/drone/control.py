"""Ground control points, in OpenDroneMap's gcp_list.txt."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError

from bluegreen.drone.photos import Photo
from bluegreen.errors import InputError, listing
from bluegreen.files import PathLike, read_text
from bluegreen.geo.grid import utm_zone
from bluegreen.notes import notify


def control_file(photos: list[Photo]) -> Path | None:
    folder = photos[0].path.parent
    places = [folder, folder.parent] if folder.name == "images" else [folder]
    return next((place / "gcp_list.txt" for place in places if (place / "gcp_list.txt").is_file()), None)


def read_control(path: PathLike, photos: list[Photo]) -> tuple[pd.DataFrame, CRS]:
    """A row for each mark: `target`, its `x`, `y` and `z` in a metric system, and its `photo`, `u` and `v` there."""
    lines = [(number, line.strip()) for number, line in enumerate(read_text(path).splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")] or [(1, "")]
    crs = _system(lines[0][1], path)
    numbers = {photo.path.name.casefold(): index for index, photo in enumerate(photos)}
    rows = []
    unknown = []
    for number, line in lines[1:]:
        parts = re.fullmatch(r"((?:[^\s,;]+[\s,;]+){5})(.+?\.\w{3,4})(?:[\s,;]+([^\s,;]+).*)?", line)
        values = pd.to_numeric(re.findall(r"[^\s,;]+", parts[1] if parts else ""), errors="coerce")
        if not parts or not np.isfinite(np.delete(values, 2)).all():
            raise InputError(
                f"{path}, line {number} is not 'x y z column row photo'. Correct it, with points as decimal marks."
            )
        if (index := numbers.get(parts[2].casefold())) is None:
            unknown.append(parts[2])
            continue
        size = np.array(photos[index].size)
        if (values[3:] < 0).any() or (values[3:] > size).any():
            raise InputError(
                f"{path}, line {number} marks a spot outside {parts[2]}. If the photos were shrunk, scale the "
                "marks too."
            )
        rows.append((parts[3] or f"line {number}", *values[:3], index, *(values[3:] + 0.5 - size / 2) / size.max()))
    marks = pd.DataFrame(rows, columns=["target", "x", "y", "z", "photo", "u", "v"])
    if len(marks.drop_duplicates(["x", "y"])) < 3:
        raise InputError(
            f"{path} marks fewer than three targets in these photos. Add more, and check the photos' names."
        )
    if unknown:
        notify("inputs", "{source} marks photos that are not there: {names}.", source=str(path), names=listing(unknown))
    if crs.is_projected and crs.axis_info[0].unit_name == "metre" and "Pseudo" not in crs.name:
        return marks, crs
    zone = CRS.from_user_input(
        utm_zone(*Transformer.from_crs(crs, 4326, always_xy=True).transform(*marks[["x", "y"]].median()))
    )
    marks["x"], marks["y"] = Transformer.from_crs(crs, zone, always_xy=True).transform(marks["x"], marks["y"])
    return marks.assign(z=marks["z"] * (crs.axis_info[0].unit_conversion_factor if crs.is_projected else 1)), zone


def _system(line: str, path: PathLike) -> CRS:
    if zone := re.fullmatch(r"WGS84 UTM (\d\d?) ?([NS])", line, re.IGNORECASE):
        line = f"EPSG:{(32600 if zone[2].upper() == 'N' else 32700) + int(zone[1])}"
    try:
        crs = CRS.from_user_input(line)
    except CRSError as error:
        raise InputError(
            f"{path} must begin with its coordinate system, such as EPSG:32648, not '{line:.60}'."
        ) from error
    return CRS.from_epsg(code) if (code := crs.to_epsg()) else crs
