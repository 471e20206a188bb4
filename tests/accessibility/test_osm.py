import gzip
import json

import numpy as np
import pytest
from builders import at, cells_box, geotiff, layer
from open_town import elements, ring

from bluegreen import InputError, access
from bluegreen.geo.osm import read_osm
from bluegreen.opendata import overpass

STREET = {"highway": "residential"}
PARK = ({"leisure": "park"}, ring(1000, -100, 1200, 100))


def osm_file(folder, ways):
    (folder / "answer").write_bytes(gzip.compress(json.dumps(elements(ways)["elements"]).encode()))
    overpass._write([folder / "answer"], folder / "town.osm")
    return folder / "town.osm"


def walk_m(folder, ways, home=(0, 0)):
    found = access(layer(at(home), population=[1]), osm=osm_file(folder, [*ways, PARK]), distance_m=1500)
    assert found.points["green_served"][0] == (found.points["green_m"][0] <= 1500)
    return found.points["green_m"][0]


@pytest.mark.parametrize(
    ("tags", "is_open"),
    [
        (STREET, True),
        ({"highway": "motorway"}, False),
        ({"highway": "service", "access": "private"}, False),
        ({"highway": "service", "access": "private", "foot": "yes"}, True),
        ({"highway": "trunk", "foot": "no"}, False),
    ],
)
def test_a_closed_way_sends_walkers_round(tmp_path, tags, is_open):
    detour = (STREET, [(0, 0), (0, 400), (900, 400), (900, 0), (1100, 0)])
    assert walk_m(tmp_path, [(tags, [(0, 0), (900, 0)]), detour]) == pytest.approx(1000 if is_open else 1800, abs=1)


def test_a_bridge_does_not_join_the_street_under_it(tmp_path):
    under = [(500, -300), (500, 300), (500, 400)]
    own = [(STREET, [(0, 0), (0, 400), (500, 400)]), (STREET, [(500, -300), (1100, -300), (1100, 0)])]
    bridge = (STREET | {"bridge": "yes"}, [(0, 0), (700, 0)])
    assert walk_m(tmp_path, [*own, (STREET, under), bridge]) == pytest.approx(400 + 500 + 700 + 600 + 200, abs=1)
    joined = [(STREET, [(500, -300), (500, 0), (500, 400)]), (STREET, [(0, 0), (500, 0), (700, 0)])]
    assert walk_m(tmp_path, [*own, *joined]) == pytest.approx(500 + 300 + 600 + 200, abs=1)


def test_a_park_is_entered_by_its_paths_if_any_lead_in_and_else_from_the_street(tmp_path):
    past = (STREET, [(0, 0), (980, 0), (980, 120), (1220, 120), (1220, 0)])
    loose = ({"highway": "footway"}, [(1050, 0), (1080, 0)])
    assert walk_m(tmp_path, [past, loose]) == pytest.approx(1000, abs=1)
    gate = ({"highway": "footway"}, [(1220, 0), (1150, 0)])
    assert walk_m(tmp_path, [past, gate]) == pytest.approx(980 + 120 + 240 + 120 + 20, abs=1)
    assert walk_m(tmp_path, [past, gate], home=(980, 0)) == pytest.approx(500, abs=1)


def test_private_gardens_and_hidden_water_are_left_out(tmp_path):
    kinds = [
        {"leisure": "garden", "name": "public"},
        {"leisure": "garden", "access": "private"},
        {"leisure": "garden", "garden:type": "residential"},
        {"leisure": "swimming_pool"},
        {"natural": "water", "name": "lake"},
        {"natural": "water", "water": "wastewater"},
    ]
    found = read_osm(osm_file(tmp_path, [(tags, ring(n * 200, 0, n * 200 + 99, 99)) for n, tags in enumerate(kinds)]))
    assert (found.parks["name"].tolist(), found.water["name"].tolist()) == (["public"], ["lake"])
    (tmp_path / "page.osm.pbf").write_text("<html>Not found</html>")
    with pytest.raises(InputError, match="cannot be read as OpenStreetMap"):
        read_osm(tmp_path / "page.osm.pbf")


def test_las_palmas_from_its_real_extract(data):
    path = data / "cities" / "las_palmas" / "las_palmas.osm.pbf"
    osm = read_osm(path)
    assert 12_000 < len(osm.streets) < 13_700 and "Parque Doramas" in set(osm.parks["name"])
    people = layer(osm.streets.geometry[::20].representative_point(), 4326).assign(population=1)
    along = access(people, osm=path).points["green_m"]
    straight = access(people, parks=osm.parks).points["green_m"]
    assert along.notna().mean() > 0.99 and (along >= straight - 2)[along.notna()].all()
    assert 1.15 < (along / straight)[straight > 100].median() < 1.7


def test_a_grid_of_densities_holds_as_many_people_as_its_counts(tmp_path):
    parks = layer([cells_box(0, 0, 10, 10)])
    path = geotiff(tmp_path / "pop_density.tif", np.full((4, 4), 5000, np.float32), cell=200)
    assert access(path, parks=parks, per="km2").table["residents"][0] == pytest.approx(16 * 200)
    assert access(path, parks=parks, per="cell").table["residents"][0] == pytest.approx(16 * 5000)
    with pytest.raises(InputError, match="may hold densities"):
        access(path, parks=parks)


def test_what_an_editor_has_deleted_is_never_read_as_standing(tmp_path):
    path = osm_file(tmp_path, [PARK])
    path.write_text(path.read_text().replace("<way ", "<way action='delete' "))
    with pytest.raises(InputError, match="deleted in JOSM"):
        read_osm(path)


@pytest.mark.parametrize(
    "water",
    [({"natural": "water"}, ring(-500, 30, 1500, 90)), ({"natural": "coastline"}, [(-500, 30), (1500, 30)])],
    ids=["river", "sea"],
)
def test_water_is_reached_at_its_bank_and_not_only_at_a_bridge(tmp_path, water):
    street = (STREET, [(0, -200), (0, 0), (800, 0), (800, 40), (800, 200)])
    found = access(layer(at((0, -200)), population=[1]), osm=osm_file(tmp_path, [street, water, PARK]))
    assert found.points["blue_m"][0] == pytest.approx(230, abs=1)
