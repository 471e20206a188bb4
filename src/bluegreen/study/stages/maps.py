"""The stages that give every year its land-cover map."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd
import shapely

from bluegreen.errors import listing
from bluegreen.geo.footprint import Footprint, OnFootprint
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import Raster
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.writing import write_class_map
from bluegreen.landcover.classify import COARSE_M, Options, classify_raster, confidence_path
from bluegreen.landcover.labels import Labels
from bluegreen.landcover.temporal_filter import Year, steady
from bluegreen.notes import Note, collect_notes, notify, repeat
from bluegreen.results.land import Maps
from bluegreen.study.scratch import scratch_folder
from bluegreen.study.stage import Workspace, stage
from bluegreen.study.stages.areas import StudyArea
from bluegreen.study.stages.images import Images, match_years

_SMALL_IMAGE = 4_000_000  # cells. Below it, workers gain more by taking a year each than a tile each
_HIDDEN_WORTH_SAYING = 0.5  # percent of the study area, which is the least that rounds to 1
_UNLIKE_WORTH_SAYING = 5.0  # a few percent are only mixed cells


@dataclass(frozen=True)
class Classified:
    path: Path
    method: str
    min_cells: int
    separability: float | None


def make_maps(work: Workspace, area: StudyArea, seed: int) -> Maps:
    quality = pd.DataFrame()
    if area.is_imagery:
        images = match_years(work, area.settings, area.rasters)
        years = _classify_years(work, area, images, seed)
        folder, quality = steady_years(work, area.place, years, area.legend, area.footprint, area.boundary)
    else:
        folder = copy_maps(work, area.rasters, area.legend)
    rasters: dict[int, Raster] = {year: FileRaster(folder / f"{year}.tif") for year in area.rasters}
    classes = area.classes.table.assign(place=area.place)[["place", *area.classes.table]]
    return Maps(area.place, rasters, classes, quality, folder)


def kept_aside(maps: Maps) -> Maps:
    folder = scratch_folder() / f"maps{maps.folder.name}"
    if not folder.exists():
        draft = shutil.copytree(maps.folder, tempfile.mkdtemp(dir=scratch_folder()), dirs_exist_ok=True)
        with suppress(OSError):  # another thread was first
            Path(draft).rename(folder)
    return replace(maps, rasters={year: FileRaster(folder / f"{year}.tif") for year in maps.rasters}, folder=folder)


@stage
def copy_maps(work: Workspace, rasters: dict[int, Raster], legend: Legend) -> Path:
    """Users' maps only gain names and colours."""
    for year, raster in rasters.items():
        write_class_map(raster, work.folder / f"{year}.tif", legend)
    return work.folder


@stage
def classify_year(work: Workspace, image: Raster, labels: Labels | None, options: Options) -> Classified:
    path = work.folder / "map.tif"
    result = classify_raster(image, labels, options, work.workers, path)
    return Classified(path, result.method, result.min_cells, result.separability)


@stage
def steady_years(
    work: Workspace,
    place: str,
    years: dict[int, Classified],
    legend: Legend,
    footprint: Footprint | None,
    boundary: shapely.Geometry | None,
) -> tuple[Path, pd.DataFrame]:
    """The folder of the maps, and a row on the making of each."""

    def opened(path: Path) -> Year:
        classes = FileRaster(path) if footprint is None else OnFootprint(FileRaster(path), footprint)
        return Year(classes, FileRaster(confidence_path(path)))

    outs = {year: work.folder / f"{year}.tif" for year in years}
    series = {year: opened(each.path) for year, each in years.items()}
    least_cells = max(each.min_cells for each in years.values())
    shares = steady(series, legend, least_cells, boundary, outs, work.workers)
    for year, each in years.items():
        shutil.copyfile(confidence_path(each.path), confidence_path(outs[year]))
    _remark(place, shares)
    rows = [(place, year, each.method, each.min_cells, each.separability) for year, each in years.items()]
    quality = pd.DataFrame(rows, columns=["place", "year", "method", "min_cells", "separability"])
    return work.folder, quality.join(shares.add_suffix("_percent"), on="year")


def _classify_years(work: Workspace, area: StudyArea, images: Images, seed: int) -> dict[int, Classified]:
    imagery = area.settings.imagery
    tasks = [(image, area.labels and area.labels.of_year(year)) for year, image in images.items()]
    options = Options(imagery.method, imagery.min_area_m2, seed=seed)
    if options.method == "auto" and area.labels is not None and area.sizes.typical_m < COARSE_M:
        # Pixels and regions give different patches, so the first year chooses for all.
        first, _ = _classify(work, options, tasks[0])
        options = replace(options, method=first.method)
    if area.grid.width * area.grid.height < _SMALL_IMAGE:
        results = list(work.workers.map(partial(_classify, work.serial, options), tasks, "Classifying the years"))
    else:
        results = [_classify(work, options, task) for task in tasks]
    repeat([note for _, notes in results for note in notes])
    return {year: classified for year, (classified, _) in zip(images, results, strict=True)}


def _classify(work: Workspace, options: Options, task: tuple[Raster, Labels | None]) -> tuple[Classified, list[Note]]:
    """A worker has nobody to say its notes to, so they are returned."""
    with collect_notes() as notes:
        return classify_year(work, *task, options), notes


def _remark(place: str, shares: pd.DataFrame) -> None:
    def where(column: str, least: float) -> str:
        return listing(f"{year} ({share:.0f}%)" for year, share in shares[column].items() if share >= least)

    if found := where("filled", _HIDDEN_WORTH_SAYING):
        notify(
            "maps",
            "Part of {place} was hidden in {years}, and takes its class from the nearest clear year.",
            place=place,
            years=found,
        )
    if found := where("unlike", _UNLIKE_WORTH_SAYING):
        notify(
            "maps",
            "Part of {place} is unlike every class in {years}. A kind of cover may lack samples.",
            place=place,
            years=found,
        )
