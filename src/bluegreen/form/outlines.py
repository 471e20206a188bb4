"""The form parameters of a patch, worked out exactly from its outline (Eq. 23 and 25-28)."""

import numpy as np
import shapely

# These do not change when a shape is moved, turned or scaled.
INVARIANTS = ("coherence", "elongation", "i1", "compactness", "entropy")
_DIRECTIONS = 18  # bins of 10 degrees


def orientation(xx: np.ndarray, xy: np.ndarray, yy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of a structure tensor with y up: the bearing along which edges run, and how far they agree (0 to 1)."""
    return np.degrees(-np.arctan2(2 * xy, xx - yy) / 2) % 180, np.hypot(xx - yy, 2 * xy) / np.maximum(xx + yy, 1e-30)


def entropy(amounts: np.ndarray) -> np.ndarray:
    """Eq. 27-28, in bits, along the last axis."""
    shares = amounts / np.maximum(amounts.sum(axis=-1, keepdims=True), 1e-30)
    return -(shares * np.log2(np.maximum(shares, 1e-30))).sum(axis=-1) + 0.0


def outline_form(shapes: np.ndarray) -> dict[str, np.ndarray]:
    """For polygons in metres."""
    polygons, shape_of = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    rings, polygon_of = shapely.get_rings(polygons, return_index=True)
    points, ring_of = shapely.get_coordinates(rings, return_index=True)
    owners = shape_of[polygon_of[ring_of]]
    points = points - shapely.get_coordinates(shapely.centroid(shapes))[owners]
    is_side = ring_of[1:] == ring_of[:-1]
    x, y = points[:-1][is_side].T
    next_x, next_y = points[1:][is_side].T
    owners = owners[1:][is_side]

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(owners, values, len(shapes))

    # Green's theorem turns sums over the area into sums over the sides.
    cross = x * next_y - next_x * y
    dx = next_x - x
    dy = next_y - y
    area = total(cross) / 2
    lengths = np.maximum(np.hypot(dx, dy), 1e-12)
    mu20, mu02 = (total(cross * (a * a + a * b + b * b)) / 12 for a, b in ((x, next_x), (y, next_y)))
    mu11 = total(cross * (x * next_y + next_x * y + 2 * (x * y + next_x * next_y))) / 24
    direction, coherence = orientation(total(dy * dy / lengths), total(-dx * dy / lengths), total(dx * dx / lengths))
    unevenness = orientation(mu20, mu11, mu02)[1]
    # Measured from the shape's own direction, and shared between two bins, so that it changes smoothly.
    bins = (np.degrees(np.arctan2(dx, dy)) - direction[owners]) % 180 * _DIRECTIONS / 180
    histogram = np.zeros((len(shapes), _DIRECTIONS))
    for step, share in ((0, 1 - bins % 1), (1, bins % 1)):
        np.add.at(histogram, (owners, (bins.astype(int) + step) % _DIRECTIONS), lengths * share)
    return {
        "direction": direction,
        "coherence": coherence,
        "mu20": mu20,
        "mu11": mu11,
        "mu02": mu02,
        "elongation": np.sqrt((1 + unevenness) / np.maximum(1 - unevenness, 1e-12)),
        "i1": (mu20 * mu02 - mu11**2) / area**4,
        "compactness": 4 * np.pi * area / total(lengths) ** 2,
        "entropy": entropy(histogram),
    }
