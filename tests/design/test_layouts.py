import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity

from bluegreen.design.kinds import KINDS
from bluegreen.design.layout.concept import Style, lay_out
from bluegreen.design.layout.survey import SiteSurvey
from bluegreen.design.shaping import fit_outlines
from bluegreen.form.outlines import outline_form

PLAIN = Style(fit_outlines(None, 0), False, 0)
LONG = affinity.scale(shapely.Point(0, 0).buffer(1), 2.5, 1)
LIKE_LONG = Style(fit_outlines(LONG, 0), True, 0)
SQUARE = shapely.box(0, 0, 120, 100)


def random_site(rng):
    """A star, a bent strip or some blocks, from a house lot to many hectares, and half of the time with holes."""
    size = np.exp(rng.uniform(np.log(12), np.log(400)))
    form = rng.integers(3)
    if form == 0:
        angles = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(4, 14)))
        points = size * rng.uniform(0.25, 1, len(angles)) * np.exp(1j * angles)
        site = shapely.make_valid(shapely.Polygon(np.column_stack([points.real, points.imag])), method="structure")
    elif form == 1:
        line = shapely.LineString(rng.normal(0, size, (rng.integers(2, 6), 2)).cumsum(axis=0))
        site = line.buffer(rng.uniform(0.8, 12), cap_style="flat", join_style="mitre")
    else:
        corners = rng.integers(0, 4, (4, 2))
        site = shapely.union_all(shapely.box(*(corners.T * size / 4), *((corners + 2).T * size / 4)))
    for _ in range(rng.integers(1, 4) * rng.integers(2)):
        site -= site.point_on_surface().buffer(site.area / site.length * rng.uniform(0.2, 0.9), cap_style="square")
        site = max(shapely.get_parts(site), key=lambda part: part.area)
    site = max(shapely.get_parts(site), key=lambda part: part.area)
    return affinity.translate(affinity.rotate(site, rng.uniform(0, 90)), 500_000, 5_000_000)


def random_survey(site, rng):
    x, y = site.centroid.coords[0]
    reach = site.length / 5
    somewhere = shapely.points(rng.normal((x, y), reach / 2, (4, 2)))
    street = shapely.LineString(site.exterior.coords[:3])
    return SiteSurvey(
        homes=np.column_stack([rng.normal((x, y), reach, (20, 2)), rng.integers(1, 99, 20)]),
        streets=street,
        traffic=street,
        barriers=shapely.buffer(somewhere[:2], reach / 2),
        trees=somewhere[2].buffer(reach / 5),
        water=somewhere[3].buffer(reach / 8),
    )


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.sampled_from([*KINDS, "park", "park", "park"]))
def test_a_layout_tiles_its_site_and_its_paths_join_every_entrance(seed, kind):
    rng = np.random.default_rng(seed)
    site = random_site(rng)
    survey = random_survey(site, rng) if rng.random() < 0.5 else SiteSurvey()
    layout = lay_out(site, kind, survey, LIKE_LONG if rng.random() < 0.2 else PLAIN, 0.06 * site.area)
    shapes = list(layout.elements.values())
    assert shapely.is_valid(shapes).all()
    assert sum(layout.areas_m2.values()) == pytest.approx(site.area, rel=1e-6)
    assert shapely.union_all(shapes, grid_size=1e-5).symmetric_difference(site).area < 1e-4 * site.area
    assert shapely.contains_xy(site, *layout.trees[:, :2].T).all()
    if kind in ("park", "woodland", "greenway") and site.area > 12:
        assert len(layout.entrances) >= 2
    if len(layout.entrances):
        entrances = shapely.points(layout.entrances[:, :2])
        assert layout.elements["path"].geom_type == "Polygon"
        assert shapely.distance(entrances, site.exterior).max() < 1e-6
        assert shapely.distance(entrances, layout.elements["path"]).max() < 1e-6


@pytest.mark.parametrize("corner", [(0, 0), (120, 0), (0, 100), (120, 100)])
def test_water_lies_on_the_low_ground(corner):
    survey = SiteSurvey(heights=lambda xy: np.hypot(*(xy - corner).T))
    pond = lay_out(SQUARE, "park", survey, PLAIN, 500).elements["water"]
    assert pond.centroid.distance(shapely.Point(corner)) < 0.75 * SQUARE.centroid.distance(shapely.Point(corner))


def test_people_come_in_from_their_side_and_never_through_a_building():
    homes = np.array([[60.0, 130, 100], [150, 50, 100]])
    survey = SiteSurvey(homes=homes, barriers=np.array([shapely.box(120, -10, 130, 110)]))
    x, y = lay_out(SQUARE, "park", survey, PLAIN).entrances[:, :2].T
    assert np.hypot(x - 60, y - 100).min() < 15
    assert not ((x > 119.9) & (y > 2) & (y < 98)).any()


def test_a_buffer_faces_the_traffic_and_standing_trees_stay():
    grove = shapely.Point(100, 80).buffer(15)
    survey = SiteSurvey(traffic=shapely.LineString([(-50, -5), (170, -5)]), trees=grove)
    elements = lay_out(SQUARE, "park", survey, PLAIN, 700).elements
    assert elements["buffer"].bounds[3] < 15 and elements["buffer"].area > 500
    assert elements["kept_trees"].area > 0.7 * grove.area and elements["water"].intersection(grove).area < 1e-6


def test_ponds_and_lawns_take_the_form_of_a_reference():
    elements = lay_out(SQUARE, "park", SiteSurvey(), LIKE_LONG, 500).elements
    pond, wanted = (outline_form(np.array([shape])) for shape in (elements["water"], LONG))
    for name in ("elongation", "compactness", "coherence", "i1"):
        assert pond[name] == pytest.approx(wanted[name], rel=0.06)
    lawn = max(shapely.get_parts(elements["lawn"]), key=lambda part: part.area)
    assert outline_form(np.array([lawn.convex_hull]))["elongation"] > 2


def test_a_seed_gives_another_variant_and_the_same_one_again():
    first, again, other = (
        lay_out(SQUARE, "park", SiteSurvey(), Style(PLAIN.forms, False, seed)).elements["path"] for seed in (1, 1, 2)
    )
    assert first.equals(again) and first.intersection(other).area < 0.8 * first.area
