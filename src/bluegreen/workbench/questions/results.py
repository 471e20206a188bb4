"""The report, and the files that were written with it."""

import tempfile
import zipfile
from pathlib import Path

from bluegreen.outputs.ledger import written_by
from bluegreen.study.scratch import scratch_folder
from bluegreen.workbench.desk import Desk, task
from bluegreen.workbench.questions.forms import Answer
from bluegreen.workbench.stamps import last_change_ns


@task("study", "all")
def report(desk: Desk) -> None:
    desk.study.report()


@task("files", "all")
def results(desk: Desk, attempt: str) -> Answer:
    files = {name: path.stat() for name, path in result_files(desk).items()}
    made = files.get("provenance.json")
    return {
        "folder": str(desk.results),
        "files": [{"name": name, "bytes": status.st_size} for name, status in files.items()],
        "made_ms": made and made.st_mtime_ns // 10**6,
        "is_current": made is not None and made.st_mtime_ns >= last_change_ns(desk.keys(), desk.file),
    }


def result_files(desk: Desk) -> dict[str, Path]:
    """Only what a run wrote is ever served."""
    return {path.relative_to(desk.results).as_posix(): path for path in sorted(written_by(desk.results, "run"))}


def archive(desk: Desk) -> Path:
    with (
        tempfile.NamedTemporaryFile(dir=scratch_folder(), delete=False) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
    ):
        for name, path in result_files(desk).items():
            zipped.write(path, name)
    return Path(file.name).replace(scratch_folder() / "results.zip")
