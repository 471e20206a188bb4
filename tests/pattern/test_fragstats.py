"""Against the output of FRAGSTATS itself."""

import numpy as np
import pandas as pd
import pytest

from bluegreen import landscape_metrics, moving_window
from bluegreen.pattern.evaluate import declaration
from bluegreen.pattern.sums import Need

RASTERS = ["augusta_nlcd", "augusta_nlcd_old", "landscape", "landscape_old", "vaud_2000"]
RASTERS += [f"stack_{number}" for number in range(1, 7)]


def published(data, name, suffix="csv"):
    table = pd.read_csv(data / f"pattern/expected/{name}.{suffix}")
    return table[table.source == "FRAGSTATS"]


def agree(ours, theirs):
    both_empty = np.isnan(ours) & np.isnan(theirs)
    return both_empty | (np.abs(ours - theirs) <= np.maximum(1e-4, 1e-5 * np.abs(theirs)))


def compared(data, name, **settings):
    """The published class and landscape values, each beside ours. The 2018 run searched 5 m and assumed 5 classes."""
    settings |= {"metrics": "all", "search_radius_m": 5, "possible_classes": 5, "every_core": False}
    path, expected = data / f"pattern/rasters/{name}.tif", published(data, name)
    by_class = landscape_metrics(path, **settings).set_index("class")
    whole = landscape_metrics(path, level="landscape", **settings).iloc[0]
    rows = zip(expected["level"], expected["class"], expected["metric"], strict=True)
    ours = [by_class.at[code, metric] if level == "class" else whole[metric] for level, code, metric in rows]
    return expected.assign(ours=np.array(ours, float))


@pytest.mark.parametrize("name", RASTERS)
def test_class_and_landscape_values(data, name):
    # That run's edge depth was 5 m, which is under one of its cells.
    table = compared(data, name, edge_depth_m=5 if name == "augusta_nlcd_old" else None)
    differing = table[~agree(table.ours, table.value)]
    assert set(differing.metric) <= {"CIRCLE_CV"}, differing
    assert np.allclose(differing.ours, differing.value, rtol=2e-4)
    six = table[table.metric.isin(["NP", "PD", "AREA_MN", "LPI", "LSI", "AI"])]
    assert np.abs(six.ours - six.value).max() < 1e-4


@pytest.mark.parametrize("name", RASTERS)
def test_patch_values(data, name):
    expected = published(data, name, "patch.csv.gz").pivot(index="patch", columns="metric", values="value")
    ours = landscape_metrics(
        data / f"pattern/rasters/{name}.tif", level="patch", metrics="all", every_core=False
    ).set_index("patch")
    assert ours.index.equals(expected.index)
    # The 2018 patch tables of the simulated maps have no core at all, unlike their class tables.
    has_cores = name.startswith("augusta") or name == "landscape"
    for metric in expected:
        if has_cores or Need.CORES not in declaration(metric).needs:
            assert agree(ours[metric], expected[metric]).all(), metric


def test_unit_free_metrics_hold_in_degrees(data):
    table = compared(data, "podlasie_ccilc")
    table = table[table.metric.isin(["NP", "LSI", "AI", "PLADJ", "SHAPE_MN", "CONTIG_MN", "COHESION"])]
    assert agree(table.ours, table.value).all()


def test_perimeters_of_oblong_cells_match_pylandstats(data):
    expected = pd.read_csv(data / "pattern/expected/plum_island_1985.patch.csv.gz")
    expected = expected[expected.source.str.startswith("pyl") & (expected.metric == "PERIM")].sort_values("patch")
    ours = landscape_metrics(data / "pattern/rasters/plum_island_1985.tif", level="patch")
    assert np.allclose(ours.PERIM, expected.value, rtol=1e-7)


def test_windows_match_landscapemetrics(data):
    for metric, expected in pd.read_csv(data / "pattern/expected/landscape.window5.csv.gz").groupby("metric"):
        if metric == "CONTAG":
            continue  # that library's formula is not FRAGSTATS'
        ours = moving_window(data / "pattern/rasters/landscape.tif", metric, 5).read().values[0]
        assert np.allclose(ours[expected.row, expected.col], expected.value, rtol=1e-5, atol=1e-4), metric
