"""Designing for a study, and comparing plans, without its report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import geopandas as gpd
import pandas as pd

from bluegreen.addresses import Address
from bluegreen.design.export import require_export, write_plan_dxf, write_scene
from bluegreen.errors import InputError
from bluegreen.files import PathLike, as_paths, file_safe
from bluegreen.geo.layer_file import write_vector
from bluegreen.geo.reading import open_raster
from bluegreen.geo.vector import VectorLike
from bluegreen.geo.writing import write_class_map
from bluegreen.outputs.writer import publishing
from bluegreen.report.language import Voice
from bluegreen.report.map_figures import plans_on_map
from bluegreen.report.writing import write_figure
from bluegreen.study.cache import Cache
from bluegreen.study.designing import Designed, city_of, design_city, named
from bluegreen.study.folder import check_results_folder, locked
from bluegreen.study.layers import require_open_land
from bluegreen.study.settings import Design, StudyLike, replaced
from bluegreen.study.stages import grade_opened, open_study
from bluegreen.study.summary import atlas_of
from bluegreen.tables.writing import write_table, write_workbook
from bluegreen.workers import Jobs, start_workers

_TABLE_FILES = {
    "design": "comparison",
    "design_places": "places",
    "design_metrics": "metrics",
    "quantities": "quantities",
    "budget_curve": "budget_curve",
}


@dataclass(frozen=True)
class Plans:
    summary: pd.DataFrame  # today's city, and then a row for each plan
    sites: dict[str, gpd.GeoDataFrame]
    tables: dict[str, pd.DataFrame]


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
        out: The folder for plan.gpkg, its alternatives and their scores. If it holds the study's results, their maps
            and baseline are used.
        objective: "access", "water", "equity", "connectivity" or "lqci", or weights as in `{"access": 2, "lqci": 1}`.
            None takes the study's.
        drawn: Plans of your own to score beside it: files, or layers by name. Empty takes the study's.
        export: Also write DXF and a 3D scene of the first plan.
        seed: The seed of the random choices. None takes the study's.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Plans` with a `summary` of today's city and each plan, each plan's `sites`, and all `tables`.
    """
    return _plans(study, budget, True, Path(out), objective, drawn, export, seed, jobs)


def compare_plans(
    study: StudyLike,
    drawn: Sequence[PathLike] | Mapping[str, VectorLike],
    out: PathLike,
    *,
    export: bool = False,
    jobs: Jobs = None,
) -> Plans:
    """Score plans that were drawn as polygons, beside today's city.

    Args:
        study: A study file, or a dictionary of the same keys, whose paths start at the working folder.
        drawn: The plans' files, or layers by name, with optional fields `kind` and `cost`. Empty takes the study's.
        out: The folder for the scores. If it holds the study's results, their maps and baseline are used.
        export: Also write DXF and a 3D scene of the first plan.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Plans`, as from `design_study`.
    """
    return _plans(study, None, False, Path(out), None, drawn, export, None, jobs)


def _plans(
    source: StudyLike,
    budget: float | None,
    solving: bool,
    out: Path,
    objective: str | Mapping[str, float] | None,
    drawn: Sequence[PathLike] | Mapping[str, VectorLike],
    export: bool,
    seed: int | None,
    jobs: Jobs,
) -> Plans:
    if export:
        require_export()
    opened = open_study(source, out, seed=seed)
    settings = replaced(opened.study.design or Design(), budget=budget, objective=objective)
    study = opened.study.model_copy(update={"design": settings})
    if solving and settings.budget is None:
        raise InputError("A design needs a budget. Give --budget, or budget under [design].")
    if solving:
        require_open_land(settings, opened.areas)
    drawn = dict(drawn) if isinstance(drawn, Mapping) else named(as_paths(drawn) or settings.drawn)
    if not solving and not drawn:
        raise InputError("There is no plan to compare. Name its file.")
    inputs = [
        *opened.files,
        *(Address.of(each).file for each in drawn.values() if not isinstance(each, gpd.GeoDataFrame)),
    ]
    check_results_folder(out, ["comparison.csv", "design.xlsx", *["plan.gpkg"] * solving], inputs)
    with (
        locked(out) as work,
        publishing(out, "design" if solving else "compare", inputs, scratch=work) as drafts,
        start_workers(jobs) as workers,
    ):
        graded = grade_opened(replace(opened, study=study), Cache(work / "cache"), workers) if opened.areas else None
        city = city_of(study, graded, workers)
        comparison = design_city(study, city, settings.budget if solving else None, drawn)
        designed = Designed(city, settings, comparison=comparison)
        tables = comparison.tables if comparison else {}
        write_plans(designed, drafts, export)
        filled = {_TABLE_FILES[name]: table for name, table in tables.items() if len(table)}
        for name, table in filled.items():
            write_table(table, drafts / f"{name}.csv")
        write_workbook(filled, drafts / "design.xlsx")
        if graded:
            atlas = atlas_of(graded.cities[0], designed)
            write_figure(lambda: plans_on_map(atlas, Voice(study.language)), drafts / "plans.png")
    return Plans(
        tables["design"], {name: sites.layer for name, sites in comparison.plans.items()} if comparison else {}, tables
    )


def write_plans(designed: Designed, folder: Path, export: bool | None = None) -> None:
    """The solver's plans as layers, and the first plan's map. By default it is also exported, if that is installed."""
    city = designed.city
    comparison = designed.comparison
    settings = designed.settings
    if city is None or comparison is None:
        return
    solved = {name: sites for name, sites in comparison.plans.items() if name in comparison.solved}
    for name, sites in solved.items():
        write_vector(sites.layer, folder / f"{name.replace(' ', '_')}.gpkg")
    name, sites = next(iter(comparison.plans.items()))
    if name in comparison.maps:
        write_class_map(comparison.maps[name], folder / f"{file_safe(name)}_map.tif")
    if export or (export is None and find_spec("trimesh") and find_spec("ezdxf")):
        write_plan_dxf(sites, folder / f"{file_safe(name)}.dxf")
        if cover := city.with_sites(sites).cover:
            write_scene(cover, open_raster(settings.terrain) if settings.terrain else None, settings.buildings, folder)
