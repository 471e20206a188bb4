"""What measures are taken of: a city in one year, as it is or as a plan would leave it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import shapely

from bluegreen.accessibility.catchment import Catchment
from bluegreen.accessibility.spaces import Cover
from bluegreen.errors import InputError
from bluegreen.geo.frame import Frame
from bluegreen.geo.zones import Zones
from bluegreen.measures.measure import Measure, Needs
from bluegreen.measures.pattern_table import Pattern


@dataclass(frozen=True)
class Change:
    """A change only ever adds green and water."""

    before: "City"
    shapes: np.ndarray  # in metres. Nothing differs outside them


@dataclass(frozen=True)
class City:
    """Whatever a measure asks for is worked out when it does, and kept for the next one."""

    frame: Frame
    zones: Zones  # in the grid's coordinates, with the whole area first. Its shape is None without a boundary
    cover: Cover | None
    catchment: Catchment | None
    measured: Pattern | None  # before any change
    min_area_ha: float  # of a space that counts
    link_m: float  # the gap between spaces that is crossed half of the time
    change: Change | None = None
    _served: dict[str, np.ndarray] = field(default_factory=dict, init=False)
    _percent_near: dict[str, dict[str, float]] = field(default_factory=dict, init=False)

    @property
    def place(self) -> str:
        return next(iter(self.zones))

    @property
    def boundary(self) -> shapely.Geometry | None:
        """In metres."""
        return self.frame.in_metres(self.zones[self.place])

    @property
    def mapped(self) -> Cover:
        """For a measure that has declared its need of a map."""
        assert self.cover is not None
        return self.cover

    @property
    def peopled(self) -> Catchment:
        """For a measure that has declared its need of residents."""
        assert self.catchment is not None
        return self.catchment

    @cached_property
    def pattern(self) -> Pattern:
        assert self.measured is not None
        if self.change is None:
            return self.measured
        return self.change.before.pattern.of_changed(self.mapped, self._zones_near(self.change.shapes))

    def served(self, group: str) -> np.ndarray:
        """Whether each resident is within reach of a space of the group."""
        if group not in self._served:
            spaces = self.peopled.spaces(group)
            if self.change is None:
                self._served[group] = self.peopled.served(spaces)
            else:
                grown = spaces[np.unique(shapely.STRtree(spaces).query(self._reach_of(self.change.shapes))[1])]
                self._served[group] = self.change.before.served(group) | self.peopled.served(grown)
        return self._served[group]

    def residents_near(self, group: str) -> dict[str, float]:
        reached = self.peopled.residents.people * self.served(group)
        return {place: float(reached[own].sum()) for place, own in self.peopled.members.items()}

    def percent_near(self, group: str) -> dict[str, float]:
        """By place, for those where anyone lives."""
        if group not in self._percent_near:
            self._percent_near[group] = self.peopled.shares(self.served(group))
        return self._percent_near[group]

    def lacking(self, measure: Measure) -> Needs | None:
        groups = self.catchment.groups if self.catchment else []
        has = {
            Needs.MAP: self.cover is not None,
            Needs.GREEN_CLASSES: self.cover is not None and bool(self.cover.groups.get("green")),
            Needs.WALKS_TO_GREEN: "green" in groups,
            Needs.WALKS_TO_BLUE: "blue" in groups,
            Needs.DISTRICTS: self.catchment is not None and len(self.catchment.members) > 1,
        }
        return next((need for need in measure.needs if not has[need]), None)

    def require(self, measure: Measure, called: str) -> None:
        if need := self.lacking(measure):
            raise InputError(f"{called} needs {need.value}, or choose another.")

    def changed(self, shapes: np.ndarray, cover: Cover | None, layers: Mapping[str, np.ndarray]) -> "City":
        """With another map and other layers of spaces, which differ from these only under the shapes."""
        catchment = self.catchment and replace(self.catchment, cover=cover, layers=dict(layers))
        return replace(self, cover=cover, catchment=catchment, change=Change(self, shapes))

    def _reach_of(self, shapes: np.ndarray) -> np.ndarray:
        """Boxes that hold every cell which the shapes may have changed."""
        cell_m = 0.0 if self.cover is None else max(self.cover.sizes.side_m.max(), self.cover.sizes.height_m.max())
        return shapely.box(*(shapely.bounds(shapes) + 2 * cell_m * np.array([-1, -1, 1, 1])).T)

    def _zones_near(self, shapes: np.ndarray) -> Zones:
        if not len(shapes):
            return {}
        whole, *districts = self.mapped_places
        tree = shapely.STRtree([self.zones[name] for name in districts])
        touched = np.unique(tree.query(self.frame.on_grid(self._reach_of(shapes)), "intersects")[1])
        return {name: self.zones[name] for name in (whole, *(districts[position] for position in touched))}

    @property
    def mapped_places(self) -> list[str]:
        """The places that hold some of the map, or all of them without one."""
        return self.measured.places if self.measured else list(self.zones)


@dataclass(frozen=True)
class Values:
    """A column for each measure, and a row for each place or for each place and year."""

    table: pd.DataFrame
    absent: pd.DataFrame  # true where what is measured does not exist

    @classmethod
    def of(cls, city: City, measures: Iterable[Measure], places: list[str]) -> "Values":
        rows = pd.Index(places, name="place")
        values = {}
        absent = {}
        for measure in measures:
            values[measure.name] = [measure.value(city, place) for place in places]
            absent[measure.name] = [measure.is_absent(city, place) for place in places]
        return cls(pd.DataFrame(values, rows, dtype=float), pd.DataFrame(absent, rows, dtype=bool))

    @classmethod
    def stacked(cls, parts: Sequence["Values"]) -> "Values":
        return cls(pd.concat(part.table for part in parts), pd.concat(part.absent for part in parts))

    def named(self, columns: Mapping[str, str]) -> "Values":
        """`columns` gives the measure of each new column."""
        table, absent = (
            part[list(columns.values())].set_axis(list(columns), axis=1) for part in (self.table, self.absent)
        )
        return Values(table, absent)
