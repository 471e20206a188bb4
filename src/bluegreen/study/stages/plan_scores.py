"""The stages that score plans beside today's city."""

from collections.abc import Mapping, Sequence

import pandas as pd
import shapely

from bluegreen import progress
from bluegreen.design.costs import PLACEHOLDER_CURRENCY, RATES
from bluegreen.design.designer import NO_PLAN, Plan
from bluegreen.design.kinds import KINDS
from bluegreen.design.layers import element_layer
from bluegreen.design.outcomes import Outcome, outcome
from bluegreen.design.schedule import schedule
from bluegreen.errors import listing
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.measures.catalogue import INDEX, measure_named, measures, objective_named
from bluegreen.measures.city import City
from bluegreen.measures.measure import Links, Measure, Shortlist
from bluegreen.notes import notify
from bluegreen.results.plans import TODAY, Plans
from bluegreen.study.settings import DesignSettings
from bluegreen.study.stage import Workspace, live_stage, stage
from bluegreen.study.stages.design import Designs
from bluegreen.study.stages.index import Graded, grade_plan


def _outcome(
    work: Workspace, city: City, plan: Plan, of_whole: Sequence[str], by_place: Sequence[str], is_brief: bool
) -> Outcome:
    whole, each = (list(map(measure_named, names)) for names in (of_whole, by_place))
    return outcome(city, plan, whole, each, work.workers, is_brief)


@stage
def measure_plan(work: Workspace, city: City, plan: Plan, of_whole: Sequence[str], by_place: Sequence[str]) -> Outcome:
    return _outcome(work, city, plan, of_whole, by_place, is_brief=False)


@live_stage
def measure_briefly(
    work: Workspace, city: City, plan: Plan, of_whole: Sequence[str], by_place: Sequence[str]
) -> Outcome:
    """It is not read from the disk, so that today's city is measured, and ready for the first site that is drawn."""
    return _outcome(work, city, plan, of_whole, by_place, is_brief=True)


@stage
def schedule_plan(work: Workspace, city: City, plan: Plan, names: Sequence[str]) -> pd.DataFrame:
    return schedule(city, plan, list(map(measure_named, names)))


def score_plans(
    work: Workspace,
    city: City,
    designs: Designs,
    graded: Graded | None,
    settings: DesignSettings,
    is_brief: bool = False,
) -> Plans:
    """Today's city, and then each plan, by the measures and the baseline that graded the city.

    A brief score leaves out the districts, what each site gains by itself, and connectivity unless it is an aim.
    """
    aimed_at = list(filter(None, map(objective_named, settings.objective)))
    shown = _measures_of_plans(city, aimed_at, is_brief)
    of_whole = [measure.name for measure in shown]
    listed = [measure.name for measure in shown if measure.scores_plans == "by place"]
    by_place = list(dict.fromkeys([*listed, *(graded.scoring.measure_names.values() if graded else ())]))

    def scored(plan: Plan) -> tuple[dict[str, object], pd.DataFrame, pd.DataFrame]:
        found = (measure_briefly if is_brief else measure_plan)(work, city, plan, of_whole, by_place)
        grades = grade_plan(work, graded, found.by_place) if graded else pd.DataFrame()
        grade = grades.iloc[0].to_dict() if graded else {}
        own = found.by_place.table[listed].dropna(how="all")
        places = pd.concat([grades, own], axis=1).rename_axis("place").reset_index()
        advance()
        return {**_quantities(plan), **grade, **found.whole.table.iloc[0]}, places, found.metrics

    plans = designs.plans
    everything = {TODAY: NO_PLAN, **plans}
    front = designs.proposal.front
    with progress.step("Scoring the plans", len(everything) + len(front)) as advance:
        rows, places, metrics = zip(*map(scored, everything.values()), strict=True)
        on_front = [{"plan": front_name(share), **scored(plan)[0]} for share, plan in front.items()]
    summary = pd.DataFrame([{"plan": name, **row} for name, row in zip(everything, rows, strict=True)])
    summary = summary.fillna({f"{kind}_ha": 0.0 for kind in KINDS})
    layers = {name: plan.sites.layer for name, plan in plans.items()}
    fields = {name: pd.DataFrame(layer.drop(columns=layer.geometry.name)) for name, layer in layers.items()}
    quick = [measure for measure in shown if measure.gain_column and not isinstance(measure.gain, Shortlist)]
    by_site = [] if is_brief else [measure.name for measure in dict.fromkeys([*quick, *aimed_at])]
    currency, placeholders = prices_of(list(plans.values()), settings)
    return Plans(
        summary=_with_gains(summary, shown, designs.proposal.gaps).assign(currency=currency),
        sites=layers,
        layouts={name: element_layer(plan, city.frame.crs) for name, plan in plans.items()},
        places=_by_plan(dict(zip(everything, places, strict=True))),
        metrics=_by_plan(dict(zip(everything, metrics, strict=True))),
        quantities=_by_plan({name: table.rename(columns={"plan": "plan_given"}) for name, table in fields.items()}),
        schedule=_by_plan({name: schedule_plan(work, city, plan, by_site) for name, plan in plans.items()}),
        bill=_by_plan({name: plan.bill for name, plan in plans.items()}),
        ground=_by_plan({name: plan.ground for name, plan in plans.items()}),
        budget_curve=designs.proposal.curve,
        front=_unbeaten(pd.DataFrame(on_front), list(settings.objective)),
        brief=designs.brief,
        has_generated_sites=settings.sites is None and settings.parcels is None,
        currency=currency,
        placeholders=placeholders,
    )


def front_name(share: float) -> str:
    """The two objectives' weights, in percent."""
    return f"{100 * share:.0f}:{100 - 100 * share:.0f}"


def _unbeaten(plans: pd.DataFrame, objectives: Sequence[str]) -> pd.DataFrame:
    if plans.empty:
        return plans
    aims = list(map(objective_named, objectives))
    columns = [aim.name if aim else INDEX for aim in aims]
    values = plans[columns].to_numpy(float) * [-1 if aim and aim.direction == "less" else 1 for aim in aims]
    is_beaten = ((values[:, None] <= values).all(axis=2) & (values[:, None] < values).any(axis=2)).any(axis=1)
    kept = plans.loc[~is_beaten, list(dict.fromkeys(["plan", "sites", "cost", *columns]))]
    return kept.drop_duplicates(columns, ignore_index=True)


def prices_of(plans: Sequence[Plan], settings: DesignSettings) -> tuple[str, list[str]]:
    """The currency, and the items whose placeholder rates are part of a plan's cost."""
    itemised = (plan.bill["item"][~plan.sites.is_priced[plan.bill["site"].to_numpy(int) - 1]] for plan in plans)
    used = {item for items in itemised for item in items}
    placeholders = [item for item, rate in RATES.items() if item in used and rate.cost and item not in settings.rates]
    if placeholders:
        notify(
            "design",
            "The rates of {names} are placeholders, in US dollars. Give your own under [design].",
            names=listing(placeholders, len(RATES)),
        )
    elif has_placeholder_upkeep(plans, settings):
        notify("design", "Upkeep is at placeholder rates, in US dollars. Give your own as 'upkeep' under [design].")
    has_own = settings.rates or settings.upkeep or any(plan.sites.is_priced.any() for plan in plans)
    if has_own and not settings.currency:
        notify("design", "The prices are in no named currency. Give 'currency' under [design].")
    return settings.currency or ("" if has_own else PLACEHOLDER_CURRENCY), placeholders


def has_placeholder_upkeep(plans: Sequence[Plan], settings: DesignSettings) -> bool:
    """A site's own price says nothing of its upkeep."""
    return any(RATES[item].upkeep and item not in settings.upkeep for plan in plans for item in set(plan.bill["item"]))


def _measures_of_plans(city: City, aimed_at: Sequence[Measure], is_brief: bool) -> list[Measure]:
    usual = [measure for measure in measures().values() if measure.scores_plans != "on request"]
    if is_brief:
        usual = [measure for measure in usual if not isinstance(measure.gain, Links)]
    return [measure for measure in dict.fromkeys([*usual, *aimed_at]) if city.lacking(measure) is None]


def _quantities(plan: Plan) -> dict[str, float]:
    sites = plan.sites
    areas_ha = shapely.area(sites.shapes) / M2_PER_HA
    kinds = dict.fromkeys(["park", "woodland", "pond", *sites.kinds])
    by_kind = {f"{kind}_ha": float(areas_ha[sites.kinds == kind].sum()) for kind in kinds}
    return {
        "sites": len(sites),
        "cost": float(sites.costs.sum()),
        "upkeep": float(plan.bill["upkeep"].sum()),
        **by_kind,
    }


def _with_gains(summary: pd.DataFrame, shown: Sequence[Measure], gaps: Mapping[str, float | None]) -> pd.DataFrame:
    for measure in shown:
        if measure.gain_column:
            summary[measure.gain_column] = summary[measure.name] - summary[measure.name][0]
    return summary.assign(gap_percent=100 * summary["plan"].map(gaps).astype(float))


def _by_plan(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    tables = {name: table for name, table in tables.items() if len(table)} or tables
    if not tables:
        return pd.DataFrame()
    return pd.concat(tables, names=["plan"]).reset_index("plan").reset_index(drop=True)
