import numpy as np
import openpyxl
import pandas as pd
import pytest
from builders import map_study, town
from desks import Bench

from bluegreen import InputError, Study, ahp
from bluegreen.quality.indicators import read_system

SHEET = [
    ["指标体系", "", "", "", ""],
    ["准则层", "指标", "方向", "权重", "备注"],
    ["绿", "green_cover", "正向", 0.5, "from the plan; p. 4"],
    ["", "green_near_homes", "正向", 0.25, ""],
    ["蓝", "water_cover", "正向", 0.15, "ask Li"],
    ["", "water_near", "正向", 0.1, ""],
]


def bench_of(folder, index=""):
    pd.DataFrame({"year": [2020, 2024], "=smoke": [30, 20]}).to_csv(folder / "air.csv", index=False)
    return Bench(map_study(folder, {2020: town(64), 2024: town(64, 1)}, 'tables = "air.csv"', f"[index]\n{index}\n"))


def weights(bench):
    index = Study(bench.study).index()
    assert bench.ask("grades")["rows"][-1]["lqci"] == index.table["lqci"].iloc[-1]
    return dict(zip(index.grader.system.names, index.grader.weights, strict=True))


@pytest.mark.parametrize(
    "index", ["", 'preset = "pattern"', 'preset = "paper"', 'measures = "green AI"\nless = "=smoke"']
)
def test_a_preset_becomes_a_sheet_that_grades_the_same(tmp_path, index):
    bench = bench_of(tmp_path, index)
    before = Study(bench.study).index().table
    first = bench.ask("indicators")["indicators"][0]
    bench.edit("change_indicator", name=first["name"], values={"weight": first["weight"]})
    assert bench.keys["index"]["indicators"] == "indicators.csv"
    pd.testing.assert_frame_equal(Study(bench.study).index().table, before)


@pytest.mark.parametrize("form", ["csv", "semicolons", "xlsx", "formulas"])
def test_a_users_sheet_changes_only_as_asked(tmp_path, form):
    path = tmp_path / f"mine.{'xlsx' if form in ('xlsx', 'formulas') else 'csv'}"
    if path.suffix == ".csv":
        separator = ";" if form == "semicolons" else ","
        pd.DataFrame(SHEET).to_csv(path, sep=separator, header=False, index=False, encoding="gbk")
    else:
        book = openpyxl.Workbook()
        for row in SHEET:
            book.active.append(row)
        book.create_sheet("notes").append(["=1+1" if form == "formulas" else "mine"])
        book.save(path)
    before = path.read_bytes()
    bench = bench_of(tmp_path, f'indicators = "{path.name}"')
    bench.edit("change_indicator", name="water_near", values={"weight": 0.05, "low": 10.125, "high": 80})
    bench.edit("remove_indicator", name="green_cover")
    assert weights(bench) == pytest.approx({"green_near_homes": 0.75, "water_cover": 0.1875, "water_near": 0.0625})
    bench.edit("add_indicator", name="=smoke", group=["air"], direction="less")
    assert weights(bench)["=smoke"] == pytest.approx(1 / 3)
    used = tmp_path / bench.keys["index"]["indicators"]
    assert (used != path and path.read_bytes() == before) == (form == "formulas")
    assert read_system(used).indicators[2].low == 10.125
    text = pd.read_excel(used, None, engine="openpyxl") if form == "xlsx" else used.read_text("utf-8")
    assert all(word in str(text) for word in ("指标体系", "正向", "ask Li", "notes" if form == "xlsx" else ""))
    with pytest.raises(InputError, match=r"^'water_near' needs low below high"):
        bench.edit("change_indicator", name="water_near", values={"low": 90})


def test_judgements_grade_at_every_step_and_name_the_one_to_reconsider(tmp_path):
    bench = bench_of(tmp_path, 'preset = "pattern"\nweights = "equal"')
    items = ["green PLAND", "green LPI", "green AI", "green PD"]
    truth = [8, 4, 2, 1]

    def judge(expert, one, other, ratio):
        bench.edit("judge_pair", expert=expert, group=["green"], pair=[items[one], items[other]], ratio=ratio)
        return bench.ask("indicators")["groups"][2]["judged"][expert]

    for one, other in [(0, 1), (1, 2), (2, 3), (0, 2), (1, 3)]:
        assert judge("李 教授", one, other, truth[one] / truth[other])["is_consistent"]
        found = weights(bench)
        assert found[items[one]] / found[items[other]] == pytest.approx(truth[one] / truth[other])
    slip = judge("李 教授", 3, 0, 8)
    assert not slip["is_consistent"] and slip["reconsider"] == pytest.approx(
        {"row": items[0], "column": items[3], "given": 1 / 8, "implied": 8}
    )
    with pytest.raises(InputError, match="contradict"):
        bench.ask("grades")
    judge("李 教授", 0, 3, None)
    judge("Wang", 0, 1, 1 / 2)
    bench.edit("judge_pair", expert="Wang", group=[], pair=["blue", "green"], ratio=1 / 3)
    assert sum(share for name, share in weights(bench).items() if name.startswith("blue")) == pytest.approx(0.25)
    assert bench.keys["index"]["judgements"] == ["judgements/李 教授.csv", "judgements/Wang.csv"]
    for expert in bench.ask("indicators")["experts"]:
        bench.edit("remove_expert", expert=expert)
    assert bench.keys["index"] == {"preset": "pattern"}


def test_a_workbook_of_several_experts_is_left_whole_and_copied_apart(tmp_path):
    names = ["green_near_homes", "green_space_near", "green_cover"]
    panel = [np.outer(own, 1 / np.array(own)) for own in ([4, 2, 1], [1, 1, 3])]
    with pd.ExcelWriter(tmp_path / "panel.xlsx") as book:
        for number, matrix in enumerate(panel):
            pd.DataFrame(matrix, names, names).to_excel(book, sheet_name=f"Expert {number}")
    before = (tmp_path / "panel.xlsx").read_bytes()
    bench = bench_of(tmp_path, 'judgements = "panel.xlsx"')
    bench.edit("judge_pair", expert="panel 2", group=["green"], pair=names[:2], ratio=2)
    panel[1][0, 1] = 2
    panel[1][1, 0] = 1 / 2
    assert [weights(bench)[name] / 0.8 for name in names] == pytest.approx(list(ahp(panel).weights.values()))
    assert (tmp_path / "panel.xlsx").read_bytes() == before and bench.ask("indicators")["experts"] == [
        "panel",
        "panel 2",
    ]


def test_judgements_of_a_group_that_is_emptied_do_not_stop_the_grade(tmp_path):
    bench = bench_of(tmp_path)
    bench.edit("judge_pair", expert="Li", group=[], pair=["blue", "green"], ratio=3)
    for name in ("water_near", "water_cover"):
        bench.edit("remove_indicator", name=name)
    assert weights(bench)["green_cover"] == pytest.approx(7 / 40) and (tmp_path / "judgements" / "Li.csv").exists()
    pair = ["green_cover", "green_near_homes"]
    assert [bench.edit("judge_pair", expert="Li", group=["green"], pair=pair, ratio=3)] == ["Li 2"]
    assert bench.ask("indicators")["experts"] == ["Li 2"]
