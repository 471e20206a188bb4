"""Saaty's analytic hierarchy process: weights from pairwise judgements, and how consistent those are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing, require_choice
from bluegreen.files import PathLike
from bluegreen.names.text import key_of
from bluegreen.notes import notify
from bluegreen.outputs.checks import check_output
from bluegreen.quality.judgements import Judgements, as_tables, read_judgements
from bluegreen.tables.reading import TableLike, require_sheets
from bluegreen.tables.writing import TABLE_SUFFIXES, write_table

ACCEPTABLE = 0.1  # Saaty's limit of the consistency ratio
# For 3 to 15 items.
RANDOM_INDEX = {
    "saaty2005": (0.52, 0.89, 1.11, 1.25, 1.35, 1.40, 1.45, 1.49, 1.52, 1.54, 1.56, 1.58, 1.59),
    "saaty1980": (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59),
}
POOLING = ("judgements", "priorities")


@dataclass(frozen=True)
class Priorities:
    """The result of one comparison, by one expert or by several together."""

    source: str
    weights: dict[str, float]
    lambda_max: float
    consistency_ratio: float
    random_index: float
    random_index_table: str
    completed: dict[str, float]  # "a,b": the value found for a pair that was not judged
    reconsider: pd.DataFrame  # the judgements that disagree most with the rest
    expert_ratios: list[float]

    @property
    def advice(self) -> str:
        pairs = (
            f"{row.row} against {row.column} ({row.given:.3g}; the rest imply {row.implied:.3g})"
            for row in self.reconsider.itertuples()
        )
        return f"Reconsider {listing(pairs)}."


@dataclass(frozen=True)
class Hierarchy:
    weights: dict[str, float]  # of the items at the bottom
    consistency_ratio: float  # the worst
    comparisons: list[Priorities]  # the top one first

    @property
    def consistent(self) -> bool:
        return self.consistency_ratio <= ACCEPTABLE


def ahp(
    sources: TableLike | np.ndarray | Sequence[TableLike | np.ndarray],
    *,
    sheet: str | None = None,
    random_index: str = "saaty2005",
    pool: str = "judgements",
    out: PathLike | None = None,
) -> Hierarchy:
    """Find weights and their consistency from one matrix of pairwise judgements or many.

    A matrix that is named after an item of another (by its corner cell, sheet or file) splits that item's weight.
    Matrices with the same items and the same parent are experts, and are pooled.

    Args:
        sources: Files, data frames or arrays of judgements. The items of an array are named "item 1", "item 2" and so
            on.
        sheet: The sheet of a workbook to read. None reads every sheet that holds a matrix.
        random_index: The table of random indices for the consistency ratio: "saaty2005" or "saaty1980".
        pool: Pool experts by the geometric mean of their "judgements" or of their "priorities".
        out: The .csv, .tsv or .xlsx for the weights. None writes nothing.

    Returns:
        A `Hierarchy` with the `weights` of the bottom items, the worst `consistency_ratio`, and the `comparisons`.
    """
    sources = as_tables(sources)
    if out is not None:
        check_output(out, sources, TABLE_SUFFIXES)
    require_sheets(sheet, sources)
    matrices = [matrix for source in sources for matrix in read_judgements(source, sheet)]
    panels: dict[str | None, list[Judgements]] = {}
    for matrix in matrices:
        panels.setdefault(_parent(matrix, matrices), []).append(matrix)
    if None not in panels:
        raise InputError(f"{matrices[0].source}: every matrix is named after an item of another. One must be the top.")
    solved = {parent: prioritise(panel, random_index, pool) for parent, panel in panels.items()}
    weights = _leaf_weights(solved, None, ())
    comparisons = [solved.pop(None), *solved.values()]
    if out is not None:
        write_table(pd.DataFrame(weights.items(), columns=["item", "weight"]), out)
    return Hierarchy(weights, max(each.consistency_ratio for each in comparisons), comparisons)


def _parent(matrix: Judgements, matrices: list[Judgements]) -> str | None:
    items = {key_of(item) for other in matrices for item in other.items} - set(map(key_of, matrix.items))
    # A title may end in the item's name, as "With respect to cost" and car_cost.csv do.
    endings = ([title, *(title[gap.end() :] for gap in re.finditer(r"[\s_:：]+", title))] for title in matrix.titles)
    return next((key_of(name) for names in endings for name in names if key_of(name) in items), None)


def _leaf_weights(solved: dict[str | None, Priorities], parent: str | None, above: tuple[str, ...]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for item, weight in solved[parent].weights.items():
        if (key := key_of(item)) in above:
            raise InputError(f"{solved[parent].source}: '{item}' lies under itself. Rename one of the matrices.")
        for leaf, share in (_leaf_weights(solved, key, (*above, key)) if key in solved else {item: 1.0}).items():
            weights[leaf] = weights.get(leaf, 0) + weight * share
    return weights


def prioritise(panel: Sequence[Judgements], random_index: str = "saaty2005", pool: str = "judgements") -> Priorities:
    require_choice("random index", random_index, RANDOM_INDEX)
    require_choice("way to pool experts", pool, POOLING)
    items = panel[0].items
    source = panel[0].source if len(panel) == 1 else f"{panel[0].source} with {len(panel) - 1} more"
    for other in panel:
        if set(map(key_of, other.items)) != set(map(key_of, items)):
            raise InputError(
                f"{panel[0].source} and {other.source} compare different items ({listing(other.items, 4)}). "
                "Name each lower matrix after the item that it splits, in its corner cell."
            )
    if len(panel) > 1:
        sources = listing((matrix.source for matrix in panel), 4)
        notify("index", "{count} matrices are pooled as experts: {names}.", count=len(panel), names=sources)
    count = len(items)
    stack = np.array([matrix.in_order(items) for matrix in panel])
    table, index = _random_index(random_index, count)

    def ratio(eigenvalue: float) -> float:
        return max(eigenvalue - count, 0) / (count - 1) / index if index else 0.0

    judged = np.isfinite(stack).sum(axis=0)
    given = np.where(judged, np.exp(np.nansum(np.log(stack), axis=0) / np.maximum(judged, 1)), np.nan)
    full = complete(given, items, source)
    eigenvalue, weights = _principal(full)
    # An expert's own gaps take the panel's values.
    experts = [_principal(np.where(np.isfinite(own), own, full)) for own in stack] if len(panel) > 1 else []
    if experts and pool == "priorities":
        weights = np.exp(np.mean([np.log(own) for _, own in experts], axis=0))
    return Priorities(
        source=source,
        weights=dict(zip(items, (weights / weights.sum()).tolist(), strict=True)),
        lambda_max=eigenvalue,
        consistency_ratio=ratio(eigenvalue),
        random_index=index,
        random_index_table=table,
        completed={f"{items[i]},{items[j]}": float(full[i, j]) for i, j in np.argwhere(np.triu(judged == 0))},
        reconsider=_least_fitting(given, full, items),
        expert_ratios=[ratio(own) for own, _ in experts],
    )


def complete(given: np.ndarray, items: tuple[str, ...], source: str) -> np.ndarray:
    """Fill the gaps so that the largest eigenvalue is least (Bozóki, Fülöp and Rónyai, 2010)."""
    known = np.isfinite(given)
    if known.all():
        return given
    from scipy.optimize import minimize
    from scipy.sparse.csgraph import connected_components

    parts, part_of = connected_components(known)
    if parts > 1:
        apart = listing(item for item, part in zip(items, part_of, strict=True) if part != part_of[0])
        raise InputError(f"{source}: no judgement links {apart} to {items[0]}. Fill in more of the matrix.")
    rows, columns = np.nonzero(np.triu(~known))

    def filled(logs: np.ndarray) -> np.ndarray:
        matrix = given.copy()
        matrix[rows, columns] = np.exp(logs)
        matrix[columns, rows] = np.exp(-logs)
        return matrix

    def eigenvalue_and_slope(logs: np.ndarray) -> tuple[float, np.ndarray]:
        matrix = filled(logs)
        value, right = _principal(matrix)
        _, left = _principal(matrix.T)
        slopes = np.outer(left, right) * matrix / (left @ right)
        return value, slopes[rows, columns] - slopes[columns, rows]

    logs = np.linalg.lstsq(np.diag(known.sum(axis=1)) - known, np.nansum(np.log(given), axis=1))[0]
    options = {"ftol": 1e-14, "gtol": 1e-9}
    return filled(
        minimize(eigenvalue_and_slope, logs[rows] - logs[columns], jac=True, method="L-BFGS-B", options=options).x
    )


def _principal(matrix: np.ndarray) -> tuple[float, np.ndarray]:
    values, vectors = np.linalg.eig(matrix)
    vector = np.abs(vectors[:, values.real.argmax()].real)
    return float(values.real.max()), vector / vector.sum()


def _least_fitting(given: np.ndarray, full: np.ndarray, items: tuple[str, ...]) -> pd.DataFrame:
    """Set each judgement against what the routes through every third item imply."""
    logs = np.log(full)
    count = len(items)
    implied = (logs.sum(axis=1)[:, None] + logs.sum(axis=0) - 2 * logs) / (count - 2) if count > 2 else logs
    misfit = np.triu(np.nan_to_num(np.abs(np.log(given) - implied)), 1)
    worst = zip(
        *np.unravel_index(np.argsort(-misfit.round(9), axis=None, kind="stable")[:3], misfit.shape), strict=True
    )
    rows = [(items[i], items[j], given[i, j], np.exp(implied[i, j])) for i, j in worst if misfit[i, j] > np.log(1.5)]
    return pd.DataFrame(rows, columns=["row", "column", "given", "implied"])


def _random_index(table: str, count: int) -> tuple[str, float]:
    """The table that has it, and the mean consistency index of random matrices of this size."""
    if count < 3:
        return table, 0.0
    if count <= 15:
        return table, RANDOM_INDEX[table][count - 3]
    # Beyond Saaty's tables: the straight line that Alonso and Lamata (2006) fitted to random matrices.
    return "alonso-lamata2006", (1.7699 * count - 4.3513) / (count - 1)
