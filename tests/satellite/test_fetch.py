import json
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from builders import cells_box, layer, read
from catalogue_server import publish, serving

from bluegreen import InputError, Source, fetch, run_study
from bluegreen.satellite import catalogue
from bluegreen.satellite.fetch import grid_over
from bluegreen.satellite.sensors import HIDDEN

AREA = layer([cells_box(30, 30, 90, 130)])


@pytest.fixture(scope="module")
def running(data, tmp_path_factory):
    def real(name):
        found = json.loads((data / "imagery" / "product_metadata" / "stac" / f"{name}.json").read_text())
        return found[0] if isinstance(found, list) else found.get("features", [found])[0]

    def plain(value):
        return value * 1e4

    def offset(value):
        return value * 1e4 + 1000

    folder, computer = tmp_path_factory.mktemp("catalogue"), real("planetary_computer_sentinel-2-l2a")
    for name, year in (("usgs_landsat-c2l2-sr", 2010), ("planetary_computer_landsat-c2-l2", 2011)):
        publish(folder, real(name), f"l{year}", f"{year}-07-01", lambda value: (value + 0.2) / 2.75e-5)
    publish(folder, real("earth_search_v0_sentinel-s2-l2a-cogs"), "v0", "2020-07-01", plain)
    publish(folder, computer, "old", "2021-07-01", plain, **{"s2:processing_baseline": "03.00"})
    publish(folder, computer, "new", "2022-07-01", offset, slice(0, 45))
    publish(folder, real("earth_search_sentinel-2-c1-l2a"), "c1a", "2023-07-01", offset, slice(0, 50))
    publish(folder, real("earth_search_sentinel-2-c1-l2a"), "c1b", "2023-08-01", offset, slice(70, None))
    with serving(folder) as address:
        yield SimpleNamespace(folder=folder, address=address)


@pytest.fixture
def server(running, monkeypatch):
    monkeypatch.setattr(catalogue, "PAUSES_S", (0, 0, 0))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (running.folder / "log").write_text("")
    (running.folder / "faults").write_text("[]")
    return running


def fetched(server, out, years, **options):
    return fetch(AREA, years, out, source=Source(catalogue=server.address, **options))


def test_every_catalogues_items_give_the_same_ground(server, tmp_path):
    results = fetched(server, tmp_path, [2020, 2021, 2022, 2023]) | fetched(
        server, tmp_path, [2010, 2011], satellite="landsat"
    )
    for year, result in results.items():
        values, valid = result.image.read()
        assert np.median(values[:, valid], axis=1) == pytest.approx([0.03, 0.07, 0.03, 0.4, 0.2, 0.1], abs=1.5e-3), year
    assert (results[2022].clear_share, results[2023].clear_share) == (0.75, 1)
    assert results[2023].scenes == ["c1a", "c1b"]  # from two pages
    assert set(np.unique(read(tmp_path / "2023_views.tif"))) == {1, 2}


def test_only_windows_are_read_and_only_once(server, tmp_path):
    fetched(server, tmp_path, [2021])
    sent = sum(int(line.split()[0]) for line in (server.folder / "log").read_text().splitlines())
    assert sent < sum(path.stat().st_size for path in server.folder.glob("old_*")) / 10
    (server.folder / "log").write_text("")
    fetched(server, tmp_path, [2021])
    assert ".tif" not in (server.folder / "log").read_text()


@pytest.mark.parametrize("fault", [["search", 503, 2], ["B04", 500, 2], ["B04", "cut", 4]])
def test_a_passing_fault_is_retried(server, tmp_path, fault):
    (server.folder / "faults").write_text(json.dumps([fault]))
    assert fetched(server, tmp_path, [2021])[2021].clear_share == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (["search", 500, 999], "did not answer"),
        (["B04", "cut", 999], "could not be downloaded"),
        (["B04", 404, 999], "could not be downloaded"),
    ],
)
def test_a_lasting_fault_leaves_no_composite_and_the_next_run_resumes(server, tmp_path, fault, cause):
    (server.folder / "faults").write_text(json.dumps([fault]))
    with pytest.raises(InputError, match=cause):
        fetched(server, tmp_path, [2021])
    assert not (tmp_path / "2021.tif").exists()
    (server.folder / "faults").write_text("[]")
    assert fetched(server, tmp_path, [2021])[2021].clear_share == 1


def test_a_year_without_scenes_stops_the_command_before_any_download(server, tmp_path, command):
    AREA.to_file(tmp_path / "area.gpkg")
    said = command(
        "fetch",
        tmp_path / "area.gpkg",
        "--years",
        "2023-2024",
        "--months",
        "6-9",
        "--catalogue",
        server.address,
        "--out",
        tmp_path / "out",
        code=2,
    ).err
    assert "no usable scene" in said and "2024-06-01/2024-09-30" in said
    assert not (tmp_path / "out").exists()


def test_a_boundary_and_years_are_enough_for_a_report(server, tmp_path, without_figures):
    AREA.to_file(tmp_path / "area.gpkg")
    (tmp_path / "s.toml").write_text(
        f'boundary = "area.gpkg"\n[imagery.fetch]\nyears = "2021-2023"\ncatalogue = "{server.address}"\n'
    )
    result = run_study(tmp_path / "s.toml", tmp_path / "out")
    assert result.tables["metrics"].query("`class` == 'blue'")["PLAND"].tolist() == pytest.approx([30] * 3, abs=0.1)
    assert result.tables["map_quality"]["clear_percent"].tolist() == pytest.approx([100, 75, 100])


def test_a_scene_with_a_dead_band_gives_way_to_the_next(server, tmp_path, caplog):
    (server.folder / "faults").write_text(json.dumps([["c1a_B04", 404, 999]]))
    assert fetched(server, tmp_path, [2023], max_scenes=1)[2023].scenes == ["c1b"] and "passed over" in caplog.text


def test_landsat_keeps_its_own_cells_and_its_first_tier():
    grid = grid_over([AREA], Source("landsat"))
    assert (grid.transform.c % 30, grid.transform.f % 30) == (15, 15)

    def item(day, tier, cloud):
        properties = {"datetime": f"2020-07-0{day}", "landsat:collection_category": tier, "eo:cloud_cover": cloud}
        return {"id": tier, "properties": properties}

    assert catalogue._ranked([item(1, "T2", 0), item(2, "T1", 30)]) == [[item(2, "T1", 30)]]


@pytest.mark.parametrize(("latitude", "months"), [(45, [5, 6, 9]), (-34, [11, 12, 3]), (5, list(range(1, 13)))])
def test_the_season_follows_the_hemisphere(latitude, months):
    grid = grid_over([layer([shapely.box(20, latitude, 20.1, latitude + 0.1)], "EPSG:4326")], Source())
    assert catalogue.season_of(grid, (5, 6, 9)) == months


def test_snow_is_no_clear_ground():
    assert HIDDEN["SCL"](np.array([[4, 11]])).tolist() == HIDDEN["QA_PIXEL"](np.array([[64, 96]])).tolist() == [0, 1]
