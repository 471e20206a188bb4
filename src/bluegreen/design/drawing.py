"""A site as it is drawn, on a sheet or in CAD."""

from dataclasses import dataclass

import shapely

from bluegreen.design.designer import Plan
from bluegreen.design.layout.concept import Layout
from bluegreen.design.setting import Setting

ASPECT = 1.08  # width over height, as the plan is on its sheet
_MARGIN = 0.25  # of the site's size, on each side
_LEAST_MARGIN_M = 12.0
MOST_DRAWINGS = 300  # with their surroundings. A plan of more sites is no concept


@dataclass(frozen=True)
class Drawing:
    number: int
    site: shapely.Geometry
    layout: Layout
    view: shapely.Polygon
    surroundings: dict[str, shapely.Geometry]


def drawings_of(plan: Plan, setting: Setting) -> list[Drawing]:
    drawings = []
    for number, (site, layout) in enumerate(zip(plan.sites.shapes, plan.layouts, strict=True), 1):
        left, bottom, right, top = site.bounds
        size_m = max((right - left) / ASPECT, top - bottom)
        half_m = size_m / 2 + max(_MARGIN * size_m, _LEAST_MARGIN_M)
        x, y = (left + right) / 2, (bottom + top) / 2
        view = shapely.box(x - ASPECT * half_m, y - half_m, x + ASPECT * half_m, y + half_m)
        drawings.append(
            Drawing(number, site, layout, view, setting.surroundings(view) if number <= MOST_DRAWINGS else {})
        )
    return drawings
