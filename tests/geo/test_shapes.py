"""Layers as people really have them."""

import json
import os
import subprocess
import sys
import zipfile

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from builders import UTM, at, cells_box, geotiff, layer, raster, town
from pyproj import Geod

from bluegreen import InputError, access, connectivity, form_parameters, landscape_metrics
from bluegreen.geo import china
from bluegreen.geo.vector import read_areas, read_vector
from bluegreen.geo.zones import read_zones

GRID = raster(town()).grid
THIRDS = [cells_box(0, left, 120, left + 40) for left in (0, 40, 80)]
PARK, PEOPLE = layer([cells_box(0, 0, 10, 10)]), layer(at((50, 300), (50, 5000)), population=[100, 100])


def true_ha(shape):
    return abs(Geod(ellps="WGS84").geometry_area_perimeter(shape)[0]) / 1e4


def square(longitude, latitude, side=0.01):
    return shapely.box(longitude, latitude, longitude + side, latitude + side)


def test_scattered_parts_are_apart_and_overlaps_count_once():
    plots = layer([shapely.MultiPolygon([cells_box(0, 100 * n, 3, 100 * n + 3) for n in range(10)])])
    assert access(PEOPLE, parks=plots).table["served"][0] == 0
    assert connectivity(plots, 50).eca_ha == pytest.approx(0.09 * 10**0.5)
    assert form_parameters(plots)["area_ha"].tolist() == pytest.approx([0.09] * 10)
    nested = connectivity(layer([cells_box(1, 1, 9, 9), cells_box(0, 0, 100, 100), cells_box(0, 900, 10, 910)]), 50)
    assert (nested.habitat_ha, nested.eca_ha) == pytest.approx((101, np.hypot(100, 1)))


def test_neighbours_of_different_names_keep_their_own_forms():
    assert form_parameters(layer(THIRDS, name=["a", "b", "b"]))["area_ha"].tolist() == pytest.approx([48, 96])


@pytest.mark.parametrize("crs", [4326, 3857])
@pytest.mark.parametrize(
    "corners",
    [
        [(5, 52), (5.03, 52), (5.06, 52), (-80, 40)],
        [(76, 39), (104, 30), (121, 31), (131, 46)],
        [(179.9, -17), (-179.9, -17)],
    ],
)
def test_areas_and_directions_are_true_anywhere(corners, crs):
    shapes = [shapely.box(x, y, x + 0.005, y + 0.02) for x, y in corners]
    table = form_parameters(layer(shapes, 4326).to_crs(crs))
    assert table["area_ha"].tolist() == pytest.approx(list(map(true_ha, shapes)), rel=3e-3)
    assert np.abs((table["direction"] + 90) % 180 - 90).max() < 1
    assert connectivity(layer(shapes, 4326), 100).habitat_ha == pytest.approx(sum(map(true_ha, shapes)), rel=3e-3)


def test_distances_are_true_in_two_cities_far_apart():
    parks = [square(87.6, 43.8), square(121.4, 31.2)]
    homes = [Geod(ellps="WGS84").fwd(*park.bounds[:2], 225, metres)[:2] for park in parks for metres in (297, 303)]
    result = access(layer(shapely.points(homes), 4326, population=[1, 10, 100, 1000]), parks=layer(parks, 4326))
    assert result.table["served"][0] == 101
    assert result.residents["green_m"].tolist() == pytest.approx([297, 303] * 2, abs=1)


@pytest.mark.parametrize("bare", ["people", "parks", "both"])
def test_degrees_without_a_prj_are_read_as_degrees(tmp_path, bare):
    for name, features in (("people", PEOPLE), ("parks", PARK)):
        features.to_crs(4326 if bare in (name, "both") else UTM).to_file(tmp_path / f"{name}.shp")
        if bare in (name, "both"):
            (tmp_path / f"{name}.prj").unlink()
    assert access(tmp_path / "people.shp", parks=tmp_path / "parks.shp").table["served_percent"][0] == 50


def test_a_layer_that_fits_nowhere_is_refused_until_its_system_is_named(tmp_path):
    PARK.to_crs(3035).to_file(tmp_path / "parks.shp")
    (tmp_path / "parks.prj").unlink()
    with pytest.raises(InputError, match=r"no coordinate system.*@EPSG"):
        access(PEOPLE, parks=tmp_path / "parks.shp")
    assert access(PEOPLE, parks=f"{tmp_path}/parks.shp@EPSG:3035").table["served_percent"][0] == 50
    with pytest.raises(InputError, match="misses the other inputs"):
        access(PEOPLE, parks=PARK.set_crs(32650, allow_override=True))


def test_chinas_shifts_match_the_published_points(data):
    pairs = pd.read_csv(data / "open_data" / "china_offsets" / "pairs.csv")
    true = pairs[["wgs_lon", "wgs_lat"]].to_numpy()
    for datum, prefix in (("gcj02", "gcj"), ("bd09", "bd")):
        shifted = pairs[[f"{prefix}_lon", f"{prefix}_lat"]].to_numpy()
        assert china.DATUMS[datum](true) == pytest.approx(shifted, abs=1e-7)
        assert china.unshifted(shifted, datum) == pytest.approx(true, abs=1e-7)


def test_datavs_wuhan_is_moved_onto_openstreetmaps_just_once(data, tmp_path):
    path = data / "open_data" / "china_offsets" / "datav_420100_full.json"
    answer = json.loads((data / "open_data" / "service_fixtures" / "nominatim_wuhan.json").read_text("utf-8"))
    outline = next(each["geojson"] for each in answer if "Polygon" in each["geojson"]["type"])
    truth = layer([shapely.geometry.shape(outline)], 4326).to_crs(32650).boundary[0]

    def off_m(source):
        whole = max(shapely.get_parts(read_vector(source).to_crs(32650).buffer(1).union_all()), key=shapely.area)
        return np.median(shapely.distance(shapely.points(whole.exterior.coords), truth))

    moved = read_vector(path)
    moved.drop(columns="parent").to_file(tmp_path / "saved.gpkg")
    by_a_converter = gpd.read_file(path).set_geometry(moved.geometry)
    assert off_m(f"{path}@wgs84") > 300
    assert max(map(off_m, (path, f"{path}@gcj02", tmp_path / "saved.gpkg", by_a_converter))) < 60


def test_rings_are_areas_and_the_rest_is_named(caplog):
    outer, hole = cells_box(0, 0, 10, 10), cells_box(2, 2, 4, 4)
    unclosed = shapely.LineString([*cells_box(20, 0, 30, 10).exterior.coords[:-1], at((100, 299))[0].coords[0]])
    shapes = [shapely.MultiLineString([outer.exterior, hole.exterior]), unclosed, *at((9, 9)), None]
    shapes.append(shapely.LineString(at((0, 0), (50, 50))))
    areas = read_areas(layer(shapes, name=["ring", "sketch", "kiosk", "lost", "path"]))
    assert areas.area.tolist() == pytest.approx([9600, 9950])
    assert "(2): kiosk, path." in caplog.text and "(1): lost." in caplog.text
    corners = outer.exterior.coords
    assert read_areas(layer(shapely.LineString(corners[n : n + 2]) for n in range(4))).area.tolist() == [10_000]


def test_a_greenway_round_a_town_is_no_park_of_the_towns_size(caplog):
    parks = layer([cells_box(40, 40, 50, 50), cells_box(0, 0, 200, 200).exterior], name=["park", "greenway"])
    assert read_areas(parks)["name"].tolist() == ["park"] and "(1): greenway" in caplog.text


def test_two_layers_of_one_name_in_an_archive_must_be_chosen_between(tmp_path):
    with zipfile.ZipFile(tmp_path / "parks.zip", "w") as archive:
        for year, side in ((2010, 10), (2020, 20)):
            layer([cells_box(0, 0, 10, side)]).to_file(tmp_path / "parks.shp")
            for suffix in ("shp", "shx", "dbf", "prj"):
                archive.write(tmp_path / f"parks.{suffix}", f"{year}/parks.{suffix}")
    with pytest.raises(InputError, match="2010/parks, 2020/parks"):
        read_areas(tmp_path / "parks.zip")
    assert read_areas(f"{tmp_path}/parks.zip#2010/parks").area.tolist() == [10_000]


@pytest.mark.parametrize("name", ["parks.kmz", "parks.zip", "parks.fgb", "PARKS.GEOJSON"])
def test_every_command_reads_the_same_formats(tmp_path, name):
    parks, path = layer([cells_box(0, 0, 10, 10), cells_box(0, 20, 10, 40)], Name=["a", "b"]), tmp_path / name
    if path.suffix in (".kmz", ".zip"):
        (inner := tmp_path / "folder").mkdir()
        parks.to_file(*((inner / "doc.kml", "KML") if path.suffix == ".kmz" else (inner / "parks.shp",)))
        with zipfile.ZipFile(path, "w") as archive:
            for file in inner.iterdir():
                archive.write(file, file.name if path.suffix == ".kmz" else f"folder/{file.name}")
    else:
        parks.to_file(path, driver="FlatGeobuf" if path.suffix == ".fgb" else "GeoJSON")
    assert sorted(form_parameters(path, out=tmp_path / "form.xlsx")["area_ha"]) == pytest.approx([1, 2], rel=1e-4)
    assert connectivity(path, 100).habitat_ha == pytest.approx(3, rel=1e-4)
    assert access(PEOPLE, parks=path).table["served"][0] == 100
    assert set(landscape_metrics(geotiff(tmp_path / "m.tif", town()), zones=path)["zone"]) == {"a", "b"}


@pytest.mark.parametrize(
    ("encoding", "field", "names"),
    [
        ("gbk", "名称", ["朝阳区", "海淀区", "东城区"]),
        ("gbk", "name", ["太原", "石狮", "泉山"]),
        ("utf-8", "区名称", ["朝阳区", "海淀区", "东城区"]),
        ("cp1252", "name", ["Åre", "Öst", "Ås"]),
        ("cp1252", "name", ["São Paulo", "Zürich", "Málaga"]),
    ],
)
def test_a_shapefile_without_a_cpg_keeps_its_names(tmp_path, encoding, field, names):
    layer(THIRDS, **{field: names}).to_file(tmp_path / "d.shp", encoding=encoding)
    (tmp_path / "d.cpg").unlink()
    assert list(read_zones(tmp_path / "d.shp", GRID)) == list(read_zones(f"{tmp_path}/d.shp@{encoding}", GRID)) == names


@pytest.mark.parametrize(
    ("fields", "field", "expected"),
    [
        ({"name": list("aba"), "county": list("xxy")}, None, ["a (x)", "b", "a (y)"]),
        ({"name": list("aba"), "adcode": [510701, 510702, 510703]}, None, ["a (510701)", "b", "a (510703)"]),
        ({"town": list("aba"), "county": list("xxy")}, "town", ["a (x)", "b", "a (y)"]),
        ({"name": list("aba"), "county": list("xxy")}, "county", ["x", "y"]),
        ({"name": list("aba"), "id": [2, 1, 3], "area": [1.5, 2, 3], "note": ["", "", "island"]}, None, ["a", "b"]),
        ({"OBJECTID": [1, 2, 3], "id": [3, 2, 1]}, None, ["3", "2", "1"]),
        ({"city": list("ccc"), "district": list("pqr")}, None, ["p", "q", "r"]),
        ({"name": ["a", None, " "]}, None, ["a", "#2", "#3"]),
        ({"区县名称": list("aab"), "街道名称": list("pqr")}, "区县名称", ["a", "b"]),
        ({"XZQMC": list("aab"), "DLMC": list("pqp")}, "XZQMC", ["a", "b"]),
        ({"NAME_1": list("xxy"), "NAME_2": list("aaa"), "NAME_3": list("pqr")}, "NAME_3", ["p", "q", "r"]),
        ({"name": list("aba"), "code": [1, 2, 3]}, None, ["a (1)", "b", "a (3)"]),
        ({"name": list("aba"), "layer": list("pqr"), "area": ["1.5", "2", "3"]}, None, ["a", "b"]),
        ({"population": [70, 50, 60]}, None, ["1", "2", "3"]),
    ],
)
def test_features_of_one_name_are_one_place_unless_a_field_tells_them_apart(fields, field, expected):
    assert list(read_zones(layer(THIRDS, **fields), GRID, field)) == expected


def test_dates_reach_a_workbook_and_json_survives_a_gbk_console(tmp_path):

    parks = layer([cells_box(0, 0, 9, 9)], name=["公园 ß🌳"], opened=pd.to_datetime(["2020-05-01"], utc=True))
    parks.to_file(tmp_path / "p.gpkg")
    line = [sys.executable, "-m", "bluegreen", "form", tmp_path / "p.gpkg", "--json", "--out", tmp_path / "f.xlsx"]
    printed = subprocess.run(line, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "gbk"}, check=True).stdout
    assert json.loads(printed)[0]["name"] == "公园 ß🌳"
    assert pd.read_excel(tmp_path / "f.xlsx", engine="calamine")["opened"][0] == pd.Timestamp("2020-05-01")
