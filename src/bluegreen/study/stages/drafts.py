"""The stages that classify each year's image: the base year's first, and the others as it teaches."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from bluegreen.geo.raster import Raster
from bluegreen.geo.raster_file import FileRaster
from bluegreen.history.carrying import Samples, as_labels, with_borrowed
from bluegreen.history.series import Series
from bluegreen.landcover.choices import Options, settled
from bluegreen.landcover.classify import classify_raster
from bluegreen.landcover.heights import WithHeights
from bluegreen.landcover.index_rules import IndexRules
from bluegreen.landcover.labels import Labels, report_dropped
from bluegreen.landcover.lesson import Teacher
from bluegreen.landcover.model import LandcoverModel
from bluegreen.notes import Note, collect_notes, notify, repeat
from bluegreen.study.stage import Workspace, stage
from bluegreen.study.stages.areas import StudyArea
from bluegreen.study.stages.series import Related

_SMALL_IMAGE = 4_000_000  # cells. Below it, workers gain more by taking a year each than a tile each
Teaching = tuple[Raster, Teacher]


@dataclass(frozen=True)
class Classified:
    path: Path
    method: str
    features: str
    min_cells: int
    separability: float | None
    rules: LandcoverModel | IndexRules

    @property
    def region(self) -> int:
        """The cells across a unit that was classified."""
        return self.rules.describer.step if isinstance(self.rules, LandcoverModel) else 1


def classify_years(work: Workspace, area: StudyArea, related: Related, seed: int) -> dict[int, Classified]:
    imagery = area.settings.imagery
    series = related.series
    options = Options(imagery.method, imagery.min_area_m2, seed=seed)
    options = replace(options, features=_features(area, series, replace(options, features=imagery.features)))
    teacher = area.teacher
    others = [year for year in series.images if year != series.base]
    if isinstance(teacher, Labels) and related.samples:
        cells = _base_cells(teacher, related.samples, series, is_stated=imagery.base_year is not None)
        base = classify_year(work, series.images[series.base], as_labels(teacher, cells), options)
        # Pixels and regions give different patches, so the base year chooses for all.
        options = replace(options, method=base.method)
        lessons = [
            _lesson_of_samples(work, teacher, related.samples, cells, base, series, year, imagery.normalise, seed)
            for year in others
        ]
    else:
        image = series.images[series.base]
        if area.heights is not None and options.features == "ready":
            image = WithHeights(image, area.heights)
        base = classify_year(work, image, teacher, options)
        lessons = [_lesson_of_rules(base.rules, series, year, imagery.normalise) for year in others]
    if area.grid.width * area.grid.height < _SMALL_IMAGE:
        results = list(work.workers.map(partial(_classify, work.serial, options), lessons, "Classifying the years"))
    else:
        results = [_classify(work, options, lesson) for lesson in lessons]
    repeat([note for _, notes in results for note in notes])
    found = {year: classified for year, (classified, _) in zip(others, results, strict=True)}
    return {year: found.get(year, base) for year in series.images}


def _features(area: StudyArea, series: Series, options: Options) -> str:
    """The same for every year. They are settled outside the stage, since a download may fail today and not tomorrow."""
    if not isinstance(area.teacher, Labels):
        return "ready" if area.has_ready_model else "classic"
    for image in series.images.values():
        if settled(options, image, area.sizes.typical_m, has_samples=True).features == "classic":
            return "classic"
    return "ready"


@stage
def classify_year(work: Workspace, image: Raster, teacher: Teacher, options: Options) -> Classified:
    path = work.folder / "map.tif"
    result = classify_raster(image, teacher, options, work.workers, path)
    return Classified(path, result.method, result.features, result.min_cells, result.separability, result.rules)


def _classify(work: Workspace, options: Options, lesson: Teaching) -> tuple[Classified, list[Note]]:
    """A worker has nobody to say its notes to, so they are returned."""
    with collect_notes() as notes:
        return classify_year(work, *lesson, options), notes


def _base_cells(labels: Labels, samples: Samples, series: Series, is_stated: bool) -> pd.DataFrame:
    year = series.base
    cells, strays = samples.of_base(series, is_stated)
    if len(samples.fits) and not is_stated:
        notify(
            "maps",
            "The samples with no year are taken to show {year}, and count for other years only where the ground is "
            "the same. If they show another year, name it as 'base_year'.",
            year=year,
        )
    if strays:
        notify(
            "maps",
            "{count} samples lie on ground that changed, and suit another year than {year}. They are left out.",
            count=strays,
            year=year,
        )
    dates = samples.cells["year"]
    is_usable = np.isfinite(samples.looks[year][:, 0])
    report_dropped(
        labels.of_year(year), samples.cells[is_usable & (dates.isna() | (dates == year))], series.images[year].name
    )
    return cells


def _lesson_of_rules(rules: LandcoverModel | IndexRules, series: Series, year: int, normalise: bool) -> Teaching:
    """A stored model must serve as it can. Index rules are fitted anew to an image that is not like the base."""
    if isinstance(rules, LandcoverModel) and rules.is_unaided:
        return series.images[year], None
    if normalise and year in series.relations and series.has_base_bands(year):
        return series.normalised(year), rules
    return series.images[year], rules if isinstance(rules, LandcoverModel) else None


def _lesson_of_samples(
    work: Workspace,
    labels: Labels,
    samples: Samples,
    of_base: pd.DataFrame,
    base: Classified,
    series: Series,
    year: int,
    normalise: bool,
    seed: int,
) -> Teaching:
    """One model draws the same line between classes in every year, so it is carried wherever it can be.

    Regions are told by their texture, which no change of light makes alike.
    """
    relation = series.relations.get(year)
    is_alike = relation is not None and relation.is_close and series.has_base_bands(year)
    has_own = bool((samples.cells["year"] == year).any())
    if normalise and is_alike and base.method != "regions" and not has_own:
        return series.normalised(year), base.rules
    cells = samples.carried(of_base, series, year)
    if relation is not None:
        cells = borrow_cells(work, cells, of_base, base.path, series.pair(year), seed)
    return series.images[year], as_labels(labels, cells)


@stage
def borrow_cells(
    work: Workspace, cells: pd.DataFrame, of_base: pd.DataFrame, base_map: Path, pair: Series, seed: int
) -> pd.DataFrame:
    return with_borrowed(cells, of_base, FileRaster(base_map), pair, seed)
