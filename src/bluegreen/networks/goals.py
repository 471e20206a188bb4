"""Goal seeking: the smallest change of inputs, within bounds, that brings an output up to a target."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from bluegreen.networks.search import Budget, minimise


def smallest_change(
    output: Callable[[np.ndarray], np.ndarray], low: np.ndarray, high: np.ndarray, target: float, seed: int = 0
) -> tuple[np.ndarray, bool]:
    """The change of least Euclidean length from 0, and whether it reaches the target. If none does, the best found.

    `output` takes a change in each row. Paper B's genetic algorithm explores, and a gradient method finishes.
    """
    size = len(low)
    middle = (low + high) / 2
    half = (high - low) / 2
    stay = np.clip(0, low, high)
    if output(stay[None])[0] >= target:
        return stay, True

    def slope(change: np.ndarray) -> np.ndarray:
        nudged = output(change + 1e-6 * np.vstack([np.eye(size), -np.eye(size)]))
        return (nudged[:size] - nudged[size:]) / 2e-6

    def cost(population: np.ndarray) -> np.ndarray:
        changes = middle + half * population
        shortfall = np.maximum(target - output(changes), 0) / (target - output(stay[None])[0])
        return np.linalg.norm(changes, axis=1) + 10 * np.linalg.norm(high - low) * shortfall

    explored = middle + half * minimise(cost, size, "ga", Budget(40, 100), np.random.default_rng(seed)).best
    limits = list(zip(low, high, strict=True))
    margin = 1e-7 * max(abs(target), 1)
    highest = minimize(
        lambda change: -output(change[None])[0], explored, jac=lambda change: -slope(change), bounds=limits
    ).x
    if output(highest[None])[0] < target:
        return highest, False
    reaches = {"type": "ineq", "fun": lambda change: output(change[None])[0] - target - margin, "jac": slope}
    polished = [
        minimize(
            lambda change: change @ change,
            start,
            jac=lambda change: 2 * change,
            bounds=limits,
            constraints=reaches,
            tol=1e-12,
        ).x
        for start in (stay, explored, highest)
    ]
    return min(
        (change for change in (*polished, explored, highest) if output(change[None])[0] >= target),
        key=lambda change: change @ change,
    ), True
