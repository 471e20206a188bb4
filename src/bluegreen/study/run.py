"""A whole study, from its file to its report."""

from bluegreen.files import PathLike
from bluegreen.study.result import StudyResult
from bluegreen.study.study import Study
from bluegreen.study.study_file import StudyLike
from bluegreen.workers import Jobs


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
    whole = Study(study, out, refit=refit, jobs=jobs)
    return (whole if seed is None else whole.changed(seed=seed)).report(out)
