"""Green shared among the residents near it, as an objective."""

import cv2
import numpy as np
import shapely
from scipy import sparse

from bluegreen.accessibility.summary import ENOUGH_M2
from bluegreen.accessibility.supply import Supply


class Supplying:
    """The percentage of the need that sites meet. `shapes` are the green that each adds, on the supply's own grid."""

    def __init__(self, supply: Supply, shapes: np.ndarray) -> None:
        people = supply.people_by_grain().ravel()
        self._wanted_m2 = np.maximum(ENOUGH_M2 - supply.by_grain().ravel(), 0) * (people > 0)
        self._worth = 100 * people / people.sum() / ENOUGH_M2
        users = supply.users()
        parts = [_given(supply, users, shape) for shape in shapes]
        parts = [(grains[counts], m2[counts]) for grains, m2 in parts for counts in [self._wanted_m2[grains] > 0]]
        starts = np.cumsum([0, *(len(grains) for grains, _ in parts)])
        grains, given_m2 = map(np.concatenate, zip(*parts, strict=True))
        self._given_m2 = sparse.csr_array((given_m2, grains, starts), (len(shapes), len(people)))

    def scores(self, plan: np.ndarray, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        own = self._given_m2[plan]
        grains, positions = np.unique(own.indices, return_inverse=True)
        met_m2 = np.minimum(np.bincount(positions, own.data), self._wanted_m2[grains])
        left_m2 = self._wanted_m2.copy()
        left_m2[grains] -= met_m2
        value = float(met_m2 @ self._worth[grains])
        more = self._given_m2[candidates]
        more.data = np.minimum(more.data, left_m2[more.indices])
        return value, value + more @ self._worth


def _given(supply: Supply, users: np.ndarray, shape: shapely.Geometry) -> tuple[np.ndarray, np.ndarray]:
    """The grains that a shape supplies, by flat position, and the square metres a head in each."""
    grid = supply.graining.grid
    if shape.is_empty or (window := grid.window_over(shape.bounds)) is None:
        return np.empty(0, int), np.empty(0)
    rows, columns = np.mgrid[window.toslices()]
    in_grains = shapely.transform(shape, lambda xy: np.column_stack(~grid.transform @ tuple(xy.T)))
    shares = shapely.area(
        shapely.intersection(shapely.make_valid(in_grains), shapely.box(columns, rows, columns + 1, rows + 1))
    )
    down, across = (side // 2 for side in supply.kernel.shape)
    own_m2 = np.pad(shares * supply.graining.side_m**2 / users[rows, columns], [(down, down), (across, across)])
    given_m2 = cv2.filter2D(own_m2.astype(float), -1, supply.kernel, borderType=cv2.BORDER_CONSTANT)
    rows, columns = (
        np.indices(given_m2.shape) + np.array([window.row_off - down, window.col_off - across])[:, None, None]
    )
    on_grid = (rows >= 0) & (rows < grid.height) & (columns >= 0) & (columns < grid.width) & (given_m2 > 1e-9)
    return (rows * grid.width + columns)[on_grid], given_m2[on_grid]
