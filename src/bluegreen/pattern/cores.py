"""Core areas: what is left of each patch beyond the edge depth."""

from dataclasses import dataclass

import numpy as np
from rasterio.windows import Window

from bluegreen.compiled import inlined, kernel
from bluegreen.geo.classmap import OUTSIDE, ClassMap
from bluegreen.geo.ground import CellSizes
from bluegreen.geo.tiles import grown
from bluegreen.pattern.distances import first_ending_after
from bluegreen.pattern.outlines import END, ROW, START, group_by_patch
from bluegreen.pattern.scan import Runs


@dataclass(frozen=True)
class CoreMap:
    """A map in which only core cells keep their class, so that the ordinary scan finds disjunct cores."""

    classes: ClassMap
    half_widths: np.ndarray  # by row of the map, then by distance in rows: how far the edge mask reaches sideways

    @classmethod
    def of(cls, classes: ClassMap, sizes: CellSizes, depth_m: float | None) -> "CoreMap":
        """As in FRAGSTATS, the depth is rounded to whole cells. By default it is one cell."""
        rows = 1
        columns = np.ones(classes.grid.height)
        if depth_m is not None:
            rows = min(int(depth_m / np.median(sizes.height_m) + 0.5), classes.grid.height)
            columns = np.minimum(np.floor(depth_m / sizes.width_m + 0.5), classes.grid.width)
        ellipse = np.sqrt(1 - (np.arange(rows + 1) / max(rows, 1)) ** 2)
        return cls(classes, (np.outer(columns, ellipse) + 1e-9).astype(np.int32))

    def read(self, window: Window) -> np.ndarray:
        halo = self.half_widths.shape[1] - 1
        tall = grown(window, halo)
        codes = self.classes.read(Window(window.col_off, tall.row_off, window.width, tall.height))
        return _erode(
            codes,
            self.half_widths[window.row_off : window.row_off + window.height],
            codes[halo : len(codes) - halo].copy(),
        )


@kernel
def _erode(codes: np.ndarray, half_widths: np.ndarray, cores: np.ndarray) -> np.ndarray:
    halo = half_widths.shape[1] - 1
    width = codes.shape[1]
    # How many times the class has changed along the row: a stretch is pure when its ends agree.
    changes = np.zeros((2 * halo + 1, width), np.uint32)
    for row in range(-2 * halo, len(cores)):
        cells = codes[row + 2 * halo]
        counts = changes[(row + 2 * halo) % len(changes)]
        count = np.uint32(0)
        for column in range(np.uint64(1), np.uint64(width)):
            count = np.uint32(count + np.uint32(cells[column] != cells[column - np.uint64(1)]))
            counts[column] = count
        for shift in range(-halo, halo + 1 if row >= 0 else -halo):
            reach = min(half_widths[row, abs(shift)], width)
            cores[row, :reach] = cores[row, width - reach :] = OUTSIDE
            kept = cores[row, reach : width - reach]
            facing = codes[row + halo + shift, reach:]
            left = changes[(row + halo + shift) % len(changes)]
            right = left[2 * reach :]
            for column in range(len(kept)):
                pure = (facing[column] == kept[column]) & (left[column] == right[column])
                kept[column] = kept[column] if pure else np.uint16(OUTSIDE)
    return cores


@kernel
def parents_of(cores: Runs, patches: Runs) -> np.ndarray:
    """The patch that each core lies in."""
    parents = np.full(cores.patch_count, -1, np.int32)
    for row in range(len(cores.first) - 1):
        for run in range(cores.first[row], cores.first[row + 1]):
            if parents[cores.patch[run]] < 0:
                under = first_ending_after(patches.end, patches.first[row], patches.first[row + 1], cores.start[run])
                parents[cores.patch[run]] = patches.patch[under]
    return parents


def found_by_fragstats(cores: Runs, parents: np.ndarray, diagonal: bool) -> np.ndarray:
    """Which cores FRAGSTATS counts.

    It reads a patch cell by cell and flood-fills each core that it meets, but then reads on from the last cell
    filled, not from where it was. A core that lies wholly in the stretch jumped over is never found.
    """
    stride = int(cores.end.max()) + 2
    counts = np.bincount(parents)
    steps = (-stride, 1, stride, -1, 1 - stride, stride + 1, stride - 1, -stride - 1)
    grouped, bounds = group_by_patch(cores, parents[cores.patch], len(counts))
    unfilled = np.zeros((len(cores.first) + 1) * stride // 8 + 1, np.uint8)
    found = counts[parents] == 1
    # A step of 0 leads to a cell that is already filled, which is how four neighbours share the code for eight.
    _replay_search(cores, counts, grouped, bounds, unfilled, steps if diagonal else (*steps[:4], 0, 0, 0, 0), found)
    return found


@inlined
def _is_set(bits: np.ndarray, cell: int) -> bool:
    return bool(bits[np.uint64(cell >> 3)] >> (cell & 7) & 1)


@inlined
def _flip(bits: np.ndarray, cell: int) -> None:
    bits[np.uint64(cell >> 3)] ^= 1 << (cell & 7)


@kernel
def _replay_search(
    cores: Runs,
    core_counts: np.ndarray,
    grouped: np.ndarray,
    bounds: np.ndarray,
    unfilled: np.ndarray,
    steps: tuple[int, ...],
    found: np.ndarray,
) -> None:
    stride = steps[2]
    stack = np.empty(1024, np.int64)
    for patch in np.flatnonzero(core_counts > 1):
        runs = grouped[bounds[patch] : bounds[patch + 1]]
        left = core_counts[patch]
        # Cells are numbered on a grid with an empty border, so that a step never wraps round.
        ends = (runs[:, ROW] + 1) * stride + runs[:, END] + 1
        for run in range(len(runs)):
            for cell in range(ends[run] - runs[run, END] + runs[run, START], ends[run]):
                _flip(unfilled, cell)
        run = position = 0
        while left and run < len(runs):
            row = runs[run, ROW]
            start = runs[run, START]
            core = cores.patch[first_ending_after(cores.end, cores.first[row], cores.first[row + 1], start)]
            if found[core]:
                run += 1
                continue
            found[core] = True
            left = left - 1
            if left:
                position, stack = _flood(unfilled, max((row + 1) * stride + start + 1, position), steps, stack)
                run = first_ending_after(ends, 0, len(runs), position)


@kernel
def _flood(unfilled: np.ndarray, cell: int, steps: tuple[int, ...], stack: np.ndarray) -> tuple[int, np.ndarray]:
    """Fill a core depth first. Returns the cell after the last one taken off the stack, and the stack for reuse."""
    _flip(unfilled, cell)
    stack[0] = cell
    depth = 1
    while depth:
        while 0 < depth < len(stack) - 8:
            depth -= 1
            cell = stack[depth]
            for index in range(8):
                step = steps[index]
                if _is_set(unfilled, cell + step):
                    _flip(unfilled, cell + step)
                    stack[depth] = cell + step
                    depth += 1
        if depth:
            stack = np.concatenate((stack, stack))
    return cell + 1, stack
