"""The files of a download, whether it is a folder, a zip or a tar. Nothing is unpacked."""

import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from bluegreen.errors import InputError
from bluegreen.files import existing_file
from bluegreen.geo.raster_file import FileRaster

ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz")
MAX_MEMBERS = 20_000
MAX_METADATA_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 50 * 10**9


@dataclass(frozen=True)
class Member:
    """A file, or a file inside an archive."""

    path: Path
    inner: str | None = None

    def __str__(self) -> str:
        return f"{self.path.as_posix()}/{self.inner}" if self.inner else self.path.as_posix()

    @property
    def name(self) -> str:
        return PurePosixPath(str(self)).name

    @property
    def folder(self) -> str:
        return str(self).removesuffix(self.name)

    def raster(self) -> FileRaster:
        return FileRaster(self.path, self.inner, scaled=False)

    def content(self) -> bytes:
        with ExitStack() as opened:
            source: Any = opened.enter_context(_archive(self.path) if self.inner else self.path.open("rb"))
            if self.inner:
                source = (
                    source.open(self.inner) if isinstance(source, zipfile.ZipFile) else source.extractfile(self.inner)
                )
            content = source.read(MAX_METADATA_BYTES + 1)
        if len(content) > MAX_METADATA_BYTES:
            raise InputError(
                f"{self} is over {MAX_METADATA_BYTES // 10**6} MB, which no metadata is. Download it again."
            )
        return content


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVES)


def members(path: Path) -> list[Member]:
    """All that a folder or an archive holds. An archive beside its own unpacked files is passed over."""
    if not path.is_dir():
        return _of_archive(path)
    files = [Member(file) for file in sorted(_limited((file for file in path.rglob("*") if file.is_file()), path))]
    files = [file for file in files if not file.name.startswith("._")]
    names = {file.name for file in files if not is_archive(file.path)}
    packed = (_of_archive(file.path) for file in files if is_archive(file.path))
    return files + [
        member for archive in packed if not all(each.name in names for each in archive) for member in archive
    ]


def matching(pattern: str, files: Iterable[Member]) -> list[Member]:
    return [file for file in files if re.fullmatch(pattern, file.name, re.IGNORECASE)]


def _of_archive(path: Path) -> list[Member]:
    with _archive(existing_file(path)) as archive:
        if isinstance(archive, zipfile.ZipFile):
            entries = ((entry.filename, entry.file_size) for entry in archive.infolist() if not entry.is_dir())
        else:
            entries = ((entry.name, entry.size) for entry in archive if entry.isfile())
        found = []
        total = 0
        for name, size in islice(entries, MAX_MEMBERS + 1):
            if (total := total + size) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB. Give one product at a time."
                )
            found += [] if PurePosixPath(name).name.startswith("._") else [Member(path, name)]
    return _limited(found, path)


def _limited(files: Iterable, source: Path) -> list:
    if len(found := list(islice(files, MAX_MEMBERS + 1))) > MAX_MEMBERS:
        raise InputError(f"{source} holds over {MAX_MEMBERS:,} files. Name the product itself.")
    return found


@contextmanager
def _archive(path: Path) -> Iterator[zipfile.ZipFile | tarfile.TarFile]:
    try:
        with zipfile.ZipFile(path) if path.suffix.lower() == ".zip" else tarfile.open(path) as archive:
            yield archive
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is not a whole archive, or has a password. Download it again.") from error
