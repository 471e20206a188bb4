"""Free land as blocks: straight where the map has steps, and exact along streets, buildings and exclusions."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely

from bluegreen.accessibility.spaces import Cover
from bluegreen.design.setting import Setting
from bluegreen.geo.graining import Graining
from bluegreen.geo.polygons import area_of, polygons_of
from bluegreen.geo.tracing import trace_regions

_STRAY_M2 = 20.0  # a car or a shadow. The least house is larger
_COARSE_M = 15.0  # from which two cells together are more than noise
_CLUMP = 0.1  # of the least site. Green up to this size is taken into a block, and kept in its layout
_GRAINS_ACROSS = 30  # the least site
_MOST_GRAINS = 16_000_000
_ROAD_M = 4.0  # from a road's middle to the nearest plot
_WALL_M = 1.5


@dataclass(frozen=True)
class FreeLand:
    setting: Setting
    eligible: list[int]
    least_m2: float

    @property
    def cover(self) -> Cover:
        return self.setting.city.mapped

    @cached_property
    def cells(self) -> np.ndarray:
        """Eligible ones, with the strays and the small clumps of green among them."""
        cover = self.cover
        cell_m = cover.sizes.typical_m
        free = np.isin(cover.values, self.eligible) & cover.valid
        _, labels, stats, _ = cv2.connectedComponentsWithStats((~free).view(np.uint8))
        counts = stats[:, cv2.CC_STAT_AREA]
        others = np.bincount(labels[~(free | cover.mask("green"))], minlength=len(counts))
        strays = max(_STRAY_M2 / cell_m**2, 1 + (cell_m < _COARSE_M))
        is_taken = (others <= strays) & (counts <= max(strays, _CLUMP * self.least_m2 / cell_m**2))
        return (free | is_taken[labels]) & cover.valid

    @cached_property
    def graining(self) -> Graining:
        city = self.setting.city
        bounds = None if city.boundary is None else city.frame.on_grid(city.boundary).bounds
        side_m = self.least_m2**0.5 / _GRAINS_ACROSS
        return Graining.of(self.cover.grid, self.cover.sizes, side_m, _MOST_GRAINS, bounds, 2 * side_m)

    @cached_property
    def grains(self) -> np.ndarray:
        (shares,) = self.graining.means(lambda window: [self.cells[window.toslices()]])
        return shares > 0.999

    @cached_property
    def barred(self) -> shapely.STRtree:
        setting = self.setting
        layers = setting.city.catchment.layers if setting.city.catchment else {}
        exclusions = setting.exclusions.copy()
        is_thin = shapely.area(exclusions) == 0
        exclusions[is_thin] = shapely.buffer(exclusions[is_thin], _WALL_M, cap_style="square")
        roads = shapely.buffer(setting.roads, _ROAD_M, cap_style="square", join_style="mitre")
        return shapely.STRtree(
            [
                *exclusions,
                *layers.get("blue", ()),
                *roads,
                *shapely.buffer(setting.buildings, _WALL_M, join_style="mitre"),
            ]
        )

    @cached_property
    def blocks(self) -> np.ndarray:
        side_m = self.graining.side_m
        _, labels, stats, _ = cv2.connectedComponentsWithStats(self.grains.view(np.uint8), connectivity=4)
        is_large = stats[:, cv2.CC_STAT_AREA] * side_m**2 >= 0.98 * self.least_m2
        is_large[0] = False
        if not is_large.any():
            return np.empty(0, object)
        numbers = (np.cumsum(is_large) * is_large).astype(np.int32).take(np.asarray(labels, np.int32))
        traced = shapely.get_parts(self.cover.frame.in_metres(trace_regions(numbers, self.graining.grid)))
        blocks = (self.allowed(straightened(block, 1.01 * side_m)) for block in traced)
        return np.array([part for block in blocks for part in polygons_of(block, 0.98 * self.least_m2)], object)

    def allowed(self, shape: shapely.Geometry) -> shapely.Geometry:
        """Its part inside the boundary, and off all that is barred."""
        if (boundary := self._boundary) is not None and not boundary.contains(shape):
            shape = area_of(shape & boundary)
        return shape - shapely.union_all(self.barred.geometries[self.barred.query(shape, "intersects")])

    @cached_property
    def _boundary(self) -> shapely.Geometry | None:
        boundary = self.setting.city.boundary
        shapely.prepare(boundary)
        return boundary


def without_necks(shape: shapely.Geometry, radius_m: float) -> shapely.Geometry:
    """Without what is too narrow for a circle of this radius. Its corners stay sharp."""
    body = shape.buffer(-radius_m, join_style="mitre").buffer(radius_m, join_style="mitre", mitre_limit=2)
    return area_of(body & shape).simplify(1e-3)


def straightened(polygon: shapely.Polygon, tolerance_m: float) -> shapely.Geometry:
    """Without its steps and small juts. Ground is only ever given up, so it stays inside."""
    shell, *holes = (_cut_corners(ring, tolerance_m) for ring in shapely.get_rings(shapely.orient_polygons(polygon)))
    plain = shapely.Polygon(shell, holes)
    # A cut may cross a neck or a hole.
    return plain if plain.is_valid else area_of(shapely.make_valid(plain, method="structure") & polygon)


def _cut_corners(ring: shapely.LinearRing, tolerance_m: float) -> np.ndarray:
    """The ground is on the ring's left. Outer corners are cut off, the slightest first, while any juts so little."""
    points = shapely.get_coordinates(ring)[:-1] @ [1, 1j]
    while len(points) > 4:
        before, after = (np.roll(points, step) for step in (1, -1))
        doubled_m2 = ((points - before).conj() * (after - points)).imag
        juts_m = doubled_m2 / np.maximum(np.abs(after - before), 2 * tolerance_m)
        # The small term settles ties, so that no two neighbours go at once.
        ranks = np.where(
            (juts_m > -1e-6) & (juts_m <= tolerance_m), juts_m + 1e-7 * (np.arange(len(points)) * 0.618 % 1), np.inf
        )
        goes = np.flatnonzero((ranks < np.roll(ranks, 1)) & (ranks < np.roll(ranks, -1)))
        if not len(goes):
            break
        points = np.delete(points, goes[: len(points) - 4])
    return np.column_stack([points.real, points.imag])
