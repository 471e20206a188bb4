"""Greenways on the routes of least cost between neighbouring green spaces."""

import cv2
import numpy as np
import shapely
from rasterio.features import rasterize
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from bluegreen.design.generating.blocks import FreeLand, straightened, without_necks
from bluegreen.design.layout.curves import along, eased, grown
from bluegreen.geo.graining import Graining
from bluegreen.geo.inside import inside
from bluegreen.geo.polygons import area_of
from bluegreen.geo.tracing import trace_regions

_MOST_GRAINS = 600_000
_MOST_CORES = 80
# For a metre, where free land costs 1. Any other ground cannot be crossed.
_THROUGH_GREEN = 0.6
_OVER_ROAD = 10.0
_OVER_WATER = 25.0
_BESIDE_WATER = 0.4  # times the cost, so that a route keeps to a bank
_CRAMPED = 3.0  # times the cost, where the greenway's width would not fit


def greenways(land: FreeLand) -> np.ndarray:
    city = land.setting.city
    cover = land.cover
    width_m = max(float(np.clip(land.least_m2**0.5 / 3.5, 5, 30)), 1.5 * cover.sizes.typical_m)
    cores = city.inside.spaces("green", city.min_area_ha)
    cores = cores[np.argsort(-shapely.area(cores), kind="stable")[:_MOST_CORES]]
    if len(cores) < 2:
        return np.empty(0, object)
    bounds = None if city.boundary is None else city.frame.on_grid(city.boundary).bounds
    graining = Graining.of(cover.grid, cover.sizes, width_m / 3, _MOST_GRAINS, bounds)
    numbers = _burnt(city.frame.on_grid(cores), graining)
    ground = land.cells | cover.mask("green")
    found = []
    for route in _routes(_costs(land, graining, width_m), numbers):
        rows, columns = np.divmod(route, graining.grid.width)
        xy = city.frame.xy_in_metres(np.column_stack(graining.grid.coordinates(columns + 0.5, rows + 0.5)))
        line = shapely.LineString(eased(along(shapely.LineString(xy), len(xy) + 2), width_m / graining.side_m))
        site = _free_part(grown(line, width_m / 2), land, ground, width_m)
        if site.area >= 2 * width_m**2:
            found.append(site)
    return np.array(found, object)


def _free_part(strip: shapely.Polygon, land: FreeLand, ground: np.ndarray, width_m: float) -> shapely.Geometry:
    """On free land, and through any green on the way, so that it runs into the spaces at its ends."""
    cover = land.cover
    window = cover.grid.window_over(cover.frame.on_grid(strip).bounds, 1)
    assert window is not None
    grid = cover.grid.crop(window)
    near = ground[window.toslices()] & inside(cover.frame.on_grid(grown(strip, width_m)), grid)
    if not near.any():
        return shapely.Polygon()
    traced = shapely.get_parts(cover.frame.in_metres(trace_regions(near.astype(np.int32), grid)))
    free = shapely.union_all([straightened(part, 1.01 * cover.sizes.typical_m) for part in traced])
    own = area_of(land.allowed(area_of(strip & free)))
    return area_of(without_necks(own, width_m / 8), width_m**2 / 2)


def _burnt(shapes: np.ndarray, graining: Graining) -> np.ndarray:
    """Numbered from 1."""
    grid = graining.grid
    if not len(shapes):
        return np.zeros(grid.shape, np.int32)
    return rasterize(
        zip(shapes, range(1, len(shapes) + 1), strict=True), grid.shape, transform=grid.transform, dtype=np.int32
    )


def _costs(land: FreeLand, graining: Graining, width_m: float) -> np.ndarray:
    cover = land.cover
    city = land.setting.city
    masks = (land.cells, cover.mask("green"), np.isin(cover.values, cover.classes_of("roads")), cover.mask("blue"))
    free, green, road, water = graining.means(lambda window: [mask[window.toslices()] for mask in masks])
    is_passable = free + green + road + water > 0.75
    is_passable &= _burnt(city.frame.on_grid(np.r_[land.setting.exclusions, land.setting.buildings]), graining) == 0
    if city.boundary is not None:
        is_passable &= _burnt(city.frame.on_grid(np.array([city.boundary])), graining) > 0
    costs = np.maximum(free + _THROUGH_GREEN * green + _OVER_ROAD * road + _OVER_WATER * water, _THROUGH_GREEN)

    def metres_to(mask: np.ndarray) -> np.ndarray:
        return graining.side_m * cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3).astype(float)

    is_wet = water > 0.25
    costs[~is_wet & (metres_to(is_wet) <= width_m + graining.side_m)] *= _BESIDE_WATER
    costs[metres_to(~is_passable | is_wet | (road > 0.5)) < width_m / 2] *= _CRAMPED
    return np.where(is_passable, costs, np.inf)


def _routes(costs: np.ndarray, cores: np.ndarray) -> list[np.ndarray]:
    """One search spreads from all cores at once. Two are joined where their grounds meet most cheaply."""
    cells = np.arange(costs.size, dtype=np.int32).reshape(costs.shape)
    steps = [
        (cells[:, :-1], cells[:, 1:], 1.0),
        (cells[:-1], cells[1:], 1.0),
        (cells[:-1, :-1], cells[1:, 1:], 2**0.5),
        (cells[:-1, 1:], cells[1:, :-1], 2**0.5),
    ]
    one = np.concatenate([starts.ravel() for starts, _, _ in steps])
    other = np.concatenate([ends.ravel() for _, ends, _ in steps])
    lengths = np.concatenate([np.full(starts.size, length) for starts, _, length in steps])
    weights = lengths * (costs.flat[one] + costs.flat[other]) / 2
    is_open = np.isfinite(weights)
    one, other, weights = one[is_open], other[is_open], weights[is_open]
    if not cores.any():
        return []
    graph = sparse.csr_array((weights, (one, other)), (costs.size,) * 2)
    spent, before, sources = dijkstra(graph, False, np.flatnonzero(cores), return_predecessors=True, min_only=True)
    owners = np.where(sources >= 0, cores.flat[sources.clip(0)], 0)
    meetings = np.flatnonzero(owners[one] != owners[other])
    meetings = meetings[np.argsort((spent[one] + weights + spent[other])[meetings], kind="stable")]
    pairs = np.sort(np.column_stack([owners[one[meetings]], owners[other[meetings]]]), axis=1)

    def back(cell: int) -> list[int]:
        passed = [cell]
        while before[passed[-1]] >= 0:
            passed.append(before[passed[-1]])
        return passed

    best = meetings[np.unique(pairs, axis=0, return_index=True)[1]]
    return [np.array([*back(one[meeting])[::-1], *back(other[meeting])]) for meeting in best]
