"""A plan's layouts as layers of shapes."""

import geopandas as gpd
import numpy as np
import shapely
from rasterio.crs import CRS

from bluegreen.design.designer import Plan


def element_layer(plan: Plan, crs: CRS | None) -> gpd.GeoDataFrame:
    rows = [
        (site, kind, element, part.area, part)
        for site, (kind, layout) in enumerate(zip(plan.sites.kinds, plan.layouts, strict=True), 1)
        for element, shape in layout.elements.items()
        for part in shapely.get_parts(shape)
    ]
    return gpd.GeoDataFrame(rows, columns=["site", "kind", "element", "area_m2", "geometry"], crs=crs)


def layout_layers(plan: Plan, crs: CRS | None) -> dict[str, gpd.GeoDataFrame]:
    layers = {"layout": element_layer(plan, crs)}
    for name in ("trees", "entrances"):
        parts = [getattr(layout, name) for layout in plan.layouts]
        if any(map(len, parts)):
            points = np.vstack(parts)
            fields = {"site": np.repeat(np.arange(len(parts)) + 1, list(map(len, parts)))}
            fields |= {"crown_m": (2 * points[:, 2]).round(1)} if name == "trees" else {}
            layers[name] = gpd.GeoDataFrame(fields, geometry=shapely.points(points[:, :2]), crs=crs)
    return layers
