"""Users' own classes: the ready chances, corrected by a linear layer and by the radial basis function network."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from bluegreen.landcover.ready.describer import CHANCES, COMPONENTS, FINE, LOOKS
from bluegreen.networks.rbf import RBFNetwork, balanced_weights, deal_folds, fit_rbf

_PENALTY = 6.0  # on the linear layer, against one sample's evidence
_TRUST = 1.5  # the power of the ready chances
_BLEND = 0.25  # of the log-odds by colour and texture alone
_FLOOR = 0.01  # of any class's inherited chance
_DOUBT = 0.3  # samples of every class that each ready class is taken to have, besides its own
_MINOR = 0.25  # the spread of the other columns, where the backbone's first component has 1
_MOST_ROWS = 1500  # regions, which bounds the time of training
_CENTRES = 96


@dataclass(frozen=True)
class Adapted:
    kinship: np.ndarray  # ready class, own class: how much of the one's ground is the other
    offset: np.ndarray
    weights: np.ndarray  # feature, own class
    bias: np.ndarray
    looks: RBFNetwork  # on colour, texture and any other bands

    def scores(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With equal priors, and whether each row is unlike every class."""
        by_looks, unlike = self.looks.scores(features[:, LOOKS])
        linear = features @ self.weights.astype(np.float32) + (self.bias - self.offset @ self.weights)
        return (_inherited(features, self.kinship) + linear + _BLEND * by_looks).astype(np.float32), unlike


def _inherited(features: np.ndarray, kinship: np.ndarray) -> np.ndarray:
    return _TRUST * np.log(features[:, CHANCES] @ kinship.astype(np.float32) + _FLOOR)


def fit_adapted(
    features: np.ndarray, classes: np.ndarray, groups: np.ndarray, emphasis: np.ndarray, seed: int
) -> tuple[Adapted, np.ndarray]:
    """Rows are cells, of which many share a region. Also gives each one's class as predicted without its group."""
    # Colours tell regions apart as well as all of them would.
    _, first, row_of, repeats = np.unique(
        np.column_stack([classes, groups, features[:, LOOKS][:, :4]]),
        axis=0,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    features = features[first]
    classes = classes[first]
    groups = np.unique(np.column_stack([classes, groups[first]]), axis=0, return_inverse=True)[1]
    weights = balanced_weights(classes, groups, repeats)
    shares = np.minimum(_MOST_ROWS / (classes.max() + 1) / np.bincount(classes), 1)[classes]
    is_used = np.random.default_rng(seed).random(len(classes)) < shares
    weights *= is_used / shares

    looks = fit_rbf(
        features[is_used, LOOKS],
        classes[is_used],
        groups[is_used],
        emphasis=emphasis[LOOKS],
        centre_count=_CENTRES,
        width=1.0,
        seed=seed,
    )
    offset = features.mean(axis=0, dtype=float)
    scale = np.zeros(features.shape[1])
    scale[FINE] = _MINOR / (features[:, FINE].std(axis=0) + 0.3)
    scale[COMPONENTS] = 1
    scale[LOOKS] = _MINOR * emphasis[LOOKS] / (features[:, LOOKS].std(axis=0) + 1e-3)
    design = np.column_stack([(features - offset) * scale, np.full(len(features), 3.0)])
    targets = np.eye(classes.max() + 1)[classes] * weights[:, None]

    def fitted(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kinship = features[rows, CHANCES].T @ targets[rows] + _DOUBT
        kinship /= kinship.sum(axis=1, keepdims=True)
        return kinship, _logistic(design[rows], _inherited(features[rows], kinship), targets[rows])

    folds = deal_folds(classes, groups, seed) % 3
    held_out = _BLEND * looks.network.scores(features[:, LOOKS])[0]
    held_out[is_used] = _BLEND * looks.held_out_scores
    for fold in np.unique(folds):
        kinship, layer = fitted(is_used & (folds != fold))
        own = folds == fold
        held_out[own] += _inherited(features[own], kinship) + design[own] @ layer
    kinship, layer = fitted(is_used)
    network = Adapted(kinship, offset, scale[:, None] * layer[:-1], design[0, -1] * layer[-1], looks.network)
    return network, held_out.argmax(axis=1)[row_of]


def _logistic(design: np.ndarray, start: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The weights of a penalised multinomial regression whose log-odds are added to `start`."""
    shape = (design.shape[1], targets.shape[1])
    totals = targets.sum(axis=1, keepdims=True)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        layer = flat.reshape(shape)
        logs = log_softmax(start + design @ layer, axis=1)
        slopes = design.T @ (np.exp(logs) * totals - targets) + _PENALTY * layer
        return _PENALTY / 2 * flat @ flat - np.vdot(targets, logs), slopes.ravel()

    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 40, "ftol": 1e-5})
    return found.x.reshape(shape)
