import subprocess
import sys

import cv2
import numpy as np
import pytest
import rasterio
from builders import cells_box, layer, raster
from PIL import Image
from surveys import CELL_M, fly, ground

from bluegreen import InputError, balance, mosaic, run_study


def against(result, scene):
    """The mosaic on the grid of the ground that was photographed."""
    values, valid = result.image.on(raster(scene[..., 0], CELL_M).grid).read()
    return values.transpose(1, 2, 0).astype(float), valid


def test_planted_ground_is_recovered_despite_wrong_yaws_altitudes_and_exposures(tmp_path):
    scene = ground(820, 1000)
    photos = fly(
        tmp_path / "in",
        scene,
        gains=lambda n: (0.85, 1.15)[n % 2],
        altitude=lambda n: {5: b"\x01", 6: 9.0 * n} if n % 3 else {},
    )
    result = mosaic(photos, out=tmp_path / "ortho.tif")
    values, valid = (part[60:-60, 60:-60] for part in against(result, scene))
    assert valid.all() and (result.photos["status"] == "used").all() and result.residual_m < 0.1
    assert (
        np.hypot(*cv2.phaseCorrelate(np.float32(values[..., 1]), np.float32(scene[60:-60, 60:-60, 1]))[0]) * CELL_M
        < 0.25
    )
    assert np.abs(cv2.blur(values - scene[60:-60, 60:-60], (25, 25))).max() < 12  # the exposures are 19 off
    with rasterio.open(tmp_path / "ortho.tif") as file:
        assert (file.crs.to_epsg(), file.count, file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"]) == (32633, 3, "COG")
        assert not file.read_masks(1).all()


def test_open_water_leaves_no_hole_and_its_photos_are_named(tmp_path, caplog):
    scene = ground(620, 1700, lake_from=850)
    result = mosaic(fly(tmp_path, scene))
    values, valid = against(result, scene)
    assert valid[60:-80, 60:-200].all()
    assert np.abs(values[100:500, 1000:1500] - (40, 70, 110)).max() < 8
    guessed = result.photos["photo"][result.photos["status"] == "placed by GPS alone"]
    assert len(guessed) >= 4 and all(name in caplog.text for name in guessed)


def test_balancing_recovers_planted_gains(tmp_path):
    planted = np.exp(np.random.default_rng(0).normal(0, 0.08, (8, 3)))
    photos = fly(tmp_path / "in", ground(620, 1000), gains=lambda n: planted[n])
    corrected = balance(photos, tmp_path / "out")[["red", "green", "blue"]].to_numpy() * planted
    # A steady change of exposure across the survey cannot be told from the sun's, and is partly left.
    assert (corrected.std(axis=0) < 0.45 * planted.std(axis=0)).all()
    assert corrected.mean() == pytest.approx(planted.mean(), abs=0.02)
    assert len(list((tmp_path / "out").glob("*.jpg"))) == 8


def test_photos_that_cannot_be_placed_or_joined_are_refused(tmp_path):
    with pytest.raises(InputError, match="neither GPS tags nor control points"):
        mosaic(fly(tmp_path / "a", ground(420, 900), gps=False))
    with pytest.raises(InputError, match="must overlap"):
        mosaic(fly(tmp_path / "b", ground(420, 1700), steps=(520, 200)))
    photos = fly(tmp_path / "c", ground(420, 1700))
    for number in range(3, 8):
        with Image.open(photos / f"{number:03}.jpg") as photo:
            exif = photo.getexif()
        Image.fromarray(cv2.blur(np.random.default_rng(number).integers(0, 255, (360, 480, 3), np.uint8), (3, 3))).save(
            photos / f"{number:03}.jpg", exif=exif
        )
    with pytest.raises(InputError, match=r"Only 3 of 8 .* 003\.jpg"):
        mosaic(photos)


def test_a_runaway_extent_is_refused_before_it_is_allocated(tmp_path):
    with pytest.raises(InputError, match="far more than its photos can fill"):
        mosaic(fly(tmp_path, ground(420, 900)), resolution_m=1e-5)


def test_a_png_can_be_written_after_a_mosaic_in_a_fresh_process(tmp_path):
    code = (
        "import bluegreen, sys; bluegreen.mosaic(sys.argv[1]); import cv2, numpy; cv2.imwrite(sys.argv[2], "
        "numpy.eye(9, dtype='u1'))"
    )
    subprocess.run([sys.executable, "-c", code, fly(tmp_path, ground(420, 900)), tmp_path / "a.png"], check=True)
    assert cv2.imread(tmp_path / "a.png").sum() == 27


def test_a_study_takes_a_folder_of_photos(tmp_path, without_figures):
    fly(tmp_path / "photos", ground(620, 1150, lake_from=800))
    boxes = [cells_box(top, left, top + 2, left + 2, 1) for left in (20, 50, 85, 88) for top in (10, 25, 40)]
    layer(boxes, **{"class": ["grass"] * 6 + ["water"] * 6}).to_file(tmp_path / "samples.gpkg")
    layer([cells_box(10, 10, 50, 90, 1)]).to_file(tmp_path / "area.gpkg")
    text = 'boundary = "area.gpkg"\n[classes]\nblue = "water"\n[imagery]\n'
    text += 'training = "samples.gpkg"\nyears = { 2024 = "photos" }\n'
    (tmp_path / "s.toml").write_text(text)
    metrics = run_study(tmp_path / "s.toml", tmp_path / "out").tables["metrics"].set_index("class")
    assert metrics["PLAND"]["blue"] == pytest.approx(12.5, abs=0.75)


def test_brighton_goes_from_photos_to_a_report_with_no_samples(data, tmp_path, without_figures):
    years = {2016: data / "drone" / "surveys" / "brighton_beach"}
    result = run_study({"imagery": {"years": years, "resolution_m": 0.2}}, tmp_path)
    cover = result.tables["metrics"].set_index("class")["PLAND"]
    # By eye: a wood over half of it, lawns, a road and a corner of the lake.
    assert 45 < cover["trees"] < 70 and 8 < cover["grass"] < 25 and cover["paved"] > 6 and 4 < cover["water"] < 8
    assert "ready model" in result.report.read_text("utf-8")


def test_brighton(data):
    result = mosaic(data / "drone" / "surveys" / "brighton_beach", resolution_m=0.2, heights=False)
    assert (result.photos["status"] == "used").sum() == 18 and result.residual_m < 1
    values, valid = result.image.read()
    assert (values.min(axis=0)[valid] > 250).mean() < 0.002  # the gains have not drifted into white


def test_copr_is_placed_by_its_control_points_and_the_wrong_mark_is_named(data, caplog):
    survey = data / "drone" / "surveys" / "copr"
    result = mosaic(
        sorted((survey / "images").iterdir())[2:22], control=survey / "gcp_list.txt", resolution_m=0.1, heights=False
    )
    assert result.placed_by == "control points" and result.image.grid.crs.to_epsg() == 32611
    assert result.marks[~result.marks["used"]][["target", "photo"]].to_numpy().tolist() == [["gcp04", "IMG_0031.jpg"]]
    assert "gcp04 in IMG_0031.jpg" in caplog.text
