"""Plans as figures."""

import shapely
from matplotlib.figure import Figure

from bluegreen.measures.catalogue import objective_named
from bluegreen.report import cartography, style
from bluegreen.report.language import Voice
from bluegreen.report.map_figures import add_key
from bluegreen.report.map_sheet import HALO, add_shape, paint, sheet
from bluegreen.report.results import Results
from bluegreen.results.atlas import Atlas
from bluegreen.results.plans import Plans

_MOST_PLANS = 6  # two rows of panels
_MOST_NUMBERS = 20  # more would cover each other
_SPACES = {"green": "#A9D3B4", "blue": "#A5CBE6"}


def plans(results: Results) -> Figure:
    return plans_on_map(results.atlases[0], results.say)


def plans_on_map(atlas: Atlas, say: Voice) -> Figure:
    shown = dict(list(atlas.plans.items())[:_MOST_PLANS])
    figure, grid = sheet(atlas, list(map(say.plan, shown)))
    outlines = shapely.GeometryCollection(list(cartography.outlines(atlas).values()))
    to_cells = ~atlas.view.shown.transform
    for axes, plan in zip(grid, shown.values(), strict=True):
        if plan.cells is not None:
            paint(axes, atlas, plan.cells, atlas.legend, alpha=0.6, has_outlines=False)
        for group, spaces in atlas.spaces.items():
            add_shape(axes, cartography.in_cells(atlas, spaces), _SPACES[group], "none")
        add_shape(axes, outlines, "none", style.INK + "88", 0.4)
        add_shape(axes, cartography.in_cells(atlas, plan.sites), style.ORANGE + "55", style.ORANGE, 1.3)
        numbered = plan.sites if len(plan.sites) <= _MOST_NUMBERS else plan.sites[:0]
        for number, (_, _, right, top) in enumerate(shapely.bounds(numbered), 1):
            x, y = to_cells @ (right, top)
            axes.text(x, y, str(number), size=6.5, path_effects=HALO, clip_on=True)
    key = {name: f"{colour}99" for name, colour in list(cartography.swatches(atlas.legend).items())[:23]}
    key |= {say("{group} space", group=group).capitalize(): _SPACES[group] for group in atlas.spaces}
    add_key(figure, key | {say("New site"): style.ORANGE})
    return figure


def front(results: Results) -> Figure:
    assert results.plans is not None
    return front_of(results.plans, results.say)


def front_of(plans: Plans, say: Voice) -> Figure:
    assert plans.brief is not None
    across, up = (aim.name if aim else "lqci" for aim in map(objective_named, plans.brief.objectives))
    figure, (axes,) = style.panels(3.6)
    table = plans.front.sort_values(across)
    axes.plot(table[across], table[up], "o-", color=style.BLUE, ms=5)
    for name, x, y in zip(table["plan"], table[across], table[up], strict=True):
        axes.annotate(name, (x, y), (5, 5), textcoords="offset points", size=8)
    for (_, row), colour in zip(plans.summary.iterrows(), (style.GREY, style.ORANGE), strict=False):
        axes.plot(row[across], row[up], "s", color=colour, mfc="none", mew=1.5, ms=9, label=say.plan(row["plan"]))
    axes.set(xlabel=say.heading(across), ylabel=say.heading(up))
    axes.margins(0.1)
    style.legend_below(figure, *axes.get_legend_handles_labels())
    return figure


def budget_curve(results: Results) -> Figure:
    plans = results.plans
    assert plans is not None and plans.brief is not None
    table = plans.budget_curve
    say = results.say
    figure, (axes,) = style.panels(2.8)
    axes.plot(table["budget"], table["gain"], "o-", color=style.BLUE, ms=4)
    axes.axvline(plans.brief.budget, color=style.GREY, ls=":")
    axes.set(
        xlabel=say("{label} ({unit})", label=say("Budget"), unit=say.currency(plans.currency))
        if plans.currency
        else say("Budget"),
        ylabel=_gain_label(say, list(plans.brief.objectives)),
        ylim=(0, None),
    )
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.locator_params("x", nbins=5)
    return figure


def _gain_label(say: Voice, objectives: list[str]) -> str:
    if len(objectives) > 1:
        return say("Weighted gain")
    measure = objective_named(objectives[0])
    if measure is None:
        return say("Index gained (points)")
    if measure.gain_label:
        return say.words(measure.gain_label)
    return say("Improvement: {name}", name=say.heading(measure.name))
