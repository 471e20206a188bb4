"""From a name to a report, with every source on loopback."""

import shutil

import geopandas as gpd
import numpy as np
import open_town
import pandas as pd
import pytest
import shapely
from builders import contents, layer
from pages import fill, go_to, serving, visiting
from playwright.sync_api import expect

from bluegreen import InputError, Study, check_sources, init_place, land_change, run_study
from bluegreen.opendata import products
from bluegreen.opendata.sources import sources_with
from bluegreen.opendata.town_green import by_worldcover

pytestmark = pytest.mark.usefixtures("without_figures")
LITTLE = ["residents", "osm", "thermal"]


def study(server, outline=open_town.OUTLINE, **keys):
    open_data = {"mirrors": server.mirrors, **keys.pop("open_data", {})}
    return Study({"boundary": layer([outline], 4326), "open_data": open_data, **keys})


def green(maps):
    inside = np.s_[100:400, 100:400]
    return [100 * np.isin(each.read().values[0][inside], (2, 11)).mean() for each in maps.rasters.values()]


def true_green(year):
    return 100 * np.mean(open_town.truth(year)[200:500, 200:500] == open_town.TREES)


def test_a_name_gives_a_whole_report_and_then_runs_offline(server, tmp_path, command):
    said = command("init", tmp_path / "town", "--place", "Meridian", *server.options).out
    assert "Meridian, Synthetic" in said and "9.0 km²" in said
    said = command("run", tmp_path / "town" / "study.toml", "--out", tmp_path / "first").err
    assert "Downloading a summer thermal scene (about 1 MB)" in said
    assert all("bluegreen/" in line for line in (server.folder / "log").read_text().splitlines() if "/api" in line)
    server.fail(["/", 500, 999])
    again = run_study(tmp_path / "town" / "study.toml", tmp_path / "second")
    assert not server.sent() and contents(tmp_path / "first", "tables/*") == contents(tmp_path / "second", "tables/*")
    tables = again.tables
    assert tables["quality"]["year"].tolist() == [2018, 2021, 2024]
    access = tables["access"].iloc[0]
    assert access["basis"] == "layer" and access["residents"] == pytest.approx(60 * 2.09 * 2.39 * 100 * 0.94, rel=0.03)
    assert tables["heat_calibration"]["r"][0] > 0.9 and tables["design"]["green_newly_served"][1] > 0
    assert len(tables["sources"]) == 6 and "© OpenStreetMap contributors" in again.report.read_text("utf-8")
    assert "The thermal scene is clear, of 2024-07-17" in again.report.read_text("utf-8")
    assert {"residents.tif", "buildings.gpkg", "terrain.tif"} <= {
        path.name for path in again.folder.glob("open_data/*")
    }


def test_the_towns_green_is_recovered_and_only_imagery_sees_it_change(server, caplog):
    def of(source):
        return green(study(server, open_data={"town_green": source, "skip": LITTLE}).maps())

    assert of("sentinel-2") == pytest.approx([true_green(year) for year in (2018, 2021, 2024)], abs=0.2)
    assert of("worldcover") == pytest.approx([true_green(2018), true_green(2021), true_green(2021)], abs=0.3)
    assert "too low" not in caplog.text
    assert max(of("none")) < 3 and "too low" in caplog.text


def test_sources_that_fail_cost_only_their_sections(server, tmp_path):
    server.fail(["/ghs", 503, 999], ["/search", 500, 999], ["_2018", 404, 999], ["/dem", "html", 999])
    result = study(server, design={"budget": 1e6}).report(tmp_path)
    assert result.quality["year"].tolist() == [2021, 2024] and "heat" in result.tables
    assert not {"access", "design", "heat_calibration"} & result.tables.keys()
    assert result.report.read_text("utf-8").count("could not be gathered") == 4


def test_worldcover_stands_in_for_esri_and_without_either_the_cause_is_named(server):
    server.fail(["/esri", 503, 999], ["/worldcover", 503, 999])
    with pytest.raises(InputError, match=r"No land cover.*503.*mirror"):
        study(server).maps()
    server.fail(["/esri", 503, 999])
    assert list(study(server, open_data={"skip": LITTLE}).maps().rasters) == [2021]


def test_an_empty_answer_leaves_mapped_green_and_straight_lines(server, data):
    shutil.copyfile(data / "open_data" / "service_fixtures" / "overpass_empty.json", server.folder / "walking.json")
    found = study(server, open_data={"skip": "thermal", "years": 2021}).access()
    assert found.table["basis"][0] == "proxy" and not found.is_along_streets


def test_own_files_and_a_folder_take_the_place_of_sources(server):
    people = layer([open_town.OUTLINE.centroid], 4326, population=[7])
    folders = {name: str(server.folder / name) for name in ("esri", "worldcover")}
    own = study(
        server, access={"population": people}, open_data={"mirrors": server.mirrors | folders, "skip": "thermal"}
    )
    assert own.access().table["residents"][0] == 7 and server.sent() == server.sent("/api")


def test_sao_tome_reads_under_a_tenth_of_its_real_tile(server):
    town = study(server, shapely.box(6.68, 0.29, 6.76, 0.38), open_data={"landcover": "worldcover", "skip": LITTLE})
    cover = town.metrics().table.set_index("class")["PLAND"]
    assert cover["Built-up"] == pytest.approx(11.6, abs=0.1) and 20 < town.index().table["lqci"][0] < 90
    assert sum(server.sent()) < 2_552_807 / 10


def test_two_versions_of_worldcover_are_never_change(server, data):
    tiles = sorted((data / "open_data" / "worldcover_sao_tome").glob("*.tif"))
    for attempt in (
        lambda: study(server, open_data={"landcover": "worldcover", "years": [2020, 2021]}),
        lambda: Study({"landcover": {"years": dict(zip((2020, 2021), tiles, strict=True))}}).maps(),
        lambda: land_change(tiles),
    ):
        with pytest.raises(InputError, match="versions"):
            attempt()


def test_recorded_places_are_listed_with_their_areas(server, tmp_path):
    started = init_place(tmp_path / "a", "wuhan", choose=2, mirrors=server.mirrors, language="zh")
    assert started.matches["area_km2"][0] == pytest.approx(8569, rel=0.01) and started.place == "Qingshan District"
    assert init_place(tmp_path / "b", "philadelphia", mirrors=server.mirrors).area_km2 == pytest.approx(369, rel=0.01)
    init_place(tmp_path / "c", "philadelphia", mirrors=server.mirrors)
    assert len(server.sent("search")) == 2
    for folder, name, options, cause in (
        ("a", "wuhan", {}, "exists"),
        ("d", "Atlantis", {}, "knows no town"),
        ("d", "wuhan", {"choose": 9}, "from 1 to 4"),
        ("d", "wuhan", {"built_up": False}, "Narrow it"),
    ):
        with pytest.raises(InputError, match=cause):
            init_place(tmp_path / folder, name, mirrors=server.mirrors, **options)
    assert not (tmp_path / "d").exists()


@pytest.mark.parametrize("name", ["Region", "Dot"])
def test_a_region_or_a_point_is_narrowed_to_its_town(server, tmp_path, name):
    started = init_place(tmp_path, name, mirrors=server.mirrors)
    outline = gpd.read_file(tmp_path / "boundary.gpkg").geometry[0]
    assert started.is_narrowed and 5 < started.area_km2 < 9 and outline.contains(open_town.OUTLINE.centroid)


def test_fuchengs_datav_boundary_lands_on_its_true_ground(server, data, tmp_path):
    """At Mianyang, GCJ-02 lies 0.00277 degrees east and 0.00220 south."""
    path = data / "open_data" / "china_offsets" / "datav_510703.json"
    started = init_place(tmp_path, boundary=path, mirrors=server.mirrors)
    given, written = (gpd.read_file(each).geometry[0].centroid for each in (path, tmp_path / "boundary.gpkg"))
    assert (given.x - written.x, given.y - written.y) == pytest.approx((0.00277, -0.0022), abs=3e-4)
    assert started.place == "涪城区" and started.area_km2 == pytest.approx(557, rel=0.01)


def test_the_check_says_which_sources_answer(server):
    (server.folder / "dem" / "tileList.txt").write_text("tiles")
    server.fail(["/api", "html", 9])
    answers = check_sources(server.mirrors).set_index("source")["answer"]
    assert set(answers[["nominatim", "worldcover", "copernicus-dem", "landsat"]]) == {"ok"}
    assert "web page" in answers["overpass"] and "404" in answers["esri"]


def test_design_and_compare_gather_what_they_need(server, tmp_path, command):
    command("init", tmp_path, "--place", "Meridian", *server.options)
    command("design", tmp_path / "study.toml", "--out", tmp_path / "plan")
    command("compare", tmp_path / "study.toml", tmp_path / "plan" / "plan.gpkg", "--out", tmp_path / "scores")
    solved, drawn = (pd.read_csv(tmp_path / name / "comparison.csv") for name in ("plan", "scores"))
    assert drawn["green_newly_served"][1] == pytest.approx(solved["green_newly_served"][1]) != 0


@pytest.mark.parametrize("is_folder", [True, False])
def test_a_tile_that_was_missing_is_taken_up_when_it_comes(server, caplog, is_folder):
    mirrors = server.mirrors | ({"worldcover": str(server.folder / "worldcover")} if is_folder else {})
    tile = next(server.folder.rglob("*N45E012_Map.tif"))
    aside = tile.rename(server.folder / "aside")

    def measured():
        return green(study(server, open_data={"mirrors": mirrors, "skip": LITTLE, "years": 2021}).maps())[0]

    assert measured() < true_green(2021) - 3 and "grade is too low" in caplog.text
    aside.rename(tile)
    assert measured() == pytest.approx(true_green(2021), abs=0.3)


@pytest.mark.parametrize("elements", ["[]", "null", '[{"error": "busy"}]'])
def test_a_useless_answer_of_overpass_is_asked_for_again(server, elements):
    def is_along_streets():
        return study(server, open_data={"skip": "thermal", "years": 2021}).access().is_along_streets

    answer = server.folder / "walking.json"
    sound = answer.read_bytes()
    answer.write_text(f'{{"elements": {elements}}}')
    assert not is_along_streets()
    answer.write_bytes(sound)
    assert is_along_streets()


def test_a_suburb_that_esri_relabels_keeps_its_gardens_and_a_felled_wood_does_not():
    worldcover = np.full((60, 120), 10, np.uint8)
    worldcover[::3, :60] = 50
    later = by_worldcover(np.full((60, 120), 7, np.uint8), np.full((60, 120), 11, np.uint8), worldcover)
    assert np.mean(later[:, :60] == 2) == pytest.approx(2 / 3, abs=0.01) and (later[:, 65:] == 7).all()


def test_residents_across_the_date_line_are_refused_before_any_download(server):
    grid = products.grid_around(shapely.box(179.95, -16.85, 179.999, -16.8))
    with pytest.raises(InputError, match="180"):
        products.ghs_pop(sources_with(server.mirrors)["ghs-pop"], grid)
    assert not server.sent()


def test_the_workbench_starts_from_a_name_and_tries_a_dead_source_once(server, browser, tmp_path):
    server.fail(["/api", 404, 999])
    with serving(tmp_path / "town", *server.options) as running, visiting(browser, running.address) as page:
        fill(page, "City and country", "Atlantis")
        expect(page.get_by_role("alert")).to_contain_text("knows no town")
        fill(page, "City and country", "Meridian")
        page.get_by_role("button", name="Meridian, Synthetic").click()
        go_to(page, "grade")
        expect(page.locator(".side h3")).to_have_text("Meridian 2024")
        first = page.locator(".side .figure strong").inner_text()
        tries = len(server.sent("/api"))
        page.get_by_label("Weight", exact=True).first.fill("9")
        page.keyboard.press("Enter")
        expect(page.locator(".side .figure strong")).not_to_have_text(first)
        assert len(server.sent("/api")) == tries > 0
