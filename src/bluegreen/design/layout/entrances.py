"""Where people come in."""

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from bluegreen.design.layout.curves import along, normals
from bluegreen.design.layout.skeleton import Skeleton
from bluegreen.design.layout.survey import SiteSurvey

_PLACES = 160  # along the outline
_OUTSIDE_M = 2.5  # how far out the neighbouring ground is looked at
_FRONTAGE_M = 12.0  # from a street's middle to a lot that fronts it
_WALK_M = 200.0  # over which a home's pull falls to a third
_APART_M = 110.0  # of outline for each entrance
_MOST = 8
_LEAST_APPEAL = 0.1  # of the best place's, for a third entrance or more


def find_entrances(
    site: shapely.Polygon, survey: SiteSurvey, skeleton: Skeleton, at_ends: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Two or more places on the outline, and the direction inwards at each. A long site has one at each end."""
    ring = shapely.orient_polygons(site).exterior
    xy = along(ring, _PLACES + 1)[:-1]
    inwards = normals(np.vstack([xy[-1], xy, xy[0]]))[1:-1]
    depth_m = min(site.area / site.length, 6)
    roominess = skeleton.clearance(xy + depth_m * inwards) / depth_m
    appeal = _appeal(xy, xy - _OUTSIDE_M * inwards, survey) * (roominess**2 + 1e-3)
    appeal *= 1 + gaussian_filter1d(rng.uniform(-1, 1, _PLACES), 4, mode="wrap")
    wanted = int(np.clip(ring.length / _APART_M / (1 + at_ends) + 0.8, 2, _MOST))
    apart_m = 0.75 * ring.length / wanted
    ends = list(skeleton.ends()) if at_ends else []
    chosen: list[int] = []
    to_chosen = np.full(_PLACES, apart_m)
    while len(chosen) < wanted:
        worth = appeal * np.minimum(to_chosen / apart_m, 1) ** 3
        if ends:
            worth /= 1 + (np.hypot(*(xy - ends.pop()).T) / (2 * depth_m)) ** 6
        elif len(chosen) >= 2 and worth.max() < _LEAST_APPEAL * appeal.max():
            break
        chosen.append(int(worth.argmax()))
        to_chosen = np.minimum(to_chosen, np.hypot(*(xy - xy[chosen[-1]]).T))
    return xy[chosen], inwards[chosen]


def _appeal(edge: np.ndarray, outside: np.ndarray, survey: SiteSurvey) -> np.ndarray:
    """Each home makes for the nearest place that is open, and on a street if any is."""
    points = shapely.points(outside)
    access = np.ones(_PLACES)
    access[shapely.STRtree(points).query(survey.barriers, "intersects")[1]] = 0.003
    to_street_m, from_edge_m = (shapely.distance(survey.streets, each) for each in (points, shapely.points(edge)))
    faces_street = (to_street_m == 0) | ((to_street_m <= _FRONTAGE_M) & (from_edge_m - to_street_m > 0.6 * _OUTSIDE_M))
    access *= np.where(faces_street, 1.0, 0.05)
    if not len(survey.homes):
        return access
    best = np.flatnonzero(access == access.max())
    walks_m, nearest = KDTree(outside[best]).query(survey.homes[:, :2])
    arrivals = np.bincount(best[nearest], survey.homes[:, 2] * np.exp(-walks_m / _WALK_M), _PLACES)
    arrivals = gaussian_filter1d(arrivals, 4, mode="wrap")
    return access * (0.2 + arrivals / max(arrivals.max(), 1e-12))
