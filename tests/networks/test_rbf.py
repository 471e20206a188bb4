import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.utils.estimator_checks import parametrize_with_checks

from bluegreen import RBFClassifier
from bluegreen.networks.rbf import RBFNetwork, paper_width

# Paper A, Tables 3 and 2.
CENTRES = np.array(
    [
        (0.351302, 0.106771, 0.347474, 0.004963),
        (0.348011, 0.058239, 0.665764, 0.000845),
        (0.394531, 0.043945, 0.734226, 0.133109),
    ]
)
WEIGHTS = np.array([[-3.394973], [1.950218], [2.094902]])
SAMPLES = np.array(
    [
        (0.324219, 0.113281, 0.346861, 0.003545, 0.048874),
        (0.324219, 0.109375, 0.347178, 0.006381, 0.049140),
        (0.328125, 0.109375, 0.352251, 0.004608, 0.049705),
        (0.332031, 0.109375, 0.348129, 0.007090, 0.048556),
        (0.335938, 0.105469, 0.350349, 0.003899, 0.048653),
        (0.339844, 0.105469, 0.349398, 0.004963, 0.048274),
        (0.343750, 0.105469, 0.350032, 0.002127, 0.048106),
        (0.351563, 0.105469, 0.349081, 0.002481, 0.047824),
        (0.355469, 0.105469, 0.347812, 0.008862, 0.048024),
        (0.359375, 0.105469, 0.342422, 0.007444, 0.047030),
    ]
)


def test_the_width_of_paper_a_table_3():
    assert paper_width(CENTRES) == pytest.approx(0.169221, abs=1e-6)


def test_the_outputs_of_paper_a_table_2():
    network = RBFNetwork(np.zeros(4), np.eye(4), CENTRES, paper_width(CENTRES), WEIGHTS, np.zeros(1))
    assert expit(network.scores(SAMPLES[:, :4])[0][:, 0]) == pytest.approx(SAMPLES[:, 4], abs=0.0014)


@parametrize_with_checks([RBFClassifier(centre_count=30)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_beats_the_published_rbf_network_on_statlog(data):
    train, test = (pd.read_csv(data / "imagery" / "statlog" / f"{part}.csv") for part in ("train", "test"))
    model = RBFClassifier().fit(train.iloc[:, :-1], train.iloc[:, -1])
    chances, right = model.predict_proba(test.iloc[:, :-1]), model.predict(test.iloc[:, :-1]) == test.iloc[:, -1]
    assert right.mean() > 0.879
    assert chances.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.04)


def test_a_planted_prior_is_found_from_balanced_samples():
    rng = np.random.default_rng(0)
    classes, scene = np.arange(1200) % 2, rng.random(8000) < 0.1
    model = RBFClassifier(40).fit(rng.normal(2.5 * classes[:, None], 1, (1200, 1)), classes)
    cells = rng.normal(2.5 * scene[:, None], 1, (8000, 1))
    assert model.predict(cells).mean() > 0.16
    assert model.fit_priors(cells).priors_[1] == pytest.approx(0.1, abs=0.04)


def test_grouped_validation_is_not_fooled_by_polygons_that_repeat_themselves():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(60), 10)
    inputs, labels = rng.normal(size=(60, 6))[groups] + rng.normal(0, 0.01, (600, 6)), groups % 2
    assert RBFClassifier().fit(inputs, labels).separability_ > 0.9
    assert RBFClassifier().fit(inputs, labels, groups).separability_ < 0.7
