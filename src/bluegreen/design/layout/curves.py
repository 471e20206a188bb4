"""Flowing lines and shapes."""

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

from bluegreen.geo.polygons import polygons_of

ARC = 4  # segments in a quarter of a circle
_RING_POINTS = 72
_TURN_DEGREES = 30  # between the ways that an outline is tried


def grown(shape: shapely.Geometry, metres: float) -> shapely.Geometry:
    return shapely.buffer(shape, metres, quad_segs=ARC)


def opened(shape: shapely.Geometry, radius_m: float) -> shapely.Geometry:
    """Without the corners and necks that a circle of this radius cannot enter."""
    return grown(grown(shape, -radius_m), radius_m)


def closed(shape: shapely.Geometry, radius_m: float) -> shapely.Geometry:
    return grown(grown(shape, radius_m), -radius_m)


def inradius(shape: shapely.Geometry) -> float:
    if shape.is_empty:
        return 0.0
    return float(shapely.maximum_inscribed_circle(shape, 0.1 * shape.area / shape.length).length)


def along(line: shapely.Geometry, count: int) -> np.ndarray:
    """Evenly spaced x and y, with both ends."""
    xy = shapely.get_coordinates(line)
    metres = np.r_[0, np.hypot(*np.diff(xy, axis=0).T).cumsum()]
    wanted = np.linspace(0, metres[-1], count)
    return np.column_stack([np.interp(wanted, metres, each) for each in xy.T])


def normals(xy: np.ndarray) -> np.ndarray:
    """To the left of a line."""
    dx, dy = np.gradient(xy, axis=0).T
    return np.column_stack([-dy, dx]) / np.maximum(np.hypot(dx, dy), 1e-12)[:, None]


def eased(xy: np.ndarray, points: float) -> np.ndarray:
    """A line smoothed over so many of its points. Its ends stay."""
    mirrored = np.pad(xy, ((len(xy) - 1,) * 2, (0, 0)), "reflect", reflect_type="odd")
    return gaussian_filter1d(mirrored, points, axis=0)[len(xy) - 1 : 2 * len(xy) - 1]


def flowing(polygon: shapely.Polygon, rng: np.random.Generator, bays: float = 0.1) -> shapely.Geometry:
    """A pebble that fills most of a polygon. It leaves it only a little, at inner corners, and has no holes.

    `bays` is the mean depth of its dents, as a share of its radius.
    """
    ring = shapely.orient_polygons(polygon).exterior
    radius_m = inradius(polygon)
    count = int(np.clip(8 * ring.length / radius_m, _RING_POINTS, 8 * _RING_POINTS))
    xy = along(ring, count + 1)[:-1]
    reach = 0.45 * radius_m * count / ring.length
    xy = gaussian_filter1d(xy, reach, axis=0, mode="wrap")
    waves = max(round(ring.length / (3.2 * radius_m)), 2) + np.arange(2)
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    dents = (1 + np.sin(waves[:, None] * angles + rng.uniform(0, 2 * np.pi, (2, 1)))).mean(axis=0)
    inwards = normals(np.vstack([xy[-1], xy, xy[0]]))[1:-1]
    xy = gaussian_filter1d(xy + bays * radius_m * dents[:, None] * inwards, reach / 2, axis=0, mode="wrap")
    return next(iter(polygons_of(shapely.make_valid(shapely.Polygon(xy)))), shapely.Polygon())


def spots_in(shape: shapely.Geometry, count: int, rng: np.random.Generator) -> np.ndarray:
    """About so many points, evenly but not regularly spread."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(shape))
    if shape.area <= 0 or len(corners) < 4:
        return np.empty((0, 2))
    sides = corners[[1, 3]] - corners[0]
    steps = np.ceil(np.hypot(*sides.T) / np.sqrt(shape.area / count)).astype(int)
    across, up = np.indices(steps).reshape(2, -1)
    lattice = np.column_stack([across + 0.25 + up % 2 / 2, up + 0.5]) + rng.uniform(-0.22, 0.22, (len(up), 2))
    xy = corners[0] + lattice / steps @ sides
    xy = xy[shapely.contains_xy(shape, *xy.T)]
    return xy if len(xy) else shapely.get_coordinates(shape.point_on_surface())


class Fitting:
    """How large a form can be at each of some places in a shape, when it is turned to suit."""

    def __init__(self, outline: shapely.Polygon, shape: shapely.Geometry, centres: np.ndarray) -> None:
        """The outline has an area of 1, and every part of it can be seen from (0, 0)."""
        self._ring = shapely.get_coordinates(outline)[:-1] @ [1, 1j]
        self._centres = centres @ [1, 1j]
        edge = shapely.get_coordinates(shapely.segmentize(shape.boundary, shape.length / 100)) @ [1, 1j]
        rays = edge - self._centres[:, None]
        turns = np.arange(0, 360, _TURN_DEGREES)
        self._turns = np.radians(turns)
        radii = np.interp(np.arange(360), np.angle(self._ring, deg=True), np.abs(self._ring), period=360)
        bearings = np.rint(np.angle(rays, deg=True)).astype(int)
        scales = np.array([(np.abs(rays) / np.roll(radii, turn)[bearings]).min(axis=1) for turn in turns])
        self._best = scales.argmax(axis=0)
        self.area_m2 = (0.97 * scales.max(axis=0)) ** 2  # the edge is known only at points

    def shape(self, place: int, most_m2: float = np.inf) -> shapely.Polygon:
        size = np.sqrt(min(self.area_m2[place], most_m2))
        ring = self._centres[place] + size * self._ring * np.exp(1j * self._turns[self._best[place]])
        return shapely.Polygon(np.column_stack([ring.real, ring.imag]))
