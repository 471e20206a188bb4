"""A study's output folder, which one run uses at a time."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from bluegreen.errors import InputError
from bluegreen.outputs.checks import check_folder
from bluegreen.outputs.ledger import claim
from bluegreen.outputs.writer import DRAFT_PREFIX

WORK = ".bluegreen"


def check_results_folder(out: Path, names: Iterable[str], inputs: list[Path]) -> None:
    """`names` are the files that are sure to be written. The rest are checked when they are."""
    for path in inputs:
        if path.resolve().is_relative_to((out / WORK).resolve()):
            raise InputError(f"The input {path} lies among work in progress, which is cleared. Move it out of {WORK}.")
    _claim_unhashed(out)
    check_folder(out, names, inputs)


@contextmanager
def locked(out: Path) -> Iterator[Path]:
    """Yield the folder for work in progress, which no other run may use meanwhile."""
    (out / WORK).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / WORK / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Wait for it, or choose another folder.") from None
    with lock:
        for left_by_a_kill in (out / WORK).glob(f"{DRAFT_PREFIX}*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        yield out.absolute() / WORK


def _claim_unhashed(out: Path) -> None:
    """Results of version 0.1 are listed without hashes. The list was written last, so an edited file is newer."""
    listed = out / WORK / "written.json"
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        paths = [out / name for name in json.loads(listed.read_text()) if name != "baseline.json"]
        written_ns = listed.stat().st_mtime_ns
        claim(out, [path for path in paths if path.is_file() and path.stat().st_mtime_ns <= written_ns], "run")
        listed.unlink()
