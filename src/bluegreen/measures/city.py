"""What measures are taken of: a city in one year, as it is or as a plan would leave it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import shapely

from bluegreen import progress
from bluegreen.accessibility.catchment import Catchment
from bluegreen.accessibility.spaces import Cover
from bluegreen.errors import InputError, listing
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.inside import inside
from bluegreen.geo.raster import ArrayRaster
from bluegreen.geo.repainting import Repainting
from bluegreen.geo.zones import Zones
from bluegreen.measures.links import Linked
from bluegreen.measures.measure import Measure, Needs
from bluegreen.measures.pattern_table import Pattern
from bluegreen.measures.surroundings import Surroundings
from bluegreen.services.carbon import has_canopy
from bluegreen.services.coefficients import CARBON, SURFACE, YEARLY
from bluegreen.services.conditions import Conditions
from bluegreen.services.drainage import Flood, flood
from bluegreen.services.land import Land
from bluegreen.services.storm import STORM
from bluegreen.services.surface_heat import HeatField, heat_after, surface_heat
from bluegreen.workers import SERIAL, Workers


@dataclass(frozen=True)
class Change:
    before: "City"
    shapes: np.ndarray  # in metres. Nothing differs outside them


@dataclass(frozen=True)
class City:
    """Whatever a measure asks for is worked out when it does, and kept for the next one."""

    frame: Frame
    zones: Zones  # in the grid's coordinates, with the whole area first. Its shape is None without a boundary
    cover: Cover | None
    catchment: Catchment | None
    first_pattern: Pattern | None  # before any change
    min_area_ha: float  # of a space that counts
    link_m: float  # the gap between spaces that is crossed half of the time
    conditions: Conditions | None
    workers: Workers = SERIAL  # only for a city that does not outlive them
    change: Change | None = None
    _served: dict[str, np.ndarray] = field(default_factory=dict, init=False)
    _areas_m2: dict[str, np.ndarray] = field(default_factory=dict, init=False)
    _repainted: dict[str, Repainting] = field(default_factory=dict, init=False)
    _linked: dict[str, Linked] = field(default_factory=dict, init=False)
    _subgroups: dict[str, "City"] = field(default_factory=dict, init=False)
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
        assert self.first_pattern is not None
        if self.change is None:
            return self.first_pattern
        return self.change.before.pattern.of_changed(self.mapped, self._zones_near(self.change.shapes), self.workers)

    @cached_property
    def surroundings(self) -> Surroundings:
        if self.change is None:
            return Surroundings(self.mapped, self.zones, self.catchment)
        return self.change.before.surroundings.on(self.mapped)

    @cached_property
    def land(self) -> Land:
        """For a measure that has declared its need of coefficients."""
        assert self.conditions is not None
        return replace(self.conditions.land, raster=self.mapped.source)

    @cached_property
    def heat(self) -> HeatField:
        if self.change is None:
            return surface_heat(self.land, self.zones[self.place])
        return heat_after(self.change.before.heat, self.land, self.mapped.repainting)

    @property
    def storm_mm(self) -> float:
        assert self.conditions is not None
        return self.conditions.rainfall.storm_mm

    @cached_property
    def flood(self) -> Flood:
        assert self.conditions is not None and self.conditions.terrain is not None
        return flood(self.land, self.conditions.terrain, self.storm_mm)

    def areas_m2(self, place: str) -> np.ndarray:
        """By class and soil."""
        if self.change is not None:
            return self.land.areas_after(self.change.before.areas_m2(place), self.repainted_in(place))
        if place not in self._areas_m2:
            self._areas_m2[place] = self.land.areas_m2(self.zones[place])
        return self._areas_m2[place]

    def repainted_in(self, place: str) -> Repainting:
        if place not in self._repainted:
            self._repainted[place] = self.mapped.repainting.in_zone(self.zones[place], self.frame.grid)
        return self._repainted[place]

    def cover_percent(self, group: str, place: str) -> float:
        """Its PLAND, for which a changed map need not be scanned."""
        if self.change is None:
            return float(np.nan_to_num(self.pattern.row(place, group).get("PLAND", 0)))
        before = self.change.before
        repainted = self.repainted_in(place)
        gained_m2 = repainted.gains_of(self.mapped.groups.get(group, ())) @ self.mapped.sizes.area_m2[repainted.rows]
        gained = gained_m2 and 100 * gained_m2 / M2_PER_HA / before.pattern.area_ha(place)
        return before.cover_percent(group, place) + gained

    def served(self, group: str) -> np.ndarray:
        """Whether each resident is within reach of a space of the group."""
        catchment = self.peopled
        if self.change is None:
            return catchment.served(group)
        before = self.change.before
        if group not in self._served:
            has_losses = group not in catchment.layers and bool((self.mapped.gains_of(group) < 0).any())
            self._served[group] = catchment.served_after(group, before.peopled, has_losses)
        return self._served[group]

    def percent_near(self, group: str) -> dict[str, float]:
        """By place, for those where anyone lives."""
        if group not in self._percent_near:
            self._percent_near[group] = self.peopled.shares(self.served(group))
        return self._percent_near[group]

    def linked(self, group: str, workers: Workers | None = None) -> Linked:
        """Of the spaces, as far as the boundary holds them."""
        workers = workers or self.workers
        if group not in self._linked:
            before = None if self.change is None else self.change.before.linked(group, workers)
            self._linked[group] = Linked.of(self.inside.spaces(group, self.min_area_ha), self.link_m, workers, before)
        return self._linked[group]

    @cached_property
    def inside(self) -> Cover:
        """The map, with no data beyond the boundary."""
        cover = self.mapped
        if (boundary := self.zones[self.place]) is None:
            return cover
        if self.change is not None:
            before = self.change.before.inside
            repainting = cover.repainting.only(before.valid[cover.repainting.rows, cover.repainting.columns])
            source = before.repainted(repainting).source
            return replace(cover, source=source, before=before, repainting=repainting)
        valid = cover.valid & inside(boundary, cover.grid)
        source = ArrayRaster(np.ma.array(cover.values, mask=~valid), cover.grid, legend=cover.source.legend)
        return replace(cover, source=source)

    def of_subgroup(self, name: str) -> "City":
        """As if nobody else lived here."""
        if name not in self._subgroups:
            change = self.change and replace(self.change, before=self.change.before.of_subgroup(name))
            self._subgroups[name] = replace(self, catchment=self.peopled.of_subgroup(name), change=change)
        return self._subgroups[name]

    def linked_within(self, group: str, place: str) -> Linked:
        """A place's own part of each space."""
        if place == self.place:
            return self.linked(group)
        outline = self.frame.in_metres(self.zones[place])
        spaces = self.inside.spaces(group, self.min_area_ha)
        parts = shapely.intersection(spaces[shapely.intersects(outline, spaces)], outline)
        return Linked.of(parts, self.link_m, self.workers)

    def mapped_ha(self, place: str) -> float:
        """NaN for a place that holds no cell's centre."""
        cover = self.mapped
        rows, _ = cover.under(self.frame.in_metres(self.zones[place]))
        return float(cover.sizes.area_m2[rows].sum() / M2_PER_HA) or math.nan

    def lacking(self, measure: Measure) -> Needs | None:
        groups = self.catchment.groups if self.catchment else []
        land = self.conditions and self.conditions.land
        has = {
            Needs.MAP: self.cover is not None,
            Needs.GREEN_CLASSES: self.cover is not None and bool(self.cover.groups.get("green")),
            Needs.RESIDENTS: self.catchment is not None,
            Needs.WALKS_TO_GREEN: "green" in groups,
            Needs.WALKS_TO_BLUE: "blue" in groups,
            Needs.DISTRICTS: self.catchment is not None and len(self.catchment.members) > 1,
            Needs.HEAT: land and not land.lacking(SURFACE),
            Needs.RUNOFF: land and not land.lacking([*STORM, *YEARLY]),
            Needs.CARBON: land and has_canopy(land) and not land.lacking(CARBON),
            Needs.TERRAIN: self.conditions and self.conditions.heights is not None,
        }
        return next((need for need in measure.needs if not has[need]), None)

    def require(self, measure: Measure, called: str) -> None:
        if need := self.lacking(measure):
            unknown = self.conditions.land.lacking(SURFACE) if self.conditions and need.is_of_services else []
            hint = f" Not known: {listing(unknown)}." if unknown and need != Needs.TERRAIN else ""
            raise InputError(f"{called} needs {need.value}, or choose another.{hint}")

    def changed(self, shapes: np.ndarray, cover: Cover | None, layers: Mapping[str, np.ndarray]) -> "City":
        """With another map and other layers of spaces, which differ from these only under the shapes."""
        catchment = self.catchment and replace(self.catchment, cover=cover, layers=dict(layers))
        return replace(self, cover=cover, catchment=catchment, change=Change(self, shapes))

    def _zones_near(self, shapes: np.ndarray) -> Zones:
        if not len(shapes):
            return {}
        whole, *districts = self.mapped_places
        tree = shapely.STRtree([self.zones[name] for name in districts])
        # A tiny district is measured on the cell that it lies in, whose centre may be outside it.
        to_grid = self.frame.grid.transform
        cell = math.dist(to_grid @ (0, 0), to_grid @ (1, 1))
        touched = np.unique(tree.query(self.frame.on_grid(shapes), "dwithin", cell)[1])
        return {name: self.zones[name] for name in (whole, *(districts[position] for position in touched))}

    @property
    def mapped_places(self) -> list[str]:
        """The places that hold some of the map, or all of them without one."""
        return self.first_pattern.places if self.first_pattern else list(self.zones)


@dataclass(frozen=True)
class Values:
    """A column for each measure, and a row for each place or for each place and year."""

    table: pd.DataFrame
    absent: pd.DataFrame  # true where what is measured does not exist
    withheld: pd.DataFrame  # what was taken off the table as not earned

    @classmethod
    def of(cls, city: City, measures: Iterable[Measure], places: list[str]) -> "Values":
        rows = pd.Index(places, name="place")
        values = {}
        absent = {}
        for measure in measures:
            progress.stop_if_cancelled()
            values[measure.name] = [measure.value(city, place) for place in places]
            absent[measure.name] = [measure.is_absent(city, place) for place in places]
        table = pd.DataFrame(values, rows, dtype=float)
        return cls(table, pd.DataFrame(absent, rows, dtype=bool), pd.DataFrame(0.0, rows, table.columns))

    @classmethod
    def stacked(cls, parts: Sequence["Values"]) -> "Values":
        return cls(*map(pd.concat, zip(*(part._tables for part in parts), strict=True)))

    def mapped(self, change: Callable[[pd.DataFrame], pd.DataFrame]) -> "Values":
        return Values(*map(change, self._tables))

    @property
    def _tables(self) -> tuple[pd.DataFrame, ...]:
        return self.table, self.absent, self.withheld

    def named(self, columns: Mapping[str, str]) -> "Values":
        """`columns` gives the measure of each new column."""
        return self.mapped(lambda part: part[list(columns.values())].set_axis(list(columns), axis=1))
