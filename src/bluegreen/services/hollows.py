"""Where water stands in hollows that it does not fill: it gathers at the nearest low point, and spills from there.

The low points are the leaves of a tree, whose other nodes are the lakes formed as two meet (Barnes and others, 2021).
"""

from typing import NamedTuple

import numpy as np

from bluegreen.compiled import kernel


class Tree(NamedTuple):
    """A node holds the layer of water above its children."""

    leaf: np.ndarray  # by cell: the low point that it drains to
    node: np.ndarray  # by cell: the layer that first covers it
    parent: np.ndarray  # with the rest, by node. -1 for a whole hollow
    sibling: np.ndarray
    spills_to: np.ndarray  # a leaf of the sibling
    base_m: np.ndarray
    base_m2: np.ndarray
    room_m3: np.ndarray


def tree_of(cells: np.ndarray, heights: np.ndarray, areas_m2: np.ndarray, shape: tuple[int, int]) -> Tree:
    """`cells` are flat positions, from the lowest up, and none lies on the grid's edge."""
    ranks = np.full(shape[0] * shape[1], len(cells), np.int32)
    ranks[cells] = np.arange(len(cells))
    steps = np.array([row * shape[1] + column for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column])
    return Tree(*_grow(cells, ranks, steps, heights, areas_m2))


@kernel
def _last(onward: np.ndarray, node: int) -> int:
    """The end of a chain, which is shortened on the way."""
    while onward[node] != node:
        onward[node] = onward[onward[node]]
        node = onward[node]
    return node


@kernel
def _grow(
    cells: np.ndarray, ranks: np.ndarray, steps: np.ndarray, heights: np.ndarray, areas_m2: np.ndarray
) -> tuple[np.ndarray, ...]:
    leaf = np.empty(len(cells), np.int32)
    count = 0
    for rank in range(len(cells)):
        lowest = rank
        for step in steps:
            lowest = min(lowest, ranks[cells[rank] + step])
        leaf[rank] = count if lowest == rank else leaf[lowest]
        count += lowest == rank
    node = np.empty(len(cells), np.int32)
    parent = np.full(2 * count, -1)
    sibling = np.full(2 * count, -1)
    spills_to = np.full(2 * count, -1)
    top = np.arange(2 * count)
    base_m = np.zeros(2 * count)
    base_m2 = np.zeros(2 * count)
    room_m3 = np.zeros(2 * count)
    level_m = np.zeros(2 * count)
    area_m2 = np.zeros(2 * count)
    for rank in range(len(cells)):
        height = heights[rank]
        own = _last(top, leaf[rank])
        room_m3[own] += area_m2[own] * (height - level_m[own])
        for step in steps:
            beside = ranks[cells[rank] + step]
            other = own if beside > rank else _last(top, leaf[beside])
            if other == own:
                continue
            room_m3[other] += area_m2[other] * (height - level_m[other])
            parent[own] = parent[other] = top[own] = top[other] = count
            sibling[own] = other
            sibling[other] = own
            spills_to[other] = leaf[rank]
            spills_to[own] = leaf[beside]
            base_m[count] = height
            base_m2[count] = area_m2[count] = area_m2[own] + area_m2[other]
            own = count
            count += 1
        level_m[own] = height
        area_m2[own] += areas_m2[rank]
        node[rank] = own
    return (
        leaf,
        node,
        parent[:count],
        sibling[:count],
        spills_to[:count],
        base_m[:count],
        base_m2[:count],
        room_m3[:count],
    )


def settle(
    tree: Tree, heights: np.ndarray, areas_m2: np.ndarray, arrived_m3: np.ndarray, spare_m3: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's depth, and what it stores. Ponds have `spare_m3`, which is filled before the ground around them."""
    count = len(tree.parent)
    spare = np.bincount(tree.leaf, spare_m3, count)
    room = np.where(tree.parent < 0, np.inf, tree.room_m3 + spare)
    water = _pour(np.bincount(tree.leaf, arrived_m3, count), room, tree.parent, tree.sibling, tree.spills_to)
    stored = np.minimum(water, spare)
    surface = _surfaces(water - stored, tree.node, tree.parent, tree.base_m, tree.base_m2, heights, areas_m2)
    used = stored / np.maximum(spare, 1e-300)
    return np.maximum(surface[tree.node] - heights, 0), spare_m3 * used[tree.leaf]


@kernel
def _pour(
    arrived: np.ndarray, room: np.ndarray, parent: np.ndarray, sibling: np.ndarray, spills_to: np.ndarray
) -> np.ndarray:
    water = np.zeros(len(room))
    onward = np.arange(len(room))  # where a full node's water goes
    for node in range(len(room)):
        left = arrived[node]
        while left > 0:
            node = _last(onward, node)
            taken = min(left, room[node] - water[node])
            water[node] += taken
            left -= taken
            if left > 0:
                is_last_of_two = onward[sibling[node]] != sibling[node]
                onward[node] = parent[node] if is_last_of_two else spills_to[node]
    return water


@kernel
def _surfaces(
    water: np.ndarray,
    node: np.ndarray,
    parent: np.ndarray,
    base_m: np.ndarray,
    base_m2: np.ndarray,
    heights: np.ndarray,
    areas_m2: np.ndarray,
) -> np.ndarray:
    """The height of the water over each node, or minus infinity."""
    left = water.copy()
    level = base_m.copy()
    area = base_m2.copy()
    for rank in range(len(node)):
        own = node[rank]
        needed = area[own] * (heights[rank] - level[own])
        if needed <= left[own]:
            left[own] -= needed
            level[own] = heights[rank]
            area[own] += areas_m2[rank]
    surface = np.full(len(water), -np.inf)
    for own in range(len(water) - 1, -1, -1):
        if parent[own] >= 0 and surface[parent[own]] > -np.inf:
            surface[own] = surface[parent[own]]
        elif water[own] > 0:
            surface[own] = level[own] + left[own] / area[own]
    return surface
