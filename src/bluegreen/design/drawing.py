"""A site as it is drawn, on a sheet or in CAD."""

from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.sparse.csgraph import minimum_spanning_tree

from bluegreen.design.designer import Plan
from bluegreen.design.layout.concept import Layout
from bluegreen.design.setting import Setting

ASPECT = 1.08  # width over height, as the plan is on its sheet
_MARGIN = 0.25  # of the site's size, on each side
_LEAST_MARGIN_M = 12.0
_MOST_TREES = 3000  # more are too small to see, and the planting stands for them
MOST_DRAWINGS = 300  # with their surroundings. A plan of more sites is no concept


@dataclass(frozen=True)
class Drawing:
    number: int
    site: shapely.Geometry
    layout: Layout
    view: shapely.Polygon
    surroundings: dict[str, shapely.Geometry]
    crossings: shapely.Geometry  # of roads and water, between the pieces of a greenway


def drawings_of(plan: Plan, setting: Setting) -> list[Drawing]:
    drawings = []
    sites = shapely.STRtree(plan.sites.shapes)
    for number, (site, layout) in enumerate(zip(plan.sites.shapes, plan.layouts, strict=True), 1):
        left, bottom, right, top = site.bounds
        size_m = max((right - left) / ASPECT, top - bottom)
        half_m = size_m / 2 + max(_MARGIN * size_m, _LEAST_MARGIN_M)
        x, y = (left + right) / 2, (bottom + top) / 2
        view = shapely.box(x - ASPECT * half_m, y - half_m, x + ASPECT * half_m, y + half_m)
        around = {}
        if number <= MOST_DRAWINGS:
            around = setting.surroundings(view)
            if others := [other & view for other in sites.geometries[sites.query(view)] if other is not site]:
                around["other_sites"] = shapely.GeometryCollection(others)
        if len(layout.trees) > _MOST_TREES:
            layout = replace(layout, trees=layout.trees[:0])
        crossings = _crossings(site, layout) if plan.sites.kinds[number - 1] == "greenway" else []
        drawings.append(Drawing(number, site, layout, view, around, shapely.MultiLineString(crossings)))
    return drawings


def _crossings(site: shapely.Geometry, layout: Layout) -> list[shapely.LineString]:
    """The shortest lines between entrances that join all of its pieces."""
    if not len(layout.entrances):
        return []
    points = shapely.points(layout.entrances[:, :2])
    pieces = shapely.distance(points[:, None], shapely.get_parts(site)).argmin(axis=1)
    gaps_m = np.where(pieces[:, None] == pieces, 1e-3, shapely.distance(points[:, None], points))
    one, other = minimum_spanning_tree(gaps_m).nonzero()
    return [shapely.LineString(points[[a, b]]) for a, b in zip(one, other, strict=True) if pieces[a] != pieces[b]]
