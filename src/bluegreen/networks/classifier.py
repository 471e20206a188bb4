"""The RBF network as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
import numpy.typing as npt
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bluegreen.networks.rbf import PAPER, Ridge, Width, estimate_priors, fit_rbf, probabilities, separability


class RBFClassifier(ClassifierMixin, BaseEstimator):
    """Gaussian units on k-means centres, with least-squares output weights and calibrated probabilities.

    Give `fit` each row's polygon as `groups`, so that neighbouring cells are never on both sides of a fold.

    Args:
        centre_count: How many Gaussian units to use at most.
        width: The units' standard deviation, in scaled inputs. "auto" chooses it by validation, and "paper" by paper
            A's Eq. 15.
        ridge: The penalty on the output weights. "auto" chooses it by validation, and 0 is plain least squares.
        whiten: Standardise the inputs, and shrink the directions in which classes vary within themselves. False scales
            them from 0 to 1.
        calibrate: Calibrate the probabilities on held-out rows. False only makes the outputs sum to 1.
        random_state: The seed of the random choices, or a NumPy `RandomState`. None gives another result each time.
    """

    def __init__(
        self,
        centre_count: int = 256,
        *,
        width: Width = "auto",
        ridge: Ridge = "auto",
        whiten: bool = True,
        calibrate: bool = True,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.centre_count = centre_count
        self.width = width
        self.ridge = ridge
        self.whiten = whiten
        self.calibrate = calibrate
        self.random_state = random_state

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Paper A's own network: inputs in 0..1, the width of Eq. 15, plain least squares, outputs that sum to 1."""
        return cls(**PAPER | changes)

    def fit(self, X: npt.ArrayLike, y: npt.ArrayLike, groups: npt.ArrayLike | None = None) -> Self:
        inputs, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        check_consistent_length(inputs, groups)
        self.classes_, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        if len(counts) < 2:
            raise ValueError("The labels hold only 1 class, and a classifier needs at least two.")
        group_of = np.arange(len(inputs)) if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
        settings = self.get_params()
        state = settings.pop("random_state")
        fitted = fit_rbf(
            inputs,
            classes,
            group_of,
            **settings,
            seed=state if isinstance(state, int) else check_random_state(state).randint(2**31),
        )
        self.network_ = fitted.network
        self.ridge_ = fitted.ridge
        self.separability_ = separability(classes, fitted.held_out)
        self.priors_ = counts / counts.sum()
        return self

    def fit_priors(self, X: npt.ArrayLike) -> Self:
        """Estimate how common each class is among these unlabelled rows, and predict with that from now on."""
        self.priors_ = estimate_priors(self._scores(X))
        return self

    def predict_proba(self, X: npt.ArrayLike) -> np.ndarray:
        scores = self._scores(X)
        if self.calibrate:
            return probabilities(scores, self.priors_)
        outputs = np.maximum(scores + 1 / len(self.classes_), 0)
        return outputs / outputs.sum(axis=1, keepdims=True)

    def predict(self, X: npt.ArrayLike) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _scores(self, X: npt.ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.network_.scores(validate_data(self, X, dtype=np.float64, reset=False))[0]
