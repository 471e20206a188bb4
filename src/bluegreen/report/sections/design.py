"""The plans, beside the city as it is."""

from functools import partial

from bluegreen.measures.catalogue import measures
from bluegreen.report import index_charts, map_figures
from bluegreen.report.blocks import Blocks, Chart, Map, Sheet, Text
from bluegreen.report.results import Results
from bluegreen.report.viewer import MOST_BYTES, plans_viewer


def blocks(results: Results) -> Blocks:
    say = results.say
    plans = results.plans
    if plans is None:
        yield Text(say("For a costed plan, give a budget under [design]."), "missing")
        return
    of_measures = [
        measure.gain_column or name
        for name, measure in measures().items()
        if name in plans.summary and (measure.gain_column is None or plans.summary[measure.gain_column].any())
    ]
    yield Sheet(
        "design",
        say("Today's city and each plan, measured afresh"),
        plans.summary,
        ("plan", "sites", "cost", *of_measures, "lqci", "level"),
        is_open=True,
    )
    for atlas in results.atlases:
        yield Map(partial(plans_viewer, atlas, say, MOST_BYTES // 4))
        yield Chart(map_figures.plans, say("Where each plan puts its sites."))
    if len(plans.budget_curve):
        yield Chart(index_charts.budget_curve, say("What other budgets would gain. The dotted line is this one."))
    yield Sheet("budget_curve", say("What other budgets would gain"), plans.budget_curve)
    yield Sheet(
        "quantities",
        say("Each plan's sites, with their areas and costs"),
        plans.quantities,
        ("plan", "kind", "area_ha", "cost"),
    )
    yield Sheet(
        "design_places",
        say("Each place's index and access under each plan"),
        plans.places,
        ("plan", "place", "lqci", "level", *measures()),
    )
    yield Sheet("design_metrics", say("Landscape metrics under each plan"), plans.metrics)
