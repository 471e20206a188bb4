"""What runs off, what is retained, and what ponds."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from bluegreen.geo.inside import parts_of
from bluegreen.measures.amounts import ByKind
from bluegreen.measures.measure import Goalposts, Measure, Needs, Shortlist, Words
from bluegreen.services.storm import M_PER_MM, retained_share, runoff_mm
from bluegreen.services.stormwater import ponded_in

if TYPE_CHECKING:
    from bluegreen.measures.city import City

_OF_RAIN = Goalposts(0, 100, Words("A share of the rain runs from none to all.", "降雨比例的区间为从零到全部。"))
_KINDS = ("woodland", "pond")
_VOLUME = ByKind(lambda city: M_PER_MM * runoff_mm(city.land, city.storm_mm), is_mean=False)
_SHARE = ByKind(lambda city: 100 * runoff_mm(city.land, city.storm_mm) / city.storm_mm, is_mean=True)
_RETAINED = ByKind(lambda city: 100 * retained_share(city.land), is_mean=True)


def ponded_m3(city: City, place: str) -> float:
    return ponded_in(city.zones[place], city.land, city.flood)["ponded_m3"]


def caught_m3(city: City, place: str) -> float:
    caught = city.flood.caught_m3
    parts = parts_of(city.zones[place], city.land.grid)
    return float(sum(caught[window.toslices()].sum(where=True if own is None else own) for window, own in parts))


def arriving_m3(city: City, passing: float = 1.0) -> np.ndarray:
    """The water that stands on each cell, and a share of what passes over it."""
    return city.flood.ponding_m * city.land.sizes.area_m2[:, None] + passing * city.flood.flow_m3


MEASURES = [
    Measure(
        "runoff_m3",
        Words("The storm's runoff", "场次降雨径流量"),
        "m³",
        _VOLUME.value,
        needs=(Needs.RUNOFF,),
        direction="less",
        objective="runoff",
        kinds=_KINDS,
        gain=_VOLUME.gain,
        gain_label=Words("Change in the storm's runoff (m³)", "场次径流量变化（立方米）"),
        gain_column="runoff_change_m3",
        scores_plans="as a whole",
    ),
    Measure(
        "runoff_percent",
        Words("Share of the storm that runs off", "场次降雨径流比例"),
        "%",
        _SHARE.value,
        needs=(Needs.RUNOFF,),
        direction="less",
        goalposts=_OF_RAIN,
        kinds=_KINDS,
        gain=_SHARE.gain,
        scores_plans="on request",
    ),
    Measure(
        "retained_percent",
        Words("Share of a year's rain retained", "年降雨滞留比例"),
        "%",
        _RETAINED.value,
        needs=(Needs.RUNOFF,),
        goalposts=_OF_RAIN,
        kinds=_KINDS,
        gain=_RETAINED.gain,
        scores_plans="on request",
    ),
    Measure(
        "ponded_m3",
        Words("Water left standing", "积水量"),
        "m³",
        ponded_m3,
        needs=(Needs.RUNOFF, Needs.TERRAIN),
        direction="less",
        objective="ponding",
        kinds=("pond", "rain_garden"),
        gain=Shortlist(partial(arriving_m3, passing=0.02)),
        gain_label=Words("Change in standing water (m³)", "积水量变化（立方米）"),
        gain_column="ponded_change_m3",
        scores_plans="as a whole",
    ),
    Measure(
        "caught_m3",
        Words("Runoff caught by ponds and rain gardens", "水体与雨水花园的截留量"),
        "m³",
        caught_m3,
        needs=(Needs.RUNOFF, Needs.TERRAIN),
        objective="capture",
        kinds=("pond", "rain_garden"),
        gain=Shortlist(arriving_m3),
        gain_label=Words("More runoff caught (m³)", "新增截留量（立方米）"),
        gain_column="caught_change_m3",
        scores_plans="as a whole",
    ),
]
