import json
import zipfile
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from builders import cells_box, layer
from hypothesis import given, settings
from hypothesis import strategies as st

from bluegreen import InputError, plan_flight

SQUARE = layer([cells_box(0, 0, 100, 100)])


def test_the_papers_flight(caplog):
    plan = plan_flight(SQUARE, "sony-dsc-t90", height_m=600)
    assert (*plan.footprint_m, plan.photo_spacing_m, plan.line_spacing_m) == pytest.approx((617, 455, 136.5, 370.2))
    assert plan.resolution_cm == pytest.approx(16.9, abs=0.05)
    assert (len(plan.photos), plan.photos["line"].max()) == (27, 3)
    assert "120 m" in caplog.text
    assert plan_flight(SQUARE, "sony-dsc-t90", resolution_cm=plan.resolution_cm).height_m == pytest.approx(600)


@settings(max_examples=15)
@given(st.integers(0, 999), st.one_of(st.none(), st.floats(0, 360)))
def test_photos_cover_a_concave_area_and_spare_its_hole(seed, heading):
    rng, hole = np.random.default_rng(seed), cells_box(30, 30, 70, 70)
    bite = shapely.Point(500_000 + 1000 * rng.random(), 5_000_000).buffer(rng.uniform(50, 250))
    area = cells_box(0, 0, 100, 100).difference(hole).difference(bite)
    plan = plan_flight(layer([area]), "dji-mavic-3e", height_m=80, heading=heading)
    frame = shapely.box(*-np.array(plan.footprint_m) / 2, *np.array(plan.footprint_m) / 2)
    prints = [
        shapely.affinity.translate(shapely.affinity.rotate(frame, -row.heading), row.geometry.x, row.geometry.y)
        for row in plan.photos.itertuples()
    ]
    assert shapely.union_all(prints).contains(area)
    assert not plan.photos.within(hole).any()


def test_missions_are_split_and_in_each_formats_own_order(tmp_path, command):
    SQUARE.to_file(tmp_path / "area.gpkg")
    options = "--sensor", "13.2x8.8", "--pixels", "5472x3648", "--focal", 8.8, "--out", tmp_path, "--json"
    plan = json.loads(command("flight", tmp_path / "area.gpkg", "--height", 100, *options).out)
    parts = [pd.read_csv(path) for path in sorted(tmp_path.glob("litchi_*.csv"))]
    assert sum(map(len, parts)) == plan["photos"] > 99 >= max(map(len, parts)) and parts[0].shape[1] == 46
    start = gpd.read_file(tmp_path / "flight.gpkg", layer="photos").to_crs(4326).geometry[0]
    assert parts[0].iloc[0, :3].tolist() == pytest.approx([start.y, start.x, 100])
    items = json.loads((tmp_path / "qgroundcontrol_1.plan").read_text())["mission"]["items"]
    assert items[2]["params"][4:] == pytest.approx([start.y, start.x, 100])
    assert [item["params"][0] for item in items if item["command"] == 206] == [30, 0] * plan["lines"]
    in_kml = ElementTree.parse(tmp_path / "flight.kml").findtext(".//{*}Point/{*}coordinates")
    assert list(map(float, in_kml.split(","))) == pytest.approx([start.x, start.y, 100])
    assert "No Litchi mission" in command("flight", tmp_path / "area.gpkg", "--height", 600, *options).err
    assert not list(tmp_path.glob("litchi_*"))


def test_no_mission_crosses_a_hole_and_dji_gets_its_own_format(tmp_path, caplog):
    holes = cells_box(20, 20, 45, 70).union(cells_box(45, 50, 60, 70)).union(cells_box(70, 10, 75, 90))
    area = layer([cells_box(0, 0, 100, 100).difference(holes)])
    plan = plan_flight(area, "dji-mavic-3e", height_m=40, heading=20, out=tmp_path)
    assert "Custom" in caplog.text and "Straight Lines" in caplog.text
    routes = [pd.read_csv(path)[["longitude", "latitude"]] for path in tmp_path.glob("litchi_*")]
    assert sum((pd.read_csv(path)["actiontype2"] == 1).sum() for path in tmp_path.glob("litchi_*")) == len(plan.photos)
    for path in tmp_path.glob("*.plan"):
        items = json.loads(path.read_text())["mission"]["items"]
        routes.append([item["params"][5:3:-1] for item in items if item["command"] == 16])
    photographed = []
    for path in tmp_path.glob("*.kmz"):
        template, waylines = (
            ElementTree.fromstring(zipfile.ZipFile(path).read(f"wpmz/{name}"))
            for name in ("template.kml", "waylines.wpml")
        )
        assert template.findtext(".//{http://www.dji.com/wpmz/1.0.2}droneEnumValue") == "77"
        assert waylines.findtext(".//{*}executeHeightMode") == template.findtext(".//{*}heightMode")
        points = [list(map(float, each.text.split(","))) for each in waylines.iterfind(".//{*}coordinates")]
        assert [int(each.text) for each in waylines.iterfind(".//{*}index")] == list(range(len(points)))
        assert 2 <= len(points) <= 99
        routes.append(points)
        for group in waylines.iterfind(".//{*}actionGroup"):
            if group.findtext(".//{*}actionTriggerType") == "multipleDistance":
                ends = (int(group.findtext(f"{{*}}actionGroup{end}Index")) for end in ("Start", "End"))
                photographed.append(shapely.LineString([points[end] for end in ends]))
    assert not gpd.GeoSeries(map(shapely.LineString, routes), crs=4326).to_crs(area.crs).intersects(holes).any()
    legs = gpd.GeoSeries(photographed, crs=4326).to_crs(area.crs).union_all()
    assert (plan.photos.distance(legs) < 0.1).mean() > 0.99


def test_an_island_in_a_hole_is_refused():
    area = layer([cells_box(0, 0, 60, 60).difference(cells_box(10, 10, 50, 50)), cells_box(28, 28, 32, 32)])
    with pytest.raises(InputError, match="inside a hole"):
        plan_flight(area, "dji-mavic-3e", height_m=80)


def test_a_runaway_plan_is_refused():
    with pytest.raises(InputError, match="fly higher"):
        plan_flight(SQUARE, "dji-mini-2", height_m=0.5)
