"""Files as earlier versions wrote them, all from synthetic data."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import raster

import bluegreen
from bluegreen.drone.lens import Lens
from bluegreen.study.study_file import read_study

STORED = Path(__file__).with_name("stored")


def test_format_1_opens_whole(tmp_path):
    assert bluegreen.predict(STORED / "model_1.json", pd.DataFrame({"x": [0.5]}))["predicted"][0] == pytest.approx(
        2, abs=0.05
    )
    mapped = bluegreen.classify(
        raster(np.array([[201] * 3 + [11] * 3] * 2, np.uint8)), model=STORED / "land_cover_1.json"
    )
    assert mapped.map.read().values[0, 0].tolist() == [2, 2, 2, 1, 1, 1]
    later, baseline = (
        pd.DataFrame({"place": ["A"], "year": [2030], "green": [16]}),
        shutil.copy(STORED / "baseline_1.json", tmp_path),
    )
    assert bluegreen.quality_index(later, more=["green"], baseline=baseline).table[["lqci", "level"]].iloc[
        0
    ].tolist() == [60, "II"]
    assert Lens.load(STORED / "lens_1.json").distortion[0] == -0.2
    assert read_study(STORED / "study_1.toml").design.unit_costs == {"park": 120}


def test_a_newer_format_or_another_kind_is_named(tmp_path):
    (tmp_path / "new.json").write_text((STORED / "lens_1.json").read_text().replace('"format": 1', '"format": 99'))
    for path, cause in (
        (tmp_path / "new.json", "newer bluegreen"),
        (STORED / "model_1.json", "holds a bluegreen GA-BP model"),
    ):
        with pytest.raises(bluegreen.InputError, match=cause):
            Lens.load(path)


def striped_photo(seed):
    """Three colours that no ready class has."""
    truth = np.repeat([1, 2, 3], 100) * np.ones((260, 1), np.uint8)
    colours = np.array([(0, 0, 0), (200, 60, 60), (190, 60, 130), (200, 120, 60)])[truth].transpose(2, 0, 1)
    return (colours + np.random.default_rng(seed).normal(0, 6, colours.shape)).astype(np.uint8), truth


def test_a_model_on_the_ready_features_opens_whole():
    image, truth = striped_photo(1)
    mapped = bluegreen.classify(image, model=STORED / "land_cover_2.json")
    assert mapped.features == "ready" and np.mean(mapped.map.read().values[0] == truth) > 0.99
