import cv2
import geopandas as gpd
import numpy as np
import pytest
from builders import cells_box, geotiff, layer, raster, read
from rasterio.features import rasterize

from bluegreen import InputError, classify, open_raster, propose_samples

BANDS = ("blue", "green", "red", "nir")
SPECTRA = np.array([(0.06, 0.08, 0.05, 0.02), (0.03, 0.07, 0.03, 0.4), (0.18, 0.2, 0.22, 0.25), (0.7, 0.1, 0.8, 0.1)])


def scene(noise=0.01, stranger=False):
    truth = np.repeat([0, 1, 2], 40) * np.ones((90, 1), int)
    truth[70:, 90:] = 3 if stranger else 2
    image = SPECTRA[truth].transpose(2, 0, 1) + np.random.default_rng(0).normal(0, noise, (4, *truth.shape))
    return image.astype(np.float32), truth


def samples(classes):
    boxes = [cells_box(top, left, top + 4, left + 4) for left in (10, 50, 100) for top in (5, 25, 45)]
    return layer(boxes, **{"class": np.repeat(classes, 3)})


def test_text_classes_in_another_crs_give_a_named_coloured_map(tmp_path, command):
    image, truth = scene()
    samples(["水体", "Trees", "built"]).to_crs(4326).to_file(tmp_path / "s.gpkg")
    command("classify", geotiff(tmp_path / "i.tif", image), "--train", tmp_path / "s.gpkg", "--out", tmp_path / "m.tif")
    legend = open_raster(tmp_path / "m.tif").legend
    assert (
        np.vectorize(legend.name)(read(tmp_path / "m.tif")) == np.array(["水体", "Trees", "built"])[truth]
    ).mean() > 0.995
    assert np.argmax(legend.colours[legend.value("水体", "")]) == 2
    assert np.median(read(tmp_path / "m_confidence.tif")[0]) > 90


def test_integer_labels_keep_their_values_and_zero_stays_a_class():
    image, truth = scene()
    values, valid = classify(raster(image), samples([0, 300, 7])).map.read()
    assert valid.all() and (values[0] == np.array([0, 300, 7])[truth]).mean() > 0.995


def test_a_stored_model_maps_an_image_whose_bands_are_in_another_order(tmp_path):
    image, _ = scene()
    first = classify(raster(image, bands=BANDS), samples([1, 2, 3]), out=tmp_path / "m.tif")
    again = classify(raster(image[::-1], bands=BANDS[::-1]), model=tmp_path / "m.model.json")
    assert (first.map.read().values == again.map.read().values).all()


def test_land_unlike_every_class_is_marked_although_the_samples_separate():
    image, truth = scene(stranger=True)
    result = classify(raster(image), samples([1, 2, 3]))
    unlike = result.confidence.read().values[1]
    assert result.separability > 0.98
    assert unlike[truth == 3].mean() > 0.95 and unlike[truth != 3].mean() < 0.1


def test_dropped_samples_are_counted_and_a_lost_class_is_named(caplog):
    image, _ = scene()
    image[:, :, 80:] = np.nan
    classify(raster(image), samples(["water", "trees", "built"]))
    assert "3 samples lie off" in caplog.text and "no usable sample of built" in caplog.text
    image[:, :, 40:] = np.nan
    with pytest.raises(InputError, match="two classes"):
        classify(raster(image), samples(["water", "trees", "built"]))


def test_without_samples_indices_map_water_and_green_and_say_so(caplog):
    image, truth = scene(0.003)
    assert (classify(raster(image, bands=BANDS)).map.read().values[0] == truth + 1).mean() > 0.995
    assert "spectral indices" in caplog.text
    with pytest.raises(InputError, match="no bands named"):
        classify(raster(image))


def test_balanced_samples_do_not_inflate_a_rare_class():
    rng = np.random.default_rng(0)
    truth = np.zeros((300, 300), int)
    truth[:60, :60] = 1
    labels = np.zeros(truth.shape, np.uint8)
    labels[5:55:4, 5:55:4], labels[105:155:4, 105:155:4] = 2, 1
    result = classify(raster(rng.normal(truth, 0.8, (2, 300, 300)).astype(np.float32)), raster(labels))
    assert 3 < result.classes["percent"][1] < 6  # 4 is true, and equal priors give about 12


def test_proposed_clusters_need_only_be_named(tmp_path):
    image, truth = scene()
    source = raster(image, bands=BANDS)
    found = propose_samples(source, clusters=5, out=tmp_path / "s.gpkg")
    under = truth[0][((found.centroid.x - 500_000) // 10).astype(int)]
    assert found.assign(under=under).groupby("cluster")["under"].nunique().max() == 1
    names = {str(cluster): "abc"[value] for cluster, value in zip(found["cluster"], under, strict=True)}
    assert (classify(source, tmp_path / "s.gpkg", rename=names).map.read().values[0] == truth + 1).mean() > 0.99
    assert (tmp_path / "s.png").exists()


def test_a_plain_photo_of_dubai_is_mapped_by_regions_without_specks(data):
    tile = data / "imagery" / "dubai" / "tile1"
    result, reference = classify(tile / "image.jpg", tile / "train.png", features="classic"), read(tile / "test.png")
    mapped = result.map.read().values[0]
    assert result.method == "regions"
    assert (mapped == reference)[reference > 0].mean() > 0.78
    assert sum(cv2.connectedComponents((mapped == value).view(np.uint8))[0] for value in range(1, 6)) < 2400


def test_landsat_band_files_of_para(data):
    folder = data / "imagery" / "para_landsat5"
    result = classify(sorted(folder.glob("*_B?.TIF")), folder / "train.geojson").map
    test = gpd.read_file(folder / "test.geojson").to_crs(result.grid.crs)
    shapes = zip(test.geometry, (result.legend.value(name, "") for name in test["class"]), strict=True)
    reference = rasterize(shapes, result.grid.shape, transform=result.grid.transform)
    assert (result.read().values[0] == reference)[reference > 0].mean() > 0.985


def test_the_papers_chain_classifies_the_regions_of_the_ant_colony(tmp_path, monkeypatch):
    image, truth = scene(noise=0.04)
    result = classify(raster(image), samples([1, 2, 3]), method="paper", out=tmp_path / "m.tif")
    assert np.mean(result.map.read().values[0] == truth + 1) > 0.97
    monkeypatch.setattr("bluegreen.imaging.segment.ant_cut", lambda layer, *_, **__: np.zeros(len(layer.sizes), int))
    assert np.ptp(classify(raster(image), model=tmp_path / "m.model.json").map.read().values) == 0
