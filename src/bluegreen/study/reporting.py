"""Every stage that a study has the inputs for, gathered into its report."""

import pickle
from dataclasses import replace
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from bluegreen.files import file_safe
from bluegreen.notes import Note, collect_notes, repeat
from bluegreen.opendata.sources import SOURCES
from bluegreen.report.findings.summary import findings
from bluegreen.report.results import Results
from bluegreen.report.writing import write_report
from bluegreen.results.atlas import Atlas
from bluegreen.results.land import stacked
from bluegreen.study.folder import files_in
from bluegreen.study.gathered import Gathered
from bluegreen.study.graph import Graph
from bluegreen.study.result import Report
from bluegreen.study.stages.atlas import atlas_of, atlas_of_shapes, with_access, with_services

_MOST_ATLASES = 12  # more cities' maps would make the page too heavy to mail


def make_report(graph: Graph, gathered: Gathered) -> Report:
    # The limit that the workers set has not reached the libraries that were imported since.
    with threadpool_limits(1), collect_notes() as notes:
        repeat(list(gathered.notes))
        graph.check()
        results = _results(graph, gathered, notes)
        files = _map_files(graph)
        if results.plans:
            files |= files_in(graph.plan_files(), "design")
        lacks_font = write_report(results, graph.work.folder)
    repeat(notes)
    return Report(
        files=files | files_in(graph.work.folder),
        findings=findings(results),
        quality=results.grades.table,
        baseline=graph.graded.index.baseline,
        pickled_results=pickle.dumps(results, pickle.HIGHEST_PROTOCOL),
        has_every_city=len(graph.measured) == len(graph.settings.mapped_cities),
        lacks_font=lacks_font,
    )


def _results(graph: Graph, gathered: Gathered, notes: list[Note]) -> Results:
    settings = graph.settings
    cities = [graph.mapped[place] for place in graph.measured]
    grades = graph.grades
    has_plans = graph.design.budget is not None or bool(graph.design.drawn)
    return Results(
        title=settings.title,
        language=settings.language,
        synthetic=settings.synthetic,
        seed=settings.seed,
        classes=stacked([city.maps.classes for city in cities]),
        built_stand_ins=[name for city in cities for name in city.area.classes.built_stand_ins],
        map_quality=stacked([city.maps.quality for city in cities]),
        metrics=graph.metrics,
        grades=grades,
        access=graph.access,
        services=graph.services,
        plans=graph.plans if has_plans else None,
        models=graph.models,
        outlook=graph.outlook,
        atlases=_atlases(graph, has_plans),
        credits=_credits(graph, gathered),
        notes=list(notes),
    )


def _credits(graph: Graph, gathered: Gathered) -> pd.DataFrame:
    """OpenStreetMap is credited for a study's own extract too."""
    access = graph.settings.access
    names = dict.fromkeys([*gathered.sources, *["overpass"] * bool(access and access.osm)])
    rows = [(SOURCES[name].title, SOURCES[name].credit, SOURCES[name].licence) for name in names]
    return pd.DataFrame(rows, columns=["source", "credit", "licence"])


def _atlases(graph: Graph, has_plans: bool) -> list[Atlas]:
    atlases = []
    for place, measured in list(graph.measured.items())[:_MOST_ATLASES]:
        atlas = atlas_of(graph.mapped[place].area, graph.mapped[place].maps, measured)
        atlas = with_services(atlas, graph.assessed[place].rasters)
        atlases.append(atlas)
    if graph.access:
        atlases = [with_access(next(iter(atlases), None) or atlas_of_shapes(graph.city), graph.city, graph.access)]
    if has_plans:
        drawn = graph.atlas_of_plans
        atlases = [replace(atlas, plans=drawn.plans, spaces=drawn.spaces, legend=drawn.legend) for atlas in atlases]
    return atlases


def _map_files(graph: Graph) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for place, measured in graph.measured.items():
        folder = f"maps/{file_safe(place)}" if graph.settings.cities else "maps"
        for source in {graph.mapped[place].maps.folder, *(path.parent for path in measured.changes.values())}:
            files |= files_in(source, folder)
        folder = folder.replace("maps", "services", 1)
        files |= {f"{folder}/{path.name}": path for path in graph.assessed[place].rasters.values()}
    return files
