"""The ready model, on real imagery and on planted signs."""

import shutil
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import cv2
import numpy as np
import pytest
from builders import geotiff, raster, read

from bluegreen import InputError, Study, classify, open_raster, propose_samples
from bluegreen.landcover.model import LandcoverModel
from bluegreen.landcover.ready import backbone, photo

WATER, TREES, GRASS, BUILDING, PAVED, BARE = range(1, 7)
RGB = ("red", "green", "blue")


@pytest.fixture(scope="module")
def town(data):
    """A patch of Montpellier at 20 cm, which the model learnt from, and its labels: 2 plants, 3 building, 4 paved."""
    folder = data / "training" / "flair"
    labels = np.array([0, 3, 0, 4, 0, 0, 2, 2, 2, 2, 2, 2, *[0] * 8], np.uint8)[read(folder / "zone2_61.png")]
    return read(folder / "zone2_61.jpg")[:, :440, :440], labels[:440, :440]


def classes(result):
    return result.map.read().values[0]


def right(found, labels):
    return np.mean(np.array([0, 1, 2, 2, 3, 4, 5])[found][labels > 0] == labels[labels > 0])


def squares(labels, count=8):
    rng = np.random.default_rng(0)
    chosen = np.zeros_like(labels)
    for value in (2, 3, 4):
        inside = np.argwhere(cv2.erode((labels == value).view(np.uint8), np.ones((9, 9))))
        for row, column in rng.choice(inside, count):
            chosen[row - 2 : row + 3, column - 2 : column + 3] = value
    return chosen


def test_a_photo_needs_no_samples(town, tmp_path, command):
    image, labels = town
    said = command("classify", geotiff(tmp_path / "i.tif", image, cell=0.2), "--out", tmp_path / "m.tif").out
    names = open_raster(tmp_path / "m.tif").legend.names
    assert names == {1: "water", 2: "trees", 3: "grass", 4: "building", 5: "paved", 6: "bare"}
    assert right(read(tmp_path / "m.tif"), labels) > 0.75 and "ready" in said


def test_samples_reuse_the_features_and_their_model_is_stored_whole(town, tmp_path, monkeypatch):
    image, labels = town
    unaided = classify(raster(image, 0.2, bands=RGB))
    monkeypatch.setattr(photo, "open_network", None)
    taught = classify(raster(image, 0.2, bands=RGB), squares(labels), out=tmp_path / "m.tif")
    assert taught.features == "ready"
    assert np.mean(classes(taught)[labels > 0] == labels[labels > 0]) > right(classes(unaided), labels) - 0.02
    again = classify(raster(image[::-1], 0.2, bands=RGB[::-1]), model=tmp_path / "m.model.json")
    assert (classes(again) == classes(taught)).all()
    stored = tmp_path / "m.model.json"
    stored.write_text(stored.read_text().replace("dinov2-small 1", "dinov2-small 2"))
    with pytest.raises(InputError, match="Upgrade"):
        LandcoverModel.load(stored)


def test_one_sample_a_class_loses_no_class(town):
    image, labels = town
    result = classify(image, squares(labels, count=1))
    assert result.classes["percent"].min() > 5


def test_sixteen_bits_map_as_eight_and_are_refused_by_a_model_of_eight(town):
    image, labels = town
    deep = raster(image.astype(np.uint16) * 257, 0.2, bands=RGB)
    plain = raster(image, 0.2, bands=RGB)
    assert np.mean(classes(classify(deep)) == classes(classify(plain))) > 0.97
    with pytest.raises(InputError, match="another scale"):
        classify(deep, model=classify(plain, squares(labels)).model)
    with pytest.raises(InputError, match="all nodata"):
        classify(raster(0 * image, 0.2, nodata=0))


def test_an_edited_image_and_a_damaged_cache_are_described_again(town, tmp_path, monkeypatch):
    monkeypatch.setenv("BLUEGREEN_CACHE", str(tmp_path))
    image, _ = town
    first = classes(classify(image))
    for path in tmp_path.rglob("*.features"):
        path.write_bytes(path.read_bytes()[:999])
    assert (classes(classify(image)) == first).all()
    assert np.mean(classes(classify(image[:, ::-1])) == first[::-1]) > 0.7 > np.mean(first == first[::-1])


def test_classes_that_the_network_never_knew_are_learnt_from_colour():
    truth = np.repeat([1, 2, 3], 100) * np.ones((260, 1), np.uint8)
    colours = np.array([(0, 0, 0), (200, 60, 60), (190, 60, 130), (200, 120, 60)])[truth].transpose(2, 0, 1)
    image = (colours + np.random.default_rng(0).normal(0, 6, colours.shape)).astype(np.uint8)
    taught = truth * ((np.indices(truth.shape) - 20) % 50 < 5).all(axis=0)
    result = classify(image, taught.astype(np.uint8))
    assert result.features == "ready" and np.mean(classes(result) == truth) > 0.99


def test_heights_and_infrared_overrule_a_doubtful_network(town):
    image, labels = town
    plain = right(classes(classify(raster(image, 0.2, bands=RGB))), labels)
    infrared = np.clip(image[0] * np.where(labels == 2, 2.0, 0.9), 0, 255).astype(np.uint8)
    with_infrared = classify(raster(np.array([*image, infrared]), 0.2, bands=(*RGB, "nir")))
    heights = np.where(labels == 3, 9.0, 0)
    heights[labels == 2] = np.nan
    with_heights = classify(raster(image, 0.2), heights=raster(heights, 0.2))
    assert with_heights.map.read().valid.all()
    assert min(right(classes(each), labels) for each in (with_infrared, with_heights)) > plain + 0.005
    with pytest.raises(InputError, match="above sea level"):
        classify(raster(image, 0.2, bands=RGB), heights=raster(heights + 40, 0.2))


def test_clusters_of_the_ready_features_tell_roofs_from_paving(town):
    image, labels = town
    picture = raster(image, 0.2, bands=RGB)
    samples = propose_samples(picture, clusters=6)
    columns, rows = ~picture.grid.transform @ (samples.centroid.x, samples.centroid.y)
    truths = samples.assign(label=labels[rows.astype(int), columns.astype(int)]).query("label > 0").groupby("cluster")
    names = truths["label"].agg(lambda own: str(own.mode()[0])).to_dict()
    assert np.mean(classes(classify(picture, samples, rename=names))[labels > 0] == labels[labels > 0]) > 0.75
    assert not samples.equals(propose_samples(picture, clusters=6, features="classic"))


def test_coarse_images_and_studies_that_name_the_classes_of_indices_keep_them(town):
    image = np.array([*town[0], town[0][1]])
    bands = (*RGB, "nir")
    assert classify(raster(image, 2, bands=bands)).method == "indices"
    assert classify(raster(image, 0.2, bands=bands), features="classic").method == "indices"
    with pytest.raises(InputError, match="finer than 2 m"):
        classify(raster(image, 2, bands=bands), features="ready")
    years = {2020: raster(image, 0.2, bands=bands)}
    study = Study({"classes": {"blue": "water", "green": "green"}, "imagery": {"years": years}})
    assert "built" in set(study.metrics().table["class"])


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A local hub that serves `content`, and claims that it is `size` bytes long."""

    class Hub(BaseHTTPRequestHandler):
        content = b""
        size = 0

        def do_HEAD(self):
            self.send_response(200)
            for name, value in {"ETag": "a1", "X-Repo-Commit": backbone._REVISION, "Content-Length": self.size}.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.content)

        def log_message(self, *_):
            pass

    import huggingface_hub

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    Thread(target=server.serve_forever, daemon=True).start()
    local = {"endpoint": f"http://127.0.0.1:{server.server_port}", "cache_dir": tmp_path / "hub"}
    download = huggingface_hub.hf_hub_download
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *given, **more: download(*given, **more, **local))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 10)  # whatever is set for the real hub
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.delenv("BLUEGREEN_BACKBONE", raising=False)
    yield Hub
    server.shutdown()


@pytest.fixture(scope="module")
def weights():
    return backbone.find_weights(None)


@pytest.mark.parametrize(("content", "size"), [(b"<html>Sign in</html>", 20), (b"", 5000)])
def test_a_failed_download_is_said_and_the_next_one_works(weights, hub, town, tmp_path, caplog, content, size):
    image, labels = town
    hub.content, hub.size = content, size
    with pytest.raises(InputError, match=r"could not be downloaded.*HF_ENDPOINT"):
        classify(image, out=tmp_path / "m.tif")
    assert not (tmp_path / "m.tif").exists()
    assert classify(image, squares(labels)).features == "classic" and "classic features were used" in caplog.text
    hub.content, hub.size = weights.read_bytes(), weights.stat().st_size
    assert backbone.find_weights(None).is_relative_to(tmp_path)


def test_a_folder_stands_in_for_the_hub_and_is_checked(weights, hub, town, tmp_path):
    copy = shutil.copy(weights, tmp_path / "model.safetensors")
    assert classify(town[0], backbone=tmp_path).features == "ready"
    copy.write_bytes(b"cut short")
    with pytest.raises(InputError, match="is not the whole"):
        classify(town[0], backbone=tmp_path)


def test_what_cannot_be_done_as_asked_is_said(town, caplog):
    image, labels = town
    unnamed = raster(image.astype(np.uint16) * 257, 0.2)
    result = classify(unnamed, squares(labels))
    assert result.features == "classic" and "bands have no names" in caplog.text
    classify(unnamed, model=result.model, method="paper")
    assert "keeps its own method" in caplog.text
