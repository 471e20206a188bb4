"""A group's spaces as a network, for connectivity."""

from dataclasses import dataclass

import numpy as np
import shapely

from bluegreen.accessibility.spaces import positions_among
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.pattern.connectivity import dispersal
from bluegreen.pattern.distances import Pairs
from bluegreen.pattern.gaps import gaps_within
from bluegreen.pattern.graph import Network
from bluegreen.workers import Workers

_MOST_SPACES = 2000  # the largest, which hold nearly all of the area


@dataclass(frozen=True)
class Linked:
    spaces: np.ndarray  # in metres
    network: Network

    @classmethod
    def of(cls, spaces: np.ndarray, link_m: float, workers: Workers, before: "Linked | None" = None) -> "Linked":
        """The gaps between two spaces that were there `before` are not measured again."""
        areas_ha = shapely.area(spaces) / M2_PER_HA
        largest = np.argsort(-areas_ha, kind="stable")[: min(_MOST_SPACES, np.count_nonzero(areas_ha))]
        spaces = spaces[largest]
        decay_per_m, reach_m = dispersal(link_m)
        is_new = np.ones(len(spaces), bool)
        known = []
        if before is not None:
            now = positions_among(before.spaces, spaces)
            one, other, gaps_m = before.network.links
            is_kept = (now[one] >= 0) & (now[other] >= 0)
            known.append(Pairs(now[one][is_kept], now[other][is_kept], gaps_m[is_kept]))
            is_new[now[now >= 0]] = False
        new = gaps_within(spaces, np.ones(len(spaces)), workers, reach_m, is_new)
        return cls(spaces, Network(areas_ha[largest], Pairs.joined([*known, new]), decay_per_m))

    def connected_ha(self, workers: Workers) -> float:
        """The equivalent connected area (Saura and Pascual-Hortal, 2007)."""
        return self.network.availability(False, None, workers).total ** 0.5 if len(self.spaces) else 0.0
