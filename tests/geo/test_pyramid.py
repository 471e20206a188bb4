import numpy as np
import pytest
import shapely
from affine import Affine
from builders import raster
from rasterio.crs import CRS

from bluegreen import Grid
from bluegreen.geo import pyramid
from bluegreen.geo.legend import Legend
from bluegreen.geo.paints import as_classes
from bluegreen.geo.plane import Plane
from bluegreen.workers import SERIAL


@pytest.mark.parametrize("small_cells", [0, 10**7])
def test_every_level_shows_the_cells_that_lie_there(monkeypatch, small_cells):
    monkeypatch.setattr(pyramid, "_SMALL_CELLS", small_cells)
    cells = np.random.default_rng(0).integers(0, 4, (1101, 2203)).astype(np.uint8)
    paint = as_classes(Legend(colours={value: (value, 0, 0) for value in (1, 2, 3)}))
    found = pyramid.Pyramid(raster(cells, nodata=0), paint, False, f"test{small_cells}", SERIAL)
    assert found.top == 4
    for level in range(5):
        expected = cells[:: 2**level, :: 2**level]
        down, across = (-(-side // 256) for side in expected.shape)
        whole = np.vstack([np.hstack([found.tile(level, x, y) for x in range(across)]) for y in range(down)])
        assert np.array_equal(whole[: len(expected), : expected.shape[1], 0], expected)
        assert (whole[..., 3] > 0).sum() == (expected > 0).sum()


def test_a_grid_in_degrees_is_shown_with_the_grounds_shape():
    plane = Plane.of(Grid(100, 100, Affine(0.001, 0, 10, 0, -0.001, 60.05), CRS.from_epsg(4326)))
    assert plane.aspect == pytest.approx(2, abs=0.01) and plane.unit_m == pytest.approx(55.8, abs=0.1)
    shape = shapely.box(10.01, 60.0, 10.02, 60.04)
    (shown,) = plane.shown([shape])
    assert shapely.geometry.shape(shown).bounds == pytest.approx(
        (10, -50 * plane.aspect, 20, -10 * plane.aspect), abs=1e-4
    )
    assert shapely.hausdorff_distance(plane.placed(shown), shape) < 1e-7
