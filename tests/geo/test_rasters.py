import numpy as np
import pytest
import rasterio
from affine import Affine
from builders import geotiff, raster, transform
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from rasterio.crs import CRS

from bluegreen import Grid, InputError, open_raster
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.tiles import tiles


@pytest.mark.parametrize(
    ("gap", "declared"), [(np.nan, None), (np.nan, np.nan), (-3.4e38, None), (-3.4028235e38, -3.4e38), (-9999, -9999)]
)
def test_every_spelling_of_nodata_is_masked_and_zero_is_not(tmp_path, gap, declared):
    path = geotiff(tmp_path / "a.tif", np.array([[0, 1], [gap, 2]], np.float32), nodata=declared)
    assert open_raster(path).read().valid.tolist() == [[True, True], [False, True]]


def test_an_alpha_band_is_a_mask(tmp_path):
    values = np.full((4, 4, 4), 255, np.uint8)
    values[3, 0] = 0
    found = open_raster(geotiff(tmp_path / "a.tif", values, photometric="rgb", alpha="yes"))
    assert found.bands == ("red", "green", "blue")
    assert found.read().valid.sum(axis=1).tolist() == [0, 4, 4, 4]


def test_band_files_with_their_own_nodata_and_grids_are_stacked_on_the_finest(tmp_path):
    fine = geotiff(tmp_path / "fine.tif", np.arange(16, dtype=np.int16).reshape(4, 4), nodata=0)
    coarse = geotiff(tmp_path / "coarse.tif", np.array([[7, 7], [7, -1]], np.float32), cell=20, nodata=-1)
    values, valid = open_raster([coarse, fine]).read()
    assert np.argwhere(~valid).tolist() == [[0, 0], [2, 2], [2, 3], [3, 2], [3, 3]]
    assert values[:, 1, 2].tolist() == [7, 6]


def test_a_grid_that_is_off_by_whole_cells_is_copied_not_resampled():
    source = raster(np.arange(12).reshape(3, 4))
    values, valid = source.on(Grid(4, 3, source.grid.transform @ Affine.translation(1, 1), source.grid.crs)).read()
    assert values[0][valid].tolist() == [5, 6, 7, 9, 10, 11]


@pytest.mark.parametrize(
    ("crs", "where"),
    [("EPSG:4326", Affine(0.01, 0, 10, 0, -0.01, 60)), ("EPSG:3857", transform(100, west=1e6, north=8e6))],
)
def test_degrees_and_web_mercator_get_true_ground_areas(crs, where):
    grid = Grid(1, 1, where, CRS.from_string(crs))
    corners = grid.coordinates(np.array([0, 1, 1, 0]), np.array([0, 0, 1, 1]))
    area, _ = Geod(ellps="WGS84").polygon_area_perimeter(*rasterio.warp.transform(crs, "EPSG:4326", *corners))
    assert cell_sizes(grid).area_m2[0] == pytest.approx(abs(area), rel=1e-5)


def test_feet_become_metres():
    grid = Grid(1, 1, transform(100, west=2e6, north=7e5), CRS.from_epsg(2264))
    assert cell_sizes(grid).typical_m == pytest.approx(30.48, rel=1e-5)


def test_a_plain_picture_asks_for_a_cell_size():
    with pytest.raises(InputError, match="cell-size"):
        cell_sizes(Grid(5, 5))


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 50), st.integers(0, 9))
def test_tiles_cover_each_cell_once(width, height, side, halo):
    numbers, seen = np.arange(width * height).reshape(height, width), []
    for tile in tiles(Grid(width, height), side, halo=halo):
        seen += numbers[tile.padded.toslices()][tile.inner].ravel().tolist()
    assert sorted(seen) == list(range(width * height))


def test_a_huge_raster_is_refused_before_it_is_read(tmp_path):
    path = tmp_path / "huge.tif"
    with rasterio.open(path, "w", "GTiff", 2_000_000, 16, 1, dtype="uint8", sparse_ok=True, tiled=True):
        pass
    with pytest.raises(InputError, match="limits"):
        open_raster(path)
