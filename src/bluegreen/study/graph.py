"""Which stage feeds which: those of the city as it is, and then those of its plans."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from bluegreen import progress
from bluegreen.design.designer import Designer
from bluegreen.design.estimates import Standing
from bluegreen.design.export import can_export
from bluegreen.design.planning import Brief, Proposal
from bluegreen.design.setting import Setting
from bluegreen.design.sites import Parcels, Sites, entering
from bluegreen.measures.catalogue import INDEX
from bluegreen.notes import notify
from bluegreen.results.atlas import Atlas
from bluegreen.results.plans import Plans
from bluegreen.study.city_graph import CityGraph
from bluegreen.study.settings import AccessSettings, named_files
from bluegreen.study.stages.atlas import atlas_of_shapes, empty_atlas, with_plans
from bluegreen.study.stages.checks import check_choices, check_layers, require_open_land
from bluegreen.study.stages.design import Designs, lay_out_drawn, propose_plans, standing_of
from bluegreen.study.stages.plan_scores import score_plans
from bluegreen.study.stages.scoring import (
    check_model_columns,
)
from bluegreen.study.stages.services import (
    check_services,
)
from bluegreen.study.stages.setting import brief_designer, open_setting
from bluegreen.study.stages.sites import candidate_sites, drawn_sites, supplied_parcels


@dataclass(frozen=True)
class Graph(CityGraph):
    def check(self) -> None:
        """Every input, before any long work."""
        settings = self.settings
        with progress.step("Checking the inputs"):
            check_choices(settings.access, settings.design, list(self.areas.values()))
            check_layers(self.work, list(named_files([settings.access, settings.design])))
            check_services(settings.services)
            check_model_columns(settings.model, self.yearbook, self.scoring.system)
            require_open_land(settings.design, list(self.areas.values()))

    @cached_property
    def standing(self) -> Standing | None:
        settings = self.settings
        if not (self.areas or self.scoring.measure_names):
            return None
        return standing_of(self.work, self.graded, settings.main_place, max(settings.years, default=None))

    @cached_property
    def parcels(self) -> Parcels:
        return supplied_parcels(self.work, self.city.frame, self.design.supplied)

    @cached_property
    def setting(self) -> Setting:
        design = self.design
        access = self.settings.access or AccessSettings.model_construct()
        surveyed = [city.area.ground for city in self.mapped.values()]
        terrain = next(
            (each for each in (design.terrain, self.settings.services.terrain, *surveyed) if each is not None), None
        )
        streets = access.streets if design.streets is None else design.streets
        return open_setting(
            self.work, self.city, self.parcels, streets, access.osm, design.buildings, design.exclusions, terrain
        )

    @cached_property
    def designer(self) -> Designer:
        rules = self.design.only("form", "water_share", "rates", "upkeep", "unit_costs")
        return brief_designer(self.work, self.setting, rules, self.settings.seed)

    @cached_property
    def candidates(self) -> Sites:
        offer = self.design.only("objective", "sites", "parcels", "eligible", "kinds", "min_area_ha")
        return candidate_sites(self.work, self.setting, self.parcels, offer)

    @cached_property
    def designs(self) -> Designs:
        """The solver's plans, if there is a budget, and those that the user drew."""
        design = self.design
        designer = self.designer
        drawn = {
            name: lay_out_drawn(self.work, designer, name, source, design.only("kinds"))
            for name, source in design.drawn_by_name.items()
        }
        if design.budget is None:
            return Designs(None, Proposal({}), drawn)
        brief = Brief(design.objective, design.budget, design.alternatives, design.seconds, self.settings.seed)
        sites = self.candidates
        if design.locked is not None:
            locked = drawn_sites(design.locked, design, self.city)
            if len(barred := np.unique(entering(locked.shapes, self.setting.exclusions)[0])):
                notify(
                    "design",
                    "Locked sites enter an exclusion, and are built all the same ({count}).",
                    count=len(barred),
                )
            sites = sites.after(locked)
            brief = replace(brief, locked=len(locked))
        # Only a search for a better index depends on the weights.
        proposal = propose_plans(
            self.work, designer, sites, brief, self.standing if INDEX in brief.objectives else None
        )
        for name, own in drawn.items():
            if own.sites.costs.sum() > brief.budget * (1 + 1e-9):
                notify("design", "The drawn plan {name} is over the budget.", name=name)
        return Designs(brief, proposal, drawn)

    @cached_property
    def plans(self) -> Plans:
        return self.scored_plans(is_brief=False)

    def scored_plans(self, is_brief: bool) -> Plans:
        graded = self.graded if self.standing else None
        return score_plans(self.work, self.city, self.designs, graded, self.design, is_brief)

    @cached_property
    def atlas_of_plans(self) -> Atlas:
        areas = [city.area for city in self.mapped.values()]
        atlas = empty_atlas(areas[0]) if areas else atlas_of_shapes(self.city)
        return with_plans(atlas, self.city, self.designs.plans)

    def plan_files(self) -> Path:
        from bluegreen.study.stages.handoff import write_plans  # which brings Matplotlib

        settings = self.settings
        images = [city.area.rasters[max(city.area.rasters)] for city in self.mapped.values() if city.area.is_imagery]
        return write_plans(
            self.work,
            self.setting,
            self.designs,
            self.plans,
            self.atlas_of_plans,
            next(iter(images), None),
            self.design.buildings,
            (settings.title, settings.language, settings.synthetic),
            can_export(),
        )
