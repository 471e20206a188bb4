"""How well the green spaces are joined."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bluegreen.measures.measure import Goalposts, Links, Measure, Needs, Words

if TYPE_CHECKING:
    from bluegreen.measures.city import City


_AS_GREEN_COVER = Words(
    "Connected green has the goalposts of green cover, which it equals where all green is one space.",
    "连通绿地沿用绿色空间占比的评分区间；当绿地连成一片时，两者相等。",
)


def connected_ha(city: City, place: str) -> float:
    return city.linked_within("green", place).connected_ha(city.workers)


def connected_percent(city: City, place: str) -> float:
    return 100 * connected_ha(city, place) / city.mapped_ha(place)


MEASURES = [
    Measure(
        "connected_ha",
        Words("Connected green", "绿地连通面积"),
        "ha",
        connected_ha,
        needs=(Needs.GREEN_CLASSES,),
        objective="connectivity",
        kinds=("woodland", "greenway"),
        gain=Links("green", "hectares"),
        gain_label=Words("Connected area gained (ha)", "连通面积增量（公顷）"),
        scores_plans="as a whole",
    ),
    Measure(
        "connected_percent",
        Words("Share of connected green", "连通绿地占比"),
        "%",
        connected_percent,
        needs=(Needs.GREEN_CLASSES,),
        goalposts=Goalposts(0, 45, _AS_GREEN_COVER),
        kinds=("woodland", "greenway"),
        gain=Links("green", "percent"),
        scores_plans="on request",
    ),
]
