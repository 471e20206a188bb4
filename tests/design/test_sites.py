from itertools import combinations

import geopandas as gpd
import numpy as np
import pytest
import shapely
from builders import NORTH, WEST, at, cells_box, layer, raster, read
from hypothesis import given, settings
from hypothesis import strategies as st
from rasterio.features import rasterize

from bluegreen import InputError, Study, compare_plans, design_study
from bluegreen.design.objectives import Aims
from bluegreen.design.planning import solve
from bluegreen.design.search import Constraints
from bluegreen.notes import collect_notes

pytestmark = pytest.mark.usefixtures("without_figures")
WATER, GRASS, BUILT, BARE, TREES, ROAD = range(1, 7)
CLASSES = {"blue": 1, "green": [2, 5], "canopy": 5, "built": 3, "bare": 4, "roads": 6}


def keys(cells, cell=10.0, **more):
    cells = np.array(cells, np.uint8)
    cells[-1, :6] = range(1, 7)
    return {"classes": CLASSES, "landcover": {"years": {2024: raster(cells, cell)}}, **more}


def candidates(study):
    return Study(study)._answer(lambda graph: graph.candidates)


def people(rng, side_m, count=150, **fields):
    return layer(at(*rng.uniform(0, side_m, (count, 2))), population=rng.integers(1, 50, count), **fields)


def served_by(lots, parks, homes, least_m2, reach_m):
    spaces = shapely.get_parts(shapely.union_all(shapely.buffer([*lots, *parks], 1e-4)))  # a corner joins too
    counting = shapely.union_all(spaces[shapely.area(spaces) >= least_m2])
    return homes["population"][homes.distance(counting) <= reach_m].sum()


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_assembled_lots_serve_as_many_as_the_best_of_all_choices(seed):
    rng = np.random.default_rng(seed)
    lots = [
        cells_box(top, left + 3 * step, top + 4, left + 3 * step + 3)
        for top, left in ((5, 5), (35, 30))
        for step in range(5)
    ]
    parks = [cells_box(39, 30, 42, 36), cells_box(0, 50, 8, 58)]
    costs = rng.integers(1, 6, len(lots))
    homes = people(rng, 600)
    access = {"population": homes, "parks": layer(parks), "distance_m": 120, "min_area_ha": 0.3}
    budget = int(rng.integers(5, 20))
    plans = Study({"access": access, "design": {"sites": layer(lots, cost=costs), "budget": budget}}).design()
    choices = (
        rows for count in range(11) for rows in combinations(range(10), count) if costs[list(rows)].sum() <= budget
    )
    best = max(served_by([lots[row] for row in rows], parks, homes, 3000, 120) for rows in choices)
    assert plans.summary["green_served"][1] == best and plans.sites["plan"]["cost"].sum() <= budget
    assert served_by(plans.sites["plan"].geometry, parks, homes, 3000, 120) == best


def test_plots_follow_a_slanting_block_and_pass_over_stray_cells():
    block = shapely.affinity.rotate(cells_box(50, 40, 110, 160, 2), 25)
    cells = rasterize([(block, BARE)], (160, 200), BUILT, transform=raster([[0]], 2).grid.transform)
    cells[np.random.default_rng(0).random(cells.shape) < 0.01] = ROAD
    house = shapely.Point(block.centroid).buffer(6, cap_style="square")
    design = {"budget": 1, "min_area_ha": 0.3, "buildings": layer([house]), "kinds": "park"}
    plots = candidates(keys(cells, 2, design=design)).shapes
    assert shapely.area(plots).min() >= 2997 and shapely.union_all(plots).area > 0.85 * block.area
    assert block.buffer(1.5).contains(plots).all() and not shapely.intersects(house, plots).any()
    assert np.median(shapely.area(plots) / shapely.area(shapely.oriented_envelope(plots))) > 0.93
    assert np.median(shapely.get_num_coordinates(plots)) <= 8


def test_streets_part_the_plots_and_parcels_are_taken_only_on_free_land():
    cells = np.full((60, 60), BARE)
    cells[:, 40:] = BUILT
    street = shapely.LineString([(WEST, NORTH - 100), (WEST + 600, NORTH - 400)])
    plots = candidates(keys(cells, design={"budget": 1, "streets": layer([street])})).shapes
    assert len(plots) and shapely.distance(street, plots).min() == pytest.approx(4, abs=0.01)
    parcels = layer([cells_box(0, left, 10, left + 10) for left in (5, 35, 45)], name=list("abc"))
    assert set(candidates(keys(cells, design={"budget": 1, "parcels": parcels})).layer["name"]) == {"a"}


def test_a_greenway_joins_two_woods_along_the_river_and_round_the_houses():
    cells = np.full((100, 200), BARE)
    cells[30:60, :20] = cells[30:60, 180:] = TREES
    cells[66:69] = WATER
    cells[:56, 90:110] = BUILT
    design = {"budget": 1e8, "objective": "connectivity", "kinds": "greenway", "link_m": 100}
    plans = Study(keys(cells, 5, design=design)).design()
    (greenway,) = plans.sites["plan"].geometry
    assert greenway.intersects(cells_box(30, 0, 60, 20, 5)) and greenway.intersects(cells_box(30, 180, 60, 200, 5))
    river, houses = cells_box(66, 0, 69, 200, 5), cells_box(0, 90, 56, 110, 5)
    assert greenway.intersection(houses | river).area < 1e-6
    assert greenway.intersection(river.buffer(40)).area > 0.7 * greenway.area
    assert plans.summary["connected_ha"][1] > 0.9 * (3 + greenway.area / 1e4)


def test_street_trees_stand_at_the_kerb_and_are_no_park():
    cells = np.full((100, 240), BARE)
    cells[44:56] = ROAD
    cells[30:44, 100:160] = BUILT
    street = layer([shapely.LineString(at((0, 50), (240, 50)))])
    access = {"population": people(np.random.default_rng(0), 100), "parks": layer([cells_box(900, 0, 990, 90)])}
    design = {"budget": 1e6, "objective": "heat", "kinds": "street trees", "streets": street}
    plans = Study(keys(cells, 1, design=design, access=access)).design()
    rows = plans.sites["plan"].union_all()
    assert rows.intersection(cells_box(31, 101, 43, 159, 1)).area == 0 and street.distance(rows)[0] >= 2.9
    assert rows.area == pytest.approx(6 * (240 + 180), rel=0.12)
    assert plans.bill.query("plan == 'plan' and item == 'tree'")["quantity"].sum() == pytest.approx(420 / 8, rel=0.15)
    assert plans.summary["heat_change_c"][1] < 0 == plans.summary["green_newly_served"][1]
    with pytest.raises(InputError, match="centre lines"):
        Study(keys(cells, 1, design={**design, "streets": None})).design()


def test_a_rain_garden_goes_where_water_collects():
    cells = np.full((60, 60), ROAD)
    cells[5:15, 5:15] = cells[40:50, 35:45] = GRASS
    rows, columns = np.indices(cells.shape)
    terrain = raster(np.hypot(rows - 45, columns - 40).astype(np.float32) / 5, 2)
    design = {"budget": 30_000, "objective": "ponding", "kinds": "rain_garden"}
    plans = Study(keys(cells, 2, design=design, services={"terrain": terrain})).design()
    (garden,) = plans.sites["plan"].geometry
    assert cells_box(40, 35, 50, 45, 2).buffer(0.1).contains(garden)
    assert plans.summary["ponded_change_m3"][1] == pytest.approx(-0.3 * garden.area, rel=0.2)


def test_a_pond_takes_a_lawn_and_a_plan_on_roofs_says_so(tmp_path):
    cells = np.full((60, 60), BUILT)
    cells[:10, :10] = GRASS
    homes = layer(at((150, 50), (550, 550)), population=[7, 1])
    drawn = layer([cells_box(0, 0, 10, 8), cells_box(50, 50, 58, 58)], kind=["pond", "park"])
    with collect_notes() as notes:
        plans = compare_plans(keys(cells, access={"population": homes}), {"mine": drawn}, tmp_path)
    assert (read(tmp_path / "mine_map.tif")[:10, :8] == WATER).all()
    assert plans.summary["green_newly_served"][1] == 1 - 7
    assert plans.ground[["site", "role", "area_ha"]].round(6).to_numpy().tolist() == [
        [1, "plants", 0.8],
        [2, "built", 0.64],
    ]
    assert any("replaces 3 (6,400 m²)" in str(note) for note in notes)


def test_lots_smaller_than_a_cell_count_by_their_area(tmp_path):
    # Each holds a cell's centre, and a ninth of its ground.
    lots = layer(
        [cells_box(10 + 6 * row, 10 + 6 * column, 11 + 6 * row, 11 + 6 * column) for row, column in np.ndindex(6, 6)]
    )
    compare_plans(keys(np.full((20, 20), BUILT), 30), {"lots": lots.assign(kind="woodland")}, tmp_path)
    assert (read(tmp_path / "lots_map.tif")[:-1] == TREES).sum() == 4


def test_connectivity_counts_only_what_the_boundary_holds():
    cells = np.full((60, 60), BARE)
    cells[:20, 20:] = TREES
    study = Study(keys(cells, boundary=layer([cells_box(0, 0, 60, 30)])))
    summary = study.compare({"beyond": layer([cells_box(20, 35, 40, 55)])}).summary
    assert summary["connected_ha"].tolist() == pytest.approx([2, 2])


def test_one_park_gets_sites_of_its_own_scale_with_no_residents(tmp_path):
    cells = np.full((120, 120), GRASS)
    cells[20:50, 20:60] = BARE
    plans = design_study(keys(cells, 1), 80_000, tmp_path)
    assert 0.04 <= plans.sites["plan"]["area_ha"].sum() <= 0.12 and plans.summary["lqci"].diff()[1] > 0


def test_philadelphias_lots_serve_more_once_they_are_assembled(data):
    city = str(data / "cities/philadelphia/philadelphia.gpkg")
    access = {"population": f"{city}#tracts", "parks": f"{city}#parks"}
    design = {"sites": f"{city}#vacant_lots", "budget": 5e6, "unit_costs": {"park": 100}, "alternatives": 0}
    study = Study({"access": access, "design": design})
    plans = study.design()
    sites = plans.schedule
    assert sites["green_newly_served"].sum() == pytest.approx(plans.summary["green_newly_served"][1], rel=1e-3)
    singles = study._answer(best_of_single_lots)
    assert plans.summary["green_newly_served"][1] > 1.1 * singles and len(plans.sites["plan"]) == sites["lots"].sum()


def best_of_single_lots(graph):
    sites = graph.designer.estimated(graph.candidates)
    sites = sites.only(np.array([len(own) == 1 for own in sites.members]))
    return solve(Aims(graph.city, sites).single("access"), Constraints.of(sites.costs, 5e6), 30, 0).bound


def test_a_pond_that_is_drawn_in_a_park_keeps_its_ground(tmp_path):
    drawn = layer([cells_box(10, 10, 15, 15), cells_box(5, 5, 25, 25)], kind=["pond", "park"])
    plans = compare_plans(keys(np.full((40, 40), BARE)), {"mine": drawn}, tmp_path)
    assert (read(tmp_path / "mine_map.tif")[10:15, 10:15] == WATER).all()
    assert plans.layouts["mine"].area.sum() == pytest.approx(40_000)


def test_the_pieces_of_a_site_count_only_as_the_roads_leave_them():
    cells = np.full((60, 60), BARE)
    cells[:, 25] = ROAD
    sides = shapely.MultiPolygon([cells_box(10, 20, 16, 25), cells_box(10, 26, 16, 31)])
    access = {"population": layer(at((250, 250)), population=[9])}
    plans = Study(keys(cells, access=access, design={"sites": layer([sides], cost=[1]), "budget": 1})).design()
    assert plans.summary["sites"][1] == 0


def test_a_rain_garden_on_a_bank_catches_no_more_than_it_holds():
    cells = np.full((40, 40), ROAD)
    cells[:, 36:] = WATER
    terrain = raster(np.float32(40 - np.indices(cells.shape)[1]) / 10)
    study = Study(keys(cells, services={"terrain": terrain}))
    plans = study.compare(layer([cells_box(10, 35, 20, 36)], kind=["rain garden"]))
    assert 200 < plans.summary["caught_change_m3"][1] <= 0.3 * 1000


def test_street_trees_do_not_make_a_road_soak_up_rain():
    strip = layer([cells_box(10, 0, 16, 100, 1)])
    plans = Study(keys(np.full((40, 100), ROAD), 1)).compare(
        {kind: strip.assign(kind=kind) for kind in ("street_trees", "woodland")}
    )
    _, under_trees, unsealed = plans.summary["runoff_change_m3"]
    assert unsealed < 0 and under_trees == pytest.approx(0.15 * unsealed, rel=0.05)


def test_odd_fields_and_terrain_that_misses_a_site_do_no_harm(tmp_path):
    sites = layer([cells_box(40, 40, 50, 50)], geom=["x"], site=["Mill Lane"])
    design = {"sites": sites, "terrain": raster(np.ones((10, 10), np.float32))}
    design_study(keys(np.full((60, 60), BARE), design=design), 1e7, tmp_path)
    assert gpd.read_file(tmp_path / "plan.gpkg").loc[0, ["geom_given", "site", "layout_site"]].tolist() == [
        "x",
        "Mill Lane",
        1,
    ]
