import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely
from affine import Affine
from builders import NORTH, WEST, at, cells_box, geotiff, layer, map_study, read, small_study, town, transform
from desks import Bench, spot, square

from bluegreen import InputError, Study, map_accuracy
from bluegreen.landcover.live import patch_of
from bluegreen.workbench.shared import live_lesson


def paint(bench, shape, key, role="other", year=2021, edit="add_sample", radius=0):
    bench.edit(edit, geometry=shape, radius=radius, key=key, role=role, year=year)


def test_a_users_geopackage_keeps_its_other_layers_types_and_system(tmp_path):
    bench = Bench(small_study(tmp_path))
    path = tmp_path / "samples.gpkg"
    own = gpd.read_file(path).rename(columns={"class": "Class"}).to_crs(4326)
    own.assign(visits=pd.array([None, *range(8)], "Int16")).to_file(path, layer="samples")
    layer(at((0, 0)), remark=["mine"]).to_file(path, layer="notes")
    bench.study.write_text(bench.study.read_text().replace("samples.gpkg", "samples.gpkg#samples"))
    paint(bench, square(14, 5, 2), "town")
    about = pyogrio.read_info(path, layer="samples")
    assert dict(zip(about["fields"], about["dtypes"], strict=True))["visits"] == "int16" and about["crs"] == "EPSG:4326"
    assert gpd.read_file(path, layer="notes")["remark"].tolist() == ["mine"]
    now = gpd.read_file(path, layer="samples").to_crs(32633)
    # The new sample takes a quarter of one of the wood's.
    assert now.area.groupby(now["Class"]).sum().round().to_dict() == {"town": 5200, "water": 4800, "wood": 4400}
    assert now.geometry.iloc[-1].normalize().equals_exact(cells_box(5, 14, 7, 16).normalize(), 0.01)
    assert now["year"].iloc[-1] == 2021 and now["visits"].iloc[-2] == 2


@pytest.mark.parametrize("name", ["mine.shp", "../elsewhere.gpkg"])
def test_any_other_file_is_left_as_it_is_and_the_study_turns_to_a_copy(tmp_path, name):
    bench = Bench(small_study(tmp_path / "study"))
    gpd.read_file(bench.folder / "samples.gpkg").to_file(bench.folder / name)
    bench.study.write_text(bench.study.read_text().replace("samples.gpkg", name))
    before = (bench.folder / name).read_bytes()
    paint(bench, square(30, 30, 3), "wood")
    assert (bench.folder / name).read_bytes() == before and bench.keys["imagery"]["training"] == "samples 2.gpkg"
    assert len(gpd.read_file(bench.folder / "samples 2.gpkg")) == 10


def test_the_study_lists_exactly_the_classes_that_have_samples(tmp_path):
    bench = Bench(small_study(tmp_path, years=[2021]))
    paint(bench, square(30, 30, 3), "草坪", "plants")
    assert bench.keys["classes"] == {"blue": ["water"], "green": ["wood", "草坪"]}
    bench.edit("rename_class", key="wood", name="Forest")
    bench.edit("set_role", key="Forest", role="trees")
    bench.edit("erase_samples", geometry=spot(31, 31), radius=1, year=2021)
    assert bench.keys["classes"] == {"blue": ["water"], "green": ["Forest"], "canopy": ["Forest"]}
    assert Study(bench.study).maps().classes["name"].tolist() == ["Forest", "town", "water"]
    for key in ("Forest", "town", "water"):
        bench.edit("remove_class", key=key)
    assert not bench.keys["classes"] and "training" not in bench.keys["imagery"]
    assert not bench.ask("classes")["is_taught"]


def test_a_map_with_no_samples_is_corrected_from_its_own_examples(tmp_path):
    bench = Bench(small_study(tmp_path, years=[2021]))
    bench.study.write_text('imagery.years.2021 = "2021.tif"')
    before = bench.ask("grades")["rows"][0]["lqci"]
    bench.edit("begin_samples", year=2021)
    assert bench.ask("classes")["is_taught"]
    assert bench.ask("grades")["rows"][0]["lqci"] == pytest.approx(before, abs=0.5)


def test_one_click_takes_a_region_up_to_its_edge(tmp_path):
    bench = Bench(small_study(tmp_path, years=[2021]))
    paint(bench, spot(7.5, 30.5), "water", edit="add_region", radius=12)
    region = gpd.read_file(tmp_path / "samples.gpkg").geometry.iloc[-1]
    assert region.within(cells_box(17, 0, 44, 10)) and region.area > 0.8 * 200 * 100
    with pytest.raises(InputError, match="no image there"):
        paint(bench, spot(-50, 30), "water", edit="add_region", radius=12)


def test_the_live_map_is_the_finished_one_on_a_plain_photo(data, tmp_path):
    geotiff(
        tmp_path / "photo.tif",
        read(data / "imagery" / "dubai" / "tile4" / "image.jpg")[:, 600:1100, :600],
        crs=None,
        where=Affine.identity(),
    )
    study = tmp_path / "study.toml"
    study.write_text('cell_size_m = 0.5\n[imagery]\nfeatures = "classic"\nyears.2021 = "photo.tif"')
    bench = Bench(study)
    for number, (column, row) in enumerate([(250, 250), (100, 50), (500, 400), (300, 450)]):
        paint(bench, square(column, row, 30), *[("lake", "water"), ("park", "plants")][number % 2])
    assert gpd.read_file(tmp_path / "samples.gpkg").geometry[0].bounds == (250, 250, 280, 280)  # in pixels
    lesson = bench.desk.get(live_lesson, year=2021)
    finished = Study(study).maps().rasters[2021]
    for tile in lesson.tiles:
        assert np.array_equal(patch_of(lesson, tile).classes.values, finished.read(tile.window).values)


def test_a_check_hides_the_map_and_grows_to_the_accuracy_of_the_command(tmp_path):
    cells = town()
    layer([cells_box(0, 0, 60, 120)]).to_file(tmp_path / "north.gpkg")
    bench = Bench(map_study(tmp_path, {2024: cells}, head='boundary = "north.gpkg"'))
    bench.edit("start_check", count=16)
    points = bench.ask("points")
    assert set(points[0]) == {"geometry", "value", "year", "degrees"} and {each["value"] for each in points} == {None}
    assert bench.ask("accuracy") == [] and len(Study(bench.study).metrics().accuracy) == 0
    for number, point in enumerate(points):
        column, row = np.abs(point["geometry"]["coordinates"]).astype(int)
        assert row < 60
        bench.edit(
            "check_point",
            geometry=point["geometry"],
            value=int(cells[row, column]) % 4 + 1 if number < 3 else int(cells[row, column]),
        )
    expected = map_accuracy(geotiff(tmp_path / "north.tif", cells[:60]), tmp_path / "checked.gpkg")
    (found,) = bench.ask("accuracy")
    assert (found["overall"], found["margin"]) == pytest.approx((expected.overall, expected.overall_margin))
    assert 0.3 < found["overall"] < 1


@pytest.fixture
def designing(tmp_path):
    layer(at(*np.random.default_rng(0).uniform(0, 1200, (300, 2))), population=[10] * 300).to_file(
        tmp_path / "people.gpkg"
    )
    lots = [cells_box(top, left, top + 9, left + 9) for top in (10, 50, 90) for left in (10, 50, 90)]
    layer(lots, cost=np.arange(9) * 10 + 100, owner=list("abcdefghi")).to_file(tmp_path / "lots.gpkg")
    extra = '[access]\npopulation = "people.gpkg"\ndistance_m = 90\n[design]\nsites = "lots.gpkg"\nbudget = 420'
    return Bench(map_study(tmp_path, {2024: town()}, extra=extra))


def test_a_plan_of_parcels_and_drawn_sites_is_scored_as_the_study_scores_it(designing):
    sites = [{"geometry": square(50, 10, 9), "kind": "park"}, {"geometry": square(70, 70, 10), "kind": "pond"}]
    for site in [*sites, sites[1] | {"kind": "woodland"}]:
        designing.edit("add_sites", purpose="plan", plan="方案 1", sites=[site])
    drawn = gpd.read_file(designing.folder / "plans" / "方案 1.gpkg")
    assert drawn["kind"].tolist() == ["park", "woodland"] and drawn["owner"][0] == "b"
    (plan,) = designing.ask("layouts", name="方案 1")
    assert plan["sites"][0]["cost"] == 110 and plan["sites"][1]["cost"] > 10_000
    expected = Study(designing.study).design().summary.set_index("plan").loc["方案 1"]
    effects = {each["name"]: each["planned"] for each in designing.ask("gains", name="方案 1")["方案 1"]}
    assert {"lqci", "green_served"} <= effects.keys()
    assert {"cost": plan["cost"], **effects} == pytest.approx(expected[["cost", *effects]].to_dict())


def test_the_solver_keeps_what_is_locked_and_shuns_what_is_barred(designing):
    def chosen():
        plans = designing.ask("layouts", name=None)
        assert all(plan["cost"] <= 420 for plan in plans)
        return [{site["cost"] for site in plan["sites"]} for plan in plans]

    first = chosen()[0]
    wanted = max(set(range(100, 190, 10)) - first)
    for purpose, price in (("locked", wanted), ("barred", min(first))):
        row, column = np.divmod(int(price - 100) // 10, 3)
        site = {"geometry": square(10 + 40 * column, 10 + 40 * row, 9), "kind": "park"}
        designing.edit("add_sites", purpose=purpose, plan="", sites=[site])
    assert all(wanted in plan and min(first) not in plan for plan in chosen())
    designing.edit("change_setting", path=["design", "budget"], value=50)
    with pytest.raises(InputError, match="locked sites cost"):
        chosen()
    designing.edit("remove_sites", purpose="locked", plan="", geometry=shapely.box(0, -120, 120, 0).__geo_interface__)
    assert "locked" not in designing.keys["design"]


def test_a_plan_that_the_user_brought_is_taken_off_and_not_deleted(designing):
    layer([cells_box(0, 0, 9, 9)]).to_file(path := designing.folder / "council.gpkg")
    before = path.read_bytes()
    designing.edit("use_files", files=[{"slot": "plan", "name": path.name, "year": None}])
    designing.edit("add_sites", purpose="plan", plan="mine", sites=[{"geometry": square(70, 70, 9), "kind": "park"}])
    for plan in ("council", "mine"):
        designing.edit("remove_plan", plan=plan)
    assert path.read_bytes() == before and not designing.keys["design"]["drawn"]
    assert not list(designing.folder.glob("plans/*"))


def test_samples_and_checked_points_follow_a_new_name_or_year(tmp_path):
    bench = Bench(small_study(tmp_path, extra='[design]\neligible = ["wood"]'))
    paint(bench, square(30, 30, 3), "wood")
    points = layer(at(*[(x, y) for x in (50, 300, 900) for y in (100, 200)]), year=[2021] * 6)
    points.assign(label=np.repeat(["water", "Wood", "town"], 2)).to_file(tmp_path / "points.shp")
    bench.edit("use_files", files=[{"slot": "reference", "name": "points.shp", "year": None}])
    bench.edit("change_setting", path=["reference_field"], value="label")
    bench.edit("rename_class", key="wood", name="forest")
    bench.edit("move_to_year", slot="image", name="2021.tif", year=2021, new_year=2005)
    assert bench.keys["design"]["eligible"] == ["forest"]
    assert [each["year"] for each in bench.ask("classes")["samples"]][-1] == 2005
    assert [(each["year"], each["overall"]) for each in bench.ask("accuracy")] == [(2005, 1)]
    bench.edit("remove_class", key="town")
    assert [each["value"] for each in bench.ask("points")][-2:] == [None, None]
    with pytest.raises(InputError, match=r"checked\.gpkg has points of town"):
        bench.ask("accuracy")


def test_a_sharper_backdrop_is_shown_at_its_own_grain_and_place(tmp_path):
    photo = np.zeros((3, 200, 200), np.uint8) + 40
    photo[0, :, 100:] = 250
    geotiff(tmp_path / "photo.tif", photo, where=transform(2, west=WEST + 300, north=NORTH - 100))
    bench = Bench(map_study(tmp_path, {2024: town()}, head='backdrop = "photo.tif"'))
    picture = bench.ask("backdrop_picture")
    assert picture["extent"] == [30, -50, 70, -10] and picture["cell"] == 0.2
    reds = bench.desk.pyramids[picture["key"]].tile(0, 0, 0)[50, :200, 0]
    assert np.array_equal(reds > 128, np.arange(200) >= 100)


def test_a_failure_is_forgotten_once_its_cause_is_mended(designing):
    site = {"purpose": "plan", "plan": "A", "sites": [{"geometry": square(70, 70, 9), "kind": "park"}]}
    designing.edit("drop_file", slot="population", name="people.gpkg", year=None)
    with pytest.raises(InputError, match="needs a 'population'"):
        designing.edit("add_sites", **site)
    designing.edit("undo")
    designing.edit("add_sites", **site)
    assert len(designing.ask("drawn")["plans"]["A"]) == 1


def test_ground_is_never_both_locked_and_barred(designing):
    def rule(purpose, *where):
        designing.edit("add_sites", purpose=purpose, plan="", sites=[{"geometry": square(*where), "kind": None}])

    rule("locked", 10, 10, 9)
    with pytest.raises(InputError, match="both locked and barred"):
        rule("barred", 5, 5, 8)
    rule("barred", 0, 0, 29)
    with pytest.raises(InputError, match="both locked and barred"):
        rule("locked", 10, 10, 9)
    drawn = designing.ask("drawn")
    assert (len(drawn["locked"]), len(drawn["barred"])) == (0, 1)


def test_a_locked_parcel_keeps_its_kind_and_its_upkeep_is_called_a_placeholder(designing):
    lots = gpd.read_file(designing.folder / "lots.gpkg")
    lots.assign(Kind="pond").to_file(designing.folder / "lots.gpkg")
    designing.edit("add_sites", purpose="locked", plan="", sites=[{"geometry": square(10, 10, 9), "kind": None}])
    assert gpd.read_file(designing.folder / "locked.gpkg")["kind"].tolist() == ["pond"]
    plan, *_ = designing.ask("layouts", name=None)
    assert plan["has_placeholder_upkeep"] and not plan["has_placeholders"]


def test_a_broken_file_hides_no_other_plan(designing):
    for name in ("one", "two"):
        designing.edit("add_sites", purpose="plan", plan=name, sites=[{"geometry": square(70, 70, 9), "kind": "park"}])
    (designing.folder / "plans" / "two.gpkg").write_text("broken")
    drawn = designing.ask("drawn")
    assert {name: len(shapes) for name, shapes in drawn["plans"].items()} == {"one": 1, "two": 0}
    assert "two.gpkg" in drawn["problem"]["en"]
