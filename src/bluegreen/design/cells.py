"""The cells of a map that a shape takes. A lot may be far smaller than a cell, and must not count as a whole one."""

from dataclasses import dataclass

import numpy as np
import shapely
from rasterio.windows import Window

from bluegreen.accessibility.spaces import Cover
from bluegreen.geo.grid import Grid
from bluegreen.geo.inside import inside

Cells = tuple[np.ndarray, np.ndarray]  # rows and columns
_SPECK = 0.3  # of a cell. A smaller shape lies wholly in one
_SAMPLES = 150  # points in a shape, which fix its shares of cells
_MOST_ACROSS = 11  # of them in a cell
_FEW_POINTS = 3000  # up to which testing each is quicker than filling the shape
_CLOSE = 0.03  # of its area, within which the cells whose centres it holds will do


@dataclass(frozen=True)
class Under:
    """The mapped cells under one shape."""

    rows: np.ndarray
    columns: np.ndarray
    shares: np.ndarray  # of each cell
    holds_centre: np.ndarray

    def taken(self, count: float | None = None) -> Cells:
        """Whole cells of the same area, or as many as `count`."""
        count = self.shares.sum() if count is None else count
        chosen = self.holds_centre
        if abs(chosen.sum() - count) > _CLOSE * count:
            # Equal shares, as along a row of trees, are taken here and there and not from one end.
            scatter = (0.618 * self.rows + 0.382 * self.columns) % 1
            chosen = np.argsort(1e-3 * scatter - self.shares)[: max(round(count), 0)]
        return self.rows[chosen], self.columns[chosen]

    def only(self, kept: np.ndarray) -> "Under":
        return Under(self.rows[kept], self.columns[kept], self.shares[kept], self.holds_centre[kept])


def cells_under(shapes: np.ndarray, cover: Cover) -> list[Under]:
    to_cells = ~cover.grid.transform
    in_cells = shapely.transform(cover.frame.on_grid(shapes), lambda xy: np.column_stack(to_cells @ tuple(xy.T)))
    sizes = shapely.area(in_cells)
    boxes = np.nan_to_num(shapely.bounds(in_cells))
    middles = np.floor((boxes[:, :2] + boxes[:, 2:]) / 2).astype(int)
    found = []
    for number, (column, row) in enumerate(middles.tolist()):
        if sizes[number] >= _SPECK:
            under = _sampled(in_cells[number], boxes[number], cover.grid)
            found.append(under.only(cover.valid[under.rows, under.columns]))
            continue
        count = int(0 <= row < cover.grid.height and 0 <= column < cover.grid.width and cover.valid[row, column])
        found.append(Under(*(np.array([each])[:count] for each in (row, column, sizes[number], False))))
    return found


def _sampled(shape: shapely.Geometry, box: np.ndarray, grid: Grid) -> Under:
    left, top = np.floor(box[:2]).clip(0, (grid.width - 1, grid.height - 1)).astype(int)
    right, bottom = np.ceil(box[2:]).clip((left + 1, top + 1), (grid.width, grid.height)).astype(int)
    wanted = max((_SAMPLES / shape.area) ** 0.5, 3 * shape.length / shape.area)
    across = min(int(wanted) // 2 * 2 + 1, _MOST_ACROSS)
    fine = Grid(across * grid.width, across * grid.height, grid.transform.scale(1 / across))
    fine = fine.crop(Window(*(across * each for each in (left, top, right - left, bottom - top))))
    if fine.width * fine.height <= _FEW_POINTS:
        shapely.prepare(shape)
        holds = shapely.contains_xy(shape, *fine.coordinates(*np.indices(fine.shape)[::-1] + 0.5))
    else:
        holds = inside(shape, fine)
    shares = holds if across == 1 else holds.reshape(bottom - top, across, -1, across).mean(axis=(1, 3))
    rows, columns = np.nonzero(shares)
    centres = holds[across // 2 :: across, across // 2 :: across]
    own = shares[rows, columns].astype(float)
    is_whole = (box[:2] >= 0).all() and (box[2:] <= (grid.width, grid.height)).all()
    own *= shape.area / own.sum() if is_whole and len(own) else 1
    return Under(rows + top, columns + left, own, centres[rows, columns])
