"""Street lines as a graph that can be walked."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from bluegreen.geo.frame import Frame
from bluegreen.notes import notify

_EDGE_M = 20.0  # streets are cut into pieces this long
_GAP_M = 5.0  # a street that ends this near to another is meant to meet it; a house or a canal is wider
_SNAP_M = 0.5  # ends this close were meant to meet
_DETOUR_M = 100.0  # how much farther than the nearest street a home's other streets may be
_FRAGMENT_NODES = 50  # about a kilometre. From a smaller network, a home walks to a main one however far it is
_NEIGHBOURS = 12  # nodes, which hold the streets on every side of a home
_MAIN_SHARE = 0.2  # of the largest network's nodes, from which another is one in its own right, as on an island


@dataclass(frozen=True)
class Network:
    nodes: np.ndarray  # x and y
    graph: sparse.csr_array  # metres between neighbouring nodes

    @classmethod
    def of(cls, lines: np.ndarray, frame: Frame) -> "Network":
        """All crossings join, and so do ends that stop just short."""
        stretches = _noded(lines)
        if len(links := _across_gaps(stretches)):
            notify(
                "access", "Gaps of under {gap:g} m in the streets were closed ({count}).", count=len(links), gap=_GAP_M
            )
            stretches = _noded(np.r_[stretches, links])
        return cls.as_drawn(stretches, frame)

    @classmethod
    def as_drawn(cls, stretches: np.ndarray, frame: Frame) -> "Network":
        """Lines join only at the vertices that they share, so a bridge does not join what it crosses."""
        xy, line = shapely.get_coordinates(shapely.segmentize(stretches, _EDGE_M), return_index=True)
        distinct, numbers = np.unique(xy @ [1, 1j], return_inverse=True)
        nodes = np.column_stack([distinct.real, distinct.imag])
        start, end = np.divmod(np.unique((numbers[:-1] * len(nodes) + numbers[1:])[line[1:] == line[:-1]]), len(nodes))
        lengths = np.linalg.norm(nodes[start] - nodes[end], axis=1) / frame.scale(nodes[start])
        graph = sparse.csr_array((lengths, (start, end)), (len(nodes),) * 2)
        return cls(nodes, graph.maximum(graph.T))

    @cached_property
    def network_of(self) -> np.ndarray:
        """Each node's connected part."""
        return connected_components(self.graph, directed=False)[1]

    @cached_property
    def is_main(self) -> np.ndarray:
        sizes = np.bincount(self.network_of)
        return sizes[self.network_of] >= _MAIN_SHARE * sizes.max()

    def doors(self, homes: np.ndarray, is_water: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The nodes at which each home may join, and how far they are, as (door, home).

        They are the two nearest, the nearest of another network close by, and the nearest of a main network. So a
        loose path strands nobody. But nobody crosses water to another network.
        """
        network_of = self.network_of
        count = network_of.max() + 1
        wanted = min(2 if count == 1 else _NEIGHBOURS, len(self.nodes))
        distances, nodes = KDTree(self.nodes).query(homes, np.arange(wanted) + 1)
        if count == 1:
            return nodes.T, distances.T
        own = network_of[nodes[:, 0]]
        other = np.arange(len(homes)), (network_of[nodes] != own[:, None]).argmax(axis=1)
        sizes = np.bincount(network_of)
        main = np.flatnonzero(self.is_main)
        to_main, nearest = KDTree(self.nodes[main]).query(homes)
        doors = np.vstack([nodes[:, :2].T, nodes[other], main[nearest]])
        walks = np.vstack([distances[:, :2].T, distances[other], to_main])
        walks[(walks > walks[0] + _DETOUR_M) & (sizes[own] > _FRAGMENT_NODES)] = np.inf
        door, home = np.nonzero((network_of[doors] != own) & np.isfinite(walks))
        for share in np.linspace(0.1, 0.9, 9):
            is_wet = is_water(homes[home] + share * (self.nodes[doors[door, home]] - homes[home]))
            walks[door[is_wet], home[is_wet]] = np.inf
        return doors, walks


def _noded(lines: np.ndarray) -> np.ndarray:
    """A stretch from each junction to the next, however the lines were cut."""
    return shapely.get_parts(shapely.line_merge(shapely.union_all(lines, grid_size=_SNAP_M)))


def _across_gaps(stretches: np.ndarray) -> np.ndarray:
    """A link from each dead end to every stretch close by that it does not already meet."""
    ends = np.concatenate([shapely.get_point(stretches, 0), shapely.get_point(stretches, -1)])
    _, firsts, counts = np.unique(shapely.get_coordinates(ends), axis=0, return_index=True, return_counts=True)
    dead = firsts[counts == 1]
    end, other = shapely.STRtree(stretches).query(ends[dead], "dwithin", _GAP_M)
    own = stretches[dead[end] % len(stretches)]
    # A stub past a junction is near its own street. A long stretch may meet one and still stop short of it elsewhere.
    is_apart = (dead[end] % len(stretches) != other) & ~(
        shapely.intersects(own, stretches[other]) & (shapely.length(own) <= 2 * _GAP_M)
    )
    links = shapely.shortest_line(ends[dead[end]][is_apart], stretches[other][is_apart])
    start, stop = shapely.get_coordinates(links).reshape(-1, 2, 2).swapaxes(0, 1)
    # Each runs a little past the street, so that rounding cannot leave it short.
    beyond = stop + (stop - start) * _SNAP_M / np.maximum(shapely.length(links), 1e-9)[:, None]
    return shapely.linestrings(np.stack([start, beyond], axis=1)) if len(links) else links
