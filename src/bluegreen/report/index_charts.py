"""Charts of the index and of what explains it."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bluegreen.report import style
from bluegreen.report.results import Results

_MOST_BARS = 16  # that fit in half a page


def _level_bands(axes: Axes, results: Results, scores: np.ndarray, across: bool = False) -> None:
    """Shade the levels, over the scores and the nearest threshold."""
    thresholds = np.array(results.grades.thresholds)
    nearest = thresholds[np.abs(thresholds - np.mean(scores)).argmin()]
    low = min(scores.min(), nearest)
    high = max(scores.max(), nearest)
    margin = max(0.1 * (high - low), 4)
    low -= margin
    high += margin
    edges = np.clip([high, *thresholds, low], low, high)
    for (level, colour), (top, bottom) in zip(style.LEVEL_COLOURS.items(), pairwise(edges), strict=True):
        (axes.axvspan if across else axes.axhspan)(bottom, top, color=colour, lw=0, zorder=0)
        if top - bottom > (0.12 if across else 0.05) * (high - low):
            name = f"{level} {results.level_name(level)}"
            middle = (top + bottom) / 2
            if across:
                axes.text(middle, 1.01, name, transform=axes.get_xaxis_transform(), ha="center", va="bottom")
            else:
                axes.text(1.01, middle, name, transform=axes.get_yaxis_transform(), va="center")
    (axes.set_xlim if across else axes.set_ylim)(low, high)
    (axes.set_xlabel if across else axes.set_ylabel)(results.say("Quality index (points)"))


def index(results: Results) -> Figure:
    table = results.grades.uncertainty
    own = results.own(table)
    say = results.say
    if len(own) < 2:
        return places(results)
    figure, (axes,) = style.panels(3.7)
    years = own["year"].to_numpy(float)
    others = table[table["place"] != results.place]
    handles = [
        *axes.plot(years, own["lqci"], "o-", color=style.INK, lw=2, ms=5, zorder=3),
        axes.fill_between(years, own["low"], own["high"], color=style.INK, alpha=0.16, lw=0),
    ]
    labels = [results.place, say("90% interval")]
    if len(doubtful := own.drop(results.trusted(own).index)):
        handles += axes.plot(doubtful["year"].to_numpy(float), doubtful["lqci"], **style.DOUBTFUL)
        labels.append(say("Doubtful map"))
    are_few = others["place"].nunique() <= len(style.SERIES)
    for number, (place, rows) in enumerate(list(others.groupby("place", sort=False))[:100]):
        look = (
            {"color": style.SERIES[number], "marker": "s^vDP*Xo"[number], "ms": 3}
            if are_few
            else {"color": style.GREY, "alpha": 0.5}
        )
        lines = axes.plot(rows["year"].to_numpy(float), rows["lqci"], lw=1, **look)  # type: ignore[arg-type]
        if are_few or number == 0:
            handles = [*handles, *lines]
            labels = [*labels, place if are_few else say("Other places")]
    _level_bands(axes, results, np.r_[table["lqci"], own["low"], own["high"]])
    style.year_axis(axes)
    axes.set_xlabel(say("Year"))
    style.legend_below(figure, handles, labels)
    return figure


def places(results: Results) -> Figure:
    latest = results.grades.latest.sort_values("lqci", ascending=False, kind="stable")
    shown = latest if len(latest) <= 32 else pd.concat([latest[:16], latest[-16:]])
    differ = shown["year"].nunique() > 1
    figure, axes = style.bars_panel(
        [f"{row.place} ({row.year})" if differ else row.place for row in shown.itertuples()]
    )
    rows = np.arange(len(shown))
    axes.hlines(rows, shown["low"], shown["high"], color=style.INK, lw=1.2)
    axes.plot(shown["lqci"], rows, "o", color=style.INK)
    if len(shown) < len(latest):
        axes.axhline(15.5, color=style.GREY, ls=":")
    _level_bands(axes, results, shown[["low", "lqci", "high"]].to_numpy().ravel(), across=True)
    return figure


def contributions(results: Results) -> Figure:
    rows = results.latest_contributions.assign(possible=100 * results.grades.weights["weight"].to_numpy())
    rows = rows.nlargest(_MOST_BARS, "obstacle")
    figure, axes = style.bars_panel([results.indicator(name) for name in rows["indicator"]])
    possible = axes.barh(range(len(rows)), rows["possible"], color="#E1E6E3")
    earned = axes.barh(range(len(rows)), rows["points"], color=style.BLUE)
    axes.set_xlabel(results.say("Points of the index"))
    style.legend_below(figure, [earned, possible], [results.say("Earned"), results.say("Possible")])
    return figure


def drivers(results: Results) -> Figure:
    rows = results.overall(results.grades.changes)
    rows = rows.loc[rows["points"].abs().nlargest(_MOST_BARS).index].sort_values("points", ascending=False)
    figure, axes = style.bars_panel([results.indicator(name) for name in rows["indicator"]])
    bars = axes.barh(range(len(rows)), rows["points"], color=np.where(rows["points"] < 0, style.ORANGE, style.BLUE))
    axes.bar_label(bars, fmt=lambda points: f"{points:+.1f}" if abs(points) >= 0.05 else "≈ 0", padding=3, fontsize=8)
    axes.axvline(0, color=style.GREY, lw=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.12)
    axes.set_xlabel(
        results.say("Points gained or lost, {start} to {end}", start=rows["start"].iloc[0], end=rows["end"].iloc[0])
    )
    return figure


def forecast(results: Results) -> Figure:
    past = results.trusted(results.grades.table)
    ahead = results.own(results.outlook.forecast.table)
    say = results.say
    figure, (axes,) = style.panels(3.2)
    years = np.r_[past["year"].iloc[-1], ahead["year"]].astype(float)
    middle, low, high = (np.r_[past["lqci"].iloc[-1], ahead[column]] for column in ("lqci", "low", "high"))
    handles = [
        *axes.plot(past["year"].to_numpy(float), past["lqci"], "o-", color=style.INK, ms=4, zorder=3),
        *axes.plot(years, middle, "o--", color=style.BLUE, ms=4),
        axes.fill_between(years, low, high, color=style.BLUE, alpha=0.2, lw=0),
    ]
    _level_bands(axes, results, np.r_[past["lqci"], low, high])
    style.year_axis(axes)
    axes.set_xlabel(say("Year"))
    style.legend_below(figure, handles, [results.place, say("Forecast"), say("90% interval")])
    return figure
