"""Rows of trees along both sides of each stretch of street."""

import numpy as np
import shapely
from shapely.ops import substring

from bluegreen.design.layout.curves import along, normals
from bluegreen.design.setting import DETAILED_M, Setting
from bluegreen.geo.polygons import area_of

_STRETCH_M = 120.0  # about a block
_MOST_STRETCHES = 3000
_STEP_M = 4.0
_LEAST_STEPS = 4  # room for two trees
_CROWN_M = 6.0  # across
_OFFSETS_M = np.arange(4.0, 25)  # from the street's middle
_USUAL = 1  # among those, where the map does not show the kerb
_KERBS_M = 10  # coarser cells do not show them
_SIDEWALK = 3  # offsets
_SIGHT_M = 3.5  # that a tree keeps from the middle of any street, as at a junction
_WALL_M = 2.0


def street_rows(setting: Setting) -> np.ndarray:
    """Each site is the ground under the crowns of one stretch."""
    city = setting.city
    cover = city.cover
    barred = shapely.STRtree([*setting.buildings, *setting.exclusions])
    roads = shapely.STRtree(setting.roads)
    is_detailed = cover is not None and cover.sizes.typical_m < DETAILED_M
    if cover is not None:
        taken = cover.classes_of("water", "wetland", "trees", *(("built",) if is_detailed else ()))
        is_free = cover.valid & ~np.isin(cover.values, taken)
        is_paved = np.isin(cover.values, cover.classes_of("roads"))
    found = []
    boundary = city.boundary
    shapely.prepare(boundary)
    for stretch in _stretches(setting):
        middle = along(stretch, int(stretch.length / _STEP_M) + 1)
        strips = []
        for side in (1, -1):
            rows = middle + side * _OFFSETS_M[:, None, None] * normals(middle)
            xy = rows[_USUAL]
            if cover is not None and cover.sizes.typical_m <= _KERBS_M:
                paved = cover.at(is_paved, rows.reshape(-1, 2)).reshape(len(rows), -1).mean(axis=1)
                if paved.min() >= 0.5:
                    continue  # there is no telling where the carriageway ends
                kerb = int(np.argmax(paved < 0.5))
                # Where paving runs up to the houses, the trees stand in the sidewalk.
                is_open = cover.at(is_free, rows[kerb]).mean() > 0.5
                xy = rows[max(kerb, _USUAL) if is_open else max(kerb - _SIDEWALK, 0)]
            fits = np.ones(len(xy), bool) if cover is None else cover.at(is_free, xy)
            fits &= boundary is None or shapely.contains_xy(boundary, *xy.T)
            fits[barred.query(shapely.points(xy), "dwithin", _WALL_M)[0]] = False
            fits[roads.query(shapely.points(xy), "dwithin", _SIGHT_M)[0]] = False
            ends = np.flatnonzero(np.diff(np.r_[0, fits, 0])).reshape(-1, 2)
            runs = [shapely.LineString(xy[start:end]) for start, end in ends if end - start > _LEAST_STEPS]
            strips += [run.simplify(0.1).buffer(_CROWN_M / 2, cap_style="flat", join_style="mitre") for run in runs]
        site = shapely.union_all(strips)
        site = area_of(site - shapely.union_all(barred.geometries[barred.query(site, "intersects")]), _CROWN_M**2)
        if not site.is_empty:
            found.append(site if boundary is None or boundary.contains(site) else area_of(site & boundary))
    return np.array(found, object)


def _stretches(setting: Setting) -> list[shapely.LineString]:
    """Where there are too many, those with most residents near."""
    city = setting.city
    roads = setting.roads if city.boundary is None else setting.near("roads", city.boundary)
    lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(roads))) if len(roads) else roads
    lines = lines[shapely.length(lines) > (_LEAST_STEPS + 1) * _STEP_M]
    counts = np.maximum(np.round(shapely.length(lines) / _STRETCH_M), 1).astype(int)
    owners = np.repeat(np.arange(len(lines)), counts)
    numbers = np.arange(len(owners)) - np.repeat(counts.cumsum() - counts, counts)
    kept = np.unique(np.linspace(0, len(owners) - 1, min(len(owners), _MOST_STRETCHES)).astype(int))
    if len(owners) > _MOST_STRETCHES and city.catchment is not None:
        middles = shapely.line_interpolate_point(lines[owners], (numbers + 0.5) / counts[owners], normalized=True)
        stretch, home = city.catchment.residents.tree.query(middles, "dwithin", _STRETCH_M)
        people = np.bincount(stretch, city.catchment.residents.people[home], len(owners))
        kept = np.sort(np.argsort(-people, kind="stable")[:_MOST_STRETCHES])
    return [
        substring(lines[line], number / counts[line], (number + 1) / counts[line], normalized=True)
        for line, number in zip(owners[kept], numbers[kept], strict=True)
    ]
