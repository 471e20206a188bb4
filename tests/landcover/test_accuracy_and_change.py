import numpy as np
import pandas as pd
import pytest
from builders import NORTH, WEST, cells_box, geotiff, layer, raster, read
from hypothesis import given
from hypothesis import strategies as st

from bluegreen import accuracy_sample, estimate_accuracy, land_change, map_accuracy


def test_olofssons_example():
    # Olofsson and others (2014), Table 8.
    matrix = pd.DataFrame([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]])
    result = estimate_accuracy(matrix, pd.Series([200_000, 150_000, 3_200_000, 6_450_000]) * 0.09)
    assert result.classes["adjusted_area"].tolist() == pytest.approx([21_158, 11_686, 285_770, 581_386], abs=1)
    assert result.classes["area_margin"].tolist() == pytest.approx([6_158, 3_756, 15_510, 16_282], abs=1)
    assert (result.overall, result.overall_margin) == pytest.approx((0.9465, 0.0185), abs=1e-4)


def test_a_checked_sample_recovers_the_true_area_of_an_inflated_class():
    columns = np.arange(200) * np.ones((200, 1), int)
    mapped, truth = raster((1 + (columns < 30)).astype(np.uint8)), 1 + (columns < 10)
    points = accuracy_sample(mapped, 600)
    points["reference"] = truth[
        ((NORTH - points.geometry.y) // 10).astype(int), ((points.geometry.x - WEST) // 10).astype(int)
    ]
    rare = map_accuracy(mapped, points).classes.iloc[1]
    assert rare["mapped_area"] == pytest.approx(60)
    assert abs(rare["adjusted_area"] - 20) < rare["area_margin"] < 6


@given(st.integers(0, 999))
def test_transitions_equal_a_count_of_cells(seed):
    before, after = np.random.default_rng(seed).integers(0, 4, (2, 9, 7), np.uint8)
    table = land_change({2000: raster(before, nodata=0), 2010: raster(after, nodata=0)}).transitions
    assert table["area_ha"].sum() == pytest.approx(0.01 * np.count_nonzero(before * after))
    for start, end, area in table[["from", "to", "area_ha"]].to_numpy():
        assert area == pytest.approx(0.01 * np.sum((before == int(start)) & (after == int(end))))


def test_a_change_that_is_undone_is_called_passing(tmp_path, command):
    maps = [
        geotiff(tmp_path / f"{year}.tif", np.array([row], np.uint8))
        for year, row in ((2000, [1, 1]), (2005, [2, 2]), (2010, [1, 2]))
    ]
    command("change", *maps, "--group", "green=1", "--out", tmp_path / "out")
    first = pd.read_csv(tmp_path / "out" / "transitions.csv").iloc[0]
    assert (first["area_ha"], first["passing_ha"]) == (0.02, 0.01)
    assert read(tmp_path / "out" / "gain_loss_green.tif").tolist() == [2, 4]


def test_reference_polygons_are_scored_on_their_ground_and_are_clusters():
    cells = np.ones((100, 100), np.uint8)
    cells[:, 50:], cells[10:20, 10:40], cells[14:16, 24:26] = 2, 2, 1
    boxes = [cells_box(*box) for box in ((10, 10, 20, 40), (60, 10, 90, 40), (10, 60, 40, 90), (60, 60, 90, 90))]
    result = map_accuracy(raster(cells), layer(boxes, reference=[1, 1, 2, 2]))
    assert result.matrix.to_numpy().tolist() == [[904, 0], [296, 1800]]
    # The ratio estimator of four clusters, with Student's t for three degrees of freedom.
    errors = np.array([4, 900, 900, 900]) - 2704 / 3000 * np.array([300, 900, 900, 900])
    margin = 3.1824 * np.sqrt(4 / 3 * np.square(errors).sum()) / 3000
    assert (result.overall, result.overall_margin) == pytest.approx((2704 / 3000, margin), rel=1e-4)


def test_plots_are_no_surer_than_the_points_at_their_middles():
    """Map and truth are the same throughout each plot, so its other eight cells add nothing."""
    rng = np.random.default_rng(0)
    mapped = 1 + (rng.random((40, 40)) < 0.2)
    rows, columns = 2 * np.indices((20, 20)).reshape(2, -1)
    truth = np.where(rng.random(400) < 0.15, 3 - mapped[rows, columns], mapped[rows, columns])
    plots = layer(
        [cells_box(3 * r, 3 * c, 3 * r + 3, 3 * c + 3) for r, c in zip(rows, columns, strict=True)], reference=truth
    )
    source = raster(np.kron(mapped, np.ones((3, 3))).astype(np.uint8))
    by_plot, by_point = map_accuracy(source, plots), map_accuracy(source, plots.set_geometry(plots.centroid))
    assert (by_plot.overall, by_plot.overall_margin) == pytest.approx(
        (by_point.overall, by_point.overall_margin), rel=0.02
    )
    assert by_plot.classes.iloc[:, 1:].to_numpy() == pytest.approx(by_point.classes.iloc[:, 1:].to_numpy(), rel=0.02)
