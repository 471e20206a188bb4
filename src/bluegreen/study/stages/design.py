"""The stages that propose plans, score them beside today's city, and write them out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import shapely

from bluegreen import progress
from bluegreen.design.estimates import Standing
from bluegreen.design.export import write_plan_dxf, write_scene
from bluegreen.design.outcomes import Outcome, outcome
from bluegreen.design.planning import Brief, Proposal, propose
from bluegreen.design.sites import KINDS, NO_SITES, Sites, built
from bluegreen.errors import listing
from bluegreen.files import file_safe
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.layer_file import write_vector
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.geo.vector import VectorLike
from bluegreen.geo.writing import write_class_map
from bluegreen.measures.catalogue import measure_named, measures, objective_named
from bluegreen.measures.city import City
from bluegreen.measures.measure import Measure
from bluegreen.notes import notify
from bluegreen.results.plans import TODAY, Plans
from bluegreen.study.settings import DesignSettings
from bluegreen.study.stage import Workspace, live_stage, stage
from bluegreen.study.stages.index import Graded, grade_plan
from bluegreen.study.stages.scoring import SOURCE
from bluegreen.tables.reading import find_column


@dataclass(frozen=True)
class Designs:
    """Plans before they are scored."""

    brief: Brief | None
    proposal: Proposal
    drawn: dict[str, Sites]

    @property
    def plans(self) -> dict[str, Sites]:
        """The solver's, and then the user's."""
        plans = dict(self.proposal.plans)
        for name, sites in self.drawn.items():
            plans[f"{name} (drawn)" if name in (TODAY, *plans) else name] = sites
        return plans


@live_stage
def standing_of(work: Workspace, graded: Graded, place: str, year: int) -> Standing | None:
    """None if the whole area has no grade. `year` is that of the map which plans are drawn on."""
    latest = graded.latest
    if latest["place"].iloc[0] != place:
        return None
    if latest["year"].iloc[0] != year:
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
def propose_plans(work: Workspace, city: City, sites: Sites, brief: Brief, standing: Standing | None) -> Proposal:
    return propose(city, sites, brief, standing)


@stage
def measure_plan(
    work: Workspace, city: City, sites: Sites, of_whole: Sequence[str], by_place: Sequence[str]
) -> Outcome:
    return outcome(city, sites, list(map(measure_named, of_whole)), list(map(measure_named, by_place)), work.workers)


def score_plans(
    work: Workspace, city: City, designs: Designs, graded: Graded | None, settings: DesignSettings
) -> Plans:
    """Today's city, and then each plan, by the measures and the baseline that graded the city."""
    shown = _measures_of_plans(city, list(settings.objective))
    of_whole = [measure.name for measure in shown]
    listed = [measure.name for measure in shown if measure.scores_plans == "by place"]
    by_place = list(dict.fromkeys([*listed, *(graded.scoring.measure_names.values() if graded else ())]))
    rows = []
    places = {}
    metrics = {}
    everything = {TODAY: NO_SITES, **designs.plans}
    with progress.step("Scoring the plans", len(everything)) as advance:
        for name, sites in everything.items():
            found = measure_plan(work, city, sites, of_whole, by_place)
            grades = grade_plan(graded, found.by_place) if graded else pd.DataFrame()
            grade = grades.iloc[0].to_dict() if graded else {}
            rows.append({"plan": name, **_quantities(sites), **grade, **found.whole.table.iloc[0]})
            own = found.by_place.table[listed].dropna(how="all")
            places[name] = pd.concat([grades, own], axis=1).rename_axis("place").reset_index()
            metrics[name] = found.metrics
            advance()
    layers = {name: sites.layer for name, sites in designs.plans.items()}
    fields = {name: pd.DataFrame(layer.drop(columns=layer.geometry.name)) for name, layer in layers.items()}
    return Plans(
        summary=_with_gains(pd.DataFrame(rows), shown, designs.proposal.gaps),
        sites=layers,
        places=_by_plan(places),
        metrics=_by_plan(metrics),
        quantities=_by_plan({name: table.rename(columns={"plan": "plan_given"}) for name, table in fields.items()}),
        budget_curve=designs.proposal.curve,
        brief=designs.brief,
        has_generated_sites=settings.sites is None,
    )


@stage
def write_plans(
    work: Workspace,
    city: City,
    designs: Designs,
    export: bool,
    terrain: RasterLike | None,
    buildings: VectorLike | None,
) -> Path:
    """A folder with the solver's plans as layers, and the first plan's map. `export` adds its DXF and its 3D scene."""
    for name, sites in designs.proposal.plans.items():
        write_vector(sites.layer, work.folder / f"{name.replace(' ', '_')}.gpkg")
    name, sites = next(iter(designs.plans.items()))
    cover = city.cover and built(sites, city.cover)
    if cover:
        write_class_map(cover.source, work.folder / f"{file_safe(name)}_map.tif")
    if export:
        write_plan_dxf(sites, work.folder / f"{file_safe(name)}.dxf")
    if export and cover:
        with progress.step("Building the 3D scene"):
            write_scene(cover, None if terrain is None else open_raster(terrain), buildings, work.folder)
    return work.folder


def _measures_of_plans(city: City, objectives: Sequence[str]) -> list[Measure]:
    aimed_at = list(map(objective_named, objectives))
    wanted = (measure for measure in measures().values() if measure.scores_plans != "on request" or measure in aimed_at)
    return [measure for measure in wanted if city.lacking(measure) is None]


def _quantities(sites: Sites) -> dict[str, float]:
    areas_ha = shapely.area(sites.shapes) / M2_PER_HA
    by_kind = {f"{kind}_ha": float(areas_ha[sites.kinds == kind].sum()) for kind in KINDS}
    return {"sites": len(sites), "cost": float(sites.costs.sum()), **by_kind}


def _with_gains(summary: pd.DataFrame, shown: Sequence[Measure], gaps: Mapping[str, float | None]) -> pd.DataFrame:
    for measure in shown:
        if measure.gain_column:
            summary[measure.gain_column] = summary[measure.name] - summary[measure.name][0]
    return summary.assign(gap_percent=100 * summary["plan"].map(gaps).astype(float))


def _by_plan(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["plan"]).reset_index("plan").reset_index(drop=True)
