"""A study's report and its other results, from the cache to their folder."""

import json
import platform
from pathlib import Path

from bluegreen import progress
from bluegreen.outputs.writer import publishing, write_text
from bluegreen.quality.baseline import StoredBaseline
from bluegreen.study.fingerprints import code_version, file_hash, library_versions
from bluegreen.study.folder import WORK, baseline_file, cache_in, check_results_folder, copy_files, stored_baseline
from bluegreen.study.gathered import Gathered
from bluegreen.study.result import Report, StudyResult
from bluegreen.study.settings import StudySettings
from bluegreen.study.stage import Workspace, remember_as, stage
from bluegreen.version import __version__


def publish(
    work: Workspace, settings: StudySettings, gathered: Gathered, inputs: list[Path], out: Path, refit: bool
) -> StudyResult:
    """`out` must be locked."""
    check_results_folder(out, _sure_files(settings), inputs)
    baseline = stored_baseline(settings, out, refit)
    report = whole_study(work, settings, gathered, baseline)
    progress.stop_if_cancelled()
    with publishing(out, "run", inputs, scratch=out / WORK, seal="provenance.json") as drafts:
        copy_files(report.files | {f"open_data/{path.name}": path for path in gathered.files}, drafts)
        write_text(drafts / "provenance.json", _provenance(settings, inputs))
    if settings.index.baseline is None:
        baseline_file(settings, out, refit).save(report.baseline)
    if baseline.baseline is None:
        # The next run will start from the baseline that this one fitted, and that grades alike.
        remember_as(
            work,
            whole_study,
            (settings, gathered, baseline),
            (settings, gathered, stored_baseline(settings, out, refit=False)),
        )
    if work.disk.folder == cache_in(out).folder:
        work.disk.prune()
    return StudyResult(out, report)


@stage
def whole_study(work: Workspace, settings: StudySettings, gathered: Gathered, baseline: StoredBaseline) -> Report:
    """Where nothing has changed, no other stage is even imported."""
    from bluegreen.study.graph import Graph
    from bluegreen.study.reporting import make_report

    work.disk.forget_uses()
    return make_report(Graph(work, settings, baseline), gathered)


def _sure_files(settings: StudySettings) -> list[str]:
    names = ["report.html", "report.docx", "results.xlsx", "provenance.json", "tables/quality.csv", "tables/data.csv"]
    names += [f"maps/{year}.tif" for year in settings.years]
    if settings.design and settings.design.budget is not None:
        names.append("design/plan.gpkg")
    return names


def _provenance(settings: StudySettings, inputs: list[Path]) -> str:
    versions = {"bluegreen": __version__, "code": code_version(), "python": platform.python_version()}
    record = {
        "versions": versions | library_versions(),
        "seed": settings.seed,
        "settings": settings.model_dump(mode="json"),
        "inputs": {path.as_posix(): {"sha256": file_hash(path)} for path in inputs if path.exists()},
    }
    return json.dumps(record, indent=2, ensure_ascii=False) + "\n"
