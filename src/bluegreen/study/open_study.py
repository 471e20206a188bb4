"""A study that is being worked on. Its file may be incomplete, and every answer comes with all its notes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd

from bluegreen.design.green_gaps import GreenGaps, green_gaps
from bluegreen.errors import InputError
from bluegreen.landcover.accuracy import draw_points
from bluegreen.landcover.olofsson import Accuracy
from bluegreen.measures.catalogue import measures
from bluegreen.measures.measure import Measure
from bluegreen.notes import collect_notes
from bluegreen.quality.indicators import System
from bluegreen.results.grades import Grades
from bluegreen.results.land import Maps
from bluegreen.study.classes import LandClasses, resolve_classes
from bluegreen.study.engine import Answer, Engine
from bluegreen.study.found_classes import FoundClasses, find_classes
from bluegreen.study.gathered import Failures
from bluegreen.study.graph import Graph
from bluegreen.study.result import StudyResult
from bluegreen.study.settings import StudySettings
from bluegreen.study.stages.accuracy import assess_maps, stratify
from bluegreen.study.stages.canvas import Canvas, open_canvas
from bluegreen.study.stages.design import Designs
from bluegreen.study.stages.index import Graded
from bluegreen.study.stages.plan_scores import has_placeholder_upkeep, prices_of
from bluegreen.study.stages.scoring import choose_system, judgements_of
from bluegreen.study.study_file import read_ground, read_study, with_changes
from bluegreen.workers import Jobs

_UNCHECKED = {"reference": None, "reference_field": None}


@dataclass(frozen=True)
class DraftClasses:
    found: FoundClasses
    classes: LandClasses
    problem: InputError | None  # that would stop the study

    def names_in(self, language: str) -> dict[int, str]:
        found = self.found
        with collect_notes():
            named = resolve_classes(found.declared, found.legend, found.source, language, is_draft=True)
        return named.labelled_legend.names


@dataclass(frozen=True)
class Indicators:
    system: System
    preset: str
    columns: list[str]  # of the study's tables


@dataclass(frozen=True)
class LaidOut:
    designs: Designs
    currency: str
    placeholders: list[str]
    has_placeholder_upkeep: bool


class OpenStudy:
    def __init__(self, file: Path, results: Path, jobs: Jobs = None) -> None:
        self.file = file
        self._results = results
        self._engine = Engine(file, results, False, jobs)
        self._failures: Failures = {}

    def settings(self) -> StudySettings:
        return read_study(self.file)

    def ground(self) -> StudySettings:
        return read_ground(self.file)

    def canvas(self) -> Canvas | None:
        return self._engine.answer(self.ground(), lambda graph: open_canvas(graph.work, graph.settings))

    def classes(self, canvas: Canvas) -> DraftClasses:
        """It waits for no other question."""
        settings = self.ground()
        # Gathered maps bring their own legend.
        city, declared = (settings, settings.classes) if canvas.is_imagery else (canvas.city, canvas.classes)
        found = find_classes(city, declared, canvas.rasters)
        parts = (found.declared, found.legend, found.source, settings.language)
        try:
            return DraftClasses(found, resolve_classes(*parts), None)
        except InputError as error:
            return DraftClasses(found, resolve_classes(*parts, is_draft=True), error)

    def maps(self) -> Maps:
        return self._on_maps(lambda graph, place: graph.lasting_maps(place), **_UNCHECKED)

    def points_to_check(self, count: int) -> gpd.GeoDataFrame:
        """On the latest map, inside the boundary."""

        def drawn(graph: Graph, place: str) -> gpd.GeoDataFrame:
            city = graph.mapped[place]
            year = max(city.maps.rasters)
            classes, _ = stratify(graph.work, city.maps.rasters[year], city.area.boundary, city.area.sizes)
            return draw_points(classes, count, graph.settings.seed).assign(year=year)

        return self._on_maps(drawn, **_UNCHECKED)

    def accuracy(self) -> dict[int, Accuracy]:
        return self._on_maps(
            lambda graph, place: assess_maps(graph.work, graph.mapped[place].area, graph.mapped[place].maps)
        )

    def indicators(self) -> Indicators:
        """Whether or not their judgements are consistent."""

        def chosen(graph: Graph) -> Indicators:
            index = graph.settings.index
            areas = list(graph.areas.values())
            if not (areas or graph.context.reached or index.indicators or index.more or index.less):
                return Indicators(System(()), "", graph.yearbook.columns)
            system, preset = choose_system(index, graph.yearbook, areas, graph.context, judgements_of(index))
            return Indicators(system, preset, graph.yearbook.columns)

        return self._answer(chosen)

    def measures(self) -> list[Measure]:
        """Those that the study has the inputs for."""

        def possible(graph: Graph) -> list[Measure]:
            if graph.settings.cities or not (graph.areas or graph.settings.access):
                return []
            return [measure for measure in measures().values() if graph.city.lacking(measure) is None]

        return self._answer(possible, index=None, model=None, tables=None)

    def graded(self) -> tuple[Graded, list[tuple[str, int]]]:
        """With the places and years whose maps are doubtful."""
        return self._answer(lambda graph: (graph.graded, graph.doubtful))

    def grades(self) -> Grades:
        return self._answer(lambda graph: graph.grades)

    def laid_out(self, name: str | None) -> LaidOut:
        """One drawn plan, or for None the solver's. It needs no measure of the changed city, and so is soon there."""

        def plans(graph: Graph) -> LaidOut:
            if name is None:
                if graph.design.budget is None:
                    raise InputError("A design needs a budget. Give one.")
                graph.check()
            designs = graph.designs
            priced = list(designs.plans.values()), graph.design
            return LaidOut(designs, *prices_of(*priced), has_placeholder_upkeep(*priced))

        return self._answer(plans, design=self._only(name))

    def gains(self, name: str | None) -> pd.DataFrame:
        """Of the same plans, with a row for today's city first."""
        return self._summary(self._only(name))

    def green_gaps(self) -> GreenGaps:
        return self._answer(lambda graph: green_gaps(graph.setting))

    def today(self) -> pd.DataFrame:
        return self._summary({"drawn": None, "budget": None})

    def report(self) -> StudyResult:
        self.forget_failures()
        return self._engine.report(self.settings(), self._results)

    def forget_failures(self) -> None:
        self._failures.clear()

    def _only(self, name: str | None) -> dict[str, Any]:
        if name is None:
            return {"drawn": None}
        design = self.settings().design
        if design is None or name not in design.drawn_by_name:
            raise InputError(f"The study has no plan '{name}'.")
        return {"drawn": {name: design.drawn_by_name[name]}, "budget": None}

    def _summary(self, design: dict[str, Any]) -> pd.DataFrame:
        return self._answer(lambda graph: graph.scored_plans(is_brief=True).summary, design=design)

    def _answer(self, question: Callable[[Graph], Answer], **changes: Any) -> Answer:
        return self._engine.answer(with_changes(self.settings(), changes, self.file.parent), question, self._failures)

    def _on_maps(self, question: Callable[[Graph, str], Answer], **changes: Any) -> Answer:
        settings = with_changes(self.ground(), changes, self.file.parent)
        return self._engine.answer(settings, lambda graph: question(graph, graph.settings.main_place))
