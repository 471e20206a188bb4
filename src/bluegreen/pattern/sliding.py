"""Patches in a moving window. Each step removes the cells that leave and adds those that enter.

Cells are addressed in the flattened tile, which has a margin of nodata as wide as the window on its left and right,
so that every row of windows starts and ends empty. A cell's `like` byte
marks which of its eight neighbours share its class, and a `Shape` marks which of them are in the window at the
moment when the cell enters or leaves.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from bluegreen.compiled import inlined, kernel
from bluegreen.geo.classmap import OUTSIDE

# North, east, south and west come first, so the low four bits are the sides.
NEIGHBOURS = ((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))
COUNT, LARGEST, SQUARES = range(3)


class Shape(NamedTuple):
    """Index 0 is for cells that leave and 1 for cells that enter; then one value for each row of the window."""

    offsets: np.ndarray  # from the window's top left corner, after the step
    present: np.ndarray
    steps: np.ndarray  # to each of the eight neighbours
    stride: int


def shape_of(footprint: np.ndarray, stride: int) -> Shape:
    size = len(footprint)
    window = np.pad(footprint, ((1, 1), (1, 2)))
    ends = np.array([footprint.argmax(axis=1), size - footprint[:, ::-1].argmax(axis=1)])
    present = np.zeros((2, size), np.uint8)
    for entering, row in np.ndindex(2, size):
        y = row + 1
        x = ends[entering, row] + 1
        window[y, x] = entering
        present[entering, row] = sum(int(window[y + dy, x + dx]) << bit for bit, (dy, dx) in enumerate(NEIGHBOURS))
    steps = np.array([dy * stride + dx for dy, dx in NEIGHBOURS])
    return Shape(np.arange(size) * stride + ends - 1, present, steps, stride)


def neighbour_groups(diagonal: bool) -> np.ndarray:
    """For each set of like neighbours: how many separate groups touch the cell, then one neighbour from each."""
    groups = np.zeros((256, 5), np.uint8)
    reach = 2 if diagonal else 1
    for mask in range(256):
        members = [bit for bit in range(8) if mask >> bit & 1]
        for seed in range(8 if diagonal else 4):
            if seed in members:
                groups[mask, 0] += 1
                groups[mask, groups[mask, 0]] = seed
                members.remove(seed)
                found = [seed]
                for bit in found:
                    y, x = NEIGHBOURS[bit]
                    near = [m for m in members if (NEIGHBOURS[m][0] - y) ** 2 + (NEIGHBOURS[m][1] - x) ** 2 <= reach]
                    found += near
                    members = [member for member in members if member not in near]
    return groups


def like_neighbours(codes: np.ndarray) -> np.ndarray:
    like = np.zeros(codes.shape, np.uint8)
    height, width = codes.shape
    inner = codes[1:-1, 1:-1]
    for bit, (dy, dx) in enumerate(NEIGHBOURS):
        like[1:-1, 1:-1] |= (inner == codes[1 + dy : height - 1 + dy, 1 + dx : width - 1 + dx]).view(np.uint8) << bit
    return like.ravel()


@kernel
def slide_patches(
    codes: np.ndarray,
    like: np.ndarray,
    diagonal: bool,
    groups: np.ndarray,
    shape: Shape,
    area: np.ndarray,
    tick_m2: float,
    labels: np.ndarray,
    top: int,
    out: np.ndarray,
) -> None:
    """Fill `out`, which starts at 0, with each class's patch count, largest patch and sum of squared areas.

    Patches keep their labels from step to step. Only where a cell joins two patches, or may have held one together,
    is anything relabelled. `labels` is 0 outside the window, and is left that way.
    """
    _, _, rows, columns = out.shape
    size = shape.offsets.shape[1]
    steps = shape.steps
    room = size * size + size + 8
    # The first `live` entries of `order` are the labels in use, and `place` finds a label in it.
    order = np.arange(1, room + 1)
    place = np.arange(-1, room)
    live = 0
    ticks = np.zeros(room + 1, np.int64)
    code_of = np.zeros(room + 1, np.uint16)
    queue = np.empty(room, np.int64)
    for row in range(rows):
        for column in range(1 - size, columns + size):
            corner = (top + row) * shape.stride + size + column
            for line in range(size):
                cell = corner + shape.offsets[0, line]
                label = labels[uint64(cell)]
                if label == 0:
                    continue
                labels[uint64(cell)] = 0
                ticks[label] -= area[uint64(top + row + line)]
                around = like[uint64(cell)] & shape.present[0, line]
                for group in range(1, groups[around, 0]):
                    seed = cell + steps[groups[around, group]]
                    if labels[seed] == label:
                        fresh = order[live]
                        live = live + 1
                        code_of[fresh] = code_of[label]
                        ticks[fresh] = _relabel(labels, shape, area, queue, seed, fresh, diagonal)
                        ticks[label] -= ticks[fresh]
                if ticks[label] == 0:
                    live = _retire(order, place, live, label)
            for line in range(size):
                cell = corner + shape.offsets[1, line]
                if codes[uint64(cell)] == OUTSIDE:
                    continue
                around = like[uint64(cell)] & shape.present[1, line]
                if groups[around, 0] == 0:
                    label = order[live]
                    live = live + 1
                    code_of[label] = codes[uint64(cell)]
                else:
                    seed = cell + steps[groups[around, 1]]
                    label = labels[uint64(seed)]
                # Labelled first, since it alone may connect the patches that have been joined so far.
                labels[uint64(cell)] = label
                ticks[label] += area[uint64(top + row + line)]
                for group in range(2, groups[around, 0] + 1):
                    smaller = cell + steps[groups[around, group]]
                    if labels[smaller] != label:
                        if ticks[labels[smaller]] > ticks[label]:
                            seed, smaller, label = smaller, seed, labels[smaller]
                        ticks[labels[smaller]] = 0
                        live = _retire(order, place, live, labels[smaller])
                        ticks[label] += _relabel(labels, shape, area, queue, smaller, label, diagonal)
            for index in range(live if 0 <= column < columns else 0):
                code = code_of[order[index]]
                patch_m2 = ticks[order[index]] * tick_m2
                at = uint64(column)
                out[COUNT, code, row, at] += 1
                out[LARGEST, code, row, at] = max(out[LARGEST, code, row, at], patch_m2)
                out[SQUARES, code, row, at] += patch_m2 * patch_m2


@inlined
def _retire(order: np.ndarray, place: np.ndarray, live: int, label: int) -> int:
    last = order[live - 1]
    gap = place[label]
    order[gap] = last
    order[live - 1] = label
    place[last] = gap
    place[label] = live - 1
    return live - 1


@inlined
def _relabel(
    labels: np.ndarray,
    shape: Shape,
    area: np.ndarray,
    queue: np.ndarray,
    seed: int,
    new: int,
    diagonal: bool,
) -> int:
    """Give a new label to the seed's connected part of its patch, and return that part's area."""
    old = labels[seed]
    done = 0
    count = 1
    ticks = 0
    labels[seed] = new
    queue[0] = seed
    while done < count:
        cell = queue[done]
        done += 1
        ticks += area[np.uint32(cell) // np.uint32(shape.stride)]
        for bit in range(8 if diagonal else 4):
            neighbour = uint64(cell + shape.steps[bit])
            found = labels[neighbour]
            queue[uint64(count)] = neighbour
            labels[neighbour] = new if found == old else found
            count += found == old
    return ticks
