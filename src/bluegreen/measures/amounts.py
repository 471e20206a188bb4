"""Measures to which each square metre adds by its class and soil alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import shapely

from bluegreen.measures.measure import ByCell
from bluegreen.services.storm import mean_over

if TYPE_CHECKING:
    from bluegreen.measures.city import City


@dataclass(frozen=True)
class ByKind:
    rates: Callable[
        [City], np.ndarray
    ]  # of a square metre, with a row for each class, and a column for each soil or all
    is_mean: bool  # or else a sum

    def value(self, city: City, place: str) -> float:
        areas_m2 = city.areas_m2(place)
        return mean_over(areas_m2, self.rates(city)) * (1 if self.is_mean else areas_m2.sum())

    @property
    def gain(self) -> ByCell:
        return ByCell(self._changes)

    def _changes(self, city: City, rows: np.ndarray, columns: np.ndarray, classes: np.ndarray) -> np.ndarray:
        land = city.land
        areas_m2 = city.areas_m2(city.place)
        rates = np.broadcast_to(self.rates(city), areas_m2.shape)
        soils = np.broadcast_to(land.soils(land.grid.whole), land.grid.shape)[rows, columns]
        before, after = (rates[land.position_of(each), soils] for each in (city.mapped.values[rows, columns], classes))
        changes = (after - before) * land.sizes.area_m2[rows] / (areas_m2.sum() if self.is_mean else 1)
        if (boundary := city.zones[city.place]) is None:
            return changes
        return changes * shapely.contains_xy(boundary, *land.grid.coordinates(columns + 0.5, rows + 0.5))
