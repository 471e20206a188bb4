"""What the page's maps and the figures' maps share: pictures, legends, outlines and north."""

import math

import numpy as np
import shapely

from bluegreen.geo.grid import LOCAL_METRES
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import Pixels
from bluegreen.results.atlas import Atlas

_TOLERANCE_CELLS = 0.4  # under half a cell, which cannot be seen


def painted(cells: Pixels, legend: Legend) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's position in a palette, and the palette, which starts with white for nodata."""
    (values,), valid = cells
    known = np.array(sorted(legend.colours))[:255]
    palette = np.array([(255, 255, 255), *(legend.colours[value] for value in known)], np.uint8)
    return ((np.searchsorted(known, values).clip(0, len(known) - 1) + 1) * valid).astype(np.uint8), palette


def swatches(legend: Legend) -> dict[str, str]:
    return {legend.name(value): "#{:02x}{:02x}{:02x}".format(*colour) for value, colour in legend.colours.items()}


def in_cells(atlas: Atlas, shapes: shapely.Geometry | np.ndarray) -> shapely.GeometryCollection:
    """One shape or many in the columns and rows of the previews, without the detail that those cannot show."""
    to_cells = ~atlas.view.shown.transform
    parts = shapely.transform(shapely.get_parts(shapes), lambda xy: np.column_stack(to_cells @ tuple(xy.T)))
    # Keeping topology takes minutes on a city's green. Without it a small shape may vanish, and then stays as it is.
    simple = shapely.simplify(parts, _TOLERANCE_CELLS, preserve_topology=False)
    return shapely.GeometryCollection(list(shapely.get_parts(np.where(shapely.is_empty(simple), parts, simple))))


def rings(shape: shapely.Geometry) -> list[np.ndarray]:
    parts = shapely.orient_polygons(shapely.get_parts(shapely.get_parts(shape)))
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(parts)]


def outlines(atlas: Atlas) -> dict[str, shapely.GeometryCollection]:
    return {name: in_cells(atlas, shape) for name, shape in atlas.zones.items() if shape is not None}


def north_degrees(atlas: Atlas) -> float | None:
    """Grid north, clockwise from the top of the picture. A plain image has no north."""
    if atlas.view.grid.crs == LOCAL_METRES:
        return None
    inverse = ~atlas.view.grid.transform
    return math.degrees(math.atan2(inverse.b, -inverse.e))


def scale_bar_m(width_m: float) -> float:
    """A round length of up to a quarter of a map's width."""
    power = 10 ** math.floor(math.log10(width_m / 4))
    return max(step * power for step in (1, 2, 5) if step * power <= width_m / 4)
