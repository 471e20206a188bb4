"""Which stage feeds which, for the city as it is. Each property gives a stage its inputs, and runs when asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

from bluegreen.accessibility.catchment import Catchment
from bluegreen.accessibility.spaces import least_space_ha
from bluegreen.errors import InputError
from bluegreen.history.verdicts import DOUBTFUL, TRUSTED, years_with
from bluegreen.measures.catalogue import INDEX, measure_named
from bluegreen.measures.city import City, Values
from bluegreen.quality.baseline import FIRST_DEFAULTS, StoredBaseline
from bluegreen.quality.indicators import pattern_indicators
from bluegreen.results.access import Access
from bluegreen.results.grades import Grades
from bluegreen.results.land import Maps, Metrics
from bluegreen.results.models import Models, Outlook
from bluegreen.results.services import Services
from bluegreen.services.conditions import Conditions
from bluegreen.services.observed import Observed
from bluegreen.study.cities import each_city
from bluegreen.study.settings import AccessSettings, CitySettings, DesignSettings, StudySettings
from bluegreen.study.stage import Workspace
from bluegreen.study.stages.areas import Naming, StudyArea, open_area
from bluegreen.study.stages.city import (
    Ground,
    Spacing,
    assess_reach,
    ground_of_maps,
    ground_of_shapes,
    latest_city,
    measure_shapes,
    measure_years,
    place_residents,
)
from bluegreen.study.stages.images import make_images
from bluegreen.study.stages.index import Graded, explain_grades, grade_study
from bluegreen.study.stages.maps import kept_aside, make_maps
from bluegreen.study.stages.metrics import MeasuredMaps, map_error, measure_maps
from bluegreen.study.stages.models import fit_heat, fit_models, look_ahead
from bluegreen.study.stages.scoring import (
    Context,
    Scoring,
    Yearbook,
    check_model_columns,
    prepare_scoring,
    read_yearbook,
)
from bluegreen.study.stages.services import (
    Assessed,
    assess_services,
    calibrated,
    observe_heat,
    open_conditions,
)
from bluegreen.study.unused import require_used_keys


@dataclass(frozen=True)
class Mapped:
    area: StudyArea
    maps: Maps


@dataclass(frozen=True)
class CityGraph:
    """For one question. The stages remember their results beyond it."""

    work: Workspace
    settings: StudySettings
    baseline: StoredBaseline

    # Maps

    @cached_property
    def areas(self) -> dict[str, StudyArea]:
        """With blanks for the images that have yet to be made."""
        require_used_keys(self.settings)
        return each_city(self.work.serial, partial(_open, self.settings), self.settings.mapped_cities)

    @cached_property
    def mapped(self) -> dict[str, Mapped]:
        return each_city(self.work, partial(_map, self.settings), self.areas)

    def lasting_maps(self, place: str) -> Maps:
        """One city's, in files that no later run will clear away."""
        area = _open(self.settings, self.work, place, self.settings.mapped_cities[place])
        return kept_aside(_map(self.settings, self.work, place, area).maps)

    @cached_property
    def measured(self) -> dict[str, MeasuredMaps]:
        return each_city(self.work, partial(_measure, self.scoring.metrics), self.mapped)

    @cached_property
    def metrics(self) -> Metrics:
        return Metrics.of_cities([city.metrics for city in self.measured.values()])

    @cached_property
    def doubtful(self) -> list[tuple[str, int]]:
        """The places and years whose maps support no trend. A district shares its city's verdict."""
        return [
            (zone, year)
            for place, city in self.measured.items()
            for year in years_with(DOUBTFUL, city.metrics.verdicts)
            for zone in self.mapped[place].area.zones
        ]

    # The index

    @cached_property
    def yearbook(self) -> Yearbook:
        return read_yearbook(self.work, self.settings.tables, self.settings.main_place, list(self.areas.values()))

    @cached_property
    def context(self) -> Context:
        settings = self.settings
        stored = self.baseline.baseline
        access = settings.access
        layers = {"green": access.parks, "blue": access.water} if access else {}
        return Context(
            layers=[group for group, layer in layers.items() if layer is not None],
            named=[*chain(*settings.model.what_if.values(), settings.model.limits or ())],
            reached=[] if self.areas or settings.tables or self.catchment is None else self.catchment.groups,
            has_first_baseline=stored is not None and stored.defaults == FIRST_DEFAULTS,
        )

    @cached_property
    def scoring(self) -> Scoring:
        return prepare_scoring(self.work, self.settings.index, self.yearbook, list(self.areas.values()), self.context)

    def values(self, names: Sequence[str]) -> list[Values]:
        """Of some measures, for each city by place and year."""
        needs_residents = any(measure_named(name).is_of_residents for name in names)
        needs_conditions = any(measure_named(name).is_of_services for name in names)
        catchment = self.catchment if needs_residents else None
        values = []
        if names and not self.areas:
            return [measure_shapes(self.work, self.city, names)]
        for place, measured in self.measured.items():
            city = self.mapped[place]
            table = measured.metrics.table
            doubtful = years_with(DOUBTFUL, measured.metrics.verdicts)
            conditions = self.conditions[place] if needs_conditions else None
            values.append(
                measure_years(
                    self.work, city.area, city.maps, table, catchment, self.spacing, conditions, names, doubtful
                )
            )
        return values

    @cached_property
    def graded(self) -> Graded:
        if not (self.areas or self.settings.tables or self.settings.access):
            raise InputError("The study has nothing to grade. Add [imagery.years], [landcover.years] or tables.")
        values = self.values(sorted(set(self.scoring.measure_names.values())))
        return grade_study(self.work, self.scoring, values, self.baseline)

    @cached_property
    def grades(self) -> Grades:
        errors = [
            map_error(self.mapped[place].area, self.mapped[place].maps, city.metrics)
            for place, city in self.measured.items()
        ]
        return explain_grades(self.work, self.graded, self.doubtful, errors, self.settings.seed)

    @cached_property
    def models(self) -> Models:
        check_model_columns(self.settings.model, self.yearbook, self.scoring.system)
        pattern = None
        if self.areas and len(self.graded.index.ungraded):
            pattern = Values.stacked(self.values([indicator.name for indicator in pattern_indicators()]))
        return fit_models(self.work, self.graded, pattern, self.settings.model, self.settings.seed)

    @cached_property
    def outlook(self) -> Outlook:
        return look_ahead(self.work, self.graded, self.doubtful, self.settings.model, self.settings.seed)

    # Access

    @cached_property
    def ground(self) -> Ground:
        settings = self.settings
        if settings.cities:
            raise InputError("Access and design are for one city, so give it a study of its own.")
        if city := next(iter(self.mapped.values()), None):
            return ground_of_maps(self.work, city.area, city.maps)
        if settings.access is None:
            raise InputError("A design needs maps, or residents and parks under [access]. Add either.")
        return ground_of_shapes(self.work, settings.main_place, settings.access, settings.boundary, settings.districts)

    @cached_property
    def catchment(self) -> Catchment | None:
        if (access := self.settings.access) is None:
            return None
        return place_residents(self.work, self.ground, access.model_copy(update={"standards": {}}))

    @cached_property
    def access(self) -> Access | None:
        if self.settings.access is None or self.catchment is None:
            return None
        metrics = self.metrics.table
        if self.doubtful:
            metrics = metrics[metrics["year"].isin(years_with(TRUSTED, self.metrics.verdicts))]
        return assess_reach(self.work, self.catchment, metrics, self.settings.access.standards)

    # Services

    @cached_property
    def uncalibrated(self) -> dict[str, Conditions]:
        settings = self.settings.services.model_copy(update={"thermal": None})
        return {
            place: open_conditions(self.work, city.area, city.maps, settings) for place, city in self.mapped.items()
        }

    @cached_property
    def observed(self) -> Observed | None:
        settings = self.settings
        if settings.services.thermal is None:
            return None
        ((place, city),) = self.mapped.items()
        parks = settings.access.parks if settings.access else None
        return observe_heat(self.work, city.area, self.uncalibrated[place], settings.services.thermal, parks)

    @cached_property
    def conditions(self) -> dict[str, Conditions]:
        if self.observed is None:
            return self.uncalibrated
        return {place: calibrated(self.work, own, self.observed.fit) for place, own in self.uncalibrated.items()}

    @cached_property
    def assessed(self) -> dict[str, Assessed]:
        return {
            place: assess_services(self.work, self.mapped[place].area, conditions, self.observed, self.catchment)
            for place, conditions in self.conditions.items()
        }

    @cached_property
    def services(self) -> Services | None:
        if not self.assessed:
            return None
        found = Services.of_cities([city.services for city in self.assessed.values()])
        if self.observed is None:
            return found
        return replace(found, model=fit_heat(self.work, found.squares, self.settings.model, self.settings.seed))

    # The latest year, as a design finds it

    @property
    def design(self) -> DesignSettings:
        design = self.settings.design or DesignSettings()
        if self.settings.access is None and "objective" not in design.model_fields_set:
            return design.model_copy(update={"objective": {INDEX: 1.0}})
        return design

    @property
    def spacing(self) -> Spacing:
        access = self.settings.access or AccessSettings.model_construct()
        least_ha = access.min_area_ha
        if self.settings.access is None and self.areas:
            least_ha = least_space_ha(least_ha, max(area.extent_ha for area in self.areas.values()))
        return Spacing(least_ha, self.design.link_m)

    @cached_property
    def city(self) -> City:
        conditions = next(iter(self.conditions.values()), None)
        return latest_city(self.work, self.ground, self.catchment, self.metrics.table, self.spacing, conditions)


def _open(settings: StudySettings, work: Workspace, place: str, city: CitySettings) -> StudyArea:
    return open_area(work, place, city, settings.classes, _naming(settings), {})


def _map(settings: StudySettings, work: Workspace, place: str, area: StudyArea) -> Mapped:
    if made := make_images(work, area.settings):
        area = open_area(work, place, area.settings, settings.classes, _naming(settings), made)
    return Mapped(area, make_maps(work, area, settings.seed))


def _measure(names: Sequence[str], work: Workspace, place: str, city: Mapped) -> MeasuredMaps:
    return measure_maps(work, city.area, city.maps, names)


def _naming(settings: StudySettings) -> Naming:
    return Naming(settings.language, qualifies_districts=len(settings.cities) > 1)
