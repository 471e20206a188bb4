"""The longer formulas, as the FRAGSTATS manual gives them (McGarigal, Cushman and Ene).

Where a metric is undefined, the arithmetic gives NaN or infinity, and the caller leaves the value empty.
"""

from itertools import pairwise

import numpy as np

from bluegreen.pattern.sums import Patches, Sums, x_log_x


def least_sides(cells: np.ndarray) -> np.ndarray:
    """The shortest outline that this many cells can have."""
    return 2 * np.ceil(2 * np.sqrt(cells))


def aggregation(sums: Sums) -> np.ndarray:
    return 200 * sums.like_pairs / (4 * sums.cells - least_sides(sums.cells))


def landscape_aggregation(sums: Sums) -> np.ndarray:
    by_class = aggregation(sums)
    defined = np.isfinite(by_class)
    weighted = (np.where(defined, by_class, 0) * sums.cells).sum(axis=0) / sums.cells.sum(axis=0)
    return np.where(defined.any(axis=0), weighted, np.nan)


def landscape_shape(sums: Sums) -> np.ndarray:
    return (sums.sides - sums.edge_sides / 2).sum(axis=0) / least_sides(sums.cells.sum(axis=0))


def normalised_shape(sums: Sums) -> np.ndarray:
    """Where a class's outline lies between the shortest and the longest that its cells could have here."""
    cells = sums.cells
    total = sums.cells.sum(axis=0)
    boundary = (sums.sides - sums.edge_sides).sum(axis=0)
    # The manual has this middle case for an even total too, but FRAGSTATS' own tables show it only for an odd one.
    is_chequered = (2 * cells <= total + boundary - 4) & (total % 2 == 1)
    over_half = np.where(is_chequered, 3 * total - 2 * cells + 3, boundary + 4 * (total - cells))
    most = np.where(2 * cells <= total, 4 * cells, over_half)
    least = least_sides(cells)
    return np.where(most > least, np.clip((sums.sides - least) / (most - least), 0, 1), np.nan)


def clumpiness(sums: Sums) -> np.ndarray:
    like = aggregation(sums) / 100
    share = sums.share
    excess = (like - share) / np.where((like < share) & (share < 0.5), share, 1 - share)
    return np.where(share < 1, np.maximum(excess, -1), np.nan)


def contagion(sums: Sums) -> np.ndarray:
    contacts = 2 * sums.like_pairs + sums.edge_sides
    share = sums.share
    spread = (sums.contact_logs - x_log_x(contacts)) / np.maximum(contacts, 1)
    entropy = np.where(contacts > 0, x_log_x(share) + share * spread, 0).sum(axis=0)
    return np.where(sums.richness > 1, 100 * (1 + entropy / (2 * np.log(sums.richness * 1.0))), np.nan)


def interspersion(sums: Sums) -> np.ndarray:
    entropy = np.maximum(np.log(sums.edge_m) - sums.edge_logs / sums.edge_m, 0)
    return np.where(sums.richness > 2, 100 * entropy / np.log(sums.richness - 1.0), np.nan)


def landscape_interspersion(sums: Sums) -> np.ndarray:
    edge = sums.edge_m.sum(axis=0) / 2
    classes = sums.richness.astype(float)
    entropy = np.maximum(np.log(edge) - sums.edge_logs.sum(axis=0) / 2 / edge, 0)
    return np.where(classes > 2, 100 * entropy / np.log(classes * (classes - 1) / 2), np.nan)


def shannon(sums: Sums) -> np.ndarray:
    return np.abs(x_log_x(sums.share).sum(axis=0))


def simpson_sum(sums: Sums) -> np.ndarray:
    return np.square(sums.share).sum(axis=0)


def evenness(diversity: np.ndarray, greatest: np.ndarray) -> np.ndarray:
    """FRAGSTATS gives 0 to a landscape of one class."""
    return np.where(greatest > 0, diversity / greatest, 0)


def fractal_dimension(patches: Patches) -> np.ndarray:
    return np.where(patches.cells == 1, 1, 2 * np.log(patches.perimeter_m / 4) / np.log(patches.area_m2))


def circle(patches: Patches) -> np.ndarray:
    return np.where(patches.cells == 1, 0, 1 - patches.area_m2 / (np.pi / 4 * patches.diameter_m**2))


def contiguity(patches: Patches) -> np.ndarray:
    """The mean of the 3 x 3 template, in which a side weighs 2 and a corner 1."""
    return (2 * (4 * patches.cells - patches.sides) + 2 * patches.diagonal_pairs) / (12 * patches.cells)


def cohesion(sums: Sums, bounds: np.ndarray) -> np.ndarray:
    patches = sums.table
    sides, weighted = (
        np.add.reduceat(values, bounds[:-1]) for values in (patches.sides, patches.sides * np.sqrt(patches.cells))
    )
    return 100 * (1 - sides / weighted) / (1 - 1 / np.sqrt(sums.cells.sum()))


def perimeter_area_dimension(patches: Patches, bounds: np.ndarray) -> np.ndarray:
    """2 over the slope of ln area against ln perimeter. FRAGSTATS wants ten patches for it."""
    dimensions = []
    for first, end in pairwise(bounds):
        perimeter = np.log(patches.perimeter_m[first:end])
        area = np.log(patches.area_m2[first:end])
        usable = end - first >= 10 and np.ptp(patches.cells[first:end]) > 0 and np.ptp(patches.sides[first:end]) > 0
        perimeter -= perimeter.mean()
        dimensions.append(2 * np.square(perimeter).sum() / (perimeter * area).sum() if usable else np.nan)
    return np.array(dimensions)


def connectance(sums: Sums) -> tuple[np.ndarray, np.ndarray]:
    """By class, the pairs of patches that are joined and the pairs that could be, both doubled."""
    return sums.table.by_class(sums.table.neighbours), sums.patch_count * (sums.patch_count - 1.0)
