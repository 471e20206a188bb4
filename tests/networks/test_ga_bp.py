import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import linregress
from sklearn.utils.estimator_checks import parametrize_with_checks

from bluegreen import GABPRegressor, InputError, fit_model, key_factors, predict, validate_model
from bluegreen.networks import perceptron
from bluegreen.networks.folds import make_folds
from bluegreen.networks.regression import regression_table
from bluegreen.networks.search import Budget, minimise
from bluegreen.networks.validation import errors


def planted(rows, noise=0.05, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(-2, 2, (rows, 3)), columns=["a", "b", "idle"])
    return table.assign(y=np.sin(2 * table["a"]) + 0.2 * table["b"] ** 2 + rng.normal(0, noise, rows))


@parametrize_with_checks([GABPRegressor(3, members=2, generations=3, epochs=15)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 99))
def test_derivatives_equal_finite_differences(inputs, hidden, seed):
    rng = np.random.default_rng(seed)
    rows, weights = (
        perceptron.with_ones(rng.normal(size=(5, inputs))),
        rng.normal(size=perceptron.weight_count(inputs, hidden)),
    )
    outputs, activations = perceptron.forward(weights, rows)
    numeric = (perceptron.forward(weights + 1e-7 * np.eye(len(weights)), rows)[0] - outputs) / 1e-7
    assert perceptron.jacobian(weights, rows, activations) == pytest.approx(numeric, abs=1e-5)
    assert perceptron.back_propagate(weights, rows, activations, outputs) == pytest.approx(numeric @ outputs, abs=1e-4)


@pytest.mark.parametrize("start", ["ga", "swarm", "ants"])
def test_each_search_beats_chance_at_equal_cost(start):
    def cost(name):
        found = minimise(
            lambda points: np.square(points - 0.3).sum(axis=1), 12, name, Budget(), np.random.default_rng(0)
        )
        assert (np.diff(found.history[:, 0]) <= 0).all()
        return found.history[-1, 0]

    assert cost(start) < cost("random") / 3


@pytest.mark.parametrize(
    ("settings", "most"),
    [
        ({}, 0.07),
        ({"trainer": "lm"}, 0.1),
        ({"trainer": "momentum", "learning_rate": 0.02, "epochs": 1500, "members": 1}, 0.3),
    ],
)
def test_a_planted_curve_is_learnt(settings, most):
    new = planted(500, seed=1)
    misses = predict(fit_model(planted(200), "y", **settings), new)["predicted"] - new["y"]
    assert np.sqrt(np.mean(misses**2)) < most


@pytest.mark.parametrize(("rows", "noise"), [(40, 1.0), (200, 0.1)])
def test_intervals_hold_about_nine_in_ten(rows, noise):
    results = [predict(fit_model(planted(rows, noise, seed), "y"), planted(500, noise, 99)) for seed in range(6)]
    assert 0.85 < np.mean([each["y"].between(each["low"], each["high"]) for each in results]) < 0.96


def test_noise_is_not_learnt_by_heart_and_the_verdict_says_so():
    table = pd.DataFrame(np.random.default_rng(3).normal(size=(50, 7)), columns=[*"abcdef", "y"])
    result = validate_model(table, "y", models=["ga-bp", "mean"], repeats=1)
    assert "found nothing" in result.summary
    assert result.scores["rmse"][0] < 1.15 * result.scores["rmse"][1]


def test_a_standard_split_of_yacht(data):
    table = pd.read_csv(data / "tables" / "regression" / "yacht.csv")
    tested = np.random.RandomState(1).permutation(len(table))[277:]
    result = predict(fit_model(table.drop(tested), table.columns[-1]), table.iloc[tested])
    assert np.sqrt(np.mean((result["predicted"] - result[table.columns[-1]]) ** 2)) < 0.67  # the published network


def test_error_measures_by_hand():
    found = errors(np.array([1.0, 2, 4]), np.array([2.0, 2, 2]))
    assert [found[name] for name in ("mse", "mae", "mape", "r2")] == pytest.approx([5 / 3, 1, 50, 1 - 15 / 14])


@given(st.sampled_from(["loo", "kfold", "split", "forward", "place"]), st.integers(20, 60))
def test_no_fold_learns_what_it_is_tested_on(scheme, rows):
    labels = np.arange(rows) % 7 + 2000
    for train, test in make_folds(scheme, rows, 0, 5, labels):
        assert len(test) and not set(train) & set(test)
        assert scheme != "forward" or labels[train].max() < labels[test].min()
        assert scheme != "place" or not set(labels[train]) & set(labels[test])


def test_the_commands_fit_store_predict_and_validate(tmp_path, command):
    table, model = tmp_path / "t.csv", tmp_path / "m.json"
    planted(60).assign(name="x").to_csv(table, index=False)
    assert "name" in command("model", "fit", table, "--target", "y", "--out", model).err
    pd.DataFrame({"IDLE": [0, 0], "b": [1, 1], "a": [0.5, 9]}).to_csv(tmp_path / "new.csv", index=False)
    command("model", "predict", model, tmp_path / "new.csv", "--out", tmp_path / "p.csv")
    predicted = pd.read_csv(tmp_path / "p.csv")
    assert predicted["predicted"][0] == pytest.approx(np.sin(1) + 0.2, abs=0.2)
    assert predicted["outside_range"].fillna("").tolist() == ["", "a"]
    command(
        "model",
        "validate",
        table,
        "--target",
        "y",
        "--scheme",
        "loo",
        "--preset",
        "paper",
        "--repeats",
        1,
        "--out",
        tmp_path / "v.csv",
    )
    scores = pd.read_csv(tmp_path / "v.csv", index_col="model")["rmse"]
    assert list(scores.index) == ["ga-bp", "bp", "ridge", "mean"]
    assert scores["mean"] == pytest.approx(planted(60)["y"].std(ddof=0) * 60 / 59)
    damaged = json.loads(model.read_text())
    damaged["ensemble"]["weights"] = [[1, 2, 3]]
    model.write_text(json.dumps(damaged))
    assert "not a whole" in command("model", "predict", model, table, code=2).err


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (planted(3), "at least"),
        (planted(20).assign(y=1.0), "nothing to learn"),
        (planted(20).assign(y="good"), "holds text"),
    ],
)
def test_a_table_that_cannot_teach_is_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        fit_model(table, "y")


def test_planted_factors_are_ranked():
    importance = key_factors(planted(120), "y", members=2).importance
    assert importance["input"].tolist() == ["a", "b", "idle"]
    assert importance["clear"][:2].all() and importance["rmse_rise"][2] < 0.02


def test_the_f_test_of_one_input_is_the_t_test_of_its_slope():
    table = planted(30)
    row, line = (
        regression_table(table[["a"]].to_numpy(), table["y"].to_numpy(), ["a"]).iloc[0],
        linregress(table["a"], table["y"]),
    )
    assert [row["slope"], row["f"], row["p"]] == pytest.approx(
        [line.slope, (line.slope / line.stderr) ** 2, line.pvalue]
    )
