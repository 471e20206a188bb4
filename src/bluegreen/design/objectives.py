"""What a design may aim at, built for one city and one set of sites."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from rasterio.windows import Window
from scipy import sparse

from bluegreen import progress
from bluegreen.accessibility.residents import Residents
from bluegreen.accessibility.routes import Straight
from bluegreen.accessibility.spaces import PATH_M, Cover, is_large
from bluegreen.design.cells import Cells, Under, cells_under
from bluegreen.design.coverage import Coverage
from bluegreen.design.equity import Equity
from bluegreen.design.estimates import GroupMetric, IndexEstimate, Scaled, Standing, Sum
from bluegreen.design.growth import Growth
from bluegreen.design.kinds import KINDS, Surface
from bluegreen.design.layout.concept import Layout
from bluegreen.design.linking import Linking
from bluegreen.design.outcomes import with_sites
from bluegreen.design.painting import changed_cells, classes_kept, surface_cells, surface_classes, with_rain_gardens
from bluegreen.design.search import NOTHING, Constraints, Objective, fill
from bluegreen.design.sites import Sites, entering
from bluegreen.design.supplying import Supplying
from bluegreen.errors import InputError
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.patches import merged
from bluegreen.geo.tracing import trace_regions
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
        self._city = with_rain_gardens(city, sites)
        self._sites = sites
        self._standing = standing
        self._budget = budget
        self._layouts = layouts
        self._classes = surface_classes(self._city.cover) if self._city.cover else {}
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
                worth = np.array([plane[own.rows, own.columns] @ own.shares for own in self._under])
                worth *= (self._sites.costs <= self._budget) / np.maximum(self._sites.costs, 1e-12) ** 0.5
                return Sum(self._each_alone(measure, np.argsort(-worth, kind="stable")[:_SHORTLIST]))
        return Sum(self._each_alone(measure, np.arange(len(self._sites))))

    def _by_cell(self, of_cells: Callable[[City, np.ndarray, np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Each cell counts by the share of it that each surface takes."""
        cover = self._city.mapped
        gains = np.zeros(len(self._sites))
        for surface, (sites, rows, columns, shares) in self._surfaces.items():
            changes = ~np.isin(cover.values[rows, columns], classes_kept(cover, surface))
            each = of_cells(self._city, rows, columns, np.full(len(rows), self._classes[surface]))
            gains += np.bincount(sites, each * shares * changes, len(gains))
        return gains

    @cached_property
    def _surfaces(self) -> dict[Surface, list[np.ndarray]]:
        return surface_cells(self._sites.kinds, self._under, self._layouts, self._city.mapped)

    def _supplying(self) -> Supplying:
        catchment = self._city.peopled
        if "green" not in catchment.layers:
            return Supplying(catchment.supply, self._city.frame.on_grid(self._on_map(self._city.mapped, "green")[0]))
        shapes = self._beside(catchment.layers["green"], "green")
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
        shapes, added_m2 = self._on_map(city.inside, group)
        return Linking(patches, shapely.area(patches) / M2_PER_HA, shapes, added_m2 / M2_PER_HA, city.link_m)

    def _growth(self, group: str) -> Growth:
        cover = self._city.mapped
        return Growth(cover.mask(group), self._city.inside.valid, cover.sizes.area_m2, self._added(cover, group))

    def _coverage(self, reach: Reach) -> Coverage | Equity:
        catchment = self._city.peopled
        if reach.group in catchment.layers:
            shapes = self._beside(catchment.layers[reach.group], reach.group)
        else:
            shapes, _ = self._on_map(self._city.mapped, reach.group)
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
        shapes, _ = self._on_map(city.mapped, group)
        covers = Straight(Residents(xy, wanting[wanting > 0]), city.frame).within(shapes, NEAR_M)
        return Coverage(sparse.csr_array(covers), 100 * wanting[wanting > 0].astype(float))

    def _beside(self, spaces: np.ndarray, group: str) -> np.ndarray:
        """Each site with the small spaces that it would join, or nothing if together they are still too small."""
        sites = self._sites.shapes
        least_ha = self._city.min_area_ha
        is_of_group = self._sites.of_group(group)
        site, space = shapely.STRtree(spaces).query(sites, "dwithin", PATH_M)
        is_enough = is_large(shapely.area(spaces), least_ha)[space]
        joined = sites.copy()
        joins = ~is_enough & is_of_group[site]
        for own, small in pd.Series(space[joins]).groupby(site[joins]):
            joined[own] = shapely.union_all([sites[own], *spaces[small]])
        counts = is_large(shapely.area(joined), least_ha)
        counts[site[is_enough]] = True
        # A parcel may lie either side of a street, and then each side must be large enough.
        large = shapely.STRtree(spaces[is_large(shapely.area(spaces), least_ha)])
        for own in np.flatnonzero(counts & is_of_group & (shapely.get_num_geometries(joined) > 1)):
            pieces = merged(joined[[own]], PATH_M)
            is_kept = is_large(shapely.area(pieces), least_ha)
            is_kept[large.query(pieces, "dwithin", PATH_M)[0]] = True
            joined[own] = shapely.multipolygons(shapely.get_parts(pieces[is_kept])) or shapely.Polygon()
        return np.where(counts & is_of_group, joined, shapely.Polygon())

    def _on_map(self, cover: Cover, group: str) -> tuple[np.ndarray, np.ndarray]:
        """The same for mapped patches, with the area that each site adds to the spaces that count."""
        patches = cover.patches(group)
        least = self._city.min_area_ha
        is_small = (patches.area_m2 > 0) & ~is_large(patches.area_m2, least)
        added = self._added(cover, group)
        is_new = (patches.labels == 0) & cover.valid
        added = [(rows[is_new[rows, columns]], columns[is_new[rows, columns]]) for rows, columns in added]
        touched = [np.unique(_around(patches.labels, cells)) for cells in added]
        wanted = np.isin(np.arange(len(is_small)), np.concatenate([NOTHING, *touched])) & is_small
        small = dict(zip(np.flatnonzero(wanted), cover.shapes(group, wanted), strict=True))
        shapes = np.full(len(added), shapely.Polygon())
        added_m2 = np.zeros(len(added))
        for site, (cells, labels) in enumerate(zip(added, touched, strict=True)):
            own_m2 = cover.sizes.area_m2[cells[0]].sum()
            if own_m2 and is_large(own_m2 + patches.area_m2[labels].sum(), least):
                parts = [_outline(cover, cells), *(small[label] for label in labels[is_small[labels]])]
                shapes[site] = shapely.multipolygons(shapely.get_parts(parts))
                added_m2[site] = own_m2 + patches.area_m2[labels] @ is_small[labels]
        return shapes, added_m2

    def _added(self, cover: Cover, group: str) -> list[Cells]:
        joins = (self._classes[KINDS[kind].surface] in cover.groups[group] for kind in self._sites.kinds)
        return [cells if is_in else (NOTHING, NOTHING) for cells, is_in in zip(self._cells, joins, strict=True)]

    @cached_property
    def _cells(self) -> list[Cells]:
        return changed_cells(self._under, self._sites.kinds, self._city.mapped)

    @cached_property
    def _under(self) -> list[Under]:
        return cells_under(self._sites.shapes, self._city.mapped)


def _around(labels: np.ndarray, cells: Cells) -> np.ndarray:
    steps = np.array([-1, 0, 1])
    return labels[
        (cells[0][:, None, None] + steps[:, None]).clip(0, len(labels) - 1),
        (cells[1][:, None, None] + steps).clip(0, labels.shape[1] - 1),
    ]


def _outline(cover: Cover, cells: Cells) -> shapely.Geometry:
    rows, columns = cells
    numbers = np.zeros((np.ptp(rows) + 1, np.ptp(columns) + 1), np.int32)
    numbers[rows - rows.min(), columns - columns.min()] = 1
    return cover.frame.in_metres(
        trace_regions(numbers, cover.grid.crop(Window(columns.min(), rows.min(), *numbers.shape[::-1])))[0]
    )
