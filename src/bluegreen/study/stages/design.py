"""The stages that propose plans, and lay out those that were drawn."""

from dataclasses import dataclass

import numpy as np
import shapely

from bluegreen.design.designer import Designer, Plan
from bluegreen.design.estimates import Standing
from bluegreen.design.planning import Brief, Proposal, propose
from bluegreen.design.sites import Sites, entering
from bluegreen.errors import listing
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.vector import VectorLike
from bluegreen.notes import notify
from bluegreen.results.plans import TODAY
from bluegreen.study.settings import DesignSettings
from bluegreen.study.stage import Workspace, live_stage, stage
from bluegreen.study.stages.index import Graded
from bluegreen.study.stages.scoring import SOURCE
from bluegreen.study.stages.sites import drawn_sites
from bluegreen.tables.reading import find_column


@dataclass(frozen=True)
class Designs:
    """Plans before they are scored."""

    brief: Brief | None
    proposal: Proposal
    drawn: dict[str, Plan]

    @property
    def plans(self) -> dict[str, Plan]:
        """The solver's, and then the user's."""
        plans = dict(self.proposal.plans)
        for name, plan in self.drawn.items():
            plans[f"{name} (drawn)" if name in (TODAY, *plans) else name] = plan
        return plans


@live_stage
def standing_of(work: Workspace, graded: Graded, place: str, year: int | None) -> Standing | None:
    """None if the whole area has no grade. `year` is that of the map which plans are drawn on."""
    latest = graded.latest
    if latest["place"].iloc[0] != place:
        return None
    if year is not None and latest["year"].iloc[0] != year:
        notify(
            "design",
            "{year} has no grade, so today's city and the plans are graded on its map with the tables of {graded}.",
            year=year,
            graded=int(latest["year"].iloc[0]),
        )
    index = graded.index
    row = latest.index[0]
    measured = graded.scoring.measure_names
    indicators = index.grader.system.indicators
    if fixed := [each.name for each in indicators if each.name not in measured and each.denominator not in measured]:
        notify("design", "A design cannot change {names}, so they are held fixed.", names=listing(fixed))
    values = graded.known.loc[index.values.index[row]]
    known = {name: float(values[find_column(name, values.index, SOURCE)]) for name in index.grader.system.columns}
    return Standing(index.grader, index.values.to_numpy()[row], index.scores_nothing[:, row], known, measured)


@stage
def propose_plans(
    work: Workspace, designer: Designer, sites: Sites, brief: Brief, standing: Standing | None
) -> Proposal:
    return propose(designer, designer.estimated(sites), brief, standing)


@live_stage
def lay_out_drawn(work: Workspace, designer: Designer, name: str, source: VectorLike, design: DesignSettings) -> Plan:
    sites = drawn_sites(source, design, designer.setting.city)
    plan = designer.plan(designer.estimated(sites))
    ground = plan.ground
    lost = ground[~ground["role"].isin(["bare", "crops", "plants"]) & ~ground["is_kept"]]
    areas_m2 = M2_PER_HA * lost.groupby("class")["area_ha"].sum()
    if len(areas_m2 := areas_m2[areas_m2 >= 1]):
        names = listing(f"{name} ({area:,.0f} m²)" for name, area in areas_m2.sort_values(ascending=False).items())
        notify("design", "The drawn plan {name} replaces {names}.", name=name, names=names)
    setting = designer.setting
    mapped_m2 = M2_PER_HA * np.bincount(ground["site"].astype(int) - 1, ground["area_ha"].astype(float), len(sites))
    if setting.city.cover and len(off := np.flatnonzero(mapped_m2 < 0.5 * shapely.area(sites.shapes))):
        notify(
            "design",
            "Sites of the drawn plan {name} lie mostly off the map: {names}.",
            name=name,
            names=listing(off + 1),
        )
    if len(barred := np.unique(entering(sites.shapes, setting.exclusions)[0])):
        notify(
            "design",
            "Sites of the drawn plan {name} enter an exclusion: {names}.",
            name=name,
            names=listing(barred + 1),
        )
    if plan.buildings.any():
        notify(
            "design",
            "The drawn plan {name} reaches into buildings ({count}).",
            name=name,
            count=int(plan.buildings.sum()),
        )
    return plan
