"""The stage that gives every year its land-cover map."""

import shutil
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from bluegreen.errors import listing
from bluegreen.geo.footprint import OnFootprint
from bluegreen.geo.raster import Raster
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.writing import write_class_map
from bluegreen.landcover.classify import COARSE_M, Options, classify_raster, confidence_path
from bluegreen.landcover.temporal_filter import Year, steady
from bluegreen.notes import Note, collect_notes, notify, repeat
from bluegreen.study.areas import StudyArea
from bluegreen.study.cache import Cache, stage_key
from bluegreen.study.sources import match_years
from bluegreen.workers import SERIAL, Workers

_SMALL_IMAGE = 4_000_000
_WORTH_SAYING = 5.0  # percent of the study area


@dataclass(frozen=True)
class Maps:
    key: str
    folder: Path
    rasters: dict[int, Raster]
    quality: pd.DataFrame  # by year, for maps made here: method, separability and the shares that `steady` gives


def make_maps(area: StudyArea, seed: int, cache: Cache, workers: Workers) -> Maps:
    if area.is_imagery:
        images, keys = match_years(area.settings, area.rasters, cache, workers)
        area = replace(area, rasters=images)
        years = _classify_years(area, keys, seed, cache, workers)
        key = stage_key(
            "steady", [folder.name for folder, _ in years.values()], area.place, area.legend, area.settings.boundary
        )
        folder, rows = cache.stage(key, partial(_steady, area, years, workers))
    else:
        key = stage_key("copy", area.settings.landcover, area.settings.cell_size_m, area.settings.nodata, area.legend)
        folder, rows = cache.stage(key, partial(_copy, area))
    return Maps(key, folder, {year: FileRaster(folder / f"{year}.tif") for year in area.rasters}, pd.DataFrame(rows))


def _classify_years(
    area: StudyArea, keys: dict[int, str], seed: int, cache: Cache, workers: Workers
) -> dict[int, tuple[Path, Any]]:
    imagery = area.settings.imagery
    years = list(area.rasters)
    options = Options(imagery.method, imagery.min_area_m2, seed=seed)
    if options.method == "auto" and area.labels is not None and area.sizes.typical_m < COARSE_M:
        # Pixels and regions give different patches, so the first year chooses for all.
        (_, first), _ = _classify_year(area, keys, options, cache, workers, years[0])
        options = replace(options, method=first["method"])
    if area.grid.width * area.grid.height < _SMALL_IMAGE:
        results = list(
            workers.map(partial(_classify_year, area, keys, options, cache, SERIAL), years, "Classifying the years")
        )
    else:
        results = [_classify_year(area, keys, options, cache, workers, year) for year in years]
    repeat([note for _, notes in results for note in notes])
    return {year: stage for year, (stage, _) in zip(years, results, strict=True)}


def _classify_year(
    area: StudyArea, keys: dict[int, str], options: Options, cache: Cache, workers: Workers, year: int
) -> tuple[tuple[Path, Any], list[Note]]:
    def build(folder: Path) -> dict[str, Any]:
        labels = area.labels and area.labels.of_year(year)
        result = classify_raster(area.rasters[year], labels, options, workers, folder / "map.tif")
        return {"method": result.method, "min_cells": result.min_cells, "separability": result.separability}

    imagery = area.settings.imagery
    key = stage_key(
        "classify",
        year,
        keys[year],
        imagery.training,
        imagery.field,
        imagery.rename,
        area.grid,
        options,
    )
    with collect_notes() as notes:
        return cache.stage(key, build), notes


def _steady(
    area: StudyArea, years: dict[int, tuple[Path, Any]], workers: Workers, folder: Path
) -> list[dict[str, Any]]:
    paths = {year: stage / "map.tif" for year, (stage, _) in years.items()}
    classified = {year: Year(_shared(area, path), FileRaster(confidence_path(path))) for year, path in paths.items()}
    least_cells = max(facts["min_cells"] for _, facts in years.values())
    shares = steady(
        classified, area.legend, least_cells, area.boundary, {year: folder / f"{year}.tif" for year in years}, workers
    )
    for year, path in paths.items():
        shutil.copyfile(confidence_path(path), confidence_path(folder / f"{year}.tif"))

    def where(column: str, least: float) -> str:
        return listing(f"{year} ({share:.0f}%)" for year, share in shares[column].items() if share >= least)

    if found := where("filled", 0.5):
        notify(
            "maps",
            "Part of {place} was hidden in {years}, and takes its class from the nearest clear year.",
            place=area.place,
            years=found,
        )
    if found := where("unlike", _WORTH_SAYING):
        notify(
            "maps",
            "Part of {place} is unlike every class in {years}. A kind of cover may lack samples.",
            place=area.place,
            years=found,
        )
    return [
        {
            "place": area.place,
            "year": year,
            **facts,
            **{f"{name}_percent": share for name, share in shares.loc[year].items()},
        }
        for year, (_, facts) in years.items()
    ]


def _shared(area: StudyArea, path: Path) -> Raster:
    return FileRaster(path) if area.footprint is None else OnFootprint(FileRaster(path), area.footprint)


def _copy(area: StudyArea, folder: Path) -> list[dict[str, Any]]:
    """Users' maps only gain names and colours."""
    for year, raster in area.rasters.items():
        write_class_map(raster, folder / f"{year}.tif", area.legend)
    return []
