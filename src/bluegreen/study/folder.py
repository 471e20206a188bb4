"""The output folder. Results are written aside and then moved in, so a failed run leaves the earlier ones whole."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from bluegreen.errors import InputError
from bluegreen.files import write_text

WORK = ".bluegreen"
_FOLDERS = ("maps", "tables", "figures", "design")
_FILES = ("report.html", "results.xlsx", "provenance.json")


def check_folder(out: Path, inputs: Iterable[Path]) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder for the results.")
    taken = {(out / name).resolve() for name in (*_FOLDERS, *_FILES, WORK)}
    for path in inputs:
        if taken & {path.resolve(), *path.resolve().parents}:
            raise InputError(f"The input {path} lies where results would be written. Choose another folder than {out}.")


@contextmanager
def locked(out: Path) -> Iterator[Path]:
    """Yield the folder for work in progress, which no other run may use meanwhile."""
    (out / WORK).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / WORK / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Wait for it, or choose another folder.") from None
    with lock:
        yield out.absolute() / WORK


@contextmanager
def publishing(out: Path) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files replace those that the last run wrote."""
    with locked(out) as work:
        draft = work / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            _move_in(draft, out)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _move_in(draft: Path, out: Path) -> None:
    written = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
    manifest, earlier = out / WORK / "written.json", []
    with suppress(OSError, ValueError):
        earlier = json.loads(manifest.read_text())
    write_text(manifest, json.dumps(sorted({*written, *earlier})))
    # The provenance goes first and comes back last, so a folder that has one is complete.
    (out / "provenance.json").unlink(missing_ok=True)
    ours = {path.relative_to(out).as_posix(): path for name in _FOLDERS for path in (out / name).rglob("*")}
    for name in ours.keys() & set(earlier) - set(written):
        ours[name].unlink()
    for name in sorted(written, key=lambda name: name == "provenance.json"):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(out / name)
    write_text(manifest, json.dumps(written))
