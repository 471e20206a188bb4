"""Squares of ground with their cover, pattern and measured temperature: an independent target for the network."""

import numpy as np
import pandas as pd

from bluegreen.geo.classmap import as_class_map
from bluegreen.geo.graining import Graining
from bluegreen.geo.tiles import tiles
from bluegreen.geo.zones import outline_of
from bluegreen.pattern.measure import metric_table
from bluegreen.pattern.survey import Rules
from bluegreen.pattern.zone_metrics import Request
from bluegreen.services.land import GREEN, Land
from bluegreen.services.surface_heat import means_of
from bluegreen.workers import Workers

TARGET = "surface_c"
_LEAST_SIDE_M = 150  # wider than the sensor's blur
_MOST_SQUARES = 400  # more would slow the network, and tell it little
_LEAST_CLEAR = 0.8  # of a square
# Open green is the rest. As an input it would let the network do without any one of the others.
_COVER = ("water", "trees", "bare")
_PATTERN = {"ED": "green edge (m/ha)", "PD": "green patches per 100 ha", "AREA_MN": "mean green patch (ha)"}


def squares_of(land: Land, graining: Graining, scene: np.ndarray, workers: Workers) -> pd.DataFrame:
    """Columns that are the same in every square are left out."""
    by_class = {"sealed": land.column("sealed")} | {role: land.has_role(role) for role in _COVER}
    mapped, *shares = means_of(land, graining, *by_class.values())
    clear = mapped * np.isfinite(scene)
    side = int(np.ceil(max(_LEAST_SIDE_M / graining.side_m, np.sqrt(clear.sum() / _MOST_SQUARES))))
    rows = {}
    zones = {}
    for tile in tiles(graining.grid, side):
        own = tile.window.toslices()
        if clear[own].sum() >= _LEAST_CLEAR * side**2:
            name = f"r{tile.window.row_off // side + 1}c{tile.window.col_off // side + 1}"
            zones[name] = outline_of(graining.grid.crop(tile.window))
            cover = [100 * share[own].sum(dtype=float) / mapped[own].sum() for share in shares]
            degrees = float(np.nansum(scene[own] * clear[own]) / clear[own].sum())
            rows[name] = [*zones[name].centroid.coords[0], *cover, degrees]
    columns = ["easting", "northing", *(f"{name} (%)" for name in by_class), TARGET]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    green = list(land.coefficients.index[land.has_role(*GREEN)[:-1]])
    if green and zones:
        request = Request("class", list(_PATTERN), Rules(), {"green": green})
        metrics = metric_table({0: as_class_map(land.raster)}, land.sizes, zones, request, workers)
        pattern = metrics[metrics["class"] == "green"].set_index("zone")[list(_PATTERN)]
        table = table.join(pattern.rename(columns=_PATTERN)).fillna(0)
    varying = [name for name in table.columns[2:] if name != TARGET and table[name].round(6).nunique() > 1]
    return table[["easting", "northing", *varying, TARGET]].rename_axis("square").reset_index()
