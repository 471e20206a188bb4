"""The region of like colour around one cell, as a sample."""

import cv2
import numpy as np
import shapely
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.geo.raster import Raster
from bluegreen.geo.tiles import grown
from bluegreen.geo.tracing import trace_regions
from bluegreen.imaging.colour import ColourSpace

_LEAST_REACH = 6  # cells
_MOST_REACH = 400
_ALIKE = 6.0  # the difference in colour that is taken for the same ground, where that ground is even
_ROUGHNESS = 1.5  # times the spread around the cell, by which rough ground may differ besides


def region_at(image: Raster, colour: ColourSpace, point: shapely.Point, reach: float) -> shapely.Geometry:
    """`reach` is in cells."""
    column, row = np.floor(~image.grid.transform @ (point.x, point.y)).astype(int).tolist()
    reach = int(np.clip(reach, _LEAST_REACH, _MOST_REACH))
    window = grown(Window(column, row, 1, 1), reach)
    pixels = image.read(window)
    if not pixels.valid[reach, reach]:
        raise InputError("There is no image there. Click on it.")
    grain = reach / 60
    colours = cv2.GaussianBlur(cv2.merge(list(colour.channels(pixels))), (0, 0), max(grain, 0.3))
    near = max(round(2 * grain), 1)
    around = colours[reach - near : reach + near + 1, reach - near : reach + near + 1].reshape(-1, 3)
    centre = colours[reach, reach]
    tolerance = _ALIKE + _ROUGHNESS * min(np.median(np.linalg.norm(around - centre, axis=1)), _ALIKE)
    is_near = np.hypot(*(np.indices(pixels.valid.shape) - reach)) <= reach
    alike = ((np.linalg.norm(colours - centre, axis=2) <= tolerance) & pixels.valid & is_near).view(np.uint8)
    # Opening cuts the threads along which a region would leak into the next.
    opened = cv2.morphologyEx(alike, cv2.MORPH_OPEN, np.ones((2 * near + 1,) * 2, np.uint8))
    _, pieces = cv2.connectedComponents(opened if opened[reach, reach] else alike, connectivity=4)
    (region,) = trace_regions((pieces == pieces[reach, reach]).astype(np.uint8), image.grid.crop(window))
    return region.simplify(0.45 * np.sqrt(abs(image.grid.transform.determinant)) * max(grain, 1))
