"""Several maps given at once, and what to call each."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bluegreen.errors import InputError
from bluegreen.geo.reading import RasterLike

Maps = RasterLike | Sequence[RasterLike] | Mapping[int, RasterLike]


def labelled(maps: Maps) -> dict[int | str, RasterLike]:
    """Maps by year where that is given or every file name holds one, and otherwise by name or position."""
    sources: list[Any] = list(maps.values() if isinstance(maps, Mapping) else maps if isinstance(maps, list | tuple) else [maps])
    if not sources:
        raise InputError("No map was given. Name at least one.")
    if isinstance(maps, Mapping):
        return dict(sorted(maps.items()))
    names = [Path(source).stem if isinstance(source, str | os.PathLike) else "" for source in sources]
    years = [re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", name) for name in names]
    if all(len(found) == 1 for found in years) and len({found[0] for found in years}) == len(sources):
        return dict(sorted(zip((int(found[0]) for found in years), sources, strict=True)))
    distinct = all(names) and len(set(names)) == len(names)
    return dict(zip(names if distinct else (f"map {index + 1}" for index in range(len(sources))), sources, strict=True))
