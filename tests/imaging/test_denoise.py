import numpy as np
import pytest
import rasterio
from builders import geotiff, names_in, read
from PIL import Image
from scipy.fft import dctn, idctn

from bluegreen import denoise
from bluegreen.imaging import denoise as denoising
from bluegreen.imaging.filters import non_local_means, wiener


def psnr(image, clean):
    return 10 * np.log10(255**2 / np.mean((image.astype(float) - clean) ** 2))


def fields(bands):
    rng = np.random.default_rng(0)
    return np.kron(rng.uniform(0.2, 0.8, (bands, 5, 6)), np.ones((30, 30))), rng.normal(size=(bands, 150, 180))


# The peer is scikit-image's non-local means at its best settings, in dB.
@pytest.mark.parametrize(("sigma", "peer"), [(15, 30.5), (25, 28.2), (50, 25.5)])
def test_a_real_aerial_photo(data, sigma, peer):
    clean = read(data / "drone" / "denoise" / "aerial" / "brighton_DJI_0029.png")
    result = denoise(
        (clean + np.random.default_rng(0).normal(0, sigma, clean.shape)).round().clip(0, 255).astype(np.uint8)
    )
    assert psnr(result.image.read().values, clean) > peer + 0.8
    assert result.sigma == pytest.approx(sigma, rel=0.1)


def test_a_clean_photo_comes_back_nearly_unchanged(data, tmp_path, command):
    path = data / "drone" / "denoise" / "kodak" / "kodim13.png"
    command("denoise", path, "--out", tmp_path / "a.png")
    assert psnr(read(tmp_path / "a.png"), read(path)) > 48
    assert names_in(tmp_path) == ["a.png"]


@pytest.mark.parametrize("bands", [1, 5])
def test_sixteen_bits_keep_their_place_names_and_nodata(tmp_path, bands):
    clean, noise = fields(bands)
    noisy = (10_000 * clean + 300 * noise).astype(np.uint16)
    noisy[:, 40:70, :50] = 0
    denoise(geotiff(tmp_path / "a.tif", noisy, nodata=0, names=list("abcde")[:bands]), out=tmp_path / "b.tif")
    with rasterio.open(tmp_path / "a.tif") as before, rasterio.open(tmp_path / "b.tif") as after:
        assert after.meta == before.meta and after.descriptions == before.descriptions
        values = after.read(masked=True)
    assert (values.mask == (noisy == 0)).all()
    assert (values - 10_000 * clean).std() < 90 and abs((values - 10_000 * clean)[:, 70, :50].mean()) < 60


def test_an_alpha_band_survives(tmp_path):
    rgba = np.dstack([*(255 * fields(3)[0]), np.full((150, 180), 255)]).astype(np.uint8)
    rgba[:20, :, 3] = 0
    Image.fromarray(rgba).save(tmp_path / "a.png")
    denoise(tmp_path / "a.png", out=tmp_path / "b.png")
    assert (read(tmp_path / "b.png")[3] == rgba[..., 3]).all()


def test_tiles_change_nothing(monkeypatch):
    clean, noise = fields(3)
    whole = denoise(clean + 0.05 * noise).image.read().values
    monkeypatch.setattr(denoising, "_TILE", 64)
    assert np.abs(denoise(clean + 0.05 * noise).image.read().values - whole).max() < 1e-3


def test_contrast_is_restored_on_request():
    dark = (60 * fields(3)[0]).astype(np.uint8)
    assert np.ptp(denoise(dark).image.read().values) < 40
    assert np.ptp(denoise(dark, contrast=True).image.read().values) > 240


def test_non_local_means_against_its_definition():
    plane = np.random.default_rng(0).normal(size=(15, 15)).astype(np.float32)
    others = [(7 + y, 7 + x) for y in range(-2, 3) for x in range(-2, 3)]
    distances = np.array([np.mean((plane[5:10, 5:10] - plane[y - 2 : y + 3, x - 2 : x + 3]) ** 2) for y, x in others])
    weights = (1 - (distances - 1.5).clip(0) / 4).clip(0) ** 4
    assert non_local_means(plane[None], plane[None], 2, 1.5, 1.0)[0, 7, 7] == pytest.approx(
        np.average([plane[at] for at in others], weights=weights), abs=1e-5
    )


def test_the_wiener_filter_against_its_definition():
    noisy, guide = np.random.default_rng(0).normal(size=(2, 14, 13)).astype(np.float32)
    sums, totals, window = np.zeros((14, 13)), np.zeros((14, 13)), np.outer(*[np.kaiser(8, 2)] * 2)
    for block in (np.s_[y : y + 8, x : x + 8] for y in range(0, 7, 2) for x in range(6)):
        shares = 1 - 0.7 / (dctn(guide[block], norm="ortho") ** 2 + 0.7)
        shares[0, 0] = 1
        sums[block] += window / np.sum(shares**2) * idctn(shares * dctn(noisy[block], norm="ortho"), norm="ortho")
        totals[block] += window / np.sum(shares**2)
    assert wiener(noisy, guide, 0.7, 2, False) == pytest.approx(sums / totals, abs=1e-4)
