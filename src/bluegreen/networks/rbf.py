"""Paper A's radial basis function network: k-means centres, Gaussian units, least-squares output weights."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist
from scipy.special import log_softmax

Width = float | Literal["auto", "paper"]
Ridge = float | Literal["auto"]
_WIDTHS = (0.7, 1.0, 1.5, 2.2)  # inputs are scaled to a total variance of 1
_RIDGES = (0.003, 0.02, 0.06, 0.2, 0.6)
PAPER: dict[str, Any] = {"centre_count": 20, "width": "paper", "ridge": 0.0, "whiten": False, "calibrate": False}
_FOLDS = 8  # on which the width and the ridge are chosen
_LLOYD_STEPS = 15  # the centres need only cover the samples, and not converge
_PRIOR_FLOOR = 0.02  # shared among the classes, so that a rare one is never ruled out


@dataclass(frozen=True)
class RBFNetwork:
    offset: np.ndarray
    projection: np.ndarray  # inputs become (x - offset) @ projection
    centres: np.ndarray
    width: float  # sigma of Eq. 14
    weights: np.ndarray  # centre, class
    bias: np.ndarray
    reach: float = np.inf  # farther than this from every centre, a row is unlike every class

    def scores(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Eq. 16 for each row and class, with equal priors, and whether each row is unlike every class."""
        real = np.float32 if inputs.dtype == np.float32 else np.float64
        steepness = -0.5 / self.width**2
        centres = self.centres.astype(real)
        # The whole exponent is one matrix product: [x, |x|^2, 1] against [-2c, 1, |c|^2].
        terms = (steepness * np.vstack([-2 * centres.T, np.ones(len(centres)), (centres**2).sum(axis=1)])).astype(real)
        offset, projection, weights = (array.astype(real) for array in (self.offset, self.projection, self.weights))
        scores = np.empty((len(inputs), len(self.bias)), real)
        unlike = np.empty(len(inputs), bool)
        for first in range(0, len(inputs), 512):
            rows = slice(first, first + 512)
            points = (inputs[rows] - offset) @ projection
            exponents = terms.T @ np.vstack([points.T, np.vecdot(points, points), np.ones(len(points), real)])
            unlike[rows] = exponents.max(axis=0) < steepness * self.reach**2
            scores[rows] = np.exp(np.maximum(exponents, -60, out=exponents), out=exponents).T @ weights
        return scores + self.bias.astype(real), unlike


@dataclass(frozen=True)
class Fitted:
    network: RBFNetwork
    ridge: float
    held_out_scores: np.ndarray  # each training row's, as predicted without its group

    @property
    def held_out(self) -> np.ndarray:
        return self.held_out_scores.argmax(axis=1)


def separability(classes: np.ndarray, held_out: np.ndarray) -> float:
    """The share of held-out rows that come out right, averaged over classes."""
    return float(np.mean(np.bincount(classes, held_out == classes) / np.bincount(classes)))


def paper_width(centres: np.ndarray) -> float:
    """Eq. 15."""
    return float(pdist(centres).max(initial=0) / np.sqrt(2 * len(centres))) or 1.0


def probabilities(scores: np.ndarray, priors: np.ndarray | float = 1.0) -> np.ndarray:
    by_class = np.ascontiguousarray(scores.T)
    odds = np.exp(by_class - by_class.max(axis=0)) * np.asarray(priors, scores.dtype).reshape(-1, 1)
    return (odds / odds.sum(axis=0)).T


def estimate_priors(scores: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Each class's share of a scene, by expectation maximisation (Saerens, Latinne and Decaestecker, 2002).

    Left alone, that can drive a rare class to nothing. But each class was sampled, so each keeps a small floor.
    """
    likelihoods = probabilities(scores).astype(float)
    priors = np.full(scores.shape[1], 1 / scores.shape[1])
    weights = np.ones(len(scores)) if weights is None else weights
    for _ in range(40):
        shares = priors * ((weights / (likelihoods @ priors)) @ likelihoods) / weights.sum()
        priors = (shares + _PRIOR_FLOOR / len(priors)) / (1 + _PRIOR_FLOOR)
    return (priors + _PRIOR_FLOOR) / (priors + _PRIOR_FLOOR).sum()


def fit_rbf(
    inputs: np.ndarray,
    classes: np.ndarray,
    groups: np.ndarray,
    *,
    centre_count: int = 256,
    width: Width = "auto",
    ridge: Ridge = "auto",
    emphasis: np.ndarray | None = None,
    whiten: bool = True,
    calibrate: bool = True,
    seed: int = 0,
) -> Fitted:
    """`classes` run from 0. Width, ridge and calibration are learnt from predictions for groups that were held out."""
    _, groups = np.unique(np.column_stack([classes, groups]), axis=0, return_inverse=True)
    table, row_of, repeats = np.unique(
        np.column_stack([classes, groups, inputs]), axis=0, return_inverse=True, return_counts=True
    )
    classes = table[:, 0].astype(int)
    groups = table[:, 1].astype(int)
    inputs = table[:, 2:].astype(float)
    weights = balanced_weights(classes, groups, repeats)

    offset, projection = _whitening(inputs, classes, weights, emphasis) if whiten else _unit_range(inputs)
    points = (inputs - offset) @ projection
    centres = _find_centres(points, weights, centre_count, seed)
    folds = deal_folds(classes, groups, seed)
    targets = np.eye(classes.max() + 1)[classes] - 1 / (classes.max() + 1)
    if width == "paper":
        width = paper_width(centres)
    widths = _WIDTHS if width == "auto" else [width]
    ridges = _RIDGES if ridge == "auto" else [ridge]
    trials = [trial for each in widths for trial in _try_width(points, targets, weights, folds, centres, each, ridges)]
    best = min(trials, key=lambda trial: weights @ np.square(trial.held_out - targets).sum(axis=1))

    sharpness = _sharpness(best.held_out, classes, weights) if calibrate else 1.0
    network = RBFNetwork(offset, projection, centres, best.width, sharpness * best.weights, np.zeros(targets.shape[1]))
    return Fitted(replace(network, reach=_reach(points, folds, weights)), best.ridge, sharpness * best.held_out[row_of])


def balanced_weights(classes: np.ndarray, groups: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    """Cells of one polygon repeat each other, so a polygon counts by the root of its size. Classes count alike."""
    weights = repeats / np.sqrt(np.bincount(groups, repeats))[groups]
    return weights * ((groups.max() + 1) / (classes.max() + 1) / np.bincount(classes, weights)[classes])


def _unit_range(inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spread = np.ptp(inputs, axis=0)
    return inputs.min(axis=0), np.diag(1 / np.where(spread > 0, spread, np.inf))


def _whitening(
    inputs: np.ndarray, classes: np.ndarray, weights: np.ndarray, emphasis: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Standardise, then gently shrink the directions in which the classes vary within themselves."""
    shares = weights / weights.sum()
    offset = shares @ inputs
    deviation = np.sqrt(shares @ (inputs - offset) ** 2)
    scale = 1 / np.where(deviation > 1e-9 * np.abs(offset), deviation, np.inf)
    standard = (inputs - offset) * scale
    members = np.eye(classes.max() + 1)[classes] * shares[:, None]
    within = standard - (members.T @ standard / members.sum(axis=0)[:, None])[classes]
    spreads, axes = np.linalg.eigh(within.T * shares @ within)
    projection = (axes / np.sqrt(spreads + 2) @ axes.T) * (1 if emphasis is None else emphasis)
    total = np.sqrt(shares @ np.square(standard @ projection).sum(axis=1))
    return offset, scale[:, None] * projection / (total or 1)


def _find_centres(points: np.ndarray, weights: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Eq. 20."""
    if len(points) <= count:
        return points
    # Lloyd's steps are written out, because importing scikit-learn takes longer than a small image does.
    rng = np.random.default_rng(seed)
    compact = points.astype(np.float32)
    centres = compact[rng.choice(len(points), count, replace=False, p=weights / weights.sum())]
    for _ in range(_LLOYD_STEPS):
        nearest = (np.vecdot(centres, centres) / 2 - compact @ centres.T).argmin(axis=1)
        members = csr_array((weights, (nearest, np.arange(len(points)))), (count, len(points)))
        totals = members.sum(axis=1)
        centres[totals > 0] = (members @ points)[totals > 0] / totals[totals > 0, None]
    return centres.astype(float)


def deal_folds(classes: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Deal each class's groups round the folds. A class of one group is halved, or it could never be checked."""
    rng = np.random.default_rng(seed)
    folds = np.empty(len(classes), int)
    dealt = 0
    for kind in range(classes.max() + 1):
        rows = np.flatnonzero(classes == kind)
        own = groups[rows] - groups[rows].min()
        own = own if own.any() else np.arange(len(rows)) * 2 // len(rows)
        folds[rows] = (rng.permutation(own.max() + 1)[own] + dealt) % _FOLDS
        dealt += own.max() + 1
    return folds


@dataclass(frozen=True)
class _Trial:
    width: float
    ridge: float
    weights: np.ndarray
    held_out: np.ndarray


def _try_width(
    points: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    centres: np.ndarray,
    width: float,
    ridges: tuple[float, ...] | list[float],
) -> list[_Trial]:
    """The penalty is on the roughness of the output, not on the weights, so it means the same for any centres."""
    activations, overlap = (np.exp(cdist(rows, centres, "sqeuclidean") / (-2 * width**2)) for rows in (points, centres))
    root = np.sqrt(weights)[:, None]
    held = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    parts = [(activations[rows] * root[rows], targets[rows] * root[rows]) for rows in held]
    grams = np.array([part.T @ part for part, _ in parts])
    moments = np.array([part.T @ aim for part, aim in parts])
    gram = grams.sum(axis=0)
    moment = moments.sum(axis=0)
    trials = []
    for ridge in ridges:
        penalised = gram + ridge * overlap + (1e-4 * ridge + 1e-10 * gram.max()) * np.eye(len(gram))
        held_out = np.empty_like(targets)
        for rows, own_gram, own_moment in zip(held, grams, moments, strict=True):
            held_out[rows] = activations[rows] @ _solve(penalised - own_gram, moment - own_moment)
        trials.append(_Trial(float(width), float(ridge), _solve(penalised, moment), held_out))
    return trials


def _solve(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    return lapack.dposv(matrix.T, right, lower=True)[1]


def _sharpness(held_out: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> float:
    """The factor that turns outputs into log-odds. As in Platt's method, targets stop short of certainty."""
    doubt = 1 / (len(classes) + 2)
    targets = (np.eye(held_out.shape[1])[classes] * (1 - doubt) + doubt / held_out.shape[1]) * weights[:, None]
    factors = np.geomspace(1, 30, 36)
    return float(max(factors, key=lambda factor: (targets * log_softmax(factor * held_out, axis=1)).sum()))


def _reach(points: np.ndarray, folds: np.ndarray, weights: np.ndarray) -> float:
    """Half as far again as nearly every held-out row lies from the rest."""
    step = len(points) // 1500 + 1
    points = points[::step]
    folds = folds[::step]
    weights = weights[::step]
    nearest = np.where(folds[:, None] == folds, 1e6, cdist(points, points)).min(axis=1)
    return 1.5 * float(np.quantile(nearest, 0.95, weights=weights, method="inverted_cdf"))
