import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import at, cells_box, layer, raster, town
from hypothesis import given, settings
from hypothesis import strategies as st

from bluegreen import InputError, Study
from bluegreen.measures import declared
from bluegreen.measures.catalogue import measures

NEW_FILE = """
from bluegreen.measures.measure import Goalposts, Measure, Words


def green_in_the_north(city, place):
    cover = city.mapped
    return float(cover.mask("green")[: cover.grid.height // 2].sum() / 100)


MEASURES = [
    Measure(
        "northern_ha",
        Words("Green in the north", "北部绿地"),
        "ha",
        green_in_the_north,
        goalposts=Goalposts(0, 8, Words("Eight hectares is all of the north.", "八公顷即整个北部。")),
    )
]
"""


@pytest.fixture
def one_new_file(tmp_path, monkeypatch):
    (tmp_path / "north.py").write_text(NEW_FILE, "utf-8")
    monkeypatch.setattr(declared, "__path__", [*declared.__path__, str(tmp_path)])
    measures.cache_clear()
    yield
    sys.modules.pop(f"{declared.__name__}.north", None)
    measures.cache_clear()


def grey_town():
    cells = np.full((40, 40), 3, np.uint8)
    cells[:10, :10] = 2
    cells[35:, 35:] = 1
    return {"place": "Town", "classes": {"blue": 1, "green": 2}, "landcover": {"years": {2024: raster(cells)}}}


@pytest.mark.usefixtures("one_new_file", "without_figures")
def test_a_measure_in_one_new_file_is_in_the_index_a_design_and_the_report(tmp_path):
    sites = layer([cells_box(22, 0, 34, 30), cells_box(0, 20, 10, 40), cells_box(12, 0, 17, 10)], cost=[1, 1, 1])
    design = {"sites": sites, "budget": 1, "objective": "northern_ha", "water_share": 0}
    plain = Study(grey_town())
    study = plain.changed(index={"measures": "northern_ha"}, design=design)
    index = study.index().table.iloc[0]
    assert index["measures"] == pytest.approx(100 * 1 / 8)
    assert index["lqci"] == pytest.approx((5 * plain.index().table["lqci"][0] + 4 * 100 / 8) / 9)
    assert study.design().summary["northern_ha"].tolist() == [1, 3, 1.5]
    page = study.report(tmp_path / "en").report.read_text("utf-8")
    for text in ("<td>Green in the north</td>", ">Green in the north (ha)</th>", "from 1.0 to 3.0", "all of the north"):
        assert text in page
    assert "北部绿地（公顷）" in study.changed(language="zh").report(tmp_path / "zh").report.read_text("utf-8")


@pytest.mark.usefixtures("one_new_file")
def test_a_declared_gain_leads_the_search_and_the_plan_is_still_measured(tmp_path):
    # The gain favours the largest site, which lies in the south and so adds nothing.
    gain = "gain=AddsUp(lambda city, shapes, kinds: shapely.area(shapes)),"
    text = NEW_FILE.replace("import Goalposts", "import AddsUp, Goalposts")
    (tmp_path / "north.py").write_text("import shapely" + text.replace("goalposts=", f"{gain} goalposts="), "utf-8")
    sites = layer([cells_box(22, 0, 34, 30), cells_box(0, 20, 10, 40)], cost=[1, 1])
    design = {"sites": sites, "budget": 1, "objective": "northern_ha", "alternatives": 0}
    plan = Study(grey_town(), tmp_path / "out").changed(design=design).design().summary.iloc[1]
    assert (plan["park_ha"], plan["northern_ha"]) == pytest.approx((3.6, 1))


def peopled(cells, **keys):
    rng = np.random.default_rng(0)
    wards = [cells_box(top, left, top + 32, left + 32) for top in (0, 32) for left in (0, 32)]
    return Study(
        {
            "place": "Town",
            "classes": {"blue": 1, "green": 2},
            "landcover": {"years": {2024: raster(cells)}},
            "districts": layer(wards, name=list("abcd")),
            "index": {"measures": ["green_percent", "blue_percent", "worst_percent"]},
            "access": {
                "population": layer(at(*rng.uniform(0, 640, (200, 2))), population=rng.integers(1, 9, 200)),
                "distance_m": 60,
                "min_area_ha": 0.2,
            },
        }
    ).changed(**keys)


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_a_plan_scores_what_a_fresh_study_of_its_map_does(seed):
    rng = np.random.default_rng(seed)
    cells = town(64, seed)
    cells[0, :2] = 1, 2
    changed = cells.copy()
    boxes = []
    kinds = rng.choice(["park", "pond"], 3)
    for left, kind in zip((0, 22, 44), kinds, strict=True):
        top, rows, columns = rng.integers((0, 2, 2), (50, 14, 20))
        boxes.append(cells_box(top, left, top + rows, left + columns))
        under = changed[top : top + rows, left : left + columns]
        under[under > (2 if kind == "park" else 1)] = 2 if kind == "park" else 1
    plans = peopled(cells, design={"water_share": 0}).compare({"mine": layer(boxes, kind=kinds)})
    fresh = peopled(changed)
    values = fresh.index().values.droplevel("year")
    places = plans.places[plans.places["plan"] == "mine"]
    assert places["lqci"].tolist() == pytest.approx(fresh.index().table["lqci"].tolist())
    assert places["blue_percent"].tolist() == pytest.approx(values["blue_percent"].tolist())
    assert plans.summary["connected_ha"][1] == pytest.approx(
        fresh.changed(index={"measures": "connected_percent"}).index().values["connected_percent"].iloc[0] * 0.4096
    )
    metrics = plans.metrics[plans.metrics["plan"] == "mine"].drop(columns="plan").reset_index(drop=True)
    pd.testing.assert_frame_equal(metrics, fresh.metrics().table)


@pytest.mark.parametrize("objective", ["green LPI", "green LSI", "green_percent", "connected_percent", "lqci"])
def test_any_measure_is_an_objective_in_its_own_direction(objective):
    corners = np.random.default_rng(3).integers(0, 54, (7, 2))
    sites = layer((cells_box(top, left, top + 10, left + 10) for top, left in corners), cost=[1] * 7)
    drawn = {str(row): sites[row : row + 1] for row in range(7)}
    design = {"sites": sites, "budget": 1, "objective": objective, "kinds": "park", "drawn": drawn}
    values = peopled(town(64, 4), design=design).design().summary.set_index("plan")[objective]
    best = values.min() if objective == "green LSI" else values.max()
    assert values["plan"] == pytest.approx(best) != values["today"] and values[list(drawn)].nunique() > 2


def test_a_district_is_connected_by_its_own_part_of_each_space():
    cells = np.full((64, 64), 3, np.uint8)
    cells[:10, 22:52] = cells[40:50, :10] = cells[40:50, 20:30] = 2
    cells[-1, -1] = 1
    study = peopled(cells, index={"measures": "connected_percent"}, design={"link_m": 100})
    hectares = study.index().values["connected_percent"][1:] / 100 * 10.24
    assert hectares.tolist() == pytest.approx([1, 2, (1 + 1 + 2 * 0.5) ** 0.5, 0])


def test_a_tables_own_column_goes_before_a_measure_of_its_name():
    table = pd.DataFrame({"place": ["Town"], "year": [2024], "green_percent": [12.5]})
    study = Study(grey_town()).changed(tables=table, index={"more": "green_percent"})
    assert study.index().values["green_percent"].tolist() == [12.5]
    with pytest.raises(InputError, match="both a measure and a column"):
        study.changed(index={"measures": "green_percent"}).index()
    with pytest.raises(InputError, match=r"no goalposts.*connected_percent"):
        study.changed(index={"measures": "connected_ha"}).index()
    with pytest.raises(InputError, match="already an indicator"):
        study.changed(index={"more": "green_near_homes"}).index()
    with pytest.raises(InputError, match=r"'green_percent' needs residents .* \[access\]"):
        Study(grey_town()).changed(index={"measures": "green_percent"}).index()


@pytest.mark.usefixtures("without_figures")
def test_the_report_says_what_stands_in_for_built_land(tmp_path):
    study = Study(grey_town())
    assert "stands in for it: 3." in study.report(tmp_path).report.read_text("utf-8")
    assert "stands in for it" not in study.changed(classes={"built": 3}).report(tmp_path).report.read_text("utf-8")


@pytest.mark.usefixtures("one_new_file")
def test_the_manuals_example_scores_plans_beside_a_district_with_no_data(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "contributing.md").read_text("utf-8")
    (tmp_path / "north.py").write_text(re.search("```python\n(.*?)```", page, re.DOTALL)[1], "utf-8")
    cells = np.full((40, 40), 3, np.uint8)
    cells[30:] = 0
    cells[0, :2] = 1, 2
    study = Study(grey_town()).changed(
        landcover={"years": {2024: raster(cells, nodata=0)}},
        districts=layer([cells_box(0, 0, 30, 40), cells_box(30, 0, 40, 40)], name=["land", "beyond"]),
        design={"sites": layer([cells_box(9, 9, 12, 12)]), "budget": 1e6, "objective": "ponds", "alternatives": 0},
    )
    assert study.design().summary["ponds"].tolist() == pytest.approx([100 / 12, 200 / 12])
