"""What a design may aim at, built for one city and one set of sites."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
import shapely
from scipy import sparse

from bluegreen import progress
from bluegreen.accessibility.residents import Residents
from bluegreen.accessibility.routes import Straight
from bluegreen.design.additions import Additions
from bluegreen.design.coverage import Coverage
from bluegreen.design.equity import Equity
from bluegreen.design.estimates import GroupMetric, IndexEstimate, Scaled, Standing, Sum
from bluegreen.design.growth import Growth
from bluegreen.design.kinds import Surface
from bluegreen.design.layout.concept import Layout
from bluegreen.design.linking import Linking
from bluegreen.design.outcomes import with_sites
from bluegreen.design.painting import drawn_in, surface_cells, with_classes_for
from bluegreen.design.search import NOTHING, Constraints, Objective, fill
from bluegreen.design.sites import Sites, entering
from bluegreen.design.supplying import Supplying
from bluegreen.errors import InputError
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.measures.catalogue import INDEX, measure_named, objective_named
from bluegreen.measures.city import City
from bluegreen.measures.grains import NEAR_M
from bluegreen.measures.measure import AddsUp, ByCell, Grows, Links, Measure, Nears, Reach, Shortlist, Supplies

_INDEX_KINDS = ("woodland", "pond")
_SHORTLIST = 60  # sites


def kinds_for(objective: str) -> tuple[str, ...]:
    """The kinds of site that are offered by default."""
    measure = objective_named(objective)
    return measure.kinds if measure else _INDEX_KINDS


class Mix:
    """Each objective counts by its share of what a greedy plan for it alone would gain."""

    def __init__(self, parts: list[tuple[Objective, float]], constraints: Constraints) -> None:
        self._parts = []
        for objective, weight in parts:
            start = objective.scores(NOTHING, NOTHING)[0]
            self._parts.append((objective, start, weight / (fill(objective, constraints)[1] - start or np.inf)))

    def scores(self, plan: np.ndarray, candidates: np.ndarray) -> tuple[float, np.ndarray]:
        total = sum(
            weight * (np.r_[objective.scores(plan, candidates)] - start) for objective, start, weight in self._parts
        )
        return float(np.asarray(total)[0]), np.asarray(total)[1:]


class Aims:
    """Each measure's declared gain, as an objective. The index needs the city's `standing` too."""

    def __init__(
        self,
        city: City,
        sites: Sites,
        standing: Standing | None = None,
        budget: float = np.inf,
        layouts: Sequence[Layout] = (),
    ) -> None:
        self._city = with_classes_for(sites, city)
        self._sites = sites
        self._standing = standing
        self._budget = budget
        self._layouts = layouts
        self._additions = Additions(self._city, sites)
        self._singles: dict[str, Objective] = {}

    def mixed(self, weights: Mapping[str, float], constraints: Constraints) -> Objective:
        parts = [(self.single(name), weight) for name, weight in weights.items()]
        return parts[0][0] if len(parts) == 1 else Mix(parts, constraints)

    def single(self, name: str) -> Objective:
        if name not in self._singles:
            self._singles[name] = self._single(name)
        return self._singles[name]

    def _single(self, name: str) -> Objective:
        measure = objective_named(name)
        if measure is None:
            return self._index()
        self._city.require(measure, f"The objective '{name}'")
        aims = self
        if measure.subgroup:
            city = self._city.of_subgroup(measure.subgroup)
            aims = Aims(city, self._sites, None, self._budget, self._layouts)
        objective = aims._of_measure(measure)
        return objective if measure.direction == "more" else Scaled(objective, -1)

    def _of_measure(self, measure: Measure) -> Objective:
        match measure.gain:
            case Reach() as reach:
                return self._coverage(reach)
            case Nears(group):
                return self._nearness(group)
            case Links(group, "hectares"):
                return self._linking(group)
            case Links(group, "percent"):
                return Scaled(self._linking(group), 100 / self._city.mapped_ha(self._city.place))
            case Grows(group, metric):
                return GroupMetric(self._growth(group), metric)
            case AddsUp(of_sites):
                return Sum(of_sites(self._city, self._sites.shapes, self._sites.kinds))
            case ByCell(of_cells):
                return Sum(self._by_cell(of_cells))
            case Supplies():
                return self._supplying()
            case Shortlist(promise):
                plane = promise(self._city)
                worth = np.array([plane[own.rows, own.columns] @ own.shares for own in self._additions.under])
                worth *= (self._sites.costs <= self._budget) / np.maximum(self._sites.costs, 1e-12) ** 0.5
                return Sum(self._each_alone(measure, np.argsort(-worth, kind="stable")[:_SHORTLIST]))
        return Sum(self._each_alone(measure, np.arange(len(self._sites))))

    def _by_cell(self, of_cells: Callable[[City, np.ndarray, np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Each cell counts by the share of it that each surface takes."""
        cover = self._city.mapped
        gains = np.zeros(len(self._sites))
        for surface, (sites, rows, columns, shares) in self._surfaces.items():
            each = of_cells(self._city, rows, columns, drawn_in(cover, surface, cover.values[rows, columns]))
            gains += np.bincount(sites, each * shares, len(gains))
        return gains

    @cached_property
    def _surfaces(self) -> dict[Surface, list[np.ndarray]]:
        return surface_cells(self._sites.kinds, self._additions.under, self._layouts, self._city.mapped)

    def _supplying(self) -> Supplying:
        catchment = self._city.peopled
        if "green" not in catchment.layers:
            return Supplying(
                catchment.supply, self._city.frame.on_grid(self._additions.on_map(self._city.mapped, "green")[0])
            )
        shapes = self._additions.beside(catchment.layers["green"], "green")
        counted = catchment.spaces("green")
        for site, space in zip(*entering(shapes, counted), strict=True):
            shapes[site] = shapely.difference(shapes[site], counted[space])
        return Supplying(catchment.supply, shapes)

    def _index(self) -> IndexEstimate:
        """A measure with no fast gain is held during the search."""
        if self._standing is None or self._city.cover is None:
            raise InputError(
                f"The objective '{INDEX}' needs a graded map of the latest year. Add one, or choose another."
            )
        metrics = {}
        others = {}
        for column, name in self._standing.measure_names.items():
            measure = measure_named(name)
            if isinstance(measure.gain, Grows):
                metrics[column] = measure.gain
            elif measure.gain is not None:
                others[column] = self._of_measure(measure)
        growths = {group: self._growth(group) for group in {gain.group for gain in metrics.values()}}
        return IndexEstimate(self._standing, growths, metrics, others)

    def _each_alone(self, measure: Measure, tried: np.ndarray) -> np.ndarray:
        city = self._city
        today = np.nan_to_num(measure.value(city, city.place))
        gains = np.zeros(len(self._sites))
        with progress.step("Trying each site", len(tried)) as advance:
            for site in tried:
                changed = with_sites(city, self._sites.only([site]))
                gains[site] = np.nan_to_num(measure.value(changed, city.place)) - today
                advance()
        return gains

    def _linking(self, group: str) -> Linking:
        city = self._city
        patches = city.inside.spaces(group, city.min_area_ha)
        shapes, added_m2 = self._additions.on_map(city.inside, group)
        return Linking(patches, shapely.area(patches) / M2_PER_HA, shapes, added_m2 / M2_PER_HA, city.link_m)

    def _growth(self, group: str) -> Growth:
        cover = self._city.mapped
        return Growth(
            cover.mask(group), self._city.inside.valid, cover.sizes.area_m2, self._additions.added(cover, group)
        )

    def _coverage(self, reach: Reach) -> Coverage | Equity:
        catchment = self._city.peopled
        if reach.group in catchment.layers:
            shapes = self._additions.beside(catchment.layers[reach.group], reach.group)
        else:
            shapes, _ = self._additions.on_map(self._city.mapped, reach.group)
        served = self._city.served(reach.group)
        left_out = np.flatnonzero(~served)
        people = catchment.residents.people
        if isinstance(catchment.routes, Straight):
            wanting = Residents(catchment.residents.xy[left_out], people[left_out])
            covers = sparse.csr_array(Straight(wanting, catchment.frame).within(shapes, catchment.distance_m))
        else:
            covers = sparse.csr_array(catchment.routes.within(shapes, catchment.distance_m))[left_out]
        if reach.counted == "residents":
            return Coverage(covers, people[left_out])
        if reach.counted == "percent":
            return Coverage(covers, 100 * people[left_out] / people.sum())
        _, *districts = catchment.members.values()
        points = [100 * people[own] / people[own].sum() for own in districts]
        starts = np.cumsum([0, *map(len, districts)])
        matrix = sparse.csr_array(
            (np.concatenate(points), np.concatenate(districts), starts), (len(districts), len(people))
        )
        return Equity(
            covers, matrix[:, left_out], matrix @ served, self._sites.costs <= self._budget, list(catchment.members)[1:]
        )

    def _nearness(self, group: str) -> Coverage:
        city = self._city
        near = city.surroundings
        homes = near.homes(city.place)
        wanting = homes.weights * (1 - near.nearby_space(group)[homes.positions]) / homes.weights.sum()
        rows, columns = (each[wanting > 0] for each in homes.positions)
        xy = city.frame.xy_in_metres(np.column_stack(near.grains.grid.coordinates(columns + 0.5, rows + 0.5)))
        shapes, _ = self._additions.on_map(city.mapped, group)
        covers = Straight(Residents(xy, wanting[wanting > 0]), city.frame).within(shapes, NEAR_M)
        return Coverage(sparse.csr_array(covers), 100 * wanting[wanting > 0].astype(float))
