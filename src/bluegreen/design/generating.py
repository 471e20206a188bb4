"""Candidate sites, laid out on eligible land."""

from collections.abc import Mapping

import cv2
import geopandas as gpd
import numpy as np
import shapely
from rasterio.features import rasterize

from bluegreen.accessibility.spaces import Cover
from bluegreen.design.sites import Sites
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.tiles import grown
from bluegreen.geo.tracing import trace_regions

_SIZES = (1.06, 2.0, 4.0)  # times the least area; a little over, so that its cells reach it too
_MOST_SEEDS = 500  # for each size of site, which keeps the search quick
_TURNS = 12  # of each outline, so one for every 30 degrees
_LEAST_CELLS = 9  # three by three, below which a map cannot show a site's form
_MOST_TRIMMED = 0.2  # of a site, beyond which it would lose its form


def free_land(
    cover: Cover, eligible: list[int], boundary: shapely.Geometry | None, exclusions: np.ndarray
) -> np.ndarray:
    """Eligible cells that lie wholly inside the boundary and touch no exclusion."""
    free = np.isin(cover.values, eligible) & cover.valid
    barred = list(cover.frame.on_grid(exclusions))
    if boundary is not None:
        barred.append(shapely.box(*cover.grid.bounds).difference(cover.frame.on_grid(boundary)))
    if barred := [shape for shape in barred if not shape.is_empty]:
        free &= (
            rasterize(barred, cover.grid.shape, transform=cover.grid.transform, all_touched=True, dtype=np.uint8) == 0
        )
    return free


def generate_sites(
    cover: Cover,
    free: np.ndarray,
    outlines: np.ndarray,
    min_area_ha: float,
    kinds: list[str],
    unit_costs: Mapping[str, float],
) -> Sites:
    cell_m = cover.sizes.typical_m
    least_m2 = max(min_area_ha * M2_PER_HA, _LEAST_CELLS * cell_m**2)
    room_m = cell_m * cv2.distanceTransform(np.pad(free, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    rings = shapely.get_coordinates(outlines).reshape(len(outlines), -1, 2) @ [1, 1j]
    turned = (rings[:, None] * np.exp(2j * np.pi * np.arange(_TURNS) / _TURNS)[:, None]).reshape(-1, rings.shape[1])
    shapes = []
    for size in _SIZES:
        scaled = turned * np.sqrt(size * least_m2)
        for number, centre in enumerate(_seeds(cover, room_m, np.abs(scaled).min(), np.abs(scaled).mean())):
            # Each site tries the outlines in another order, so that a plan's sites differ.
            if shape := _laid_out(np.roll(scaled, 17 * number, axis=0) + centre, centre, cover, free, least_m2):
                shapes.append(shape)
    all_shapes = np.repeat(np.array(shapes, object), len(kinds))
    all_kinds = np.array(kinds * len(shapes), object)
    costs = (shapely.area(all_shapes) * np.array([unit_costs[kind] for kind in all_kinds])).round(2)
    return Sites(
        gpd.GeoDataFrame(geometry=cover.frame.on_grid(all_shapes), crs=cover.grid.crs), all_shapes, all_kinds, costs
    )


def _seeds(cover: Cover, room_m: np.ndarray, least_room_m: float, radius_m: float) -> np.ndarray:
    """The roomiest cell of each square of a lattice, which widens until they are few enough."""
    rows, columns = np.nonzero(room_m >= 0.8 * least_room_m)
    order = np.argsort(-np.minimum(room_m[rows, columns], 2 * radius_m), kind="stable")
    rows = rows[order]
    columns = columns[order]
    step = 1.5 * radius_m / cover.sizes.typical_m
    while True:
        firsts = np.sort(np.unique((rows // step) * cover.grid.width + columns // step, return_index=True)[1])
        rows = rows[firsts]
        columns = columns[firsts]
        step = 1.2 * step
        if len(rows) <= _MOST_SEEDS:
            return cover.frame.xy_in_metres(np.column_stack(cover.grid.coordinates(columns + 0.5, rows + 0.5))) @ [
                1,
                1j,
            ]


def _laid_out(
    rings: np.ndarray, centre: complex, cover: Cover, free: np.ndarray, least_m2: float
) -> shapely.Geometry | None:
    """The outline that fits best. Where it meets other land it is trimmed, and rounded off again."""
    probes = centre + (rings[:, ::2, None] - centre) * np.array([1, 0.85, 0.6, 0.3])
    fits = (
        cover.at(free, np.column_stack([probes.real.ravel(), probes.imag.ravel()])).reshape(len(rings), -1).mean(axis=1)
    )
    if fits.max() < 1 - _MOST_TRIMMED:
        return None
    shape = shapely.polygons(np.column_stack([rings[fits.argmax()].real, rings[fits.argmax()].imag]))
    window = grown(cover.grid.window_over(cover.frame.on_grid(shape).bounds) or cover.grid.whole, 1).intersection(
        cover.grid.whole
    )
    on_map = shapely.box(*cover.grid.bounds).contains(cover.frame.on_grid(shape))
    if not (on_map and free[window.toslices()].all()):
        land = cover.frame.in_metres(
            trace_regions(free[window.toslices()].astype(np.int32), cover.grid.crop(window))[0]
        )
        if not land.contains(shape):
            rounding = 0.2 * np.sqrt(shape.area / np.pi) * min(4 * np.pi * shape.area / shape.length**2, 1)
            parts = shapely.get_parts(
                shape.intersection(land).buffer(-rounding).buffer(0.98 * rounding).intersection(land)
            )
            shape = max(parts, key=lambda part: part.area, default=shapely.Polygon())
    is_large = shape.area >= least_m2 and cover.sizes.area_m2[cover.under(shape)[0]].sum() >= least_m2
    return shape if is_large and not shape.interiors else None
