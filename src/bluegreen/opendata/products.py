"""The global rasters: land cover, residents and heights. Each comes as a file on the study's ground."""

import math
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import shapely
from rasterio.crs import CRS
from rasterio.warp import transform_geom

from bluegreen.errors import InputError
from bluegreen.geo.grid import Grid, north_up, utm_zone
from bluegreen.geo.writing import RasterOutput
from bluegreen.opendata.sources import GHS_TILE, OpenSource
from bluegreen.opendata.store import kept
from bluegreen.opendata.tiled import compass, corners, merged, version_of

MOLLWEIDE = CRS.from_string("ESRI:54009")
WORLDCOVER_VERSIONS = {2020: "v100", 2021: "v200"}
MAX_CELLS = 60_000_000  # a box of about 75 km a side
_CELL_M = 10
_MARGIN_M = 1000  # residents have the green beyond the boundary too
_BANDS = "CDEFGHJKLMNPQRSTUVWXX"  # of 8 degrees, from 80 south
_ESRI_BARE = 8
_ESRI_SNOW = 9
_ESRI_CLOUD = 10
_GHS_CORNER_M = (-18_041_000, 9_000_000)
_GHS_TILE_M = 1_000_000
_NO_HEIGHT = -32_767


def grid_around(boundary: shapely.Geometry) -> Grid:
    """The boundary is in degrees."""
    crs = utm_zone(*boundary.representative_point().coords[0])
    left, bottom, right, top = shapely.geometry.shape(transform_geom("EPSG:4326", crs, boundary)).bounds
    grid = north_up((left - _MARGIN_M, bottom - _MARGIN_M, right + _MARGIN_M, top + _MARGIN_M), _CELL_M, crs)
    if grid.width * grid.height > MAX_CELLS:
        across, down = (side * _CELL_M / 1000 for side in (grid.width, grid.height))
        raise InputError(
            f"The boundary spans {across:,.0f} by {down:,.0f} km, and open data is gathered for up to "
            f"{MAX_CELLS * _CELL_M**2 / 1e6:,.0f} km². Narrow it, as with 'bluegreen init --built-up'."
        )
    return grid


def kept_raster(name: str, key: object, grid: Grid, nodata: float, make: Callable[[], np.ndarray]) -> Path:
    def write(path: Path) -> None:
        values = make()
        with RasterOutput(path, grid, values.dtype, nodata=nodata) as output:
            output.write(grid.whole, values)

    return kept(name, (key, grid.shape, grid.transform[:6], str(grid.crs)), write)


def _tiles_key(source: OpenSource, names: list[str]) -> object:
    """So a tile that is added or replaced is taken up."""
    return source.address, [version_of(source, name) for name in names]


def esri(source: OpenSource, grid: Grid, year: int) -> Path:
    """In a town, its snow is white roofs or sand. Its cloud is no class."""
    zones = [f"{(x + 180) // 6 + 1:02}{_BANDS[(y + 80) // 8]}" for x, y in corners(grid, 6, 8)]
    names = [f"{zone}_{year}.tif" for zone in dict.fromkeys(zones)]

    def classes() -> np.ndarray:
        values = merged(source, names, grid, np.uint8, 0)
        values[values == _ESRI_SNOW] = _ESRI_BARE
        values[values == _ESRI_CLOUD] = 0
        return values

    return kept_raster(f"esri_{year}.tif", _tiles_key(source, names), grid, 0, classes)


def worldcover(source: OpenSource, grid: Grid, year: int) -> Path:
    version = WORLDCOVER_VERSIONS[year]
    stem = f"{version}/{year}/map/ESA_WorldCover_10m_{year}_{version}"
    names = [f"{stem}_{compass(y, 'NS', 2)}{compass(x, 'EW', 3)}_Map.tif" for x, y in corners(grid, 3, 3)]
    return kept_raster(
        f"worldcover_{year}.tif", _tiles_key(source, names), grid, 0, lambda: merged(source, names, grid, np.uint8, 0)
    )


def ghs_pop(source: OpenSource, ground: Grid) -> Path:
    """On its own cells, so that no count is resampled."""
    west, _, east, _ = ground.bounds_in("EPSG:4326")
    if east < west:  # its grid would span the world
        raise InputError("The area crosses the meridian of 180°, where this grid is cut.")
    grid = north_up(ground.bounds_in(MOLLWEIDE), 100, MOLLWEIDE)
    left, bottom, right, top = grid.bounds
    x, y = _GHS_CORNER_M
    rows = range(math.floor((y - top) / _GHS_TILE_M), math.ceil((y - bottom) / _GHS_TILE_M))
    columns = range(math.floor((left - x) / _GHS_TILE_M), math.ceil((right - x) / _GHS_TILE_M))
    names = [f"{GHS_TILE.format(row=row + 1, column=column + 1)}.zip" for row, column in product(rows, columns)]
    return kept_raster(
        "residents.tif", _tiles_key(source, names), grid, -200, lambda: merged(source, names, grid, np.float32, -200)
    )


def copernicus_dem(source: OpenSource, ground: Grid) -> Path:
    grid = north_up(ground.bounds, 30, ground.crs)
    stems = [
        f"Copernicus_DSM_COG_10_{compass(y, 'NS', 2)}_00_{compass(x, 'EW', 3)}_00_DEM" for x, y in corners(grid, 1, 1)
    ]
    names = [f"{stem}/{stem}.tif" for stem in stems]

    def heights() -> np.ndarray:
        values = merged(source, names, grid, np.float32, _NO_HEIGHT, smooth=True)
        return np.where(values == _NO_HEIGHT, 0, values)  # it has no tiles at sea

    return kept_raster("terrain.tif", _tiles_key(source, names), grid, _NO_HEIGHT, heights)
