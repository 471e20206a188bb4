import inspect
import json
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import shapely
from builders import cells_box, layer, raster
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse.csgraph import csgraph_from_dense, shortest_path

from bluegreen import connectivity
from bluegreen.geo.tracing import trace_regions
from bluegreen.pattern import graph, long_links
from bluegreen.pattern.gaps import gaps_within
from bluegreen.pattern.habitat import read_habitat
from bluegreen.workers import SERIAL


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


@pytest.mark.parametrize("most_links", [10**9, 15_000])
def test_an_estimate_lies_within_its_stated_error_of_the_exact_figure(monkeypatch, caplog, most_links):
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(330, 330)), 1.6)
    source = raster((noise > 1.3 * noise.std()).astype(np.uint8) + 1)
    exact = connectivity(source, 100, classes=[2])
    assert len(exact.patches) > 700 and exact.pc_error_percent == 0 and "dPC_margin" not in exact.patches
    for module in (graph, inspect.getmodule(connectivity)):
        monkeypatch.setattr(module, "MOST_EXACT_PAIRS", 100)
    monkeypatch.setattr(long_links, "_USUAL_LINKS", most_links)
    monkeypatch.setattr(graph, "_FLUX_STEPS", 4e6)
    monkeypatch.setattr(graph, "_LOSS_STEPS", 2e7)
    assert connectivity(source, 100, classes=[2], exact=True).patches.equals(exact.patches)
    estimates = [connectivity(source, 100, classes=[2], seed=seed, importance=seed == 0) for seed in range(12)]
    assert "connectivity is estimated" in caplog.text
    for name in ("pc", "iic"):
        errors = np.array([100 * abs(getattr(each, name) / getattr(exact, name) - 1) for each in estimates])
        margins = np.array([getattr(each, f"{name}_error_percent") for each in estimates])
        assert (errors > 0).all() and (errors <= margins).sum() >= 10 and margins.max() < 20
    for name in ("dPC", "dIIC"):
        found = estimates[0].patches
        assert ((found[name] - exact.patches[name]).abs() <= found[f"{name}_margin"] + 1e-9).mean() > 0.8
        assert found[name].corr(exact.patches[name], method="spearman") > 0.97
    assert connectivity(source, 100, classes=[2], jobs=1).patches.equals(estimates[0].patches)


@pytest.mark.parametrize("landscape", ["groves", "reserves", "scatter"])
@pytest.mark.parametrize("most_links", [0, 10**9])
def test_a_dense_cluster_does_not_hide_the_long_links_between_others(monkeypatch, landscape, most_links):
    rng = np.random.default_rng(0)
    places = {
        "groves": rng.normal(0, 25, (500, 2)) + 600 * rng.integers(0, 3, (500, 2)),
        "reserves": np.r_[rng.normal(0, 200, (494, 2)), [(4000 + 1000 * step, 0) for step in range(6)]],
        "scatter": rng.uniform(0, 3000, (500, 2)),
    }
    table = pd.DataFrame(places[landscape] + 500_000, columns=["x", "y"]).assign(area_ha=0.01)
    table.loc[494:, "area_ha"] = 50 if landscape == "reserves" else 0.01
    exact = connectivity(table, 300, importance=False)
    monkeypatch.setattr(inspect.getmodule(connectivity), "MOST_EXACT_PAIRS", 100)
    monkeypatch.setattr(long_links, "_USUAL_LINKS", 6_000)
    monkeypatch.setattr(long_links, "_MOST_LINKS_TO_WIDEN", most_links)
    found = connectivity(table, 300, importance=False)
    assert 100 * (exact.pc_numerator / found.pc_numerator - 1) <= found.pc_error_percent + 1e-9
    assert found.pc_error_percent < 5 or not most_links


@given(st.integers(0, 10**6), st.integers(10, 200))
def test_gaps_on_a_map_and_between_outlines_are_those_of_every_pair(seed, reach_m):
    cells = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(40, 40)), 1.2) > 0.05
    labels, count = ndimage.label(cells, np.ones((3, 3)))
    source = raster(cells.astype(np.uint8) + 1)
    centres = [shapely.multipoints(10.0 * np.argwhere(labels == label + 1)) for label in range(count)]
    outlines = trace_regions(labels.astype(np.int32), source.grid)
    on_map = read_habitat(source, [2], 0, None, None, False, SERIAL).links_within
    is_wanted = np.arange(count) % (1 + seed % 3) == 0
    pairs = [pair for pair in combinations(range(count), 2) if is_wanted[list(pair)].any()]
    for shapes, find in ((centres, on_map), (outlines, partial(gaps_within, outlines, np.ones(count), SERIAL))):
        gaps = np.array([shapes[one].distance(shapes[other]) for one, other in pairs])
        assert np.sort(find(reach_m, is_wanted).distance_m) == pytest.approx(np.sort(gaps[gaps <= reach_m]))
