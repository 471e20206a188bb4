"""A file on a server, read in pieces that are kept, so that nothing is fetched twice and a cut download resumes."""

import io
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import groupby
from typing import Any

import requests

from bluegreen import progress
from bluegreen.opendata.store import place_for
from bluegreen.opendata.web import PIECE, NotDataError, SourceError, ask

_MOST_WHOLE_BYTES = 300_000_000  # from a server that sends only whole files
_COMMIT_PIECES = 64
Span = tuple[int, int]  # the first byte, and how many


class RemoteFile:
    def __init__(self, url: str) -> None:
        self.url = url
        self._path = place_for("pieces.sqlite", url)
        self._path.parent.mkdir(exist_ok=True)
        self._query("CREATE TABLE IF NOT EXISTS pieces (number INTEGER PRIMARY KEY, content BLOB, total INTEGER)")
        self._fetch(self._missing([(0, 1)]))
        self.size: int = self._query("SELECT total FROM pieces WHERE number = 0")[0][0]

    def download(self, spans: Iterable[Span], title: str) -> None:
        """What is still to come is named with its size, before any of it does."""
        if missing := self._missing(spans):
            with progress.step(f"Downloading {title} ({max(len(missing) * PIECE / 1e6, 0.1):.1f} MB)"):
                self._fetch(missing)

    def read(self, start: int, count: int) -> bytes:
        count = min(count, self.size - start)
        if count <= 0:
            return b""
        self._fetch(self._missing([(start, count)]))
        ends = start // PIECE, (start + count - 1) // PIECE
        pieces = self._query("SELECT content FROM pieces WHERE number BETWEEN ? AND ? ORDER BY number", *ends)
        return b"".join(content for (content,) in pieces)[start % PIECE :][:count]

    def forget(self) -> None:
        self._query("DELETE FROM pieces")

    def _query(self, statement: str, *values: int) -> list[Any]:
        with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
            return database.execute(statement, values).fetchall()

    def _missing(self, spans: Iterable[Span]) -> list[int]:
        wanted = {
            number for start, count in spans for number in range(start // PIECE, (start + count - 1) // PIECE + 1)
        }
        held = self._query(
            "SELECT number FROM pieces WHERE number BETWEEN ? AND ?", min(wanted, default=0), max(wanted, default=0)
        )
        return sorted(wanted.difference(number for (number,) in held))

    def _fetch(self, numbers: list[int]) -> None:
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
            first, *rest = (number for _, number in run)
            span = first * PIECE, (1 + len(rest)) * PIECE
            if self._missing([span]):
                ask(self.url, self._keep, partial(self._range, span))
            if self._missing([span]):
                raise SourceError(f"{self.url} is shorter than it says.")

    def _range(self, span: Span) -> dict[str, str]:
        first = next(iter(self._missing([span])), span[0] // PIECE) * PIECE
        return {"Range": f"bytes={first}-{sum(span) - 1}", "Accept-Encoding": "identity"}

    def _keep(self, answer: requests.Response) -> None:
        if "html" in answer.headers.get("Content-Type", ""):
            raise NotDataError
        part = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", answer.headers.get("Content-Range", ""))
        position, total = map(int, part.groups() if part else (0, answer.headers.get("Content-Length", 0)))
        if not part and not 0 < total <= _MOST_WHOLE_BYTES:
            raise SourceError(f"{self.url} cannot be read in part, and is too large or of unknown size.")
        if self._query("SELECT 1 FROM pieces WHERE total != ? LIMIT 1", total):
            self.forget()
            raise SourceError(f"{self.url} has changed on the server. Run again.")
        waiting = b""
        with closing(sqlite3.connect(self._path, timeout=60)) as database:
            try:
                for content in answer.iter_content(PIECE):
                    waiting += content
                    if position == 0 and waiting.lstrip().startswith(b"<"):
                        raise NotDataError
                    while position < total and len(waiting) >= min(PIECE, total - position):
                        row = position // PIECE, waiting[:PIECE], total
                        database.execute("INSERT OR REPLACE INTO pieces VALUES (?, ?, ?)", row)
                        waiting = waiting[PIECE:]
                        position += PIECE
                        if position // PIECE % _COMMIT_PIECES == 0:
                            database.commit()
                            progress.stop_if_cancelled()
            finally:
                database.commit()


class Reader(io.RawIOBase):
    """GDAL cannot pass on an error that is raised under it, so that is put in `errors`."""

    def __init__(self, file: RemoteFile, errors: list[Exception]) -> None:
        self._file = file
        self._errors = errors
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._file.size}[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        try:
            content = b"" if self._errors else self._file.read(self._position, len(buffer))
        except (SourceError, progress.Cancelled) as error:
            self._errors.append(error)
            return 0
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)
