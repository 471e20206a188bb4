import datetime
import json
import math
import shutil
import tarfile

import numpy as np
import pytest
import rasterio
from builders import cells_box, geotiff, layer, read, transform
from hypothesis import given
from hypothesis import strategies as st
from rasterio.rpc import RPC

from bluegreen import Calibration, InputError, open_raster, prepare
from bluegreen.satellite import composite, package
from bluegreen.study.stages.images import is_survey

SIX = ("blue", "green", "red", "nir", "swir1", "swir2")


@pytest.fixture
def products(data):
    return data / "imagery" / "product_metadata"


def red_of(result):
    values, valid = result.image.read()
    return values[result.image.bands.index("red")], valid


@pytest.mark.parametrize(("scene", "red"), [("LC08_L2SP", 4), ("LE07_L2SP", 3), ("LT05_L2SP", 3)])
def test_landsat_level_2_uses_its_own_scale_and_masks_cloud(products, tmp_path, command, scene, red):
    folder = next((products / "landsat").glob(f"{scene}*"))
    command("prepare", folder, "--out", tmp_path / "s.tif")
    stored, quality = read(next(folder.glob(f"*SR_B{red}.TIF"))), read(next(folder.glob("*QA_PIXEL.TIF")))
    with rasterio.open(tmp_path / "s.tif") as file:
        assert file.descriptions == SIX
        found = file.read(3, masked=True) * file.scales[2] + file.offsets[2]
    assert found.mask[quality & 0b11001 > 0].all() and (~found.mask).sum() > 0.95 * (quality & 31 == 0).sum()
    assert np.abs(found - (stored * 2.75e-5 - 0.2)).max() < 3e-5


def test_landsat_level_1_from_its_tar(products, tmp_path):
    archive = next((products / "landsat").glob("*.tar"))
    with tarfile.open(archive) as file:
        file.extractall(tmp_path, filter="data")
    elevation = float(next(tmp_path.glob("*MTL.txt")).read_text().split("SUN_ELEVATION = ")[1].split()[0])
    expected = (read(next(tmp_path.glob("*_B4.TIF"))) * 2e-5 - 0.1) / math.sin(math.radians(elevation))
    found, valid = red_of(prepare(archive, correct=False))
    assert valid.sum() > 2000 and found[valid] == pytest.approx(expected[valid], abs=3e-5)


def test_an_old_landsat_goes_by_way_of_radiance_and_loses_its_haze(data):
    folder = data / "imagery" / "para_landsat5"
    radiance = read(next(folder.glob("*_B1.TIF"))) * 0.671 - 2.19134
    expected = math.pi * radiance * 1.0128**2 / (1983 * math.sin(math.radians(49.75588889)))
    assert prepare(folder, correct=False).image.read().values[0] == pytest.approx(expected, rel=2e-3)
    assert np.percentile(prepare(folder).image.read().values[0], 0.1) == pytest.approx(0.01, abs=1e-3)


def safe(products, folder, baseline, value):
    source = next((products / "sentinel2").glob(f"*_{baseline}_*.SAFE"))
    (images := folder / source.name / "GRANULE" / "L2A" / "IMG_DATA").mkdir(parents=True)
    shutil.copy(source / "MTD_MSIL2A.xml", folder / source.name)
    for band, cell in (("B02", 10), ("B03", 10), ("B04", 10), ("B08", 10), ("B11", 20), ("B12", 20)):
        geotiff(images / f"T_{band}_{cell}m.tif", np.full((80 // cell,) * 2, value, np.uint16), cell)
    geotiff(images / "T_B04_20m.tif", np.full((4, 4), 7, np.uint16), 20)
    geotiff(images / "T_SCL_20m.tif", np.array([[4, 9, 3, 6]] * 4, np.uint8), 20)
    return folder / source.name


@pytest.mark.parametrize(("baseline", "value"), [("N0214", 500), ("N0400", 1500), ("N0509", 1500)])
def test_the_same_ground_is_the_same_on_both_sides_of_sentinel_2s_offset(products, tmp_path, baseline, value):
    folder = safe(products, tmp_path, baseline, value)
    for source in (folder, shutil.make_archive(tmp_path / "p", "zip", tmp_path, folder.name)):
        values, valid = prepare(source).image.read()
        assert valid[0].tolist() == [True] * 2 + [False] * 4 + [True] * 2
        assert values[:, valid] == pytest.approx(0.05, abs=1e-6) and len(values) == 6


@pytest.mark.parametrize("said_applied", [True, False])
def test_an_offset_that_the_catalogue_applied_is_not_applied_again(products, tmp_path, said_applied):
    folder = shutil.copytree(
        products / "sentinel2" / "S2A_33TWM_20230815_0_L2A", tmp_path / "p", copy_function=shutil.copyfile
    )
    item = json.loads(next(folder.glob("*.json")).read_text())
    item["properties"]["earthsearch:boa_offset_applied"] = said_applied
    next(folder.glob("*.json")).write_text(json.dumps(item))
    found, valid = red_of(prepare(folder))
    assert valid.mean() > 0.8 and np.abs(found - read(folder / "B04.tif") / 1e4)[valid].max() < 1e-6


def test_loose_band_files(data, caplog):
    folder = data / "imagery" / "havelland_sentinel2" / "IMG_DATA"
    found, valid = red_of(prepare(sorted(folder.iterdir()), correct=False))
    assert valid.mean() > 0.95 and np.abs(found - read(next(folder.glob("*B04.jp2"))) / 1e4)[valid].max() < 1e-6
    assert "L1C with an offset of 0" in caplog.text


@pytest.mark.parametrize(("date", "added"), [("20210601", 0), ("20230601", 1000), ("20230601", 0), ("20190601", 1000)])
def test_the_offset_of_loose_files_is_found_from_date_and_values(tmp_path, date, added):
    ground = np.random.default_rng(0).integers(20, 1500, (40, 40))
    for band in ("B03", "B04", "B08"):
        geotiff(tmp_path / f"T33UUU_{date}T1000_{band}_10m.tif", (ground + added).astype(np.uint16))
    assert red_of(prepare(tmp_path))[0] == pytest.approx(ground / 1e4, abs=1e-6)


def test_a_product_without_bands_says_what_was_looked_for(products, tmp_path):
    with pytest.raises(InputError, match=r"Looked for .* B02, B03"):
        prepare(next((products / "sentinel2").glob("*.SAFE")))
    with pytest.raises(InputError, match=r"Looked for a Landsat \*_MTL"):
        prepare(tmp_path)


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    for number in range(4):
        (tmp_path / "in" / f"{number}.txt").write_text("x")
    monkeypatch.setattr(package, "MAX_MEMBERS", 3)
    with pytest.raises(InputError, match="over 3 files"):
        prepare(shutil.make_archive(tmp_path / "p", "gztar", tmp_path / "in"))


def test_a_stated_image_is_placed_by_its_rpcs(tmp_path):
    def terms(**given):
        return [given.get(f"at{index}", 0.0) for index in range(20)]

    scales = {
        "height_off": 500,
        "height_scale": 500,
        "lat_off": 31.5,
        "lat_scale": 0.005,
        "long_off": 104.7,
        "long_scale": 0.005,
    }
    scales |= {"line_off": 50, "line_scale": 50, "samp_off": 50, "samp_scale": 50}
    rpcs = RPC(
        **scales,
        line_num_coeff=terms(at2=-1),
        line_den_coeff=terms(at0=1),
        samp_num_coeff=terms(at1=1),
        samp_den_coeff=terms(at0=1),
    )
    image = np.full((2, 100, 100), 100, np.uint16)
    image[:, 23:28, 73:78] = 400
    with rasterio.open(tmp_path / "gf.tiff", "w", "GTiff", 100, 100, 2, dtype="uint16", rpcs=rpcs) as file:
        file.write(image)
    stated = Calibration(["red", "nir"], [0.1], [0], [1500, 1000], 30, datetime.date(2020, 4, 4))
    result = prepare(tmp_path / "gf.tiff", calibration=stated, correct=False)
    red, grid = np.nan_to_num(red_of(result)[0]), result.image.grid
    assert red.max() == pytest.approx(math.pi * 40 / 1500 / 0.5, rel=2e-3)
    rows, columns = np.nonzero(red > 0.6 * red.max())
    place = rasterio.warp.transform(grid.crs, "EPSG:4326", *grid.coordinates(columns + 0.5, rows + 0.5))
    assert np.mean(place, axis=1) == pytest.approx([104.7025, 31.5025], abs=5e-5)


def test_thick_cloud_is_masked_and_a_white_roof_is_not(tmp_path):
    image = np.full((3, 100, 100), 0.1, np.float32)
    image[:, 10:40, 10:40] = image[:, 80:86, 80:86] = 0.6
    valid = prepare(geotiff(tmp_path / "a.tif", image, names=("blue", "red", "nir"))).image.read().valid
    assert not valid[10:40, 10:40].any() and valid[60:, 60:].all()


def test_scenes_side_by_side_give_a_median_and_a_count(tmp_path):
    for number, (value, west) in enumerate([(0.1, 0), (0.2, 0), (0.9, 20)]):
        geotiff(
            tmp_path / f"{number}.tif",
            np.full((2, 4), value, np.float32),
            where=transform(west=500_000 + west),
            names=["red"],
        )
    result = prepare(sorted(tmp_path.iterdir()), boundary=layer([cells_box(0, 0, 2, 6)]), out=tmp_path / "m.tif")
    assert open_raster(tmp_path / "m.tif").read().values[0, 0] == pytest.approx(
        [0.15, 0.15, 0.2, 0.2, 0.9, 0.9], abs=1e-6
    )
    assert read(tmp_path / "m_views.tif")[0].tolist() == [2, 2, 3, 3, 1, 1] and result.clear_share == 1


@given(st.integers(0, 999), st.integers(1, 9))
def test_medians_equal_numpys(seed, views):
    stored = 2 * np.random.default_rng(seed).integers(0, 4, (views, 2, 3, 4)).astype(np.uint16)
    assert (composite._medians(stored) == np.ma.median(np.ma.masked_equal(stored, 0), axis=0).filled(0)).all()


@pytest.mark.parametrize(
    ("name", "times", "dtype", "cause"),
    [
        ("town_L2A_{}.tif", 1, "float32", None),
        ("town_L2A_{}.tif", 65535, "uint16", "not Sentinel-2's 10,000"),
        ("HLS.L30.T50SMT.2023182T024512.v2.0.{}.tif", 1e4, "int16", "Landsat band of HLS"),
    ],
)
def test_loose_bands_on_another_scale_are_right_or_refused(tmp_path, name, times, dtype, cause):
    for band, value in {"B03": 0.07, "B04": 0.05, "B08": 0.4}.items():
        geotiff(tmp_path / name.format(band), np.full((30, 30), value * times).astype(dtype))
    if cause:
        with pytest.raises(InputError, match=cause):
            prepare(tmp_path)
    else:
        assert prepare(tmp_path).image.read().values[:, 5, 5] == pytest.approx([0.07, 0.05, 0.4], abs=1e-4)


def test_a_folder_of_scenes_with_their_thumbnails_is_no_survey(tmp_path):
    for name in ("a_thumb_large.jpeg", "a_thumb_small.jpeg", "b_thumb_large.jpeg"):
        (tmp_path / name).write_bytes(b"\xff\xd8\xff")
    assert is_survey([tmp_path])
    (tmp_path / "a_MTL.txt").touch()
    assert not is_survey([tmp_path])
