"""What a plan would do to a city. It is measured on the changed map, and nothing is taken from the search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from bluegreen.accessibility.spaces import PATH_M
from bluegreen.design.designer import Plan
from bluegreen.design.layout.concept import Layout
from bluegreen.design.painting import built, with_classes_for
from bluegreen.design.sites import Sites
from bluegreen.geo.patches import with_more
from bluegreen.measures.city import City, Values
from bluegreen.measures.measure import Measure
from bluegreen.workers import Workers


@dataclass(frozen=True)
class Outcome:
    whole: Values
    by_place: Values
    metrics: pd.DataFrame  # empty without a map


def with_sites(city: City, sites: Sites, layouts: Sequence[Layout] = ()) -> City:
    ready = with_classes_for(sites, city)
    cover = ready.cover and replace(built(sites, layouts, ready.cover), before=city.cover)
    layers = city.catchment.layers if city.catchment else {}
    grown = {group: with_more(spaces, sites.shapes[sites.of_group(group)], PATH_M) for group, spaces in layers.items()}
    return replace(city.changed(sites.shapes, cover, grown), conditions=ready.conditions)


def outcome(
    city: City, plan: Plan, of_whole: Sequence[Measure], by_place: Sequence[Measure], workers: Workers, is_brief: bool
) -> Outcome:
    changed = replace(with_sites(city, plan.sites, plan.layouts), workers=workers)
    return Outcome(
        Values.of(changed, of_whole, [city.place]),
        Values.of(changed, by_place, [city.place] if is_brief else city.mapped_places),
        changed.pattern.table if changed.cover and not is_brief else pd.DataFrame(),
    )
