"""The record, in each output folder, of the files that bluegreen wrote there and of their hashes."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from bluegreen.files import sha256_of
from bluegreen.outputs.geopackage import layer_hash, layer_names

LEDGER = ".bluegreen-written.jsonl"
_DEEPEST = 3  # a study's deepest file is maps/CITY/YEAR.tif
_SPARE_ENTRIES = 500  # outdated entries that may pile up before the ledger is rewritten


class Entry(NamedTuple):
    file: str  # relative to the ledger's folder
    layer: str  # of a GeoPackage, and otherwise empty
    sha256: str
    command: str  # the command whose next run removes the file if it no longer writes it, or empty


def hash_of(path: Path, layer: str = "") -> str:
    return layer_hash(path, layer) if layer else sha256_of(path)


def is_ours(path: Path, layer: str = "") -> bool:
    """Whether a file, or one layer of it, is just as bluegreen wrote it."""
    path = path.parent.resolve() / path.name
    recorded = {
        sha256
        for folder in path.parents[:_DEEPEST]
        for sha256 in _ledger(folder).hashes.get((path.relative_to(folder).as_posix(), layer), ())
    }
    return bool(recorded) and hash_of(path, layer) in recorded


def written_by(folder: Path, command: str) -> set[Path]:
    """The files that this command was the last to write."""
    latest = {entry.file: entry.command for entry in _ledger(folder).entries}
    paths = {folder / file for file, writer in latest.items() if writer == command}
    return {path for path in paths if path.is_file() and path.resolve().is_relative_to(folder.resolve())}


def record(folder: Path, entries: Iterable[Entry]) -> None:
    """Entries are appended, so that commands which share a folder need no lock."""
    _drop_outdated(folder)
    with (folder / LEDGER).open("ab", buffering=0) as ledger:
        ledger.write(_lines(entries))


def claim(folder: Path, paths: Iterable[Path], command: str = "") -> None:
    """Take files as bluegreen's own, as they now are."""
    entries = [
        Entry(path.relative_to(folder).as_posix(), layer, hash_of(path, layer), command)
        for path in paths
        for layer in layer_names(path) or [""]
    ]
    record(folder, entries)


class _Ledger(NamedTuple):
    entries: list[Entry]
    hashes: dict[tuple[str, str], set[str]]  # by file and layer


def _ledger(folder: Path) -> _Ledger:
    try:
        status = (folder / LEDGER).stat()
        return _parsed(folder.absolute() / LEDGER, status.st_size, status.st_mtime_ns)
    except OSError:
        return _Ledger([], {})


@lru_cache(maxsize=8)
def _parsed(path: Path, *_: int) -> _Ledger:
    ledger = _Ledger([], {})
    for line in path.read_bytes().splitlines():
        # A line that a full disk cut short only makes its file count as the user's.
        with suppress(ValueError, TypeError):
            entry = Entry(*map(str, json.loads(line)))
            ledger.entries.append(entry)
            ledger.hashes.setdefault((entry.file, entry.layer), set()).add(entry.sha256)
    return ledger


def _lines(entries: Iterable[Entry]) -> bytes:
    return "".join(f"\n{json.dumps(entry)}" for entry in entries).encode()


def _drop_outdated(folder: Path) -> None:
    entries, hashes = _ledger(folder)
    if len(entries) > len(hashes) + _SPARE_ENTRIES:
        latest = {(entry.file, entry.layer): entry for entry in entries}
        shorter = folder / f"{LEDGER}.{os.getpid()}"
        shorter.write_bytes(_lines(latest.values()))
        shorter.replace(folder / LEDGER)
