"""The default index on generated towns, whose blocks are 30 m."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from builders import cells_box, layer, raster
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist

from bluegreen import Study, quality_index

pytestmark = pytest.mark.usefixtures("without_figures")
BUILT, GREEN, WATER = 1, 2, 3
CLASSES = {"built": BUILT, "green": GREEN, "blue": WATER, "names": {BUILT: "town", GREEN: "wood", WATER: "lake"}}


def study(*maps, cell=30, **more):
    years = {2000 + index: raster(np.asarray(each, np.uint8), cell) for index, each in enumerate(maps)}
    return Study({"classes": CLASSES, "landcover": {"years": years}, **more})


def scores(*maps, **options):
    return study(*maps, **options).index().table["lqci"].tolist()


def town(green, water=0, seed=0, block=2):
    """Blocks are green in one order, so a town with less has lost some and gained none."""
    rng = np.random.default_rng(seed)
    order = rng.permutation((90 // block) ** 2).reshape(90 // block, -1).repeat(block, axis=0).repeat(block, axis=1)
    share = 100 * (order + 0.5) / (order.max() + 1)
    return np.select([share < green, share > 100 - water], [GREEN, WATER], BUILT)


@pytest.mark.parametrize(("block", "most"), [(1, 87), (3, 87), (5, 87), (15, 87)])
def test_twelve_points_of_green_or_water_cost_over_a_point_from_any_level(block, most):
    assert np.diff(scores(*(town(green, 5, block=block) for green in range(most, 0, -12)))).max() < -1
    assert np.diff(scores(*(town(20, water, block=block) for water in range(60, -1, -12)))).max() < -1


@settings(max_examples=10, phases=["generate"])
@given(st.integers(0, 999), st.integers(5, 80), st.sampled_from([1, 2, 5, 15]))
def test_building_anywhere_never_gains(seed, green, block):
    maps = [np.pad(town(green, 4, seed, block), 4, constant_values=BUILT)]
    rng = np.random.default_rng(seed)
    for top, left in rng.integers(10, 70, (5, 2)):
        maps.append(maps[-1].copy())
        maps[-1][top : top + 10, left : left + 10] = BUILT
    people = layer(
        shapely.centroid([cells_box(at, at, at + 1, at + 1, 30) for at in range(5, 90, 9)]), population=[9] * 10
    )
    assert np.diff(scores(*maps, access={"population": people})).max() < 1e-4
    assert np.diff(scores(*maps)).max() < 1e-4


def test_felling_pocket_parks_and_building_in_a_great_park_both_cost():
    with_park = np.full((120, 120), BUILT)
    with_park[25:95, 25:95] = GREEN
    with_pockets = with_park.copy()
    with_pockets[2::8, 2::8] = GREEN
    with_villas = with_park.copy()
    with_villas[55:65, 55:65] = BUILT
    assert np.diff(scores(with_pockets, with_park, with_villas)).max() < 0


def test_water_does_not_stand_in_for_green():
    pockets = np.where((np.indices((180, 180)) % 6 < 4).all(axis=0), GREEN, BUILT)  # 44%, in parks of 0.16 ha
    levels = study(town(0, 10), town(42), town(42, block=1), np.full((90, 90), GREEN)).index().table["level"]
    assert levels.tolist() == ["IV", "II", "II", "I"]
    assert scores(pockets, cell=10)[0] > 50


@pytest.mark.parametrize("side", [34, 100])
@pytest.mark.parametrize(("stray", "classes"), [(0.0003, CLASSES), (0.02, CLASSES), (0, CLASSES | {"blue": []})])
def test_countryside_is_no_excuse(side, stray, classes):
    land = np.pad(np.full((side, side), BUILT), 100, constant_values=GREEN)
    land[np.random.default_rng(0).random(land.shape) < stray] = BUILT  # farms, or the classifier's slips
    near, far = (
        scores(land, classes=classes, boundary=layer([cells_box(edge, edge, *[200 + side - edge] * 2, 30)]))[0]
        for edge in (87, 0)
    )
    assert max(near, far) < 50 and abs(far - near) < 8


def test_the_same_town_at_any_cell_size():
    rng = np.random.default_rng(0)
    x, y = np.meshgrid(*[np.arange(0, 1800, 2) + 1] * 2)
    fine = np.full(x.shape, BUILT)
    for left, top, width, height in np.column_stack([rng.uniform(0, 1800, (150, 2)), rng.uniform(12, 140, (150, 2))]):
        fine[(abs(x - left) < width / 2) & (abs(y - top) < height / 2)] = GREEN
    fine[abs(x + 0.3 * y - 900) < 22] = WATER
    found = [scores(fine[step // 2 :: step, step // 2 :: step], cell=2 * step)[0] for step in (1, 5, 15)]
    assert np.ptp(found) < 5 and 30 < found[0] < 70


def test_the_measures_by_hand():
    """A park of 300 m a side in a town of 1,800 m, and a pond of one block."""
    land = np.full((60, 60), BUILT)
    land[40:50, 40:50] = GREEN
    land[15, 15] = WATER
    rows, columns = np.indices(land.shape).reshape(2, -1)
    to_park = np.hypot(*(np.maximum(abs(each - 44.5) - 4.5, 0) for each in (rows, columns)))
    is_near = cdist(*[np.column_stack([rows, columns])] * 2) <= 10
    built, green, water = (is_near[:, land.ravel() == value].sum(axis=1) for value in (BUILT, GREEN, WATER))
    share = green / (built + green)
    homes = land.ravel() == BUILT
    values = study(land).index().values.iloc[0]
    assert values["green_cover"] == pytest.approx(100 * 100 / 3600)
    assert values["green_space_near"] == pytest.approx(100 * np.average(to_park <= 10, weights=homes))
    assert values["water_near"] == pytest.approx(18 * np.average(water, weights=homes), rel=0.03)
    points = np.where(share < 0.4, 85 * share / 0.4, 85 + 15 * (share - 0.4) / 0.6)
    assert values["green_near_homes"] == pytest.approx(np.average(points, weights=homes), rel=1e-5)


def test_residents_count_where_they_live():
    land = np.full((90, 90), BUILT)
    land[:, :20] = GREEN

    def green_near(column):
        people = layer([cells_box(45, column, 46, column + 1, 30).centroid], population=[100])
        return study(land, access={"population": people}).index().values["green_space_near"].iloc[0]

    assert (green_near(25), green_near(70)) == (100, 0)


def test_a_plan_for_the_index_beats_random_ones():
    land = np.where(town(10, block=3) == BUILT, BUILT, GREEN)
    sites = layer(
        [cells_box(top, left, top + 3, left + 3, 30) for top in range(3, 87, 12) for left in range(3, 87, 12)]
    )
    design = {"sites": sites, "budget": 2e6, "objective": "lqci", "kinds": ["woodland"], "alternatives": 0}
    plans = study(land, design=design).design()
    best = plans.summary["lqci"][1]
    others = [sites.sample(plans.summary["sites"][1], random_state=seed) for seed in range(3)]
    assert best > study(land, design={"kinds": ["woodland"]}).compare(others).summary["lqci"].max()


def test_noise_in_an_added_column_is_no_change(tmp_path):
    table = pd.DataFrame({"place": "Town", "year": [2000, 2001], "sewage": [99.1, 99.0]})
    result = study(town(60, 8), town(60, 8), place="Town", tables=table, index={"more": "sewage"}).report(tmp_path)
    assert 0 < -result.quality["lqci"].diff()[1] < 0.1 and result.quality["level"].nunique() == 1


@given(st.lists(st.floats(0.01, 1e6), min_size=2, max_size=6, unique=True))
def test_a_column_with_no_goalposts_keeps_its_order_and_stays_on_the_scale(values):
    table = pd.DataFrame({"place": list("ABCDEF")[: len(values)], "trees": sorted(values)})
    lqci = quality_index(table, more=["trees"], as_written=True).table["lqci"]
    assert lqci.is_monotonic_increasing and lqci.between(0, 100).all()


def test_the_papers_preset_ranks_and_calls_no_rank_good_or_poor(tmp_path):
    result = study(town(50, 9), town(40, 6), town(20, 3), index={"preset": "paper"}).report(tmp_path)
    metrics = result.tables["metrics"].pivot(index="year", columns="class")
    scaled = []
    for group in ("blue", "green"):
        for name, sign in {"NP": -1, "PD": -1, "LSI": -1, "AREA_MN": 1, "LPI": 1, "AI": 1}.items():
            values = sign * metrics[name, group]
            scaled.append((values - values.min()) / np.ptp(values))
    assert result.quality["lqci"].tolist() == pytest.approx((100 * np.mean(scaled, axis=0)).tolist())
    assert {"I", "IV"} <= set(result.quality["level"])
    page = result.report.read_text("utf-8")
    assert " band" in page and not any(f"{word}<" in page or f"({word})" in page for word in ("excellent", "poor"))


def test_a_scenario_of_landscape_metrics_gets_their_preset(caplog):
    table = study(town(20, 3), model={"what_if": {"more": {"green PLAND": "+9"}}}).outlook().what_if
    assert table["change"][0] == pytest.approx(100 * 9 / 45 / 4) and "preset 'pattern'" in caplog.text


@pytest.mark.parametrize(
    ("later", "said"), [(29, "Errors of the maps could explain"), (15, "more than errors of the maps")]
)
def test_the_report_weighs_a_change_against_map_error(tmp_path, later, said):
    assert said in study(town(30, 4), town(later, 4)).report(tmp_path).findings[1]


def test_checked_points_that_show_a_poor_map_widen_the_interval(tmp_path):
    land = town(30, 4)
    rows, columns = np.random.default_rng(0).integers(0, 90, (2, 600))
    points = shapely.centroid(
        [cells_box(row, column, row + 1, column + 1, 30) for row, column in zip(rows, columns, strict=True)]
    )
    widths = []
    for name, truth in (("good", land), ("poor", town(18, 4))):
        result = study(land, reference=layer(points, reference=truth[rows, columns])).report(tmp_path / name)
        row = result.tables["uncertainty"].iloc[0]
        widths.append(row["high"] - row["low"])
    assert widths[1] > 3 * widths[0]


def test_a_baseline_of_the_first_version_gives_the_grades_that_it_gave(tmp_path):
    """The bounds of `green` are 10 and 20. Version 0.1 weighed blue, green and tables alike."""
    baseline = shutil.copy(Path(__file__).parents[1] / "stored" / "baseline_1.json", tmp_path)
    table = pd.DataFrame({"place": "Town", "year": [2000], "green": [16]})
    of_maps = scores(town(30, 4), index={"preset": "pattern"})[0]
    found = scores(town(30, 4), place="Town", tables=table, index={"more": "green", "baseline": baseline})
    assert found == pytest.approx([(2 * of_maps + 60) / 3])


@pytest.mark.parametrize("seed", range(3))
def test_villages_that_grow_together_lose_points(seed):
    field = gaussian_filter(np.random.default_rng(seed).normal(size=(100, 100)), 6)
    maps = [np.where(field < np.percentile(field, green), GREEN, BUILT) for green in (75, 63, 51)]
    assert np.diff(scores(*maps)).max() < -1


def test_building_in_the_forest_does_not_make_it_the_towns():
    before = np.pad(np.full((70, 70), BUILT), 100, constant_values=GREEN)
    after = before.copy()
    for row, column in ((55, 55), (55, 135), (55, 215), (135, 55), (215, 135), (215, 215)):
        after[row - 3 : row + 3, column - 3 : column + 3] = BUILT
    with_strip = after.copy()
    with_strip[100:170, 75:80] = BUILT
    assert np.diff(scores(before, after, with_strip)).max() < 0


def suburb_and_core(green):
    return np.where(np.arange(90) < 54, town(green, block=1), BUILT)


def test_paving_a_leafy_suburb_costs_though_it_then_has_more_of_the_homes():
    maps = [suburb_and_core(green) for green in (80, 60)]
    alone = [scores(each)[0] for each in maps]
    lost = 100 * np.mean(maps[0] != maps[1])
    assert alone[1] > alone[0]
    assert np.diff(scores(*maps))[0] == pytest.approx(-0.14 * lost)


def test_planting_gains_in_full_and_a_later_year_regrades_none():
    maps = [town(green) for green in (20, 30, 25)]
    assert scores(*maps) == pytest.approx([scores(each)[0] for each in maps], abs=0.2)
    assert scores(*maps)[:2] == scores(*maps[:2])


def test_a_plan_starts_from_todays_grade_and_planting_among_homes_gains():
    sites = layer([cells_box(top, 10, top + 5, 15, 30) for top in range(5, 85, 10)])
    grown = study(suburb_and_core(80), suburb_and_core(60), design={"kinds": ["woodland"]})
    today, planted = grown.compare([sites]).summary["lqci"]
    assert planted > today == pytest.approx(grown.index().table["lqci"][1])


def test_water_alone_is_never_called_good(tmp_path):
    finding = study(town(0, 10), classes={"blue": WATER, "built": BUILT}).report(tmp_path).findings[0]
    assert " band" in finding and "good" not in finding


def test_filling_in_a_shore_costs():
    before = np.where(np.arange(90) < 12, WATER, town(20))
    assert np.diff(scores(before, np.where((np.arange(90) >= 6) & (before == WATER), BUILT, before)))[0] < -1


def town_and_suburb(ground, green):
    land = np.full((150, 150), ground)
    land[45:105, 5:65] = BUILT
    if green:
        land[5:145, 75:145] = np.where(np.random.default_rng(1).random((140, 70)) < green, GREEN, BUILT)
    return land


def test_a_later_loss_in_a_new_suburb_costs_and_regaining_it_earns_no_more(tmp_path, caplog):
    maps = [town_and_suburb(GREEN, green) for green in (0, 0.45, 0.2, 0.45)]
    result = study(*maps).report(tmp_path)
    first, grown, thinned, again = result.quality["lqci"]
    assert grown < first and again == pytest.approx(grown, abs=0.01)
    by_cover_alone = 14 * np.mean(maps[1] != maps[2])
    assert grown - thinned > 2 * by_cover_alone and "building on green earns nothing" in caplog.text
    withheld = result.tables["withheld"].set_index(["year", "indicator"]).loc[2001, "green_near_homes"]
    assert withheld["measured"] == pytest.approx(study(maps[1]).index().values["green_near_homes"].iloc[0])


def test_a_green_quarter_on_bare_land_gains_in_full():
    classes = CLASSES | {"names": CLASSES["names"] | {4: "bare"}}
    maps = [town_and_suburb(4, green) for green in (0, 0.45)]
    assert scores(*maps, classes=classes)[1] == pytest.approx(scores(maps[1], classes=classes)[0])


def test_declared_residential_land_stands_for_the_homes():
    land = np.where(np.arange(90) < 45, town(50), 4)
    classes = CLASSES | {"names": CLASSES["names"] | {4: "industry"}}
    near = [
        study(land, classes=classes | more).index().values["green_near_homes"].iloc[0]
        for more in ({}, {"residential": BUILT})
    ]
    assert near[0] < 40 and near[1] > 80


def test_roofs_that_one_map_calls_bare_earn_nothing_by_coming_back():
    forest, suburb = (town_and_suburb(GREEN, green) for green in (0, 0.45))
    misread = np.where(suburb != forest, 4, suburb)
    found = scores(forest, suburb, misread, suburb, classes=CLASSES | {"names": CLASSES["names"] | {4: "bare"}})
    assert found[3] == pytest.approx(found[1], abs=0.01)
