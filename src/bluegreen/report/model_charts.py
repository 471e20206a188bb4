"""Charts of the network: paper B's three, and those of the key factors."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bluegreen.report import style
from bluegreen.report.results import Results
from bluegreen.results.models import Surrogate, TargetModel


def ga_search(results: Results) -> Figure:
    table = _surrogate(results).ga_search
    say = results.say
    figure, (axes,) = style.panels(2.7)
    handles = [
        *axes.plot(table["generation"], table["best_mse"], color=style.BLUE),
        *axes.plot(table["generation"], table["mean_mse"], color=style.ORANGE, ls="--", lw=1),
    ]
    axes.set(xlabel=say("Generation"), ylabel=say("Mean squared error (scaled)"), ylim=(0, None))
    style.legend_below(figure, handles, [say("Best"), say("Population mean")])
    return figure


def _against_actual(axes: Axes, results: Results, rows: pd.DataFrame, column: str, title: str, unit: str) -> None:
    axes.axline((rows["actual"].mean(),) * 2, slope=1, color=style.GREY, lw=0.8)
    axes.plot(rows["actual"], rows[column], "o", color=style.BLUE, ms=4, alpha=0.75, rasterized=len(rows) > 1000)
    axes.set_title(title, loc="left")
    axes.set(xlabel=results.say("Actual ({unit})", unit=unit), ylabel=results.say("Predicted ({unit})", unit=unit))


def fit(results: Results) -> Figure:
    figure, (left, right) = style.panels(3.1, 1, 2)
    say = results.say
    rows = _surrogate(results).held_out.rows
    _against_actual(left, results, rows, "fitted", say("Rows that the network learnt from"), say("points"))
    _against_actual(right, results, rows, "ga-bp", say("Rows that were held out"), say("points"))
    return figure


def target_fit(results: Results) -> Figure:
    rows = _target(results).held_out.rows
    figure, both = style.panels(3.1, 1, 2)
    for axes, model in zip(both, ("ga-bp", "ridge"), strict=True):
        _against_actual(axes, results, rows, model, results.say.word(model), _target_name(results, 24))
    return figure


def validation(results: Results) -> Figure:
    rows = _surrogate(results).held_out.rows[:80]
    say = results.say
    figure, (axes,) = style.panels(3.1)
    is_series = rows["place"].nunique() == 1
    across = rows["year"].to_numpy(float) if is_series else rows.index + 1
    handles = [
        *axes.plot(across, rows["actual"], "o-", color=style.INK, ms=4, lw=1),
        *axes.plot(across, rows["ga-bp"], "s", color=style.BLUE, ms=5, mfc="none"),
        *axes.plot(across, rows["bp"], "^", color=style.ORANGE, ms=5, mfc="none"),
    ]
    axes.set(xlabel=say("Year") if is_series else say("Row (place and year)"), ylabel=say("Quality index (points)"))
    style.year_axis(axes)
    style.legend_below(figure, handles, [say("Actual"), say.word("ga-bp"), say.word("bp")])
    return figure


def importance(results: Results) -> Figure:
    return _importance(results, _target(results), _target_name(results, 36))


def response_curves(results: Results) -> Figure:
    return _response_curves(results, _target(results), _target_name(results, 24))


def heat_factors(results: Results) -> Figure:
    return _importance(results, _heat(results), "°C")


def heat_curves(results: Results) -> Figure:
    return _response_curves(results, _heat(results), results.say("Surface (°C)"))


def _importance(results: Results, model: TargetModel, unit: str) -> Figure:
    rows = model.factors.importance[:12]
    figure, axes = style.bars_panel([results.indicator(name) for name in rows["input"]])
    colours = [style.BLUE if clear else "#C5CDC9" for clear in rows["clear"]]
    axes.barh(range(len(rows)), rows["rmse_rise"], xerr=rows["sd"], color=colours, error_kw={"lw": 0.8})
    axes.set_xlabel(results.say("Rise in held-out RMSE ({unit})", unit=unit))
    return figure


def _response_curves(results: Results, model: TargetModel, label: str) -> Figure:
    names = model.factors.importance["input"][:3]
    curves = model.factors.curves
    units = results.grades.weights.set_index("indicator")["unit"]
    figure, row = style.panels(2.5, 1, len(names))
    for axes, name in zip(row, names, strict=True):
        own = curves[curves["input"] == name]
        axes.sharey(row[0])
        axes.fill_between(own["value"], own["low"], own["high"], color=style.BLUE, alpha=0.18, lw=0)
        axes.plot(own["value"], own["predicted"], color=style.BLUE)
        unit = f" ({results.say.word(units[name])})" if units.get(name) else ""
        axes.set_xlabel(style.short(results.indicator(name), 24) + unit)
        axes.xaxis.set_major_locator(MaxNLocator(4))
    row[0].set_ylabel(label)
    return figure


def _heat(results: Results) -> TargetModel:
    assert results.services is not None and results.services.model is not None
    return results.services.model


def _surrogate(results: Results) -> Surrogate:
    assert results.models.surrogate is not None
    return results.models.surrogate


def _target(results: Results) -> TargetModel:
    assert results.models.target is not None
    return results.models.target


def _target_name(results: Results, most_letters: int) -> str:
    return style.short(results.models.target_name or "", most_letters)
