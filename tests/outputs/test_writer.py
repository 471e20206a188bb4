import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import geopandas as gpd
import numpy as np
import pyogrio
import pytest
import rasterio
from builders import cells_box, geotiff, layer, map_study, names_in, town

from bluegreen import InputError, design_study, form_parameters, moving_window, open_raster, run_study
from bluegreen.outputs.ledger import LEDGER
from bluegreen.outputs.writer import publishing, write_text

pytestmark = pytest.mark.usefixtures("without_figures")
DESIGN = '[access]\npopulation = "people.tif"\ndistance_m = 80\n[design]\nbudget = 2e6\neligible = [4]\n'


@pytest.fixture
def city(tmp_path):
    for name in ("parks", "districts", "rtree_survey"):
        layer([cells_box(0, 0, 50, 50)], name=[name]).to_file(tmp_path / "city.gpkg", layer=name)
    return tmp_path / "city.gpkg"


@pytest.fixture
def study(tmp_path):
    geotiff(tmp_path / "people.tif", np.full((12, 12), 20, np.float32), cell=100)
    return map_study(tmp_path, {2024: town()}, extra=DESIGN)


def layers(path):
    return {name: pyogrio.read_dataframe(path, layer=name).shape for name, _ in pyogrio.list_layers(path)}


def test_a_geopackage_gains_a_layer_and_keeps_its_others(city):
    before = layers(city)
    for out in (city, city, f"{city}#form"):
        form_parameters(f"{city}#parks", out=out)
    after = layers(city)
    assert list(after) == ["parks", "districts", "rtree_survey", "city", "form"] and after.items() >= before.items()
    for out, cause in (("parks", "also an input"), ("DISTRICTS", "did not write it")):
        with pytest.raises(InputError, match=cause):
            form_parameters(f"{city}#parks", out=f"{city}#{out}")


def test_a_geopackage_of_tiles_keeps_them(tmp_path, city):
    with rasterio.open(geotiff(tmp_path / "m.tif", town())) as source:
        rasterio.shutil.copy(source, tmp_path / "tiles.gpkg", driver="GPKG")
    form_parameters(f"{city}#parks", out=f"{tmp_path}/tiles.gpkg#form")
    with rasterio.open(tmp_path / "tiles.gpkg") as tiles:
        assert (tiles.read(1) == town()).all()


def test_an_edit_that_a_gis_has_saved_but_not_yet_folded_in_is_kept(city):
    gis = """if True:
        import sqlite3, sys
        city = sqlite3.connect(sys.argv[1])
        city.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text); INSERT INTO notes VALUES ('mine')")
        input("saved\\n")
        print(*city.execute("SELECT count(*) FROM city, notes").fetchone())
    """
    with subprocess.Popen([sys.executable, "-c", gis, city], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        form_parameters(f"{city}#parks", out=city)
        assert process.communicate(b"\n")[0].strip() == b"1"


def test_a_layer_that_was_only_viewed_is_replaced_and_one_that_was_edited_is_not(tmp_path, city):
    out = tmp_path / "form.gpkg"
    form_parameters(f"{city}#parks", out=out)
    with closing(sqlite3.connect(out)) as gis:
        gis.executescript("PRAGMA journal_mode = WAL; CREATE TABLE layer_styles (style)")
    assert form_parameters(f"{city}#districts", out=out)["name"][0] == gpd.read_file(out, layer="form")["name"][0]
    gpd.read_file(out, layer="form").assign(name="edited").to_file(out, layer="form")
    with pytest.raises(InputError, match="changed since"):
        form_parameters(f"{city}#parks", out=out)


def test_sidecars_go_with_the_file_that_is_replaced(tmp_path):
    out = tmp_path / "share.tif"
    moving_window(geotiff(tmp_path / "m.tif", town()), "PLAND", 3, classes=[2], out=out)
    with rasterio.Env(TIFF_USE_OVR=True), rasterio.open(out, "r+") as gis:
        gis.build_overviews([2])
    (tmp_path / "share.qml").write_text("a style, which is the user's work")
    assert "share.tif.ovr" in names_in(tmp_path)
    moving_window(tmp_path / "m.tif", "PLAND", 3, classes=[3], out=out)
    assert names_in(tmp_path) == ["m.tif", "share.qml", "share.tif"]


def test_an_opened_raster_is_an_input_too(tmp_path):
    share = moving_window(geotiff(tmp_path / "m.tif", town()), "PR", 3, out=tmp_path / "w.tif")
    rasterio.shutil.copy(tmp_path / "w.tif", tmp_path / "w.vrt", driver="VRT")
    for source in (share, open_raster(tmp_path / "w.tif"), tmp_path / "w.vrt"):
        with pytest.raises(InputError, match="also an input"):
            moving_window(source, "PR", 3, out=tmp_path / "w.tif")


def test_outdated_results_go_and_edited_ones_stay(tmp_path, caplog):
    with publishing(tmp_path, "one") as drafts:
        for name in "abcd":
            write_text(drafts / name, name)
    write_text(tmp_path / "other", "by another command")
    (tmp_path / "b").write_text("edited")
    with publishing(tmp_path, "one", [tmp_path / "c"]) as drafts:
        write_text(drafts / "d", "new")
    assert names_in(tmp_path) == ["b", "c", "d", "other"] and "you changed" in caplog.text


def test_one_file_of_the_users_stops_all_from_being_replaced(tmp_path):
    write_text(tmp_path / "a", "old")
    with pytest.raises(InputError, match="b would be overwritten"), publishing(tmp_path, "one") as drafts:
        write_text(drafts / "a", "new")
        write_text(drafts / "b", "new")
        (tmp_path / "b").write_text("saved during the run")
    assert [(tmp_path / name).read_text() for name in names_in(tmp_path)] == ["old", "saved during the run"]


def test_the_ledger_stays_short_survives_damage_and_reaches_no_other_folder(tmp_path):
    write_text(tmp_path / "outside", "text")
    entry = json.loads((tmp_path / LEDGER).read_text())
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / LEDGER).write_text(json.dumps(["../outside", *entry[1:3], "one"]) + '\n["cut')
    for number in range(600):
        with publishing(tmp_path / "out", "one") as drafts:
            write_text(drafts / "a", str(number))
    assert len((tmp_path / "out" / LEDGER).read_text().splitlines()) < 200 and (tmp_path / "outside").exists()


def test_a_rerun_needs_no_option_even_in_a_copy_without_its_work_folder(tmp_path, study):
    run_study(study, tmp_path / "out")
    design_study(study, None, tmp_path / "out")
    shutil.copytree(tmp_path / "out", tmp_path / "copy", ignore=shutil.ignore_patterns(".bluegreen"))
    study.write_text(study.read_text().replace("2e6", "1e6\nalternatives = 0"))
    assert run_study(study, tmp_path / "copy").tables["design"]["cost"].max() <= 1e6
    assert (tmp_path / "copy" / "alternative_1.gpkg").exists()
    design_study(study, None, tmp_path / "copy")
    assert not list((tmp_path / "copy").rglob("alternative_*"))


def test_an_edited_plan_outlives_its_design_and_a_plans_map_can_be_the_next_input(tmp_path, study):
    plan = tmp_path / "design" / "plan.gpkg"
    run_study(study, tmp_path)
    gpd.read_file(plan).assign(author="me").to_file(plan)
    with pytest.raises(InputError, match=r"plan\.gpkg#plan would be overwritten"):
        run_study(study, tmp_path)
    study.write_text(study.read_text().partition("[design]")[0].replace('"2024.tif"', '"design/plan_map.tif"'))
    run_study(study, tmp_path)
    assert names_in(plan.parent) == ["plan.gpkg", "plan_map.tif"]
    assert set(gpd.read_file(plan)["author"]) == {"me"}


def test_results_that_were_listed_without_hashes_are_replaced_unless_they_are_newer_than_the_list(tmp_path):
    study, out = map_study(tmp_path, {2024: town()}), tmp_path / "out"
    run_study(study, out)
    (out / LEDGER).unlink()
    listed = out / ".bluegreen" / "written.json"
    listed.write_text(json.dumps([path.relative_to(out).as_posix() for path in out.rglob("*.*") if path.is_file()]))
    os.utime(out / "results.xlsx", (listed.stat().st_mtime + 9,) * 2)
    with pytest.raises(InputError, match=r"^[^,]*results\.xlsx would be overwritten"):
        run_study(study, out)
    (out / "results.xlsx").unlink()
    assert run_study(study, out).report.exists()
