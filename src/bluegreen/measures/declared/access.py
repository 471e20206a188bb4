"""Who lives near green and water."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from bluegreen.accessibility.summary import ENOUGH_M2
from bluegreen.measures.measure import Goalposts, Measure, Needs, Reach, Supplies, Words

if TYPE_CHECKING:
    from bluegreen.measures.city import City

_EVERYONE = Goalposts(
    0, 100, Words("A share of residents runs from nobody to everybody.", "居民比例的区间为从无人到全体。")
)
_ENOUGH = Goalposts(
    0,
    100,
    Words(
        "Each resident's share of the green within reach counts up to 9 m², which is a convention.",
        "每位居民分得的可达绿地最多按 9 平方米计，该值为约定值。",
    ),
)


def residents_near(group: str, city: City, place: str) -> float:
    own = city.peopled.members.get(place)
    return math.nan if own is None else float((city.peopled.residents.people[own] * city.served(group)[own]).sum())


def percent_near(group: str, city: City, place: str) -> float:
    return city.percent_near(group).get(place, math.nan)


def percent_in_worst_district(city: City, place: str) -> float:
    if place != city.place:
        return percent_near("green", city, place)
    _, *districts = city.percent_near("green").values()
    return min(districts)


def supply_met(city: City, place: str) -> float:
    catchment = city.peopled
    if (own := catchment.members.get(place)) is None:
        return math.nan
    met = np.minimum(catchment.green_m2[own] / ENOUGH_M2, 1)
    return float(100 * np.average(met, weights=catchment.residents.people[own]))


MEASURES = [
    Measure(
        "green_served",
        Words("Residents near green", "绿地覆盖的居民"),
        "",
        partial(residents_near, "green"),
        needs=(Needs.WALKS_TO_GREEN,),
        objective="access",
        has_subgroups=True,
        gain=Reach("green", "residents"),
        gain_label=Words("Residents newly near green", "绿地新覆盖的居民（人）"),
        gain_column="green_newly_served",
        scores_plans="as a whole",
    ),
    Measure(
        "green_percent",
        Words("Share near green", "绿地覆盖人口"),
        "%",
        partial(percent_near, "green"),
        needs=(Needs.WALKS_TO_GREEN,),
        goalposts=_EVERYONE,
        gain=Reach("green", "percent"),
    ),
    Measure(
        "worst_percent",
        Words("Worst district's share near green", "最差分区的绿地覆盖人口"),
        "%",
        percent_in_worst_district,
        needs=(Needs.WALKS_TO_GREEN, Needs.DISTRICTS),
        goalposts=_EVERYONE,
        objective="equity",
        has_subgroups=True,
        gain=Reach("green", "worst district"),
        gain_label=Words("Gain of the worst district that can be helped (points)", "可改善的最差分区的增幅（百分点）"),
        scores_plans="as a whole",
    ),
    Measure(
        "supply_percent",
        Words("Need for green that is met", "绿地需求满足度"),
        "%",
        supply_met,
        needs=(Needs.WALKS_TO_GREEN,),
        goalposts=_ENOUGH,
        objective="supply",
        gain=Supplies(),
        scores_plans="on request",
    ),
    Measure(
        "blue_served",
        Words("Residents near water", "水体覆盖的居民"),
        "",
        partial(residents_near, "blue"),
        needs=(Needs.WALKS_TO_BLUE,),
        objective="water",
        has_subgroups=True,
        kinds=("pond",),
        gain=Reach("blue", "residents"),
        gain_label=Words("Residents newly near water", "水体新覆盖的居民（人）"),
        gain_column="blue_newly_served",
        scores_plans="as a whole",
    ),
    Measure(
        "blue_percent",
        Words("Share near water", "水体覆盖人口"),
        "%",
        partial(percent_near, "blue"),
        needs=(Needs.WALKS_TO_BLUE,),
        goalposts=_EVERYONE,
        kinds=("pond",),
        gain=Reach("blue", "percent"),
    ),
]
