import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bluegreen
from bluegreen import Indicator, InputError, System, quality_index

FIXED = System((Indicator("green", low=0, high=40, weight=3), Indicator("smoke", direction="less", low=0, high=100)))


def town(green, smoke=50.0, place="A"):
    return pd.DataFrame({"place": place, "year": range(2010, 2010 + len(green)), "green": green, "smoke": smoke})


def test_eq_1_and_2_by_hand():
    table = quality_index(town([0, 20, 30, 99], [100, 50, 20, 0]), FIXED).table
    assert table["lqci"].tolist() == pytest.approx([0, 50, 76.25, 100])
    assert table["level"].tolist() == ["IV", "III", "I", "I"]
    assert set(table["scale"]) == {"fixed"}


def test_a_best_range_scores_in_full_and_falls_off_to_the_goalposts():
    system = System((Indicator("green", direction="range", low=0, high=100, best_from=20, best_to=60),))
    assert quality_index(town([10, 20, 60, 90]), system).table["lqci"].tolist() == pytest.approx([50, 100, 100, 25])


def test_published_entropy_and_critic_weights(data):
    entropy, critic = (
        pd.read_csv(data / "tables" / "weights" / name) for name in ("entropy_elsayed2017.csv", "critic_tus2019.csv")
    )
    assert bluegreen.entropy_weights(entropy) == pytest.approx(
        [0.104991, 0.069124, 0.071373, 0.449937, 0.304575], abs=1e-6
    )
    assert bluegreen.critic_weights(critic) == pytest.approx([0.157, 0.249, 0.168, 0.121, 0.154, 0.151], abs=1e-3)


def test_all_193_values_of_the_human_development_index(data):
    path = data / "tables" / "composite" / "hdi_2022.xlsx"
    system = System(
        (
            Indicator("Life expectancy", low=20, high=85),
            Indicator("Expected years", ("education",), low=0, high=18),
            Indicator("Mean years", ("education",), low=0, high=15),
            Indicator("Gross national income", low=100, high=75_000, log=True),
        ),
        group_aggregations={(): "geometric"},
    )
    found = quality_index(path, system).table.query("year == 2022").set_index("place")["lqci"]
    official = (
        bluegreen.read_table(path).query("year == 2022").pivot(index="place", columns="indicator", values="value")
    )
    official = official.dropna(subset="GNI per capita rank minus HDI rank")["Human Development Index (HDI) Value"]
    assert len(official) == 193
    assert (found[official.index] / 100).round(3).tolist() == pytest.approx(official.round(3).tolist())


def test_asem(data):
    folder = data / "tables" / "composite"
    system = pd.read_csv(folder / "asem_indicators.csv").drop(columns=["Denominator", "Target", "Agg3"])
    found, expected = quality_index(folder / "asem_treated.csv", system).table, pd.read_csv(folder / "asem_results.csv")
    assert found["lqci"].tolist() == pytest.approx(expected["Index"].tolist())
    assert found["Physical"].tolist() == pytest.approx(expected["Physical"].tolist())


def test_a_new_year_never_regrades_the_old_ones_unless_asked(tmp_path):
    def grades(green, **options):
        return quality_index(town(green), more=["green"], out=tmp_path / "q.csv", **options).table[["lqci", "level"]]

    before, after = grades([10, 14, 20]), grades([10, 14, 20, 40])
    assert after[:3].equals(before)
    assert after["lqci"][3] == pytest.approx(300)
    assert grades([10, 14, 20, 40], refit=True)["lqci"][2] == pytest.approx(100 / 3)


@pytest.mark.parametrize(
    ("fill", "expected"), [("reweight", 50), ("previous", 31.25), ("interpolate", 68.75 - 18.75), ("worst", 12.5)]
)
def test_each_rule_for_gaps_marks_what_it_filled(fill, expected):
    system = System((FIXED.indicators[0], FIXED.indicators[1], Indicator("rain", low=0, high=1, weight=4)))
    index = quality_index(town([10, np.nan, 30]).assign(rain=0.5), system, fill=fill)
    assert index.table["lqci"][1] == pytest.approx(25 + expected / 2)
    assert (bluegreen.contributions(index)["mark"] != "").sum() == 1


def test_a_constant_indicator_and_a_single_row_give_no_nan():
    assert quality_index(town([5, 10, 15]), more=["green", "smoke"]).table["lqci"].tolist() == pytest.approx(
        [25, 50, 75]
    )
    assert quality_index(town([5]), more=["green"]).table["lqci"].tolist() == pytest.approx([50])


@given(
    st.integers(0, 999),
    st.sampled_from(["arithmetic", "geometric"]),
    st.sampled_from(["minmax", "zscore"]),
    st.sampled_from(["given", "critic", "entropy+given"]),
)
def test_contributions_add_up_to_each_score_and_each_change(seed, aggregate, normalise, weights):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.random((6, 5)), columns=list("abcde")).assign(place="A", year=range(2000, 2006))
    system = System(
        tuple(
            Indicator(name, ("one" if name < "c" else "two",), rng.choice(["more", "less"]), weight=rng.uniform(1, 3))
            for name in "abcde"
        )
    )
    index = quality_index(table, system, aggregate=aggregate, normalise=normalise, weights=weights)
    lqci = index.table.set_index("year")["lqci"]
    sums = bluegreen.contributions(index).groupby("year")[["points", "obstacle"]].sum()
    assert sums["points"].tolist() == pytest.approx(lqci.tolist())
    assert sums["obstacle"].tolist() == pytest.approx([100] * 6)
    for (start, end), points in bluegreen.changes(index).groupby(["start", "end"])["points"].sum().items():
        assert points == pytest.approx(lqci[end] - lqci[start])


def test_inconsistent_judgements_stop_the_index_unless_accepted():
    table = town([1, 2, 3]).assign(rain=[3, 1, 2])
    circle = pd.DataFrame(
        [["green", 1, 5, 1 / 5], ["smoke", 1 / 5, 1, 5], ["rain", 5, 1 / 5, 1]], columns=["", "green", "smoke", "rain"]
    )
    with pytest.raises(InputError, match="contradict"):
        quality_index(table, judgements=circle)
    assert quality_index(table, judgements=circle, accept_inconsistent=True).grader.weights == pytest.approx(
        [1 / 3] * 3
    )


def test_uncertainty_is_nil_where_the_indicators_agree():
    table = pd.concat([town([36], 10, "agree"), town([40], 100, "differ")])
    agree, differ = bluegreen.uncertainty(quality_index(table, FIXED)).itertuples()
    assert (agree.low, agree.high, agree.level_chance) == pytest.approx((90, 90, 1))
    assert 64.2 < differ.low < 72 and 78 < differ.high < 83.4  # the extremes are 2.25 / 3.5 and 3.75 / 4.5


def test_a_break_and_a_duplicate_are_flagged(tmp_path):
    table = town([175, 180, 178, 185, 29_565, 29_000, 29_100], [1, 2, 3, 4, 5, 6, 7]).assign(
        haze=lambda t: 2 * t["smoke"]
    )
    quality_index(table, out=tmp_path / "q.xlsx")
    sheets = pd.read_excel(tmp_path / "q.xlsx", None)
    assert sheets["breaks"][["year", "indicator"]].to_numpy().tolist() == [[2014, "green"]]
    assert sheets["duplicates"][["indicator", "other"]].to_numpy().tolist() == [["smoke", "haze"]]


def test_a_trend_is_forecast_only_where_it_would_have_won():
    table = pd.concat([town(np.arange(10.0, 26, 2)), town([20, 24, 19, 23, 20, 24, 19, 23], place="B")])
    ahead = bluegreen.forecast(quality_index(table, FIXED), 1).table
    assert ahead["method"].tolist() == ["damped trend", "same as last"]
    assert ahead["lqci"].tolist() == pytest.approx([57.5 + 0.85 * 3.75, 55.625])


def test_what_if_and_goal_seeking_by_hand():
    index = quality_index(town([10.0]), FIXED)
    assert bluegreen.what_if(index, {"green": "+5"})["change"][0] == pytest.approx(75 * 5 / 40)
    goal = bluegreen.seek_level(index, "II", {"green": (0, 40)})
    assert goal.reached and goal.changes["needed"][0] == pytest.approx(20, abs=0.05)
    assert not bluegreen.seek_level(index, "II", {"green": (0, 15)}).reached
