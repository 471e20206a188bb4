"""Small random maps with nodata, against definitions written out cell by cell."""

import numpy as np
import pytest
from builders import raster
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import cdist, pdist

from bluegreen import landscape_metrics, moving_window
from bluegreen.geo.classmap import as_class_map
from bluegreen.geo.ground import cell_sizes
from bluegreen.pattern.evaluate import choose
from bluegreen.pattern.survey import Rules
from bluegreen.pattern.windows import window_metrics
from bluegreen.pattern.zone_metrics import Request, measure_zone
from bluegreen.workers import start_workers

GAP, WIDTH, HEIGHT = 9, 30.0, 20.0
neighbour_rules = st.sampled_from([4, 8])


@st.composite
def maps(draw, largest=18):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape, classes = rng.integers(1, largest, 2), rng.integers(1, 5)
    field = ndimage.uniform_filter(rng.random((classes, *shape)), (1, *[rng.integers(1, 6)] * 2))
    cells = field.argmax(axis=0).astype(draw(st.sampled_from(["uint8", "int16", "float32"])))
    cells[rng.random(shape) < rng.choice([0, 0.05, 0.3])] = GAP
    cells[0, 0] = 0
    return cells


def structure(neighbours):
    return ndimage.generate_binary_structure(2, neighbours // 4)


def patch_masks(cells, neighbours):
    found = []
    for value in set(cells.ravel()) - {GAP}:
        labels, count = ndimage.label(cells == value, structure(neighbours))
        found += [(value, labels == label) for label in range(1, count + 1)]
    return sorted(found, key=lambda patch: patch[1].argmax())


def centres(mask):
    return np.argwhere(mask) * [HEIGHT, WIDTH]


def halving_line(indexes):
    counts = np.bincount(indexes - indexes.min())
    return indexes.min() - 0.5 + np.interp(len(indexes) / 2, np.r_[0, counts.cumsum()], np.arange(len(counts) + 1))


@given(maps(), neighbour_rules, st.sampled_from([None, 60.0]))
def test_patch_metrics(cells, neighbours, depth):
    rules = {"neighbours": neighbours, "search_radius_m": 100, "edge_depth_m": depth, "every_core": True}
    table = landscape_metrics(raster(cells, WIDTH, HEIGHT, GAP), level="patch", metrics="all", **rules)
    patches = patch_masks(cells, neighbours)
    assert len(table) == len(patches)
    y, x = np.ogrid[-3:4, -2:3]
    edge_mask = structure(4) if depth is None else (y / 3) ** 2 + (x / 2) ** 2 <= 1
    for (value, mask), (_, row) in zip(patches, table.iterrows(), strict=True):
        area, padded = mask.sum() * WIDTH * HEIGHT, np.pad(mask, 1)
        others = [other for kind, other in patches if kind == value and other is not mask]
        gaps = [(cdist(centres(mask), centres(other)).min(), other.sum() * WIDTH * HEIGHT) for other in others]
        core = ndimage.binary_erosion(mask, edge_mask)
        template = ndimage.correlate(mask.astype(int), [[1, 2, 1], [2, 1, 2], [1, 2, 1]], mode="constant")
        expected = {
            "class": value,
            "AREA": area / 1e4,
            "PERIM": np.diff(padded, axis=0).sum() * WIDTH + np.diff(padded, axis=1).sum() * HEIGHT,
            "CONTIG": (template[mask].mean() - 1) / 12,
            "CORE": core.sum() * WIDTH * HEIGHT / 1e4,
            "NCORE": ndimage.label(core, structure(neighbours))[1],
            "ENN": min((gap for gap, _ in gaps), default=np.nan),
            "PROX": sum(size / gap**2 for gap, size in gaps if gap <= 100),
        }
        if mask.sum() > 1:
            corners = np.vstack([centres(mask) + np.array([dy, dx]) for dy in (0, HEIGHT) for dx in (0, WIDTH)])
            middle = np.array([halving_line(axis) for axis in np.nonzero(mask)]) * [HEIGHT, WIDTH]
            expected["CIRCLE"] = 1 - area / (np.pi * pdist(corners).max() ** 2 / 4)
            expected["GYRATE"] = np.linalg.norm(centres(mask) - middle, axis=1).mean()
        assert dict(row[list(expected)]) == pytest.approx(expected, rel=1e-6, nan_ok=True)


@given(maps(), neighbour_rules)
def test_class_metrics(cells, neighbours):
    source = raster(cells, WIDTH, HEIGHT, GAP)
    table = landscape_metrics(source, metrics="all", neighbours=neighbours).set_index("class")
    light = landscape_metrics(source, neighbours=neighbours).set_index("class")
    assert light.equals(table[light.columns])
    valid = cells != GAP
    for value, row in table.iterrows():
        own, other = cells == value, valid & (cells != value)
        sizes = np.array([mask.sum() for kind, mask in patch_masks(cells, neighbours) if kind == value])
        across = (own[:, 1:] & other[:, :-1]).sum() + (own[:, :-1] & other[:, 1:]).sum()
        down = (own[1:] & other[:-1]).sum() + (own[:-1] & other[1:]).sum()
        like, count = (own[:, 1:] & own[:, :-1]).sum() + (own[1:] & own[:-1]).sum(), own.sum()
        least = min(2 * (width - (-count // width)) for width in range(1, count + 1))
        areas = sizes * WIDTH * HEIGHT / 1e4
        expected = {
            "NP": len(sizes),
            "PLAND": 100 * count / valid.sum(),
            "LPI": 100 * sizes.max() / valid.sum(),
            "TE": across * HEIGHT + down * WIDTH,
            "LSI": (4 * count - 2 * like) / least,
            "AI": 200 * like / (4 * count - least) if count > 1 else np.nan,
            "AREA_MD": np.median(areas),
            "AREA_AM": np.average(areas, weights=areas),
            "AREA_RA": np.ptp(areas),
            "AREA_SD": areas.std(),
        }
        assert dict(row[list(expected)]) == pytest.approx(expected, rel=1e-6, abs=1e-12, nan_ok=True)
        assert not (row.AI > 100 or row.NLSI > 1 or row.NLSI < 0 or abs(row.CLUMPY) > 1 + 1e-9)


@given(maps(30), neighbour_rules, st.sampled_from(["patch", "class", "landscape"]), st.integers(1, 7), st.booleans())
def test_strip_height_and_threads_change_nothing(cells, neighbours, level, rows, everything):
    source, rules = raster(cells, WIDTH, HEIGHT, GAP), Rules(neighbours, search_radius_m=70)
    names, arguments = (
        choose("all" if everything else None, level, rules),
        (as_class_map(source), cell_sizes(source.grid), None),
    )
    whole = measure_zone(Request(level, names, rules, {}), *arguments)
    with start_workers(3) as workers:
        in_strips = measure_zone(Request(level, names, rules, {}, strip_rows=rows), *arguments, workers)
    np.testing.assert_equal(in_strips, whole)


@given(maps(), neighbour_rules, st.sampled_from([3, 5, 9]), st.booleans(), st.booleans())
def test_a_window_equals_the_metrics_of_its_cutout(cells, neighbours, size, is_round, of_class):
    level, halo = "class" if of_class else "landscape", size // 2
    names = [name for name in window_metrics(level) if name != "RPR"]
    options = {"classes": [0] if of_class else [], "round_window": is_round, "neighbours": neighbours}
    result = moving_window(raster(cells, WIDTH, HEIGHT, GAP), names, size, **options).read().values
    assert np.isnan(result[:, cells == GAP]).all()
    y, x = np.ogrid[-halo : halo + 1, -halo : halo + 1]
    for row, column in np.random.default_rng(0).permutation(np.argwhere(cells != GAP))[:5]:
        cutout = np.pad(cells, halo, constant_values=GAP)[row : row + size, column : column + size].copy()
        cutout[(x**2 + y**2 > halo**2) & is_round] = GAP
        groups = {"focus": [0]} if of_class else None
        settings = {"level": level, "metrics": names, "neighbours": neighbours, "groups": groups}
        expected = landscape_metrics(raster(cutout, WIDTH, HEIGHT, GAP), **settings).iloc[-1][names]
        ours = dict(zip(names, result[:, row, column], strict=True))
        assert ours == pytest.approx(dict(expected), rel=1e-4, abs=1e-4, nan_ok=True)


def test_windows_have_no_seams_between_tiles():
    cells = np.tile(np.random.default_rng(1).integers(3, size=(20, 20), dtype=np.uint8), (15, 55))
    result = moving_window(raster(cells), "SHDI,ED,NP", 7).read().values
    assert np.array_equal(result[:, 250:270, 1010:1030], result[:, 30:50, 30:50])


@pytest.mark.parametrize("neighbours", [4, 8])
def test_a_round_window_counts_patches_that_one_cell_joins_from_three_sides(neighbours):
    cells = np.random.default_rng(0).integers(3, size=(30, 30), dtype=np.uint8)
    counts = moving_window(raster(cells), "NP", 9, round_window=True, neighbours=neighbours).read().values[0]
    y, x = np.ogrid[-4:5, -4:5]
    joining = np.ones((3, 3)) if neighbours == 8 else None
    for row, column in np.ndindex(22, 22):
        cutout = np.where(x**2 + y**2 <= 16, cells[row : row + 9, column : column + 9], GAP)
        assert counts[row + 4, column + 4] == sum(ndimage.label(cutout == code, joining)[1] for code in range(3))
