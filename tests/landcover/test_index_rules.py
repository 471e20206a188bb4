import geopandas as gpd
import numpy as np
import pytest
from builders import raster
from rasterio.features import rasterize

from bluegreen import classify
from bluegreen.landcover.index_rules import BARE, BUILT, GREEN, WATER

BANDS = ("blue", "green", "red", "nir", "swir1")
POND, LAWN, SOIL, TILES, SLATE, SHADOW = np.array(
    [(5, 7, 4, 2, 1), (3, 7, 3, 40, 20), (9, 14, 20, 27, 36), (14, 17, 24, 27, 28), (9, 9, 8, 8, 13), (4, 3, 2, 3, 3)]
)


def street_scene(house=1):
    """A pond, a lawn, a ploughed field, and a town of pale and dark roofs with their shadows."""
    rng = np.random.default_rng(0)
    town = np.array([TILES, SLATE, SHADOW])[rng.choice(3, (60, 40), p=[0.5, 0.35, 0.15])]
    image = np.hstack([*(np.broadcast_to(each, (60, 20, 5)) for each in (POND, LAWN, SOIL)), town]).transpose(2, 0, 1)
    image = image.repeat(house, axis=1).repeat(house, axis=2)
    truth = np.repeat([WATER, GREEN, BARE, BUILT], house * np.array([20, 20, 20, 40]))
    return (image / 100 + rng.normal(0, 0.001, image.shape)).astype(np.float32), truth


@pytest.mark.parametrize(("house", "bands"), [(1, 5), (1, 4), (8, 5), (8, 4)])
def test_dark_roofs_and_shadows_are_town_and_a_field_is_bare(house, bands):
    image, truth = street_scene(house)
    found = classify(raster(image[:bands], 10 / house, bands=BANDS[:bands]), features="classic").map.read().values[0]
    assert (found == truth).mean() > (0.95 if "swir1" in BANDS[:bands] else 0.9)
    assert (found[:, truth == BUILT] == WATER).mean() < 0.02


@pytest.mark.parametrize("nir_gain", [0.5, 1, 1.3])
def test_raw_numbers_give_the_same_green_whatever_the_gain_of_the_infrared(nir_gain):
    image, truth = street_scene()
    gains = 300 * np.array([1, 1, 1, nir_gain, 1])[:, None, None]
    image[:, :, 20:30] = (image[:, :, 20:30] + TILES[:, None, None] / 100) / 2 + np.array([0, 0, -0.03, 0.03, 0])[
        :, None, None
    ]
    found = classify(raster((image * gains + 20).astype(np.uint8), bands=BANDS)).map.read().values[0]
    assert ((found == GREEN) == (truth == GREEN)).mean() > 0.99


def test_tiles_leave_no_seam():
    image = np.tile(street_scene()[0], (1, 1, 12))
    found = classify(raster(image, bands=BANDS)).map.read().values[0]
    assert (found[:, 900:1100] == found[:, 100:300]).all()


def test_a_real_village_is_built_and_a_dry_lake_bed_is_not(data):
    folder = data / "imagery" / "trombetas_sentinel2"
    result = classify(folder / "image.tif").map
    classes = result.read().values[0]
    shares = {}
    for name, own in gpd.read_file(folder / "test.geojson").groupby("class"):
        where = rasterize(own.geometry, result.grid.shape, transform=result.grid.transform) > 0
        shares[name] = np.bincount(classes[where], minlength=5) / where.sum()
    assert shares["village"][BUILT] > 0.75 and shares["dryout"][BUILT] < 0.25
    assert shares["water"][WATER] > 0.9 and shares["forest"][GREEN] > 0.95
