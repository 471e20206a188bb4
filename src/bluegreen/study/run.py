"""A whole study, from its file to its report."""

import json
import platform
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

from bluegreen.errors import InputError
from bluegreen.files import PathLike, file_safe
from bluegreen.notes import collect_notes, repeat
from bluegreen.outputs.writer import publishing, write_text
from bluegreen.report.writing import write_report
from bluegreen.study.cache import Cache, code_version, file_hash
from bluegreen.study.designing import design_for_report
from bluegreen.study.folder import check_results_folder, locked
from bluegreen.study.layers import require_open_land
from bluegreen.study.plans import write_plans
from bluegreen.study.result import StudyResult
from bluegreen.study.settings import StudyLike
from bluegreen.study.stages import Graded, Opened, grade_opened, open_study
from bluegreen.study.summary import summarise
from bluegreen.version import __version__
from bluegreen.workers import Jobs, start_workers

_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "rasterio", "shapely", "scikit-learn", "matplotlib")


def run_study(
    study: StudyLike, out: PathLike, *, refit: bool = False, seed: int | None = None, jobs: Jobs = None
) -> StudyResult:
    """Run a study, and write its maps, tables, figures, workbook and report.

    Stages whose inputs have not changed since the last run into the same folder are not repeated. Its baseline is
    reused unless `refit` is set, or the rows that it was fitted to have changed.

    Args:
        study: A study file, or a dictionary of the same keys, whose paths start at the working folder.
        out: The folder for the results.
        refit: Fit the baseline anew. Earlier grades may change.
        seed: The seed of the random choices. None takes the study's.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `StudyResult`.
    """
    out = Path(out)
    with collect_notes() as notes:
        opened = open_study(study, out, refit, seed)
        if not (opened.areas or opened.study.tables):
            raise InputError("The study has nothing to grade. Add [imagery.years], [landcover.years] or tables.")
        require_open_land(opened.study.design, opened.areas)
        check_results_folder(out, _sure_files(opened), opened.files)
        with (
            locked(out) as work,
            publishing(out, "run", opened.files, scratch=work, seal="provenance.json") as drafts,
            start_workers(jobs) as workers,
        ):
            cache = Cache(work / "cache")
            cache.begin()
            graded = grade_opened(opened, cache, workers)
            designed = design_for_report(graded, workers)
            results = summarise(graded, designed, cache, workers, notes)
            if designed.comparison:
                write_plans(designed, drafts / "design")
            _write_maps(graded, drafts / "maps")
            write_report(results, drafts)
            write_text(drafts / "provenance.json", json.dumps(_provenance(opened), indent=2, ensure_ascii=False) + "\n")
            cache.prune()
        if not opened.baseline.is_named:
            opened.baseline.save(graded.index.baseline)
    repeat(notes)
    return StudyResult(out, results)


def _sure_files(opened: Opened) -> list[str]:
    study = opened.study
    names = ["report.html", "results.xlsx", "provenance.json", "tables/quality.csv", "tables/data.csv"]
    names += [f"maps/{year}.tif" for year in study.years]
    return names + ["design/plan.gpkg"] * bool(study.design and study.design.budget is not None)


def _write_maps(graded: Graded, folder: Path) -> None:
    for city in graded.cities:
        own = folder / file_safe(city.area.place) if graded.study.cities else folder
        own.mkdir(parents=True, exist_ok=True)
        for path in (*city.maps.folder.glob("*.tif*"), *city.change_folder.glob("*.tif*")):
            shutil.copyfile(path, own / path.name)


def _provenance(opened: Opened) -> dict[str, Any]:
    return {
        "versions": {"bluegreen": __version__, "code": code_version(), "python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        "seed": opened.study.seed,
        "settings": opened.study.model_dump(mode="json"),
        "inputs": {path.as_posix(): {"sha256": file_hash(path)} for path in opened.files if path.exists()},
    }
