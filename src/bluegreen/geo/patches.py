"""Shapes as pieces of ground, however they were stored: dissolved, cut up or drawn twice."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bluegreen.geo.frame import Frame
from bluegreen.geo.vector import VectorLike, describe, simple_parts, with_shapes
from bluegreen.notes import notify

TOUCHING_M = 0.1  # reprojection opens gaps of a few centimetres along a long shared edge


def merged(polygons: np.ndarray, gap_m: float = TOUCHING_M) -> np.ndarray:
    """For shapes in metres. Parts that lie apart are apart, those that touch are one, and overlaps count once."""
    return _merged(polygons, np.zeros(len(polygons)), gap_m)[0]


def with_more(pieces: np.ndarray, polygons: np.ndarray, gap_m: float) -> np.ndarray:
    """What `merged` gives for both, where the pieces are merged already."""
    is_touched = np.isin(np.arange(len(pieces)), shapely.STRtree(polygons).query(pieces, "dwithin", gap_m)[0])
    return np.r_[pieces[~is_touched], merged(np.r_[pieces[is_touched], polygons], gap_m)]


def as_patches(
    features: gpd.GeoDataFrame, frame: Frame, source: VectorLike, kinds: np.ndarray | None = None
) -> tuple[gpd.GeoDataFrame, np.ndarray]:
    """A row for each piece of ground, with the fields of its largest feature, and each piece in the frame's metres.

    Features of different `kinds` stay apart where they touch.
    """
    drawn = frame.in_metres(features.geometry.to_numpy())
    shapes, rows = _merged(drawn, np.zeros(len(features)) if kinds is None else kinds, TOUCHING_M)
    if len(shapes) != len(features) or (rows != np.arange(len(rows))).any():
        notify(
            "inputs",
            "The {count} shapes of {source} are {patches} pieces of ground, once parts that lie apart are split and "
            "those that touch are joined.",
            count=len(features),
            source=describe(source),
            patches=len(shapes),
        )
    patches = features.iloc[rows].reset_index(drop=True)
    is_whole = shapely.get_num_coordinates(shapes) == shapely.get_num_coordinates(drawn[rows])
    is_whole &= shapely.area(shapes) == shapely.area(drawn[rows])
    return with_shapes(patches, np.where(is_whole, patches.geometry.to_numpy(), frame.on_grid(shapes))), shapes


def kinds_of(fields: pd.DataFrame) -> np.ndarray:
    """A number for each row, the same where all these fields are."""
    if fields.columns.empty:
        return np.zeros(len(fields), int)
    return fields.astype(str).groupby(list(fields), dropna=False).ngroup().to_numpy()


def without_seams(shapes: np.ndarray) -> np.ndarray:
    """Close the hairline gaps that are left between joined pieces, which would count as outline."""
    has_seams = (shapely.get_num_geometries(shapes) > 1) | (shapely.get_num_interior_rings(shapes) > 0)
    wider = shapely.buffer(shapes[has_seams], TOUCHING_M / 2, join_style="mitre")
    closed = shapes.copy()
    closed[has_seams] = shapely.buffer(wider, -TOUCHING_M / 2, join_style="mitre")
    return closed


def _merged(shapes: np.ndarray, kinds: np.ndarray, gap_m: float) -> tuple[np.ndarray, np.ndarray]:
    """The pieces in order of their first part, and for each the position of the shape with its largest part."""
    parts, owners = simple_parts(shapes)
    areas = shapely.area(parts)
    parts = parts[areas > 0]
    owners = owners[areas > 0]
    areas = areas[areas > 0]
    if not len(parts):
        return parts, owners
    one, other = shapely.STRtree(parts).query(parts, "dwithin", gap_m)
    is_alike = kinds[owners[one]] == kinds[owners[other]]
    touching = sparse.coo_array((np.ones(is_alike.sum()), (one[is_alike], other[is_alike])), (len(parts),) * 2)
    _, labels = connected_components(touching, directed=False)
    order = np.lexsort((-areas, labels))
    sizes = np.bincount(labels)
    starts = sizes.cumsum() - sizes
    pieces = parts[order[starts]]
    for label in np.flatnonzero(sizes > 1):
        pieces[label] = shapely.union_all(parts[order[starts[label] : starts[label] + sizes[label]]])
    return pieces, owners[order[starts]]
