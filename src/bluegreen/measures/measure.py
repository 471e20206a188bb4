"""What a measure declares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from bluegreen.measures.city import City
    from bluegreen.measures.surroundings import Surroundings


class Words(NamedTuple):
    en: str
    zh: str


class Needs(Enum):
    """What a measure may be made from, and how a study gets it."""

    MAP = "a map of the latest year. Add one"
    GREEN_CLASSES = "a map with green classes. Add one, and list them under [classes]"
    RESIDENTS = "residents. Add a population under [access]"
    WALKS_TO_GREEN = "residents and green space. Add a population under [access]"
    WALKS_TO_BLUE = "residents and blue space. Add a population under [access]"
    DISTRICTS = "districts with residents. Name them in the study file"
    HEAT = "a map whose every class has a temperature. Say what each is under [classes]"
    RUNOFF = "a map whose every class has coefficients of runoff. Say what each is under [classes]"
    CARBON = "a map with canopy, whose every class is known. Say what each is under [classes]"
    TERRAIN = "heights of the ground. Add terrain under [services]"

    @property
    def is_of_residents(self) -> bool:
        return self.is_of_walks or self in (Needs.HEAT, Needs.RESIDENTS)

    @property
    def is_of_walks(self) -> bool:
        return self in (Needs.WALKS_TO_GREEN, Needs.WALKS_TO_BLUE, Needs.DISTRICTS)

    @property
    def is_of_services(self) -> bool:
        return self in (Needs.HEAT, Needs.RUNOFF, Needs.CARBON, Needs.TERRAIN)


@dataclass(frozen=True)
class Goalposts:
    """The values between which a score runs from 0 to 100."""

    low: float
    high: float
    source: Words  # a reference, or the reason
    log: bool = False


@dataclass(frozen=True)
class Reach:
    """A site gains the residents whom it brings near a group's spaces. Such a choice of sites can be proven best."""

    group: str
    counted: Literal["residents", "percent", "worst district"]


@dataclass(frozen=True)
class Nears:
    """A site gains the homes that it brings near a group's mapped spaces."""

    group: str


@dataclass(frozen=True)
class Links:
    """A site is a stepping stone between a group's spaces."""

    group: str
    counted: Literal["hectares", "percent"]


@dataclass(frozen=True)
class Grows:
    """A site's cells join a group's patches."""

    group: str
    metric: str


@dataclass(frozen=True)
class AddsUp:
    """Each site gains the same whatever else is built."""

    of_sites: Callable[[City, np.ndarray, np.ndarray], np.ndarray]  # from their shapes in metres, and their kinds


@dataclass(frozen=True)
class ByCell:
    """Each cell that a site changes gains the same whatever else is built."""

    of_cells: Callable[[City, np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # from rows, columns and new classes


@dataclass(frozen=True)
class Supplies:
    """A site's green is shared among the residents near it, each of whom counts until they have enough."""


@dataclass(frozen=True)
class Shortlist:
    """Only the sites that promise most for their cost are measured, each in turn."""

    promise: Callable[[City], np.ndarray]  # a plane on the map's cells


Gain = Reach | Nears | Links | Grows | AddsUp | ByCell | Supplies | Shortlist


def _never(city: City, place: str) -> bool:
    return False


@dataclass(frozen=True)
class Measure:
    """One number for each place. A plan's is `value` on the changed city, whatever `gain` led the search to it."""

    name: str  # of its column, its indicator and its objective
    label: Words
    unit: str
    value: Callable[[City, str], float]  # of a place. NaN is a gap
    needs: tuple[Needs, ...] = (Needs.MAP,)
    direction: Literal["more", "less"] = "more"
    goalposts: Goalposts | None = None  # without them, only a sheet of indicators can score it
    is_absent: Callable[[City, str], bool] = _never  # where what it measures does not exist, and so scores 0
    mapped_group: str | None = None  # whose error on the map it shares, in proportion
    at_homes: Callable[[Surroundings], np.ndarray] | None = None  # the shares whose mean over homes it is

    objective: str | None = None  # a shorter name, as an objective
    kinds: tuple[str, ...] = ("park",)  # of site, that are offered for it by default
    gain: Gain | None = None  # without one, the city is measured with each site in turn
    gain_label: Words | None = None
    gain_column: str | None = None  # gives plans a column of their gain over today
    scores_plans: Literal["by place", "as a whole", "on request"] = "by place"
    has_subgroups: bool = False  # whether it can be taken of a part of the population, as in "access for over_65"
    subgroup: str = ""  # the part that it is taken of

    @property
    def is_of_residents(self) -> bool:
        return self.at_homes is not None or any(need.is_of_residents for need in self.needs)

    @property
    def is_of_services(self) -> bool:
        return any(need.is_of_services for need in self.needs)
