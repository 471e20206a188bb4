"""A study's output folder, which one run uses at a time."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from bluegreen.errors import InputError
from bluegreen.files import DRAFT_PREFIX, existing_file
from bluegreen.outputs.checks import check_folder
from bluegreen.outputs.ledger import claim
from bluegreen.quality.baseline import BaselineFile, StoredBaseline
from bluegreen.study.cache import Disk
from bluegreen.study.scratch import scratch_folder
from bluegreen.study.settings import StudySettings

WORK = ".bluegreen"


def check_results_folder(out: Path, names: Iterable[str], inputs: list[Path]) -> None:
    """`names` are the files that are sure to be written. The rest are checked when they are."""
    _claim_unhashed(out)
    check_folder(out, names, inputs)


@contextmanager
def locked(out: Path, inputs: Iterable[Path] = ()) -> Iterator[None]:
    """No other run may use the folder meanwhile."""
    work = out.absolute() / WORK
    check_folder(out, [f"{WORK}/{DRAFT_PREFIX}"])  # that no file is in the way of the drafts
    for path in inputs:
        if path.resolve().is_relative_to(work.resolve()):
            raise InputError(f"The input {path} lies among work in progress, which is cleared. Move it out of {WORK}.")
    new_folders = [folder for folder in (work, *work.parents) if not folder.exists()]
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Wait for it, or choose another folder.") from None
    try:
        with lock:
            for left_by_a_kill in work.glob(f"{DRAFT_PREFIX}*"):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
            yield
    finally:
        # A study that is refused, or has nothing to keep, leaves no trace.
        with suppress(OSError):
            if new_folders and all(path.name == "lock" for path in work.iterdir()):
                (work / "lock").unlink(missing_ok=True)
                for folder in new_folders:
                    folder.rmdir()


def files_in(folder: Path, into: str = "") -> dict[str, Path]:
    """A stage's files, by the names that they take among the results."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {(into / path.relative_to(folder)).as_posix(): path for path in files}


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


def baseline_file(settings: StudySettings, out: Path, refit: bool) -> BaselineFile:
    named = settings.index.baseline
    return BaselineFile(existing_file(named) if named else out / "baseline.json", named is not None, refit)


def stored_baseline(settings: StudySettings, out: Path | None, refit: bool) -> StoredBaseline:
    """A study with no folder has none of its own, since nothing is saved in the scratch folder."""
    return baseline_file(settings, out or scratch_folder(), refit).read()


def cache_in(out: Path) -> Disk:
    return Disk(out.resolve() / WORK / "cache")


def _claim_unhashed(out: Path) -> None:
    """Results of version 0.1 are listed without hashes. The list was written last, so an edited file is newer."""
    listed = out / WORK / "written.json"
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        paths = [out / name for name in json.loads(listed.read_text()) if name != "baseline.json"]
        written_ns = listed.stat().st_mtime_ns
        claim(out, [path for path in paths if path.is_file() and path.stat().st_mtime_ns <= written_ns], "run")
        listed.unlink()
