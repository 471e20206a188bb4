"""Measures of each patch's own form, from its runs: gyration, diameter and contiguity."""

import numpy as np

from bluegreen.compiled import inlined, kernel, vector_kernel
from bluegreen.geo.ground import CellSizes
from bluegreen.pattern.scan import Runs

ROW, START, END = range(3)


def group_by_patch(runs: Runs, owner: np.ndarray, owner_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Runs as (row, start, end), each owner's together and in reading order, and where each owner's begin."""
    grouped = np.empty((len(owner), 3), np.int32)
    return grouped, _group(runs, owner, np.zeros(owner_count + 2, np.int64), grouped)


@kernel
def _group(runs: Runs, owner: np.ndarray, bounds: np.ndarray, grouped: np.ndarray) -> np.ndarray:
    for patch in owner:
        bounds[patch + 2] += 1
    for index in range(1, len(bounds)):
        bounds[index] += bounds[index - 1]
    for row in range(len(runs.first) - 1):
        for run in range(runs.first[row], runs.first[row + 1]):
            slot = bounds[owner[run] + 1]
            grouped[slot, ROW] = row
            grouped[slot, START] = runs.start[run]
            grouped[slot, END] = runs.end[run]
            bounds[owner[run] + 1] += 1
    return bounds[:-1]


def outlines(runs: Runs, sizes: CellSizes) -> dict[str, np.ndarray]:
    grouped, bounds = group_by_patch(runs, runs.patch, runs.patch_count)
    gyration, diameter, diagonals = _measure(grouped, bounds, sizes.width_m, sizes.height_m, int(runs.end.max()))
    return {"gyration_m": gyration, "diameter_m": diameter, "diagonal_pairs": diagonals}


@kernel
def _measure(
    grouped: np.ndarray, bounds: np.ndarray, width_m: np.ndarray, height_m: np.ndarray, columns: int
) -> np.ndarray:
    results = np.empty((3, len(bounds) - 1))
    steps = np.zeros(columns + 1, np.int64)
    chains = np.empty((2, 2 * len(width_m) + 2, 2), np.int64)
    for patch in range(len(bounds) - 1):
        first = bounds[patch]
        end = bounds[patch + 1]
        middle = (grouped[first, ROW] + grouped[end - 1, ROW]) // 2
        width = width_m[middle]
        height = height_m[middle]
        if end - first == 1 and grouped[first, END] - grouped[first, START] == 1:
            # FRAGSTATS gives a lone cell half its own width.
            results[0, patch] = width / 2
            results[1, patch] = np.sqrt(width**2 + height**2)
            results[2, patch] = 0
            continue
        runs = grouped[first:end]
        results[0, patch] = _gyration(runs, steps, width, height)
        results[1, patch] = _diameter(runs, chains, width, height)
        results[2, patch] = _diagonal_pairs(runs)
    return results


@vector_kernel
def _gyration(runs: np.ndarray, steps: np.ndarray, width: float, height: float) -> float:
    """Mean distance of the cells from the point that halves the patch both ways, which is FRAGSTATS' centroid."""
    cells = 0
    left = len(steps)
    right = 0
    for run in range(len(runs)):
        start = runs[run, START]
        end = runs[run, END]
        steps[start] += 1
        steps[end] -= 1
        cells = cells + end - start
        left = min(left, start)
        right = max(right, end)

    x = -1.0
    before = 0
    here = 0
    for column in range(left, right + 1):
        here += steps[column]
        steps[column] = 0
        if 2 * before < cells <= 2 * (before + here):
            x = column - 0.5 + (cells / 2 - before) / here
        before += here

    y = -1.0
    before = 0
    here = 0
    for run in range(len(runs)):
        here += runs[run, END] - runs[run, START]
        if run + 1 == len(runs) or runs[run + 1, ROW] != runs[run, ROW]:
            if 2 * (before + here) >= cells:
                y = runs[run, ROW] - 0.5 + (cells / 2 - before) / here
                break
            before = before + here
            here = 0

    total = 0.0
    for run in range(len(runs)):
        down = ((runs[run, ROW] - y) * height) ** 2
        for column in range(runs[run, START], runs[run, END]):
            total += np.sqrt(((column - x) * width) ** 2 + down)
    return total / cells


@inlined
def _extend_hull(chains: np.ndarray, side: int, count: int, y: int, x: int) -> int:
    """Add a corner to one side of the convex hull. The right side is stored mirrored, so one test serves both."""
    while count >= 2:
        y0 = chains[side, count - 2, 0]
        x0 = chains[side, count - 2, 1]
        if (chains[side, count - 1, 1] - x0) * (y - y0) < (x - x0) * (chains[side, count - 1, 0] - y0):
            break
        count -= 1
    chains[side, count, 0] = y
    chains[side, count, 1] = x
    return count + 1


@kernel
def _diameter(runs: np.ndarray, chains: np.ndarray, width: float, height: float) -> float:
    """The longest line between two cell corners. FRAGSTATS takes it as the diameter of the circumscribing circle."""
    lefts = rights = first = 0
    last_left = last_right = 2**40
    for run in range(len(runs)):
        row = np.int64(runs[run, ROW])
        if run + 1 == len(runs) or runs[run + 1, ROW] != row:
            left = int(runs[first, START])
            right = -int(runs[run, END])
            lefts = _extend_hull(chains, 0, lefts, row, min(left, last_left))
            rights = _extend_hull(chains, 1, rights, row, min(right, last_right))
            first = run + 1
            last_left = left
            last_right = right
    lefts = _extend_hull(chains, 0, lefts, row + 1, last_left)
    rights = _extend_hull(chains, 1, rights, row + 1, last_right)
    longest = 0.0
    for one in range(lefts):
        for other in range(rights):
            down = chains[0, one, 0] - chains[1, other, 0]
            across = chains[0, one, 1] + chains[1, other, 1]
            longest = max(longest, (down * height) ** 2 + (across * width) ** 2)
    return float(np.sqrt(longest))


@kernel
def _diagonal_pairs(runs: np.ndarray) -> int:
    pairs = cursor = 0
    for run in range(len(runs)):
        row = runs[run, ROW]
        start = runs[run, START]
        end = runs[run, END]
        while runs[cursor, ROW] < row - 1 or (runs[cursor, ROW] == row - 1 and runs[cursor, END] < start):
            cursor += 1
        above = cursor
        while runs[above, ROW] == row - 1 and runs[above, START] <= end:
            for shift in (-1, 1):
                pairs += max(min(end + shift, runs[above, END]) - max(start + shift, runs[above, START]), 0)
            above += 1
    return pairs
