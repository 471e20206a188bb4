"""A whole study, stage by stage."""

import json
import platform
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from bluegreen import progress
from bluegreen.errors import InputError
from bluegreen.files import PathLike, file_safe, write_text
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import FileRaster
from bluegreen.geo.tiles import grown
from bluegreen.geo.vector import split_layer
from bluegreen.notes import collect_notes, notify, repeat
from bluegreen.quality.baseline import Baseline
from bluegreen.quality.grading import Index
from bluegreen.quality.index import index_tables
from bluegreen.quality.uncertainty import uncertainty
from bluegreen.report.results import Atlas, Results
from bluegreen.report.writing import write_report
from bluegreen.study.cache import Cache, code_version, file_hash
from bluegreen.study.folder import WORK, check_folder, publishing
from bluegreen.study.mapping import Maps, make_maps
from bluegreen.study.measuring import Tables, measure
from bluegreen.study.modelling import model_study
from bluegreen.study.result import StudyResult
from bluegreen.study.scoring import Scoring, grade_study, joined_values, prepare_scoring
from bluegreen.study.settings import Study, named_files, read_study
from bluegreen.study.sites import Site, open_site
from bluegreen.study.sources import is_ready, make_image, stand_in
from bluegreen.version import __version__
from bluegreen.workers import Jobs, Workers, start_workers

_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "rasterio", "shapely", "scikit-learn", "matplotlib")
_DRAWS, _MOST_DRAWN = 2000, 20_000_000


@dataclass(frozen=True)
class Measured:
    site: Site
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
    sites: list[Site]
    scoring: Scoring
    baseline: Baseline | None


def run_study(
    study: PathLike, out: PathLike, *, refit: bool = False, seed: int | None = None, jobs: Jobs = None
) -> StudyResult:
    """Run a study file, and write its maps, tables, figures, workbook and report into the folder `out`.

    Stages whose inputs have not changed since the last run into that folder are not repeated. Its baseline is reused
    unless `refit` is set.
    """
    out = Path(out)
    with collect_notes() as notes:
        opened = open_study(study, out, refit, seed)
        with publishing(out) as draft, start_workers(jobs) as workers:
            cache = Cache(out / WORK / "cache")
            cache.begin()
            graded = grade_opened(opened, cache, workers)
            results = _results(graded, workers, notes)
            _write_maps(graded, draft / "maps")
            write_report(results, draft)
            if graded.index.baseline != Baseline({}, {}, {}) and graded.study.index.baseline is None:
                graded.index.baseline.save(draft / "baseline.json")
            write_text(draft / "provenance.json", json.dumps(_provenance(opened), indent=2, ensure_ascii=False) + "\n")
            cache.prune()
    repeat(notes)
    return StudyResult(out, results)


def open_study(path: PathLike, out: Path, refit: bool = False, seed: int | None = None) -> Opened:
    with progress.step("Checking the inputs"):
        study = read_study(path)
        study = study if seed is None else study.model_copy(update={"seed": seed})
        files = list(dict.fromkeys([Path(path), *(split_layer(file)[0] for file in named_files(study))]))
        check_folder(out, files)
        sites = _each_city(study.mapped_cities, lambda place, city: _open(study, place, partial(stand_in, city)))
        stored = study.index.baseline or out / "baseline.json"
        baseline = Baseline.load(stored) if not refit and (study.index.baseline or stored.exists()) else None
        return Opened(study, files, sites, prepare_scoring(study, sites), baseline)


def grade_opened(opened: Opened, cache: Cache, workers: Workers) -> Graded:
    study, scoring = opened.study, opened.scoring

    def map_and_measure(place: str, site: Site) -> Measured:
        if site.is_imagery and not all(is_ready(site.settings, year) for year in site.rasters):
            site = _open(study, place, partial(make_image, site.settings, cache, workers))
        maps = make_maps(site, study.classes, study.seed, cache, workers)
        return Measured(site, maps, *measure(site, maps, scoring.metrics, cache, workers))

    cities = _each_city({site.place: site for site in opened.sites}, map_and_measure)
    known, absent = joined_values(scoring, pd.concat(city.tables["metrics"] for city in cities) if cities else None)
    return Graded(study, scoring, cities, known, grade_study(scoring, known, absent, opened.baseline))


def _open(study: Study, place: str, make: Callable[[int], Raster]) -> Site:
    return open_site(place, study.mapped_cities[place], study.classes, len(study.cities) > 1, make)


def _each_city(cities: dict[str, Any], stage: Any) -> list[Any]:
    """One city that fails is reported, and does not lose the others."""
    results, errors = [], []
    for place, city in cities.items():
        try:
            results.append(stage(place, city))
        except InputError as error:
            errors.append(error)
            notify("inputs", "{place} failed and is left out: {reason}", place=place, reason=str(error))
    if errors and not results:
        raise errors[0]
    return results


def _results(graded: Graded, workers: Workers, notes: list[Any]) -> Results:
    study, index = graded.study, graded.index
    parts = [{"map_quality": city.maps.quality, **city.tables} for city in graded.cities]
    names = dict.fromkeys(name for part in parts for name in part)
    measured = {name: pd.concat([part[name] for part in parts if name in part], ignore_index=True) for name in names}
    modelled = model_study(study, index, graded.known, measured.get("metrics"), workers)
    tables = index_tables(index) | {"data": graded.known.reset_index()} | measured | modelled.tables
    draws = min(_DRAWS, _MOST_DRAWN // len(index.table))
    tables["uncertainty"] = uncertainty(index, draws, seed=study.seed)
    method = index.method
    facts = {
        "weights": list(method.weightings),
        "normalise": method.normalise,
        "aggregate": method.aggregate,
        "fill": method.fill,
        "own_levels": bool(method.levels),
        "thresholds": index.grader.thresholds,
        "draws": draws,
        "seed": study.seed,
        "target": study.model.target,
    }
    atlases = [_atlas(city) for city in graded.cities]
    tables = {name: table for name, table in tables.items() if len(table)}
    return Results(study.title, study.language, study.synthetic, tables, list(notes), modelled.verdicts, facts, atlases)


def _atlas(city: Measured) -> Atlas:
    """The study area and a margin around it."""
    site, window = city.site, city.site.grid.whole
    if site.boundary is not None:
        tight = site.grid.window_over(site.boundary.bounds) or window
        window = grown(tight, max(tight.width, tight.height) // 7).intersection(window)

    def cropped(rasters: dict[Any, Any]) -> dict[Any, Raster]:
        return {key: raster.on(site.grid.crop(window), categorical=True) for key, raster in rasters.items()}

    changes = {
        path.stem.removeprefix("gain_loss_"): FileRaster(path) for path in sorted(city.change_folder.glob("*.tif"))
    }
    images = site.rasters if site.is_imagery else {}
    sizes = site.sizes.rows(window.row_off, window.height)
    return Atlas(
        site.place, sizes, site.legend, site.zones, cropped(city.maps.rasters), cropped(images), cropped(changes)
    )


def _write_maps(graded: Graded, folder: Path) -> None:
    for city in graded.cities:
        own = folder / file_safe(city.site.place) if graded.study.cities else folder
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
