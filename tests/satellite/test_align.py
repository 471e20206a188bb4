import numpy as np
import pytest
from builders import raster
from scipy import ndimage

from bluegreen import align, open_raster


def prairie(data, year):
    return open_raster(next((data / "imagery" / "naip_prairie").glob(f"*_{year}*.tif")))


@pytest.mark.parametrize("shift", [(0.4, -0.3), (2.6, 1.25), (-7.5, 4.8)])
def test_a_planted_shift_and_gain_are_recovered_with_a_fifth_of_the_scene_changed(data, shift):
    ground = prairie(data, 2012).read().values[:, 100:700, 100:700].astype(np.float32)
    gains, changed = np.array([1.2, 0.85, 1.1, 0.7]), ground.copy()
    changed[:, :120] = ground[::-1, -120:]
    moved = ndimage.shift(changed, (0, shift[1], shift[0]), mode="nearest") + np.random.default_rng(0).normal(
        0, 1, ground.shape
    )
    found = align(raster(((moved - 9) / gains[:, None, None]).astype(np.float32)), raster(ground))
    assert found.shift == pytest.approx(shift, abs=0.1)
    assert found.gains == pytest.approx(gains, rel=0.02)
    assert np.median(np.abs(found.image.read().values - ground)[:, 150:550, 50:550]) < 1.5


@pytest.mark.parametrize(("year", "most"), [(2009, 0.7), (2017, 0.95)])
def test_real_years_differ_less_afterwards(data, year, most):
    image, reference = prairie(data, year), prairie(data, 2012)

    def cover(values):
        """Water, dry and green ground, by each year's own order of NDVI."""
        ndvi = (values[3] - values[0]) / np.maximum(values[3] + values[0], 1)
        return np.digitize(ndvi, np.quantile(ndvi, [0.2, 0.45]))

    before, after, wanted = (
        each.read().values.astype(float)
        for each in (image.on(reference.grid), align(image, reference).image, reference)
    )
    unchanged = cover(before) == cover(wanted)
    differences = [np.nanmedian(np.abs(values - wanted).mean(axis=0)[unchanged]) for values in (before, after)]
    assert differences[1] < most * differences[0]


def test_unrelated_images_are_left_alone(caplog):
    one, other = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(2, 3, 300, 300)), (0, 0, 2, 2))
    assert not align(raster(one), raster(other)).changes_anything
    assert "left in place" in caplog.text
