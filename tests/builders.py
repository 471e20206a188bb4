"""Small inputs for tests."""

import geopandas as gpd
import numpy as np
import rasterio
import shapely
from affine import Affine
from rasterio.crs import CRS
from scipy import ndimage

from bluegreen import ArrayRaster, Grid
from bluegreen.outputs.ledger import LEDGER

UTM = "EPSG:32633"
WEST, NORTH = 500_000, 5_000_000


def transform(width=10.0, height=None, west=WEST, north=NORTH):
    return Affine(width, 0, west, 0, -(height or width), north)


def raster(array, width=10.0, height=None, nodata=None, **options):
    array = np.asarray(array)
    grid = Grid(array.shape[-1], array.shape[-2], transform(width, height), CRS.from_string(UTM))
    return ArrayRaster(array, grid, nodata=nodata, **options)


def geotiff(path, array, cell=10.0, crs=UTM, where=None, names=None, **profile):
    array = np.asarray(array)
    array = array.reshape(-1, *array.shape[-2:])
    size = {"count": len(array), "height": array.shape[1], "width": array.shape[2], "dtype": array.dtype}
    with rasterio.open(
        path, "w", driver="GTiff", crs=crs, transform=where or transform(cell), **size, **profile
    ) as file:
        file.write(array)
        if names:
            file.descriptions = names
    return path


def cells_box(top, left, bottom, right, cell=10.0):
    return shapely.box(WEST + left * cell, NORTH - bottom * cell, WEST + right * cell, NORTH - top * cell)


def layer(shapes, crs=UTM, **fields):
    return gpd.GeoDataFrame(fields, geometry=list(shapes), crs=crs)


def read(path):
    with rasterio.open(path) as file:
        return file.read().squeeze()


def small_study(folder, extra="", years=(2020, 2021), head=""):
    """Images of a lake, a wood and a town that eats the wood by five columns a year, with samples and a study file."""
    folder.mkdir(exist_ok=True)
    spectra = np.array([(600, 800, 500, 200), (300, 700, 300, 4000), (1800, 2000, 2200, 2500)])
    for number, year in enumerate(years):
        truth = np.repeat([0, 1, 2], [10, 50 - 5 * number, 40 + 5 * number]) * np.ones((60, 1), int)
        noise = np.random.default_rng(year).normal(0, 40, (4, 60, 100))
        geotiff(
            folder / f"{year}.tif",
            (spectra[truth].transpose(2, 0, 1) + noise).astype(np.uint16),
            names=("blue", "green", "red", "nir"),
        )
    boxes = [cells_box(top, left, top + 4, left + 4) for left in (2, 14, 90) for top in (5, 25, 45)]
    layer(boxes, **{"class": np.repeat(["water", "wood", "town"], 3)}).to_file(folder / "samples.gpkg")
    images = "".join(f'{year} = "{year}.tif"\n' for year in years)
    classes = '[classes]\nblue = ["water"]\ngreen = ["wood"]\n'
    text = f'{head}\n{classes}[imagery]\ntraining = "samples.gpkg"\n[imagery.years]\n{images}{extra}'
    (folder / "study.toml").write_text(text, "utf-8")
    return folder / "study.toml"


def contents(folder, pattern="**/*"):
    files = (path for path in folder.glob(pattern) if path.is_file() and ".bluegreen" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def names_in(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != LEDGER)


def town(side=120, seed=0):
    """A synthetic map of 1 water, 2 green, 3 built and 4 vacant, in smooth patches."""
    rng = np.random.default_rng(seed)
    vacant, green, water = (ndimage.zoom(rng.normal(size=(side // 8,) * 2), side / (side // 8)) for _ in range(3))
    return np.select([water > 1.3, green > 0.6, vacant > 0.7], [1, 2, 4], 3).astype(np.uint8)


def map_study(folder, maps, head="", extra=""):
    """A study of maps like `town`'s, given by year as arrays or as files."""
    for year, cells in maps.items():
        if isinstance(cells, np.ndarray):
            geotiff(folder / f"{year}.tif", cells)
    years = "".join(f'{year} = "{year}.tif"\n' for year in maps)
    classes = "[classes]\nblue = [1]\ngreen = [2]\n"
    (folder / "study.toml").write_text(f"{head}\n{classes}[landcover.years]\n{years}{extra}", "utf-8")
    return folder / "study.toml"


def at(*places):
    """Points by metres east and south of the grids' corner."""
    return [shapely.Point(WEST + x, NORTH - y) for x, y in places]
