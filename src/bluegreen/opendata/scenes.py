"""Satellite scenes for a study of open data: one of summer heat, and a composite for each year."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import shapely

from bluegreen import progress
from bluegreen.geo.grid import Grid, north_up
from bluegreen.geo.inside import inside
from bluegreen.geo.raster_file import FileRaster
from bluegreen.notes import notify
from bluegreen.opendata.products import kept_raster
from bluegreen.opendata.sources import OpenSource
from bluegreen.opendata.store import kept, store
from bluegreen.opendata.web import NothingThereError
from bluegreen.satellite.catalogue import NoSceneError, Source, download, search, season_of
from bluegreen.satellite.fetch import composite_of, usable
from bluegreen.satellite.items import Item, asset_keys, day_of
from bluegreen.satellite.landsat import ST_KELVIN, ZERO_C
from bluegreen.satellite.sensors import HIDDEN
from bluegreen.workers import Workers

_SUMMER = (6, 7, 8)  # in the north
_CLEAR_ENOUGH = 0.95  # of the boundary, at which the search stops
_LEAST_CLEAR = 0.6
_MOST_TRIED = 6  # scenes of one footprint, whose masks are fetched
_SCENES_A_YEAR = 4
_BYTES_A_CELL = 1.5  # of a band, as it is compressed


def summer_scene(source: OpenSource, ground: Grid, boundary: shapely.Geometry, year: int) -> Path:
    """The scene that is clearest over the boundary, in degrees Celsius. The year before will do too."""
    catalogue = Source("landsat", source.address, months=season_of(ground, _SUMMER))
    grid = catalogue.on_own_cells(north_up(ground.bounds, catalogue.cell_m, ground.crs))
    is_within = inside(boundary, grid)

    def band(item: Item, key: str) -> np.ndarray:
        return FileRaster(download(grid, store() / "scenes", (item, key))).read().values

    def clear(item: Item) -> tuple[Item, np.ndarray]:
        quality = band(item, asset_keys(item)["QA_PIXEL"])
        return item, ~HIDDEN["QA_PIXEL"](quality) & (quality[0] > 0)

    def masks() -> Iterator[tuple[Item, np.ndarray]]:
        for each in (year, year - 1):
            with suppress(NoSceneError):
                for items in search(catalogue, grid, each).footprints:
                    thermal = [item for item in items if _thermal_key(item) and "QA_PIXEL" in asset_keys(item)]
                    yield from usable(thermal[:_MOST_TRIED], clear)

    def degrees() -> np.ndarray:
        share = 0.0
        with progress.step(f"Downloading a summer thermal scene (about {_megabytes(grid, 2):.0f} MB)"):
            for found in masks():
                if (own := found[1][is_within].mean()) > share:
                    share = own
                    item, is_clear = found
                if share >= _CLEAR_ENOUGH:
                    break
            if share < _LEAST_CLEAR:
                raise NothingThereError(
                    f"No summer scene of {year - 1} or {year} is clear over {_LEAST_CLEAR:.0%} of the area."
                )
            (stored,) = band(item, _thermal_key(item) or "")
        gain, offset = ST_KELVIN
        notify("services", "The thermal scene is {name}, of {day}.", name=item["id"], day=day_of(item))
        return np.where(is_clear & (stored > 0), stored * gain + offset - ZERO_C, np.nan).astype(np.float32)

    return kept_raster("thermal.tif", (source.address, year), grid, np.nan, degrees)


def _thermal_key(item: Item) -> str | None:
    return next((key for key in item["assets"] if key.lower() in ("lwir11", "lwir", "st_b10", "st_b6")), None)


def yearly_composite(source: OpenSource, grid: Grid, year: int, workers: Workers) -> Path:
    def make(path: Path) -> None:
        found = search(Source("sentinel-2", source.address, max_scenes=_SCENES_A_YEAR), grid, year)
        size = _megabytes(grid, 5 * min(_SCENES_A_YEAR, max(map(len, found.footprints))))
        with progress.step(f"Downloading Sentinel-2 for {year} (about {size:.0f} MB)"):
            composite_of(found, grid, None, store() / "scenes", path, workers)

    return kept(f"sentinel_{year}.tif", (source.address, grid.shape, grid.transform[:6], str(grid.crs)), make)


def _megabytes(grid: Grid, bands: int) -> float:
    return max(grid.width * grid.height * bands * _BYTES_A_CELL / 1e6, 1)
