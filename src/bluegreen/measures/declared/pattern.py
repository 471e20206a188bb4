"""The landscape metrics of blue, green and canopy."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from bluegreen.measures.measure import Goalposts, Grows, Measure, Words

if TYPE_CHECKING:
    from bluegreen.measures.city import City

_CONVENTION = Words(
    "The goalposts of landscape metrics are a convention of bluegreen, and not a standard.",
    "景观指数的评分区间是 bluegreen 的约定，并非标准。",
)
_GROUPS = {"blue": Words("blue", "蓝色"), "green": Words("green", "绿色"), "canopy": Words("canopy", "树冠")}
_KINDS = {"blue": ("pond",), "green": ("park",), "canopy": ("woodland",)}
_ZERO_IF_ABSENT = ("CA", "PLAND", "LPI", "TCA", "CPLAND", "MESH")


class _Metric(NamedTuple):
    label: Words
    unit: str
    goalposts: Goalposts | None = None
    direction: Literal["more", "less"] = "more"


# Sizes and densities span orders of magnitude, so they score by logarithm.
METRICS = {
    "CA": _Metric(Words("area", "空间面积"), "ha"),
    "NP": _Metric(Words("patch count", "斑块数量"), "patches", direction="less"),
    "PLAND": _Metric(Words("cover", "空间占比"), "%", Goalposts(0, 45, _CONVENTION)),
    "LPI": _Metric(Words("largest patch", "最大斑块占比"), "%", Goalposts(0, 25, _CONVENTION)),
    "AREA_MN": _Metric(Words("mean patch size", "斑块平均面积"), "ha", Goalposts(0.05, 50, _CONVENTION, log=True)),
    "AI": _Metric(Words("aggregation", "斑块聚集度"), "%", Goalposts(50, 100, _CONVENTION)),
    "PD": _Metric(Words("patch density", "斑块密度"), "per 100 ha", Goalposts(0.1, 100, _CONVENTION, log=True), "less"),
    "LSI": _Metric(Words("shape index", "斑块形状指数"), "", Goalposts(1, 100, _CONVENTION, log=True), "less"),
}
_BLUE_HIGHS = {"PLAND": 10, "LPI": 5}  # a town has far less water than green


def as_indicator(
    metric: str, values: np.ndarray | float, class_ha: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """A metric's values, and where they are undefined. No patches at all is not the best possible patch density."""
    if metric in _ZERO_IF_ABSENT:
        return np.where(np.isnan(values), 0, values), np.zeros(np.shape(values), bool)
    return np.asarray(values), np.isnan(values) | ~np.greater(class_ha, 0)


def class_measure(owner: str, metric: str) -> Measure:
    """Any class-level metric of a class or a group."""

    def measured(city: City, place: str) -> tuple[np.ndarray, np.ndarray]:
        row = city.pattern.row(place, owner)
        return as_indicator(metric, row.get(metric, np.nan), row.get("CA", np.nan))

    name = f"{owner} {metric}"
    return Measure(
        name,
        Words(name, name),
        "",
        value=lambda city, place: float(measured(city, place)[0]),
        is_absent=lambda city, place: bool(measured(city, place)[1]),
        scores_plans="on request",
    )


def _group_measure(group: str, metric: str) -> Measure:
    label, unit, goalposts, direction = METRICS[metric]
    if goalposts and group == "blue":
        goalposts = replace(goalposts, high=_BLUE_HIGHS.get(metric, goalposts.high))
    return replace(
        class_measure(group, metric),
        label=Words(f"{_GROUPS[group].en} {label.en}", _GROUPS[group].zh + label.zh),
        unit=unit,
        direction=direction,
        goalposts=None if group == "canopy" else goalposts,
        kinds=_KINDS[group],
        gain=Grows(group, metric),
        mapped_group=group if metric in _ZERO_IF_ABSENT else None,
    )


MEASURES = [_group_measure(group, metric) for group in _GROUPS for metric in METRICS]
