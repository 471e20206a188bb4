"""A land-cover map as a 3D scene of terrain, water, trees and buildings. Heights are sketched, not measured."""

from typing import Any

import numpy as np
import shapely
from scipy.ndimage import map_coordinates

from bluegreen.accessibility.spaces import Cover, Patches
from bluegreen.geo.known_legends import Role
from bluegreen.geo.raster import Raster
from bluegreen.geo.sampling import preview, preview_grid
from bluegreen.geo.tracing import trace_regions
from bluegreen.landcover.palette import coloured

_TEXTURE = 1024
_MESH = 128
_MOST_TREES = 12_000
STOREY_M = 3.0
BUILDING_M = 9.0
TREE_M = 10.0
_WATER = (60, 135, 200)
_CROWN = (45, 120, 65)
_WALL = (235, 225, 215)


def build_scene(cover: Cover, terrain: Raster | None, buildings: tuple[np.ndarray, np.ndarray] | None) -> Any:
    """A trimesh scene in metres about the map's middle, with y up as glTF has it.

    `buildings` are shapes and heights.
    """
    import trimesh
    from PIL import Image

    grid, step = preview_grid(cover.grid, _TEXTURE)
    values = cover.values[::step, ::step]
    valid = cover.valid[::step, ::step]
    names = {int(value): cover.source.legend.name(int(value)) for value in np.unique(values[valid])}
    colours = (
        coloured(names, cover.roles, cover.groups.get("blue", ()), cover.groups.get("green", ())).colours
        | cover.source.legend.colours
    )

    def of_role(role: Role, group: str = "") -> np.ndarray:
        return np.isin(values, cover.groups.get(group) or cover.classes_of(role)) & valid

    def in_metres(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return cover.frame.xy_in_metres(np.column_stack(grid.coordinates(columns.ravel(), rows.ravel())))

    def traced(mask: np.ndarray) -> np.ndarray:
        labels = Patches.of(mask, np.ones(len(mask))).labels
        return (
            shapely.get_parts(cover.frame.in_metres(trace_regions(labels, grid))) if mask.any() else np.empty(0, object)
        )

    lattice = np.meshgrid(np.linspace(0, grid.width, _MESH + 1), np.linspace(0, grid.height, _MESH + 1))
    ground = _Ground(cover, terrain)
    cell_m = step * cover.sizes.typical_m
    texture = np.full((*values.shape, 3), 255, np.uint8)
    for value in names:
        texture[(values == value) & valid] = colours[value]
    corner = (np.arange(_MESH)[:, None] * (_MESH + 1) + np.arange(_MESH)).reshape(-1, 1, 1)
    faces = (corner + np.array([(0, _MESH + 1, 1), (1, _MESH + 1, _MESH + 2)])).reshape(-1, 3)
    material = trimesh.visual.material.PBRMaterial(
        baseColorTexture=Image.fromarray(texture), metallicFactor=0, doubleSided=True
    )
    uv = np.column_stack([lattice[0].ravel() / grid.width, 1 - lattice[1].ravel() / grid.height])
    meshes: dict[str, Any] = {
        "terrain": trimesh.Trimesh(
            ground.place(in_metres(*lattice), 0),
            faces,
            visual=trimesh.visual.TextureVisuals(uv, material),
            process=False,
        )
    }
    if buildings is None:
        roofs = traced(of_role("built"))
        buildings = shapely.simplify(roofs, 0.7 * cell_m), np.full(len(roofs), BUILDING_M)
    rng = np.random.default_rng(0)
    crowns = np.argwhere(of_role("trees", "canopy"))
    count = int(min(len(crowns) * cell_m**2 / 60, _MOST_TREES))
    stems = in_metres(*(crowns[rng.integers(len(crowns) or 1, size=count)] + rng.random((count, 2))).T[::-1])
    parts = {
        "water": (_prisms(ground, traced(of_role("water", "blue")), 0.3, walls=False), _WATER),
        "trees": (
            _trees(
                ground,
                stems,
                TREE_M
                * max(np.sqrt(len(crowns) * cell_m**2 / 60 / _MOST_TREES), 1) ** 0.5
                * rng.uniform(0.7, 1.3, count),
            ),
            _CROWN,
        ),
        "buildings": (_prisms(ground, *buildings, walls=True), _WALL),
    }
    for name, (triangles, colour) in parts.items():
        if len(triangles):
            paint = trimesh.visual.material.PBRMaterial(
                baseColorFactor=(np.array([*colour, 255]) / 255) ** 2.2, metallicFactor=0, doubleSided=True
            )
            meshes[name] = trimesh.Trimesh(
                **trimesh.triangles.to_kwargs(triangles), visual=trimesh.visual.TextureVisuals(material=paint)
            )
    return trimesh.Scene(meshes)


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
