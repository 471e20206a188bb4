import geopandas as gpd
import numpy as np
import pytest
from builders import geotiff, raster, read
from sklearn.metrics import adjusted_rand_score

from bluegreen import segment
from bluegreen.imaging import ant_cut


def quadrants(side, bands=3):
    """Two quadrants differ only in texture."""
    rng, (rows, columns) = np.random.default_rng(0), np.indices((side, side))
    truth = 2 * (rows > 0.4 * side) + (columns > 0.55 * side)
    levels = np.array(
        [(60, 120, 60, 200, 90), (200, 90, 60, 80, 30), (120, 120, 160, 40, 150), (120, 120, 160, 40, 150)]
    )
    image = (
        levels[truth].transpose(2, 0, 1)[:bands]
        + (truth == 3) * 50 * np.sin(columns * 1.3)
        + rng.normal(0, 5, (bands, side, side))
    )
    return image.clip(1, 255).astype(np.uint8), truth


@pytest.mark.parametrize(("bands", "ants"), [(3, True), (3, False), (5, True), (1, True)])
def test_planted_regions_are_found(bands, ants):
    image, truth = quadrants(480, bands)
    regions = segment(raster(image), ants=ants).regions.read().values[0]
    assert adjusted_rand_score(truth.ravel(), regions.ravel()) > 0.85


def test_tiles_leave_no_seam_and_threads_change_nothing():
    image, _ = quadrants(500)
    one, two = (segment(raster(image), superpixel=3, detail=0.5, jobs=jobs).regions.read().values[0] for jobs in (1, 2))
    assert (one == two).all()
    assert (one[:, 383] != one[:, 384]).mean() < 0.2  # where tiles of 128 superpixels meet


def test_the_command_writes_numbers_or_polygons_and_skips_nodata(tmp_path, command):
    image, _ = quadrants(120)
    image[:, :10] = 0
    path = geotiff(tmp_path / "image.tif", image, nodata=0)
    command("segment", path, "--out", tmp_path / "r.tif")
    command("segment", path, "--out", tmp_path / "r.gpkg")
    regions, polygons = read(tmp_path / "r.tif"), gpd.read_file(tmp_path / "r.gpkg")
    assert not regions[:10].any() and regions[10:].all()
    assert polygons.area.tolist() == pytest.approx(100 * np.bincount(regions.ravel())[1:])


def random_graph(rng, side=12):
    """A lattice whose long borders are not its likest ones, so that the heaviest edges are not the best to join."""
    cells = np.arange(side * side).reshape(side, side)
    one = np.r_[cells[:, :-1].ravel(), cells[:-1].ravel()]
    other = np.r_[cells[:, 1:].ravel(), cells[1:].ravel()]
    similarity = rng.random(len(one))
    return ant_cut._Graph(one, other, similarity, similarity * rng.integers(1, 20, len(one)), np.full(side**2, 40.0))


def test_ants_never_cut_worse_than_the_heaviest_edges_and_sometimes_better():
    rng = np.random.default_rng(0)
    graphs = [random_graph(rng) for _ in range(40)]
    gains = [ant_cut._search(graph, 0.002, 4, rng)[1] - ant_cut._search(graph, 0.002, 0, rng)[1] for graph in graphs]
    assert min(gains) >= 0
    assert np.count_nonzero(gains) >= 5


def test_the_ants_take_part_in_a_segmentation():
    image = raster(quadrants(240)[0])
    with_ants, without = (segment(image, detail=4, ants=ants).regions.read().values for ants in (True, False))
    assert (with_ants != without).any()
