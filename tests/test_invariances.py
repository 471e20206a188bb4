"""Results depend on the ground, and not on how it is stored."""

import numpy as np
import pandas as pd
import pytest
import shapely
from builders import NORTH, WEST, at, cells_box, geotiff, layer, raster, town, transform
from hypothesis import given, settings
from hypothesis import strategies as st

from bluegreen import access, connectivity, form_parameters, landscape_metrics, map_accuracy

seeds = st.integers(0, 10**6)
few = settings(max_examples=20)


def boxes(rng, count):
    """Their edges avoid the cells' centres, so no result hangs on a tie."""
    corners = rng.integers([0, 0, 3, 3], [100, 100, 20, 20], (count, 4)) + rng.uniform(0.05, 0.2, (count, 4))
    return [cells_box(top, left, top + rows, left + columns) for top, left, rows, columns in corners]


def dissolved(features, rng):
    return features.dissolve("name", as_index=False)


def split(features, rng):
    cut = WEST + rng.uniform(300, 900)
    halves = [shapely.box(cut - side, NORTH - 9e3, cut - side + 9e3, NORTH + 9e3) for side in (0, 9e3)]
    pieces = pd.concat([features.set_geometry(features.intersection(half)) for half in halves])
    return pieces[~pieces.is_empty]


def reordered(features, rng):
    return features.iloc[rng.permutation(len(features))]


def reprojected(features, rng):
    return features.to_crs(int(rng.choice([4326, 3857])))


def drawn_twice(features, rng):
    return pd.concat([features, features[:2]])


def split_and_reprojected(features, rng):
    return reprojected(split(features, rng), rng)


changes = st.sampled_from([dissolved, split, reordered, reprojected, drawn_twice, split_and_reprojected])


@few
@given(seeds, changes)
def test_parks_and_patches(seed, change):
    rng = np.random.default_rng(seed)
    parks = layer(boxes(rng, 9), name=["park"] * 9)
    people = layer([cells_box(0, 0, 120, 120)], population=[1000])

    def results(features):
        linked, forms = connectivity(features, 100), form_parameters(features)
        reach = access(people, parks=features, distance_m=150).table.iloc[0]
        outlines = forms.sort_values("area_ha")[["area_ha", "compactness", "elongation"]].to_numpy().ravel()
        return [linked.eca_ha, linked.iic_numerator, reach["served"], reach["mean_distance_m"], *outlines]

    assert results(change(parks, rng)) == pytest.approx(results(parks), rel=2e-3)


@few
@given(seeds, changes)
def test_zones_and_reference_polygons(seed, change):
    rng = np.random.default_rng(seed)
    zones, cover = layer(boxes(rng, 12), name=list("121212121212")), raster(np.minimum(town(seed=seed), 3) // 3 + 1)

    def results(features):
        metrics = landscape_metrics(cover, metrics="CA,NP", zones=features).sort_values(["zone", "class"])
        accuracy = map_accuracy(cover, features, field="name")
        return [*metrics["CA"], *metrics["NP"], accuracy.overall, accuracy.overall_margin]

    assert results(change(zones, rng)) == pytest.approx(results(zones))


@few
@given(seeds, st.sampled_from([dissolved, split, reordered, reprojected]))
def test_streets(seed, change):
    rng = np.random.default_rng(seed)
    lines = [
        shapely.LineString(at(*ends))
        for n in range(0, 1201, 200)
        for ends in ([(n, 0), (n, 1200)], [(0, n), (1200, n)])
    ]
    streets, people = layer(lines, name=["street"] * 14), layer(at(*rng.uniform(0, 1200, (30, 2))), population=[1] * 30)
    parks = layer([cells_box(41, 41, 59, 59)])
    walks = [access(people, parks=parks, streets=each).residents["green_m"] for each in (streets, change(streets, rng))]
    assert walks[1].tolist() == pytest.approx(walks[0].tolist(), abs=20)  # a home joins at a node, 20 m from the next


def every_metric(source):
    return landscape_metrics(source, metrics="all", search_radius_m=100, possible_classes=9).to_numpy(float)


@few
@given(seeds, st.lists(st.integers(0, 40), min_size=4, max_size=4), st.sampled_from([0, 255, -9999]))
def test_padding_a_map(tmp_path_factory, seed, widths, fill):
    folder, cells = tmp_path_factory.mktemp("padded"), town(96, seed).astype("i2" if fill < 0 else "u1")
    padded = np.pad(cells, np.reshape(widths, (2, 2)), constant_values=fill)
    where = transform(west=WEST - 10 * widths[2], north=NORTH + 10 * widths[0])
    expected = every_metric(geotiff(folder / "plain.tif", cells))
    assert every_metric(geotiff(folder / "padded.tif", padded, where=where)) == pytest.approx(expected, nan_ok=True)


@few
@given(seeds, st.sampled_from([np.flipud, np.fliplr, np.transpose]))
def test_flipping_a_map(seed, flip):
    cells = town(64, seed)
    assert every_metric(raster(flip(cells))) == pytest.approx(every_metric(raster(cells)), nan_ok=True)


@few
@given(seeds, st.sampled_from(["polygons", "raster", "points"]))
def test_people_are_conserved(seed, kind):
    rng = np.random.default_rng(seed)
    counts = rng.integers(0, 500, (6, 6)).astype(float)
    rows, columns = np.indices(counts.shape).reshape(2, -1) * 20
    tracts = [cells_box(top, left, top + 20, left + 20) for top, left in zip(rows, columns, strict=True)]
    population = {
        "polygons": layer(tracts, population=counts.ravel()),
        "raster": raster(counts, 200),
        "points": layer(shapely.centroid(tracts), population=counts.ravel()),
    }[kind]
    # The border runs through points, which must not count on both sides.
    halves = layer([cells_box(0, 0, 120, 50), cells_box(0, 50, 120, 120)], name=["W", "E"])
    options = {"landcover": raster(town(seed=seed)), "groups": {"blue": [1], "green": [2], "residential": [3]}}
    table = access(population, parks=layer(boxes(rng, 5)), districts=halves, **options).table.query(
        "`class` == 'green'"
    )
    whole, west, east = table["residents"]
    assert [whole, west + east] == pytest.approx([counts.sum()] * 2)
    assert (table["served"] + table["left_out"]).tolist() == pytest.approx([whole, west, east])
