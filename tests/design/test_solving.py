from itertools import product

import numpy as np
import pandas as pd
import pytest
import shapely
from builders import raster
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial import KDTree

from bluegreen import choose_sites, landscape_metrics
from bluegreen.design import exact
from bluegreen.design.coverage import Coverage
from bluegreen.design.equity import Equity
from bluegreen.design.growth import Growth
from bluegreen.design.linking import Linking
from bluegreen.design.search import NOTHING, Constraints, fill
from bluegreen.design.shaping import fit_outlines
from bluegreen.form.outlines import outline_form
from bluegreen.measures.links import Linked
from bluegreen.pattern.catalogue import PAPER_METRICS
from bluegreen.workers import SERIAL

SUBSETS = np.array(list(product([False, True], repeat=9)))


def connected_area_ha(shapes, link_m):
    return Linked.of(shapes, link_m, SERIAL).connected_ha(SERIAL)


def test_san_franciscos_known_optimum(data):
    table = pd.read_csv(data / "design" / "sf_coverage" / "network_distances.csv")
    covers = table.pivot(index="DestinationName", columns="name", values="distance") <= 5000
    people = table.groupby("DestinationName")["demand"].first()
    found = choose_sites(covers, people, np.ones(16), 4)
    assert (found.value, found.gap) == (875_247, 0)
    assert set(covers.columns[found.sites]) == {f"Store_{number}" for number in (2, 11, 12, 15)}


@settings(max_examples=40)
@given(st.integers(0, 9999), st.booleans())
def test_coverage_and_equity_equal_brute_force(seed, by_district):
    rng = np.random.default_rng(seed)
    covers, people, costs = rng.random((30, 9)) < 0.2, rng.integers(1, 99, 30), rng.integers(0, 9, 9) * 1.0
    constraints, points = (
        Constraints.of(costs, rng.uniform(0, 20), (np.array([0]), np.array([1]))),
        (np.arange(30) % 3 == np.arange(3)[:, None]) * people / 20,
    )
    reached = (SUBSETS[(SUBSETS @ costs <= constraints.budget) & ~SUBSETS[:, :2].all(axis=1)] @ covers.T).T
    if by_district:
        usable = costs <= constraints.budget
        objective = Equity(sparse.csr_array(covers), sparse.csr_array(points), np.zeros(3), usable)
        found = exact.solve_exactly(objective, constraints, 10, 0)
        shares = points @ reached
        own = objective.shares(found.sites)
        assert own.min() == pytest.approx(shares.min(axis=0).max(), rel=1e-6)
        # So is the worst of the districts that could have had more.
        ceilings = points @ (covers @ usable)
        others = np.where(shares >= ceilings[:, None] - 1e-9, ceilings.max(), shares)
        worst = np.where(own >= ceilings - 1e-9, ceilings.max(), own).min()
        assert worst == pytest.approx(others.min(axis=0).max(), rel=1e-6)
        assert found.value == pytest.approx(worst, abs=1e-4)  # which its tie-break may add
    else:
        found = exact.solve_exactly(Coverage(sparse.csr_array(covers), people * 1.0), constraints, 10, 0)
        assert found.value == pytest.approx((people @ reached).max(), rel=1e-6)
    assert found.gap < 1e-5
    assert costs[found.sites].sum() <= constraints.budget and not {0, 1} <= set(found.sites)


@pytest.mark.parametrize("seed", [0, 1])
def test_the_bound_of_a_large_case_lies_above_its_true_optimum(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    covers = KDTree(rng.random((3000, 2))).sparse_distance_matrix(KDTree(rng.random((400, 2))), 0.07).tocsr() > 0
    problem = covers, rng.lognormal(3, 1, 3000), rng.uniform(1, 3, 400), 25
    quick = choose_sites(*problem)
    monkeypatch.setattr(exact, "_SMALL", 400)
    assert quick.value - 1e-6 <= choose_sites(*problem).value <= quick.bound + 1e-6 and quick.gap <= 0.01
    assert quick.value > fill(Coverage(*problem[:2]), Constraints.of(*problem[2:]), cost_weight=0)[1]


@settings(max_examples=30)
@given(st.integers(0, 9999))
def test_incremental_metrics_equal_a_fresh_scan(seed):
    rng = np.random.default_rng(seed)
    mask, area, owners = (
        rng.random((12, 14)) < 0.25,
        rng.random((12, 14)) < 0.95,
        np.kron(rng.integers(0, 8, (4, 7)), np.ones((3, 2), int)),
    )
    growth = Growth(mask, area, np.full(12, 100.0), [np.nonzero(owners == site) for site in range(7)])
    plan, candidates = np.split(rng.permutation(7), [rng.integers(0, 5)])
    found = pd.DataFrame(growth.metrics(plan, candidates))
    for row, sites in enumerate([plan, *(np.append(plan, site) for site in candidates)]):
        cover = raster((area * (1 + (mask | np.isin(owners, sites)))).astype(np.uint8), nodata=0)
        assert found.iloc[row].tolist() == pytest.approx(
            landscape_metrics(cover, metrics=PAPER_METRICS, jobs=1).iloc[-1, 1:].tolist()
        )


@settings(max_examples=15)
@given(st.integers(0, 9999))
def test_incremental_connectivity_equals_a_fresh_search(seed):
    rng = np.random.default_rng(seed)
    shapes = shapely.buffer(shapely.points(rng.random((12, 2)) * 2000), rng.uniform(30, 150, 12))
    areas = shapely.area(shapes) / 1e4
    value, values = Linking(shapes[:6], areas[:6], shapes[6:], areas[6:], 300).scores(
        np.array([0, 1, 2]), np.array([3, 4])
    )
    fresh = [connected_area_ha(shapes[[*range(9), *more]], 300) for more in ([], [9], [10])]
    assert [value, *values] == pytest.approx(fresh, rel=1e-4)
    assert Linking(shapes[:0], areas[:0], shapes, areas, 300).scores(NOTHING, np.array([2]))[1] == pytest.approx(
        areas[2]
    )


@pytest.mark.parametrize("stretch", [1.3, 3.0])
def test_outlines_take_the_form_of_a_reference(stretch):
    reference = shapely.affinity.scale(
        shapely.union_all(shapely.buffer(shapely.points([(0, 0), (9, 3), (4, -6)]), 7)), stretch
    )
    outlines = fit_outlines(reference, 0)
    wanted, found = outline_form(np.array([reference])), outline_form(outlines)
    for name in ("elongation", "compactness", "i1"):
        assert found[name] == pytest.approx(wanted[name][0], rel=0.06)
    assert shapely.is_valid(outlines).all() and outlines[0].symmetric_difference(outlines[1]).area > 0.02
