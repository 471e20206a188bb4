"""The green and water around a town's homes."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
import shapely

from bluegreen.accessibility.catchment import Catchment
from bluegreen.accessibility.spaces import Cover
from bluegreen.geo.inside import inside
from bluegreen.geo.zones import Zones
from bluegreen.measures.grains import Grains, Positions

SIZEABLE_HA = 0.5  # WHO's rule (2017)
AMPLE_GREEN = 0.4  # of the land, about that of a Chinese garden city
AMPLE_EARNS = 0.85  # of the score. The rest is earned up to full cover, so that every loss costs something
_SOLID = {"green": 0.5, "blue": 0.3}  # of a grain, from which it is part of a space. A canal is narrower than a park
_TOWN_DENSITY = 0.15  # the built share around a home, from which it counts in full. Farms and stray cells count little
_FULL = 255  # the worth of a sizeable space


@dataclass(frozen=True)
class Homes:
    positions: Positions
    weights: np.ndarray

    def percent(self, shares: np.ndarray) -> float:
        """Their mean of a plane of shares."""
        if not self.weights.any():
            return math.nan
        return float(np.clip(100 * np.average(shares[self.positions].astype(float), weights=self.weights), 0, 100))


@dataclass(frozen=True)
class Surroundings:
    cover: Cover
    zones: Zones
    catchment: Catchment | None
    before: "Surroundings | None" = None  # without a plan, which is judged from the same homes
    _grains_of: dict[str, Positions] = field(default_factory=dict, init=False)  # by place
    _nearby_spaces: dict[str, np.ndarray] = field(default_factory=dict, init=False)

    def on(self, cover: Cover) -> "Surroundings":
        return Surroundings(cover, self.zones, self.catchment, self)

    @cached_property
    def grains(self) -> Grains:
        return Grains(self.cover, next(iter(self.zones.values())), self.before.grains if self.before else None)

    def has_homes(self, place: str) -> bool:
        return bool(self.grains.shares["built"][self.in_place(place)].any()) or len(self._members(place)) > 0

    def has_only_mapped_homes(self, place: str) -> bool:
        return self.has_homes(place) and len(self._members(place)) == 0

    @cached_property
    def housing(self) -> np.ndarray:
        """What each grain weighs as homes, where no residents are given."""
        grains = self.grains
        density = grains.around(grains.shares["built"]) / grains.land_around
        return grains.shares["built"] * np.clip(density / _TOWN_DENSITY, 1e-3, 1) ** 3

    @cached_property
    def green_score(self) -> np.ndarray:
        """From 0 to 1. One home's plenty makes up little for another's want."""
        return np.interp(self.green_around, (0, AMPLE_GREEN, 1), (0, AMPLE_EARNS, 1))

    @cached_property
    def green_around(self) -> np.ndarray:
        """Its share of the land near each grain."""
        return np.minimum(self.grains.around(self.grains.shares["green"]) / self.grains.land_around, 1)

    def nearby_space(self, group: str) -> np.ndarray:
        """1 within reach of a sizeable space. A smaller one counts in proportion, so that no cell tips the balance."""
        if group not in self._nearby_spaces:
            share = self.grains.shares[group]
            _, labels = cv2.connectedComponents((share >= _SOLID[group]).view(np.uint8))
            area_ha = np.bincount(labels.ravel(), share.ravel()) * self.grains.area_ha
            area_ha[0] = 0
            worth = (_FULL * np.minimum(area_ha / SIZEABLE_HA, 1)).astype(np.uint8)
            best = cv2.dilate(worth.take(labels.astype(np.intp)), self.grains.reach)
            self._nearby_spaces[group] = best / np.float32(_FULL)
        return self._nearby_spaces[group]

    def homes(self, place: str) -> Homes:
        """Residents where they are given, or else built land. A place with neither is taken whole."""
        if self.before is not None:
            return self.before.homes(place)
        if self.catchment is not None and len(members := self._members(place)):
            rows, columns = self._residents
            return Homes((rows[members], columns[members]), self.catchment.residents.people[members])
        rows, columns = self.in_place(place)
        weights = (self.housing if self.has_homes(place) else self.grains.shares["mapped"])[rows, columns]
        return Homes((rows[weights > 0], columns[weights > 0]), weights[weights > 0])

    def _members(self, place: str) -> np.ndarray:
        nobody = np.empty(0, int)
        return nobody if self.catchment is None else self.catchment.members.get(place, nobody)

    @cached_property
    def _residents(self) -> Positions:
        assert self.catchment is not None
        return self.grains.at(self.catchment.residents.xy)

    def in_place(self, place: str) -> Positions:
        """A place that holds no grain's centre gets the grain that it lies in."""
        if place not in self._grains_of:
            shape = self.zones[place]
            grid = self.grains.grid
            window = grid.whole if shape is None else grid.window_over(shape.bounds) or grid.whole
            part = grid.crop(window)
            rows, columns = np.nonzero(np.ones(part.shape, bool) if shape is None else inside(shape, part))
            self._grains_of[place] = rows + window.row_off, columns + window.col_off
            if shape is not None and not len(rows):
                centre = shapely.get_coordinates(self.cover.frame.in_metres(shape.representative_point()))
                self._grains_of[place] = self.grains.at(centre)
        return self._grains_of[place]
