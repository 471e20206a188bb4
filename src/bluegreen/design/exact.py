"""Coverage solved with HiGHS, with the gap to a bound that no plan can pass."""

import time
from dataclasses import dataclass, replace

import numpy as np
import numpy.typing as npt
from scipy import sparse

from bluegreen.design.coverage import Coverage
from bluegreen.design.equity import Equity
from bluegreen.design.search import NOTHING, Constraints, improve, without_useless_sites
from bluegreen.errors import InputError

_SMALL = 300  # sites; up to this many, the optimum itself is sought
_LARGE_GAP = 0.01  # with more sites, closing the last percent would take most of the time
_ROUNDS_FOR_TIES = 100  # HiGHS looks only at the worst district
_BOUND_STEPS = 1500  # at most. The bound holds wherever they stop


@dataclass(frozen=True)
class Solution:
    sites: np.ndarray
    value: float
    bound: float | None  # None where no optimum is claimed

    @property
    def gap(self) -> float | None:
        return None if self.bound is None else round(max(self.bound - self.value, 0) / max(self.bound, 1e-12), 9)


def choose_sites(
    covers: npt.ArrayLike | sparse.sparray,
    people: npt.ArrayLike,
    costs: npt.ArrayLike,
    budget: float,
    *,
    seconds: float = 45,
    seed: int = 0,
) -> Solution:
    """Choose the sites that cover most people for a budget.

    Args:
        covers: A matrix, dense or sparse, that says for each row of people which sites (columns) reach it.
        people: How many people each row stands for.
        costs: Each site's cost.
        budget: The most that the chosen sites may cost, in the unit of `costs`.
        seconds: The time after which the exact solver stops and states its gap.
        seed: The seed of the random choices.

    Returns:
        A `Solution` with the chosen `sites`, the people covered as `value`, an upper `bound` on that, and the `gap`.
    """
    matrix = sparse.csr_array(covers)
    weights = np.asarray(people, float)
    prices = np.asarray(costs, float)
    if matrix.shape != (len(weights), len(prices)) or not (np.r_[weights, prices, budget] >= 0).all():
        raise InputError(
            "Give a row of covers for each count of people and a column for each cost, with none negative."
        )
    return solve_exactly(Coverage(matrix, weights), Constraints.of(prices, budget), seconds, seed)


def solve_exactly(objective: Coverage | Equity, constraints: Constraints, seconds: float, seed: int) -> Solution:
    """Local search gives a good plan. A Lagrangian bound then rules out most sites, and HiGHS settles the rest."""
    deadline = time.monotonic() + seconds
    sites = np.flatnonzero(constraints.open_to(NOTHING) & (objective.covers.sum(axis=0) > 0))
    constraints = replace(constraints, allowed=np.isin(np.arange(len(constraints.costs)), sites))
    plan, value = improve(
        objective, constraints, min(2 * len(sites), 4000 if isinstance(objective, Coverage) else 50), seed
    )
    tolerance = 0.0 if len(sites) <= _SMALL else _LARGE_GAP
    bound = np.inf if len(sites) else value
    rounds = [sites]
    if isinstance(objective, Coverage) and len(sites) > _SMALL:
        bound, ceilings = _lagrangian_bound(objective, constraints, sites, value)
        ranked = sites[np.argsort(-ceilings, kind="stable")][: (ceilings >= value).sum()]
        core = max(2 * len(plan), 100)
        rounds = [np.union1d(ranked[:count], plan) for count in dict.fromkeys([min(core, len(ranked)), len(ranked)])]
    for offered in rounds:
        if bound - value <= tolerance * bound < np.inf or (left := deadline - time.monotonic()) <= 0:
            break
        is_last = offered is rounds[-1]
        found, own_bound = _with_highs(
            objective, constraints, offered, tolerance * (1 if is_last else 0.2), left if is_last else left / 2
        )
        if constraints.affords(constraints.costs[found].sum()) and objective.scores(found, NOTHING)[0] > value:
            plan, value = without_useless_sites(objective, constraints, found)
        bound = min(bound, max(own_bound, value)) if is_last else bound
    if isinstance(objective, Equity):
        plan, value = improve(objective, constraints, _ROUNDS_FOR_TIES, seed, plan)
    return Solution(plan, value, bound if bound < np.inf else None)


def _lagrangian_bound(
    objective: Coverage, constraints: Constraints, sites: np.ndarray, known: float
) -> tuple[float, np.ndarray]:
    """Price each row, and let the sites buy rows at those prices.

    Also gives a bound on any plan that holds each site.
    """
    covers = objective.covers[:, sites]
    weights = objective.weights
    costs = np.maximum(constraints.costs[sites], 1e-12)
    by_site = covers.T.tocsr()
    prices = weights / 2
    direction = np.zeros(len(weights))
    best = np.inf
    ceilings = np.zeros(len(sites))
    pace = 1.0
    stalled = 0
    for _ in range(_BOUND_STEPS):
        worth = by_site @ prices
        order = np.argsort(-worth / costs)
        shares = ((constraints.budget - costs[order].cumsum()) / costs[order] + 1).clip(0, 1)
        bought = order[: np.count_nonzero(shares)]
        bound = weights.sum() - prices.sum() + shares @ worth[order]
        stalled = 0 if bound < best else stalled + 1
        if bound < best:
            rate = worth[bought[-1]] / costs[bought[-1]] * (shares[-1] < 1) if len(bought) else np.max(worth / costs)
            margins = worth - rate * costs
            best = bound
            ceilings = (
                weights.sum() - prices.sum() + rate * constraints.budget + margins.clip(0).sum() + margins.clip(None, 0)
            )
        if best - known <= 0.5 * _LARGE_GAP * best or pace < 1e-3:
            break
        if stalled > 15:
            pace *= 0.7
            stalled = 0
        direction = 0.9 * direction + 0.1 * (1 - shares[: len(bought)] @ by_site[bought])
        step = np.where(((direction > 0) & (prices >= weights)) | ((direction < 0) & (prices <= 0)), 0, direction)
        prices = (prices + 0.1 * pace * (bound - known) / max(weights @ step**2, 1e-12) * weights * step).clip(
            0, weights
        )
    return float(best), ceilings


def _with_highs(
    objective: Coverage | Equity, constraints: Constraints, sites: np.ndarray, gap: float, seconds: float
) -> tuple[np.ndarray, float]:
    """The unknowns are the sites, the rows, whether each district stands aside, and the worst of the others."""
    if isinstance(objective, Coverage):
        part = Coverage(objective.covers[:, sites], objective.weights)
        covers = part.covers
        gains = np.r_[part.weights, 0]
        points = sparse.csr_array((0, len(part.weights)))
        served = ceilings = np.empty(0)
        top = 0.0
    else:
        covers = objective.covers[:, sites]
        points = objective.points
        served = objective.served
        ceilings = objective.ceilings
        top = objective.top
        gains = np.r_[np.zeros(sum(points.shape)), 1]
    one, other = sparse.triu(constraints.clashes[sites][:, sites]).coords
    each = sparse.eye_array(len(sites), format="csr")
    scale = max(constraints.budget, 1e-12)
    districts = len(served)
    matrix = sparse.block_array(
        [
            [-covers, sparse.eye_array(covers.shape[0]), None, None],
            [None, -points, sparse.csr_array(np.diag(ceilings - top)), sparse.csr_array(np.ones((districts, 1)))],
            [None, -points, sparse.csr_array(np.diag(ceilings - served)), None],
            [each[one] + each[other], None, None, None],
            [sparse.csr_array(constraints.costs[None, sites] * 1e4 / scale), None, None, None],
        ],
        format="csr",
    )
    most = np.r_[np.zeros(covers.shape[0]), served, np.full(districts, 1e-7), np.ones(len(one)), 1e4]
    is_whole = np.repeat([True, False, True, False], [len(sites), covers.shape[0], districts, 1])
    highest = np.r_[np.ones(matrix.shape[1] - 1), top]
    values, bound = _maximise(np.r_[np.zeros(len(sites)), gains], matrix, most, highest, is_whole, gap, seconds)
    return sites[values[: len(sites)] > 0.5], bound


def _maximise(
    gains: np.ndarray,
    matrix: sparse.csr_array,
    most: np.ndarray,
    highest: np.ndarray,
    is_whole: np.ndarray,
    gap: float,
    seconds: float,
) -> tuple[np.ndarray, float]:
    """The unknowns, and a bound on their gain. SciPy's own copy of HiGHS prints among a command's results."""
    import highspy

    solver = highspy.Highs()
    for name, value in {"output_flag": False, "mip_rel_gap": gap, "time_limit": float(seconds)}.items():
        solver.setOptionValue(name, value)
    unknowns = np.arange(len(gains), dtype=np.int32)
    solver.addVars(len(gains), np.zeros(len(gains)), highest)
    solver.changeColsCost(len(gains), unknowns, -gains)
    solver.changeColsIntegrality(len(gains), unknowns, is_whole.astype(np.uint8))
    solver.addRows(len(most), np.full(len(most), -np.inf), most, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)
    solver.run()
    solution = solver.getSolution()
    if not solution.value_valid:
        return np.zeros(len(gains)), np.inf
    return np.array(solution.col_value), -solver.getInfo().mip_dual_bound
