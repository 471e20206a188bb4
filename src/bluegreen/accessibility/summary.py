"""Access and supply in tables: by place, and by part of the population."""

import numpy as np
import pandas as pd

from bluegreen.accessibility.catchment import Catchment

ENOUGH_M2 = 9  # of green a head. It is a convention, often wrongly put down to WHO
_WORST = 0.9  # the share of residents who are no farther than the worst-served tenth


def assess_access(catchment: Catchment) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each zone and kind of space, and a row for each point of residents."""
    people = catchment.residents.people
    rows = []
    points = pd.DataFrame(catchment.residents.xy, columns=["x", "y"]).assign(people=people)
    for group in catchment.groups:
        served = catchment.served(group)
        distances = catchment.routes.distances(catchment.spaces(group))
        points[f"{group}_served"] = served
        points[f"{group}_m"] = np.where(np.isfinite(distances), distances, np.nan)
        if group == "green":
            points["green_m2"] = catchment.green_m2
        for place, own in catchment.members.items():
            reach = _reach(people[own], served[own], distances[own])
            fairness = {"worst_tenth_m": _quantile(distances[own], people[own], _WORST)}
            if group == "green":
                fairness |= supply_row(catchment.green_m2[own], people[own])
            rows.append({"place": place, "class": group, **reach, "basis": _basis(catchment, group), **fairness})
    return pd.DataFrame(rows), points


def by_subgroup(catchment: Catchment, points: pd.DataFrame) -> pd.DataFrame:
    """Of the whole area."""
    rows = []
    for subgroup in catchment.residents.subgroups:
        people = subgroup.people
        shares = {
            f"{group}_percent": 100 * people @ points[f"{group}_served"].to_numpy() / people.sum()
            for group in catchment.groups
        }
        supply = supply_row(catchment.green_m2, people) if "green" in catchment.groups else {}
        rows.append({**subgroup.key, "residents": people.sum(), **shares, **supply})
    return pd.DataFrame(rows)


def supply_row(green_m2: np.ndarray, people: np.ndarray) -> dict[str, float]:
    """A few who live beside a forest lift the mean, so the median says more."""
    return {
        "mean_m2": people @ green_m2 / people.sum(),
        "median_m2": _quantile(green_m2, people, 0.5),
        "short_percent": 100 * people @ (green_m2 < ENOUGH_M2) / people.sum(),
    }


def _quantile(values: np.ndarray, people: np.ndarray, share: float) -> float:
    value = float(np.quantile(values, share, weights=people, method="inverted_cdf"))
    return value if np.isfinite(value) else np.nan


def _reach(people: np.ndarray, served: np.ndarray, distances: np.ndarray) -> dict[str, float]:
    known = np.isfinite(distances)
    return {
        "residents": people.sum(),
        "served": people @ served,
        "left_out": people @ ~served,
        "served_percent": 100 * (people @ served) / people.sum(),
        "mean_distance_m": np.average(distances[known], weights=people[known]) if known.any() else np.nan,
        "gini": gini(distances[known], people[known]) if known.any() else np.nan,
    }


def _basis(catchment: Catchment, group: str) -> str:
    if group in catchment.layers:
        return "layer"
    return "proxy" if group == "green" else "map"


def gini(values: np.ndarray, weights: np.ndarray) -> float:
    """0 if all have the same value, and near 1 if few have all of it."""
    order = np.argsort(values, kind="stable")
    shares = weights[order] / weights.sum()
    amounts = (values * weights)[order]
    return float(1 - shares @ (2 * amounts.cumsum() - amounts) / amounts.sum()) if amounts.sum() > 0 else 0.0
