"""The green and water that residents have, in their place and around their homes."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import shapely

from bluegreen.geo.ground import M2_PER_HA
from bluegreen.measures.declared.pattern import class_measure
from bluegreen.measures.measure import AddsUp, Goalposts, Measure, Nears, Words
from bluegreen.measures.surroundings import AMPLE_EARNS, AMPLE_GREEN

if TYPE_CHECKING:
    from bluegreen.measures.city import City
    from bluegreen.measures.grains import Positions

_GREEN = Goalposts(
    0,
    100,
    Words(
        "Green cover counts as it is, so that a loss anywhere costs points. Its weight is small, since it includes any "
        "countryside inside the boundary.",
        "绿地覆盖率按原值计分，因此任何位置的损失都会扣分。由于它包含边界内的乡野，所占权重较小。",
    ),
)
_WATER = Goalposts(
    0,
    100,
    Words(
        "Water of 8%, which is about that of a town on a large river, earns 30 points. The rest is earned up to 100%, "
        "so that every loss costs something.",
        "水面占比达到 8%（约相当于滨临大河的城镇）得 30 分，其余分值随占比增至 100% 而获得，因此任何损失都会扣分。",
    ),
    bend=(8, 0.3),
)
_AROUND = Goalposts(
    0,
    100,
    Words(
        "A home earns 85 points where 40% of the land within 300 m is green, as in a Chinese garden city such as "
        "Hangzhou. The rest is earned up to 100%, so that every loss costs something.",
        "住宅 300 米范围内陆地的绿地占比达到 40%（约相当于杭州等园林城市的水平）得 85 分，"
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
    """The grain of each site, and the hectares of the group that it adds."""
    grains = city.surroundings.grains
    sites = grains.at(shapely.get_coordinates(shapely.point_on_surface(shapes)))
    is_of_group = (kinds == "pond") == (group == "blue")
    return sites, is_of_group * shapely.area(shapes) / M2_PER_HA * (1 - grains.shares[group][sites])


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


MEASURES = [
    Measure(
        "green_cover",
        Words("green cover", "绿地覆盖率"),
        "%",
        class_measure("green", "PLAND").value,
        goalposts=_GREEN,
        gain=AddsUp(partial(_gains_in_cover, "green")),
        scores_plans="on request",
        mapped_group="green",
    ),
    Measure(
        "green_near_homes",
        Words("green around homes", "住宅周边绿量"),
        "points",
        lambda city, place: city.surroundings.green_score_at(city.surroundings.homes(place)),
        goalposts=_AROUND,
        gain=AddsUp(_gains_around_homes),
        scores_plans="on request",
        mapped_group="green",
        prefers_residents=True,
    ),
    Measure(
        "green_space_near",
        Words("homes near a sizeable green space", "邻近成片绿地的住宅比例"),
        "%",
        lambda city, place: city.surroundings.percent_near_space("green", place),
        goalposts=_REACH,
        gain=Nears("green"),
        scores_plans="on request",
        mapped_group="green",
        prefers_residents=True,
    ),
    Measure(
        "water_cover",
        Words("water cover", "水面率"),
        "%",
        class_measure("blue", "PLAND").value,
        goalposts=_WATER,
        kinds=("pond",),
        gain=AddsUp(partial(_gains_in_cover, "blue")),
        scores_plans="on request",
        mapped_group="blue",
    ),
    Measure(
        "water_near",
        Words("homes near water", "邻近水体的住宅比例"),
        "%",
        lambda city, place: city.surroundings.percent_near_space("blue", place),
        goalposts=_REACH,
        kinds=("pond",),
        gain=Nears("blue"),
        scores_plans="on request",
        mapped_group="blue",
        prefers_residents=True,
    ),
]
