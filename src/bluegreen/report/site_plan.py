"""One site's plan as SVG, in metres from its top left corner."""

import io
import math
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image
from rasterio.crs import CRS

from bluegreen.design.drawing import Drawing
from bluegreen.design.kinds import COLOURS
from bluegreen.geo.display import Stretch
from bluegreen.geo.grid import north_up
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.raster import Raster
from bluegreen.geo.vector import simple_parts
from bluegreen.landcover.spectral import standard_names
from bluegreen.report.cartography import scale_bar_m
from bluegreen.report.viewer import data_uri

_PIXELS = 900  # across the image
_LEAST_CELLS = 60  # of the image, across the view. With fewer it is a blur, and is made pale
_FILLS = {
    "plants": "#E4EBD3",
    "roads": "#DEDDDA",
    "built": "#CBC4BC",
    "trees": "#C5D6B8",
    "water": "#C9DFEC",
    "parks": "#D2E3C2",
    "buildings": "#BDB5AC",
    "other_sites": "#B9D39A",
}


@dataclass(frozen=True)
class SitePlan:
    width_m: float
    height_m: float
    image: str | None
    surroundings: list[tuple[str, str]]  # a path and its fill
    streets: str
    elements: list[tuple[str, str, str]]  # a name, a path and its fill
    outline: str
    crossings: str
    trees: list[list[float]]
    entrances: list[tuple[float, float, float]]  # with the bearing inwards, clockwise from east
    bar_m: float


def svg_path(shape: shapely.Geometry, view: shapely.Geometry) -> str:
    left, _, right, top = view.bounds
    parts, _ = simple_parts(np.array([shapely.simplify(shape, (right - left) / 3000, preserve_topology=False)]))
    lines = [*shapely.get_rings(parts), *parts[shapely.get_type_id(parts) == shapely.GeometryType.LINESTRING]]
    decimals = 2 if right - left < 200 else 1
    moved = ((shapely.get_coordinates(line) - (left, top)) * (1, -1) for line in lines)
    return "".join("M" + " ".join(map(str, xy.round(decimals).ravel().tolist())) for xy in moved)


def site_plan(drawing: Drawing, image: Raster | None, crs: CRS | None) -> SitePlan:
    view = drawing.view
    left, bottom, right, top = view.bounds
    layout = drawing.layout
    around = dict(drawing.surroundings)
    streets = around.pop("streets", shapely.Polygon())
    picture = None if image is None else picture_of(image, view, crs)
    if picture is not None:
        around = {name: shape for name, shape in around.items() if name in ("lots", "other_sites")}
    trees = layout.trees[np.argsort(layout.trees[:, 2], kind="stable")]
    return SitePlan(
        width_m=right - left,
        height_m=top - bottom,
        image=picture,
        surroundings=[(svg_path(shape, view), _FILLS.get(name, "none")) for name, shape in around.items()],
        streets=svg_path(streets, view),
        elements=[
            (name, svg_path(layout.elements[name], view), colour)
            for name, colour in COLOURS.items()
            if name in layout.elements
        ],
        crossings=svg_path(drawing.crossings, view),
        outline=svg_path(drawing.site, view),
        trees=((trees - (left, top, 0)) * (1, -1, 1)).round(1).tolist(),
        entrances=[
            (x - left, top - y, -math.degrees(math.atan2(north, east))) for x, y, east, north in layout.entrances
        ],
        bar_m=scale_bar_m(right - left),
    )


def picture_of(image: Raster, view: shapely.Geometry, crs: CRS | None) -> str | None:
    left, _, right, _ = view.bounds
    pixels = image.on(north_up(view.bounds, (right - left) / _PIXELS, crs)).read()
    if not pixels.valid.any():
        return None
    bands = standard_names(image.bands)
    if image.dtype == np.uint8 and len(bands) == 3 and set(bands) <= {"", "red", "green", "blue"}:
        stretch = Stretch(
            [bands.index(name) if name in bands else index for index, name in enumerate(("red", "green", "blue"))],
            np.zeros(3),
            np.full(3, 255),
        )
    else:
        stretch = Stretch.fit(pixels.values[:, pixels.valid].T[::37], bands)
    colours = stretch.rgb(pixels)
    if right - left < _LEAST_CELLS * cell_sizes(image.grid).typical_m:
        colours = 255 - (255 - colours) // 4
    content = io.BytesIO()
    Image.fromarray(colours).save(content, "jpeg", quality=70)
    return data_uri("image/jpeg", content.getvalue())
