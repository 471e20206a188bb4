import numpy as np
import pandas as pd
import pytest
import rasterio
from builders import at, cells_box, geotiff, layer, raster, read, town
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from bluegreen import InputError, InvestCooling, heat, open_raster, prepare

GROUPS = {"blue": [1], "green": [2], "roads": [3], "bare": [4]}
MUENSTER = {"built": [1], "blue": [2], "canopy": [3], "green": [3, 4]}
JUNE = "LC09_L2SP_197024_20240625_20240626_02_T1_ST_B10_celsius.tif"


def degrees(cells, cell=10, **options):
    return heat(raster(np.asarray(cells, np.uint8), cell), groups=GROUPS, **options).raster.read().values[0]


def blurred(own, cell):
    def spread(plane):
        return sum(w * gaussian_filter(plane, m / cell, mode="constant") for m, w in ((60, 0.7), (300, 0.3)))

    return spread(own.astype(float)) / spread(np.ones(own.shape))


@pytest.mark.parametrize("case", ["cooling", "cooling_night"])
def test_invests_air_temperature_is_matched(data, tmp_path, command, case):
    folder = data / "services" / "invest_reference"
    inputs = folder / "inputs"
    own = ["--night"] if "night" in case else ["--et0", inputs / "et0.tif"]
    settings = ["--invest", 4, "--reference", 30, "--coefficients", inputs / "table.csv", *own]
    said = command("heat", inputs / "landcover.tif", *settings, "--out", tmp_path / "t.tif")
    expected = read(folder / case / "t_air.tif")
    found = read(tmp_path / "t.tif")
    assert (np.isnan(found) == (expected < 0)).all() and np.nanmax(abs(found - expected)) < 0.003
    assert "Air" in said.out and "not used" not in said.err


@pytest.mark.parametrize("fields", ["green", "crops"])
def test_the_default_follows_muensters_summers(data, fields):
    folder = data / "services" / "muenster"
    found = heat(folder / "landcover_10m.tif", groups=MUENSTER | {"green": [3]} | {fields: [4]})
    correlations = []
    for path in folder.glob("*celsius.tif"):
        scene = open_raster(path)
        ours, theirs = found.raster.on(scene.grid).read(), scene.read()
        both = ours.valid & theirs.valid
        correlations.append(np.corrcoef(ours.values[0][both], theirs.values[0][both])[0, 1])
    assert len(correlations) == 3 and np.mean(correlations) > 0.8
    assert "estimate" in found.meaning and "urface" in found.meaning


def test_muensters_lake_is_measured_as_its_source_says(data):
    folder = data / "services" / "muenster"
    found = heat(folder / "landcover_10m.tif", groups=MUENSTER, thermal=folder / JUNE)
    lake = found.cool_islands.query("kind == 'lake'").iloc[0]
    assert (lake["area_ha"], lake["inside_c"], lake["cooling_c"]) == pytest.approx((18.5, 28.2, 8.1), abs=0.5)
    assert 480 <= lake["turning_m"] <= 660 and lake["reach_m"] < lake["turning_m"]
    assert found.cool_islands["area_ha"].max() < 1000
    assert 1.5 < found.calibration["rmse_c"] < min(2.5, found.calibration["rmse_of_defaults_c"])


@pytest.mark.parametrize(("cell", "step"), [(30, 1), (10, 3), (2, 15)])
def test_any_cell_size_gives_the_blur_of_the_classes(cell, step):
    coarse = town(64)
    expected = blurred(np.array([0, -7, 0, 10, 5])[coarse], 30)
    found = degrees(coarse.repeat(step, 0).repeat(step, 1), cell)
    assert abs(found[step // 2 :: step, step // 2 :: step] - expected).max() < 0.05


def test_tiles_leave_no_seam_and_gaps_cool_nothing():
    cells = np.tile(town(72), (1, 32))[:, :2300]
    found = degrees(cells)
    assert abs(found[:, 216:936] - found[:, 1296:2016]).max() < 0.005
    assert abs(found[:, 900:1100] - found[:, 1980:2180]).max() < 0.05
    paved = np.where(town(64) == 2, 0, 3).astype(np.uint8)
    values, valid = heat(raster(paved, nodata=0), groups=GROUPS).raster.read()
    assert (valid == (paved > 0)).all() and values[0][valid] == pytest.approx(10, abs=0.01)


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([1, 2]))
def test_unsealing_never_adds_heat(seed, new):
    before = town(48, seed)
    after = np.where((before == 3) & (np.random.default_rng(seed).random(before.shape) < 0.1), new, before)
    change = degrees(after) - degrees(before)
    assert change.max() <= 0 and change.mean() < 0


def scene_of(cells, by_class, seed=0):
    return blurred(np.array([0, *by_class])[cells], 30) + np.random.default_rng(seed).normal(0, 0.5, cells.shape)


@pytest.mark.parametrize(
    "stored", [lambda c: c, lambda c: c + 273.15, lambda c: ((c + 124.15) / 0.00341802).astype("u2")]
)
def test_calibration_recovers_a_planted_desert(stored):
    cells = town(160)
    found = heat(raster(cells, 30), groups=GROUPS, thermal=raster(stored(scene_of(cells, [28, 38, 47, 53])), 30))
    assert found.coefficients["surface_c"].tolist() == pytest.approx([-10, 0, 9, 15], abs=0.3)
    assert found.calibration["open_green_c"] == pytest.approx(38, abs=0.2)
    assert found.calibration["rmse_c"] == pytest.approx(0.5, abs=0.03) and "calibrated on" in found.meaning


def test_no_scene_makes_green_warmer_than_paving_and_noise_is_not_learnt(caplog):
    cells = town(160)
    found = heat(raster(cells, 30), groups=GROUPS, thermal=raster(scene_of(cells, [44, 48, 40, 45]), 30))
    water, green, paving, _ = found.coefficients["surface_c"]
    assert max(water, green) <= paving + 1e-9
    noise = 35 + 30 * gaussian_filter(np.random.default_rng(1).normal(size=cells.shape), 6)
    scores = heat(raster(cells, 30), groups=GROUPS, thermal=raster(noise, 30)).calibration
    assert scores["rmse_c"] > 0.99 * scores["rmse_of_mean_c"] and "explains little" in caplog.text


def test_a_planted_cool_island_is_measured():
    cells = np.full((120, 120), 3, np.uint8)
    cells[55:65, 55:65] = 1
    beyond = np.maximum(abs(np.indices(cells.shape) - 59.5) - 4.5, 0)
    scene = 34 + 6 * np.minimum(30 * np.hypot(*beyond) / 300, 1)
    (row,) = heat(raster(cells, 30), groups=GROUPS, thermal=raster(scene, 30)).cool_islands.itertuples()
    assert (row.kind, row.area_ha, row.inside_c, row.cooling_c) == ("lake", pytest.approx(9), 34, pytest.approx(6))
    assert row.reach_m == 300


def test_districts_and_residents_by_hand():
    cells = np.where(np.arange(400) < 200, 2, 3).astype(np.uint8) * np.ones((20, 1), np.uint8)
    people = layer(at((105, 105), (3905, 105)), population=[30, 10], old=[3, 9])
    districts = layer([cells_box(0, 0, 20, 60), cells_box(0, 340, 20, 400)], name=["West", "East"])
    found = heat(raster(cells), groups=GROUPS, districts=districts, population=people, counts=["old"])
    table = found.table.set_index("place")
    assert table["mean_c"].tolist() == pytest.approx([5, 0, 10], abs=0.02)
    assert table.loc["all", ["residents_c", "hot_percent"]].tolist() == pytest.approx([2.5, 25], abs=0.01)
    assert found.subgroups["residents_c"].tolist() == pytest.approx([2.5, 7.5], abs=0.01)


def test_prepare_reads_landsats_surface_temperature(data, tmp_path):
    name = "LC08_L2SP_008059_20191201_20200825_02_T1"
    folder = data / "imagery" / "product_metadata" / "landsat"
    values, valid = prepare(folder / name, thermal=True, out=tmp_path / "t.tif").image.read()
    expected = read(folder / name / f"{name}_ST_B10.TIF") * 0.00341802 + 149 - 273.15
    assert valid.any() and abs(values[0] - expected)[valid].max() < 0.003
    assert not (valid & (read(folder / name / f"{name}_QA_PIXEL.TIF") & 0b1000 > 0)).any()
    with pytest.raises(InputError, match="Level-2"):
        prepare(next(folder.glob("LC08_L1TP_090084*")), thermal=True)


def test_a_table_replaces_defaults_and_a_legend_knows_its_mixtures():
    cells = np.array([[11, 21, 22, 23, 24, 41]], np.uint8)
    used = heat(raster(cells, 30), groups={"blue": [11]}).coefficients
    assert used["surface_c"].tolist() == pytest.approx([-7, 1, 3.5, 6.5, 9, -4])
    table = pd.DataFrame({"Class": [21, 22, 99], "surface_c": [2, None, 1], "sealed": [None, 0.5, None]})
    used = heat(raster(cells, 30), groups={"blue": [11]}, coefficients=table).coefficients
    assert used["surface_c"].tolist() == pytest.approx([-7, 2, 5, 6.5, 9, -4])


def test_bad_input_is_named_and_writes_nothing(tmp_path, command):
    path = geotiff(tmp_path / "map.tif", town(64), cell=30)
    said = command("heat", path, "--group", "blue=1", "--group", "green=2", "--out", tmp_path / "t.tif", code=2)
    assert "class 3, 4" in said.err and not (tmp_path / "t.tif").exists()
    far = geotiff(tmp_path / "far.tif", np.full((9, 9), 30.0), where=rasterio.Affine(30, 0, 0, 0, -30, 0))
    noise = np.random.default_rng(0).normal(size=(64, 64))
    for options, cause in (
        ({"thermal": far}, "does not overlap"),
        ({"thermal": raster(95 + noise, 30)}, "no surface temperature"),
        ({"thermal": raster(30 + noise[:9, :9], 30)}, "needs 50 ha"),
        ({"thermal": far, "invest": InvestCooling(3)}, "air temperature"),
        ({"coefficients": pd.DataFrame({"class": [3], "albedo": [16]})}, "albedo is 16"),
        ({"coefficients": pd.DataFrame({"class": [3, 3], "surface_c": [1, 2]})}, "repeats"),
        ({"groups": GROUPS | {"built": [2]}}, "both green and built"),
    ):
        with pytest.raises(InputError, match=cause):
            heat(path, **{"groups": GROUPS} | options)
