import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import floyd_warshall

from bluegreen.accessibility.walking import Links, homes_within


@given(st.integers(0, 10_000), st.floats(0.1, 2.5))
def test_the_bounded_search_finds_what_all_shortest_paths_do(seed, limit):
    rng = np.random.default_rng(seed)
    streets = sparse.csr_array(rng.random((30, 30)) * (rng.random((30, 30)) < 0.08))
    entries = sparse.csr_array(rng.random((6, 30)) * (rng.random((6, 30)) < 0.06))
    doors = rng.integers(30, size=(3, 40))
    walks = np.where(rng.random((3, 40)) < 0.2, np.inf, rng.random((3, 40)))
    to_entries = np.where(entries.toarray() > 0, entries.toarray(), np.inf)
    to_nodes = (to_entries[:, :, None] + floyd_warshall(streets)).min(axis=1)
    expected = (to_nodes[:, doors] + walks).min(axis=1) <= limit

    starts, homes = homes_within(Links.of(entries), Links.of(streets), Links.by_origin(doors, walks, 30), 40, limit)
    found = [sorted(own) for own in np.split(homes, starts[1:-1])]
    assert found == [list(np.flatnonzero(row)) for row in expected]
