import json

import numpy as np
import pytest
from builders import cells_box, layer, raster
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import csgraph_from_dense, shortest_path

from bluegreen import connectivity


def test_published_numerators(data, command):
    """Makurhini's worked example, recomputed for this table as its notes say."""
    result = command("connectivity", data / "design/mexico_patches/patches.csv", "--distance", 10_000, "--json")
    facts = json.loads(result.out)
    assert facts["pc_numerator"] == pytest.approx(2.136028e11, rel=1e-4)
    assert facts["iic_numerator"] == pytest.approx(2.041990e11, rel=1e-6)


def numerators(areas, gaps):
    paths = shortest_path(csgraph_from_dense(np.where(gaps <= 100 * np.log2(1000), gaps, np.inf), null_value=np.inf))
    steps = shortest_path((gaps <= 100).astype(float), unweighted=True)
    return np.array([areas @ 0.5 ** (paths / 100) @ areas, areas @ (1 / (1 + steps)) @ areas])


@given(st.integers(0, 10**6), st.integers(2, 22))
def test_importance_equals_removing_each_patch(seed, count):
    corners = np.random.default_rng(seed).integers([0, 0, 1, 1], [90, 90, 25, 12], (count, 4))
    patches = layer(cells_box(top, left, top + rows, left + columns) for top, left, rows, columns in corners)
    result = connectivity(patches, 100)
    flat = result.patches  # boxes that touch have become one patch
    count = len(flat)
    assert flat.area.sum() == pytest.approx(patches.union_all().area)
    areas, gaps = flat.area.to_numpy() / 1e4, np.array([flat.distance(shape) for shape in flat.geometry])
    whole = numerators(areas, gaps)
    assert [result.pc_numerator, result.iic_numerator] == pytest.approx(whole)
    for lost in range(count):
        kept = np.arange(count) != lost
        left = numerators(areas[kept], gaps[np.ix_(kept, kept)])
        assert result.patches.loc[lost, ["dPC", "dIIC"]].tolist() == pytest.approx(100 * (1 - left / whole))


def test_a_stepping_stone_on_a_map_is_a_connector():
    source = raster(np.array([[1, 1, 0, 1, 0, 1, 1, 0, 0, 0]], np.uint8), width=100)
    result = connectivity(source, 200, classes=[1])
    assert result.iic == pytest.approx((4 + 1 + 4 + 2 * (2 / 2 + 2 / 2 + 4 / 3)) / 10**2)
    assert result.eca_ha == pytest.approx(np.sqrt(9 + 2 * (2 * 0.5 + 2 * 0.5 + 4 * 0.25)))
    assert (result.patches.dIIC_connector > 0).tolist() == [False, True, False]
