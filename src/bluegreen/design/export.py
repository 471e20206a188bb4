"""Hand-off to CAD and 3D programs."""

import base64
from collections.abc import Mapping, Sequence
from importlib.resources import files
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np

from bluegreen.accessibility.residents import amounts
from bluegreen.accessibility.spaces import Cover
from bluegreen.design.dxf import write_map_dxf
from bluegreen.design.scene import BUILDING_M, STOREY_M, build_scene
from bluegreen.errors import require_extra
from bluegreen.files import PathLike
from bluegreen.geo.class_values import class_values
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import RasterLike, open_map, open_raster
from bluegreen.geo.roles import roles_on_map
from bluegreen.geo.vector import VectorLike, find_field, read_areas
from bluegreen.geo.zones import outline_of
from bluegreen.outputs.checks import check_folder
from bluegreen.outputs.writer import publishing, write_bytes, write_text

_DRAWN = {"blue": ("water", "wetland"), "green": ("trees", "plants", "crops")}
_LIBRARIES = ("trimesh", "ezdxf")
_FILES = ("scene.glb", "scene.html", "map.dxf")


def require_export() -> None:
    require_extra("export", *_LIBRARIES)


def can_export() -> bool:
    return all(map(find_spec, _LIBRARIES))


def export_map(
    source: RasterLike,
    out: PathLike,
    *,
    groups: Mapping[str, Sequence[ClassKey]] | None = None,
    terrain: RasterLike | None = None,
    buildings: VectorLike | None = None,
    cell_size_m: float | None = None,
    nodata: NoData = None,
) -> list[Path]:
    """Write a map as a 3D scene and as DXF.

    Args:
        source: A land-cover map, of today or of a design.
        out: The folder for scene.glb, an offline scene.html and map.dxf.
        groups: The classes that are blue, green, canopy and built. Those not given are taken from well-known names or a
            known legend.
        terrain: A raster of heights in metres. None gives flat ground.
        buildings: Footprints with a field `height` or `floors`. None adds no footprints.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.

    Returns:
        The paths of the three files.
    """
    require_export()
    inputs = [source, terrain, buildings]
    check_folder(out, _FILES, inputs)
    raster = open_map(source, classes=chain(*(groups or {}).values()), cell_size_m=cell_size_m, nodata=nodata)
    present = class_values(raster).tolist()
    given = {
        group: [raster.legend.value(key, raster.name, present) for key in keys]
        for group, keys in (groups or {}).items()
    }
    roles = roles_on_map(raster.legend, present, given)
    members = {group: [value for value in present if roles.get(value) in _DRAWN[group]] for group in _DRAWN}
    cover = Cover.of(raster, members | given, roles)
    with publishing(out, "export", inputs) as drafts:
        write_scene(cover, None if terrain is None else open_raster(terrain), buildings, drafts)
        layers = {group: cover.spaces(group, 0) for group in ("green", "blue")}
        bounds = cover.frame.in_metres(outline_of(cover.grid)).bounds
        write_map_dxf(layers, bounds, cover.frame.crs, drafts / "map.dxf")
    return [Path(out) / name for name in _FILES]


def write_scene(cover: Cover, terrain: Raster | None, buildings: VectorLike | None, folder: Path) -> None:
    scene = build_scene(cover, terrain, None if buildings is None else _footprints(buildings, cover))
    content = scene.export(file_type="glb")
    write_bytes(folder / "scene.glb", content)
    page = files("bluegreen.design").joinpath("scene.html").read_text("utf-8")
    write_text(folder / "scene.html", page.replace("$SCENE", base64.b64encode(content).decode()))


def _footprints(source: VectorLike, cover: Cover) -> tuple[np.ndarray, np.ndarray]:
    features = read_areas(source, cover.grid)
    given = (
        scale * amounts(features, name, source)
        for name, scale in (("height", 1), ("floors", STOREY_M))
        if find_field(features, name)
    )
    heights = np.full(len(features), BUILDING_M, float)
    for own in reversed(list(given)):
        heights = np.where(np.isnan(own), heights, own)
    shapes = cover.frame.in_metres(features.geometry.to_numpy())
    kept = heights > 0
    return shapes[kept], heights[kept]
