"""Dijkstra's search, cut off at a distance, whose work is only the streets that it reaches."""

import heapq
from typing import NamedTuple

import numpy as np
from scipy import sparse

from bluegreen.compiled import kernel


class Links(NamedTuple):
    """The links of origin i are those from starts[i] up to starts[i + 1]."""

    starts: np.ndarray
    ends: np.ndarray
    metres: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "Links":
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data)

    @classmethod
    def by_origin(cls, origins: np.ndarray, metres: np.ndarray, origin_count: int) -> "Links":
        """From arrays that have a column for each end, and its links down that column."""
        order = np.argsort(origins, axis=None)
        starts = np.searchsorted(origins.ravel()[order], np.arange(origin_count + 1))
        return cls(starts, order % origins.shape[1], metres.ravel()[order])


@kernel
def homes_within(
    entries: Links, streets: Links, homes: Links, home_count: int, limit_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """The homes within the limit of each space, and where each space's run of them starts.

    `entries` lead from spaces to nodes, `streets` from nodes to nodes, and `homes` from nodes to homes.
    """
    space_count = len(entries.starts) - 1
    # Marks name the space that last reached a node or a home, so nothing is cleared between spaces.
    node_mark = np.full(len(streets.starts) - 1, -1)
    home_mark = np.full(home_count, -1)
    starts = np.zeros(space_count + 1, np.int64)
    found = []
    for space in range(space_count):
        own = range(entries.starts[space], entries.starts[space + 1])
        queue = [(entries.metres[link], entries.ends[link]) for link in own]
        heapq.heapify(queue)
        while queue:
            walked, node = heapq.heappop(queue)
            if node_mark[node] == space:
                continue
            node_mark[node] = space
            for link in range(homes.starts[node], homes.starts[node + 1]):
                home = homes.ends[link]
                if home_mark[home] != space and walked + homes.metres[link] <= limit_m:
                    home_mark[home] = space
                    found.append(home)
            for link in range(streets.starts[node], streets.starts[node + 1]):
                further = walked + streets.metres[link]
                if node_mark[streets.ends[link]] != space and further <= limit_m:
                    heapq.heappush(queue, (further, streets.ends[link]))
        starts[space + 1] = len(found)
    return starts, np.array(found, np.int64)
