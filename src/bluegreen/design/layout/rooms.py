"""The open spaces of a site, each of which a path goes round."""

import numpy as np
import shapely

from bluegreen.design.layout.curves import Fitting, flowing, inradius, opened, spots_in
from bluegreen.geo.polygons import area_of, polygons_of

_LEAST_RADIUS_M = 5.0  # a smaller loop is not worth walking
_LEAST_M2 = 40.0
_ROOM_M2 = 1500.0  # about the size from which a second room fits. Larger sites get larger ones, and not only more
_MOST_ROOMS = 10


def find_rooms(
    inner: shapely.Geometry, form: shapely.Polygon | None, rng: np.random.Generator
) -> list[shapely.Polygon]:
    """The largest first. They have the `form` if one is given, and else are pebbles that follow the site."""
    core = opened(inner, max(_LEAST_RADIUS_M, 0.3 * inradius(inner)))
    if form is None:
        core = area_of(shapely.union_all([_pebble(part, rng) for part in polygons_of(core)]) & inner)
    if core.is_empty:
        return []
    rooms = _cells(core, rng)
    if form is not None:
        rooms = [part for cell in rooms for part in polygons_of(_largest(form, cell, rng) & cell)[:1]]
    return sorted((room for room in rooms if room.area > _LEAST_M2), key=lambda room: -room.area)


def _pebble(part: shapely.Polygon, rng: np.random.Generator) -> shapely.Geometry:
    return flowing(part, rng) - shapely.union_all(shapely.polygons(shapely.get_rings(part)[1:]))


def _largest(form: shapely.Polygon, cell: shapely.Polygon, rng: np.random.Generator) -> shapely.Polygon:
    centres = spots_in(cell, 40, rng)
    fitting = Fitting(form, cell, centres)
    return fitting.shape(int(fitting.area_m2.argmax()))


def _cells(core: shapely.Geometry, rng: np.random.Generator) -> list[shapely.Polygon]:
    """The largest is cut in two, off its middle and by an arc, until there are enough and none has a hole."""
    wanted = int(np.clip((core.area / _ROOM_M2) ** 0.6 + rng.uniform(0.3, 0.7), 1, _MOST_ROOMS))
    cells = list(polygons_of(core))
    for _ in range(2 * _MOST_ROOMS):
        cells.sort(key=lambda cell: (bool(cell.interiors), cell.area))
        if len(cells) >= wanted and not cells[-1].interiors:
            break
        cells += _halves(cells.pop(), rng)
    return [cell for cell in cells if not cell.interiors]


def _halves(cell: shapely.Polygon, rng: np.random.Generator) -> list[shapely.Polygon]:
    corners = shapely.get_coordinates(shapely.oriented_envelope(cell)) @ [1, 1j]
    long, short = sorted(np.diff(corners[:3]), key=abs, reverse=True)
    through = corners[:4].mean() + long * rng.choice([-1, 1]) * rng.uniform(0.08, 0.17)
    if cell.interiors:
        through = complex(*cell.interiors[0].centroid.coords[0])
    radius = long * rng.choice([-1, 1]) * np.exp(1j * rng.uniform(-0.35, 0.35)) * (0.2 + 0.6 * abs(short / long))
    # The ends of the arc run straight on, so that it cuts only once.
    turns = np.exp(1j * np.linspace(-0.4 * np.pi, 0.4 * np.pi, 49))
    arc = through + radius * (1 - turns)
    far = 4 * abs(long) / abs(arc[1] - arc[0])
    xy = np.r_[arc[0] + far * (arc[0] - arc[1]), arc, arc[-1] + far * (arc[-1] - arc[-2])]
    side = shapely.Polygon(np.column_stack([xy.real, xy.imag]))
    return [*polygons_of(cell & side), *polygons_of(cell - side)]
