"""Users' files: that they exist, their text and their hash."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from platformdirs import user_cache_path

from bluegreen.errors import InputError

PathLike = str | os.PathLike[str]
DRAFT_PREFIX = ".partial-"
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_SHORT_BYTES = 1_000_000  # in a longer file, GBK is never valid UTF-8 by chance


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


def likely_encoding(content: bytes) -> str | None:
    """UTF-8, UTF-16, GBK or Windows-1252. None if it is not text."""
    from charset_normalizer import from_bytes

    encodings = ["gb18030"] if _is_short_gbk(content) else _ENCODINGS
    if content.isascii() or not re.search(rb"[\x80-\xff]{2}", content):
        encodings = [name for name in _ENCODINGS if name != "gb18030"]  # lone high bytes are accents, as in Åre
    readings = from_bytes(content, cp_isolation=encodings, threshold=1.0)
    best = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    return None if best is None else best.encoding


def _is_short_gbk(content: bytes) -> bool:
    """A few Chinese names in GBK, such as 太原, can be valid UTF-8 too, but there they spell a word of no language."""
    if len(content) > _SHORT_BYTES or re.search(rb"[\xe0-\xff]|[\x80-\xa0]", content):
        return False
    for word in re.findall(r"(?<![A-Za-z])[^\0-\x7f]{2,}(?![A-Za-z])", content.decode(errors="ignore")):
        scripts = {unicodedata.name(letter, "none").split()[0] for letter in word}
        if max(word) > "\xff" and (len(scripts) > 1 or scripts <= {"LATIN", "MODIFIER", "COMBINING", "none"}):
            return True
    return False


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """The text of a user's file, in whichever encoding it was saved."""
    content = existing_file(path).read_bytes()
    encoding = encoding or likely_encoding(content)
    if encoding is None:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path} cannot be read as {encoding}. Name another encoding, such as gbk.") from error


def sha256_of(path: Path) -> str:
    """A file that has not been touched since the last call is not read again."""
    status = path.stat()
    return _sha256(path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=10_000)
def _sha256(path: Path, *_: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_safe(name: str) -> str:
    """A user's name as part of a file's, which can lead to no other folder."""
    return "".join(letter if letter.isalnum() or letter in "-_" else f"%{ord(letter):02X}" for letter in name)[:80]


def user_cache() -> Path:
    """For what is worth keeping from one study to the next."""
    return Path(os.environ.get("BLUEGREEN_CACHE") or user_cache_path("bluegreen", appauthor=False))


def prune_cache(folder: Path, pattern: str, most_bytes: float) -> None:
    """Those that were used longest ago go first."""
    files = {path: path.stat() for path in folder.glob(pattern)}
    total = 0
    for path in sorted(files, key=lambda path: files[path].st_mtime, reverse=True):
        total += files[path].st_size
        if total > most_bytes:
            path.unlink()
