"""Where a storm's runoff flows, what ponds catch of it, and where the rest stands."""

from dataclasses import dataclass

import cv2
import numpy as np

from bluegreen.compiled import kernel
from bluegreen.geo.reading import RasterLike
from bluegreen.services.heights import heights_under
from bluegreen.services.hollows import Tree, settle, tree_of
from bluegreen.services.land import Land, Zone
from bluegreen.services.storm import M_PER_MM, by_kind, surplus_mm

_BRIDGE_M = 30  # water on both sides of a gap this wide is one river
_BOTTOMLESS_M3 = 1e15


@dataclass(frozen=True)
class Terrain:
    """What the heights say, whatever covers them."""

    is_beyond: np.ndarray  # the ground past the edge, to which water is gone
    downstream: np.ndarray  # by flat position. A cell on the edge may point to itself
    order: np.ndarray  # from the outlets up
    hollows: np.ndarray  # numbered from 1
    hollow_m3: np.ndarray  # by that number
    cells: np.ndarray  # of the hollows, from the lowest up
    heights: np.ndarray  # of those cells
    tree: Tree


@dataclass(frozen=True)
class Flood:
    """Planes on the map's grid. The runoff is what is ponded, caught and gone."""

    ponding_m: np.ndarray  # on land
    flow_m3: np.ndarray  # that passes on from each cell
    caught_m3: np.ndarray  # by ponds and rain gardens, besides their own rain
    above_m3: np.ndarray  # that stands over those, where they lie in a hollow that fills
    spare_m3: np.ndarray  # the room that they had
    gone_m3: float  # over the map's edge, or into water that reaches it


def read_terrain(source: RasterLike, land: Land, boundary: Zone = None) -> Terrain:
    import pyflwdir

    heights = heights_under(source, land, boundary)
    filled, directions = pyflwdir.fill_depressions(heights, nodata=np.nan)
    is_hollow = filled > heights
    _, hollows = cv2.connectedComponents(is_hollow.view(np.uint8))
    cells = np.flatnonzero(is_hollow)
    cells = cells[np.argsort(heights.flat[cells], kind="stable")]
    lows = heights.flat[cells].astype(float)
    areas_m2 = land.sizes.area_m2[cells // land.grid.width]
    hollow_m3 = np.bincount(hollows.flat[cells], (filled.flat[cells] - lows) * areas_m2, 1)
    flow = pyflwdir.from_array(directions, "d8", check_ftype=False)
    tree = tree_of(cells, lows, areas_m2, land.grid.shape)
    return Terrain(np.isnan(heights), flow.idxs_ds, flow.idxs_seq, hollows, hollow_m3, cells, lows, tree)


def flood(land: Land, terrain: Terrain, rain_mm: float, is_site: np.ndarray | None = None) -> Flood:
    """Water that reaches the map's edge is a river or the sea and takes all that comes, unless it is a site."""
    whole = land.grid.whole
    areas_m2 = land.sizes.area_m2[:, None]
    positions = land.positions(whole)
    is_water = land.has_role("water").take(positions)
    is_river = _reaching_edge(
        is_water if is_site is None else is_water & ~is_site, terrain.is_beyond, land.sizes.typical_m
    )
    flow_m3 = by_kind(surplus_mm(land, rain_mm), 0).take(land.kinds(whole)) * (M_PER_MM * areas_m2)
    spare_m3 = np.where(is_river, _BOTTOMLESS_M3, np.maximum(-flow_m3, 0))
    np.maximum(flow_m3, 0, out=flow_m3)
    stores, room_m3 = _stores(terrain, spare_m3)
    taken_m3, gone_m3 = _route(terrain.order, terrain.downstream, stores.ravel(), room_m3, flow_m3.ravel())
    cells = terrain.cells
    cell_m2 = land.sizes.area_m2[cells // land.grid.width]
    depths, taken_m3[cells] = settle(terrain.tree, terrain.heights, cell_m2, taken_m3[cells], spare_m3.flat[cells])
    ponding_m = np.zeros(land.grid.shape, np.float32)
    ponding_m.flat[cells] = depths * ~is_water.flat[cells]
    above_m3 = np.zeros(land.grid.shape)
    above_m3.flat[cells] = depths * cell_m2 * is_water.flat[cells]
    caught_m3 = taken_m3.reshape(land.grid.shape)
    gone_m3 += caught_m3[is_river].sum() + above_m3[is_river].sum() + flow_m3[terrain.is_beyond].sum()
    caught_m3[is_river] = above_m3[is_river] = spare_m3[is_river] = 0
    return Flood(ponding_m, flow_m3.astype(np.float32), caught_m3, above_m3, spare_m3, float(gone_m3))


def _reaching_edge(is_water: np.ndarray, is_beyond: np.ndarray, cell_m: float) -> np.ndarray:
    span = 2 * round(_BRIDGE_M / 2 / cell_m) + 1
    count, labels = cv2.connectedComponents(cv2.dilate(is_water.view(np.uint8), np.ones((span, span))))
    is_edge = cv2.dilate(is_beyond.view(np.uint8), np.ones((3, 3)), borderType=cv2.BORDER_CONSTANT, borderValue=(1,))
    reaches = np.zeros(count, bool)
    reaches[labels[is_water & (is_edge > 0)]] = True
    return reaches[np.asarray(labels, int)] & is_water


def _stores(terrain: Terrain, spare_m3: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hollows and then the ponds outside them, numbered from 1, with the room in each."""
    is_pond = (spare_m3 > 0) & (terrain.hollows == 0)
    # A pond on a river's bank has its own room, and not the river's.
    is_river = is_pond & (spare_m3 >= _BOTTOMLESS_M3)
    count, ponds = cv2.connectedComponents((is_pond & ~is_river).view(np.uint8))
    ponds[is_river] = count
    count += 1
    stores = np.where(is_pond, ponds + len(terrain.hollow_m3) - 1, terrain.hollows)
    room_m3 = np.r_[terrain.hollow_m3, np.zeros(count - 1)]
    return stores, room_m3 + np.bincount(stores[spare_m3 > 0], spare_m3[spare_m3 > 0], len(room_m3))


@kernel
def _route(
    order: np.ndarray, downstream: np.ndarray, stores: np.ndarray, room_m3: np.ndarray, flow_m3: np.ndarray
) -> tuple[np.ndarray, float]:
    """`flow_m3` starts as each cell's own runoff, and ends as what it passes on."""
    taken_m3 = np.zeros(len(flow_m3))
    gone_m3 = 0.0
    for cell in order[::-1]:
        if stores[cell]:
            taken_m3[cell] = min(flow_m3[cell], room_m3[stores[cell]])
            room_m3[stores[cell]] -= taken_m3[cell]
            flow_m3[cell] -= taken_m3[cell]
        if downstream[cell] == cell:
            gone_m3 += flow_m3[cell]
        else:
            flow_m3[downstream[cell]] += flow_m3[cell]
    return taken_m3, gone_m3
