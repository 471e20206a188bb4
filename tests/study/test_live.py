import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
from builders import at, cells_box, contents, geotiff, layer, raster, small_study, town
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bluegreen import Cancelled, Indicator, InputError, Study, System, open_raster, run_study, watching
from bluegreen.study import stage

pytestmark = pytest.mark.usefixtures("without_figures")


@pytest.fixture
def stages_run(monkeypatch):
    names = []
    original = stage._run
    monkeypatch.setattr(stage, "_run", lambda f, *given: names.append(f.__name__) or original(f, *given))
    return names


def people(seed=0):
    rng = np.random.default_rng(seed)
    return layer(at(*rng.uniform(0, 640, (150, 2))), population=rng.integers(1, 50, 150))


def wards(edge=30):
    return layer([cells_box(0, 0, edge, 64), cells_box(edge, 0, 64, 64)], name=["N", "S"])


def lots(seed=0):
    corners = np.random.default_rng(seed).integers(0, 54, (8, 2))
    return layer(cells_box(top, left, top + 9, left + 9) for top, left in corners)


def yearbook(smoke=5.0):
    return pd.DataFrame({"place": ["Town", "N", "S"], "year": 2024, "smoke": [smoke, 4.0, 7.0]})


def in_memory():
    return {
        "place": "Town",
        "classes": {"blue": [1], "green": [2]},
        "landcover": {"years": {2020: raster(town(64, 1)), 2024: raster(town(64, 2))}},
        "districts": wards(),
        "tables": yearbook(),
        "index": {"less": "smoke"},
        "access": {"population": people(), "distance_m": 80},
        "design": {"sites": lots(), "budget": 2e6, "alternatives": 0},
    }


def on_disk(folder):
    for name, shapes in {"wards": wards(), "people": people(), "lots": lots()}.items():
        shapes.to_file(folder / f"{name}.gpkg")
    yearbook().to_csv(folder / "yearbook.csv", index=False)
    years = {year: geotiff(folder / f"{year}.tif", town(64, seed)) for year, seed in ((2020, 1), (2024, 2))}
    keys = in_memory() | {"landcover": {"years": years}, "districts": folder / "wards.gpkg"}
    keys["tables"] = folder / "yearbook.csv"
    keys["access"]["population"] = folder / "people.gpkg"
    keys["design"]["sites"] = folder / "lots.gpkg"
    return keys


def answers(study):
    plans = study.design()
    tables = [study.metrics().table, study.index().table, study.access().table, study.access().standards]
    return [table.to_csv(float_format="%.10g") for table in (*tables, *plans.tables.values())]


def test_data_in_memory_gives_what_its_files_give(tmp_path):
    keys = on_disk(tmp_path)
    from_files = run_study(keys, tmp_path / "a")
    Study(in_memory()).report(tmp_path / "b")
    assert contents(tmp_path / "a", "tables/*") == contents(tmp_path / "b", "tables/*")
    with rasterio.open(tmp_path / "2020.tif") as first, rasterio.open(tmp_path / "2024.tif") as last:
        opened = Study(keys).changed(landcover={"years": {2020: first, 2024: last}})
    assert opened.index().table.equals(from_files.quality)


def test_images_samples_and_indicators_may_be_in_memory(tmp_path):
    study = Study(small_study(tmp_path))
    with rasterio.open(tmp_path / "2020.tif") as image:
        cells = raster(image.read(), bands=image.descriptions)
    samples = gpd.read_file(tmp_path / "samples.gpkg")
    held = study.changed(
        imagery={"years": {2020: cells}, "training": samples},
        boundary=layer([cells_box(0, 0, 60, 100)]),
        index={"indicators": System((Indicator("green PLAND", low=0, high=100),))},
    )
    assert held.index().table["lqci"].tolist() == pytest.approx([50], abs=0.5)
    assert (held.maps().rasters[2020].read().values == study.maps().rasters[2020].read().values).all()
    with pytest.raises(InputError, match=r"'boundary': .* GeoDataFrame, not a DataFrame"):
        study.changed(boundary=yearbook())


def test_only_what_is_asked_for_and_has_changed_is_worked_out(tmp_path, stages_run):
    study = Study(in_memory(), tmp_path)
    assert not stages_run
    study.changed(index={"preset": "pattern"}).index()
    assert "place_residents" not in stages_run
    first = study.index().table
    assert {"measure_maps", "grade_study"} <= set(stages_run) and "candidate_sites" not in stages_run
    study.design()
    stages_run.clear()
    equal = study.changed(index={"weights": "equal"})
    assert not equal.index().table.equals(first) and stages_run == ["prepare_scoring", "grade_study"]
    assert "smoke" in equal.index().values
    stages_run.clear()
    assert equal.design().summary["lqci"][0] == equal.index().table["lqci"][0]
    assert set(stages_run) == {"standing_of", "grade_plan"}
    stages_run.clear()
    study.compare(lots(5)[:1])
    assert study.index().table.equals(first)
    assert stages_run == ["lay_out_drawn", "measure_plan", "grade_plan", "schedule_plan"]
    assert equal.changed(index={"weights": None}).index().table.equals(first)


def test_neither_data_nor_answers_can_be_edited_behind_its_back():
    keys = in_memory()
    cells = town(64, 2)
    keys |= {"landcover": {"years": {2024: raster(cells)}}}
    study = Study(keys)
    expected = answers(Study(keys))
    cells[:] = 2
    keys["tables"]["smoke"] = 0.0
    keys["access"]["population"]["population"] *= 2
    grades = study.index().table
    grades["lqci"] = 0.0
    today = study.design().summary
    today["cost"] = 1.0
    assert answers(study) == expected


FILE_EDITS = [
    lambda folder, n: geotiff(folder / "2024.tif", town(64, 3 + n)),
    lambda folder, n: geotiff(folder / "2020.tif", town(64, 7 + n)),
    lambda folder, n: wards(20 + 5 * n).to_file(folder / "wards.gpkg"),
    lambda folder, n: people(1 + n).to_file(folder / "people.gpkg"),
    lambda folder, n: lots(1 + n).to_file(folder / "lots.gpkg"),
    lambda folder, n: yearbook(1.0 + n).to_csv(folder / "yearbook.csv", index=False),
]
KEY_EDITS = [
    {"boundary": layer([cells_box(3, 3, 60, 58)])},
    {"classes": {"green": [2, 4]}},
    {"classes": {"canopy": [2]}},
    {"classes": {"residential": [3]}},
    {"index": {"weights": "equal"}},
    {"index": {"normalise": "minmax"}},
    {"index": {"measures": ["green_percent", "connected_percent"]}},
    {"access": {"distance_m": 150}},
    {"access": {"min_area_ha": 0.1}},
    {"access": {"parks": lots(9)[:3]}},
    {"access": {"standards": {"who_distance_m": 50}}},
    {"design": {"budget": 9e5}},
    {"design": {"kinds": "pond"}},
    {"design": {"unit_costs": {"park": 40}}},
    {"design": {"exclusions": layer([cells_box(0, 0, 20, 64)])}},
    {"design": {"drawn": lots(4)[:2]}},
    {"seed": 3},
]
# These come last, since local search takes most of the time.
SEARCH_EDITS = [
    {"design": {"objective": {"lqci": 1, "connectivity": 1}}},
    {"design": {"link_m": 50}},
    {"index": {"weights": "critic"}},
]


@settings(max_examples=3)
@given(st.lists(st.sampled_from([*FILE_EDITS, *KEY_EDITS]), min_size=2, max_size=3))
@example([*KEY_EDITS[::2], *FILE_EDITS, *KEY_EDITS[1::2], *SEARCH_EDITS])
def test_after_any_edits_a_live_study_answers_as_a_fresh_one(tmp_path_factory, edits):
    folder = tmp_path_factory.mktemp("live")
    keys = on_disk(folder)
    live = Study(keys, folder / "live")
    changes = []
    answers(live)
    for number, edit in enumerate(edits):
        if callable(edit):
            edit(folder, number % 3)
        else:
            changes.append(edit)
            live = live.changed(**edit)
        fresh = Study(keys, folder / f"fresh {number}")
        for change in changes:
            fresh = fresh.changed(**change)
        assert answers(live) == answers(fresh), edit


def test_an_edit_of_the_study_file_shows_in_the_next_answer(tmp_path):
    path = small_study(tmp_path)
    study = Study(path)
    before = study.index().table["lqci"][0]
    path.write_text(path.read_text() + '[index]\nweights = "equal"\n')
    assert before != study.index().table["lqci"][0] == Study(path).index().table["lqci"][0]


@pytest.mark.parametrize("label", ["Measuring", "Choosing sites", "Writing the report"])
def test_a_cancelled_report_writes_nothing_and_goes_on_later(tmp_path, stages_run, label):
    stop = threading.Event()
    heard = []

    def listen(step, done, total):
        heard.append((step, done, total))
        if step == label:
            stop.set()

    study = Study(in_memory(), tmp_path)
    with watching(listen, stop), pytest.raises(Cancelled):
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(Study(in_memory()).maps).result()
        assert not heard
        study.report()
    assert not contents(tmp_path) and heard[-1][0] == label
    stages_run.clear()
    assert study.report().quality.equals(Study(in_memory()).index().table) and "copy_maps" not in stages_run[:2]


def test_an_unchanged_rerun_runs_no_stage_although_a_baseline_was_fitted(tmp_path, stages_run):
    keys = on_disk(tmp_path)
    first = run_study(keys, tmp_path / "out")
    written = contents(tmp_path / "out", "tables/*")
    (tmp_path / "out" / "tables" / "quality.csv").unlink()
    stages_run.clear()
    again = run_study(keys, tmp_path / "out")
    assert (tmp_path / "out" / "baseline.json").exists() and not stages_run
    assert contents(tmp_path / "out", "tables/*") == written and again.findings == first.findings
    assert again.tables.keys() == first.tables.keys()


def test_a_rerun_with_nothing_to_do_imports_no_engine(tmp_path):
    path = small_study(tmp_path)
    run_study(path, tmp_path / "out")
    code = "import sys, bluegreen; bluegreen.run_study(*sys.argv[1:]); print(*sys.modules)"
    said = subprocess.run(
        [sys.executable, "-c", code, path, tmp_path / "out"], capture_output=True, text=True, check=True
    )
    assert {"pandas"} == {"pandas", "numba", "matplotlib", "geopandas", "scipy"} & set(said.stdout.split())


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (self.path, "w")


def test_a_cache_that_is_damaged_or_from_elsewhere_is_not_believed(tmp_path, stages_run):
    keys = on_disk(tmp_path)
    expected = contents(run_study(keys, tmp_path / "out").folder, "tables/q*")
    cache = tmp_path / "out" / ".bluegreen" / "cache"
    size = len(list(cache.iterdir()))
    for path in cache.rglob("*.csv"):
        path.write_text("")
    assert contents(run_study(keys, tmp_path / "out").folder, "tables/q*") == expected
    for path in cache.glob("*.stage"):
        path.write_bytes(path.read_bytes()[:32] + pickle.dumps(Planted(tmp_path / "ran")))
    assert contents(run_study(keys, tmp_path / "out").folder, "tables/q*") == expected
    assert not (tmp_path / "ran").exists() and len(list(cache.iterdir())) <= size
    shutil.copytree(tmp_path / "out", tmp_path / "mailed")
    stages_run.clear()
    run_study(keys, tmp_path / "mailed")
    assert "copy_maps" in stages_run


def test_a_question_that_the_study_cannot_answer_says_what_to_add(tmp_path):
    study = Study({"tables": yearbook(), "index": {"less": "smoke"}}, tmp_path / "never")
    for question, remedy in {
        study.maps: "landcover.years",
        study.metrics: "landcover.years",
        study.access: "population",
        study.design: "budget",
        Study(in_memory()).report: "folder",
        study.changed(seed=1).report: "would replace",
        lambda: study.compare(lots()): "needs maps",
        lambda: Study(in_memory()).compare([]): "no plan",
        lambda: study.changed(index={"weight": "equal"}): "Did you mean 'weights'",
    }.items():
        with pytest.raises(InputError, match=remedy):
            question()
    assert not (tmp_path / "never").exists()


def test_a_file_that_is_rewritten_under_an_open_raster_is_read_anew_or_refused(tmp_path):
    keys = {"classes": {"blue": [1], "green": [2]}, "nodata": "none"}
    path = geotiff(tmp_path / "map.tif", town(64, 1))
    with rasterio.open(path) as dataset:
        of_dataset = Study(keys | {"landcover": {"years": {2020: dataset}}})
    of_raster = of_dataset.changed(landcover={"years": {2020: open_raster(path)}})
    assert of_dataset.metrics().table.equals(of_raster.metrics().table)
    geotiff(path, np.where(town(128, 2) == 4, -9999, town(128, 2).astype(np.int16)), cell=20)
    fresh = Study(keys | {"landcover": {"years": {2020: path}}}, tmp_path / "fresh").metrics().table
    assert of_dataset.metrics().table.equals(fresh)
    with rasterio.MemoryFile(path.read_bytes()) as memory, memory.open() as dataset:
        in_a_buffer = of_raster.changed(landcover={"years": {2020: dataset}})
    assert in_a_buffer.metrics().table.equals(fresh)
    with pytest.raises(InputError, match="changed since it was opened"):
        of_raster.metrics()


def test_maps_outlast_later_runs_and_a_city_gives_its_own_error(tmp_path):
    study = Study(in_memory(), tmp_path)
    maps = study.maps()
    study.changed(landcover={"years": {2024: raster(town(64, 9))}}).report(tmp_path)
    assert (maps.rasters[2020].read().values == town(64, 1)).all()
    sources = {"A": tmp_path / "lost.tif", "B": raster(town(64))}
    cities = [{"place": place, "landcover": {"years": {2020: source}}} for place, source in sources.items()]
    several = Study({"classes": {"green": [2]}, "cities": cities})
    assert several.maps("B").place == "B"
    with pytest.raises(InputError, match=r"lost\.tif does not exist"):
        several.maps()


def test_a_note_on_refitting_is_said_once_and_an_ungraded_map_is_named(tmp_path):
    study = Study(in_memory(), tmp_path)
    study.report()
    corrected = study.changed(tables=yearbook(6.0))
    pages = [corrected.report(tmp_path).report.read_text("utf-8") for _ in range(2)]
    assert ["fitted anew" in page for page in pages] == [True, False]
    behind = study.changed(tables=yearbook().assign(year=2020)).report(tmp_path / "behind")
    assert "2024 has no grade" in behind.report.read_text("utf-8")
