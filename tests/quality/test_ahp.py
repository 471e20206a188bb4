import datetime
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bluegreen import InputError, ahp

# Saaty (2008), Int. J. Services Sciences 1:83-98, with only the upper half filled in.
DRINKS = """,coffee,wine,tea,beer,soda,milk,water
coffee,1,9,5,2,1,1,1/2
wine,,1,1/3,1/9,1/9,1/9,1/9
tea,,,1,1/3,1/4,1/3,1/9
beer,,,,1,1/2,1,1/3
soda,,,,,1,2,1/2
milk,,,,,,1,1/3
water,,,,,,,1
"""


def matrix(ratios):
    names = [f"item{n}" for n in range(len(ratios))]
    return pd.DataFrame(ratios, names, names).reset_index()


def test_saatys_drinks(tmp_path, command):
    (tmp_path / "drinks.csv").write_text(DRINKS)
    result = json.loads(command("ahp", tmp_path / "drinks.csv", "--json").out)
    assert list(result["weights"].values()) == pytest.approx(
        [0.177, 0.019, 0.042, 0.116, 0.190, 0.129, 0.327], abs=1e-3
    )
    assert result["consistency_ratio"] == pytest.approx(0.022, abs=1e-3)


def test_every_published_matrix(data):
    folder = data / "tables" / "ahp"
    expected = {
        name: answer
        for name, answer in json.loads((folder / "expected.json").read_text()).items()
        if "cr" in answer and (folder / f"{name}.csv").exists()
    }
    assert len(expected) == 11
    for name, answer in expected.items():
        found = ahp(folder / f"{name}.csv").comparisons[0]
        if "weights" in answer:
            assert list(found.weights.values()) == pytest.approx(answer["weights"], abs=1.1e-3), name
        assert found.consistency_ratio * found.random_index / answer["ri"] == pytest.approx(answer["cr"], abs=1.1e-3), (
            name
        )


def test_published_hierarchies_gaps_and_survey(data):
    folder = data / "tables" / "ahp"
    expected = json.loads((folder / "expected.json").read_text())
    for name in ("leader", "car"):
        assert ahp(sorted(folder.glob(f"{name}_*.csv"))).weights == pytest.approx(
            expected[f"{name}_overall"]["weights"], abs=1e-3
        )
    for name in ("incomplete_4", "incomplete_house"):
        assert ahp(folder / f"{name}.csv").comparisons[0].completed == pytest.approx(
            expected[name]["completed"], rel=2e-3
        )
    survey, means = (
        ahp(folder / "group_city200.csv", pool="priorities"),
        np.array(expected["group_city200"]["geometric_mean_of_priorities_not_rescaled"]),
    )
    assert list(survey.weights.values()) == pytest.approx(means / means.sum(), abs=1e-3)


@given(st.lists(st.floats(1, 9), min_size=2, max_size=25), st.integers(0, 99))
def test_consistent_judgements_give_their_weights_back_whatever_is_left_blank(sizes, seed):
    sizes = np.array(sizes)
    rows, columns = np.indices((len(sizes),) * 2)
    blank = (columns < rows) | ((columns > rows + 1) & (np.random.default_rng(seed).random(rows.shape) < 0.3))
    result = ahp(matrix(np.where(blank, np.nan, sizes[:, None] / sizes)))
    assert list(result.weights.values()) == pytest.approx(sizes / sizes.sum(), abs=1e-5)
    assert result.consistency_ratio < 1e-6


def test_a_planted_slip_is_the_first_judgement_to_reconsider():
    sizes = np.array([8.0, 4, 2, 2, 1])
    ratios = sizes[:, None] / sizes
    ratios[1, 4], ratios[4, 1] = 1 / 4, 4
    result = ahp(matrix(ratios))
    assert not result.consistent
    assert result.comparisons[0].reconsider.iloc[0].tolist() == ["item1", "item4", 0.25, pytest.approx(4)]


def test_experts_are_pooled_by_the_geometric_mean():
    result = ahp([matrix([[1, 2], [1 / 2, 1]]), matrix([[1, 8], [1 / 8, 1]])])
    assert result.weights["item0"] == pytest.approx(0.8)


def test_a_fraction_that_became_a_date_is_named(tmp_path):
    book = openpyxl.Workbook()
    for row in (["", "a", "b"], ["a", 1, datetime.datetime(2024, 1, 3)], ["b", 3, 1]):
        book.active.append(row)
    book.save(tmp_path / "m.xlsx")
    with pytest.raises(InputError, match="C2 holds a date"):
        ahp(tmp_path / "m.xlsx")


PLAIN = ",water,trees,air|water,1,2,2|trees,1/2,1,1|air,1/2,1,1"


@pytest.mark.parametrize(
    "text",
    [
        "Expert 1,,,,,Expert 2|,water,trees,air,,,water,trees,air|water,1,4,4,,water,1,1,1|"
        "trees,1/4,1,1,,trees,1,1,1|air,1/4,1,1,,air,1,1,1",
        ",water,trees,air,,Geometric mean,Rank|water,1,2,2,,1.587,1|trees,1/2,1,1,,0.794,2|air,1/2,1,1,,0.794,2",
        "A,water,trees,air,行乘积,Mi|water,1,2,2,4,1.587|trees,1/2,1,1,0.5,0.794|air,1/2,1,1,0.5,0.794|λmax,3|CR,0",
        PLAIN + "|Sum,2,4,4||Normalised|,water,trees,air|water,.5,.5,.5|trees,.25,.25,.25|air,.25,.25,.25",
        ",water,trees,air,water,trees,air,w|water,1,2,2,.5,.5,.5,.5|trees,.5,1,1,.25,.25,.25,.25|air,.5,1,1,.25,.25,.25,.25",
        "Scale,Meaning|1,equal|3,moderate||,,,,,,C1,C2,C3|,,,,,water,1,2,2|,,,,,trees,1/2,1,1|,,,,,air,1/2,1,1",
        ",water,tress,air|water,1,2,2|trees,,1,1|air,,,1",
        ",water,trees,air,按行相乘|water,1,2,2,4|trees,1/2,1,1,0.5|air,1/2,1,1,0.5|Σ,2,4,4",
        PLAIN.replace("2", "4") + "||" + PLAIN.replace("2", "1") + "||Mean|,water,trees,air|water,1,2.5,2.5|"
        "trees,0.625,1,1|air,0.625,1,1",
        ",air,water,trees|water,2,1,2|trees,1,1/2,1|air,1,1/2,1",
        "water,trees,air,|1,2,2,water|1/2,1,1,trees|1/2,1,1,air",
    ],
)
def test_a_matrix_is_found_among_workings(tmp_path, text):
    (tmp_path / "m.csv").write_text(text.replace("|", "\n"), "utf-8")
    assert ahp(tmp_path / "m.csv").weights == pytest.approx({"water": 0.5, "trees": 0.25, "air": 0.25})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN.rpartition("|")[0], "air must be named both"),
        (",water,trees,arr|water,,2,2|trees,,,1|air,,,", "arr must be named both"),
        (",water,tress,air|water,,2,2|trees,,,1|air,,,", "tress must be named both"),
        (PLAIN.replace("trees,1/2,1", "trees,1/2,3"), "C3 compares an item with itself"),
        (PLAIN + "||" + PLAIN.replace("trees,1/2,1", "trees,1/2,3"), "C8 compares an item with itself"),
    ],
)
def test_a_slip_never_shrinks_a_matrix_or_drops_an_expert(tmp_path, text, cause):
    (tmp_path / "m.csv").write_text(text.replace("|", "\n"))
    with pytest.raises(InputError, match=cause):
        ahp(tmp_path / "m.csv")
