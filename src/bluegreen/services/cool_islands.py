"""How much and how far each large park and lake cools, measured in rings on a thermal scene."""

from collections.abc import Iterator

import cv2
import numpy as np
import pandas as pd
import shapely
from rasterio.features import rasterize
from scipy import ndimage

from bluegreen.geo.graining import Graining
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.services.land import GREEN, Land, Zone
from bluegreen.services.surface_heat import means_of

_LEAST_HA = 2  # the sensor sees 100 m
_COUNTRYSIDE_HA = 500  # mapped green this large is no park
_RING_M = 60
_RINGS = 12
_MOST_OF_RISE = 0.9  # where the reach ends. The turning point itself jumps with a tenth of a degree
_IN_TOWN = {"lake": 0.15, "park": 0.15, "green area": 0.3}  # the least sealed share of the land within 300 m
_MOST_SPACES = 300  # of each kind, the largest first
_COLUMNS = ["kind", "area_ha", "inside_c", "cooling_c", "reach_m", "turning_m", "cooled_ha", "x", "y"]


def cool_islands(
    land: Land, graining: Graining, scene: np.ndarray, parks: np.ndarray | None, boundary: Zone
) -> pd.DataFrame:
    """`parks` are shapes in the grid's coordinates. Without them, mapped green stands in."""
    masks = land.has_role("water"), land.has_role(*GREEN)
    mapped, water, green, sealed = means_of(land, graining, *masks, land.column("sealed"))
    is_water = water >= 0.5
    if parks is None:
        _, labels, boxes, _ = cv2.connectedComponentsWithStats((green >= 0.5).view(np.uint8), connectivity=4)
        is_small = boxes[:, cv2.CC_STAT_AREA] * graining.side_m**2 / M2_PER_HA < _COUNTRYSIDE_HA
        is_park = is_small[np.asarray(labels, int)] & (labels > 0)
    else:
        is_park = rasterize(parks, graining.grid.shape, transform=graining.grid.transform, dtype=np.uint8) > 0
    scene = np.where(mapped > 0.5, scene, np.nan)
    # Other water would pass for this space's cooling.
    on_land = np.where(is_water, np.nan, scene)
    rows = [
        (kind, *row)
        for kind, mask in (("lake", is_water), ("green area" if parks is None else "park", is_park & ~is_water))
        for row in _measured(mask, scene, on_land, sealed, _IN_TOWN[kind], graining)
        if boundary is None or shapely.contains_xy(boundary, *row[-2:])
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS).sort_values("cooled_ha", ascending=False, ignore_index=True)
    return table.assign(number=table.index + 1)[["number", *_COLUMNS]]


def _measured(
    mask: np.ndarray,
    scene: np.ndarray,
    on_land: np.ndarray,
    sealed: np.ndarray,
    least_sealed: float,
    graining: Graining,
) -> Iterator[tuple[float, ...]]:
    grain_ha = graining.side_m**2 / M2_PER_HA
    ring_m = max(_RING_M, max(graining.sides_m))
    margin = int(_RINGS * ring_m / min(graining.sides_m)) + 1
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    for label in 1 + np.argsort(-boxes[1:, cv2.CC_STAT_AREA], kind="stable")[:_MOST_SPACES]:
        left, top, width, height, grains = boxes[label]
        if grains * grain_ha < _LEAST_HA:
            return
        near = np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]
        is_own = labels[near] == label
        distances = ndimage.distance_transform_edt(~is_own, graining.sides_m)
        rings = np.ceil(distances / ring_m - 1e-9).astype(int)
        is_seen = np.isfinite(np.where(is_own, scene[near], on_land[near])) & (rings <= _RINGS)
        counts = np.bincount(rings[is_seen], minlength=_RINGS + 1)
        is_beside = is_seen & ~is_own & (distances <= 300)
        if counts[0] < grains / 2 or not counts[1] or sealed[near][is_beside].mean() < least_sealed:
            continue
        means = np.bincount(rings[is_seen], scene[near][is_seen], _RINGS + 1) / np.where(counts, counts, np.nan)
        turning, reach = _turning_and_reach(means)
        cooled_ha = np.count_nonzero(is_seen & ~is_own & (rings <= reach)) * grain_ha
        row, column = np.unravel_index(
            ndimage.distance_transform_edt(np.pad(is_own, 1))[1:-1, 1:-1].argmax(), is_own.shape
        )
        middle = graining.grid.transform @ (near[1].start + column + 0.5, near[0].start + row + 0.5)
        cooling_c = means[max(turning, 1)] - means[0]
        yield grains * grain_ha, means[0], cooling_c, reach * ring_m, turning * ring_m, cooled_ha, *middle


def _turning_and_reach(means: np.ndarray) -> tuple[int, int]:
    """The first ring that the next does not exceed, and the first that has made most of the rise to it."""
    turning = int(np.argmin(np.append(np.diff(means) > 0, False)))
    return turning, int(np.argmax(means[: turning + 1] - means[0] >= _MOST_OF_RISE * (means[turning] - means[0])))
