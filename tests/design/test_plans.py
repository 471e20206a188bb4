import json
from itertools import combinations, product

import ezdxf
import geopandas as gpd
import numpy as np
import pytest
import shapely
import trimesh
from builders import NORTH, WEST, at, cells_box, geotiff, layer, read

from bluegreen import Study, compare_plans, design_study, export_map, run_study

pytestmark = pytest.mark.usefixtures("without_figures")
COLUMNS = {
    "access": "green_served",
    "water": "blue_served",
    "equity": "worst_percent",
    "connectivity": "connected_ha",
    "lqci": "lqci",
}


def town(folder, design="", parks=False, cover=None):
    """1.5 km of open land, with some woods and scraps of green, a lake, and seven parcels."""
    rng = np.random.default_rng(2)
    if cover is None:
        cover = np.where(rng.random((150, 150)) < 0.03, 2, 3).astype(np.uint8)
        cover[5:25, 5:30] = cover[110:135, 115:140] = cover[70:76, 20:26] = 2
        cover[130:140, 10:30] = 1
    geotiff(folder / "map.tif", cover)
    corners = [(30, 40), (55, 60), (55, 70), (85, 95), (20, 110), (115, 50), (76, 20)]
    parcels = [cells_box(top, left, top + rng.integers(6, 12), left + 10) for top, left in corners]
    layer(parcels, name=list("abcdefg"), cost=rng.integers(2, 6, 7) * 1000).to_crs(4326).to_file(
        folder / "parcels.gpkg"
    )
    layer(
        shapely.points(rng.random((400, 2)) * (1500, -1500) + (WEST, NORTH)), population=rng.integers(1, 99, 400)
    ).to_file(folder / "people.gpkg")
    layer([cells_box(0, 0, 75, 150), cells_box(75, 0, 150, 150)], name=["N", "S"]).to_file(folder / "districts.gpkg")
    layer([cells_box(5, 5, 25, 30), cells_box(70, 20, 76, 26)]).to_file(folder / "parks.gpkg")
    text = 'districts = "districts.gpkg"\n[classes]\nblue = 1\ngreen = 2\n[landcover.years]\n2024 = "map.tif"\n'
    text += '[access]\npopulation = "people.gpkg"\n' + 'parks = "parks.gpkg"\n' * parks
    (folder / "s.toml").write_text(f"{text}[design]\nalternatives = 1\n{design}")
    return folder / "s.toml"


@pytest.mark.parametrize(("objective", "parks"), [("access", True), *((name, False) for name in COLUMNS)])
def test_the_plan_is_the_best_of_all_that_the_budget_allows(tmp_path, objective, parks):
    study = town(tmp_path, f'sites = "parcels.gpkg"\nkinds = "{"pond" if objective == "water" else "park"}"', parks)
    parcels, column = gpd.read_file(tmp_path / "parcels.gpkg"), COLUMNS[objective]
    choices = (parcels.iloc[list(rows)] for count in (2, 3, 4) for rows in combinations(range(7), count))
    drawn = {"".join(each["name"]): each for each in choices if 6000 < each["cost"].sum() <= 9000}
    summary = design_study(study, 9000, tmp_path / "out", objective=objective, drawn=drawn).summary.set_index("plan")
    gains = summary[column] - summary[column]["today"]
    assert gains["plan"] >= (0.98 if objective in ("connectivity", "lqci") else 1 - 1e-9) * gains.max() > 0
    assert gains["plan"] > gains[list(drawn)].median()
    assert np.isnan(summary["gap_percent"]["plan"]) == (objective in ("connectivity", "lqci"))
    plan = gpd.read_file(tmp_path / "out" / "plan.gpkg")
    assert (
        plan["cost"].sum() == summary["cost"]["plan"] <= 9000
        and set(plan["name"]) <= set("abcdefg")
        and plan.crs == parcels.crs
    )


def test_generated_sites_keep_the_rules_and_gain_what_a_fresh_run_finds(tmp_path):
    barred = cells_box(40, 30, 100, 110)
    layer([barred]).to_file(tmp_path / "barred.gpkg")
    cover = np.full((150, 150), 3, np.uint8)
    cover[5:25, 5:30], cover[130:140, 10:30], cover[::30] = 2, 1, 4
    study = town(
        tmp_path, 'eligible = 3\nexclusions = "barred.gpkg"\nobjective = { access = 2, lqci = 1 }', cover=cover
    )
    result = design_study(study, 2e6, tmp_path / "out", export=True)
    plan, claimed = result.sites["plan"], result.summary.iloc[1]
    assert len(plan) > 1 and plan["cost"].sum() <= 2e6 and (plan.area >= 5000).all()
    assert plan.intersection(barred).area.max() < 1e-6 and plan.union_all().area == pytest.approx(plan.area.sum())
    assert (4 * np.pi * plan.area / plan.length**2).min() > 0.6
    assert not set(result.sites["alternative 1"].geometry.to_wkb()) >= set(plan.geometry.to_wkb())
    assert result.tables["budget_curve"]["gain"].is_monotonic_increasing
    changed = read(tmp_path / "out" / "plan_map.tif")
    assert set(cover[changed != cover]) == {3}
    fresh = run_study(town(tmp_path, cover=changed), tmp_path / "fresh")
    assert (claimed["lqci"], claimed["green_served"]) == pytest.approx(
        (fresh.quality["lqci"][0], fresh.tables["access"]["served"][0])
    )
    outlines = ezdxf.readfile(tmp_path / "out" / "plan.dxf").modelspace().query('*[layer ? "park|woodland|pond"]')
    assert len(outlines) == claimed["sites"]


@pytest.mark.parametrize(
    ("design", "answer"),
    [('sites = "parcels.gpkg"', "The cheapest costs 2,000"), ("eligible = 3\nmin_area_ha = 900", "No eligible land")],
)
def test_an_impossible_brief_gets_a_plain_answer(tmp_path, command, design, answer):
    said = command("design", town(tmp_path, design), "--budget", 100, "--out", tmp_path / "out")
    assert answer in said.err and gpd.read_file(tmp_path / "out" / "plan.gpkg").empty


def test_a_drawn_plan_is_scored_against_the_stored_baseline_with_the_yearbook_held(tmp_path, command):
    study = town(
        tmp_path, 'unit_costs.pond = 150\n[index]\nnormalise = "minmax"\nless = "smoke"\n[[tables]]\nfile = "t.csv"'
    )
    (tmp_path / "t.csv").write_text("place,year,smoke\nBlue-green study,2024,5\nN,2024,4\nS,2024,6\n")
    graded = run_study(study, tmp_path / "out")
    layer([cells_box(40, 40, 60, 60)], kind=["水体"]).to_file(tmp_path / "lake.gpkg")
    said = command("compare", study, tmp_path / "lake.gpkg", "--out", tmp_path / "out", "--json")
    today, lake = json.loads(said.out)
    assert today["lqci"] == pytest.approx(graded.quality["lqci"][0]) and lake["lqci"] > today["lqci"]
    assert (lake["plan"], lake["pond_ha"], lake["cost"]) == (
        "lake",
        4,
        6e6,
    ) and "smoke, so they are held fixed" in said.err
    assert graded.report.exists()


def test_parcels_and_parks_need_no_map(tmp_path):
    with_map = design_study(town(tmp_path, 'sites = "parcels.gpkg"', parks=True), 9000, tmp_path / "a")
    (tmp_path / "t.toml").write_text(
        '[access]\npopulation = "people.gpkg"\nparks = "parks.gpkg"\n[design]\nsites = "parcels.gpkg"\n'
    )
    assert (
        design_study(tmp_path / "t.toml", 9000, tmp_path / "b")
        .sites["plan"]["name"]
        .equals(with_map.sites["plan"]["name"])
    )
    assert (
        compare_plans(tmp_path / "t.toml", [tmp_path / "a" / "plan.gpkg"], tmp_path / "b").summary["green_served"][1]
        == with_map.summary["green_served"][1]
    )


def test_a_scene_has_its_terrain_water_trees_and_buildings_in_place(tmp_path):
    town(tmp_path)
    geotiff(tmp_path / "dem.tif", np.tile(np.linspace(200, 250, 150, dtype=np.float32), (150, 1)))
    houses = layer([cells_box(0, 140, 10, 150)], floors=[4])
    export_map(
        tmp_path / "map.tif",
        tmp_path,
        groups={"blue": [1], "green": [2], "canopy": [2]},
        terrain=tmp_path / "dem.tif",
        buildings=houses,
    )
    parts = trimesh.load(tmp_path / "scene.glb").geometry
    assert set(parts) == {"terrain", "water", "trees", "buildings"}
    assert parts["terrain"].extents == pytest.approx([1500, 50, 1500], abs=1)
    assert parts["buildings"].bounds.ravel() == pytest.approx([650, 47, -750, 750, 62, -650], abs=1)


@pytest.mark.parametrize("seed", range(3))
def test_with_a_locked_site_the_plan_is_the_best_of_those_that_hold_it(seed):
    rng = np.random.default_rng(seed)
    corners = [(top, left) for top in (0, 30, 60) for left in (0, 30, 60)]
    lots = layer([cells_box(top, left, top + 8, left + 8) for top, left in corners], cost=rng.integers(2, 9, 9))
    people = layer(at(*rng.uniform(0, 700, (80, 2))), population=rng.integers(1, 50, 80))
    access = {"population": people, "parks": layer([cells_box(200, 200, 210, 210)]), "distance_m": 200}
    plans = Study({"access": access, "design": {"sites": lots, "locked": lots[:1], "budget": 16}}).design()
    is_near = np.array([people.distance(lot) <= 200 for lot in lots.geometry])
    subsets = np.array([(1, *others) for others in product((0, 1), repeat=8)])
    best = ((subsets[subsets @ lots["cost"] <= 16] @ is_near > 0) @ people["population"]).max()
    assert plans.summary["green_newly_served"][1] == best and plans.summary["cost"].max() <= 16
    assert all(sites.geom_equals(lots.geometry[0]).sum() == 1 for sites in plans.sites.values())
    assert plans.budget_curve.set_index("budget")["cost"][16] == plans.summary["cost"][1]
