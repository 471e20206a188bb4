"""How well the green spaces are joined."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from bluegreen.measures.measure import Links, Measure, Needs, Words

if TYPE_CHECKING:
    from bluegreen.measures.city import City

_MOST_PATCHES = 2000  # the largest, which hold nearly all of the area


def connected_ha(city: City, place: str) -> float:
    """The equivalent connected area (Saura and Pascual-Hortal, 2007). A district has only its own part of a space."""
    import shapely

    from bluegreen.pattern.connectivity import connected_area_ha

    patches = city.mapped.spaces("green", city.min_area_ha)
    if place != city.place:
        district = city.frame.in_metres(city.zones[place])
        patches = shapely.intersection(patches[shapely.intersects(district, patches)], district)
    areas = shapely.area(patches)
    largest = np.argsort(-areas, kind="stable")[: min(_MOST_PATCHES, np.count_nonzero(areas))]
    return connected_area_ha(patches[largest], city.link_m) if len(largest) else 0.0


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
