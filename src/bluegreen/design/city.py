"""The city that a design changes, and what any plan would do to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely

from bluegreen.accessibility.catchment import Catchment
from bluegreen.accessibility.spaces import PATH_M, Cover
from bluegreen.design.growth import Metrics
from bluegreen.design.sites import KINDS, Sites, built
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.patches import merged
from bluegreen.geo.raster import Raster
from bluegreen.pattern.connectivity import connected_area_ha

_MOST_PATCHES = 2000


@dataclass(frozen=True)
class Examiner:
    """The study's own grading, against its baseline."""

    grade: Callable[[Raster], tuple[pd.DataFrame, pd.DataFrame]]  # a map's metrics, and its places' `lqci` and `level`
    lqci: Callable[[dict[str, Metrics]], np.ndarray]  # of the whole area, from its groups' metrics


@dataclass(frozen=True)
class City:
    frame: Frame
    boundary: Any  # in metres, or None
    cover: Cover | None
    catchment: Catchment | None
    examiner: Examiner | None
    classes: Mapping[str, int]  # what each kind of site is on the map
    min_area_ha: float  # of a space that counts
    link_m: float

    def with_sites(self, sites: Sites) -> "City":
        cover = self.cover and built(sites, self.cover, self.classes)
        catchment = self.catchment
        if catchment is not None:
            layers = {
                group: merged(np.r_[shapes, sites.shapes[sites.of_group(group)]], PATH_M)
                for group, shapes in catchment.layers.items()
            }
            catchment = replace(catchment, cover=cover, layers=layers)
        return replace(self, cover=cover, catchment=catchment)


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, Any]
    places: pd.DataFrame
    metrics: pd.DataFrame
    map: Raster | None


def outcome(city: City, sites: Sites) -> Outcome:
    """Everything is measured afresh on the changed map. Nothing is taken from the solver."""
    changed = city.with_sites(sites)
    places = pd.DataFrame()
    metrics = pd.DataFrame()
    areas = pd.Series(shapely.area(sites.shapes) / M2_PER_HA).groupby(sites.kinds).sum()
    summary = {
        "sites": len(sites),
        "cost": float(sites.costs.sum()),
        **{f"{kind}_ha": areas.get(kind, 0.0) for kind in KINDS},
    }
    raster = changed.cover.raster() if changed.cover else None
    if changed.examiner and raster:
        metrics, places = changed.examiner.grade(raster)
        summary |= places.iloc[0].to_dict()
    for group in changed.catchment.groups if changed.catchment else ():
        catchment: Any = changed.catchment
        served = catchment.served(catchment.spaces(group))
        shares = pd.Series(catchment.shares(served), name=f"{group}_percent")
        places = pd.concat([places, shares], axis=1)
        summary |= {f"{group}_served": float(catchment.residents.people @ served), shares.name: shares.iloc[0]}
        summary |= {"worst_percent": shares.iloc[1:].min()} if group == "green" and len(shares) > 1 else {}
    if changed.cover and changed.cover.groups.get("green"):
        summary["connected_ha"] = _connected_ha(changed.cover.spaces("green", city.min_area_ha), city.link_m)
    return Outcome(summary, places.rename_axis("place").reset_index(), metrics, raster)


def _connected_ha(patches: np.ndarray, link_m: float) -> float:
    largest = patches[np.argsort(-shapely.area(patches), kind="stable")[:_MOST_PATCHES]]
    return connected_area_ha(largest, link_m) if len(largest) else 0.0
