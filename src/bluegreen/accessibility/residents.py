"""Where people live, as points in metres that keep the total."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from rasterio.warp import transform
from rasterio.windows import Window

from bluegreen.accessibility.subgroups import EVERYONE, Subgroup, as_values, counted, sorted_by
from bluegreen.errors import InputError, require_choice, require_used
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.outside import map_without_margin
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.geo.tiles import strips
from bluegreen.geo.vector import VectorLike, describe, find_field, is_vector, read_shapes, require_field, simple_parts
from bluegreen.notes import notify
from bluegreen.tables.stand_ins import is_stand_in, without_stand_ins
from bluegreen.tables.values import is_missing, readings

MAX_POINTS = 5_000_000
_SPREAD_POINTS = 400_000  # about the most that areas are spread over, which bounds the time of access
_IMPOSSIBLE_COUNT = 999_999_999  # of one cell or shape, so it stands for no data
_ORDINARY_COUNT = 9_999  # up to which a count of people, such as 999, is never a code for no data
_CENSUS_GAPS = -111_111_111 * np.arange(2, 10)  # as the US Census Bureau writes them
_M2 = {"ha": 1e4, "km2": 1e6}
_DENSITY = re.compile(r"densit|_pd_|密度", re.IGNORECASE)
_FIELDS = ("population", "inhabitants", "residents", "people", "pop", "人口", "常住人口")


@dataclass(frozen=True)
class Residents:
    xy: np.ndarray
    people: np.ndarray
    subgroups: tuple[Subgroup, ...] = ()  # if any were asked for: everyone, and then those

    @cached_property
    def points(self) -> np.ndarray:
        return shapely.points(self.xy)

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.points)


@dataclass(frozen=True)
class Fields:
    """Of a layer of residents."""

    population: str | None = None
    counts: Sequence[str] = ()  # each counts some of them
    by: Sequence[str] = ()  # each sorts them
    per: str | None = None  # of a raster instead: the ground that its numbers are for


@dataclass(frozen=True)
class PopulatedArea:
    """The ground on which people count, in the frame's metres."""

    name: str
    extent: shapely.Geometry | None
    suitability: Callable[[np.ndarray], np.ndarray]  # of points for living: higher is better, and NaN is outside


class _Spread(NamedTuple):
    """People spread evenly over their shapes or cells."""

    xy: np.ndarray
    people: np.ndarray
    owners: np.ndarray  # each point's shape or cell
    total: float  # also of those that lie outside, and got no point


def read_residents(
    source: VectorLike | RasterLike, frame: Frame, fields: Fields, spacing_m: float, area: PopulatedArea
) -> Residents:
    """A polygon's or a cell's people are shared by area between the study area and the rest.

    Those inside are then placed on its most suitable points, which are `spacing_m` or so apart.
    """
    if is_vector(source):
        require_used("people per ground", fields.per, "a raster of residents", None)
        features = read_shapes(source, frame.grid)
        totals = people_of(features, fields.population, source)
        spread = _of_shapes(features, totals, describe(source), frame, spacing_m, area.extent)
    elif field := next(filter(None, [fields.population, *fields.counts, *fields.by]), None):
        raise InputError(f"The population is a raster, which has no field '{field}'. Leave the field out.")
    else:
        spread = _of_raster(source, fields.per, frame, spacing_m)
    ranks = area.suitability(spread.xy)
    inside = ~np.isnan(ranks)
    if area.extent is not None:
        inside &= shapely.intersects_xy(area.extent, *spread.xy.T)
    if not inside.any():
        raise InputError(
            f"No resident lives in {area.name}. Check the population's place, field and coordinate system."
        )
    xy, people, owners, ranks = (part[inside] for part in (spread.xy, spread.people, spread.owners, ranks))
    if (outside := float(spread.total - people.sum())) >= 0.5:
        notify(
            "access",
            "{people:,.0f} residents live outside {place}, and are not counted.",
            people=outside,
            place=area.name,
        )
    is_home = ranks == pd.Series(ranks).groupby(owners).transform("max").to_numpy()
    homes = owners[is_home]
    crowding = np.bincount(owners, people)[homes] / np.bincount(homes, people[is_home])[homes]
    people = people[is_home] * crowding
    subgroups = [Subgroup("", EVERYONE, people)] if fields.counts or fields.by else []
    for name in dict.fromkeys(fields.counts):
        subgroups.append(counted(name, amounts(features, name, source)[homes], totals[homes], people, describe(source)))
    for name in dict.fromkeys(fields.by):
        values = as_values(features[require_field(features, name, source)], partial(amounts, features, name, source))
        subgroups += sorted_by(name, values.iloc[homes], people, describe(source))
    return Residents(xy[is_home], people, tuple(subgroups))


def people_of(features: gpd.GeoDataFrame, field: str | None, source: VectorLike) -> np.ndarray:
    return amounts(
        features, field or next((name for name in _FIELDS if find_field(features, name)), _FIELDS[0]), source
    )


def amounts(features: gpd.GeoDataFrame, field: str, source: VectorLike) -> np.ndarray:
    """A field's numbers, which may have been stored as text. A gap is NaN."""
    column = features[require_field(features, field, source)]
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.to_numpy(float, na_value=np.nan)
        return _without_codes(numbers)
    for cell in column.unique():
        if not is_missing(cell) and "." not in readings(cell):
            raise InputError(
                f"{describe(source)} has '{cell}' in its field '{field}'. Give numbers, with points as decimal marks."
            )
    numbers = np.array([readings(cell).get(".", np.nan) for cell in column])
    return _without_codes(numbers)


def _without_codes(numbers: np.ndarray) -> np.ndarray:
    return np.where(is_stand_in(numbers, _ORDINARY_COUNT) | np.isin(numbers, _CENSUS_GAPS), np.nan, numbers)


def _of_shapes(
    features: gpd.GeoDataFrame,
    counts: np.ndarray,
    source: str,
    frame: Frame,
    spacing_m: float,
    extent: shapely.Geometry | None,
) -> _Spread:
    is_known = (counts >= 0) & (counts < _IMPOSSIBLE_COUNT)
    if not is_known.all():
        notify(
            "access",
            "{count} shapes of {source} have no population, or an impossible one, and count as empty.",
            count=int((~is_known).sum()),
            source=source,
        )
    is_peopled = is_known & (counts > 0)
    parts, owners = simple_parts(frame.in_metres(features.geometry.to_numpy()[is_peopled]))
    areas = shapely.area(parts)
    weights = np.where(np.bincount(owners, areas)[owners] > 0, areas, 1)  # several points share alike
    people = counts[is_peopled][owners] * weights / np.bincount(owners, weights)[owners]
    total = people.sum()
    if extent is not None:
        parts, sources = _clipped(parts, extent)
        shares = np.divide(shapely.area(parts), areas[sources], out=np.ones(len(parts)), where=areas[sources] > 0)
        people = people[sources] * shares
        owners = owners[sources]
    is_inhabited = people > 0
    parts = parts[is_inhabited]
    people = people[is_inhabited]
    owners = owners[is_inhabited]
    xy, parts_of = _points_on(parts, spacing_m)
    rows = np.flatnonzero(is_peopled)[owners[parts_of]]
    return _Spread(xy, people[parts_of] / np.bincount(parts_of)[parts_of], rows, total)


def _clipped(parts: np.ndarray, extent: shapely.Geometry) -> tuple[np.ndarray, np.ndarray]:
    """What lies within the extent, and the position of the part that each piece came from."""
    shapely.prepare(extent)
    rows = np.flatnonzero(shapely.intersects(extent, parts))
    touching = parts[rows]
    crosses = ~shapely.covers(extent, touching)
    touching[crosses] = shapely.intersection(touching[crosses], extent)
    pieces, sources = simple_parts(touching)
    is_line = (shapely.area(touching) == 0)[sources]
    kept = ~is_line | (np.diff(sources, prepend=-1) > 0)  # a line that is cut in two keeps its people once
    return pieces[kept], rows[sources[kept]]


def _points_on(parts: np.ndarray, spacing_m: float) -> tuple[np.ndarray, np.ndarray]:
    areas = shapely.area(parts)
    step = max(spacing_m, np.sqrt(areas.sum() / _SPREAD_POINTS))
    is_wide = areas > 1.5 * step**2
    points = [shapely.get_coordinates(shapely.point_on_surface(parts[~is_wide]))]
    owners = [np.flatnonzero(~is_wide)]
    for index in np.flatnonzero(is_wide):
        lattice = _lattice(parts[index], step)
        points.append(lattice if len(lattice) else shapely.get_coordinates(parts[index].point_on_surface()))
        owners.append(np.full(len(points[-1]), index))
    return np.concatenate(points), np.concatenate(owners)


def _lattice(polygon: shapely.Geometry, step: float) -> np.ndarray:
    left, bottom, right, top = polygon.bounds
    sides = [
        np.linspace(low, high, 2 * max(round((high - low) / step), 1) + 1)[1::2]
        for low, high in ((left, right), (bottom, top))
    ]
    xy = np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 2)
    return xy[shapely.intersects_xy(polygon, *xy.T)]


def _of_raster(source: RasterLike, per: str | None, frame: Frame, spacing_m: float) -> _Spread:
    raster = open_raster(source)
    if len(raster.bands) != 1:
        raise InputError(
            f"{raster.name} has {len(raster.bands)} bands. Give one, with the number of people in each cell."
        )
    require_choice("ground that the people are counted for:", per or "cell", ["cell", *_M2])
    if per is None and _DENSITY.search(f"{Path(raster.name).name} {raster.bands[0]}"):
        raise InputError(
            f"{raster.name} may hold densities, not counts. Say which with --per, or per in a study: km2, ha or cell."
        )
    if raster.dtype == np.uint8:
        raster = map_without_margin(raster, {0})
    grid = raster.grid.crop(raster.grid.window_under(frame.grid) or Window(0, 0, 0, 0))
    cells = np.empty((0, 3))
    for tile in strips(grid) if grid.width else ():
        (values,), valid = raster.on(grid).read(tile.window)
        rows, columns = np.nonzero(valid & (values > 0) & (values < np.float64(_IMPOSSIBLE_COUNT)))
        cells = np.vstack([cells, np.column_stack([columns, rows + tile.window.row_off, values[rows, columns]])])
        if len(cells) > MAX_POINTS:
            raise InputError(
                f"{raster.name} has people in over {MAX_POINTS:,} cells of the area. Sum them into larger cells."
            )
    cells = cells[
        without_stand_ins(pd.DataFrame({"people": cells[:, 2]}), raster.name, _ORDINARY_COUNT)["people"].notna()
    ]
    if per in _M2 and len(cells):
        cells[:, 2] *= cell_sizes(grid, raster.name).area_m2[cells[:, 1].astype(int)] / _M2[per]
    wanted = round(cell_sizes(raster.grid, raster.name).typical_m / spacing_m)
    split = int(np.clip(min(wanted, np.sqrt(_SPREAD_POINTS / max(len(cells), 1))), 1, 50))
    offsets = (np.indices((split, split)).reshape(2, -1).T + 0.5) / split
    x, y = grid.coordinates(*(cells[:, None, :2] + offsets).reshape(-1, 2).T)
    if grid.crs and frame.grid.crs and grid.crs != frame.grid.crs:
        x, y = transform(grid.crs, frame.grid.crs, x, y)
    owners = np.repeat(np.arange(len(cells)), split**2)
    return _Spread(frame.xy_in_metres(np.column_stack([x, y])), cells[owners, 2] / split**2, owners, cells[:, 2].sum())
