"""Drawings for CAD, in metres."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import shapely
from pyproj import CRS
from rasterio.crs import CRS as GridCRS

from bluegreen.design.drawing import Drawing
from bluegreen.design.kinds import COLOURS
from bluegreen.geo.vector import simple_parts
from bluegreen.outputs.writer import staged, write_text

# AutoCAD's colour numbers, for programs that show no others.
_OF_ELEMENTS = {"path": 40, "meadow": 51, "lawn": 61, "water": 5, "kept_water": 5, "shallows": 4, "rain_garden": 4}
_OF_SURROUNDINGS = {"water": 153, "trees": 87, "plants": 73, "parks": 73, "built": 8, "buildings": 8}
_GREEN = 94
_GREY = 9
_INK = 7
_RED = 1
_MOST_FILLED = 20  # sites. Hatches double the file, and make CAD slow to open it
_TOLERANCE_M = 0.08


class _Cad:
    def __init__(self) -> None:
        from ezdxf import units
        from ezdxf.filemanagement import new

        self.document = new(units=units.M)
        self.space = self.document.modelspace()

    def on(self, layer: str, colour: int) -> dict[str, str]:
        if layer not in self.document.layers:
            self.document.layers.add(layer, color=colour)
        return {"layer": layer}

    def outline(self, shapes: shapely.Geometry | np.ndarray, layer: str, colour: int) -> None:
        parts, _ = simple_parts(np.atleast_1d(shapes))
        is_line = shapely.get_type_id(parts) == shapely.GeometryType.LINESTRING
        for line in (*parts[is_line], *shapely.get_rings(parts)):
            xy = shapely.get_coordinates(line)
            xy = xy[:-1] if line.is_closed else xy
            polyline = self.space.add_lwpolyline([], close=line.is_closed, dxfattribs=self.on(layer, colour))
            polyline.lwpoints.set(np.column_stack([xy, np.zeros((len(xy), 3))]))  # point by point is far slower

    def fill(self, shape: shapely.Geometry, layer: str, colour: str) -> None:
        hatch = self.space.add_hatch(color=256, dxfattribs=self.on(layer, _GREEN))
        red, green, blue = bytes.fromhex(colour[1:])
        self.document.layers.get(layer).rgb = red, green, blue
        for polygon in shapely.get_parts(shape):
            for number, ring in enumerate(shapely.get_rings(polygon)):
                hatch.paths.add_polyline_path(shapely.get_coordinates(ring)[:-1].tolist(), flags=int(number == 0))

    def write(self, text: str, x: float, y: float, height_m: float, layer: str) -> None:
        self.space.add_text(text, height=height_m, dxfattribs={**self.on(layer, _INK), "insert": (x, y)})

    def save(self, path: Path, bounds: Sequence[float], crs: GridCRS | None) -> None:
        """It opens on the drawing, and states its coordinates there, in its header and in a .prj beside it."""
        left, bottom, right, top = map(float, bounds)
        size_m = max(right - left, top - bottom, 1)
        system = CRS.from_user_input(crs) if crs and crs.is_projected else None
        name = "local, with no place on the Earth"
        if system is not None:
            code = system.to_epsg()
            name = f"{system.name} (EPSG:{code})" if code else system.to_string()
            write_text(path.with_suffix(".prj"), system.to_wkt("WKT1_ESRI") or system.to_wkt())
        self.write(f"Metres. Coordinate system: {name}", left, bottom - size_m / 25, size_m / 70, "notes")
        self.document.header.custom_vars.append("Coordinate system", name[:250])
        self.space.reset_extents((left, bottom - size_m / 20, 0), (right, top, 0))
        self.document.set_modelspace_vport(1.2 * size_m, ((left + right) / 2, (bottom + top) / 2))
        with staged(path) as draft:
            self.document.saveas(draft)


def write_map_dxf(layers: Mapping[str, np.ndarray], bounds: Sequence[float], crs: GridCRS | None, path: Path) -> None:
    cad = _Cad()
    for name, shapes in layers.items():
        cad.outline(shapes, name, {"green": 3, "blue": 5}[name])
    cad.save(path, bounds, crs)


def write_plan_dxf(drawings: Sequence[Drawing], kinds: np.ndarray, crs: GridCRS | None, path: Path) -> None:
    """Each site's outline is on the layer of its kind, and each element has one layer for lines and one for fills."""
    cad = _Cad()
    for drawing in drawings:
        for name, shapes in drawing.surroundings.items():
            if name != "other_sites":
                cad.outline(shapes, f"existing-{name}", _OF_SURROUNDINGS.get(name, _GREY))
    for drawing, kind in zip(drawings, kinds, strict=True):
        for name, exact in drawing.layout.elements.items():
            shape = shapely.simplify(exact, _TOLERANCE_M)
            if drawing.number <= _MOST_FILLED:
                cad.fill(shape, f"fill-{name}", COLOURS[name])
            cad.outline(shape, f"layout-{name}", _OF_ELEMENTS.get(name, _GREEN))
        for x, y, radius_m in drawing.layout.trees.round(2).tolist():
            cad.space.add_circle((x, y), radius_m, dxfattribs=cad.on("layout-trees", _GREEN))
        for x, y, east, north in drawing.layout.entrances:
            arrow = complex(x, y) + complex(east, north) * np.array([0, -2 + 1j, -2 - 1j])
            cad.outline(shapely.Polygon(np.column_stack([arrow.real, arrow.imag])), "layout-entrances", _RED)
        cad.outline(drawing.crossings, "layout-crossings", _RED)
        cad.outline(drawing.site, kind, _RED)
        left, _, _, top = drawing.site.bounds
        cad.write(str(drawing.number), left, top + 1, max(drawing.site.area**0.5 / 10, 2), "site-numbers")
    cad.save(path, shapely.total_bounds([drawing.view for drawing in drawings]) if drawings else (0, 0, 1, 1), crs)
