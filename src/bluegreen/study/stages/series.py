"""The stages that choose the base year of a series of images, and relate every other year to it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import shapely
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.geo.raster import Raster
from bluegreen.history.appearance import Glimpse, grain_of
from bluegreen.history.base_year import familiarity, plant_contrast, ranked
from bluegreen.history.carrying import Samples, dated_cells, looks_at
from bluegreen.history.clouds import Overcast, overcast
from bluegreen.history.series import Series
from bluegreen.history.unchanged import Relation, relate
from bluegreen.landcover.choices import Options, as_trained, scene_of
from bluegreen.landcover.classify import with_standard_names
from bluegreen.landcover.labels import Labels
from bluegreen.landcover.model import LandcoverModel
from bluegreen.notes import notify
from bluegreen.study.stage import Workspace, stage
from bluegreen.study.stages.areas import StudyArea
from bluegreen.study.stages.images import Images, align_years

_AS_CLEAR = 0.9  # of the best image. The latest year matters most, so only a clearly better one replaces it
_AS_FAMILIAR = 0.98  # the same for a model, which knows one image alone
_TRIES = 3  # base years, of which the first sound one is taken
_SOME_CLOUD = 1.0  # percent of the study area


@dataclass(frozen=True)
class Related:
    series: Series
    table: pd.DataFrame  # by year: the base year, the share of unchanged ground, and the signs of a faulty image
    samples: Samples | None = None  # of a study that has samples and several years

    @property
    def has_sound_base(self) -> bool:
        """If most years are unlike the base, the fault is the base's."""
        is_clouded = self.table["cloud_percent"][self.series.base] > _SOME_CLOUD
        return not is_clouded and self.table["is_unrelated"].sum() <= len(self.table) / 2


def relate_years(work: Workspace, area: StudyArea, seed: int) -> Related:
    imagery = area.settings.imagery
    images = align_years(work, area.rasters) if imagery.align else area.rasters
    images = {year: with_standard_names(image) for year, image in images.items()}
    grain = grain_of(area.sizes.typical_m)
    related_to = partial(_related, work, images, grain, area.boundary)
    teacher = area.teacher
    if len(images) == 1:
        return related_to(max(images))
    if isinstance(teacher, Labels):
        related = related_to(imagery.base_year or max(images))
        samples = follow_samples(work, teacher, related.series, seed)
        base = imagery.base_year or samples.home_year
        if base != related.series.base:
            related = related_to(base)
        return _with_samples(related, samples)
    if imagery.base_year is not None or area.has_ready_model:
        return related_to(imagery.base_year or max(images))
    years = rank_years(work, teacher, images, grain, area.sizes.typical_m)
    if teacher is not None:
        notify(
            "maps",
            "The stored model suits the image of {year} best, and the other years are mapped from that. If it was "
            "trained on another, name that as 'base_year'.",
            year=years[0],
        )
        return related_to(years[0])
    return next((each for each in map(related_to, years[:_TRIES]) if each.has_sound_base), None) or related_to(years[0])


def _related(work: Workspace, images: Images, grain: int, boundary: shapely.Geometry | None, base: int) -> Related:
    found = relate_all(work, images, base, grain, boundary)
    firm = {year: relation for year, (relation, _) in found.items()}
    rows = {year: (100 * each.unchanged, each.likeness, clouds.own) for year, (each, clouds) in found.items()}
    rows[base] = (np.nan, np.nan, min((clouds.base for _, clouds in found.values()), default=np.nan))
    table = pd.DataFrame(rows.values(), list(rows), ["unchanged_percent", "likeness", "cloud_percent"], float)
    table = table.reindex(list(images)).assign(is_unrelated=[year not in rows for year in images], base_year=base)
    return Related(Series(images, base, firm, grain), table)


def _with_samples(related: Related, samples: Samples) -> Related:
    """Where the user knows of a change that the images do not show, that year's own map stands."""
    series = related.series
    apart = samples.contradicting(series)
    relations = {year: each for year, each in series.relations.items() if year not in apart}
    table = related.table.assign(is_contradicted=related.table.index.isin(apart))
    return Related(replace(series, relations=relations), table, samples)


@stage
def follow_samples(work: Workspace, labels: Labels, series: Series, seed: int) -> Samples:
    images = series.images
    cells = dated_cells(labels, images[series.base].grid, seed, work.workers)
    task = partial(looks_at, cells=cells, grain=series.grain)
    looks = work.workers.map(task, images.values(), "Following the samples")
    return Samples.of(cells, dict(zip(images, looks, strict=True)), series)


@stage
def rank_years(work: Workspace, model: LandcoverModel | None, images: Images, grain: int, cell_m: float) -> list[int]:
    scores = work.workers.map(partial(_suitability, work.serial, model, grain, cell_m), images.values())
    bands = {year: len(image.bands) for year, image in images.items()}
    return ranked(dict(zip(images, scores, strict=True)), bands, _AS_CLEAR if model is None else _AS_FAMILIAR)


def _suitability(work: Workspace, model: LandcoverModel | None, grain: int, cell_m: float, image: Raster) -> float:
    if model is None:
        return plant_contrast(glimpse_of(work, image, grain, None), image.name)
    try:
        return familiarity(
            model, scene_of(as_trained(image, model, cell_m), model.describer, Options(), cell_m, work.workers)
        )
    except InputError:  # it is said again when that year is classified
        return 0.0


@stage
def relate_all(
    work: Workspace, images: Images, base: int, grain: int, boundary: shapely.Geometry | None
) -> dict[int, tuple[Relation, Overcast]]:
    """Of the years that relate to the base firmly."""
    others = {year: image for year, image in images.items() if year != base}
    if not others:
        return {}
    grid = images[base].grid
    window = None if boundary is None else grid.window_over(boundary.bounds)
    whole, near = (glimpse_of(work, images[base], grain, within) for within in (None, window))
    rows, columns = (near.places * grid.shape).T
    is_inside = (
        np.ones(len(rows), bool)
        if boundary is None
        else shapely.intersects_xy(boundary, *grid.coordinates(columns, rows))
    )
    task = partial(_relate, work.serial, whole, near, window, is_inside, grain)
    found = work.workers.map(task, others.values(), "Finding unchanged ground")
    return {year: each for year, each in zip(others, found, strict=True) if each}


def _relate(
    work: Workspace,
    whole: Glimpse,
    near: Glimpse,
    window: Window | None,
    is_inside: np.ndarray,
    grain: int,
    image: Raster,
) -> tuple[Relation, Overcast] | None:
    """All of an image shows its light, but only clouds over the study area matter."""
    relation = relate(glimpse_of(work, image, grain, None), whole)
    if relation is None or not relation.is_firm:
        return None
    return relation, overcast(glimpse_of(work, image, grain, window), near, relation, is_inside)


@stage
def glimpse_of(work: Workspace, image: Raster, grain: int, within: Window | None) -> Glimpse:
    return Glimpse.of(image, grain, within)
