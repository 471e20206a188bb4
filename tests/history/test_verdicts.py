import numpy as np
import pandas as pd
import pytest
from builders import cells_box, geotiff, layer, raster, read, small_study
from planting import BANDS, ground

from bluegreen import Study, run_study
from bluegreen.history.verdicts import DOUBTS, passing_swings, verdicts

pytestmark = pytest.mark.usefixtures("without_figures")


def hidden(image):
    image[:, 10:40, 5:95] = 0


def clouded(image):
    image[:, 10:40, 15:40] = 9000


def elsewhere(image):
    image[:] = np.random.default_rng(0).integers(200, 4000, image.shape)


@pytest.mark.parametrize(("spoil", "why"), [(hidden, "hidden"), (clouded, "cloud"), (elsewhere, "unchanged ground")])
def test_a_spoilt_last_year_is_graded_but_supports_no_trend(tmp_path, spoil, why):
    study = small_study(tmp_path, years=(2019, 2020, 2021))
    image = read(tmp_path / "2021.tif")
    spoil(image)
    geotiff(tmp_path / "2021.tif", image, nodata=0, names=("blue", "green", "red", "nir"))
    result = run_study(study, tmp_path / "out")
    table = result.tables["map_verdicts"]
    assert table["verdict"].tolist() == ["trusted", "trusted", "doubtful"] and why in table["reason"][2]
    assert result.quality["year"].tolist() == [2019, 2020, 2021]
    said = " ".join(result.findings)
    assert (
        "Green covered 50.0% in 2019, and 45.0% in 2020." in said and "The map of 2021 is doubtful, and so is" in said
    )
    assert table["reason"][2] in said and table["remedy"][2] in said and "in 2021." not in said
    assert (read(tmp_path / "out" / "maps" / "gain_loss_green.tif") == 4).mean() == pytest.approx(0.05)


def test_two_years_of_which_one_is_spoilt_give_no_trend_at_all(tmp_path):
    study = small_study(tmp_path, head='language = "zh"')
    image = read(tmp_path / "2020.tif")
    hidden(image)
    geotiff(tmp_path / "2020.tif", image, nodata=0)
    result = run_study(study, tmp_path / "out")
    said = "".join(result.findings)
    assert "无法判断变化趋势" in said and "2020 年的地图存疑" in said and "2020 年为" not in said
    assert not any(name in result.report.read_text("utf-8") for name in ("Much of the area", "首末两个可信年份"))


def test_a_passing_dip_in_finished_maps_has_no_say_in_the_forecast(tmp_path):
    def forecast(greens):
        years = {
            year: raster(1 + (np.arange(100) >= green) * np.ones((9, 1), np.uint8)) for year, green in greens.items()
        }
        study = Study({"classes": {"green": 1}, "landcover": {"years": years}})
        return study.metrics().verdicts, study.outlook().forecast.table

    steady = {2010: 36, 2011: 35, 2012: 34, 2013: 33, 2015: 31, 2016: 30}
    table, ahead = forecast(steady | {2014: 5})
    assert table["year"][table["verdict"] == "doubtful"].tolist() == [2014]
    pd.testing.assert_frame_equal(ahead, forecast(steady)[1])


@pytest.mark.parametrize("doubt", DOUBTS, ids=lambda doubt: doubt.column)
def test_each_doubt_is_raised_only_outside_its_range(doubt):
    beyond = doubt.low - 0.01 if doubt.low else doubt.high + 0.01
    table = verdicts(pd.DataFrame({doubt.column: [doubt.low, doubt.high, np.nan, beyond]}))
    assert table["reason"].tolist() == ["", "", "", doubt.reason]


def judged(images, **study):
    years = {2000 + index: raster(each.astype(np.float32) / 100, bands=BANDS) for index, each in enumerate(images)}
    found = Study({"imagery": {"years": years}, **study})
    return found.metrics().verdicts["verdict"].eq("trusted").tolist(), found.maps().quality["base_year"][0]


def under_cloud(image, rows, columns):
    return np.where((np.arange(100)[:, None] < rows) & (np.arange(100) < columns), 80, image)


def test_cloud_counts_where_it_covers_the_study_area_and_a_clouded_year_is_not_the_base():
    clear, _ = ground(0)
    assert judged([under_cloud(clear, 9, 9), under_cloud(clear[:, ::-1], 40, 50)[:, ::-1]]) == ([True, False], 2000)
    images = [clear, under_cloud(clear, 12, 12)]
    assert judged(images, boundary=layer([cells_box(0, 0, 30, 30)])) == ([True, False], 2000)
    assert judged([clear, under_cloud(clear, 30, 30)], boundary=layer([cells_box(50, 50, 90, 90)]))[0] == [True, True]


def test_a_clouds_shadow_is_doubtful_and_a_new_lake_is_not():
    clear, _ = ground(1)
    is_dark = (np.arange(100)[:, None] < 40) & (np.arange(100) < 40)
    lake = np.array([6, 8, 5, 2])[:, None, None] + np.random.default_rng(0).normal(0, 0.5, clear.shape)
    assert judged([clear, np.where(is_dark, 0.3 * clear, clear)])[0] == [True, False]
    assert judged([clear, np.where(is_dark, lake, clear)])[0] == [True, True]


def test_an_image_of_another_place_is_not_the_base():
    clear, _ = ground(2)
    assert judged([clear, clear, clear, ground(3)[0] ** 1.2]) == ([True, True, True, False], 2002)


def test_years_inherit_a_poor_base_map_but_not_its_clouds():
    evidence = pd.DataFrame({"base_year": 1, "unlike_percent": [0, 50], "cloud_percent": [0, 0]})
    assert "base year's map" in verdicts(evidence)["reason"][0]
    assert verdicts(evidence.assign(unlike_percent=0, cloud_percent=[0, 50]))["verdict"][0] == "trusted"


def test_a_dip_does_not_make_its_neighbour_a_peak():
    cover = pd.Series([65, 63, 50, 59, 57, 55], [2000, 2005, 2010, 2015, 2020, 2025])
    assert passing_swings(cover).to_dict() == {2010: 11}
    assert passing_swings(pd.Series([80, 50, 53], [1980, 2019, 2020])).empty
