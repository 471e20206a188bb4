"""Panels for maps, with their scale bar, north arrow and shapes."""

import math

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import Pixels
from bluegreen.report import cartography, style
from bluegreen.results.atlas import Atlas

HALO = [withStroke(linewidth=2.5, foreground="white")]


def sheet(atlas: Atlas, titles: list[str]) -> tuple[Figure, list[Axes]]:
    """A panel for each title. The first has the scale bar and the north arrow."""
    width_m, height_m = atlas.view.extent_m
    rows, columns = atlas.view.shown.shape
    across = 2 if len(titles) == 4 else min(len(titles), 3)
    down = math.ceil(len(titles) / across)
    figure, grid = style.panels(down * (min(style.WIDTH / across * height_m / width_m, 4.2) + 0.25) + 0.5, down, across)
    for axes in grid:
        axes.set(xlim=(0, columns), ylim=(rows, 0), aspect=height_m / rows / (width_m / columns))
        axes.set_axis_off()
    for axes, title in zip(grid, titles, strict=False):
        axes.set_title(title, loc="left")
    bar_m = cartography.scale_bar_m(width_m)
    look = {"transform": grid[0].transAxes, "color": style.INK, "path_effects": HALO, "zorder": 5}
    grid[0].add_line(Line2D([0.04, 0.04 + bar_m / width_m], [0.04, 0.04], lw=2, **look))  # type: ignore[arg-type]
    grid[0].text(0.04, 0.06, f"{bar_m / 1000:g} km" if bar_m >= 1000 else f"{bar_m:g} m", None, size=8, **look)
    if (north := cartography.north_degrees(atlas)) is not None:
        grid[0].text(0.95, 0.97, "▲\nN", None, ha="center", va="top", rotation=-north, size=8, **look)
    return figure, grid[: len(titles)]


def add_shape(axes: Axes, shape: object, fill: str, edge: str, width: float = 0.6) -> None:
    path = Path.make_compound_path(*(Path(ring, closed=True) for ring in cartography.rings(shape)))
    axes.add_artist(PathPatch(path, facecolor=fill, edgecolor=edge, lw=width))


def paint(
    axes: Axes, atlas: Atlas, pixels: Pixels, legend: Legend, alpha: float = 1.0, has_outlines: bool = True
) -> None:
    cells, palette = cartography.painted(pixels, legend)
    colours = (255 - alpha * (255 - palette)).astype(np.uint8)
    extent = (0, atlas.view.shown.width, atlas.view.shown.height, 0)
    axes.imshow(colours[cells], extent=extent, aspect=axes.get_aspect(), interpolation="nearest")
    if has_outlines:
        add_shape(axes, shapely.GeometryCollection(list(cartography.outlines(atlas).values())), "none", style.INK)
