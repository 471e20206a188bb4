"""The objective of connectivity: the equivalent connected area of the green spaces."""

import numpy as np
import shapely
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from bluegreen.compiled import vector_kernel
from bluegreen.pattern.connectivity import dispersal

_MOST_PATCHES = 300  # the largest; the rest are left to the final scoring
_FAINT = 0.001  # a chance of crossing that is ignored, as in `connectivity`


class Linking:
    """A site is one more stepping stone. The best chances between all patches are updated, not searched again."""

    def __init__(
        self, patches: np.ndarray, patch_ha: np.ndarray, sites: np.ndarray, site_ha: np.ndarray, distance_m: float
    ) -> None:
        """A gap of `distance_m` is crossed half of the time. A site that is no green space has an area of 0."""
        kept = np.argsort(-patch_ha, kind="stable")[:_MOST_PATCHES]
        self._decay, self._reach_m = dispersal(distance_m)
        self._sites = sites
        self._site_ha = site_ha
        self._patch_ha = patch_ha[kept]
        patches = patches[kept]
        with np.errstate(divide="ignore"):
            steps = -np.log(self._chances(patches, patches))
        self._between = (
            np.exp(-dijkstra(csgraph_from_dense(steps, null_value=np.inf))).astype(np.float32)
            if len(kept)
            else np.empty((0, 0), np.float32)
        )
        self._to_patches = _through(self._chances(patches, sites).T * (site_ha > 0)[:, None], self._between)
        self._to_sites: dict[int, np.ndarray] = {}

    def _chances(self, shapes: np.ndarray, others: np.ndarray) -> np.ndarray:
        chances = np.zeros((len(shapes), len(others)), np.float32)
        one, other = shapely.STRtree(others).query(shapely.envelope(shapes), "dwithin", self._reach_m)
        shapely.prepare(shapes)
        gaps = shapely.length(shapely.shortest_line(shapes[one], others[other]))
        chances[one, other] = np.exp(-self._decay * gaps)
        return np.where(chances >= _FAINT, chances, 0)

    def scores(self, plan: np.ndarray, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        plan = plan[self._site_ha[plan] > 0]
        rows = np.r_[plan, candidates]
        count = len(self._patch_ha)
        for site in set(plan) - set(self._to_sites):
            self._to_sites[site] = self._chances(self._sites[[site]], self._sites)[0] * (self._site_ha > 0)
        reach = np.column_stack([self._to_patches[rows], *(self._to_sites[site][rows] for site in plan)]).astype(
            np.float32
        )
        between = np.pad(self._between, (0, len(plan)))
        areas = np.r_[self._patch_ha, self._site_ha[plan]].astype(np.float32)
        for node in range(count, count + len(plan)):
            own = np.r_[_through(reach[node - count, None, :node], between[:node, :node])[0], 1]
            between[: node + 1, : node + 1] = np.maximum(between[: node + 1, : node + 1], np.outer(own, own))
        total = float(areas.astype(float) @ between @ areas.astype(float))
        gains = _gains(_through(reach[len(plan) :], between), between, areas, self._site_ha[candidates])
        return total**0.5, np.sqrt(total + gains)


@vector_kernel
def _through(direct: np.ndarray, between: np.ndarray) -> np.ndarray:
    """The best chance of reaching each patch, by one direct step and then the best way on."""
    best = np.zeros(direct.shape, np.float32)
    for row in range(len(direct)):
        for first in range(len(between)):
            chance = np.float32(direct[row, first])
            if chance > best[row, first]:
                for patch in range(len(between)):
                    best[row, patch] = max(best[row, patch], chance * between[first, patch])
    return best


@vector_kernel
def _gains(reach: np.ndarray, between: np.ndarray, areas: np.ndarray, own_areas: np.ndarray) -> np.ndarray:
    gains = own_areas**2
    for row in range(len(reach)):
        for one in range(len(areas)):
            chance = reach[row, one]
            shortcuts = np.float32(0)
            if chance > _FAINT:
                for other in range(one):
                    shortcuts += areas[other] * max(chance * reach[row, other] - between[one, other], np.float32(0))
            gains[row] += 2 * areas[one] * (shortcuts + own_areas[row] * chance)
    return gains
