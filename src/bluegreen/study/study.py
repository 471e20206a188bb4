"""A study that works out what it is asked for, and remembers it."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from bluegreen.errors import InputError, require_choice
from bluegreen.files import PathLike
from bluegreen.notes import Note, collect_notes, repeat
from bluegreen.study.engine import Engine
from bluegreen.study.inputs import detached, require_unchanged
from bluegreen.study.result import StudyResult
from bluegreen.study.settings import StudySettings, values_in
from bluegreen.study.study_file import Keys, StudyLike, read_study, with_changes
from bluegreen.workers import Jobs

if TYPE_CHECKING:
    from bluegreen.geo.vector import VectorLike
    from bluegreen.quality.grading import Index
    from bluegreen.results.access import Access
    from bluegreen.results.land import Maps, Metrics
    from bluegreen.results.models import Models, Outlook
    from bluegreen.results.plans import Plans
    from bluegreen.results.services import Services
    from bluegreen.study.graph import Graph

Answer = TypeVar("Answer")


class Study:
    """A study that works out only what it is asked for, and only once.

    Each question looks at the files as they are then, and repeats only the stages whose inputs have changed. Answers
    are copies, which you may edit.

    Args:
        source: A study file, or a dictionary of the same keys, whose paths start at the working folder. In place of a
            file, a key may hold an array, a `Raster`, a rasterio dataset, a GeoDataFrame, a data frame or a `System`.
        folder: The folder of the study's results. Finished stages are kept there for later runs, and its baseline is
            used. None keeps them until Python ends.
        refit: Fit the baseline anew. Earlier grades may change.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.
    """

    def __init__(
        self, source: StudyLike, folder: PathLike | None = None, *, refit: bool = False, jobs: Jobs = None
    ) -> None:
        self._first_settings = read_study(source)
        file = None if isinstance(source, Mapping) else Path(source).absolute()
        self._engine = Engine(file, None if folder is None else Path(folder).absolute(), refit, jobs)
        self._said: list[Note] = []  # shared, like the engine, with every study that is changed from this one
        self._changes: tuple[tuple[Keys, Path], ...] = ()

    def changed(self, **keys: Any) -> Study:
        """The same study with some keys changed. This one stays as it is, and the two share their stages.

        Args:
            **keys: As in the study file, such as `index={"weights": "equal"}`. A section keeps the keys that are not
                named. None restores a key's default.

        Returns:
            A `Study`.
        """
        study = copy.copy(self)
        study._changes = (*self._changes, (detached(keys), Path.cwd()))
        study._settings()
        return study

    def maps(self, place: str | None = None) -> Maps:
        """The land-cover maps.

        Args:
            place: One of several `[[cities]]`. None takes the first.

        Returns:
            A `Maps` with the `rasters` by year, the `classes` with their roles, and the `quality` of their making.
        """

        def maps(graph: Graph) -> Maps:
            _require_maps(graph)
            cities = graph.settings.mapped_cities
            name = next(iter(cities)) if place is None else place
            require_choice("city", name, cities)
            return graph.lasting_maps(name)

        return self._answer(maps)

    def metrics(self) -> Metrics:
        """The landscape metrics, change and accuracy of the maps.

        Returns:
            A `Metrics` with a `table` by place, year and class, `transitions`, `gains`, `accuracy`, `error_matrix`, and
            the `verdicts` on the years' maps.
        """

        def metrics(graph: Graph) -> Metrics:
            _require_maps(graph)
            return graph.metrics

        return self._answer(metrics)

    def index(self) -> Index:
        """The grades.

        Returns:
            An `Index`, as from `quality_index`, for `contributions`, `uncertainty` and the like.
        """
        return self._answer(lambda graph: graph.graded.index)

    def access(self) -> Access:
        """Who is within reach of green and of water.

        Returns:
            An `Access`, as from `access`.
        """
        access = self._answer(lambda graph: graph.access)
        if access is None:
            raise InputError("Access needs residents. Add a population under [access].")
        return access

    def services(self) -> Services:
        """Heat, stormwater and carbon on the latest maps. `report` writes their rasters.

        Returns:
            A `Services` with tables of `heat`, `runoff` and `carbon` by place, the `coefficients`, and all else that
            the keys under `[services]` add. A table is empty if some class is among the `unknown_classes`.
        """

        def services(graph: Graph) -> Services:
            _require_maps(graph)
            assert graph.services is not None
            return graph.services

        return self._answer(services)

    def design(self) -> Plans:
        """The best plan for the study's budget, its alternatives, and the study's drawn plans.

        Returns:
            A `Plans`, as from `design_study`.
        """

        def plans(graph: Graph) -> Plans:
            if graph.design.budget is None:
                raise InputError('A design needs a budget. Give one, as in changed(design={"budget": 1e6}).')
            graph.check()
            return graph.plans

        return self._answer(plans)

    def compare(self, plans: VectorLike | Sequence[VectorLike] | Mapping[str, VectorLike]) -> Plans:
        """Score plans that were drawn as polygons, beside today's city.

        Args:
            plans: Files or GeoDataFrames with optional fields `kind` and `cost`: one, a list, or a dictionary by name.

        Returns:
            A `Plans`, as from `design_study`.
        """

        def scored(graph: Graph) -> Plans:
            if not graph.design.drawn:
                raise InputError("There is no plan to compare. Give at least one.")
            return graph.plans

        return self.changed(design={"drawn": plans, "budget": None})._answer(scored)

    def model(self) -> Models:
        """The neural networks, each validated on rows that it has not seen.

        Returns:
            A `Models` with the index's `surrogate`, the model of the study's `target`, and estimates `from_maps`. One
            that does not apply is None.
        """
        return self._answer(lambda graph: graph.models)

    def outlook(self) -> Outlook:
        """What lies ahead, and what would reach the next level.

        Returns:
            An `Outlook` with the `forecast`, the scenarios as `what_if`, and the `goal`.
        """
        return self._answer(lambda graph: graph.outlook)

    def report(self, out: PathLike | None = None) -> StudyResult:
        """Write the maps, tables, figures, workbook and report, and save the baseline beside them.

        Args:
            out: The folder for the results. None takes the study's, unless this one is `changed`.

        Returns:
            A `StudyResult`.
        """
        if out is None and self._changes:
            raise InputError("A changed study's report would replace the first one's, and its baseline. Name a folder.")
        folder = self._engine.folder if out is None else Path(out)
        if folder is None:
            raise InputError("The report needs a folder. Name one.")
        with self._each_note_once():
            return self._engine.report(self._settings(), folder)

    def _settings(self) -> StudySettings:
        file = self._engine.file
        settings = self._first_settings if file is None else read_study(file)
        for changes, folder in self._changes:
            settings = with_changes(settings, changes, folder)
        for source in values_in(settings):
            require_unchanged(source)
        return settings

    def _answer(self, question: Callable[[Graph], Answer]) -> Answer:
        with self._each_note_once():
            return copy.deepcopy(self._engine.answer(self._settings(), question))

    @contextmanager
    def _each_note_once(self) -> Iterator[None]:
        with self._engine.turn:
            with collect_notes() as notes:
                yield
            new_notes = [note for note in notes if note not in self._said]
            self._said.extend(new_notes)
        repeat(new_notes)


def _require_maps(graph: Graph) -> None:
    if not graph.settings.mapped_cities:
        raise InputError("The study has no maps. Add [imagery.years] or [landcover.years].")
