"""What each site adds to the spaces that are there."""

from functools import cached_property

import cv2
import numpy as np
import pandas as pd
import shapely
from rasterio.windows import Window
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bluegreen.accessibility.patches import Patches, is_large
from bluegreen.accessibility.spaces import PATH_M, Cover
from bluegreen.design.cells import Cells, Under, cells_under
from bluegreen.design.kinds import KINDS
from bluegreen.design.painting import changed_cells, surface_classes
from bluegreen.design.search import NOTHING
from bluegreen.design.sites import Sites
from bluegreen.geo.patches import merged
from bluegreen.geo.tracing import trace_regions
from bluegreen.measures.city import City


class Additions:
    def __init__(self, city: City, sites: Sites) -> None:
        self._city = city
        self._sites = sites

    def beside(self, spaces: np.ndarray, group: str) -> np.ndarray:
        """Each site with the small spaces that it would join, or nothing if together they are still too small."""
        sites = self._sites.shapes
        least_ha = self._city.min_area_ha
        is_of_group = self._sites.of_group(group)
        site, space = shapely.STRtree(spaces).query(sites, "dwithin", PATH_M)
        is_enough = is_large(shapely.area(spaces), least_ha)[space]
        joined = sites.copy()
        joins = ~is_enough & is_of_group[site]
        for own, small in pd.Series(space[joins]).groupby(site[joins]):
            joined[own] = shapely.union_all([sites[own], *spaces[small]])
        counts = is_large(shapely.area(joined), least_ha)
        counts[site[is_enough]] = True
        # A parcel may lie either side of a street, and then each side must be large enough.
        large = shapely.STRtree(spaces[is_large(shapely.area(spaces), least_ha)])
        for own in np.flatnonzero(counts & is_of_group & (shapely.get_num_geometries(joined) > 1)):
            pieces = merged(joined[[own]], PATH_M)
            is_kept = is_large(shapely.area(pieces), least_ha)
            is_kept[large.query(pieces, "dwithin", PATH_M)[0]] = True
            joined[own] = shapely.multipolygons(shapely.get_parts(pieces[is_kept])) or shapely.Polygon()
        return np.where(counts & is_of_group, joined, shapely.Polygon())

    def on_map(self, cover: Cover, group: str) -> tuple[np.ndarray, np.ndarray]:
        """The same for mapped patches, with the area that each site adds to the spaces that count."""
        patches = cover.patches(group)
        least = self._city.min_area_ha
        is_small = (patches.area_m2 > 0) & ~is_large(patches.area_m2, least)
        added = self.added(cover, group)
        is_new = (patches.labels == 0) & cover.valid
        added = [(rows[is_new[rows, columns]], columns[is_new[rows, columns]]) for rows, columns in added]
        pieces = [_counting(cells, patches, cover, least) for cells in added]
        wanted = (
            np.isin(np.arange(len(is_small)), np.concatenate([NOTHING, *(labels for _, labels in pieces)])) & is_small
        )
        small = dict(zip(np.flatnonzero(wanted), cover.shapes(group, wanted), strict=True))
        shapes = np.full(len(added), shapely.Polygon())
        added_m2 = np.zeros(len(added))
        for site, (cells, labels) in enumerate(pieces):
            if len(cells[0]):
                parts = [_outline(cover, cells), *(small[label] for label in labels[is_small[labels]])]
                shapes[site] = shapely.multipolygons(shapely.get_parts(parts))
                added_m2[site] = cover.sizes.area_m2[cells[0]].sum() + patches.area_m2[labels] @ is_small[labels]
        return shapes, added_m2

    def added(self, cover: Cover, group: str) -> list[Cells]:
        classes = surface_classes(cover)
        joins = (classes[KINDS[kind].surface] in cover.groups[group] for kind in self._sites.kinds)
        return [cells if is_in else (NOTHING, NOTHING) for cells, is_in in zip(self._cells, joins, strict=True)]

    @cached_property
    def _cells(self) -> list[Cells]:
        return changed_cells(self.under, self._sites.kinds, self._city.mapped)

    @cached_property
    def under(self) -> list[Under]:
        return cells_under(self._sites.shapes, self._city.mapped)


def _counting(cells: Cells, patches: Patches, cover: Cover, least_ha: float) -> tuple[Cells, np.ndarray]:
    """The cells that end up in a space which is large enough, and the patches that they join. A road parts them."""
    rows, columns = cells
    if not len(rows):
        return cells, NOTHING
    top, left = (max(each.min() - 1, 0) for each in cells)
    near = patches.labels[top : rows.max() + 2, left : columns.max() + 2]
    mask = near > 0
    mask[rows - top, columns - left] = True
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    pieces = np.asarray(labels, int)
    own = pieces[rows - top, columns - left]
    piece, patch = np.divmod(np.unique((pieces * len(patches.area_m2) + near)[near > 0]), len(patches.area_m2))
    # Two pieces may be joined by a patch that leaves the window.
    _, distinct = np.unique(patch, return_inverse=True)
    links = sparse.coo_array((np.ones(len(piece)), (piece, count + distinct)), (count + len(piece),) * 2)
    spaces = connected_components(links, directed=False)[1] if len(set(patch)) < len(patch) else np.arange(count)
    _, firsts = np.unique(patch, return_index=True)
    areas_m2 = np.bincount(spaces[own], cover.sizes.area_m2[rows], len(spaces))
    is_new = areas_m2 > 0
    areas_m2 += np.bincount(spaces[piece[firsts]], patches.area_m2[patch[firsts]], len(spaces))
    counts = is_new & is_large(areas_m2, least_ha)
    kept = counts[spaces[own]]
    return (rows[kept], columns[kept]), np.unique(patch[counts[spaces[piece]]])


def _outline(cover: Cover, cells: Cells) -> shapely.Geometry:
    rows, columns = cells
    numbers = np.zeros((np.ptp(rows) + 1, np.ptp(columns) + 1), np.int32)
    numbers[rows - rows.min(), columns - columns.min()] = 1
    return cover.frame.in_metres(
        trace_regions(numbers, cover.grid.crop(Window(columns.min(), rows.min(), *numbers.shape[::-1])))[0]
    )
