import numpy as np
import pandas as pd
import pytest
import rasterio
from builders import cells_box, geotiff, layer, small_study, town
from rasterio.vrt import WarpedVRT

from bluegreen import InputError, ahp, classify, landscape_metrics, moving_window, run_study

MATRIX = [[1, 2, 4], [1 / 2, 1, 2], [1 / 4, 1 / 2, 1]]


def test_a_dictionary_is_the_same_study_as_its_file(tmp_path, monkeypatch, without_figures):
    monkeypatch.chdir(tmp_path)
    expected = run_study(small_study(tmp_path), "of file").quality
    imagery = {"training": "samples.gpkg", "years": {2020: "2020.tif", 2021: (tmp_path / "2021.tif",)}}
    study = {"classes": {"blue": "water", "green": ("wood",)}, "imagery": imagery}
    pd.testing.assert_frame_equal(run_study(study, "of dictionary").quality, expected)
    with pytest.raises(InputError, match="unknown key 'clases'"):
        run_study({"clases": {}}, "never")


@pytest.mark.parametrize("matrix", [MATRIX, np.array(MATRIX), np.array([MATRIX, MATRIX]), [np.array(MATRIX), MATRIX]])
def test_an_array_is_a_pairwise_matrix(matrix):
    assert ahp(matrix).weights == pytest.approx({"item 1": 4 / 7, "item 2": 2 / 7, "item 3": 1 / 7})


@pytest.mark.parametrize("matrix", [np.ones((2, 3)), np.array(3.0), np.ones(3), [], [[1, 2], [2, 1]]])
def test_an_array_that_is_no_pairwise_matrix_is_refused(matrix):
    with pytest.raises(InputError):
        ahp(matrix)


def test_an_open_dataset_is_measured_as_it_stands(tmp_path):
    path = geotiff(tmp_path / "map.tif", town(), nodata=4)
    expected = landscape_metrics(path)[["class", "PLAND"]]
    with rasterio.open(path) as opened, rasterio.MemoryFile(path.read_bytes()) as memory:
        for dataset in (opened, memory.open(), WarpedVRT(opened)):
            pd.testing.assert_frame_equal(landscape_metrics(dataset)[["class", "PLAND"]], expected)
        with pytest.raises(InputError, match="also an input"):
            moving_window(opened, "SHDI", 5, out=path)
    with rasterio.open(path, "r+") as edited:
        edited.write(np.ones((120, 120), np.uint8), 1)
        assert list(landscape_metrics(edited)["PLAND"]) == [100]


@pytest.mark.parametrize(
    "rename",
    [{"water": {3, 10}, "land": 7}, {3: "water", 10: "water", 7: "land"}, {"3": "water", "10": "water", "7": "land"}],
)
def test_clusters_are_renamed_in_either_direction(tmp_path, rename):
    small_study(tmp_path)
    boxes = [cells_box(top, left, top + 4, left + 4) for left, top in [(2, 5), (2, 25), (14, 5), (90, 5)]]
    samples = layer(boxes, **{"class": [3, 10, 7, 7]})
    assert classify(tmp_path / "2020.tif", samples, rename=rename).map.legend.names == {1: "land", 2: "water"}
    with pytest.raises(InputError, match="3 is renamed both water and land"):
        classify(tmp_path / "2020.tif", samples, rename={"water": [3, 10], "land": [3, 7]})
