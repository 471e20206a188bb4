"""Each answer of the first screen, held against the tables of varied studies."""

import re
from dataclasses import replace

import numpy as np
import pytest
from builders import at, cells_box, layer, raster, town
from hypothesis import given
from hypothesis import strategies as st

from bluegreen import Study
from bluegreen.quality.scales import level_names, shown_score
from bluegreen.report.contents import page_sections
from bluegreen.report.findings.summary import answers, findings
from bluegreen.report.language import Voice
from bluegreen.report.style import short

pytestmark = pytest.mark.usefixtures("without_figures")
SIDE = 80


def with_green(percent):
    """Green is taken in one order, so that a smaller share is part of a larger."""
    cells = town(SIDE, 1)
    cells[cells == 2] = 3
    built = np.flatnonzero(cells == 3)
    cells.flat[built[: percent * SIDE**2 // 100]] = 2
    return raster(cells)


def people():
    rng = np.random.default_rng(0)
    return layer(at(*rng.uniform(0, 800, (600, 2))), population=rng.uniform(1, 9, 600))


def wards(down, across):
    rows, columns = (np.linspace(0, SIDE, count + 1) for count in (down, across))
    boxes = [cells_box(rows[y], columns[x], rows[y + 1], columns[x + 1]) for y, x in np.ndindex(down, across)]
    return layer(boxes, name=[f"区{number}" for number in range(len(boxes))])


def report_of(folder, greens, **keys):
    years = {2000 + 5 * number: with_green(percent) for number, percent in enumerate(greens)}
    classes = {"blue": 1, "green": 2, "built": 3, "bare": 4}
    return Study({"place": "城", "classes": classes, "landcover": {"years": years}, **keys}).report(folder)


def numbers(text):
    return [float(each.replace(",", "").replace("−", "-")) for each in re.findall(r"[-−]?\d[\d,]*(?:\.\d+)?", text)]


def assert_is_all_chinese(result):
    assert re.findall("[a-z]{3,}", " ".join(findings(replace(result.results, language="zh")))) == []


@pytest.mark.parametrize(
    ("greens", "said", "unsaid"),
    [
        ((30,), "Only one date", "rose"),
        ((10, 30), "rose", "But"),
        ((30, 10), "fell", "But"),
        ((20, 20), "about the same", "errors of the maps"),
        ((2, 14, 15, 14, 7), "But it has fallen since 2010", "fell"),
        ((30, 10, 10, 10), "hardly moved since 2005", "rose"),
        ((30, 29, 8, 27), "The map of 2010 is doubtful", "But"),
    ],
)
def test_the_grade_and_its_trend_are_those_of_the_table(tmp_path, greens, said, unsaid):
    result = report_of(tmp_path, greens)
    grade, trend, *unknown = answers(result.results)
    scores = result.quality["lqci"]
    assert float(grade.figure) == round(scores.iloc[-1], 1)
    assert f"level {result.quality['level'].iloc[-1]} of four" in grade.claim and greens[-1] in numbers(grade.claim)
    assert said in trend.claim + trend.doubt and unsaid not in trend.claim + trend.doubt
    if len(greens) > 1:
        assert numbers(trend.figure) == pytest.approx([round(scores.iloc[-1], 1) - round(scores.iloc[0], 1)])
    assert [answer.figure for answer in unknown] == ["", ""]
    assert {"access", "design"}.isdisjoint(section.key for section in page_sections(result.results))
    assert_is_all_chinese(result)


@pytest.mark.parametrize(
    ("access", "districts", "said"),
    [
        ({"distance_m": 100}, (1, 1), "have no green area of 0.5 ha or more within 100 m"),
        ({"distance_m": 100, "parks": layer([cells_box(0, 0, 10, 10)])}, (15, 20), "Only the listed parks count"),
        ({"distance_m": 2000}, (2, 2), "No resident lacks"),
    ],
)
def test_who_is_left_out_and_of_what(tmp_path, access, districts, said):
    access = {"population": people(), "min_area_ha": 0.5, **access}
    result = report_of(tmp_path, [20], access=access, districts=wards(*districts))
    answer = answers(result.results)[2]
    table = result.tables["access"].query("`class` == 'green'")
    assert said in answer.claim + answer.doubt
    assert numbers(answer.figure + " " + answer.unit) == table[["left_out", "residents"]].iloc[0].round().tolist()
    districts = table[1:]
    is_uneven = len(districts) > 1 and districts["left_out"].any()
    assert (f"{districts['place'][districts['left_out'].idxmax()]} has the most" in answer.claim) == is_uneven
    assert (f"In {(districts['served'] == 0).sum()} districts" in answer.claim) == is_uneven
    assert "served worst" not in answer.claim

    (cards,) = (block for section in page_sections(result.results) for block in section.blocks if block.kind == "cards")
    scores = result.quality.set_index("place")["lqci"]
    assert len(cards.tables) == len(scores)
    for card in cards.tables:
        *parts, total = (float(row[-1]) for row in card.rows)
        assert [sum(parts), total] == pytest.approx([scores[card.caption.split()[0]]] * 2, abs=0.03)
    assert_is_all_chinese(result)


@pytest.mark.parametrize(
    ("objective", "column", "words"),
    [
        ("access", "green_newly_served", "brings green"),
        ("water", "blue_newly_served", "brings water"),
        ("equity", "worst_percent", "Worst district"),
        ("heat", "heat_at_homes", "Surface heat"),
        ("runoff", "runoff_m3", "runoff"),
        ("connectivity", "connected_ha", "Connected green"),
    ],
)
def test_a_plan_is_summed_up_by_its_own_objective(tmp_path, monkeypatch, objective, column, words):
    monkeypatch.setattr("bluegreen.study.graph.Graph.plan_files", lambda _: tmp_path / "no drawings")
    site = layer([cells_box(58, 8, 72, 30)], cost=[1_234_567])
    design = {"sites": site, "budget": 2e6, "objective": objective, "currency": "yuan", "alternatives": 0}
    access = {"population": people(), "distance_m": 100, "min_area_ha": 0.5}
    result = report_of(tmp_path, [20], access=access, districts=wards(2, 1), design=design)
    answer = answers(result.results)[3]
    plan = result.tables["design"].iloc[1]
    what, where, first_gain, *_ = re.split(r"(?<=\.) ", answer.claim)
    assert what.startswith("One site, for 1,234,567 yuan") and where == "The work is in 区1."
    assert words in first_gain and numbers(first_gain)[-1] == pytest.approx(
        plan[column], rel=0.01, abs=0.5 * (plan[column] > 10)
    )
    assert " 0 more" not in answer.claim
    assert answers(replace(result.results, language="zh"))[3].figure == "123.45 万元"
    assert_is_all_chinese(result)


@given(st.floats(0, 100) | st.floats(49.9, 50.1), st.sampled_from([50 + 1e-9, 49.97, 50.04]))
def test_a_score_is_never_rounded_into_another_level(lqci, middle):
    thresholds = [75, middle, 25]
    shown = shown_score(lqci, thresholds)
    assert len(set(level_names(np.array([lqci, shown]), thresholds))) == 1
    assert abs(shown - lqci) <= 0.1 + 1e-9 and shown == round(shown, 1)


def test_money_is_counted_as_its_readers_count():
    amounts = [(9_999, "CNY"), (49_999_999, "USD"), (3e8, "元"), (50_000, "万元"), (50_000, "")]
    said = [Voice("zh").money(*amount) for amount in amounts]
    assert said == ["9,999 元", "4,999.99 万美元", "3 亿元", "50,000 万元", "50,000"]


def test_long_names_stay_apart():
    assert short("San Martín Norte", 20) == "San Martín Norte"
    for names in (
        ("San Martín de Porres Norte", "San Martín de Porres Sur"),
        ("绵阳高新技术产业开发区东区", "绵阳高新技术产业开发区西区"),
    ):
        assert len({short(name, 20) for name in names} - set(names)) == 2
