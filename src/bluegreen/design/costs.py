"""What a site costs to buy, clear, build and keep."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bluegreen.design.kinds import KINDS
from bluegreen.design.layout.concept import Layout


class Rate(NamedTuple):
    cost: float
    upkeep: float = 0.0  # a year
    unit: str = "m²"


PLACEHOLDER_CURRENCY = "USD"
# Round placeholders, which follow no published schedule.
RATES = {
    "land": Rate(30),
    "clearing": Rate(2),
    "unsealing": Rate(20),
    "lawn": Rate(18, 1.2),
    "meadow": Rate(8, 0.3),
    "planting": Rate(35, 2),
    "buffer": Rate(35, 1.5),
    "woodland": Rate(8, 0.2),
    "verge": Rate(4, 0.2),
    "rain_garden": Rate(140, 5),
    "shallows": Rate(70, 1.5),
    "water": Rate(120, 2),
    "path": Rate(100, 1.5),
    "kept_trees": Rate(0, 0.2),
    "kept_water": Rate(0),
    "tree": Rate(500, 20, "each"),
    "entrance": Rate(1500, 30, "each"),
}
_TREES_A_M2 = {"park": 0.009, "woodland": 0.016, "greenway": 0.011, "street_trees": 0.021}  # as layouts have them
_WITH_ENTRANCES = ("park", "woodland", "pond", "greenway")


class Item(NamedTuple):
    item: str
    quantity: float
    unit: str
    rate: float
    cost: float
    upkeep: float


@dataclass(frozen=True)
class Tariff:
    rates: Mapping[str, float]  # the user's own, as the next two are
    upkeep: Mapping[str, float]
    unit_costs: Mapping[str, float]  # of a square metre of a kind of site, with all included

    def rate(self, item: str) -> Rate:
        usual = RATES[item]
        return Rate(self.rates.get(item, usual.cost), self.upkeep.get(item, usual.upkeep), usual.unit)

    def bill(self, layout: Layout, kind: str, sealed_m2: float) -> list[Item]:
        areas_m2 = layout.areas_m2
        whole_m2 = sum(areas_m2.values())
        kept_m2 = areas_m2.get("kept_trees", 0) + areas_m2.get("kept_water", 0)
        quantities = _groundwork(kind, whole_m2, whole_m2 - kept_m2, sealed_m2) | areas_m2
        quantities |= {"tree": len(layout.trees), "entrance": len(layout.entrances)}
        rows = ((item, round(float(quantities.get(item, 0)), 1), self.rate(item)) for item in RATES)
        return [
            Item(item, quantity, rate.unit, rate.cost, round(quantity * rate.cost, 2), round(quantity * rate.upkeep, 2))
            for item, quantity, rate in rows
            if quantity >= 0.5
        ]

    def estimates(self, kind: str, areas_m2: np.ndarray, kept_m2: np.ndarray, sealed_m2: np.ndarray) -> np.ndarray:
        """From the usual quantities of the kind, for sites that are not laid out yet."""
        if kind in self.unit_costs:
            return self.unit_costs[kind] * areas_m2
        new_m2 = np.maximum(areas_m2 - kept_m2, 0.1 * areas_m2)  # a path crosses what is kept
        quantities = _groundwork(kind, areas_m2, new_m2, sealed_m2)
        quantities |= {element: share * new_m2 for element, share in KINDS[kind].usual.items()}
        quantities |= {"tree": _TREES_A_M2.get(kind, 0) * new_m2, "entrance": 2 * (kind in _WITH_ENTRANCES)}
        return np.asarray(sum(quantity * self.rate(item).cost for item, quantity in quantities.items()))


def _groundwork(
    kind: str, whole_m2: np.ndarray | float, new_m2: np.ndarray | float, sealed_m2: np.ndarray | float
) -> dict[str, np.ndarray | float]:
    """A street is the city's own, and its trees' pits are in their rate."""
    if kind == "street_trees":
        return {}
    return {"land": whole_m2, "clearing": new_m2, "unsealing": np.minimum(sealed_m2, new_m2)}
