"""Marks that change whenever a part of a study does, whichever program changed it. They read no data."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from bluegreen.addresses import Address
from bluegreen.editing.keys import value_at
from bluegreen.study.toml_file import path_in

_BESIDE = {".shp": ("{stem}.dbf", "{stem}.prj", "{stem}.cpg"), ".gpkg": ("{name}-wal",), ".tif": ("{name}.aux.xml",)}
_OF_LESSON = ("training", "field", "rename", "model")
_OF_GROUND = ("title", "place", "boundary", "districts", "cell_size_m", "nodata", "landcover", "open_data", "seed")
_MOST_FILES = 5000  # that are listed in a study's folder
_MOST_DEPTH = 4
TOPICS = ("ground", "maps", "backdrop", "parcels", "access", "all")


def stamp_of(topic: str, keys: Mapping[str, Any], folder: Path) -> str:
    part = _part(topic, keys)
    return _digest((part, [_status(path) for name in _texts(part) for path in _files(name, folder)]))


def file_stamp(name: str, folder: Path) -> str:
    return _digest([_status(path) for path in _files(name, folder)])


def folder_stamp(folder: Path, paths: list[Path]) -> str:
    return _digest((folder, paths))


def files_in(folder: Path, results: Path) -> list[Path]:
    """The user's own, which are neither hidden nor results."""

    def walk() -> Iterator[Path]:
        for parent, folders, names in os.walk(folder):
            is_deep = len(Path(parent).relative_to(folder).parts) >= _MOST_DEPTH
            kept = (name for name in folders if not name.startswith(".") and Path(parent, name) != results)
            folders[:] = [] if is_deep else sorted(kept)
            yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))

    return list(islice(walk(), _MOST_FILES))


def last_change_ns(keys: Mapping[str, Any], study: Path) -> int:
    paths = [study, *(path for name in _texts(keys) for path in _files(name, study.parent))]
    return max((status[0] for status in map(_status, paths) if status), default=0)


def _part(topic: str, keys: Mapping[str, Any]) -> Any:
    imagery = keys["imagery"] if isinstance(keys.get("imagery"), dict) else {}
    images = {name: value for name, value in imagery.items() if name not in _OF_LESSON}
    has_images = bool(images.get("years") or images.get("fetch"))
    has_maps = has_images or bool(value_at(keys, ("landcover", "years"))) or "open_data" in keys
    if topic == "all" or not has_maps:
        return keys
    # On a finished map, the classes say which value is a margin.
    ground = [images, *map(keys.get, _OF_GROUND), None if has_images else keys.get("classes")]
    more = {
        "ground": [],
        "maps": [imagery, keys.get("classes"), keys.get("language")],
        "access": [imagery, *map(keys.get, ("classes", "access")), value_at(keys, ("design", "streets"))],
        "backdrop": [keys.get("backdrop")],
        "parcels": [value_at(keys, ("design", name)) for name in ("sites", "parcels")],
    }
    return [ground, more[topic]]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from (text for key, part in value.items() if key != "classes" for text in _texts(part))
    elif isinstance(value, list):
        yield from (text for part in value for text in _texts(part))


def _files(name: str, folder: Path) -> Iterator[Path]:
    """Any text may be a file's name."""
    with suppress(OSError, ValueError, RuntimeError):
        file = Address.of(path_in(folder, name)).file
        if file != folder:
            yield file
            for pattern in _BESIDE.get(file.suffix.lower(), ()):
                yield file.with_name(pattern.format(stem=file.stem, name=file.name))


def _status(path: Path) -> tuple[int, int] | None:
    """Reading a GeoPackage may leave an empty log beside it, which is no change."""
    with suppress(OSError, ValueError):
        status = path.stat()
        return (status.st_mtime_ns, status.st_size) if status.st_size or path.is_dir() else None
    return None


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
