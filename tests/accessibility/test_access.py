import json

import numpy as np
import pytest
import shapely
from builders import at, cells_box, geotiff, layer, raster, town
from hypothesis import given
from hypothesis import strategies as st

from bluegreen import InputError, access
from bluegreen.accessibility.summary import gini

PARK = layer([cells_box(0, 0, 10, 10)])  # one hectare
PEOPLE = layer(at((50, 50), (400, 50), (401, 50), (900, 50)), population=[1, 10, 100, 1000])


def verdicts(result):
    return result.standards.drop_duplicates("criterion").set_index("criterion")["verdict"].tolist()


def test_a_park_serves_those_within_the_distance_of_its_edge():
    result = access(
        PEOPLE, parks=PARK, districts=layer([cells_box(0, 0, 10, 50), cells_box(0, 50, 10, 99)], name=["W", "E"])
    )
    assert result.table[["place", "residents", "served"]].to_numpy().tolist() == [
        ["all", 1111, 11],
        ["W", 111, 11],
        ["E", 1000, 0],
    ]
    assert result.residents["green_m"].tolist() == pytest.approx([0, 300, 301, 800], abs=0.1)
    assert verdicts(result) == ["not met", "not met", *["cannot assess"] * 5]


def test_small_parks_count_only_together_and_overlaps_only_once():
    halves, twice = [cells_box(0, 0, 10, 3), cells_box(0, 3, 10, 6)], [cells_box(0, 0, 10, 3)] * 2
    assert [access(PEOPLE, parks=layer(shapes)).table["served"][0] for shapes in (halves, twice)] == [1, 0]


def test_degrees_give_the_same_answer_as_metres():
    in_degrees = access(PEOPLE.to_crs(4326), parks=PARK.to_crs(3857), distance_m=300.5)
    assert in_degrees.table["served"][0] == 11


def test_streets_make_people_walk_round():
    bend = shapely.LineString(at((100, 50), (100, 500), (300, 500), (300, 50)))
    people = layer(at((300, 50), (100, 250)), population=[1, 10])
    result = access(people, parks=PARK, streets=layer([bend]))
    assert result.table["served"][0] == 10
    assert result.residents["green_m"].tolist() == pytest.approx([1050, 150], abs=12)


def test_a_map_is_a_proxy_and_assesses_canopy(caplog):
    cover = np.ones((10, 100), np.uint8)
    cover[:, :10], cover[:, 60:85] = 2, 3
    result = access(PEOPLE, landcover=raster(cover), groups={"green": [2], "blue": [3], "canopy": [2]})
    assert result.table[["class", "served", "basis"]].to_numpy().tolist() == [
        ["green", 11, "proxy"],
        ["blue", 1110, "map"],
    ]
    assert verdicts(result)[:4] == ["cannot assess"] * 3 + ["not met"] and "proxy" in caplog.text
    lenient = access(
        PEOPLE, landcover=raster(cover), groups={"green": [2], "canopy": [2]}, standards={"canopy_percent": 10}
    )
    assert verdicts(lenient)[3] == "met"


def test_a_polygons_people_are_spread_over_its_dry_land():
    cover = np.ones((100, 100), np.uint8)
    cover[:, 50:] = 3
    result = access(
        layer([cells_box(0, 0, 100, 100)], population=["1,000"]), landcover=raster(cover), groups={"blue": [3]}
    )
    assert result.table[["residents", "served"]].iloc[0].tolist() == pytest.approx([1000, 600])


@given(st.lists(st.tuples(st.integers(0, 900), st.integers(1, 50)), min_size=1, max_size=12))
def test_gini_is_half_the_relative_mean_difference(rows):
    values, weights = np.array(rows, float).T
    differences = np.average(np.abs(values[:, None] - values), weights=np.outer(weights, weights))
    assert gini(values, weights) == pytest.approx(
        differences / 2 / (np.average(values, weights=weights) or 1), abs=1e-9
    )


def test_there_must_be_something_to_reach():
    with pytest.raises(InputError, match="nothing to reach"):
        access(PEOPLE)


@pytest.mark.parametrize(
    ("arguments", "total"),
    [
        ("helsinki/helsinki.gpkg#postal_areas --parks helsinki/helsinki.gpkg#green_areas", 1_146_174),
        ("helsinki/helsinki.gpkg#centre_population_grid --parks helsinki/helsinki.gpkg#green_areas", 71_724),
        (
            "girona/sant_narcis.gpkg#neighbourhoods --parks girona/sant_narcis.gpkg#land_use --select "
            "land_use=Grass,Trees",
            6318,
        ),
        (
            "sao_miguel/gpw_v411_2020_count_2020.tif --map sao_miguel/clc2018_v2020_20u1.tif --group "
            "green=10,23,24,25 --group blue=41,44 --districts sao_miguel/concelhos.gpkg",
            145_603,
        ),
    ],
)
def test_real_places_keep_their_population(data, tmp_path, command, monkeypatch, arguments, total):
    monkeypatch.chdir(data / "design")
    whole = json.loads(command("access", *arguments.split(), "--out", tmp_path, "--json").out)["access"][0]
    assert whole["residents"] == pytest.approx(total, abs=1) and whole["served"] + whole["left_out"] == pytest.approx(
        total, abs=1
    )
    assert 0 < whole["served"] < total and (tmp_path / "left_out.png").exists()


def test_people_are_shared_by_area_with_the_ground_beyond_the_map():
    cover = np.where(np.arange(120) < 60, town(), 0).astype(np.uint8)
    options = {"landcover": raster(cover, nodata=0), "groups": {"green": [2], "residential": [3]}}
    tract, cells = layer([cells_box(0, 0, 120, 1200)], population=[100_000]), raster(np.full((12, 24), 100.0), 100)
    assert access(tract, **options).table["residents"][0] == pytest.approx(5000)
    assert access(cells, **options).table["residents"][0] == pytest.approx(7200)
    quarter = layer([cells_box(0, 0, 120, 300)], name=["west"])
    assert access(tract, parks=PARK, districts=quarter).table["residents"][1] == pytest.approx(25_000, rel=0.01)


def test_nobody_lives_in_a_park_or_in_water():
    tract = layer([cells_box(0, 0, 100, 200)], population=[1000])
    result = access(tract, parks=layer([cells_box(0, 0, 100, 50)]), water=layer([cells_box(0, 150, 100, 200)]))
    assert result.table[["residents", "served"]].to_numpy() == pytest.approx(np.array([[1000, 300]] * 2))


def test_helsinkis_residents_are_not_put_in_its_forests(data):
    path = data / "design" / "helsinki" / "helsinki.gpkg"
    result = access(f"{path}#postal_areas", parks=f"{path}#green_areas")
    assert result.table["served_percent"][0] == pytest.approx(37, abs=1.5)


@pytest.mark.parametrize(
    ("code", "dtype"), [(2**31 - 1, "i4"), (65535, "u2"), (99999, "i4"), (-9999, "f4"), (2**31 - 1, "f4"), (1e20, "f4")]
)
def test_a_stand_in_is_nobody(tmp_path, code, dtype):
    cells = np.full((10, 10), 10, dtype)
    cells[:2] = code
    assert access(geotiff(tmp_path / "p.tif", cells, 100), parks=PARK).table["residents"][0] == pytest.approx(800)
    assert access(PEOPLE.assign(population=[1, 10, 100, code]), parks=PARK).table["residents"][0] == 111


@pytest.mark.parametrize(
    ("streets", "walk_m"),
    [
        ([[(-500, 300), (500, 300)], [(50, 299), (50, 105), (600, 105)]], 230),
        ([[(-500, 300), (48, 300)], [(50, 299), (50, 105), (600, 105)]], 235),
        ([[(-500, 300), (50, 300), (50, 105)], [(85, 280), (85, 600), (1500, 600)]], 220),
        ([[(-500, 300), (500, 300)], [(50, 150), (50, 105), (600, 105)]], None),
    ],
    ids=["a gap", "a gap at a corner", "a long loose path", "a real break"],
)
def test_small_gaps_and_loose_paths_strand_nobody(streets, walk_m):
    lines = layer(shapely.LineString(at(*line)) for line in streets)
    found = access(layer(at((80, 310)), population=[1]), parks=PARK, streets=lines).residents["green_m"][0]
    assert found == pytest.approx(walk_m or np.nan, abs=15, nan_ok=True)


def test_nobody_wades_a_river_to_a_better_street():
    streets = layer(shapely.LineString(at((-2000, y), (2000, y))) for y in (105, 200))
    home, river = layer(at((50, 195)), population=[1]), layer([cells_box(11.5, -200, 18.5, 200)])
    assert access(home, parks=PARK, streets=streets, water=river).table["served"][0] == 0


def test_lawns_between_paths_are_one_park_and_a_count_of_999_is_people(caplog):
    lawns = [cells_box(top, left, top + 4, left + 4) for top in (0, 4.3) for left in (0, 4.3)]
    result = access(
        layer(at((50, 200), (50, 900)), population=[999, 12]), parks=layer([*lawns, cells_box(80, 0, 84, 4)])
    )
    assert result.table["served"][0] == 999 and "1 of the 2 green spaces" in caplog.text
