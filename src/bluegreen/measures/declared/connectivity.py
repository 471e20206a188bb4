"""How well the green spaces are joined."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bluegreen.measures.measure import Links, Measure, Needs, Words

if TYPE_CHECKING:
    from bluegreen.measures.city import City


def connected_ha(city: City, place: str) -> float:
    return city.linked("green", place).connected_ha(city.workers)


MEASURES = [
    Measure(
        "connected_ha",
        Words("Connected green", "绿地连通面积"),
        "ha",
        connected_ha,
        needs=(Needs.GREEN_CLASSES,),
        objective="connectivity",
        kinds=("woodland",),
        gain=Links("green"),
        gain_label=Words("Connected area gained (ha)", "连通面积增量（公顷）"),
        scores_plans="as a whole",
    )
]
