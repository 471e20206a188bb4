import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from builders import cells_box, geotiff, layer, raster, read, transform

from bluegreen import InputError, landscape_metrics

TOWN = np.array([[1, 1, 2, 3], [1, 3, 2, 3], [3, 3, 3, 1]], np.uint8)


def test_a_group_is_one_patch_where_its_classes_touch():
    table = landscape_metrics(raster(TOWN), groups={"green": [1, 2], "trees": [1], "blue": [7]}).set_index("class")
    assert table.NP.to_dict() == {"1": 2, "2": 1, "3": 1, "green": 1, "trees": 2, "blue": 0}
    assert table.loc["green", ["CA", "PLAND"]].tolist() == [0.06, 50]
    assert table.loc["blue", "CA"] == 0 and np.isnan(table.loc["blue", "AI"])


def test_years_and_zones_in_one_call(tmp_path, command):
    maps = [
        geotiff(tmp_path / "town_2020.tif", np.where(TOWN == 2, 3, TOWN)),
        geotiff(tmp_path / "town_2010.tif", TOWN),
    ]
    zones = layer([cells_box(0, 0, 3, 2), cells_box(0, 2, 3, 9)], name=["西区", "=east"]).to_crs(4326)
    zones.to_file(tmp_path / "zones.geojson")
    command("metrics", *maps, "--zones", tmp_path / "zones.geojson", "--out", tmp_path / "m.xlsx")
    table = pd.read_excel(tmp_path / "m.xlsx").set_index(["year", "zone", "class"])
    assert table.CA[2010, "=east", 2] == 0.02
    assert table.CA[2020, "=east", 2] == table.NP[2020, "=east", 2] == 0
    assert table.PLAND[2010, "西区", 1] == 50


def test_a_grid_and_buffers_share_out_the_area():
    source = raster(np.ones((100, 100), np.uint8))
    squares = landscape_metrics(source, level="landscape", grid_m=300, shapes=True)
    assert len(squares) == 16 and squares.TA.sum() == 100
    assert np.allclose(squares.area / 1e4, squares.TA)
    rings = landscape_metrics(source, zones=layer([cells_box(0, 0, 100, 100).centroid]), buffers_m=[200, 400])
    assert rings.CA.tolist() == pytest.approx([4 * np.pi, 12 * np.pi], rel=0.01)


def test_patches_as_polygons(tmp_path, command):
    cells = np.random.default_rng(0).integers(3, size=(25, 30), dtype=np.uint8)
    command("metrics", geotiff(tmp_path / "m.tif", cells, nodata=2), "--level", "patch", "--out", tmp_path / "p.gpkg")
    patches = gpd.read_file(tmp_path / "p.gpkg")
    assert patches.is_valid.all()
    assert np.allclose(patches.area / 1e4, patches.AREA) and np.allclose(patches.length, patches.PERIM)


@pytest.mark.parametrize(
    ("crs", "where"),
    [
        ("EPSG:4326", transform(0.01, west=10, north=60)),
        ("EPSG:3857", transform(1000, west=1e6, north=8e6)),
        ("EPSG:2264", transform(100, 50, west=2e6, north=7e5)),  # feet
    ],
)
def test_areas_and_lengths_are_true_on_the_ground(tmp_path, crs, where):
    cells = np.zeros((200, 50), np.uint8)
    cells[:80] = 1
    ours = landscape_metrics(geotiff(tmp_path / "m.tif", cells, crs=crs, where=where), level="patch").iloc[0]
    outline = shapely.box(*(where @ (0, 80)), *(where @ (50, 0))).segmentize(where.a)
    area, length = pyproj.Geod(ellps="WGS84").geometry_area_perimeter(layer([outline], crs).to_crs(4326).geometry[0])
    assert pytest.approx([abs(area), length], rel=3e-4) == [ours.AREA * 1e4, ours.PERIM]


def test_connectance_proximity_and_relative_richness_by_hand():
    strip = raster(np.array([[1, 0, 1, 1, 0, 0, 0, 1]], np.uint8))
    ones = landscape_metrics(strip, metrics="CONNECT,PROX_MN", search_radius_m=25).iloc[1]
    assert pytest.approx(100 / 3) == ones.CONNECT
    assert pytest.approx((200 / 20**2 + 100 / 20**2) / 3) == ones.PROX_MN
    assert landscape_metrics(strip, level="landscape", metrics="rpr", possible_classes=8).RPR[0] == 25
    assert "PROX_MN" not in landscape_metrics(strip, metrics="all")


def test_the_core_that_fragstats_passes_over_can_be_counted():
    rows = ["..####..", ".#.###..", "###.####", "########"]
    source = raster(np.array([[cell == "#" for cell in row] for row in rows]), nodata=0)
    assert [landscape_metrics(source, metrics="NDCA", every_core=every).NDCA[0] for every in (False, True)] == [1, 2]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (np.random.default_rng(0).random((5, 5), "float32"), {}, "fractions"),
        (np.arange(900, dtype="int16").reshape(30, 30), {}, "continuous"),
        (np.random.default_rng(0).normal(100, 15, (90, 90)).astype("uint8"), {}, "continuous"),
        (np.zeros((3, 5, 5), "uint8"), {}, "3 bands"),
        (np.zeros((5, 5), "uint8"), {"nodata": 0}, "all nodata"),
        (np.full((5, 5), np.nan), {}, "all nodata"),
    ],
)
@pytest.mark.parametrize("name", ["metrics", "window"])
def test_what_is_no_map_is_refused(tmp_path, command, name, cells, options, message):
    out = tmp_path / ("t.csv" if name == "metrics" else "w.tif")
    assert message in command(name, geotiff(tmp_path / "m.tif", cells, **options), "--out", out, code=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["m.tif"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": "LPJ"}, "Did you mean 'LPI'"),
        ({"metrics": "SHDI"}, "landscape level"),
        ({"metrics": "CONNECT"}, "radius"),
    ],
)
def test_wrong_names_get_a_hint(options, message):
    with pytest.raises(InputError, match=message):
        landscape_metrics(raster(TOWN), **options)


def test_a_plain_image_asks_for_a_cell_size():
    with pytest.raises(InputError, match="cell-size"):
        landscape_metrics(TOWN)
    assert landscape_metrics(TOWN, cell_size_m=100).CA.tolist() == [4, 2, 6]


def test_json_window_and_inputs_are_kept(tmp_path, command):
    path = geotiff(tmp_path / "m.tif", TOWN)
    assert json.loads(command("metrics", path, "--metrics", "np", "--json").out)[0] == {"class": 1, "NP": 2}
    command("window", path, "--metric", "PLAND", "--class", "1,2", "--size", 3, "--out", tmp_path / "w.tif")
    assert read(tmp_path / "w.tif")[0, 0] == 75
    assert "also an input" in command("window", path, "--out", path, code=2).err
