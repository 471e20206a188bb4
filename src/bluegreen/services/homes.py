"""Heat where people live."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bluegreen.services.land import Zone
from bluegreen.services.surface_heat import HeatField

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    from bluegreen.accessibility.residents import Residents

HOT_C = 6  # above open green land, which is most of the way to a town centre's


def heat_of_people(degrees: np.ndarray, people: np.ndarray) -> dict[str, float]:
    return {
        "residents": people.sum(),
        "residents_c": people @ degrees / people.sum(),
        "hot_percent": 100 * people @ (degrees >= HOT_C) / people.sum(),
    }


def heat_by_place(field: HeatField, zones: Mapping[str, Zone], scene: HeatField | None) -> pd.DataFrame:
    table = pd.DataFrame({"place": list(zones), "mean_c": list(map(field.mean, zones.values()))})
    if field.built is not None:
        table["built_c"] = [field.mean(zone, field.built) for zone in zones.values()]
    if scene is not None:
        table["scene_c"] = list(map(scene.mean, zones.values()))
    return table.dropna(subset="mean_c", ignore_index=True)


def with_residents(
    table: pd.DataFrame, degrees: np.ndarray, residents: "Residents", members: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    rows = [{"place": place, **heat_of_people(degrees[own], residents.people[own])} for place, own in members.items()]
    return table.merge(pd.DataFrame(rows), "left", "place")


def heat_by_subgroup(degrees: np.ndarray, residents: "Residents") -> pd.DataFrame:
    return pd.DataFrame(
        [{**subgroup.key, **heat_of_people(degrees, subgroup.people)} for subgroup in residents.subgroups]
    )
