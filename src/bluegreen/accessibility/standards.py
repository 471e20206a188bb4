"""Scorecards for planning standards. Where the inputs cannot support a verdict, they say what is missing."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from bluegreen.accessibility.catchment import Catchment
from bluegreen.accessibility.residents import Residents
from bluegreen.accessibility.routes import Straight
from bluegreen.errors import require_choice

THRESHOLDS = {
    "who_distance_m": 300.0,
    "who_area_ha": 0.5,
    "who_percent": 100.0,
    "trees_distance_m": 30.0,
    "canopy_percent": 30.0,
    "park_distance_m": 300.0,
    "park_area_ha": 0.5,
    "park_percent": 100.0,
    "eu_base_year": 2024.0,
    "china_distance_m": 500.0,
    "china_area_ha": 0.2,
    "china_percent": 90.0,
}
CRITERIA = {
    "who": "WHO: residents near public green space, in a straight line",
    "trees": "3-30-300: residents near trees",
    "canopy": "3-30-300: canopy cover",
    "park": "3-30-300: residents near a park",
    "eu_green": "EU 2024/1991: change in green and blue cover",
    "eu_canopy": "EU 2024/1991: change in canopy cover",
    "china": "China: residential land near a park, in a straight line",
}
MISSING = {
    "parks": "a layer of public parks; the value is a proxy",
    "view": "a survey of the view from homes; the value is a proxy",
    "canopy": "canopy classes",
    "years": "trusted maps of the base year and a later one",
    "residential": "residential classes and a layer of parks",
}
_MOST_CELLS = 200_000  # a sample this large fixes a share to about 0.2 points
Row = tuple[str, str, float, float, str]  # criterion, place, value, threshold, and the key of what is missing


def scorecard(catchment: Catchment, metrics: pd.DataFrame | None, changes: Mapping[str, float]) -> pd.DataFrame:
    """Values and thresholds are percentages. `metrics` has the maps' PLAND by place, year and class."""
    for name in changes:
        require_choice("threshold", name, THRESHOLDS)
    limits = THRESHOLDS | dict(changes)
    whole = next(iter(catchment.members))
    rows = [
        *_nearness(catchment, limits),
        *_canopy(catchment, limits),
        *_trends(metrics, whole, limits),
        _service_radius(catchment, limits),
    ]
    table = pd.DataFrame(rows, columns=["criterion", "place", "value", "threshold", "missing"])
    cases = [table["missing"] != "", table["threshold"].isna(), table["value"] >= table["threshold"] - 1e-9]
    table.insert(4, "verdict", np.select(cases, ["cannot assess", "trend only", "met"], "not met"))
    for column, key in (("least_ha", "area_ha"), ("distance_m", "distance_m")):
        table[column] = [limits.get(f"{name}_{key}", np.nan) for name in table["criterion"]]
    is_trend = table["criterion"].str.startswith("eu_")
    table["base_year"] = pd.Series(int(limits["eu_base_year"]), table.index, "Int64").where(is_trend)
    return table.assign(criterion=table["criterion"].map(CRITERIA), missing=table["missing"].map(MISSING).fillna(""))


def _nearness(catchment: Catchment, limits: dict[str, float]) -> Iterator[Row]:
    missing = "" if "green" in catchment.layers else "parks"
    for name, way in (("who", catchment.in_straight_lines()), ("park", catchment)):
        served = way.served("green", limits[f"{name}_area_ha"], limits[f"{name}_distance_m"])
        for place, share in way.shares(served).items():
            yield name, place, share if "green" in way.groups else np.nan, limits[f"{name}_percent"], missing


def _canopy(catchment: Catchment, limits: dict[str, float]) -> Iterator[Row]:
    cover = catchment.cover
    whole = next(iter(catchment.members))
    if cover is None or not cover.groups.get("canopy"):
        yield "trees", whole, np.nan, 100, "canopy"
        yield "canopy", whole, np.nan, limits["canopy_percent"], "canopy"
        return
    canopy = cover.mask("canopy")
    xy = catchment.residents.xy
    near = np.zeros(len(catchment.residents.xy), bool)
    steps = np.linspace(-1, 1, 2 * min(int(limits["trees_distance_m"] / cover.sizes.typical_m), 6) + 3)
    lattice = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    for offset in lattice[np.hypot(*lattice.T) <= 1]:
        near[~near] = cover.at(canopy, xy[~near] + limits["trees_distance_m"] * offset)
    yield "trees", whole, catchment.shares(near)[whole], 100, "view"
    for place, shape in catchment.zones.items():
        rows, columns = cover.under(shape)
        if len(rows):
            yield (
                "canopy",
                place,
                100 * np.average(canopy[rows, columns], weights=cover.sizes.area_m2[rows]),
                limits["canopy_percent"],
                "",
            )


def _trends(metrics: pd.DataFrame | None, whole: str, limits: dict[str, float]) -> Iterator[Row]:
    """The duty is national, so a city gets its trend and no verdict."""
    own = (
        pd.DataFrame()
        if metrics is None
        else metrics[metrics["place"] == whole].pivot(index="year", columns="class", values="PLAND")
    )
    base = int(limits["eu_base_year"])
    for name, classes in (("eu_green", ["green", "blue"]), ("eu_canopy", ["canopy"])):
        if base not in own.index[:-1]:
            yield name, whole, np.nan, np.nan, "years"
        elif (cover := own.reindex(columns=classes).sum(axis=1, min_count=1)).isna().any():
            yield name, whole, np.nan, np.nan, "canopy"
        else:
            yield name, whole, cover.iloc[-1] - cover[base], np.nan, ""


def _service_radius(catchment: Catchment, limits: dict[str, float]) -> Row:
    cover = catchment.cover
    whole, boundary = next(iter(catchment.zones.items()))
    if cover is None or "green" not in catchment.layers:
        return "china", whole, np.nan, limits["china_percent"], "residential"
    cells = np.array(cover.under(boundary))
    cells = cells[:, cover.mask("residential")[tuple(cells)]]
    if not cells.size:
        return "china", whole, np.nan, limits["china_percent"], "residential"
    rows, columns = cells[:, np.random.default_rng(0).permutation(cells.shape[1])[:_MOST_CELLS]]
    land = Residents(
        cover.frame.xy_in_metres(np.column_stack(cover.grid.coordinates(columns + 0.5, rows + 0.5))),
        cover.sizes.area_m2[rows],
    )
    parks = catchment.spaces("green", limits["china_area_ha"])
    served = Straight(land, cover.frame).served(parks, limits["china_distance_m"])
    return "china", whole, 100 * np.average(served, weights=land.people), limits["china_percent"], ""
