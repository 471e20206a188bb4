"""What is worked out near a few changed cells must be what the whole changed map gives."""

import numpy as np
import pytest
import shapely
from builders import at, layer, raster, town
from hypothesis import given, settings
from hypothesis import strategies as st

from bluegreen import Study
from bluegreen.geo.repainting import Repainting

SIDE = 320  # more than one block of grains
PLACES = {"Town": (800, 1600, 1500), "west": (0, 1600, 1200), "speck": (1507, 1507, 1)}


def city_of(cells, has_streets=False):
    rng = np.random.default_rng(0)
    boundary, *districts = (at((x + 700, y))[0].buffer(radius) for x, y, radius in PLACES.values())
    access = {"population": layer(at(*rng.uniform(0, 3200, (3000, 2))), population=np.ones(3000)), "distance_m": 80}
    if has_streets:
        lines = [at((step, 0), (step, 3200)) for step in range(0, 3201, 100)]
        lines += [at((0, step), (3200, step)) for step in range(0, 3201, 100)]
        access["streets"] = layer(map(shapely.LineString, lines))
    keys = {
        "place": "Town",
        "classes": {"blue": 1, "green": 2, "built": 3, "bare": 4},
        "landcover": {"years": {2024: raster(cells, nodata=0)}},
        "boundary": layer([boundary]),
        "districts": layer(districts, name=list(PLACES)[1:]),
        "services": {"soil": raster(town(SIDE, 3))},
        "access": access,
    }
    return Study(keys)._answer(lambda graph: graph.city)


def outlines(spaces):
    return sorted(np.column_stack([shapely.bounds(spaces), shapely.area(spaces)]).round(3).tolist())


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.booleans())
def test_a_repainted_city_is_the_city_of_the_repainted_map(seed, has_streets):
    rng = np.random.default_rng(seed)
    cells = town(SIDE, seed)
    cells[100:120, :50] = 0
    changed = cells.copy()
    strokes = []
    for _ in range(25):
        # Long, thin strokes cut patches in two and join others.
        top, left = rng.integers(0, SIDE, 2)
        height, width = rng.permutation(rng.integers(1, (6, 90)))
        rows, columns = np.nonzero(cells[top : top + height, left : left + width])
        strokes.append([rows + top, columns + left, np.full(len(rows), rng.integers(1, 4))])
        changed[rows + top, columns + left] = strokes[-1][2]
    today = city_of(cells, has_streets)
    repainting = Repainting.of(cells, *np.hstack(strokes))
    planned = today.changed(np.empty(0, object), today.cover.repainted(repainting), {})
    fresh = city_of(changed, has_streets)

    assert len(repainting.rows) == np.count_nonzero(changed != cells)
    assert (planned.cover.values == fresh.cover.values).all()
    assert np.allclose(planned.heat.degrees, fresh.heat.degrees, atol=1e-5)
    for name, shares in fresh.surroundings.grains.shares.items():
        assert np.allclose(planned.surroundings.grains.shares[name], shares)
    for place in PLACES:
        assert np.allclose(planned.areas_m2(place), fresh.areas_m2(place))
    for group in ("green", "blue"):
        assert outlines(planned.cover.spaces(group, 0.2)) == outlines(fresh.cover.spaces(group, 0.2))
        assert outlines(planned.inside.spaces(group, 0.2)) == outlines(fresh.inside.spaces(group, 0.2))
        assert (planned.served(group) == fresh.served(group)).all()
        for place in PLACES:
            assert planned.cover_percent(group, place) == pytest.approx(fresh.cover_percent(group, place))
