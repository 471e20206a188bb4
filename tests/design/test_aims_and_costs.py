import numpy as np
import pytest
from builders import at, cells_box, layer, raster, town
from hypothesis import given, settings
from hypothesis import strategies as st

from bluegreen import InputError, Study
from bluegreen.design.kinds import KINDS
from bluegreen.notes import collect_notes

CLASSES = {"blue": 1, "green": 2, "built": 3, "bare": 4}
FAR_PARK = layer([cells_box(900, 0, 910, 10)])


def three_wards(**design):
    """West has nobody near a lot. The middle has one lot for half of its people, and the east two for a third each."""
    xs = [100, 1100, 1900, 2100, 2500, 2900]
    homes = layer(at(*((x, 100) for x in xs)), population=[10, 10, 10, 90, 90, 90], old=[0, 9, 0, 1, 2, 0])
    wards = layer([cells_box(0, left, 20, left + 100) for left in (0, 100, 200)], name=["West", "Middle", "East"])
    lots = layer([cells_box(11, x / 10, 19, x / 10 + 8) for x in (1100, 2100, 2500)], cost=[1, 1, 1], name=list("abc"))
    access = {"population": homes, "parks": FAR_PARK, "distance_m": 50, "counts": "old"}
    return Study({"districts": wards, "access": access, "design": {"sites": lots, "alternatives": 0, **design}})


def test_equity_goes_on_to_the_next_worst_district():
    with collect_notes() as notes:
        plans = three_wards(objective="equity", budget=2).design()
    shares = plans.places.query("plan == 'plan'").set_index("place")["green_percent"]
    assert shares[["West", "Middle", "East"]].tolist() == pytest.approx([0, 50, 100 / 3])
    assert any("No site can do more for" in str(note) and "West" in str(note) for note in notes)


def test_a_plan_for_a_group_serves_that_group():
    assert three_wards(objective="access", budget=1).design().summary["green_newly_served"][1] == 90
    plans = three_wards(objective="access for old", budget=1).design()
    assert plans.sites["plan"]["name"].tolist() == ["a"] and plans.summary["green_newly_served for old"][1] == 9
    with pytest.raises(InputError, match="old"):
        three_wards(objective="access for young", budget=1).design()


def test_the_front_has_the_plans_that_no_other_beats_and_the_best_site_is_built_first():
    plans = three_wards(objective={"access": 1, "access for old": 1}, budget=2).design()
    found = plans.front[["green_served", "green_served for old"]].round(6).to_numpy().tolist()
    assert sorted(found) == [[100, 11], [180, 3]]
    order = three_wards(budget=3).design().schedule
    assert order["green_newly_served"].tolist() == [90, 90, 10] and order["cost_so_far"].tolist() == [1, 2, 3]


def test_an_objective_that_cannot_be_improved_says_so():
    with collect_notes() as notes:
        three_wards(budget=9).changed(access={"min_area_ha": 1}).design()
    assert any("would improve the objective 'access'" in str(note) for note in notes)


def on_a_map(seed=0, **design):
    rng = np.random.default_rng(seed)
    cells = town(90, seed)
    cells[10:40, 10:80] = 4
    cells[-1, :4] = 1, 2, 3, 4
    access = {
        "population": layer(at(*rng.uniform(0, 900, (200, 2))), population=rng.integers(1, 99, 200)),
        "distance_m": 120,
    }
    return Study(
        {"classes": CLASSES, "landcover": {"years": {2024: raster(cells)}}, "access": access, "design": design}
    )


def test_a_cost_is_that_of_the_quantities_unless_a_price_is_given():
    site = layer([cells_box(12, 12, 22, 24)])
    study = on_a_map(rates={"land": 7, "path": 200}, upkeep={"lawn": 3}, currency="CNY")
    plans = study.compare({"itemised": site, "priced": site.assign(cost=5)})
    bill = plans.bill.query("plan == 'itemised'").set_index("item")
    areas = plans.layouts["itemised"].groupby("element")["area_m2"].sum()
    assert bill["quantity"][areas.index].tolist() == pytest.approx(areas.tolist(), abs=0.06)
    assert bill["cost"][["land", "path"]].tolist() == pytest.approx([7 * 12_000, 200 * areas["path"]], rel=1e-4)
    assert bill["upkeep"]["lawn"] == pytest.approx(3 * areas["lawn"], rel=1e-4) and "unsealing" not in bill.index
    assert plans.summary["cost"].tolist() == pytest.approx([0, bill["cost"].sum(), 5])
    assert plans.currency == "CNY" and "lawn" in plans.placeholders and "land" not in plans.placeholders
    assert on_a_map(unit_costs={"park": 10}).compare(site).summary["cost"][1] == 120_000


@settings(max_examples=5)
@given(st.integers(0, 10**6), st.sampled_from(["access", "heat", "runoff", "water"]))
def test_a_plan_keeps_its_budget_and_scores_the_same_when_it_is_handed_back(seed, objective):
    budget = np.random.default_rng(seed).uniform(9e5, 3e6)
    study = on_a_map(seed, budget=budget, objective=objective, alternatives=0)
    plans = study.design()
    assert (
        0 < plans.summary["cost"][1] == pytest.approx(plans.bill["cost"].sum()) and plans.summary["cost"][1] <= budget
    )
    assert plans.layouts["plan"].area.sum() == pytest.approx(plans.sites["plan"].union_all().area, rel=1e-5)
    again = study.compare(plans.sites["plan"]).summary
    columns = ["sites", "cost", "lqci", "green_served", "blue_served", "heat_at_homes", "runoff_m3"]
    assert again.loc[1, columns].tolist() == pytest.approx(plans.summary.loc[1, columns].tolist())


@pytest.mark.parametrize("kind", KINDS)
def test_an_estimate_is_near_the_cost_of_the_layout(kind):
    is_long = kind in ("street_trees", "greenway")
    site = layer(
        [cells_box(12, 12, 12.6 if kind == "street_trees" else 14, 50) if is_long else cells_box(12, 12, 20, 22)]
    )

    def costs(graph):
        sites = graph.designer.estimated(graph.candidates)
        return sites.costs[0], graph.designer.plan(sites).sites.costs[0]

    estimate, cost = on_a_map(sites=site.assign(kind=kind), budget=1)._answer(costs)
    assert estimate == pytest.approx(cost, rel=0.12)
