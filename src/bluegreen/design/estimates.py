"""Objectives that estimate measures, and the index of them, without measuring the city again."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bluegreen.design.growth import Growth
from bluegreen.design.search import NOTHING, Objective
from bluegreen.measures.declared.pattern import as_indicator
from bluegreen.measures.measure import Grows
from bluegreen.quality.grading import Grader

Estimate = tuple[np.ndarray, np.ndarray]  # for a plan and then with each candidate: values, and where they are absent


@dataclass(frozen=True)
class Standing:
    """The whole area's latest graded row."""

    grader: Grader
    values: np.ndarray  # by indicator, as they were scored
    scores_nothing: np.ndarray
    known: dict[str, float]  # the columns that the indicators are made of
    measure_names: dict[str, str]  # those of them that are measures, with the measure's name


class Sum:
    """Each site gains the same whatever else is built."""

    def __init__(self, gains: np.ndarray) -> None:
        self._gains = gains

    def scores(self, plan: np.ndarray, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        total = float(self._gains[plan].sum())
        return total, total + self._gains[candidates]


class Scaled:
    """For another unit, or with -1, for a measure of which less is better."""

    def __init__(self, objective: Objective, factor: float) -> None:
        self._objective = objective
        self._factor = factor

    def scores(self, plan: np.ndarray, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        value, values = self._objective.scores(plan, candidates)
        return self._factor * value, self._factor * values


class GroupMetric:
    def __init__(self, growth: Growth, metric: str) -> None:
        self._growth = growth
        self._metric = metric

    def scores(self, plan: np.ndarray, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        values = np.nan_to_num(self._growth.metrics(plan, candidates)[self._metric])
        return float(values[0]), values[1:]


class IndexEstimate:
    """Columns that are in neither `metrics` nor `others` stay as they are."""

    def __init__(
        self,
        standing: Standing,
        growths: Mapping[str, Growth],
        metrics: Mapping[str, Grows],
        others: Mapping[str, Objective],
    ) -> None:
        self._standing = standing
        self._growths = growths
        self._metrics = metrics
        self._others = others
        self._offsets = {
            column: standing.known[column] - objective.scores(NOTHING, NOTHING)[0]
            for column, objective in others.items()
        }

    def scores(self, plan: np.ndarray, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        standing = self._standing
        estimates = self._estimates(plan, candidates)
        values = np.repeat(standing.values[:, None], 1 + len(candidates), axis=1)
        scores_nothing = np.repeat(standing.scores_nothing[:, None], 1 + len(candidates), axis=1)

        def column(name: str) -> tuple[np.ndarray | float, np.ndarray | bool]:
            return estimates.get(name) or (standing.known[name], False)

        for row, indicator in enumerate(standing.grader.system.indicators):
            if indicator.name not in estimates and indicator.denominator not in estimates:
                continue
            values[row], scores_nothing[row] = column(indicator.name)
            if indicator.denominator:
                divisor, _ = column(indicator.denominator)
                values[row] /= np.where(divisor == 0, np.nan, divisor)
        lqci = standing.grader.lqci(values, scores_nothing)
        return float(lqci[0]), lqci[1:]

    def _estimates(self, plan: np.ndarray, candidates: np.ndarray) -> dict[str, Estimate]:
        grown = {group: growth.metrics(plan, candidates) for group, growth in self._growths.items()}
        estimates = {
            column: as_indicator(gain.metric, grown[gain.group][gain.metric], grown[gain.group]["CA"])
            for column, gain in self._metrics.items()
        }
        for column, objective in self._others.items():
            values = np.r_[objective.scores(plan, candidates)] + self._offsets[column]
            estimates[column] = values, np.zeros(len(values), bool)
        return estimates
