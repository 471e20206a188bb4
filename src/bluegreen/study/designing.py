"""The stages of access and design."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bluegreen.accessibility.catchment import assess_access
from bluegreen.accessibility.spaces import Cover
from bluegreen.accessibility.standards import scorecard
from bluegreen.addresses import Address
from bluegreen.design.city import City
from bluegreen.design.planning import TODAY, Comparison, compare, propose
from bluegreen.errors import InputError
from bluegreen.geo.frame import Frame
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import open_raster
from bluegreen.geo.vector import VectorLike
from bluegreen.notes import notify
from bluegreen.report.results import Drawings
from bluegreen.study.examining import examiner_of
from bluegreen.study.layers import candidate_sites, catchment_of, drawn_sites, site_classes
from bluegreen.study.reach import frame_of, zones_in
from bluegreen.study.settings import Access, Design, Study
from bluegreen.study.stages import Graded
from bluegreen.workers import Workers


@dataclass(frozen=True)
class Designed:
    city: City | None = None
    settings: Design = field(default_factory=Design)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    residents: pd.DataFrame | None = None
    comparison: Comparison | None = None

    def drawings(self, cropped: Callable[[dict[str, Raster]], dict[str, Raster]]) -> Drawings:
        if self.city is None:
            return Drawings()
        frame = self.city.frame
        catchment = self.city.catchment
        spaces = catchment.spaces(catchment.groups[0]) if catchment else np.empty(0, object)
        plans = self.comparison.plans if self.comparison else {}
        maps = cropped(self.comparison.maps) if self.comparison else {}
        return Drawings.of(frame, self.residents, spaces, {name: sites.shapes for name, sites in plans.items()}, maps)


def city_of(study: Study, graded: Graded | None, workers: Workers) -> City:
    access = study.access
    cover = None
    examiner = None
    if graded and graded.cities:
        area = graded.cities[0].area
        maps = graded.cities[0].maps.rasters
        latest = open_raster(maps[max(maps)])
        latest.legend = area.legend  # a file's palette may list values that are no class
        cover = Cover.of(latest, area.sizes, area.groups, area.classes.roles)
        frame = Frame(area.grid)
        zones = area.zones
        examiner = examiner_of(graded, area, workers) if study.design else None
    elif access is not None:
        districts = (study.districts.file, study.districts.field) if study.districts else (None, None)
        frame = frame_of(access.population, [study.boundary, access.parks, access.water, access.streets])
        zones = zones_in(frame, study.main_place, study.boundary, *districts)
    else:
        raise InputError("A design needs maps, or residents and parks under [access]. Add either.")
    least_ha = access.min_area_ha if access else Access.model_fields["min_area_ha"].default
    catchment = catchment_of(access, frame, zones, cover) if access else None
    boundary = frame.in_metres(next(iter(zones.values())))
    return City(
        frame, boundary, cover, catchment, examiner, site_classes(cover), least_ha, (study.design or Design()).link_m
    )


def design_city(study: Study, city: City, budget: float | None, drawn: Mapping[str, VectorLike]) -> Comparison | None:
    """The solver's plans, if there is a budget, and then those that the user drew."""
    settings = study.design or Design()
    proposal = None
    own = {name: drawn_sites(source, settings, city.frame, dict(city.classes)) for name, source in drawn.items()}
    if budget is not None:
        sites = candidate_sites(settings, city.frame, city.cover, city.boundary, city.min_area_ha, study.seed)
        aims = {str(name): weight for name, weight in settings.objective.items()}
        proposal = propose(city, sites, aims, budget, settings.alternatives, settings.seconds, study.seed)
    plans = proposal.plans if proposal else {}
    for name, sites in own.items():
        plans = plans | {f"{name} (drawn)" if name in (TODAY, *plans) else name: sites}
        if budget is not None and sites.costs.sum() > budget:
            notify("design", "The drawn plan {name} is over the budget.", name=name)
    return compare(city, plans, proposal) if plans else None


def named(paths: Any) -> dict[str, VectorLike]:
    """Plans by their layer's or file's name, or by their whole path where those repeat."""
    names = [Address.of(path).name for path in paths]
    return {name if names.count(name) == 1 else str(path): path for name, path in zip(names, paths, strict=True)}


def design_for_report(graded: Graded, workers: Workers) -> Designed:
    study = graded.study
    if study.access is None and study.design is None:
        return Designed()
    city = city_of(study, graded, workers)
    settings = study.design or Design()
    tables = {}
    facts = {"budget": settings.budget, "objective": list(settings.objective), "generated": settings.sites is None}
    residents = None
    if study.access and city.catchment:
        tables["access"], residents = assess_access(city.catchment)
        tables["standards"] = scorecard(
            city.catchment, graded.cities[0].tables["metrics"] if graded.cities else None, study.access.standards
        )
        facts |= {
            "distance_m": study.access.distance_m,
            "min_area_ha": study.access.min_area_ha,
            "streets": bool(study.access.streets),
        }
    comparison = design_city(study, city, settings.budget, named(settings.drawn))
    return Designed(city, settings, tables | (comparison.tables if comparison else {}), facts, residents, comparison)
