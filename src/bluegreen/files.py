"""Inputs that must exist, and outputs that appear whole or not at all."""

import errno
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bluegreen.errors import InputError, listing

PathLike = str | os.PathLike[str]


def as_paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))


def existing_file(path: PathLike) -> Path:
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if not path.is_file():
        raise InputError(f"{path} does not exist. Check the name and its folder.")
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty. Save or download it again.")
    return path


def read_text(path: PathLike) -> str:
    """The text of a user's file, in whichever encoding it was saved."""
    from charset_normalizer import from_path

    encodings = ["utf_8", "utf_16", "gb18030", "cp1252"]
    readings = from_path(existing_file(path), cp_isolation=encodings, threshold=1.0)
    text = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    if text is None:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    return str(text)


def check_output(path: PathLike, inputs: Iterable[object] = (), suffixes: Iterable[str] = ()) -> Path:
    """Refuse an output that could not or must not be written. Call it before any long work."""
    path, allowed = Path(path), list(suffixes)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file to write.")
    if allowed and path.suffix.lower() not in allowed:
        raise InputError(f"{path} cannot be written in that format. End its name with one of: {listing(allowed)}.")
    for source in inputs:
        if isinstance(source, str | os.PathLike) and path.exists() and Path(source).exists() and path.samefile(source):
            raise InputError(f"{path} is also an input. Choose another name for the output.")
    return path


@contextmanager
def staged(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to, and move it, with any sidecar files, into place if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent, ignore_cleanup_errors=True) as folder:
        draft = Path(folder) / path.name
        yield draft
        for sidecar in set(Path(folder).iterdir()) - {draft}:
            sidecar.replace(path.parent / sidecar.name)
        draft.replace(path)


def not_written(path: PathLike) -> OSError:
    return OSError(errno.EIO, "It could not be written whole", str(path))


def file_safe(name: str) -> str:
    """A user's name as part of a file's, which can lead to no other folder."""
    return "".join(letter if letter.isalnum() or letter in "-_" else f"%{ord(letter):02X}" for letter in name)[:80]


def write_text(path: PathLike, text: str) -> None:
    with staged(path) as draft:
        draft.write_bytes(text.encode())
