"""Ground control points, in OpenDroneMap's gcp_list.txt."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from pyproj import CRS, Geod, Transformer
from pyproj.exceptions import CRSError

from bluegreen.drone.photos import Photo
from bluegreen.errors import InputError, listing
from bluegreen.files import PathLike, read_text
from bluegreen.geo.grid import utm_zone
from bluegreen.notes import notify

_FARTHEST_M = 1000  # of a mark from its photo's GPS position. No drone sees as far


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
    _require_near_gps(marks, crs, photos, path)
    if crs.is_projected and crs.axis_info[0].unit_name == "metre" and "Pseudo" not in crs.name:
        return marks, crs
    zone = CRS.from_user_input(
        utm_zone(*Transformer.from_crs(crs, 4326, always_xy=True).transform(*marks[["x", "y"]].median()))
    )
    marks["x"], marks["y"] = Transformer.from_crs(crs, zone, always_xy=True).transform(marks["x"], marks["y"])
    return marks.assign(z=marks["z"] * (crs.axis_info[0].unit_conversion_factor if crs.is_projected else 1)), zone


def _require_near_gps(marks: pd.DataFrame, crs: CRS, photos: list[Photo], path: PathLike) -> None:
    """A wrong zone or swapped axes fit the marks perfectly, and only GPS can show them."""
    located = marks[[photos[index].position is not None for index in marks["photo"]]]
    if located.empty:
        return
    positions = np.array([photos[index].position for index in located["photo"]])

    def miss_m(system: CRS, axes: str) -> float:
        places = Transformer.from_crs(system, 4326, always_xy=True).transform(*(located[axis] for axis in axes))
        return float(np.median(np.nan_to_num(Geod(ellps="WGS84").inv(*places, *positions.T)[2], nan=np.inf)))

    if (miss := miss_m(crs, "xy")) <= _FARTHEST_M:
        return
    zone = CRS.from_user_input(utm_zone(*np.median(positions, axis=0)))
    other_zone = f"They fit WGS84 UTM {zone.utm_zone}: put that in the first line."
    swapped = "Their x and y are swapped: give the easting or longitude first."
    readings = {swapped: (crs, "yx"), other_zone: (zone, "xy"), f"{other_zone} {swapped}": (zone, "yx")}
    advice = next(
        (text for text, reading in readings.items() if miss_m(*reading) <= _FARTHEST_M),
        f"Check the first line, and the order of x and y. The photos are in UTM zone {zone.utm_zone}.",
    )
    how_far = f"{miss / 1000:,.0f} km" if np.isfinite(miss) else "far"
    raise InputError(f"The control points of {path} lie {how_far} from where the photos' GPS tags are. {advice}")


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
