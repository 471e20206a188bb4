import json

import numpy as np
import pytest
import shapely
from builders import NORTH, WEST, cells_box, layer, raster
from hypothesis import given
from hypothesis import strategies as st

from bluegreen import InputError, access
from bluegreen.quality.access import gini


def at(*places):
    return [shapely.Point(WEST + x, NORTH - y) for x, y in places]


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
