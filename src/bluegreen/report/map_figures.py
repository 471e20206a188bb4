"""Maps as figures."""

import numpy as np
import shapely
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bluegreen.report import cartography, style
from bluegreen.report.language import Voice
from bluegreen.report.map_sheet import add_shape, paint, sheet
from bluegreen.report.results import Results
from bluegreen.results.atlas import Atlas

_MOST_LABELS = 30  # more would cover each other


def add_key(figure: Figure, colours: dict[str, str]) -> None:
    style.legend_below(
        figure, [Patch(facecolor=colour, edgecolor=style.GREY, lw=0.4) for colour in colours.values()], list(colours)
    )


def land_cover(results: Results) -> Figure:
    atlas = results.atlases[0]
    years = np.array(list(atlas.maps))[np.unique(np.linspace(0, len(atlas.maps) - 1, 9).round().astype(int))]
    figure, grid = sheet(atlas, list(map(str, years)))
    for axes, year in zip(grid, years, strict=True):
        paint(axes, atlas, atlas.maps[year], atlas.legend)
    add_key(figure, dict(list(cartography.swatches(atlas.legend).items())[:24]))
    return figure


def gain_loss(results: Results) -> Figure:
    atlas = results.atlases[0]
    say = results.say
    start, end = atlas.change_years
    titles = [
        say("{group} space, {start} to {end}", group=group, start=start, end=end).capitalize()
        for group in atlas.changes
    ]
    figure, grid = sheet(atlas, titles)
    for axes, pixels in zip(grid, atlas.changes.values(), strict=True):
        paint(axes, atlas, pixels, atlas.change_legend)
    add_key(figure, {say.word(name): colour for name, colour in cartography.swatches(atlas.change_legend).items()})
    return figure


def left_out(results: Results) -> Figure:
    return left_out_on_map(results.atlases[0], results.say)


def left_out_on_map(atlas: Atlas, say: Voice) -> Figure:
    assert atlas.served is not None
    figure, (axes,) = sheet(atlas, [""])
    colours = {say("Within reach"): "#B5BDB9", say("Left out"): style.ORANGE, say("Spaces that count"): "#7CC4A4"}
    add_shape(axes, cartography.in_cells(atlas, atlas.served.spaces), "#7CC4A4", "none")
    residents = atlas.served.residents
    x, y = ~atlas.view.shown.transform @ (residents["x"].to_numpy(), residents["y"].to_numpy())
    # Many points are summed on a lattice, so that a dot's area is always its people.
    step = max(atlas.view.shown.shape) / 130
    dots = (
        residents.assign(x=x, y=y)
        .groupby([x // step, y // step, "served"])
        .agg({"x": "mean", "y": "mean", "people": "sum"})
    )
    sizes = (dots["people"] / dots["people"].quantile(0.98)).clip(upper=2) * np.clip(12_000 / len(dots), 6, 45)
    axes.scatter(
        dots["x"],
        dots["y"],
        sizes,
        np.where(dots.index.get_level_values("served"), "#B5BDB9", style.ORANGE),
        lw=0,
        zorder=2,
        rasterized=len(dots) > 1500,
    )
    add_shape(axes, shapely.GeometryCollection(list(cartography.outlines(atlas).values())), "none", style.INK + "77")
    add_key(figure, colours)
    return figure


def districts(results: Results) -> Figure:
    atlas = results.atlases[0]
    latest = results.grades.latest.set_index("place")
    figure, (axes,) = sheet(atlas, [""])
    shapes = {name: shape for name, shape in cartography.outlines(atlas).items() if name != atlas.place}
    for name, shape in shapes.items():
        add_shape(
            axes, shape, style.LEVEL_COLOURS[latest["level"][name]] if name in latest.index else "white", style.INK
        )
        if name in latest.index and len(shapes) <= _MOST_LABELS and not shape.is_empty:
            centre = shape.representative_point()
            axes.text(
                centre.x,
                centre.y,
                f"{style.short(name, 20)}\n{results.shown(latest['lqci'][name]):z.1f}",
                ha="center",
                va="center",
                size=8,
            )
    add_key(figure, {f"{level} {results.level_name(level)}": colour for level, colour in style.LEVEL_COLOURS.items()})
    return figure
