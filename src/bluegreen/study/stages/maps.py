"""The stages that give every year its land-cover map."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import shapely

from bluegreen.errors import listing
from bluegreen.geo.footprint import Footprint, OnFootprint
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import Raster
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.writing import write_class_map
from bluegreen.history.gate import Draft, Gate
from bluegreen.history.series import Series
from bluegreen.landcover.classify import confidence_path
from bluegreen.notes import notify
from bluegreen.results.land import Maps
from bluegreen.study.scratch import scratch_folder
from bluegreen.study.stage import Workspace, stage
from bluegreen.study.stages.areas import StudyArea
from bluegreen.study.stages.drafts import Classified, classify_years
from bluegreen.study.stages.series import relate_years

_HIDDEN_WORTH_SAYING = 0.5  # percent of the study area, which is the least that rounds to 1
_UNLIKE_WORTH_SAYING = 5.0  # a few percent are only mixed cells


def make_maps(work: Workspace, area: StudyArea, seed: int) -> Maps:
    quality = pd.DataFrame()
    if area.is_imagery:
        related = relate_years(work, area, seed)
        years = classify_years(work, area, related, seed)
        folder, quality = gate_years(
            work,
            area.place,
            related.series,
            years,
            area.legend,
            area.groups["green"],
            area.footprint,
            area.boundary,
            area.cropped,
        )
        quality = quality.join(related.table, on="year")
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
def gate_years(
    work: Workspace,
    place: str,
    series: Series,
    years: dict[int, Classified],
    legend: Legend,
    green: list[int],
    footprint: Footprint | None,
    boundary: shapely.Geometry | None,
    cropped: dict[int, Raster],
) -> tuple[Path, pd.DataFrame]:
    """The folder of the maps, and a row on the making of each."""

    def opened(path: Path) -> Draft:
        classes = FileRaster(path) if footprint is None else OnFootprint(FileRaster(path), footprint)
        return Draft(classes, FileRaster(confidence_path(path)))

    drafts = {year: opened(each.path) for year, each in years.items()}
    least_cells = max(each.min_cells for each in years.values())
    gate = Gate(series, drafts, legend, green, least_cells, years[series.base].region, boundary, cropped)
    shares = gate.write({year: work.folder / f"{year}.tif" for year in years}, work.workers)
    _remark(place, shares)
    rows = [
        (place, year, each.method, each.min_cells, each.separability, each.features) for year, each in years.items()
    ]
    quality = pd.DataFrame(rows, columns=["place", "year", "method", "min_cells", "separability", "features"])
    return work.folder, quality.join(shares.add_suffix("_percent"), on="year")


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
    if found := where("assumed_crops", _HIDDEN_WORTH_SAYING):
        notify(
            "maps",
            "Part of {place} stayed green in all the scenes of {years}. It counts as crops, as in the other years, but "
            "may have been lasting green.",
            place=place,
            years=found,
        )
