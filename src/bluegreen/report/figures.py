"""Every figure, with when it can be drawn and what it shows."""

from collections.abc import Callable
from dataclasses import dataclass

from matplotlib.figure import Figure

from bluegreen.report import index_charts, land_charts, map_figures, model_charts
from bluegreen.report.results import Results
from bluegreen.report.style import styled


@dataclass(frozen=True)
class Kind:
    draw: Callable[[Results], Figure]
    is_possible: Callable[[Results], object]
    caption: str


def _has(name: str) -> Callable[[Results], bool]:
    return lambda results: name in results.tables


def _has_own(name: str) -> Callable[[Results], bool]:
    return lambda results: len(results.own(name)) > 0


_KINDS = [
    Kind(index_charts.index, _has("quality"), "The quality index, with its interval under other weights."),
    Kind(
        index_charts.places,
        lambda r: len(r.latest) > 1 and len(r.own("quality")) > 1,
        "The latest index of each place, with its 90% interval.",
    ),
    Kind(
        map_figures.districts,
        lambda r: r.atlases and len(r.atlases[0].zones) > 1,
        "The latest index and level of each district.",
    ),
    Kind(
        index_charts.contributions,
        _has("contributions"),
        "What holds {place} back: points earned and possible, with the largest shortfall first.",
    ),
    Kind(
        index_charts.drivers, _has_own("changes"), "What changed the index of {place}. The parts add up to the change."
    ),
    Kind(map_figures.land_cover, lambda r: r.atlases, "Land cover."),
    Kind(
        map_figures.gain_loss,
        lambda r: r.atlases and r.atlases[0].changes,
        "Gains and losses from the first year to the last.",
    ),
    Kind(land_charts.transitions, _has_own("transitions"), "What turned into what. The grey diagonal stayed the same."),
    Kind(land_charts.accuracy, _has_own("accuracy"), "Map accuracy against checked points, with 95% intervals."),
    Kind(land_charts.metrics, _has_own("metrics"), "The pattern of blue and green in {place}."),
    Kind(
        map_figures.left_out,
        lambda r: r.atlases and "access" in r.tables,
        "Who is left out. A dot's area shows its residents.",
    ),
    Kind(map_figures.plans, lambda r: r.atlases and "design" in r.tables, "Where each plan puts its sites."),
    Kind(
        index_charts.budget_curve, _has("budget_curve"), "What other budgets would gain. The dotted line is this one."
    ),
    Kind(
        model_charts.validation, _has("validation_rows"), "The index against predictions made with each row held out."
    ),
    Kind(
        model_charts.fit,
        _has("validation_rows"),
        "The fit of GA-BP. Only the right-hand panel shows how well it predicts.",
    ),
    Kind(model_charts.ga_search, _has("ga_search"), "The genetic algorithm's search for starting weights."),
    Kind(model_charts.target_fit, _has("validation_target_rows"), "Held-out predictions of the independent target."),
    Kind(
        model_charts.importance,
        _has("importance"),
        "Key factors, with their spread over folds. Grey bars cannot be told from zero.",
    ),
    Kind(
        model_charts.response_curves,
        _has("response_curves"),
        "The prediction as each key factor is swept. This shows association, not cause.",
    ),
    Kind(index_charts.forecast, _has_own("forecast"), "The index ahead, if nothing new is done."),
]
FIGURES = {kind.draw.__name__: kind for kind in _KINDS}


def available_figures(results: Results) -> list[str]:
    return [name for name, kind in FIGURES.items() if kind.is_possible(results)]


def draw(name: str, results: Results) -> Figure:
    with styled():
        figure = FIGURES[name].draw(results)
        if results.synthetic:
            figure.text(0.995, 0.005, results.say("Synthetic data"), ha="right", va="bottom", size=6, color="#777777")
        # Laid out once, and not again for each format that it is saved in.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
    return figure
