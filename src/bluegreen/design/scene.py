"""A land-cover map as a 3D scene of terrain, water, trees and buildings. Heights are sketched, not measured."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import shapely
from scipy.ndimage import map_coordinates

from bluegreen.accessibility.spaces import Cover
from bluegreen.geo.known_legends import Role
from bluegreen.geo.legend import Colour
from bluegreen.geo.raster import Raster
from bluegreen.geo.sampling import preview, preview_grid
from bluegreen.geo.tracing import trace_regions
from bluegreen.landcover.palette import coloured

if TYPE_CHECKING:
    from trimesh import Scene, Trimesh

_TEXTURE = 1024  # cells a side. With the next two, this keeps a scene light enough for a phone
_MESH = 128  # squares of terrain a side
_MOST_TREES = 12_000
_BLOCK_CELLS = 32  # a side of the blocks that outlines are traced in
_SMOOTHING_CELLS = 0.7  # takes the steps out of a diagonal
_CROWN_M2 = 60  # a crown of about 9 m across
_WATER_M = 0.3  # above the ground, so that the two do not flicker
_GAMMA = 2.2  # glTF's colours are linear
STOREY_M = 3.0  # floor to floor
BUILDING_M = 9.0  # three storeys, where no height is given
TREE_M = 10.0  # a grown street tree
_MARKS = np.random.default_rng(0).integers(2**63, size=3, dtype=np.uint64)
_WATER = (60, 135, 200)
_CROWN = (45, 120, 65)
_WALL = (235, 225, 215)


def build_scene(cover: Cover, terrain: Raster | None, buildings: tuple[np.ndarray, np.ndarray] | None) -> "Scene":
    """A scene in metres about the map's middle, with y up as glTF has it. `buildings` are shapes and heights."""
    import trimesh

    land = _Land(cover)
    ground = _Ground(cover, terrain)
    if buildings is None:
        roofs = land.traced(land.of_role("built"))
        buildings = shapely.simplify(roofs, _SMOOTHING_CELLS * land.cell_m), np.full(len(roofs), BUILDING_M)
    parts = {
        "water": (_prisms(ground, land.traced(land.of_role("water", "blue")), _WATER_M, walls=False), _WATER),
        "trees": (_trees(ground, *land.trees()), _CROWN),
        "buildings": (_prisms(ground, *buildings, walls=True), _WALL),
    }
    scene = trimesh.Scene()
    scene.add_geometry(_terrain(land, ground), geom_name="terrain")
    for name, (triangles, colour) in parts.items():
        if len(triangles):
            scene.add_geometry(_painted(triangles, colour), geom_name=name)
    return scene


class _Land:
    """The map at the size of its texture."""

    def __init__(self, cover: Cover) -> None:
        self._cover = cover
        self.grid, step = preview_grid(cover.grid, _TEXTURE)
        self.cell_m = step * cover.sizes.typical_m
        self._values = cover.values[::step, ::step]
        self._valid = cover.valid[::step, ::step]

    def of_role(self, role: Role, group: str = "") -> np.ndarray:
        return np.isin(self._values, self._cover.groups.get(group) or self._cover.classes_of(role)) & self._valid

    def in_metres(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self._cover.frame.xy_in_metres(np.column_stack(self.grid.coordinates(columns.ravel(), rows.ravel())))

    def traced(self, mask: np.ndarray) -> np.ndarray:
        """In blocks, since triangulating one polygon with a city's worth of holes takes many seconds."""
        if not mask.any():
            return np.empty(0, object)
        rows, columns = np.indices(mask.shape, np.int32) // _BLOCK_CELLS
        blocks = 1 + rows * (columns.max() + 1) + columns
        return shapely.get_parts(self._cover.frame.in_metres(trace_regions(blocks * mask, self.grid)))

    def texture(self) -> np.ndarray:
        cover = self._cover
        legend = cover.source.legend
        names = {int(value): legend.name(int(value)) for value in np.unique(self._values[self._valid])}
        by_role = coloured(names, cover.roles, cover.groups.get("blue", ()), cover.groups.get("green", ()))
        colours = by_role.colours | legend.colours
        texture = np.full((*self._values.shape, 3), 255, np.uint8)
        for value in names:
            texture[(self._values == value) & self._valid] = colours[value]
        return texture

    def trees(self) -> tuple[np.ndarray, np.ndarray]:
        """Stems and heights. Where a wood would need too many, fewer and larger ones stand for it."""
        rng = np.random.default_rng(0)
        crowns = np.argwhere(self.of_role("trees", "canopy"))
        wanted = len(crowns) * self.cell_m**2 / _CROWN_M2
        count = int(min(wanted, _MOST_TREES))
        rows, columns = (crowns[rng.integers(len(crowns) or 1, size=count)] + rng.random((count, 2))).T
        height_m = TREE_M * max(wanted / _MOST_TREES, 1) ** 0.25
        return self.in_metres(columns, rows), height_m * rng.uniform(0.7, 1.3, count)


def _terrain(land: _Land, ground: "_Ground") -> "Trimesh":
    import trimesh
    from PIL import Image

    grid = land.grid
    columns, rows = np.meshgrid(np.linspace(0, grid.width, _MESH + 1), np.linspace(0, grid.height, _MESH + 1))
    corner = (np.arange(_MESH)[:, None] * (_MESH + 1) + np.arange(_MESH)).reshape(-1, 1, 1)
    faces = (corner + np.array([(0, _MESH + 1, 1), (1, _MESH + 1, _MESH + 2)])).reshape(-1, 3)
    picture = Image.fromarray(land.texture())
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=picture, metallicFactor=0, doubleSided=True)
    uv = np.column_stack([columns.ravel() / grid.width, 1 - rows.ravel() / grid.height])
    vertices = ground.place(land.in_metres(columns, rows), 0)
    return trimesh.Trimesh(vertices, faces, visual=trimesh.visual.TextureVisuals(uv, material), process=False)


def _painted(triangles: np.ndarray, colour: Colour) -> "Trimesh":
    import trimesh

    linear = (np.array([*colour, 255]) / 255) ** _GAMMA
    paint = trimesh.visual.material.PBRMaterial(baseColorFactor=linear, metallicFactor=0, doubleSided=True)
    visual = trimesh.visual.TextureVisuals(material=paint)
    # The corners that triangles share are found by a hash, which is far quicker than trimesh's own sorting.
    corners = triangles.reshape(-1, 3).astype(np.float32)
    numbers, distinct = pd.factorize(corners.view(np.uint32).astype(np.uint64) @ _MARKS)
    vertices = np.empty((len(distinct), 3), np.float32)
    vertices[numbers] = corners
    return trimesh.Trimesh(vertices, numbers.reshape(-1, 3), visual=visual, process=False)


class _Ground:
    def __init__(self, cover: Cover, terrain: Raster | None) -> None:
        self._frame = cover.frame
        self._grid = preview_grid(cover.grid, 2 * _MESH)[0]
        self._heights = np.zeros(self._grid.shape)
        if terrain is not None:
            (values, *_), valid = preview(terrain.on(self._grid), 2 * _MESH)
            self._heights = np.where(valid, values - values[valid].min(), 0)
        self._middle = cover.frame.xy_in_metres(np.mean(np.reshape(cover.grid.bounds, (2, 2)), axis=0, keepdims=True))

    def place(self, xy: np.ndarray, above: np.ndarray | float) -> np.ndarray:
        columns, rows = ~self._grid.transform @ tuple(self._frame.xy_on_grid(xy).T)
        heights = map_coordinates(self._heights, [rows - 0.5, columns - 0.5], order=1, mode="nearest")
        east, north = (xy - self._middle).T
        return np.column_stack([east, heights + above, -north])


def _prisms(ground: _Ground, shapes: np.ndarray, heights: np.ndarray | float, walls: bool) -> np.ndarray:
    """The triangles of the shapes' tops, and of their sides."""
    heights = np.broadcast_to(heights, len(shapes))
    tops, owners = shapely.get_parts(shapely.constrained_delaunay_triangles(shapes), return_index=True)
    corners = shapely.get_coordinates(tops).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    triangles = [ground.place(corners, np.repeat(heights[owners], 3)).reshape(-1, 3, 3)]
    if walls:
        polygons, shape_of = shapely.get_parts(shapes, return_index=True)
        rings, polygon_of = shapely.get_rings(polygons, return_index=True)
        xy, ring_of = shapely.get_coordinates(rings, return_index=True)
        low = ground.place(xy, 0)
        high = ground.place(xy, heights[shape_of[polygon_of[ring_of]]])
        sides = np.flatnonzero(ring_of[1:] == ring_of[:-1])
        triangles += [
            np.stack([low[sides], low[sides + 1], high[sides + 1]], 1),
            np.stack([low[sides], high[sides + 1], high[sides]], 1),
        ]
    return np.concatenate(triangles)


def _trees(ground: _Ground, stems: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Each crown is two five-sided cones, base to base."""
    angles = np.linspace(0, 2 * np.pi, 6)
    waist = np.column_stack([0.42 * np.cos(angles), np.full(6, 0.55), 0.42 * np.sin(angles)])
    crown = np.array([(waist[side], waist[side + 1], (0, tip, 0)) for side in range(5) for tip in (0, 1)])
    return (ground.place(stems, 0)[:, None, None] + heights[:, None, None, None] * crown).reshape(-1, 3, 3)
