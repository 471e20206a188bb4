"""One change to a study, which may touch several files. Nothing is written unless all of it can be."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from bluegreen.editing.history import History, copy_whole
from bluegreen.editing.keys import KeyPath, value_at, with_value
from bluegreen.errors import InputError
from bluegreen.files import read_text
from bluegreen.study.study_file import slips_in
from bluegreen.study.toml_file import STUDY_FILE, path_in, read_keys

_MOST_LETTERS = 60  # of a name, which is then a legal file's even in Chinese


class Change:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder = folder
        self.keys = read_keys(folder / STUDY_FILE)
        self._scratch = scratch
        self._first_keys = self.keys
        self._text = read_text(folder / STUDY_FILE)
        self._drafts: dict[Path, Path | None] = {}

    def get(self, *path: str | int) -> Any:
        return value_at(self.keys, path)

    def set(self, path: KeyPath, value: Any) -> None:
        if value != self.get(*path):
            self._text = with_value(self._text, path, value)
            self.keys = tomllib.loads(self._text)

    def path_of(self, name: str) -> Path:
        return path_in(self.folder, name)

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def holds(self, path: Path) -> bool:
        """A file elsewhere may serve other studies too, and is never changed."""
        return path.is_relative_to(self.folder) and ".." not in path.parts and path.resolve() == path

    def free_path(self, name: str) -> Path:
        wanted = self.folder / name
        numbered = (wanted.with_stem(f"{wanted.stem} {number}") if number > 1 else wanted for number in count(1))
        return next(path for path in numbered if not path.exists() and path not in self._drafts)

    def draft(self, path: Path) -> Path:
        """To be written in the file's place. It starts as a copy of the file, if there is one."""
        if (draft := self._drafts.get(path)) is None:
            draft = self._drafts[path] = self._scratch / str(len(self._drafts)) / path.name
            draft.parent.mkdir()
            if path.exists():
                copy_whole(path, draft)
        return draft

    def remove_if_ours(self, path: Path) -> None:
        """A file that the user brought stays as it is."""
        if History(self.folder).has_made(path):
            self._drafts[path] = None

    def finished(self) -> dict[Path, Path | None]:
        """The study file never names a file that is not there."""
        if self.keys != self._first_keys:
            known = slips_in(self._first_keys, self.folder)
            if slips := [slip for slip in slips_in(self.keys, self.folder) if slip not in known]:
                # The refusal stands under its control, whose key the user has never seen.
                raise InputError(re.sub(r"^'[\w.]+': input should", "The input should", slips[0]))
            self.draft(self.folder / STUDY_FILE).write_bytes(self._text.encode())
        return dict(sorted(self._drafts.items(), key=lambda each: each[1] is None))


@contextmanager
def changing(folder: Path, label: str) -> Iterator[Change]:
    history = History(folder)
    with history.changing() as scratch:
        change = Change(folder, scratch)
        yield change
        history.commit(label, change.finished())


def checked_name(name: str) -> str:
    """Of a plan or an expert, whose file bears it."""
    name = " ".join(name.split())
    if not 0 < len(name) <= _MOST_LETTERS or re.search(r'[\\/:*?"<>|#@\x00-\x1f]|^\.|\.$', name):
        raise InputError(f'Give a name of up to {_MOST_LETTERS} letters, without \\ / : * ? " < > | # or @.')
    return name
