"""A study's yearly maps, from one product."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from bluegreen.errors import InputError
from bluegreen.geo.grid import Grid
from bluegreen.geo.raster_file import FileRaster
from bluegreen.notes import Doubts, notify
from bluegreen.opendata import products, town_green
from bluegreen.opendata.scenes import yearly_composite
from bluegreen.opendata.sources import OpenSource
from bluegreen.workers import Workers

WORLDCOVER_YEAR = max(products.WORLDCOVER_VERSIONS)
_NOTICEABLE = 0.01  # of built land
Sources = Mapping[str, OpenSource]


@dataclass(frozen=True)
class LandCover:
    legend: str
    maps: dict[int, Path]
    used: list[str]  # the sources


def of_worldcover(sources: Sources, grid: Grid, year: int = WORLDCOVER_YEAR) -> LandCover:
    return LandCover("worldcover", {year: products.worldcover(sources["worldcover"], grid, year)}, ["worldcover"])


def of_esri(sources: Sources, grid: Grid, years: Sequence[int], green_from: str, workers: Workers) -> LandCover:
    """Where the green of the town cannot be had in one way, the next is tried, for all years alike."""
    maps = {}
    for year in sorted(years, reverse=True):
        try:
            maps[year] = products.esri(sources["esri"], grid, year)
        except InputError as error:
            if not maps and year == min(years):
                raise
            notify("maps", "The land cover of {year} could not be gathered: {reason}", year=year, reason=str(error))
    ways = {"sentinel-2": _with_imagery, "worldcover": _with_worldcover}
    for name in list(ways)[list(ways).index(green_from) :] if green_from in ways else ():
        try:
            return LandCover("esri", ways[name](sources, grid, maps, workers), ["esri", name])
        except InputError as error:
            notify(
                "maps",
                "{source} could not show the green inside the town: {reason}",
                source=sources[name].title,
                reason=str(error),
            )
    notify("index", "Esri's maps call whole neighbourhoods built, and miss their trees. So this grade is too low.")
    return LandCover("esri", maps, ["esri"])


def _with_worldcover(sources: Sources, grid: Grid, maps: dict[int, Path], workers: Workers) -> dict[int, Path]:
    green = products.worldcover(sources["worldcover"], grid, WORLDCOVER_YEAR)
    same_year = products.esri(sources["esri"], grid, WORLDCOVER_YEAR)

    def recovered(year: int) -> Path:
        files = maps[year], same_year, green
        return products.kept_raster(
            f"map_{year}.tif", files, grid, 0, lambda: town_green.by_worldcover(*map(_cells, files))
        )

    found = {year: recovered(year) for year in maps}
    notify(
        "maps",
        "Green inside the town is WorldCover's of {year} in every year, so its changes are not seen.",
        Doubts.TREND,
        year=WORLDCOVER_YEAR,
    )
    notify("maps", "To follow the green inside the town, set town_green to sentinel-2 under [open_data].")
    last = max(maps)
    _note_unseen_green(_cells(maps[last]), _cells(same_year), _cells(green), is_later=last > WORLDCOVER_YEAR)
    return found


def _note_unseen_green(last: np.ndarray, same_year: np.ndarray, green: np.ndarray, is_later: bool) -> None:
    is_built = last == town_green.BUILT
    if (is_built & (green == 0)).sum() > _NOTICEABLE * is_built.sum():
        notify(
            "index",
            "WorldCover is missing under part of the town, so its trees are not seen and the grade is too low.",
            Doubts.GRADE,
        )
    is_new = is_built & ~town_green.was_town(same_year, green)
    if is_later and is_new.sum() > _NOTICEABLE * is_built.sum():
        notify(
            "index",
            "Land first mapped as built after {year} counts as having no green, so the loss since then may be "
            "overstated. It is {share:.0%} of the built land.",
            Doubts.TREND,
            year=WORLDCOVER_YEAR,
            share=float(is_new.sum() / is_built.sum()),
        )


def _with_imagery(sources: Sources, grid: Grid, maps: dict[int, Path], workers: Workers) -> dict[int, Path]:
    images = {year: yearly_composite(sources["sentinel-2"], grid, year, workers) for year in maps}

    @cache
    def recovered() -> dict[int, np.ndarray]:
        classes = {year: _cells(path) for year, path in maps.items()}
        return dict(town_green.by_imagery(classes, {year: FileRaster(path) for year, path in images.items()}))

    def kept(year: int) -> Path:
        return products.kept_raster(f"map_{year}.tif", (maps, images), grid, 0, lambda: recovered()[year])

    return {year: kept(year) for year in maps}


def _cells(path: Path) -> np.ndarray:
    return FileRaster(path).read().values[0]
