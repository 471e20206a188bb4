"""What a design may aim at, built for one city and one set of sites."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import shapely
from rasterio.windows import Window
from scipy import sparse

from bluegreen.accessibility.catchment import Catchment
from bluegreen.accessibility.spaces import PATH_M, Cover, is_large
from bluegreen.design.city import City
from bluegreen.design.coverage import Coverage, Equity
from bluegreen.design.growth import Grading, Growth
from bluegreen.design.linking import Linking
from bluegreen.design.search import NOTHING, Constraints, Objective, fill
from bluegreen.design.sites import Cells, Sites, changed_cells
from bluegreen.errors import InputError
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.tracing import trace_regions

# With the kinds of site that each is offered by default.
OBJECTIVES = {
    "access": ("park",),
    "water": ("pond",),
    "equity": ("park",),
    "connectivity": ("woodland",),
    "lqci": ("woodland", "pond"),
}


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
    def __init__(self, city: City, sites: Sites) -> None:
        self._city = city
        self._sites = sites

    def mixed(self, weights: Mapping[str, float], constraints: Constraints) -> Objective:
        parts = [(self.single(name), weight) for name, weight in weights.items()]
        return parts[0][0] if len(parts) == 1 else Mix(parts, constraints)

    def single(self, name: str) -> Objective:
        city = self._city
        if name in ("access", "water", "equity"):
            group = "blue" if name == "water" else "green"
            if city.catchment is None or group not in city.catchment.groups:
                raise InputError(
                    f"The objective '{name}' needs residents and {group} space. Add a population under [access]."
                )
            return self._coverage(city.catchment, group, name == "equity")
        if city.cover is None or city.examiner is None:
            raise InputError(
                f"The objective '{name}' needs a graded map of the latest year. Add one, or choose another."
            )
        if name == "connectivity":
            patches = city.cover.spaces("green", city.min_area_ha)
            shapes, added_m2 = self._on_map(city.cover, "green")
            return Linking(patches, shapely.area(patches) / M2_PER_HA, shapes, added_m2 / M2_PER_HA, city.link_m)
        area = city.cover.valid.copy()
        if city.boundary is not None:
            area[:] = False
            area[city.cover.under(city.boundary)] = True
        groups = [group for group in ("blue", "green", "canopy") if city.cover.groups.get(group)]
        growths = {
            group: Growth(city.cover.mask(group), area, city.cover.sizes.area_m2, self._added(city.cover, group))
            for group in groups
        }
        return Grading(growths, city.examiner.lqci)

    def _coverage(self, catchment: Catchment, group: str, by_district: bool) -> Coverage | Equity:
        shapes = (
            self._beside(catchment.layers[group], group)
            if group in catchment.layers or not catchment.cover
            else self._on_map(catchment.cover, group)[0]
        )
        served = catchment.served(catchment.spaces(group))
        people = catchment.residents.people
        covers = sparse.csr_array(catchment.routes.within(shapes, catchment.distance_m))[np.flatnonzero(~served)]
        if not by_district:
            return Coverage(covers, people[~served])
        if not (districts := list(catchment.members.values())[1:]):
            raise InputError("The objective 'equity' needs districts with residents. Name them in the study file.")
        points = [100 * people[own] / people[own].sum() for own in districts]
        starts = np.cumsum([0, *map(len, districts)])
        matrix = sparse.csr_array(
            (np.concatenate(points), np.concatenate(districts), starts), (len(districts), len(people))
        )
        return Equity(covers, matrix[:, np.flatnonzero(~served)], matrix @ served)

    def _beside(self, spaces: np.ndarray, group: str) -> np.ndarray:
        """Each site with the small spaces that it would join, or nothing if together they are still too small."""
        shapes = np.full(len(self._sites), shapely.Polygon())
        tree = shapely.STRtree(spaces)
        for site in np.flatnonzero(self._sites.of_group(group)):
            touched = spaces[tree.query(self._sites.shapes[site], "dwithin", PATH_M)]
            is_enough = is_large(shapely.area(touched), self._city.min_area_ha)
            joined = shapely.union_all([self._sites.shapes[site], *touched[~is_enough]])
            if is_enough.any() or is_large(np.array(joined.area), self._city.min_area_ha):
                shapes[site] = joined
        return shapes

    def _on_map(self, cover: Cover, group: str) -> tuple[np.ndarray, np.ndarray]:
        """The same for mapped patches, with the area that each site adds to the spaces that count."""
        patches = cover.patches(group)
        least = self._city.min_area_ha
        is_small = (patches.area_m2 > 0) & ~is_large(patches.area_m2, least)
        added = self._added(cover, group)
        mask = patches.labels > 0
        added = [(rows[~mask[rows, columns]], columns[~mask[rows, columns]]) for rows, columns in added]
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
        joins = (self._city.classes[kind] in cover.groups[group] for kind in self._sites.kinds)
        return [cells if is_in else (NOTHING, NOTHING) for cells, is_in in zip(self._cells, joins, strict=True)]

    @cached_property
    def _cells(self) -> list[Cells]:
        return changed_cells(self._sites, self._city.cover) if self._city.cover else []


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
