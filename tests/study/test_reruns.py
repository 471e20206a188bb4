import json
import random
import zipfile

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio.shutil
from builders import cells_box, contents, geotiff, layer, small_study, town

from bluegreen import run_study
from bluegreen.study.fingerprints import file_hash
from bluegreen.study.stages import models
from bluegreen.study.study_file import read_study

pytestmark = pytest.mark.usefixtures("without_figures")


def results(folder):
    return contents(folder, "tables/*") | contents(folder, "maps/**/*")


def append(path, text):
    path.write_text(path.read_text() + text)


def write_districts(folder, names=("N", "S"), edge=30):
    layer([cells_box(0, 0, edge, 200), cells_box(edge, 0, 200, 200)], name=list(names)).to_file(folder / "wards.shp")


def shared_edits(folder, study):
    write_districts(folder)
    study["districts"] = str(folder / "wards.shp")
    layer([cells_box(2, 2, 55, 95)]).to_file(folder / "edge.gpkg")
    return [
        lambda: study.update(place="Renamed"),
        lambda: study.update(language="zh"),
        lambda: study.update(seed=5),
        lambda: study.update(boundary=folder / "edge.gpkg"),
        lambda: write_districts(folder, names=("North", "South")),
        lambda: write_districts(folder, edge=20),
        lambda: study["classes"].update(canopy=study["classes"]["green"]),
        lambda: study.update(index={"weights": "equal"}),
    ]


def study_of_maps(folder):
    geotiff(folder / "source.tif", town(64, seed=1))
    rasterio.shutil.copy(folder / "source.tif", folder / "2020.vrt", driver="VRT")
    rasterio.shutil.copy(geotiff(folder / "other.tif", town(64, seed=2)), folder / "2024.dat", driver="ENVI")
    (folder / "2024.dat.aux.xml").unlink(missing_ok=True)
    years = {2020: folder / "2020.vrt", 2024: folder / "2024.dat"}
    study = {"classes": {"blue": [1], "green": [2]}, "landcover": {"years": years}}
    return study, [
        lambda: geotiff(folder / "source.tif", town(64, seed=3)),
        lambda: append(folder / "2024.hdr", "data ignore value = 4\n"),
        lambda: study["classes"].update(names={3: "built"}),
        lambda: study["classes"].update(green=[2, 3]),
    ]


def study_of_images(folder):
    read = read_study(small_study(folder))
    study = {"classes": {"blue": ["water"], "green": ["wood"]}, "imagery": dict(read.imagery)}
    samples = gpd.read_file(folder / "samples.gpkg")
    return study, [
        lambda: samples.replace({"town": "houses"}).to_file(folder / "samples.gpkg"),
        lambda: (folder / "2020.tif").write_bytes((folder / "2021.tif").read_bytes()),
        lambda: study["imagery"].update(min_area_m2=900),
        lambda: study["classes"].update(names={1: "city"}),
    ]


@pytest.mark.parametrize("start", [study_of_maps, study_of_images])
def test_after_every_edit_a_rerun_equals_a_fresh_run(tmp_path, start):
    study, edits = start(tmp_path)
    edits += shared_edits(tmp_path, study)
    random.Random(0).shuffle(edits)
    run_study(study, tmp_path / "out")
    for number, edit in enumerate(edits):
        edit()
        run_study(study, tmp_path / "out")
        run_study(study, tmp_path / f"fresh {number}")
        assert results(tmp_path / "out") == results(tmp_path / f"fresh {number}"), number


@pytest.mark.parametrize("source", ["inner.vrt", "/vsizip/{folder}/packed.zip/source.tif"])
def test_a_source_counts_through_another_vrt_or_an_archive(tmp_path, source):
    def write(seed):
        geotiff(tmp_path / "source.tif", town(16, seed))
        with zipfile.ZipFile(tmp_path / "packed.zip", "w") as archive:
            archive.write(tmp_path / "source.tif", "source.tif")

    write(1)
    rasterio.shutil.copy(tmp_path / "source.tif", tmp_path / "inner.vrt", driver="VRT")
    text = (tmp_path / "inner.vrt").read_text()
    (tmp_path / "outer.vrt").write_text(text.replace("source.tif", source.format(folder=tmp_path.as_posix())))
    before = file_hash(tmp_path / "outer.vrt")
    write(2)
    assert file_hash(tmp_path / "outer.vrt") != before


def test_networks_are_fitted_once_and_a_weight_leaves_the_targets_alone(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((12, 3)), columns=["a", "b", "survey"]).assign(year=range(2010, 2022))
    table.to_csv(tmp_path / "t.csv", index=False)
    study = {"tables": tmp_path / "t.csv", "index": {"more": ["a", "b"]}, "model": {"target": "survey"}}
    calls = []
    original = models.validate
    monkeypatch.setattr(models, "validate", lambda *given, **named: calls.append(1) or original(*given, **named))
    run_study(study, tmp_path / "out")
    first = results(tmp_path / "out")
    run_study(study, tmp_path / "out")
    assert len(calls) == 2
    assert results(tmp_path / "out").items() >= first.items()  # a note on the stored baseline is added
    study["index"]["weights"] = "critic"
    run_study(study, tmp_path / "out")
    assert len(calls) == 3
    assert list(json.loads((tmp_path / "out" / "provenance.json").read_text())["inputs"]) == [
        (tmp_path / "t.csv").as_posix()
    ]


def test_an_ascii_grids_projection_counts(tmp_path):
    rasterio.shutil.copy(geotiff(tmp_path / "map.tif", town(16)), tmp_path / "grid.txt", driver="AAIGrid")
    before = file_hash(tmp_path / "grid.txt")
    (tmp_path / "grid.prj").write_text(rasterio.CRS.from_epsg(32650).to_wkt())
    assert file_hash(tmp_path / "grid.txt") != before
