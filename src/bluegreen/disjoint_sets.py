"""Union-find for compiled loops. `parent` starts as 0, 1, 2..."""

import numpy as np

from bluegreen.compiled import inlined


@inlined
def find_root(parent: np.ndarray, item: int) -> int:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@inlined
def unite(parent: np.ndarray, first: int, second: int) -> None:
    """The earlier root survives, so a patch is always known by its first cell."""
    first = find_root(parent, first)
    second = find_root(parent, second)
    parent[max(first, second)] = min(first, second)
