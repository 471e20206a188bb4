"""Summer surface temperature, above that of open green land."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from bluegreen.measures.measure import ByCell, Goalposts, Measure, Needs, Words
from bluegreen.services.surface_heat import mapped_around, spread

if TYPE_CHECKING:
    from bluegreen.measures.city import City

Weights = Callable[["City", str], np.ndarray]  # of the heat's grains, in a place
_WOOD_TO_PAVING = Goalposts(
    -4,
    10,
    Words(
        "Heat runs from the default for a large wood to that for wholly sealed ground.",
        "热环境的评分区间为从大片林地的默认值到完全硬化地表的默认值。",
    ),
)


def _ground(city: City, place: str) -> np.ndarray:
    return city.heat.weights_in(city.zones[place], city.heat.mapped)


def _homes(city: City, place: str) -> np.ndarray:
    """Residents, or else built land, or else all ground. A plan is judged from today's homes."""
    if city.change is not None:
        return _homes(city.change.before, place)
    heat = city.heat
    if city.catchment is not None and (own := city.catchment.members.get(place)) is not None:
        residents = city.catchment.residents
        weights = np.zeros_like(heat.mapped)
        np.add.at(weights, heat.graining.at(*city.frame.xy_on_grid(residents.xy[own]).T), residents.people[own])
        return weights
    assert heat.built is not None
    built = heat.weights_in(city.zones[place], heat.built)
    return built if built.any() else _ground(city, place)


def _mean(weights_of: Weights, city: City, place: str) -> float:
    weights = weights_of(city, place)
    counts = weights > 0
    return (
        float(np.average(city.heat.degrees[counts].astype(float), weights=weights[counts])) if counts.any() else np.nan
    )


def _changes(weights_of: Weights, city: City, rows: np.ndarray, columns: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The model is linear, so one more spreading tells what a degree anywhere does to the mean."""
    land = city.land
    graining = city.heat.graining
    weights = weights_of(city, city.place)
    effects = spread(weights / mapped_around(city.heat.mapped, graining), graining) / weights.sum(dtype=float)
    degrees = land.column("surface_c")
    warming = degrees[land.position_of(classes)] - degrees[land.position_of(city.mapped.values[rows, columns])]
    return warming * effects[graining.at(*land.grid.coordinates(columns + 0.5, rows + 0.5))] / graining.step**2


MEASURES = [
    Measure(
        "heat_at_homes",
        Words("Surface heat at homes, against open green", "住宅处地表温度（相对开阔绿地）"),
        "°C",
        partial(_mean, _homes),
        needs=(Needs.HEAT,),
        direction="less",
        goalposts=_WOOD_TO_PAVING,
        objective="heat",
        has_subgroups=True,
        kinds=("woodland",),
        gain=ByCell(partial(_changes, _homes)),
        gain_label=Words("Change in surface heat at homes (°C)", "住宅处地表温度变化（°C）"),
        gain_column="heat_change_c",
        scores_plans="as a whole",
    ),
    Measure(
        "surface_heat",
        Words("Mean surface heat", "平均地表温度（相对开阔绿地）"),
        "°C",
        partial(_mean, _ground),
        needs=(Needs.HEAT,),
        direction="less",
        goalposts=_WOOD_TO_PAVING,
        kinds=("woodland",),
        gain=ByCell(partial(_changes, _ground)),
        scores_plans="on request",
    ),
]
