"""From sites to a plan: each one laid out, priced, and set against what is there now."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import shapely

from bluegreen import progress
from bluegreen.design.cells import cells_under
from bluegreen.design.costs import Item, Tariff
from bluegreen.design.kinds import KINDS
from bluegreen.design.layout.concept import Layout, Style, lay_out
from bluegreen.design.painting import classes_kept, surface_classes
from bluegreen.design.setting import Setting
from bluegreen.design.sites import NO_SITES, Sites, entering
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.measures.city import City

_ROUNDING_CELLS = 2  # that a pond may take on the map beyond its own area
_MANY_SITES = 200
_AT_ONCE = 32  # sites whose cells are held, since overlapping candidates have many times the map's
_GROUND = ["site", "class", "role", "area_ha", "is_kept"]


@dataclass(frozen=True)
class Plan:
    """Its sites are numbered from 1, in the order of building."""

    sites: Sites
    layouts: list[Layout]
    bill: pd.DataFrame  # by site and item
    ground: pd.DataFrame  # by site: each class that lies there today, and whether it is kept
    buildings: np.ndarray  # how many footprints each site reaches into


NO_PLAN = Plan(NO_SITES, [], pd.DataFrame(columns=["site", *Item._fields]), pd.DataFrame(columns=_GROUND), np.empty(0))


@dataclass(frozen=True)
class Designer:
    setting: Setting
    style: Style
    tariff: Tariff
    water_share: float  # of a park
    _layouts: dict[tuple[str, bytes], Layout] = field(default_factory=dict, init=False)

    def estimated(self, sites: Sites) -> Sites:
        """With a cost for each that has no price."""
        costs = sites.costs.copy()
        is_priced = sites.is_priced | np.isin(sites.kinds, list(self.tariff.unit_costs))
        for kind in dict.fromkeys(sites.kinds[~sites.is_priced]):
            own = (sites.kinds == kind) & ~sites.is_priced
            shapes = sites.shapes[own]
            looked_at = shapes[: 0 if kind in self.tariff.unit_costs else None]
            ground = ground_under(self.setting.city, looked_at, kind)
            kept_m2, sealed_m2 = (_by_site(ground, column, len(shapes)) for column in ("is_kept", "sealed"))
            costs[own] = self.tariff.estimates(kind, shapely.area(shapes), kept_m2, sealed_m2).round(2)
        return replace(sites, costs=costs, is_priced=is_priced)

    def plan(self, sites: Sites) -> Plan:
        """Those that have no price of the user's cost what their quantities do."""
        if not len(sites):
            return replace(NO_PLAN, sites=sites)
        layouts = []
        # Threads would only take turns: a layout is hundreds of short calls.
        with progress.step("Laying out the sites" if len(sites) > _MANY_SITES else None, len(sites)) as advance:
            for kind, shape in zip(sites.kinds, sites.shapes, strict=True):
                layouts.append(self._layout(kind, shape))
                advance()
        grounds = []
        for kind in dict.fromkeys(sites.kinds):
            own = np.flatnonzero(sites.kinds == kind)
            found = ground_under(self.setting.city, sites.shapes[own], kind)
            is_kept = found["is_kept"] | (kind == "street_trees")  # they only shade it
            grounds.append(found.assign(site=own[found["site"]], is_kept=is_kept))
        ground = pd.concat(grounds).sort_values(["site", "area_ha"], ascending=[True, False], ignore_index=True)
        sealed_m2 = _by_site(ground, "sealed", len(sites))
        rows = [
            (site + 1, *item)
            for site, layout in enumerate(layouts)
            for item in self.tariff.bill(layout, sites.kinds[site], sealed_m2[site])
        ]
        bill = pd.DataFrame(rows, columns=NO_PLAN.bill.columns)
        totals = np.bincount(bill["site"].astype(int) - 1, bill["cost"].astype(float), len(sites)).round(2)
        buildings = np.bincount(entering(sites.shapes, self.setting.buildings)[0], minlength=len(sites))
        priced = replace(sites, costs=np.where(sites.is_priced, sites.costs, totals))
        return Plan(priced, layouts, bill, ground.assign(site=ground["site"] + 1)[_GROUND], buildings)

    def _layout(self, kind: str, shape: shapely.Geometry) -> Layout:
        key = kind, shape.wkb
        if key not in self._layouts:
            survey = self.setting.survey(shape)
            self._layouts[key] = lay_out(shape, kind, survey, self.style, self._water_m2(shape.area))
        return self._layouts[key]

    def _water_m2(self, area_m2: float) -> float:
        """Where mapped green stands in for parks, a pond must leave enough of it to count."""
        city = self.setting.city
        wanted_m2 = self.water_share * area_m2
        if city.cover is None:
            return wanted_m2
        if "water" not in surface_classes(city.cover):
            return 0
        if city.catchment is None or "green" in city.catchment.layers:
            return wanted_m2
        least_m2 = city.min_area_ha * M2_PER_HA
        return min(wanted_m2, 0.97 * area_m2 - least_m2 - _ROUNDING_CELLS * city.cover.sizes.typical_m**2)


def ground_under(city: City, shapes: np.ndarray, kind: str) -> pd.DataFrame:
    """A row for each class under each shape. `site` counts from 0, and `sealed` is the class's share."""
    cover = city.cover
    if cover is None or not len(shapes):
        return pd.DataFrame(columns=[*_GROUND, "sealed"]).astype({"site": int, "area_ha": float, "is_kept": bool})
    rows = []
    for first in range(0, len(shapes), _AT_ONCE):
        for site, own in enumerate(cells_under(shapes[first : first + _AT_ONCE], cover), first):
            codes, positions = np.unique(cover.values[own.rows, own.columns], return_inverse=True)
            areas_ha = np.bincount(positions, own.shares * cover.sizes.area_m2[own.rows]) / M2_PER_HA
            rows += [(site, code, area_ha) for code, area_ha in zip(codes.tolist(), areas_ha, strict=True)]
    ground = pd.DataFrame(rows, columns=["site", "code", "area_ha"]).astype(
        {"site": int, "code": int, "area_ha": float}
    )
    kept = classes_kept(cover, "water" if KINDS[kind].surface == "water" else "rain garden")
    known = city.land.coefficients[["class", "role", "sealed"]].reindex(ground["code"]).reset_index(drop=True)
    return ground.join(known).assign(is_kept=ground["code"].isin(kept))


def _by_site(ground: pd.DataFrame, share: str, count: int) -> np.ndarray:
    """Square metres."""
    return M2_PER_HA * np.bincount(ground["site"], ground["area_ha"] * ground[share].astype(float), count)
