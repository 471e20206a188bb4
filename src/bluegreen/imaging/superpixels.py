"""Superpixels by simple linear iterative clustering (Achanta and others, 2012), and the graph that they form."""

from typing import NamedTuple

import numpy as np

from bluegreen.compiled import kernel, vector_kernel
from bluegreen.disjoint_sets import find_root, unite

_ITERATIONS = 4  # SLIC settles within a few


class Superpixels(NamedTuple):
    labels: np.ndarray  # from 0; -1 where there is no data
    total: int


class Borders(NamedTuple):
    """Each pair of regions that touch, once."""

    one: np.ndarray
    other: np.ndarray
    length: np.ndarray
    strength: np.ndarray  # the sum, along the border, of whatever edge map was given


def superpixels(channels: np.ndarray, valid: np.ndarray, step: int, compactness: float = 10.0) -> Superpixels:
    """Seeds start every `step` cells from the corner, so tiles that start on multiples of it agree."""
    seeds = _cluster(channels, step, np.float32((compactness / step) ** 2))
    seeds[~valid] = -1
    labels = np.empty(seeds.shape, np.int32)
    return Superpixels(labels, _connect(seeds, channels, step * step // 4, labels))


@vector_kernel
def _cluster(channels: np.ndarray, step: int, spatial: np.float32) -> np.ndarray:
    _, height, width = channels.shape
    down = -(-height // step)
    across = -(-width // step)
    seeds = np.empty((height, width), np.int32)
    centres = np.full((down + 2, across + 2, 5), 1e9, np.float32)  # a ring of far-off centres spares all edge tests
    sums = np.zeros(((down + 2) * (across + 2), 6), np.float32)
    # Centres are spread out along a row of pixels, so that comparing a row with them is one vector loop.
    spread = np.empty((3, 5, (across + 2) * step), np.float32)
    own = (np.arange(width) // step).astype(np.int32)
    columns = np.arange(width).astype(np.float32)
    least = np.empty(width, np.float32)
    for iteration in range(_ITERATIONS + 1):
        is_last = iteration == _ITERATIONS
        for band in range(down):
            for line, feature, cell in np.ndindex(3 if iteration else 0, 5, across + 2):
                for column in range(cell * step, (cell + 1) * step):
                    spread[line, feature, column] = centres[band + line, cell, feature]
            for row in range(band * step, min((band + 1) * step, height), 1 if is_last else 2):
                best = seeds[row]
                first = channels[0, row]
                second = channels[1, row]
                third = channels[2, row]
                for column in range(width):
                    least[column] = 1e30
                    best[column] = own[column] + (band + 1) * (across + 2) + 1
                for line, shift in np.ndindex(3 if iteration else 0, 3):
                    at = spread[line, :, shift * step :]
                    base = np.int32((band + line) * (across + 2) + shift)
                    c0 = at[0]
                    c1 = at[1]
                    c2 = at[2]
                    cy = at[3]
                    cx = at[4]
                    y = np.float32(row)
                    for column in range(width):
                        d0 = first[column] - c0[column]
                        d1 = second[column] - c1[column]
                        d2 = third[column] - c2[column]
                        dy = y - cy[column]
                        dx = columns[column] - cx[column]
                        distance = d0 * d0 + d1 * d1 + d2 * d2 + spatial * (dy * dy + dx * dx)
                        is_nearer = distance < least[column]
                        least[column] = distance if is_nearer else least[column]
                        best[column] = np.int32(own[column] + base) if is_nearer else best[column]
                for column in range(row >> 1 & 1, 0 if is_last else width, 2):
                    values = (
                        first[column],
                        second[column],
                        third[column],
                        np.float32(row),
                        columns[column],
                        np.float32(1),
                    )
                    for feature in range(6):
                        sums[best[column], feature] += values[feature]
        for seed, feature in np.ndindex(len(sums), 5):
            if sums[seed, 5]:
                centres[seed // (across + 2), seed % (across + 2), feature] = sums[seed, feature] / sums[seed, 5]
        sums[:] = 0
    return seeds


@kernel
def _connect(seeds: np.ndarray, channels: np.ndarray, smallest: int, labels: np.ndarray) -> int:
    """Number the connected pieces. A splinter joins the neighbour that is nearest to it in colour."""
    height, width = seeds.shape
    parent = np.empty(seeds.size, np.int32)
    count = 0
    for row in range(height):
        for column in range(width):
            seed = seeds[row, column]
            like_above = row > 0 and seeds[row - 1, column] == seed
            if column and seeds[row, column - 1] == seed:
                label = labels[row, column - 1]
                if like_above and seeds[row - 1, column - 1] != seed:
                    unite(parent, label, labels[row - 1, column])
            elif like_above:
                label = labels[row - 1, column]
            else:
                parent[count] = label = count
                count += 1
            labels[row, column] = label
    for label in range(count):
        parent[label] = parent[parent[label]]
    sums = np.zeros((count, 4), np.float32)
    for row in range(height):
        for column in range(width):
            label = labels[row, column] = parent[labels[row, column]]
            if seeds[row, column] >= 0:
                sums[label, 3] += 1
                for channel in range(3):
                    sums[label, channel] += channels[channel, row, column]

    nearest = np.arange(count).astype(np.int32)
    least = np.full(count, np.inf)
    for row in range(height):
        for column in range(width):
            here = labels[row, column]
            for there in (labels[row, max(column - 1, 0)], labels[max(row - 1, 0), column]):
                if there != here:
                    small, large = (here, there) if (sums[here, 3], here) < (sums[there, 3], there) else (there, here)
                    if 0 < sums[small, 3] < smallest:
                        distance = 0.0 if sums[large, 3] >= smallest else 25.0
                        for channel in range(3):
                            distance += (
                                sums[small, channel] / sums[small, 3] - sums[large, channel] / sums[large, 3]
                            ) ** 2
                        if distance < least[small]:
                            nearest[small] = large
                            least[small] = distance
    kept = (nearest == np.arange(count)) & (sums[:, 3] > 0)
    numbers = np.where(kept, np.cumsum(kept) - 1, -1)
    for label in range(count):
        parent[label] = numbers[find_root(nearest, label)]
    for row in range(height):
        for column in range(width):
            labels[row, column] = parent[labels[row, column]]
    return int(kept.sum())


@vector_kernel
def region_means(regions: Superpixels, planes: np.ndarray, shrink: int) -> np.ndarray:
    """From (plane, row, column) to (region, plane). The planes may be `shrink` times coarser than the regions."""
    labels, count = regions
    height, width = labels.shape
    sums = np.zeros((count + 1, len(planes)))
    sizes = np.zeros((count + 1, 1))
    # A run's sum is the difference of two running totals along the row, whatever the number of its cells.
    totals = np.zeros((planes.shape[2] + 2, len(planes)))
    ends = np.empty(width + 1, np.int64)
    for row in range(height):
        for column in range(0 if row % shrink else planes.shape[2]):
            for plane in range(len(planes)):
                totals[column + 1, plane] = totals[column, plane] + planes[plane, row // shrink, column]
        runs = start = 0
        for column in range(1, width):
            ends[runs] = column
            runs += labels[row, column] != labels[row, column - 1]
        ends[runs] = width
        for end in ends[: runs + 1]:
            label = labels[row, start]
            first = start // shrink
            last = end // shrink
            before = start - first * shrink
            after = end - last * shrink
            for plane in range(len(planes)):
                upto_end = totals[last, plane] * (shrink - after) + totals[last + 1, plane] * after
                upto_start = totals[first, plane] * (shrink - before) + totals[first + 1, plane] * before
                sums[label, plane] += upto_end - upto_start
            sizes[label, 0] += end - start
            start = end
    return (sums[:count] / sizes[:count]).astype(np.float32)


def borders(labels: np.ndarray, edge_map: np.ndarray | None = None) -> Borders:
    parts = []
    for before, after in ((np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1], np.s_[1:])):
        crossing = labels[before] != labels[after]
        one = labels[before][crossing]
        other = labels[after][crossing]
        strength = (
            np.zeros(len(one))
            if edge_map is None
            else np.maximum(edge_map[before][crossing], edge_map[after][crossing])
        )
        parts.append((one, other, np.ones(len(one)), strength.astype(float)))
    return merged_borders(Borders(*map(np.concatenate, zip(*parts, strict=True))))


def merged_borders(pieces: Borders) -> Borders:
    """Add up the pieces of each border. Those with a gap (-1) or inside one region are dropped."""
    one = np.minimum(pieces.one, pieces.other).astype(np.int64)
    other = np.maximum(pieces.one, pieces.other).astype(np.int64)
    return Borders(*_add_up(one, other, pieces.length, pieces.strength, int(other.max(initial=0)) + 1))


@kernel
def _add_up(
    one: np.ndarray, other: np.ndarray, length: np.ndarray, strength: np.ndarray, regions: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    # Each region keeps a linked list of its borders, which is short.
    newest = np.full(regions, -1)
    links = np.empty((3, len(one)), np.int64)
    sums = np.zeros((2, len(one)))
    count = 0
    for piece in range(len(one)):
        if 0 <= one[piece] != other[piece]:
            border = newest[one[piece]]
            while border >= 0 and links[1, border] != other[piece]:
                border = links[2, border]
            if border < 0:
                border = count
                count = count + 1
                links[0, border] = one[piece]
                links[1, border] = other[piece]
                links[2, border] = newest[one[piece]]
                newest[one[piece]] = border
            sums[0, border] += length[piece]
            sums[1, border] += strength[piece]
    return links[0, :count].copy(), links[1, :count].copy(), sums[0, :count].copy(), sums[1, :count].copy()
