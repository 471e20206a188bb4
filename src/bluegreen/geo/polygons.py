"""The polygons in any shape."""

import numpy as np
import shapely

from bluegreen.geo.vector import simple_parts


def polygons_of(shape: shapely.Geometry, least_m2: float = 0) -> np.ndarray:
    """The largest first."""
    parts, _ = simple_parts(np.array([shape]))
    areas = shapely.area(parts)
    order = np.argsort(-areas, kind="stable")
    return parts[order[areas[order] > least_m2]]


def area_of(shape: shapely.Geometry, least_m2: float = 0) -> shapely.Geometry:
    """Without the lines and crumbs that an overlay leaves."""
    return shapely.MultiPolygon(list(polygons_of(shape, least_m2)))
