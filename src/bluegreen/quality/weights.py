"""Each indicator's share of the index: given, judged by AHP, or read from the data."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from bluegreen.errors import InputError, listing
from bluegreen.names.text import key_of
from bluegreen.notes import notify
from bluegreen.quality.ahp import ACCEPTABLE, Priorities, prioritise
from bluegreen.quality.indicators import GroupPath, System
from bluegreen.quality.judgements import Judgements

FROM_DATA = ("entropy", "entropy-minmax", "critic")
METHODS = ("given", "equal", "ahp", *FROM_DATA)


def entropy_weights(values: npt.ArrayLike) -> np.ndarray:
    """Give more weight to a column whose total is spread less evenly over the rows.

    Args:
        values: Numbers with a row for each case and a column for each indicator. They must not be negative. NaN is a
            gap.

    Returns:
        A weight for each column. They add up to 1.
    """
    table = np.asarray(values, float)
    with np.errstate(all="ignore"):
        shares = table / np.nansum(table, axis=0)
        entropy = -np.nansum(shares * np.log(shares), axis=0) / np.log(np.isfinite(table).sum(axis=0))
    return _shares(np.where(np.nanmax(table, axis=0) > np.nanmin(table, axis=0), 1 - entropy, 0))


def critic_weights(values: npt.ArrayLike) -> np.ndarray:
    """Give more weight to a column that varies much and disagrees with the others.

    This is the CRITIC method (Diakoulaki and others, 1995).

    Args:
        values: Numbers with a row for each case and a column for each indicator. NaN is a gap.

    Returns:
        A weight for each column. They add up to 1.
    """
    scaled = _unit_range(np.asarray(values, float))
    centred = np.nan_to_num(scaled - np.nanmean(scaled, axis=0))
    lengths = np.linalg.norm(centred, axis=0)
    varies = lengths > 0
    correlations = centred.T @ centred / np.outer(*[np.where(varies, lengths, 1)] * 2)
    return _shares(np.nanstd(scaled, axis=0) * (1 - correlations)[varies].sum(axis=0))


def from_data(method: str, values: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """`scores` already rise with quality."""
    if len(values) < 3:
        raise InputError(
            f"{method} weights come from how rows differ, and there are only {len(values)}. Use other weights."
        )
    if method == "critic":
        return critic_weights(scores)
    if method == "entropy" and np.nanmin(values) < 0:
        raise InputError("Entropy weights need values that are not negative. Use 'entropy-minmax'.")
    return entropy_weights(values if method == "entropy" else _unit_range(scores))


def from_hierarchy(system: System, local: dict[GroupPath, float]) -> np.ndarray:
    """Multiply down the hierarchy. `local` weights are relative to their siblings', and default to 1."""
    overall: dict[GroupPath, float] = {(): 1.0}
    for group, members in system.children().items():
        own = np.array([local.get(member, 1.0) for member in members])
        if own.sum() == 0 and overall[group] > 0:
            raise InputError(
                f"Every weight under '{group[-1] if group else 'the index'}' is 0. Give one of them a weight."
            )
        overall |= zip(members, overall[group] * own / (own.sum() or 1), strict=True)
    return np.array([overall[indicator.path] for indicator in system.indicators])


def given(system: System) -> dict[GroupPath, float]:
    return system.group_weights | {indicator.path: indicator.weight for indicator in system.indicators}


def judged(
    system: System, matrices: Sequence[Judgements], accept_inconsistent: bool, pool: str = "judgements"
) -> tuple[dict[GroupPath, float], list[Priorities]]:
    """A matrix belongs to the group whose members it compares. A group without one keeps its given weights."""
    local = given(system)
    comparisons = []
    # A matrix that is still blank, as in a new study, says nothing.
    unused = [matrix for matrix in matrices if np.isfinite(matrix.ratios).sum() > len(matrix.items)]
    unjudged = []
    for group, members in system.children().items():
        keys = {key_of(member[-1]): member for member in members}
        panel = [matrix for matrix in unused if set(map(key_of, matrix.items)) == set(keys)]
        unused = [matrix for matrix in unused if not any(matrix is taken for taken in panel)]
        if not panel:
            unjudged += [group[-1] if group else "LQCI"] * (len(members) > 1)
            continue
        comparisons.append(result := prioritise(panel, pool=pool))
        local |= {keys[key_of(item)]: weight for item, weight in result.weights.items()}
        if result.consistency_ratio > ACCEPTABLE and not accept_inconsistent:
            raise InputError(
                f"{result.source}: the judgements contradict each other (consistency ratio "
                f"{result.consistency_ratio:.3f}, above {ACCEPTABLE}). {result.advice} Or accept them with "
                "accept_inconsistent = true under [index], or --accept-inconsistent."
            )
        if result.consistency_ratio > ACCEPTABLE:
            notify(
                "index",
                "{source}: inconsistent judgements (ratio {ratio:.3f}) were accepted.",
                source=result.source,
                ratio=result.consistency_ratio,
            )
    if unjudged:
        notify(
            "index",
            "There are no judgements within {names}, so the listed weights apply there.",
            names=listing(unjudged),
        )
    for matrix in unused:
        sets = [[member[-1] for member in members] for members in system.children().values()]
        nearest = max(sets, key=lambda names: len(set(map(key_of, names)) & set(map(key_of, matrix.items))))
        raise InputError(
            f"{matrix.source} compares {listing(matrix.items)}, which are not one group's members. The "
            f"nearest group has: {listing(nearest)}."
        )
    return local, comparisons


def combined(weights: Sequence[np.ndarray]) -> np.ndarray:
    """The geometric mean, which is the mix that departs least from each in relative entropy."""
    return _shares(np.prod(weights, axis=0) ** (1 / len(weights)))


def _unit_range(table: np.ndarray) -> np.ndarray:
    low = np.nanmin(table, axis=0)
    high = np.nanmax(table, axis=0)
    return (table - low) / np.where(high > low, high - low, 1)


def _shares(amounts: np.ndarray) -> np.ndarray:
    return amounts / amounts.sum() if amounts.sum() > 1e-12 else np.full(len(amounts), 1 / len(amounts))
