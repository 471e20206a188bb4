"""What a study's green and water do."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from bluegreen.results.land import stacked
from bluegreen.results.models import TargetModel
from bluegreen.services.rainfall import Rainfall

_BY_PLACE = ("heat", "runoff", "carbon", "coefficients")


@dataclass(frozen=True)
class Services:
    """Of the latest maps. A table is empty where its inputs are missing."""

    rainfall: Rainfall
    soil: str | None  # its group, unless a raster gives it
    unknown_classes: list[str]  # that have no coefficients
    coefficients: pd.DataFrame
    heat: pd.DataFrame = field(default_factory=pd.DataFrame)
    subgroups: pd.DataFrame = field(default_factory=pd.DataFrame)  # their heat
    runoff: pd.DataFrame = field(default_factory=pd.DataFrame)
    capture: pd.DataFrame = field(default_factory=pd.DataFrame)
    ponds: pd.DataFrame = field(default_factory=pd.DataFrame)
    balance: pd.DataFrame = field(default_factory=pd.DataFrame)
    carbon: pd.DataFrame = field(default_factory=pd.DataFrame)
    calibration: dict[str, float] | None = None  # with the rest, from a thermal scene
    cool_islands: pd.DataFrame = field(default_factory=pd.DataFrame)
    squares: pd.DataFrame = field(default_factory=pd.DataFrame)
    model: TargetModel | None = None  # of the squares' temperature

    @classmethod
    def of_cities(cls, cities: Sequence["Services"]) -> "Services":
        tables: dict = {name: stacked([getattr(city, name) for city in cities]) for name in _BY_PLACE}
        unknown = list(dict.fromkeys(name for city in cities for name in city.unknown_classes))
        return replace(cities[0], unknown_classes=unknown, **tables)
