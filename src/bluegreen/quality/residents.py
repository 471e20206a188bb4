"""Where people live, as points in metres that keep the total."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from rasterio.warp import transform
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.geo.tiles import strips
from bluegreen.geo.vector import VectorLike, describe, find_field, is_vector, require_field
from bluegreen.notes import notify
from bluegreen.tables.values import is_missing, readings

MAX_POINTS = 5_000_000
_SPREAD_POINTS = 400_000
_FIELDS = ("population", "inhabitants", "residents", "people", "pop", "人口", "常住人口")
Suitability = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Residents:
    xy: np.ndarray
    people: np.ndarray

    @cached_property
    def points(self) -> np.ndarray:
        return shapely.points(self.xy)

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.points)

    def only(self, kept: np.ndarray) -> "Residents":
        return Residents(self.xy[kept], self.people[kept])


def read_residents(
    source: VectorLike | RasterLike, frame: Frame, field: str | None, spacing_m: float, suitability: Suitability
) -> Residents:
    """A polygon's or a wide cell's people are spread over the most suitable of its points, `spacing_m` or so apart."""
    xy, owners, counts = (
        _of_shapes(source, frame, field, spacing_m) if is_vector(source) else _of_raster(source, frame, spacing_m)
    )
    if not len(xy):
        raise InputError(
            f"{describe(source)} has no residents in the area. Check its place, its field and its coordinate system."
        )
    ranks = pd.Series(suitability(xy))
    kept = (ranks == ranks.groupby(owners).transform("max")).to_numpy()
    return Residents(xy[kept], counts[owners[kept]] / np.bincount(owners[kept])[owners[kept]])


def amounts(features: gpd.GeoDataFrame, field: str, source: VectorLike) -> np.ndarray:
    """A field's numbers, which may have been stored as text. A gap is NaN."""
    column = features[require_field(features, field, source)]
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    for cell in (cell for cell in column.unique() if not is_missing(cell) and "." not in readings(cell)):
        raise InputError(
            f"{describe(source)} has '{cell}' in its field '{field}'. Give numbers, with points as decimal marks."
        )
    return np.array([readings(cell).get(".", np.nan) for cell in column])


def _of_shapes(
    source: VectorLike, frame: Frame, field: str | None, spacing_m: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    features = frame.read(source)
    counts = amounts(
        features, field or next((name for name in _FIELDS if find_field(features, name)), _FIELDS[0]), source
    )
    if unknown := int((~(counts >= 0)).sum()):
        notify(
            "access",
            "{count} shapes of {source} have no population, or a negative one, and count as empty.",
            count=unknown,
            source=describe(source),
        )
    kept = (counts > 0) & np.isfinite(features.bounds).all(axis=1).to_numpy()
    shapes, counts = features.geometry.to_numpy()[kept], counts[kept]
    step = max(spacing_m, np.sqrt(shapely.area(shapes).sum() / _SPREAD_POINTS))
    is_wide = shapely.area(shapes) > 1.5 * step**2
    parts, owners = [shapely.get_coordinates(shapely.point_on_surface(shapes[~is_wide]))], [np.flatnonzero(~is_wide)]
    for index in np.flatnonzero(is_wide):
        lattice = np.concatenate([_lattice(part, step) for part in shapely.get_parts(shapes[index])])
        parts.append(lattice if len(lattice) else shapely.get_coordinates(shapes[index].point_on_surface()))
        owners.append(np.full(len(parts[-1]), index))
    return np.concatenate(parts), np.concatenate(owners), counts


def _lattice(polygon: shapely.Geometry, step: float) -> np.ndarray:
    left, bottom, right, top = polygon.bounds
    sides = [
        np.linspace(low, high, 2 * max(round((high - low) / step), 1) + 1)[1::2]
        for low, high in ((left, right), (bottom, top))
    ]
    xy = np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 2)
    return xy[shapely.intersects_xy(polygon, *xy.T)]


def _of_raster(source: RasterLike, frame: Frame, spacing_m: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    raster = open_raster(source)
    if len(raster.bands) != 1:
        raise InputError(
            f"{raster.name} has {len(raster.bands)} bands. Give one, with the number of people in each cell."
        )
    grid = raster.grid.crop(raster.grid.window_under(frame.grid) or Window(0, 0, 0, 0))
    cells = np.empty((0, 3))
    for tile in strips(grid) if grid.width else ():
        (values,), valid = raster.on(grid).read(tile.window)
        rows, columns = np.nonzero(valid & (values > 0))
        cells = np.vstack([cells, np.column_stack([columns, rows + tile.window.row_off, values[rows, columns]])])
        if len(cells) > MAX_POINTS:
            raise InputError(
                f"{raster.name} has people in over {MAX_POINTS:,} cells of the area. Sum them into larger cells."
            )
    wanted = round(cell_sizes(raster.grid, raster.name).typical_m / spacing_m)
    split = int(np.clip(min(wanted, np.sqrt(_SPREAD_POINTS / max(len(cells), 1))), 1, 50))
    offsets = (np.indices((split, split)).reshape(2, -1).T + 0.5) / split
    x, y = grid.coordinates(*(cells[:, None, :2] + offsets).reshape(-1, 2).T)
    if grid.crs and frame.grid.crs and grid.crs != frame.grid.crs:
        x, y = transform(grid.crs, frame.grid.crs, x, y)
    return frame.xy_in_metres(np.column_stack([x, y])), np.repeat(np.arange(len(cells)), split**2), cells[:, 2]
