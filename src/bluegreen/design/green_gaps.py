"""Where a new green space is needed, and what lies around it, for somebody who is drawing one."""

from dataclasses import dataclass

import numpy as np

from bluegreen.design.setting import Setting
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.sampling import preview_grid

_MOST_CELLS = 1200  # a side
_CELLS_A_WALK = 7  # fine enough to show a gap between two parks, and coarse enough to hold a block's residents


@dataclass(frozen=True)
class GreenGaps:
    """In the map's coordinates."""

    parks: np.ndarray
    streets: np.ndarray
    grid: Grid | None = None
    left_out: np.ndarray | None = None  # residents in each of its cells who have no green within reach


def green_gaps(setting: Setting) -> GreenGaps:
    city = setting.city
    frame = city.frame
    streets = frame.on_grid(setting.roads)
    if (catchment := city.catchment) is None or "green" not in catchment.groups:
        return GreenGaps(np.empty(0, object), streets)
    side_m = max(frame.grid.shape) * cell_sizes(frame.grid).typical_m
    grid, _ = preview_grid(frame.grid, int(np.clip(side_m / catchment.distance_m * _CELLS_A_WALK, 1, _MOST_CELLS)))
    is_left_out = ~city.served("green")
    columns, rows = ~grid.transform @ tuple(frame.xy_on_grid(catchment.residents.xy[is_left_out]).T)
    edges = [np.arange(cells + 1) for cells in grid.shape]
    people, _, _ = np.histogram2d(rows, columns, edges, weights=catchment.residents.people[is_left_out])
    return GreenGaps(frame.on_grid(catchment.layers.get("green", np.empty(0, object))), streets, grid, people)
