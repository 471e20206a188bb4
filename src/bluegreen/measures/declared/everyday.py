"""The green and water that residents have, in their place and around their homes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
import shapely

from bluegreen.geo.ground import M2_PER_HA
from bluegreen.measures.measure import AddsUp, Goalposts, Measure, Nears, Words
from bluegreen.measures.surroundings import AMPLE_EARNS, AMPLE_GREEN, Surroundings

if TYPE_CHECKING:
    from bluegreen.measures.city import City
    from bluegreen.measures.grains import Positions

_KINDS = {"green": ("park",), "blue": ("pond",)}
_COVER = Goalposts(
    0,
    100,
    Words(
        "Cover counts as it is, so that building on it anywhere costs points. Its weight is small, since it includes "
        "any countryside inside the boundary.",
        "覆盖率按原值计分，因此在任何位置占用都会扣分。由于它包含边界内的乡野，所占权重较小。",
    ),
)
_AROUND = Goalposts(
    0,
    100,
    Words(
        "A home earns 85 points where 40% of the land within 300 m is green, a convention taken from the green cover "
        "of Chinese garden cities. The rest is earned up to 100%, so that every loss costs something.",
        "住宅 300 米范围内陆地的绿地占比达到 40%（参照园林城市绿化覆盖率的约定值）得 85 分，"
        "其余分值随占比增至 100% 而获得，因此任何损失都会扣分。",
    ),
)
_REACH = Goalposts(
    0,
    100,
    Words(
        "WHO (2017) asks for a space of 0.5 ha within 300 m of every home. A smaller one counts in proportion.",
        "世界卫生组织（2017）建议每户住宅 300 米内有不小于 0.5 公顷的空间，较小的空间按面积比例计入。",
    ),
)


def _added(group: str, city: City, shapes: np.ndarray, kinds: np.ndarray) -> tuple[Positions, np.ndarray]:
    """The grain of each site, and the hectares of the group that it adds. A pond may take green away."""
    grains = city.surroundings.grains
    sites = grains.at(shapely.get_coordinates(shapely.point_on_surface(shapes)))
    is_pond = kinds == "pond"
    share = grains.shares[group][sites]
    gained = is_pond * (1 - share) if group == "blue" else ~is_pond - share
    return sites, gained * shapely.area(shapes) / M2_PER_HA


def _gains_in_cover(group: str, city: City, shapes: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    _, added_ha = _added(group, city, shapes, kinds)
    return 100 * added_ha / city.mapped_ha(city.place)


def _gains_around_homes(city: City, shapes: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    sites, added_ha = _added("green", city, shapes, kinds)
    near = city.surroundings
    homes = near.homes(city.place)
    density = np.zeros(near.grains.grid.shape, np.float32)
    np.add.at(density, homes.positions, homes.weights / homes.weights.mean())
    slope = np.where(near.green_around < AMPLE_GREEN, AMPLE_EARNS / AMPLE_GREEN, (1 - AMPLE_EARNS) / (1 - AMPLE_GREEN))
    want = density * slope.astype(np.float32)
    added = added_ha / near.grains.area_ha
    return 100 * added * near.grains.around(want / near.grains.land_around)[sites] / density.sum()


def _cover(name: str, label: Words, group: str) -> Measure:
    return Measure(
        name,
        label,
        "%",
        lambda city, place: city.cover_percent(group, place),
        goalposts=_COVER,
        kinds=_KINDS[group],
        gain=AddsUp(partial(_gains_in_cover, group)),
        scores_plans="on request",
        mapped_group=group,
    )


def _of_homes(name: str, label: Words, group: str, shares: Callable[[Surroundings], np.ndarray]) -> Measure:
    return Measure(
        name,
        label,
        "%",
        lambda city, place: city.surroundings.homes(place).percent(shares(city.surroundings)),
        goalposts=_REACH,
        kinds=_KINDS[group],
        gain=Nears(group),
        scores_plans="on request",
        mapped_group=group,
        at_homes=shares,
    )


def _near_space(name: str, label: Words, group: str) -> Measure:
    return _of_homes(name, label, group, lambda near: near.nearby_space(group))


MEASURES = [
    replace(
        _of_homes("green_near_homes", Words("green around homes", "住宅周边绿量"), "green", attrgetter("green_score")),
        unit="points",
        goalposts=_AROUND,
        gain=AddsUp(_gains_around_homes),
    ),
    _near_space("green_space_near", Words("homes near a sizeable green space", "邻近成片绿地的住宅比例"), "green"),
    _cover("green_cover", Words("green cover", "绿地覆盖率"), "green"),
    _near_space("water_near", Words("homes near water", "邻近水体的住宅比例"), "blue"),
    _cover("water_cover", Words("water cover", "水面率"), "blue"),
]
