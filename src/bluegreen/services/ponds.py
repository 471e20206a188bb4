"""Ponds and rain gardens: those on the map, and planned ones."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
import pandas as pd
from rasterio.features import rasterize

from bluegreen.accessibility.residents import amounts
from bluegreen.errors import InputError
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.raster import ArrayRaster
from bluegreen.geo.vector import VectorLike, describe, find_field, read_areas
from bluegreen.names.text import text_of
from bluegreen.services.coefficients import defaults
from bluegreen.services.drainage import Flood
from bluegreen.services.land import Land

_DEEPEST_M = 20
_MOST_DEPTHS = 200  # each is a class
_MOST_LISTED = 200  # of the map's own ponds


@dataclass(frozen=True)
class Planned:
    numbers: np.ndarray  # by cell, from 1
    names: list[str]


def with_sites(land: Land, source: VectorLike) -> tuple[Land, Planned]:
    """The map with the sites as water that can rise by their `depth_m`."""
    features = read_areas(source, land.grid)
    depths_mm = np.full(len(features), defaults()["water"]["storage_mm"])
    if find_field(features, "depth_m"):
        given = 1000 * amounts(features, "depth_m", source)
        depths_mm = np.where(np.isnan(given), depths_mm, given)
    distinct, kinds = np.unique(depths_mm, return_inverse=True)
    if not 0 < distinct[0] <= distinct[-1] <= 1000 * _DEEPEST_M or len(distinct) > _MOST_DEPTHS:
        raise InputError(
            f"{describe(source)} needs each depth_m above 0 and up to {_DEEPEST_M}, in at most {_MOST_DEPTHS} "
            "different values. Correct or round them."
        )
    shapes = zip(features.geometry, range(1, len(features) + 1), strict=True)
    numbers = rasterize(shapes, land.grid.shape, transform=land.grid.transform, dtype=np.int32)
    (values,), valid = land.raster.read()
    numbers *= valid
    if len(lost := np.setdiff1d(np.arange(1, len(features) + 1), numbers[numbers > 0])):
        raise InputError(
            f"{describe(source)}, shape {lost[0]} holds no cell of the map. It is off the map, under another site, or "
            f"smaller than a cell of {land.sizes.typical_m:.3g} m. Move it, or use a finer map."
        )
    codes = land.coefficients.index.max() + 1 + np.arange(len(distinct))
    rows = [
        {"class": "site", "role": "water", "sealed": 0, "as_paving": 0, **defaults()["water"], "storage_mm": mm}
        for mm in distinct
    ]
    coefficients = pd.concat([land.coefficients, pd.DataFrame(rows, codes)])
    changed = np.where(numbers > 0, codes[kinds][numbers - 1], values).astype(np.int32)
    raster = ArrayRaster(np.ma.array(changed, mask=~valid), land.grid)
    raster.name = land.raster.name
    field = find_field(features, "name")
    given_names = features[field].map(text_of) if field else [""] * len(features)
    names = [name or f"site {number}" for number, name in enumerate(given_names, 1)]
    return replace(land, raster=raster, coefficients=coefficients), Planned(numbers, names)


def catches(land: Land, found: Flood, plan: Planned | None) -> pd.DataFrame:
    """Every planned site, and then the map's own ponds that catch most."""
    sites = plan.numbers if plan else None
    names = plan.names if plan else []
    planned = len(names)
    is_own = (found.spare_m3 > 0) & (True if sites is None else sites == 0)
    numbers = np.where(
        is_own, cv2.connectedComponents(is_own.view(np.uint8))[1] + planned, 0 if sites is None else sites
    )
    rows, columns = np.nonzero(numbers)
    x, y = land.grid.coordinates(columns + 0.5, rows + 0.5)
    cells = pd.DataFrame(
        {
            "area_ha": land.sizes.area_m2[rows] / M2_PER_HA,
            "room_m3": found.spare_m3[rows, columns],
            "caught_m3": found.caught_m3[rows, columns],
            "above_m3": found.above_m3[rows, columns],
            "x": x,
            "y": y,
        }
    )
    how = {"area_ha": "sum", "room_m3": "sum", "caught_m3": "sum", "above_m3": "sum", "x": "mean", "y": "mean"}
    table = cells.groupby(numbers[rows, columns]).agg(how)
    own = table[planned:].query("caught_m3 > 0").nlargest(_MOST_LISTED, "caught_m3")
    names = names + [f"pond {rank}" for rank in range(1, len(own) + 1)]
    return pd.concat([table[:planned], own]).set_axis(names).rename_axis("name").reset_index()
