import numpy as np
import pytest
import shapely
from builders import cells_box, layer, raster
from hypothesis import given
from hypothesis import strategies as st
from shapely import affinity

from bluegreen import form_parameters
from bluegreen.form.diffusion import diffusion_map
from bluegreen.form.outlines import INVARIANTS, outline_form


def form(shape):
    return {name: values[0] for name, values in outline_form(np.array([shape])).items()}


def test_a_rectangle_and_a_circle_by_hand():
    rectangle, circle = form(affinity.rotate(shapely.box(0, 0, 10, 40), -30)), form(shapely.Point(5, 5).buffer(9, 64))
    assert [rectangle[name] for name in ("direction", *INVARIANTS)] == pytest.approx(
        [30, 0.6, 4, 1 / 144, 0.16 * np.pi, 0.7219], rel=1e-3
    )
    assert [circle[name] for name in INVARIANTS] == pytest.approx([0, 1, 1 / (16 * np.pi**2), 1, np.log2(18)], abs=2e-3)


@given(st.integers(0, 999), st.floats(0, 360), st.floats(0.2, 5), st.floats(-40, 40))
def test_invariants_do_not_change(seed, angle, scale, skew):
    points = shapely.multipoints(np.random.default_rng(seed).random((6, 2)) * 100)
    shape = points.convex_hull.buffer(10).difference(points.centroid.buffer(3))
    before, after = form(shape), form(affinity.scale(affinity.rotate(shape, angle), scale, scale))
    assert [after[name] for name in INVARIANTS] == pytest.approx([before[name] for name in INVARIANTS], rel=1e-5)
    assert form(affinity.skew(shape, skew))["i1"] == pytest.approx(before["i1"])


@pytest.mark.parametrize("count", [100, 900])
def test_the_diffusion_map_unrolls_a_spiral(count):
    turns = np.linspace(3, 9, count)
    first = diffusion_map(np.column_stack([turns * np.cos(turns), turns * np.sin(turns)]))[:, 0]
    assert abs(np.corrcoef(first, turns)[0, 1]) > 0.95


def test_blocks_like_a_striped_one_are_the_other_striped_ones(tmp_path):
    image = np.random.default_rng(0).normal(120, 8, (128, 160))
    for top, left in ((0, 32), (64, 96), (96, 0)):
        image[top : top + 32, left : left + 32] += 50 * np.sin(np.arange(32))
    table = form_parameters(
        raster(image.astype(np.uint8)), block=32, like=layer([cells_box(5, 40, 6, 41)]), out=tmp_path / "f.gpkg"
    )
    assert sorted(table[["row", "column"]][:3].to_numpy().tolist()) == [[0, 1], [2, 3], [3, 0]]
    assert (table["band1_coherence_1"][:3] > 0.9).all() and (np.abs(table["band1_direction_1"][:3] - 90) > 85).all()


def test_patches_like_a_long_one_come_first():
    cover = np.zeros((60, 60), np.uint8)
    cover[2:5, 2:40] = cover[10:20, 2:12] = cover[10:55, 50:54] = cover[30:45, 5:20] = cover[25:37, 28:41] = 1
    assert form_parameters(raster(cover), classes=[1], like=1)["number"][:2].tolist() == [1, 3]
