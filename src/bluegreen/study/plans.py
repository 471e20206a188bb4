"""Designing for a study, and comparing plans, without its report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from bluegreen.design.export import require_export
from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.geo.vector import VectorLike
from bluegreen.notes import repeat
from bluegreen.outputs.writer import publishing
from bluegreen.results.plans import Plans
from bluegreen.study.folder import WORK, cache_in, check_results_folder, copy_files, files_in, locked, stored_baseline
from bluegreen.study.gathered import with_open_data
from bluegreen.study.graph import Graph
from bluegreen.study.inputs import detached
from bluegreen.study.settings import StudySettings
from bluegreen.study.stage import Workspace
from bluegreen.study.study_file import StudyLike, input_files, read_study, with_changes
from bluegreen.workers import Jobs, start_workers


def design_study(
    study: StudyLike,
    budget: float | None,
    out: PathLike,
    *,
    objective: str | Mapping[str, float] | None = None,
    drawn: Sequence[PathLike] | Mapping[str, VectorLike] = (),
    export: bool = False,
    seed: int | None = None,
    jobs: Jobs = None,
) -> Plans:
    """Choose where to add green and water for a budget.

    Args:
        study: A study file, or a dictionary of the same keys, whose paths start at the working folder.
        budget: What the plan may cost, in the unit of the study's costs. None takes the study's budget.
        out: The folder for plan.gpkg, its layout, sheets, alternatives and scores. If it holds the study's
            results, their maps and baseline are used.
        objective: "access", "water", "equity", "connectivity", "lqci" or any measure, or weights as in
            `{"access": 2, "lqci": 1}`. None takes the study's.
        drawn: Plans of your own to score beside it: files, or layers by name. Empty takes the study's.
        export: Insist on DXF and a 3D scene of the first plan, which are written whenever the extra
            `export` is installed.
        seed: The seed of the random choices. None takes the study's.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Plans` with a `summary` of today's city and each plan, each plan's `sites`, and all `tables`.
    """
    settings = _overridden(read_study(study), seed, budget=budget, objective=objective, drawn=drawn or None)
    if settings.design is None or settings.design.budget is None:
        raise InputError("A design needs a budget. Give --budget, or budget under [design].")
    return _publish(study, settings, Path(out), "design", export, jobs)


def compare_plans(
    study: StudyLike,
    drawn: Sequence[PathLike] | Mapping[str, VectorLike],
    out: PathLike,
    *,
    export: bool = False,
    seed: int | None = None,
    jobs: Jobs = None,
) -> Plans:
    """Score plans that were drawn as polygons, beside today's city.

    Args:
        study: A study file, or a dictionary of the same keys, whose paths start at the working folder.
        drawn: The plans' files, or layers by name, with optional fields `kind` and `cost`. Empty takes the study's.
        out: The folder for the scores. If it holds the study's results, their maps and baseline are used.
        export: Insist on DXF and a 3D scene of the first plan, which are written whenever the extra
            `export` is installed.
        seed: The seed of the layouts. None takes the study's.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Plans`, as from `design_study`.
    """
    settings = _overridden(read_study(study), seed, drawn=drawn or None)
    if settings.design is None or not settings.design.drawn:
        raise InputError("There is no plan to compare. Name its file.")
    unsolved = with_changes(settings, {"design": {"budget": None}}, Path.cwd())
    return _publish(study, unsolved, Path(out), "compare", export, jobs)


def _overridden(settings: StudySettings, seed: int | None, **design: object) -> StudySettings:
    """None keeps the study's own."""
    given = {name: value for name, value in design.items() if value is not None}
    changes = {"design": detached(given), "seed": settings.seed if seed is None else seed}
    return with_changes(settings, changes, Path.cwd(), "The design")


def _publish(study: StudyLike, settings: StudySettings, out: Path, command: str, export: bool, jobs: Jobs) -> Plans:
    if export:
        require_export()
    inputs = input_files(settings, None if isinstance(study, Mapping) else Path(study))
    with locked(out, inputs), start_workers(jobs) as workers:
        settings, gathered = with_open_data(settings, workers)
        repeat(list(gathered.notes))
        if command == "design" and settings.design is not None and settings.design.budget is None:
            raise InputError("No plan can be made from what was gathered. The notes above say what is missing.")
        graph = Graph(Workspace(cache_in(out), workers=workers), settings, stored_baseline(settings, out, refit=False))
        graph.check()
        solved = ["plan.gpkg"] if command == "design" else []
        check_results_folder(out, ["comparison.csv", "design.xlsx", "layout.gpkg", *solved], inputs)
        files = files_in(graph.plan_files())
        with publishing(out, command, inputs, scratch=out / WORK) as drafts:
            copy_files(files, drafts)
    return graph.plans
