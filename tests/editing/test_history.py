import json
import subprocess
import sys

import geopandas as gpd
import pytest
from builders import contents, small_study
from desks import Bench, square
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bluegreen import InputError
from bluegreen.editing import arrivals, history

GIS = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
for statement in sys.stdin:
    print(database.execute(statement).fetchone())
"""
SAMPLE = {"radius": 0, "role": "plants", "year": 2021}
EDITS = [
    ("change_setting", {"path": ["title"], "value": "新城"}),
    ("add_sample", {"geometry": square(20, 30, 3), "key": "wood", **SAMPLE}),
    ("add_sample", {"geometry": square(14, 5, 6), "key": "lawn", **SAMPLE}),
    ("remove_class", {"key": "town"}),
    ("add_sites", {"purpose": "plan", "plan": "A", "sites": [{"geometry": square(70, 9, 9), "kind": "park"}]}),
    ("remove_plan", {"plan": "A"}),
    ("weigh_group", {"group": ["blue"], "weight": 3}),
]


def meaning(folder):
    """SQLite counts its changes in a file's header, so a GeoPackage counts by its rows."""
    return {
        path: gpd.read_file(folder / path).to_wkt().to_csv() if path.suffix == ".gpkg" else content
        for path, content in contents(folder).items()
    }


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(EDITS), min_size=3, max_size=6))
def test_every_step_is_undone_and_redone_even_by_another_server(tmp_path_factory, edits):
    bench = Bench(small_study(tmp_path_factory.mktemp("study"), head="# mine", years=[2021]))
    states = [meaning(bench.folder)]
    for name, arguments in edits:
        bench.edit(name, **arguments)
        states += [now] if (now := meaning(bench.folder)) != states[-1] else []
    later = Bench(bench.study)
    for way, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in expected:
            later.edit(way)
            assert meaning(bench.folder) == state


def test_a_change_in_a_gis_shows_while_it_holds_the_file_and_is_not_undone_unasked(tmp_path):
    bench = Bench(small_study(tmp_path))
    bench.edit(EDITS[1][0], **EDITS[1][1])
    line = [sys.executable, "-u", "-c", GIS, tmp_path / "samples.gpkg"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def gis(statement):
            print(statement, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        gis("PRAGMA journal_mode = WAL")
        assert len(bench.ask("classes")["samples"]) == 10
        gis("DELETE FROM samples WHERE fid = 1")
        assert len(bench.ask("classes")["samples"]) == 9
        with pytest.raises(InputError, match="another program"):
            bench.edit("undo")
        bench.edit("add_sample", geometry=square(30, 30, 3), key="wood", **SAMPLE)
        assert gis("SELECT count(*), min(fid) FROM samples") == "(10, 2)"


def test_a_refused_or_interrupted_edit_leaves_a_study_that_opens(tmp_path, monkeypatch):
    bench = Bench(small_study(tmp_path))
    before = contents(tmp_path)
    for path, value, cause in (
        (["design", "budget"], -1, "greater than or equal to 0"),
        (["boundary"], "/etc/passwd", "not a setting"),
        (["open_data", "mirrors", "esri"], "elsewhere", "not a setting"),
    ):
        with pytest.raises(InputError, match=cause):
            bench.edit("change_setting", path=path, value=value)
    assert contents(tmp_path) == before

    put = history._put
    monkeypatch.setattr(history, "_put", lambda draft, path: 1 / 0 if path.suffix == ".toml" else put(draft, path))
    with pytest.raises(ZeroDivisionError):
        bench.edit(EDITS[4][0], **EDITS[4][1])
    assert "design" not in bench.keys and bench.ask("grades")["rows"]


def test_nothing_outside_the_folder_is_named_or_changed(tmp_path):
    bench = Bench(small_study(tmp_path / "study"))
    (tmp_path / "other.csv").write_text("mine")
    (bench.folder / "link.csv").symlink_to(tmp_path / "other.csv")
    for name in ("../other.csv", str(tmp_path / "other.csv"), "link.csv"):
        with pytest.raises(InputError, match="not in the study's folder"):
            bench.edit("use_files", files=[{"slot": "table", "name": name, "year": None}])
    with pytest.raises(InputError, match="Give a name"):
        bench.edit("add_sites", **EDITS[4][1] | {"plan": "../../x"})
    step = {"label": "", "before": {"../other.csv": None}, "after": {"../other.csv": None}}
    (bench.folder / ".bluegreen" / "history" / "journal.json").write_text(json.dumps([[step], []]))
    with pytest.raises(InputError, match="outside"):
        bench.edit("undo")
    assert (tmp_path / "other.csv").read_text() == "mine"


def test_files_that_arrive_stay_together_and_replace_none(tmp_path):
    def hand_over(**files):
        for suffix, text in files.items():
            arrivals.place_for(tmp_path, "batch", f"wards.{suffix}", 1).write_text(text)
        return arrivals.take_in(tmp_path, "batch")

    assert hand_over(shp="a", dbf="b") == hand_over(shp="a", dbf="b") == ["inputs/wards.dbf", "inputs/wards.shp"]
    assert hand_over(shp="a", dbf="c") == ["inputs/2/wards.dbf", "inputs/2/wards.shp"]
    assert (tmp_path / "inputs" / "wards.dbf").read_text() == "b"
    for batch, name in (("..", "a.csv"), ("batch", "../a.csv"), ("batch", "/a.csv"), ("batch", "a\\..\\b")):
        with pytest.raises(InputError):
            arrivals.place_for(tmp_path, batch, name, 1)
    with pytest.raises(InputError, match="no room"):
        arrivals.place_for(tmp_path, "batch", "huge.tif", 10**18)


def test_undoing_goes_on_through_another_programs_change_and_redoing_restores_it(tmp_path):
    bench = Bench(small_study(tmp_path))
    first = bench.study.read_text()
    bench.edit(EDITS[0][0], **EDITS[0][1])
    bench.study.write_text(last := f"{bench.study.read_text('utf-8')}# mine", "utf-8")
    with pytest.raises(InputError, match="Undo again"):
        bench.edit("undo")
    assert bench.study.read_text("utf-8") == last
    for way, expected in (("undo", first), ("redo", last)):
        bench.edit(way)
        bench.edit(way)
        assert bench.study.read_text("utf-8") == expected


def test_each_file_that_is_handed_over_is_offered_or_named(tmp_path, data):
    real = data / "imagery"
    (tmp_path / "letter.docx").write_text("no data")
    bench = Bench(tmp_path / "study" / "study.toml")
    batches = [
        [*(real / "para_landsat5").glob("LT*"), real / "para_landsat5" / "train.geojson"],
        [*(real / "taizhou_2000_2003").glob("2000TM*"), *(real / "raleigh_landsat7").glob("*polygons*")],
        list((real / "havelland_sentinel2" / "IMG_DATA").glob("*B0[23].jp2")),
        [tmp_path / "letter.docx"],
    ]
    for batch in batches:
        for path in batch:
            arrivals.place_for(bench.folder, "batch", path.name, 1).write_bytes(path.read_bytes())
        bench.edit("take_in", batch="batch")
    assert {
        each["name"].removeprefix("inputs/"): (each["kind"], each["year"]) for each in bench.ask("folder_files")
    } == {
        "LT52240631988227CUB02": ("folder", None),
        "LT52240631988227CUB02/train.geojson": ("shapes", None),
        "T33UUU_20170216T102101": ("folder", 2017),
        "2000TM": ("raster", 2000),
        "landsat96_polygons.shp": ("shapes", None),
        "letter.docx": (None, None),
    }
