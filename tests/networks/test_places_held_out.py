import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bluegreen import key_factors, run_study, validate_model
from bluegreen.networks.folds import make_folds
from bluegreen.networks.models import examples
from bluegreen.networks.regression import regression_table
from bluegreen.tables.reading import read_frame


def panel(effect, places=8, seed=0):
    """Five like years of each place. Beyond the effect of `a`, the survey is each place's own luck."""
    rng = np.random.default_rng(seed)
    inputs = np.repeat(rng.normal(size=(places, 4)), 5, axis=0) + rng.normal(0, 0.05, (5 * places, 4))
    table = pd.DataFrame(10 + inputs, columns=list("abcd"))
    table["survey"] = 70 + effect * inputs[:, 0] + np.repeat(rng.normal(0, 5, places), 5)
    return table.assign(district=np.repeat([f"D{number}" for number in range(places)], 5))


def test_a_study_finds_nothing_in_the_luck_of_its_places(tmp_path, without_figures):
    panel(0).assign(year=list(range(2018, 2023)) * 8).to_csv(tmp_path / "t.csv", index=False)
    study = {"tables": tmp_path / "t.csv", "index": {"more": list("abcd")}, "model": {"target": "survey"}}
    result = run_study(study, tmp_path / "out")
    assert result.tables["validation_target"]["r2"].max() < 0.1
    assert not result.tables["importance"]["clear"].any()
    assert "found nothing" in " ".join(result.findings)


def test_the_commands_hold_places_out_and_still_find_a_true_effect():
    assert "found nothing" in validate_model(panel(0), "survey", members=3, repeats=1).summary
    assert "beat guessing" in validate_model(panel(0), "survey", scheme="kfold", members=3, repeats=1).summary
    assert "beat guessing" in validate_model(panel(20, places=20), "survey", members=3, repeats=1).summary
    importance = key_factors(panel(20, places=20), "survey", members=3).importance
    assert (importance["input"][0], importance["clear"][0]) == ("a", True)


def test_f_tests_raise_no_more_false_alarms_than_they_state():
    tables = [panel(0, places=12, seed=seed) for seed in range(50)]

    def alarms(by_place):
        tests = [
            regression_table(
                table[list("abcd")].to_numpy(),
                table["survey"].to_numpy(),
                list("abcd"),
                table["district"].to_numpy() if by_place else None,
            )
            for table in tables
        ]
        return (pd.concat(tests)["p"] < 0.05).mean()

    assert alarms(by_place=True) < 0.08
    assert alarms(by_place=False) > 0.25


@given(st.lists(st.integers(0, 12), max_size=40), st.integers(2, 7), st.integers(0, 99))
def test_every_row_is_tested_once_and_never_beside_its_own_place(more, fold_count, seed):
    places = np.array([0, 0, 1, 1, 2, 2, *more])
    folds = make_folds("place-kfold", len(places), seed, fold_count, places)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(places)))
    assert all(set(places[train]).isdisjoint(places[test]) for train, test in folds)


@pytest.mark.parametrize(
    ("heading", "label"),
    [("城市", "D{}"), ("样地", "D{}"), ("station", "D{}"), ("adcode", "51070{}"), ("city_id", "{}")],
)
def test_places_are_found_under_any_heading_and_in_merged_cells(tmp_path, heading, label):
    table = panel(0).drop(columns="district").assign(year=list(range(2018, 2023)) * 8)
    table[heading] = [label.format(row // 5) if row % 5 == 0 else "" for row in range(40)]
    table.loc[::5, "a"] = np.nan  # the row that names each place is incomplete
    table.to_csv(tmp_path / "t.csv", index=False)
    data = examples(read_frame(tmp_path / "t.csv"), "survey")
    assert list(data.places) == [label.format(number) for number in range(8) for _ in range(4)]
    assert heading not in data.names


def test_a_kind_of_row_or_a_distance_is_no_place():
    table = panel(0).drop(columns="district").assign(season=["wet", "dry"] * 20)
    assert examples(table.assign(**{"distance to city": [1, 2, 3, 4] * 10}), "survey").places is None
