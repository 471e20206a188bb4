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
from bluegreen.landcover.steady import Year, steady
from bluegreen.notes import Note, collect_notes, notify, repeat
from bluegreen.study.cache import Cache, stage_key
from bluegreen.study.sites import Site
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


def make_maps(site: Site, seed: int, cache: Cache, workers: Workers) -> Maps:
    if site.is_imagery:
        images, keys = match_years(site.settings, site.rasters, cache, workers)
        site = replace(site, rasters=images)
        years = _classify_years(site, keys, seed, cache, workers)
        key = stage_key(
            "steady", [folder.name for folder, _ in years.values()], site.place, site.legend, site.settings.boundary
        )
        folder, rows = cache.stage(key, partial(_steady, site, years, workers))
    else:
        key = stage_key("copy", site.settings.landcover, site.settings.cell_size_m, site.settings.nodata, site.legend)
        folder, rows = cache.stage(key, partial(_copy, site))
    return Maps(key, folder, {year: FileRaster(folder / f"{year}.tif") for year in site.rasters}, pd.DataFrame(rows))


def _classify_years(
    site: Site, keys: dict[int, str], seed: int, cache: Cache, workers: Workers
) -> dict[int, tuple[Path, Any]]:
    imagery = site.settings.imagery
    years = list(site.rasters)
    options = Options(imagery.method, imagery.min_area_m2, seed=seed)
    if options.method == "auto" and site.labels is not None and site.sizes.typical_m < COARSE_M:
        # Pixels and regions give different patches, so the first year chooses for all.
        (_, first), _ = _classify_year(site, keys, options, cache, workers, years[0])
        options = replace(options, method=first["method"])
    if site.grid.width * site.grid.height < _SMALL_IMAGE:
        results = list(
            workers.map(partial(_classify_year, site, keys, options, cache, SERIAL), years, "Classifying the years")
        )
    else:
        results = [_classify_year(site, keys, options, cache, workers, year) for year in years]
    repeat([note for _, notes in results for note in notes])
    return {year: stage for year, (stage, _) in zip(years, results, strict=True)}


def _classify_year(
    site: Site, keys: dict[int, str], options: Options, cache: Cache, workers: Workers, year: int
) -> tuple[tuple[Path, Any], list[Note]]:
    def build(folder: Path) -> dict[str, Any]:
        labels = site.labels and site.labels.of_year(year)
        result = classify_raster(site.rasters[year], labels, options, workers, folder / "map.tif")
        return {"method": result.method, "min_cells": result.min_cells, "separability": result.separability}

    imagery = site.settings.imagery
    key = stage_key(
        "classify",
        year,
        keys[year],
        imagery.training,
        imagery.field,
        imagery.rename,
        site.grid,
        options,
    )
    with collect_notes() as notes:
        return cache.stage(key, build), notes


def _steady(site: Site, years: dict[int, tuple[Path, Any]], workers: Workers, folder: Path) -> list[dict[str, Any]]:
    paths = {year: stage / "map.tif" for year, (stage, _) in years.items()}
    classified = {year: Year(_shared(site, path), FileRaster(confidence_path(path))) for year, path in paths.items()}
    least_cells = max(facts["min_cells"] for _, facts in years.values())
    shares = steady(
        classified, site.legend, least_cells, site.boundary, {year: folder / f"{year}.tif" for year in years}, workers
    )
    for year, path in paths.items():
        shutil.copyfile(confidence_path(path), confidence_path(folder / f"{year}.tif"))

    def where(column: str, least: float) -> str:
        return listing(f"{year} ({share:.0f}%)" for year, share in shares[column].items() if share >= least)

    if found := where("filled", 0.5):
        notify(
            "maps",
            "Part of {place} was hidden in {years}, and takes its class from the nearest clear year.",
            place=site.place,
            years=found,
        )
    if found := where("unlike", _WORTH_SAYING):
        notify(
            "maps",
            "Part of {place} is unlike every class in {years}. A kind of cover may lack samples.",
            place=site.place,
            years=found,
        )
    return [
        {
            "place": site.place,
            "year": year,
            **facts,
            **{f"{name}_percent": share for name, share in shares.loc[year].items()},
        }
        for year, (_, facts) in years.items()
    ]


def _shared(site: Site, path: Path) -> Raster:
    return FileRaster(path) if site.footprint is None else OnFootprint(FileRaster(path), site.footprint)


def _copy(site: Site, folder: Path) -> list[dict[str, Any]]:
    """Users' maps only gain names and colours."""
    for year, raster in site.rasters.items():
        write_class_map(raster, folder / f"{year}.tif", site.legend)
    return []
