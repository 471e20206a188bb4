"""From the names that a user asks for to columns of values."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from operator import or_

import numpy as np

from bluegreen.errors import InputError, require_choice, suggestion
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.pattern.catalogue import METRICS, PAPER_METRICS, SUMMARIES, Formula, Metric
from bluegreen.pattern.sums import Need, Sums
from bluegreen.pattern.survey import Rules

LEVELS = ("patch", "class", "landscape")
_DEFAULTS = {
    "patch": ("AREA", "PERIM", "SHAPE"),
    "class": PAPER_METRICS,
    "landscape": ("TA", *PAPER_METRICS[2:], "SHDI"),
}
_OPTIONS = {
    "search_radius_m": "a search radius (--radius)",
    "possible_classes": "the number of possible classes (--max-classes)",
}


def declaration(name: str) -> Metric:
    """The metric itself, or for a summary such as SHAPE_MN, the metric that it summarises."""
    return METRICS.get(name) or METRICS[name.rpartition("_")[0]]


def formula_at(metric: Metric, level: str) -> Formula | None:
    return metric.per_class if level == "class" else metric.landscape


def names_at(level: str) -> list[str]:
    if level == "patch":
        return [metric.name for metric in METRICS.values() if metric.patch]
    names = []
    for metric in METRICS.values():
        names += [metric.name] if formula_at(metric, level) else []
        names += [f"{metric.name}_{summary}" for summary in SUMMARIES] if metric.summarised else []
    return list(dict.fromkeys(names))


def choose(wanted: str | Sequence[str] | None, level: str, rules: Rules) -> list[str]:
    """Check the names, which may come as one comma-separated text in any letter case."""
    require_choice("level", level, LEVELS)
    known = names_at(level)
    parts = wanted.replace(",", " ").split() if isinstance(wanted, str) else wanted
    names = [name.upper() for name in parts or _DEFAULTS[level]]
    if names == ["ALL"]:
        return [name for name in known if _missing_setting(name, rules) is None]
    for name in names:
        if name not in known:
            levels = [other for other in LEVELS if name in names_at(other)]
            hint = f"It exists at {' and '.join(levels)} level." if levels else suggestion(name, known)
            raise InputError(f"There is no {level}-level metric '{name}'. {hint}")
        if setting := _missing_setting(name, rules):
            raise InputError(f"{name} needs {_OPTIONS[setting]}. Give it, or leave {name} out.")
    return list(dict.fromkeys(names))


def needs_of(names: Sequence[str]) -> Need:
    return reduce(or_, (declaration(name).needs for name in names))


def evaluate(sums: Sums, names: Sequence[str], level: str) -> dict[str, np.ndarray]:
    """One value a patch, a class or a landscape for each name. Undefined values are NaN."""
    columns: dict[str, np.ndarray] = {}
    summaries: dict[str, dict[str, np.ndarray]] = {}
    with np.errstate(all="ignore"):
        for name in names:
            metric = declaration(name)
            if level == "patch" and metric.patch:
                values = metric.patch(sums.table)
            elif formula := formula_at(metric, level):
                values = np.atleast_1d(formula(sums))
            else:
                if metric.name not in summaries:
                    summaries[metric.name] = _summarise(metric, sums, level)
                values = summaries[metric.name][name.rpartition("_")[2]]
            columns[name] = np.where(np.isfinite(values), values, np.nan)
    return columns


def _summarise(metric: Metric, sums: Sums, level: str) -> dict[str, np.ndarray]:
    if metric.patch:
        values = metric.patch(sums.table)
        weights = sums.table.area_m2
        bounds = sums.table.bounds
    else:
        weights = np.concatenate(sums.disjunct_cores_m2)
        values = weights / M2_PER_HA
        bounds = np.cumsum([0, *map(len, sums.disjunct_cores_m2)])
    groups = pairwise(bounds if level == "class" else bounds[[0, -1]])
    # FRAGSTATS gives 0 to a class without cores, but nothing to one without a nearest neighbour.
    empty = np.nan if metric.patch else 0.0
    rows = [_statistics(values[first:end], weights[first:end], empty) for first, end in groups]
    return dict(zip(SUMMARIES, np.array(rows).T, strict=True))


def _statistics(values: np.ndarray, weights: np.ndarray, empty: float) -> list[float]:
    defined = np.isfinite(values)
    if not defined.all():
        values = values[defined]
        weights = weights[defined]
    if len(values) == 0:
        return [empty] * len(SUMMARIES)
    ordered = np.sort(values)  # with so many ties, sorting beats selecting
    middle = (len(values) - 1) / 2
    mean = values.mean()
    deviation = values.std()
    median = (ordered[int(middle)] + ordered[int(middle + 0.5)]) / 2
    weighted = np.einsum("i,i", values, weights) / weights.sum()
    return [mean, weighted, median, ordered[-1] - ordered[0], deviation, 100 * deviation / mean if mean else 0.0]


def _missing_setting(name: str, rules: Rules) -> str | None:
    setting = declaration(name).setting
    return setting if setting and getattr(rules, setting) is None else None
