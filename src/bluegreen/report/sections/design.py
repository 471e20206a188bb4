"""The plans, beside the city as it is."""

from functools import partial

from bluegreen.measures.catalogue import FOR, measures
from bluegreen.report import design_charts
from bluegreen.report.blocks import Blocks, Chart, Deferred, Sheet, Text
from bluegreen.report.findings.design import price_basis
from bluegreen.report.results import Results
from bluegreen.report.viewer import MOST_BYTES, plans_viewer

_FEW_SITES = 12  # a short table starts open


def blocks(results: Results) -> Blocks:
    say = results.say
    plans = results.plans
    if plans is None:
        yield Text(say("For a costed plan, give a budget under [design]."), "missing")
        return
    summary = plans.summary
    of_measures = [
        measure.gain_column or name
        for name, measure in measures().items()
        if name in summary and (measure.gain_column is None or summary[measure.gain_column].any())
    ]
    of_subgroups = [name for name in summary if FOR in name and name.partition(FOR)[0] in of_measures]
    columns = ("plan", "sites", "cost", "upkeep", *of_measures, *of_subgroups, "lqci", "level")
    yield Sheet("design", say("Today's city and each plan, measured afresh"), summary, columns, is_open=True)
    yield Text(say.sentences(price_basis(plans, say), say("Each site's plan is in design/sheets.html.")))
    for atlas in results.atlases:
        if atlas.maps:
            yield Deferred(partial(plans_viewer, atlas, say, MOST_BYTES // 4))
        yield Chart(design_charts.plans, say("Where each plan puts its sites."))
    hidden = ("basis", "itemised", "footprints", "lots")
    yield Sheet(
        "design_sites",
        say("The order of building. A site's gains are estimates of what it adds to those before it"),
        plans.schedule,
        [name for name in plans.schedule if name not in hidden],
        len(plans.schedule) <= _FEW_SITES,
    )
    ground = plans.ground
    replaced = ground[~ground["is_kept"].astype(bool)].groupby(["plan", "class"], sort=False)["area_ha"].sum()
    columns = ("plan", "class", "area_ha")
    yield Sheet("replaced", say("What each plan replaces"), ground, columns, page_rows=replaced.reset_index())
    yield Sheet("bill", say("Each site's quantities and costs"), plans.bill)
    if len(plans.front):
        caption = say("The trade-off. Each point is a plan for the budget, named by its weights on the two objectives.")
        yield Chart(design_charts.front, caption)
    yield Sheet("front", say("Plans that no other beats on both objectives"), plans.front, list(plans.front))
    if len(plans.budget_curve):
        yield Chart(design_charts.budget_curve, say("What other budgets would gain. The dotted line is this one."))
    yield Sheet("budget_curve", say("What other budgets would gain"), plans.budget_curve)
    yield Sheet("quantities", say("Each plan's parcels, with their areas and costs"), plans.quantities)
    yield Sheet(
        "design_places",
        say("Each place's index and access under each plan"),
        plans.places,
        ("plan", "place", "lqci", "level", *measures()),
    )
    yield Sheet("design_metrics", say("Landscape metrics under each plan"), plans.metrics)
