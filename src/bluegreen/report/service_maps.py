"""Maps of heat and stormwater."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize, TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from bluegreen.geo.inside import inside
from bluegreen.report import cartography, style
from bluegreen.report.map_sheet import HALO, add_shape, paint, sheet
from bluegreen.report.results import Results
from bluegreen.results.atlas import Atlas

_NUMBERED = 10  # of the parks and lakes that cool most
_WET_M = 0.02  # shallower water is not drawn
_STREAM_PERCENT = 2  # of the ground, with the most flow, that is drawn as paths
_BAR_INCHES = 0.3


def heat(results: Results) -> Figure:
    say = results.say
    atlas = results.atlases[0]
    services = results.services
    assert services is not None
    planes = {say("Estimated from the map"): _plane(atlas, "heat_c")}
    if services.calibration:
        planes[say("Measured in the thermal scene")] = _plane(atlas, "scene_c") - services.calibration["open_green_c"]
    low, high = np.percentile(np.concatenate([plane.compressed() for plane in planes.values()]), [0.5, 99.5])
    scale = TwoSlopeNorm(0, min(low, -1), max(high, 1))
    figure, grid = _sheet_with_bars(atlas, list(planes))
    images = [_draw(axes, atlas, plane, "RdYlBu_r", scale) for axes, plane in zip(grid, planes.values(), strict=True)]
    _bar(figure, images[0], grid, say("Summer surface temperature above open green land (°C)"))
    for row in services.cool_islands[:_NUMBERED].itertuples():
        column, line = ~atlas.view.shown.transform @ (row.x, row.y)
        grid[-1].text(column, line, str(row.number), ha="center", va="center", size=7, path_effects=HALO, clip_on=True)
    return figure


def runoff(results: Results) -> Figure:
    say = results.say
    atlas = results.atlases[0]
    assert results.services is not None
    has_terrain = "ponding_m" in atlas.planes
    titles = [say("What runs off"), *[say("Flow paths (dark blue) and standing water")] * has_terrain]
    figure, grid = _sheet_with_bars(atlas, titles)
    scale = Normalize(0, results.services.rainfall.storm_mm)
    _bar(figure, _draw(grid[0], atlas, _plane(atlas, "runoff_mm"), "BuPu", scale), grid[:1], say("Runoff (mm)"))
    if has_terrain:
        flow = _plane(atlas, "flow_m3")
        paint(grid[1], atlas, atlas.maps[max(atlas.maps)], atlas.legend, alpha=0.3)
        least = max(np.percentile(flow.compressed(), 100 - _STREAM_PERCENT), 1e-6)
        _draw(grid[1], atlas, np.ma.masked_less(flow, least), "Blues", LogNorm(least / 300, 10 * least))
        depths = np.ma.masked_less(_plane(atlas, "ponding_m"), _WET_M)
        _bar(figure, _draw(grid[1], atlas, depths, "autumn_r", Normalize(0, 1)), grid[1:], say("Standing water (m)"))
    return figure


def _sheet_with_bars(atlas: Atlas, titles: list[str]) -> tuple[Figure, list[Axes]]:
    figure, grid = sheet(atlas, titles)
    figure.set_figheight(figure.get_figheight() + _BAR_INCHES)
    return figure, grid


def _plane(atlas: Atlas, name: str) -> np.ma.MaskedArray:
    (values,), valid = atlas.planes[name]
    boundary = atlas.zones[atlas.place]
    return np.ma.array(values, mask=~(valid if boundary is None else valid & inside(boundary, atlas.view.shown)))


def _draw(axes: Axes, atlas: Atlas, plane: np.ndarray, colours: str, scale: Normalize) -> AxesImage:
    extent = (0, atlas.view.shown.width, atlas.view.shown.height, 0)
    image = axes.imshow(plane, colours, scale, extent=extent, aspect=axes.get_aspect(), interpolation="nearest")
    if len(axes.images) == 1:
        for shape in cartography.outlines(atlas).values():
            add_shape(axes, shape, "none", style.INK + "77", 0.4)
    return image


def _bar(figure: Figure, image: AxesImage, grid: list[Axes], label: str) -> None:
    bar = figure.colorbar(image, ax=grid, location="bottom", shrink=0.6, aspect=30, pad=0.02, label=label)
    bar.ax.set_xscale("linear")
