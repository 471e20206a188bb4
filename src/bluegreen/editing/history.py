"""The files as they were before each change, kept on disk so that undoing outlasts a restart."""

import hashlib
import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from bluegreen.errors import InputError, listing
from bluegreen.files import DRAFT_PREFIX, sha256_of
from bluegreen.outputs import geopackage

OUTSIDE = "outside"  # the label of what another program changed
MOST_STEPS = 1000  # more than the points of a check
Versions = dict[str, str | None]  # by a file's name in the folder. None where there is no such file


@dataclass(frozen=True)
class Step:
    label: str
    before: Versions
    after: Versions


class History:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._store = folder / ".bluegreen" / "history"
        self._journal = self._store / "journal.json"

    @contextmanager
    def changing(self) -> Iterator[Path]:
        """Yield a folder for drafts. No other change, by this program or a second, is made meanwhile."""
        self._store.mkdir(parents=True, exist_ok=True)
        with FileLock(self._store / "lock"):
            for left_by_a_kill in self._store.glob(f"{DRAFT_PREFIX}*"):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=self._store) as drafts:
                yield Path(drafts)

    def commit(self, label: str, drafts: Mapping[Path, Path | None]) -> None:
        """Put each draft in its file's place, in order. None removes the file."""
        names = {path.relative_to(self.folder).as_posix(): draft for path, draft in drafts.items()}
        before = {name: self._kept(self.folder / name) for name in names}
        after = {name: None if draft is None else self._kept(draft) for name, draft in names.items()}
        if before == after:
            return
        self._restore(after)
        done, undone = self._read()
        self._write([*done, Step(label, before, after)][-MOST_STEPS:], [])
        if undone or len(done) >= MOST_STEPS:
            self._prune()

    def undo(self) -> None:
        """What another program has since done to the same files becomes a step, which is undone only if asked again."""
        with self.changing():
            done, undone = self._read()
            if not done:
                return
            step = done[-1]
            if names := self._changed_outside(step):
                now = {name: self._kept(self.folder / name) for name in names}
                self._write([*done, Step(OUTSIDE, {name: step.after[name] for name in names}, now)], undone)
                raise InputError(
                    f"{listing(names)} has since been changed in another program. Undo again to take that change back "
                    "first. Redo would restore it."
                )
            self._restore(dict(reversed(step.before.items())))
            self._write(done[:-1], [*undone, step])

    def redo(self) -> None:
        with self.changing():
            done, undone = self._read()
            if not undone:
                return
            step = undone[-1]
            if names := self._changed_outside(step):
                self._write(done, [])
                raise InputError(f"{listing(names)} has since been changed in another program, so this is not redone.")
            self._restore(step.after)
            self._write([*done, step], undone[:-1])

    def has_made(self, path: Path) -> bool:
        """Whether the file began with a step, and holds nothing but what steps have put in it."""
        name = path.relative_to(self.folder).as_posix()
        steps = [step for step in self._read()[0] if name in step.after]
        is_made = any(step.before[name] is None for step in steps) and all(step.label != OUTSIDE for step in steps)
        return is_made and steps[-1].after[name] == _version(path)

    def next_labels(self) -> tuple[str | None, str | None]:
        """Of what would be undone, and redone."""
        done, undone = self._read()
        return done[-1].label if done else None, undone[-1].label if undone else None

    def _changed_outside(self, step: Step) -> list[str]:
        """A file that is on the step's other side already was put there by an attempt that was cut short."""
        return [
            name for name in step.after if _version(self._inside(name)) not in (step.before[name], step.after[name])
        ]

    def _restore(self, wanted: Versions) -> None:
        with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=self._store) as drafts:
            for name, version in wanted.items():
                path = self._inside(name)
                if version is None:
                    path.unlink(missing_ok=True)
                elif version != _version(path):
                    draft = Path(drafts) / path.name
                    _write_whole(draft, zlib.decompress((self._store / Path(version).name).read_bytes()))
                    _put(draft, path)

    def _inside(self, name: str) -> Path:
        """A study's folder may come from somebody else, with its journal."""
        if not (self.folder / name).resolve().is_relative_to(self.folder):
            raise InputError(f"{name} lies outside the study's folder, and is not changed from here.")
        return self.folder / name

    def _kept(self, path: Path) -> str | None:
        if (version := _version(path)) is None or (self._store / version).exists():
            return version
        with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=self._store) as drafts:
            draft = Path(drafts) / path.name
            copy_whole(path, draft)
            _write_whole(draft, zlib.compress(draft.read_bytes(), 1))
            draft.replace(self._store / version)
        return version

    def _read(self) -> tuple[list[Step], list[Step]]:
        if not self._journal.exists():
            return [], []
        done, undone = ([Step(**step) for step in steps] for steps in json.loads(self._journal.read_bytes()))
        return done, undone

    def _write(self, done: list[Step], undone: list[Step]) -> None:
        draft = self._journal.with_suffix(".draft")
        _write_whole(draft, json.dumps([list(map(asdict, steps)) for steps in (done, undone)]).encode())
        draft.replace(self._journal)

    def _prune(self) -> None:
        needed = {version for step in self._read()[0] for version in (*step.before.values(), *step.after.values())}
        for path in self._store.glob("*.version"):
            if path.name not in needed:
                path.unlink()


def copy_whole(path: Path, copy: Path) -> None:
    """With the edits that a GIS has saved beside an open GeoPackage."""
    if geopackage.layer_names(path) is None:
        shutil.copyfile(path, copy)
    else:
        geopackage.overwrite(copy, path)


def _version(path: Path) -> str | None:
    """A GeoPackage counts by its rows, since a GIS changes its bytes merely by opening it."""
    if not path.is_file():
        return None
    if (layers := geopackage.layer_names(path)) is None:
        return f"{sha256_of(path)}.version"
    hashes = [(layer, geopackage.layer_hash(path, layer)) for layer in sorted(layers)]
    return f"{hashlib.sha256(repr((hashes, geopackage.systems(path))).encode()).hexdigest()}.version"


def _write_whole(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _put(draft: Path, path: Path) -> None:
    """A GeoPackage that a GIS holds open is written through SQLite, so that the GIS sees the change."""
    is_package = geopackage.layer_names(path) is not None
    if is_package and (os.name == "nt" or Path(f"{path}-wal").exists()):
        geopackage.overwrite(path, draft)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path.resolve())
