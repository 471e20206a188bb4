"""Distances between the patches of a class, from cell centre to cell centre as FRAGSTATS measures them."""

from typing import NamedTuple

import numpy as np

from bluegreen.compiled import inlined, kernel
from bluegreen.errors import InputError
from bluegreen.geo.ground import CellSizes
from bluegreen.pattern.outlines import END, ROW, START, group_by_patch
from bluegreen.pattern.scan import Runs

MAX_PAIRS = 100_000_000
_FAR = 10**9  # columns


class Pairs(NamedTuple):
    one: np.ndarray
    other: np.ndarray
    distance_m: np.ndarray

    @classmethod
    def joined(cls, parts: list["Pairs"]) -> "Pairs":
        nothing = cls(np.empty(0, int), np.empty(0, int), np.empty(0))
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def only(self, kept: np.ndarray) -> "Pairs":
        return Pairs(self.one[kept], self.other[kept], self.distance_m[kept])


def nearest(runs: Runs, sizes: CellSizes, diagonal: bool) -> dict[str, np.ndarray]:
    """Each patch's distance to the nearest other. A class of one patch has none."""
    if runs.patch_count == 1:
        return {"nearest_m": np.full(1, np.nan)}
    width = sizes.width_m.min()
    height = sizes.height_m.min()
    least = min(2 * width, 2 * height, np.inf if diagonal else np.hypot(width, height))
    return {"nearest_m": np.sqrt(_nearest_squared(runs, sizes.width_m, sizes.y_m, least**2 * (1 + 1e-9)))}


def pairs_within(runs: Runs, sizes: CellSizes, radius_m: float, is_wanted: np.ndarray | None = None) -> Pairs:
    """Each pair once. With `is_wanted`, only those that have such a patch."""
    is_wanted = np.ones(runs.patch_count, bool) if is_wanted is None else is_wanted
    grouped, bounds = group_by_patch(runs, runs.patch, runs.patch_count)
    found = _pairs_within(runs, grouped, bounds, is_wanted, sizes.width_m, sizes.y_m, radius_m * (1 + 1e-9))
    if len(found) > MAX_PAIRS:
        raise InputError(f"Over {MAX_PAIRS:,} pairs of patches lie within {radius_m:g} m. Give a shorter distance.")
    return Pairs(found[:, 0].astype(np.int64), found[:, 1].astype(np.int64), found[:, 2])


def neighbourhood(runs: Runs, sizes: CellSizes, radius_m: float, area_m2: np.ndarray) -> dict[str, np.ndarray]:
    one, other, distance = pairs_within(runs, sizes, radius_m)
    focal = np.concatenate([one, other])
    neighbour = np.concatenate([other, one])
    pull = area_m2[neighbour] / np.tile(distance, 2) ** 2
    return {
        "proximity": np.bincount(focal, pull, runs.patch_count).astype(float),
        "neighbours": np.bincount(focal, minlength=runs.patch_count),
    }


@inlined
def first_ending_after(ends: np.ndarray, low: int, high: int, column: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if ends[middle] > column:
            high = middle
        else:
            low = middle + 1
    return low


@inlined
def _columns_between(start: int, end: int, other_start: int, other_end: int) -> int:
    return max(other_start - end + 1, start - other_end + 1, 0)


@kernel
def _nearest_squared(runs: Runs, width_m: np.ndarray, y_m: np.ndarray, least: float) -> np.ndarray:
    """Gaps along rows give a first bound. Then each run searches up and down until rows lie beyond its patch's best."""
    first, starts, ends, patches, patch_count = runs
    rows = len(y_m)
    best = np.full(patch_count, np.inf)
    for row in range(rows):
        for run in range(first[row] + 1, first[row + 1]):
            left = patches[run - 1]
            right = patches[run]
            squared = ((starts[run] - ends[run - 1] + 1) * width_m[row]) ** 2 if left != right else np.inf
            best[left] = min(best[left], squared)
            best[right] = min(best[right], squared)
    cursor = np.zeros(rows, np.int64)
    cursor_row = np.full(rows, -1)
    for row in range(rows):
        for run in range(first[row], first[row + 1]):
            patch = patches[run]
            start = starts[run]
            end = ends[run]
            bound = best[patch]
            for step in range(-1, 2 if bound > least else -1, 2):
                target = row + step
                look_left = True
                while 0 <= target < rows and (y_m[target] - y_m[row]) ** 2 < bound:
                    low = first[target]
                    high = first[target + 1]
                    # Runs are visited from left to right, so the search of a nearby row resumes where it stopped.
                    at = cursor[target] if cursor_row[target] == row else first_ending_after(ends, low, high, start)
                    while at < high and ends[at] <= start:
                        at += 1
                    cursor[target] = at
                    cursor_row[target] = row
                    down = (y_m[target] - y_m[row]) ** 2
                    width = width_m[(row + target) >> 1]
                    if at < high and patches[at] == patch and starts[at] <= start:
                        if ends[at] >= end:
                            break  # the patch's own cells shield this run from all that lies beyond
                        look_left = False
                    for direction in range(1, -2 if look_left else 0, -2):
                        other = at if direction == 1 else at - 1
                        while low <= other < high:
                            squared = down + (_columns_between(start, end, starts[other], ends[other]) * width) ** 2
                            if squared >= bound:
                                break
                            if patches[other] != patch:
                                bound = squared
                                best[patches[other]] = min(best[patches[other]], squared)
                                break
                            other += direction
                    target += step
            best[patch] = bound
    return best


@kernel
def _pairs_within(
    runs: Runs,
    grouped: np.ndarray,
    bounds: np.ndarray,
    is_wanted: np.ndarray,
    width_m: np.ndarray,
    y_m: np.ndarray,
    radius_m: float,
) -> np.ndarray:
    first, starts, ends, patches, patch_count = runs
    tops = np.searchsorted(y_m, y_m - radius_m)
    bottoms = np.searchsorted(y_m, y_m + radius_m)
    best = np.full(patch_count, np.inf)
    met = np.empty(patch_count, np.int64)
    found = np.empty((1024, 3))
    total = 0
    for patch in np.flatnonzero(is_wanted):
        count = 0
        for run in range(bounds[patch], bounds[patch + 1]):
            row = grouped[run, ROW]
            start = grouped[run, START]
            end = grouped[run, END]
            # Beyond the patch's next run in this row, that run is the nearer.
            left = grouped[run - 1, END] if run > bounds[patch] and grouped[run - 1, ROW] == row else 0
            right = grouped[run + 1, START] if run + 1 < bounds[patch + 1] and grouped[run + 1, ROW] == row else _FAR
            for step in (-1, 1):
                for target in range(row + (step > 0), bottoms[row] if step > 0 else tops[row] - 1, step):
                    down = (y_m[target] - y_m[row]) ** 2
                    width = width_m[(row + target) >> 1]
                    reach = int(min(np.sqrt(max(radius_m**2 - down, 0.0)) / width, _FAR))
                    other = first_ending_after(ends, first[target], first[target + 1], max(start - reach, left))
                    is_shielded = False
                    while other < first[target + 1] and starts[other] < min(end + reach, right):
                        neighbour = patches[other]
                        if neighbour > patch or not is_wanted[neighbour]:
                            if best[neighbour] == np.inf:
                                met[count] = neighbour
                                count += 1
                            across = _columns_between(start, end, starts[other], ends[other]) * width
                            best[neighbour] = min(best[neighbour], down + across**2)
                        elif neighbour == patch and target != row and starts[other] <= start and ends[other] >= end:
                            is_shielded = True
                        other += 1
                    if is_shielded:
                        break  # the patch's own cells are nearer to all that lies beyond
        while total + count > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        for neighbour in met[:count]:
            found[total, 0] = patch
            found[total, 1] = neighbour
            found[total, 2] = np.sqrt(best[neighbour])
            best[neighbour] = np.inf
            total += 1
        if total > MAX_PAIRS:
            break
    return found[:total]
