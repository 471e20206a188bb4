import numpy as np
import pandas as pd
import pytest
from builders import at, cells_box, layer, raster, read, town
from scipy.ndimage import gaussian_filter

from bluegreen import InputError, Study, heat, runoff
from bluegreen.design.objectives import Aims
from bluegreen.design.outcomes import with_sites
from bluegreen.design.search import NOTHING
from bluegreen.measures.catalogue import measure_named

pytestmark = pytest.mark.usefixtures("without_figures")
GROUPS = {"blue": [1], "green": [2, 5], "canopy": [5], "built": [3], "bare": [4]}


def cells(seed=0):
    found = town(160, seed)
    return np.where((found == 2) & (np.arange(160) > 100), 5, found).astype(np.uint8)


def people():
    rng = np.random.default_rng(0)
    return layer(at(*rng.uniform(0, 1600, (300, 2))), population=rng.integers(50, 300, 300), income=rng.random(300))


def lots():
    corners = np.random.default_rng(1).integers(0, 150, (9, 2))
    return layer(
        [cells_box(top, left, top + 9, left + 9) for top, left in corners], kind=["park", "woodland", "pond"] * 3
    )


def study(**keys):
    return Study({"classes": GROUPS, "landcover": {"years": {2024: raster(cells())}}, **keys})


def test_a_study_says_what_the_commands_say(tmp_path):
    districts = layer([cells_box(0, 0, 70, 160), cells_box(70, 0, 160, 160)], name=["N", "S"])
    heights = raster(20 * gaussian_filter(np.random.default_rng(0).normal(size=(160, 160)), 4))
    services = {"soil": "c", "rain_mm": 70, "design_rain_mm": 25, "terrain": heights}
    access = {"population": people(), "by": "income"}
    result = study(place="all", districts=districts, services=services, access=access).report(tmp_path)
    alone = runoff(raster(cells()), groups=GROUPS, districts=districts, **services)
    pd.testing.assert_frame_equal(result.tables["runoff"], alone.table)
    warm = heat(raster(cells()), groups=GROUPS, districts=districts, population=people())
    pd.testing.assert_frame_equal(result.tables["heat"], warm.table)
    assert (read(tmp_path / "services" / "heat_c.tif") == warm.raster.read().values[0]).all()
    said = " ".join(result.findings)
    for words in ("uncalibrated estimate", "group C", "15 cm deep", "25 mm takes", "of carbon", "lowest fifth"):
        assert words in said
    assert "Gini" not in result.report.read_text("utf-8") and "gini" in result.tables["access"]


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("heat_at_homes", {}),
        ("heat_at_homes", {"access": {"population": people()}}),
        ("surface_heat", {}),
        ("runoff_m3", {"services": {"soil": raster(town(160, 3))}}),
        ("retained_percent", {}),
        ("carbon_t", {}),
        ("supply_percent", {"access": {"population": people()}}),
        ("supply_percent", {"access": {"population": people(), "parks": layer([cells_box(60, 60, 90, 80)])}}),
    ],
)
def test_a_sites_fast_gain_agrees_with_a_fresh_run(name, keys):
    design = {"sites": lots(), "budget": 1e9}
    own = study(boundary=layer([cells_box(5, 0, 160, 130)]), design=design, **keys)
    measure = measure_named(name)

    def gains(graph):
        city = graph.city
        sites = graph.candidates
        layouts = graph.designer.plan(sites).layouts
        start, fast = Aims(city, sites, layouts=layouts).single(name).scores(NOTHING, np.arange(len(sites)))
        changed = (with_sites(city, sites.only([site]), [layout]) for site, layout in enumerate(layouts))
        fresh = [measure.value(each, city.place) for each in changed]
        return fast - start, np.array(fresh) - measure.value(city, city.place)

    fast, fresh = own._answer(gains)
    fresh = fresh if measure.direction == "more" else -fresh
    if name == "supply_percent":
        fresh = fresh.clip(0)  # the search does not see the green that a pond takes
    assert fresh.max() > 0 and fast == pytest.approx(fresh, rel=0.05, abs=1e-3 * fresh.max())


def test_a_plan_for_heat_cools_homes_more_than_one_for_access():
    design = {"sites": lots().drop(columns="kind"), "budget": 5e5, "kinds": "woodland", "alternatives": 0}
    own = study(access={"population": people()}, design=design)
    for_heat, for_access = (
        own.changed(design={"objective": aim}).design().summary["heat_change_c"][1] for aim in ("heat", "access")
    )
    assert for_heat < for_access <= 0


def test_paving_costs_points_by_heat_and_runoff():
    paved = np.where(cells() == 2, 3, cells()).astype(np.uint8)
    years = {2020: raster(cells()), 2024: raster(paved)}
    values = study(landcover={"years": years}, index={"measures": ["heat_at_homes", "runoff_percent"]}).index()
    assert (values.values.diff().iloc[1][["heat_at_homes", "runoff_percent"]] > 0).all()
    assert (np.diff(values.scores[-2:]) < 0).all()


def test_an_unknown_class_costs_only_its_section_unless_a_service_is_asked_for(tmp_path):
    own = study(classes={"blue": [1], "green": [2, 5], "built": [3]})
    assert "List 4 under [classes]" in own.report(tmp_path).report.read_text("utf-8")
    for keys in ({"services": {"rain_mm": 30}}, {"index": {"measures": "surface_heat"}}):
        with pytest.raises(InputError, match=r"\[classes\]"):
            own.changed(**keys).report(tmp_path / "other")


def test_the_demos_network_finds_what_its_thermal_scene_was_made_of(demo):
    tables = demo.tables
    assert tables["heat_importance"]["input"].iloc[0] == "sealed (%)"
    scores = tables["validation_heat"].set_index("model")
    assert scores["scheme"].iloc[0] == "place-kfold" and scores["rmse"]["ga-bp"] < 0.4 * scores["rmse"]["mean"]
    assert {"cool_islands", "capture", "ponds", "carbon", "subgroups"} <= tables.keys()


def test_terrain_is_needed_only_inside_the_boundary():
    heights = raster(np.hypot(*(np.indices((80, 80)) - 40)) / 10 + 5)
    paved = {"years": {2024: raster(np.where(cells() == 1, 3, cells()).astype(np.uint8))}}
    classes = GROUPS | {"blue": []}
    found = study(
        boundary=layer([cells_box(5, 5, 75, 75)]), landcover=paved, classes=classes, services={"terrain": heights}
    ).services()
    balance = found.balance.iloc[0]
    assert found.runoff["ponded_m3"][0] > 0 and 2 * balance["rain_m3"] == pytest.approx(balance.sum())
