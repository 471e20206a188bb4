"""What the index would be if indicators changed, and the least change that reaches a level."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing, require_choice
from bluegreen.quality.grading import Index
from bluegreen.quality.scales import LEVELS, level_names
from bluegreen.tables.reading import find_column

_CHANGE = re.compile(r"([-+=])\s*(-?\d+(?:\.\d*)?)\s*(%?)")


@dataclass(frozen=True)
class Goal:
    place: str
    level: str
    reached: bool
    lqci: float
    changes: pd.DataFrame  # indicator, now, needed, change


def what_if(index: Index, changes: Mapping[str, str | float]) -> pd.DataFrame:
    """Grade each place's latest date again, with some indicators changed.

    The other indicators stay as they are, even those that would move with these in reality.

    Args:
        index: What `quality_index` returned.
        changes: Changes by indicator: "+5" in the indicator's units, "-10%" of it, or "=40". A number is added.

    Returns:
        Each place's latest grade before (`lqci`, `level`) and after (`lqci_after`, `level_after`), and the `change`.
    """
    rows = index.table.drop_duplicates("place", keep="last").index.to_numpy()
    values = index.values.iloc[rows].copy()
    worst = index.scores_nothing[:, rows]
    for name, change in changes.items():
        column = find_column(name, values.columns, "The index")
        match = _CHANGE.fullmatch(change.strip() if isinstance(change, str) else f"{change:+f}")
        if match is None or (match[1], match[3]) == ("=", "%"):
            raise InputError(f"The change of '{name}' is '{change}'. Write +5, -10% or =40.")
        amount = float(match[2]) * (-1 if match[1] == "-" else 1)
        if match[1] == "=":
            values[column] = amount
        elif match[3]:
            values[column] *= 1 + amount / 100
        else:
            values[column] += amount
        worst[values.columns.get_loc(column)] &= values[column].isna().to_numpy()
    after = index.grader.lqci(values.to_numpy().T, worst)
    table = index.table.loc[rows, ["place", "year", "lqci", "level"]].reset_index(drop=True)
    return table.assign(
        lqci_after=after, level_after=level_names(after, index.grader.thresholds), change=after - table["lqci"]
    )


def seek_level(
    index: Index,
    level: str,
    limits: Mapping[str, Sequence[float]] | None = None,
    place: str | None = None,
    seed: int = 0,
) -> Goal:
    """Find the smallest change to a place's latest indicators that reaches a level.

    Change is measured in shares of the indicators' scales.

    Args:
        index: What `quality_index` returned.
        level: The level to reach: "I", "II" or "III".
        limits: The only indicators that may move, each with its least and greatest value. None lets all move within
            their bounds.
        place: The place that the goal is for. None takes the first.
        seed: The seed of the random choices.

    Returns:
        A `Goal` that says whether the level is `reached`, with the new `lqci` and a table of `changes`.
    """
    from bluegreen.networks.goals import smallest_change

    require_choice("level to reach", level, LEVELS[:3])
    place = index.table["place"].iloc[0] if place is None else place
    require_choice("place", place, index.table["place"].unique())
    row = index.table.index[index.table["place"] == place][-1]
    grader = index.grader
    now = index.values.iloc[row].to_numpy()
    names = index.values.columns
    is_log = np.array([indicator.log for indicator in grader.system.indicators])
    ends = np.array([(bounds.low, bounds.high) for bounds in grader.bounds]).T

    def on_scale(values: np.ndarray) -> np.ndarray:
        return np.where(is_log, np.log(np.maximum(values, np.where(is_log, 1e-3 * ends[0], 1))), values)

    allowed = np.array([np.fmin(ends[0], now), np.fmax(ends[1], now)] if limits is None else [now, now])
    for name, pair in (limits or {}).items():
        if len(pair) != 2 or pair[0] > pair[1]:
            raise InputError(
                f"The limits of '{name}' are {listing(pair)}. Give the least and the greatest value allowed."
            )
        allowed[:, names.get_loc(find_column(name, names, "The index"))] = pair
    span = on_scale(ends[1]) - on_scale(ends[0])
    low, high = np.nan_to_num((on_scale(allowed) - on_scale(now)) / span)

    def values_after(changes: np.ndarray) -> np.ndarray:
        moved = on_scale(now) + changes * span
        return np.where(changes == 0, now, np.where(is_log, np.exp(np.where(is_log, moved, 0)), moved))

    def lqci(changes: np.ndarray) -> np.ndarray:
        return grader.lqci(values_after(changes).T, index.scores_nothing[:, [row]])

    change, reached = smallest_change(lqci, low, high, grader.thresholds[LEVELS.index(level)], seed)
    needed = values_after(change)
    table = pd.DataFrame({"indicator": names, "now": now, "needed": needed, "change": needed - now})
    order = np.argsort(-np.abs(change), kind="stable")
    return Goal(
        place,
        level,
        reached,
        float(lqci(change[None])[0]),
        table.iloc[order[np.abs(change[order]) > 1e-6]].reset_index(drop=True),
    )
