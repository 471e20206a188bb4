"""Training one network from its starting weights."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.linalg import lapack

from bluegreen.networks.perceptron import back_propagate, forward, hidden_count, jacobian

PATIENCE = 6  # MATLAB's count of validation checks
_MAX_DAMPING = 1e10  # beyond it no step helps. It is MATLAB's mu_max
_DECAY_FLOORS = (0.03, 0.2, 0.8, 2.5, 7, 20, 200)


def descend_with_momentum(
    weights: np.ndarray, inputs: np.ndarray, target: np.ndarray, rate: float, momentum: float
) -> Iterator[tuple[np.ndarray, float]]:
    """Each epoch's weights and mean squared error."""
    velocity = np.zeros_like(weights)
    while True:
        outputs, activations = forward(weights, inputs)
        errors = outputs - target
        yield weights, errors @ errors / len(target)
        velocity = momentum * velocity - 2 * rate / len(target) * back_propagate(weights, inputs, activations, errors)
        weights = weights + velocity


class LevenbergMarquardt:
    """Minimises the squared errors plus `decay` x squared weights. Iterating yields weights and mean squared error."""

    def __init__(self, weights: np.ndarray, inputs: np.ndarray, target: np.ndarray) -> None:
        self.weights = weights
        self.decay = np.zeros_like(weights)
        self._inputs = inputs
        self._target = target
        self._damping = 1.0
        self._linearise(*forward(weights, inputs))

    def _linearise(self, outputs: np.ndarray, activations: np.ndarray) -> None:
        self.errors = outputs - self._target
        self.jacobian = jacobian(self.weights, self._inputs, activations)
        self._curvature = self.jacobian @ self.jacobian.T

    def factor(self, damping: float = 0.0) -> np.ndarray | None:
        """The Cholesky factor of the regularised curvature, unless rounding has made it indefinite."""
        matrix = self._curvature.copy()
        matrix.reshape(-1)[:: len(matrix) + 1] += self.decay + damping
        lower, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
        return None if failed else lower

    def __iter__(self) -> Iterator[tuple[np.ndarray, float]]:
        while self._damping < _MAX_DAMPING:
            yield self.weights, self.errors @ self.errors / len(self.errors)
            self._step()

    def _step(self) -> None:
        gradient = self.jacobian @ self.errors + self.decay * self.weights
        loss = self.errors @ self.errors + self.decay @ self.weights**2
        while self._damping < _MAX_DAMPING:
            if (lower := self.factor(self._damping)) is not None:
                trial = self.weights - lapack.dpotrs(lower, gradient, lower=True)[0]
                outputs, activations = forward(trial, self._inputs)
                errors = outputs - self._target
                if errors @ errors + self.decay @ trial**2 < loss:
                    self.weights = trial
                    self._damping = max(self._damping / 3, 1e-9)
                    self._linearise(outputs, activations)
                    return
            self._damping *= 4


def stop_early(
    epochs: Iterator[tuple[np.ndarray, float]],
    inputs: np.ndarray,
    target: np.ndarray,
    limit: int,
    goal: float,
    patience: int,
) -> np.ndarray:
    """Keep the weights that did best on the held-out rows."""
    best = np.empty(0)
    least = np.inf
    since = 0
    for weights, training_error in islice(epochs, limit + 1):
        errors = forward(weights, inputs)[0] - target
        since += 1
        if (error := errors @ errors) < least:
            best = weights
            least = error
            since = 0
        if since >= patience or training_error < goal:
            break
    return best


def regularise(
    weights: np.ndarray, inputs: np.ndarray, target: np.ndarray, limit: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """MacKay's Bayesian regularisation, with one decay for each input's weights, so that idle inputs fade out.

    On few noisy rows his estimate of the noise collapses, and the network learns them by heart. So the weights and
    decays that it gives are followed by ever smoother ones, for held-out rows to choose from.
    """
    rows, columns = inputs.shape
    hidden = hidden_count(weights, columns)
    group = np.r_[np.tile(np.arange(columns), hidden), np.full(hidden + 1, columns)]
    sizes = np.bincount(group)
    solver = LevenbergMarquardt(weights, inputs, target)
    solver.decay[:] = 0.05
    settled = np.inf
    for epoch, (weights, error) in enumerate(islice(solver, limit + 1)):
        if epoch < 10 or epoch % 5:
            continue
        whitening = _inverse_factor(solver)
        determined = sizes - np.bincount(group, solver.decay * np.einsum("ij,ij->j", whitening, whitening))
        noise = max(error * rows / max(rows - determined.sum(), 1.0), 1e-8)
        squares = np.bincount(group, weights**2)
        # Each group leans on the pooled estimate as if it had one more weight, which steadies small tables.
        pooled = squares.sum() / max(determined.sum(), 1e-3)
        variance = (squares + pooled) / (np.maximum(determined, 0) + 1)
        solver.decay = np.clip(noise / np.maximum(variance, 1e-12), 1e-7, 1e4)[group]
        if abs(noise - settled) < 1e-3 * noise:
            break
        settled = noise
    path = [(solver.weights, solver.decay)]
    for floor in _DECAY_FLOORS:
        decay = np.maximum(solver.decay, floor)
        path.append(
            (settle(path[-1][0], decay, inputs, target) if (decay != path[-1][1]).any() else path[-1][0], decay)
        )
    return path


def settle(
    weights: np.ndarray, decay: np.ndarray, inputs: np.ndarray, target: np.ndarray, epochs: int = 8
) -> np.ndarray:
    solver = LevenbergMarquardt(weights, inputs, target)
    solver.decay = decay
    deque(islice(solver, epochs + 1), maxlen=0)
    return solver.weights


def _inverse_factor(solver: LevenbergMarquardt) -> np.ndarray:
    damping = 0.0
    while (lower := solver.factor(damping)) is None:
        damping = 10 * damping + 1e-8
    return lapack.dtrtri(lower, lower=True, overwrite_c=True)[0]
