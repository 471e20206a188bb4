"""China's shifted coordinates: GCJ-02 (Amap, Tencent, DataV) and BD-09 (Baidu), as longitude and latitude."""

import re
from collections.abc import Callable

import geopandas as gpd
import numpy as np
import shapely

_KRASOVSKY_M = 6_378_245.0  # with the next, the ellipsoid that GCJ-02 is defined on
_KRASOVSKY_ECCENTRICITY_SQUARED = 0.006_693_421_622_965_943
_CHINA = shapely.box(72.004, 0.8293, 137.8347, 55.8271)  # nothing is shifted outside this box
_DATAV_FIELDS = ("acroutes", "childrennum", "childrennu")  # a shapefile cuts names to ten letters
_SAME_POINT_DEGREES = 0.001  # about 100 m, where the shift is 250 m or more


def gcj02_of(points: np.ndarray) -> np.ndarray:
    """From WGS 84."""
    x, y = (points - (105, 35)).T

    def waves(along: np.ndarray, *terms: tuple[float, float]) -> np.ndarray:
        return 2 / 3 * np.sum([metres * np.sin(2 * np.pi * along / period) for metres, period in terms], axis=0)

    ripple = waves(x, (20, 1 / 3), (20, 1))
    east_m = 300 + x + 2 * y + 0.1 * x * x + 0.1 * x * y + 0.1 * np.sqrt(np.abs(x))
    east_m += ripple + waves(x, (20, 2), (40, 6), (150, 24), (300, 60))
    north_m = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.1 * x * y + 0.2 * np.sqrt(np.abs(x))
    north_m += ripple + waves(y, (20, 2), (40, 6), (160, 24), (320, 60))
    latitude = np.radians(points[:, 1])
    flattening = 1 - _KRASOVSKY_ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
    parallel_m = _KRASOVSKY_M / np.sqrt(flattening) * np.cos(latitude)
    meridian_m = _KRASOVSKY_M * (1 - _KRASOVSKY_ECCENTRICITY_SQUARED) / flattening**1.5
    shift = np.degrees(np.column_stack([east_m / parallel_m, north_m / meridian_m]))
    return points + shift * shapely.contains_xy(_CHINA, points)[:, None]


def bd09_of(points: np.ndarray) -> np.ndarray:
    """From WGS 84."""
    x, y = gcj02_of(points).T
    radius = np.hypot(x, y) + 2e-5 * np.sin(np.radians(3000 * y))
    angle = np.arctan2(y, x) + 3e-6 * np.cos(np.radians(3000 * x))
    return np.column_stack([radius * np.cos(angle) + 0.0065, radius * np.sin(angle) + 0.006])


DATUMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {"gcj02": gcj02_of, "bd09": bd09_of}


def unshifted(points: np.ndarray, datum: str) -> np.ndarray:
    """To WGS 84. The shift has no inverse, but changes so slowly that each round gains two digits."""
    guess = points
    for _ in range(5):
        guess = guess - (DATUMS[datum](guess) - points)
    return guess


def in_wgs84(features: gpd.GeoDataFrame, datum: str) -> gpd.GeoDataFrame:
    """The signs of DataV are dropped, so that a layer which is written and read again is not moved twice."""
    degrees = features if features.crs.is_geographic else features.to_crs(4326)
    moved = degrees.set_geometry(degrees.geometry.transform(lambda points: unshifted(points, datum)))
    signs = [name for name in moved if str(name).casefold() in (*_DATAV_FIELDS, "center", "centroid")]
    return moved.drop(columns=signs if is_datav(features) else []).to_crs(features.crs)


def is_datav(features: gpd.GeoDataFrame) -> bool:
    fields = {str(name).casefold() for name in features}
    return "adcode" in fields and not fields.isdisjoint(_DATAV_FIELDS)


def was_converted(features: gpd.GeoDataFrame) -> bool:
    """Converters move only the shapes, which then lie where DataV's field `centroid` would after conversion."""
    if "centroid" not in features:
        return False
    stated = [re.findall(r"\d+\.\d+", str(cell)) for cell in features["centroid"]]
    known = np.array([len(numbers) == 2 for numbers in stated])
    if not known.any():
        return False
    centres = unshifted(np.array([numbers for numbers in stated if len(numbers) == 2], float), "gcj02")
    shapes = features.geometry[known].to_crs(4326).to_numpy()
    largest = [max(shapely.get_parts(shape), key=shapely.area) for shape in shapes]
    gaps = np.minimum(
        *(shapely.distance(shapely.centroid(each), shapely.points(centres)) for each in (shapes, largest))
    )
    return bool(np.median(gaps) < _SAME_POINT_DEGREES)
