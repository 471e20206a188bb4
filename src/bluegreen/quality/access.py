"""Who lives within reach of green space and of water."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely

from bluegreen.errors import InputError
from bluegreen.geo.frame import Frame
from bluegreen.geo.reading import RasterLike
from bluegreen.geo.vector import VectorLike, describe
from bluegreen.notes import notify
from bluegreen.quality.residents import Residents, read_residents
from bluegreen.quality.routes import Routes, Straight, Streets
from bluegreen.quality.spaces import Cover, is_large, merged


@dataclass(frozen=True)
class Catchment:
    """People, the ways that they walk, and the spaces that they may walk to. Shapes are in the frame's metres."""

    frame: Frame
    residents: Residents
    routes: Routes
    zones: dict[str, Any]  # the whole area first; its shape may be None
    members: dict[str, np.ndarray]  # each zone's residents
    layers: dict[str, np.ndarray]  # "green" and "blue" spaces that the user gave, of any size
    cover: Cover | None
    distance_m: float
    min_area_ha: float

    @property
    def groups(self) -> list[str]:
        return [
            group
            for group in ("green", "blue")
            if group in self.layers or (self.cover and self.cover.groups.get(group))
        ]

    def spaces(self, group: str, min_area_ha: float | None = None) -> np.ndarray:
        least = self.min_area_ha if min_area_ha is None else min_area_ha
        if group in self.layers:
            return self.layers[group][is_large(shapely.area(self.layers[group]), least)]
        return self.cover.spaces(group, least) if self.cover else np.empty(0, object)

    def served(self, spaces: np.ndarray, distance_m: float | None = None) -> np.ndarray:
        return self.routes.within(spaces, distance_m or self.distance_m).sum(axis=1) > 0

    def shares(self, served: np.ndarray) -> dict[str, float]:
        """The percentage of each zone's people that is served."""
        people = self.residents.people
        return {name: 100 * people[own] @ served[own] / people[own].sum() for name, own in self.members.items()}

    def in_straight_lines(self) -> "Catchment":
        return replace(self, routes=Straight(self.residents))


def open_catchment(
    population: VectorLike | RasterLike,
    frame: Frame,
    zones: Mapping[str, Any],
    *,
    field: str | None,
    layers: Mapping[str, VectorLike | None],
    streets: VectorLike | None,
    cover: Cover | None,
    distance_m: float,
    min_area_ha: float,
) -> Catchment:
    """`zones` are in the coordinates of the frame's grid."""
    if not (0 < distance_m < 1e6 and min_area_ha >= 0):
        raise InputError("Give a distance above 0, and a least area that is not negative.")
    shapes = {name: frame.in_metres(shape) for name, shape in zones.items()}
    (whole, boundary), *districts = shapes.items()

    def suitability(xy: np.ndarray) -> np.ndarray:
        """Best is residential land, then dry land in a district."""
        ranks = np.zeros(len(xy)) + (
            shapely.intersects_xy(shapely.union_all([shape for _, shape in districts]), *xy.T)
            if districts and boundary is None
            else 0
        )
        return (
            ranks
            if cover is None
            else ranks + 2 * cover.at(cover.mask("residential"), xy) - 2 * cover.at(cover.mask("blue"), xy)
        )

    residents = read_residents(population, frame, field, distance_m / 6, suitability)
    if boundary is not None or cover is not None:
        residents = _inside(residents, boundary, cover, whole)
    members = {whole: np.arange(len(residents.xy))} | {
        name: np.sort(residents.tree.query(shape, "intersects")) for name, shape in districts
    }
    routes = (
        Straight(residents)
        if streets is None
        else Streets(residents, frame.read(streets).geometry.to_numpy(), describe(streets))
    )
    given = {group: _polygons(source, frame) for group, source in layers.items() if source is not None}
    catchment = Catchment(
        frame,
        residents,
        routes,
        shapes,
        {name: own for name, own in members.items() if len(own)},
        given,
        cover,
        distance_m,
        min_area_ha,
    )
    if not catchment.groups:
        raise InputError("There is nothing to reach. Give a layer of parks, or a map and its green or blue classes.")
    if "green" in catchment.groups and "green" not in given:
        notify(
            "access", "Without a layer of parks, mapped green stands in as a proxy. It may not be open to the public."
        )
    return catchment


def _inside(residents: Residents, boundary: Any, cover: Cover | None, place: str) -> Residents:
    on_map = cover.at(np.broadcast_to(True, cover.grid.shape), residents.xy) if cover else True
    kept = on_map & (True if boundary is None else shapely.intersects_xy(boundary, *residents.xy.T))
    if not np.any(kept):
        raise InputError(f"No resident lives in {place}. Check the population's place and coordinate system.")
    if (outside := float(residents.people[~np.asarray(kept)].sum())) >= 0.5:
        notify(
            "access", "{people:,.0f} residents live outside {place}, and are not counted.", people=outside, place=place
        )
    return residents.only(np.asarray(kept))


def _polygons(source: VectorLike, frame: Frame) -> np.ndarray:
    shapes = frame.read(source).geometry.to_numpy()
    if not len(shapes := shapes[shapely.area(shapes) > 0]):
        raise InputError(f"{describe(source)} has no polygons. Give areas, not points or lines.")
    return merged(shapes)


def assess_access(catchment: Catchment) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each zone and kind of space, and a row for each point of residents."""
    people, rows = catchment.residents.people, []
    points = pd.DataFrame(catchment.residents.xy, columns=["x", "y"]).assign(people=people)
    for group in catchment.groups:
        spaces = catchment.spaces(group)
        served, distances = catchment.served(spaces), catchment.routes.distances(spaces)
        points[f"{group}_served"], points[f"{group}_m"] = served, np.where(np.isfinite(distances), distances, np.nan)
        basis = (
            "proxy"
            if group == "green" and group not in catchment.layers
            else "layer"
            if group in catchment.layers
            else "map"
        )
        for place, own in catchment.members.items():
            total, reached, known = people[own].sum(), people[own] @ served[own], own[np.isfinite(distances[own])]
            spread = (
                (np.average(distances[known], weights=people[known]), gini(distances[known], people[known]))
                if len(known)
                else (np.nan, np.nan)
            )
            rows.append(
                (place, group, total, reached, people[own] @ ~served[own], 100 * reached / total, *spread, basis)
            )
    columns = [
        "place",
        "class",
        "residents",
        "served",
        "left_out",
        "served_percent",
        "mean_distance_m",
        "gini",
        "basis",
    ]
    return pd.DataFrame(rows, columns=columns), points


def gini(values: np.ndarray, weights: np.ndarray) -> float:
    """0 if all have the same value, and near 1 if few have all of it."""
    order = np.argsort(values, kind="stable")
    shares, amounts = weights[order] / weights.sum(), (values * weights)[order]
    return float(1 - shares @ (2 * amounts.cumsum() - amounts) / amounts.sum()) if amounts.sum() > 0 else 0.0
