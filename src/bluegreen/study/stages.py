"""A study from its file to its index: what every command on a study begins with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from bluegreen import progress
from bluegreen.addresses import Address
from bluegreen.errors import InputError
from bluegreen.files import existing_file
from bluegreen.notes import Note, collect_notes, notify, repeat
from bluegreen.quality.baseline import BaselineFile
from bluegreen.quality.grading import Index
from bluegreen.study.areas import StudyArea, open_area
from bluegreen.study.cache import Cache
from bluegreen.study.layers import check_design_inputs
from bluegreen.study.mapping import Maps, make_maps
from bluegreen.study.measuring import Tables, measure
from bluegreen.study.scoring import Scoring, grade_study, joined_values, prepare_scoring
from bluegreen.study.settings import Study, StudyLike, named_files, read_study
from bluegreen.study.sources import is_ready, make_image, stand_in
from bluegreen.study.unused import require_used_keys
from bluegreen.workers import SERIAL, Workers


@dataclass(frozen=True)
class Measured:
    area: StudyArea
    maps: Maps
    tables: Tables
    change_folder: Path


@dataclass(frozen=True)
class Graded:
    """A study as far as its index."""

    study: Study
    scoring: Scoring
    cities: list[Measured]
    known: pd.DataFrame
    index: Index


@dataclass(frozen=True)
class Opened:
    """A study whose inputs have all been checked."""

    study: Study
    files: list[Path]
    areas: list[StudyArea]
    scoring: Scoring
    baseline: BaselineFile


def open_study(source: StudyLike, out: Path, refit: bool = False, seed: int | None = None) -> Opened:
    with progress.step("Checking the inputs"):
        study = read_study(source)
        study = study if seed is None else study.model_copy(update={"seed": seed})
        own = [] if isinstance(source, Mapping) else [Path(source)]
        files = list(dict.fromkeys([*own, *(Address.of(file).file for file in named_files(study))]))
        require_used_keys(study)
        areas = _each_city(study.mapped_cities, lambda place, city: open_area(study, place, partial(stand_in, city)))
        check_design_inputs(study, areas)
        named = study.index.baseline
        baseline = BaselineFile(existing_file(named) if named else out / "baseline.json", named is not None, refit)
        return Opened(study, files, areas, prepare_scoring(study, areas), baseline)


def grade_opened(opened: Opened, cache: Cache, workers: Workers) -> Graded:
    study = opened.study
    scoring = opened.scoring

    # Many cities are best shared out whole, and a few tile by tile.
    outer, inner = (workers, SERIAL) if len(opened.areas) > 2 * workers.count else (SERIAL, workers)
    cities = _each_city(
        {area.place: area for area in opened.areas}, partial(_map_and_measure, study, scoring, cache, inner), outer
    )
    known, absent = joined_values(scoring, pd.concat(city.tables["metrics"] for city in cities) if cities else None)
    return Graded(study, scoring, cities, known, grade_study(scoring, known, absent, opened.baseline))


def _map_and_measure(
    study: Study, scoring: Scoring, cache: Cache, workers: Workers, place: str, area: StudyArea
) -> Measured:
    if area.is_imagery and not all(is_ready(area.settings, year) for year in area.rasters):
        area = open_area(study, place, partial(make_image, area.settings, cache, workers))
    maps = make_maps(area, study.seed, cache, workers)
    return Measured(area, maps, *measure(area, maps, scoring.metrics, cache, workers))


def _each_city(cities: dict[str, Any], stage: Callable[[str, Any], Any], workers: Workers = SERIAL) -> list[Any]:
    """One city that fails is reported, and does not lose the others."""
    results = []
    errors = []
    for place, (result, notes) in zip(cities, workers.map(partial(_attempt, stage), cities.items()), strict=True):
        repeat(notes)
        if isinstance(result, InputError):
            errors.append(result)
            notify("inputs", "{place} failed and is left out: {reason}", place=place, reason=str(result))
        else:
            results.append(result)
    if errors and not results:
        raise errors[0]
    return results


def _attempt(stage: Callable[[str, Any], Any], city: tuple[str, Any]) -> tuple[Any, list[Note]]:
    with collect_notes() as notes:
        try:
            return stage(*city), notes
        except InputError as error:
            return error, notes
