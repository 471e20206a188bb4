"""Small inputs for tests."""

import geopandas as gpd
import numpy as np
import rasterio
from affine import Affine
from rasterio.crs import CRS

from bluegreen import ArrayRaster, Grid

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
    import shapely

    return shapely.box(WEST + left * cell, NORTH - bottom * cell, WEST + right * cell, NORTH - top * cell)


def layer(shapes, crs=UTM, **fields):
    return gpd.GeoDataFrame(fields, geometry=list(shapes), crs=crs)


def read(path):
    with rasterio.open(path) as file:
        return file.read().squeeze()
