"""Polygons of land use as maps."""

from collections.abc import Mapping
from typing import TypeVar

import geopandas as gpd
import numpy as np
import pandas as pd
from rasterio.features import rasterize

from bluegreen.errors import InputError, listing
from bluegreen.geo.frame import Frame
from bluegreen.geo.grid import Grid, north_up
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import ArrayRaster, Raster
from bluegreen.geo.roles import role_of
from bluegreen.geo.vector import VectorLike, describe, find_field, read_areas, require_field
from bluegreen.names.text import text_of
from bluegreen.notes import notify

Label = TypeVar("Label")
_FIELDS = (
    "class",
    "land_use",
    "landuse",
    "land use",
    "land_cover",
    "landcover",
    "DLMC",
    "地类名称",
    "用地性质",
    "类别",
)
_CELLS_M = (0.25, 0.5, 1, 2, 3, 5, 10, 20, 30, 50, 100, 250, 1000)
_USUAL_CELLS = 4_000_000
_MOST_CELLS = 300_000_000
_MOST_CLASSES = 255


def maps_of_polygons(
    sources: Mapping[Label, VectorLike], field: str | None, cell_m: float | None
) -> dict[Label, Raster]:
    """On one grid, with one legend. Where polygons overlap, trees lie on top, and else the smaller one does."""
    *_, latest = sources.values()
    grid = _grid_for(read_areas(latest), cell_m, describe(latest))
    layers = {label: read_areas(source, grid) for label, source in sources.items()}
    names = {label: _classes(layers[label], field, source) for label, source in sources.items()}
    distinct = sorted({name for own in names.values() for name in own} - {""})
    if not 0 < len(distinct) <= _MOST_CLASSES:
        raise InputError(
            f"{describe(latest)} has {len(distinct):,} classes. "
            f"Name a 'field' under [landcover] that has 1 to {_MOST_CLASSES}."
        )
    is_coded = all(name.isdecimal() and int(name) < 2**31 - 1 for name in distinct)
    values = {name: int(name) if is_coded else number for number, name in enumerate(distinct, 1)}
    outside = max(values.values()) + 1
    legend = Legend({} if is_coded else {value: name for name, value in values.items()})
    maps: dict[Label, Raster] = {}
    for label, features in layers.items():
        own = names[label]
        shapes = features.geometry.to_numpy()
        is_tree = own.isin([name for name in distinct if role_of(name) == "trees"])
        order = np.lexsort((-np.array([shape.area for shape in shapes]), is_tree))
        drawn = [(shapes[row], values[own.iloc[row]]) for row in order if own.iloc[row]]
        cells = rasterize(drawn, grid.shape, outside, transform=grid.transform, dtype=np.int32)
        maps[label] = ArrayRaster(cells.astype(np.min_scalar_type(outside)), grid, nodata=outside, legend=legend)
        maps[label].name = describe(sources[label])
    return maps


def _grid_for(features: gpd.GeoDataFrame, cell_m: float | None, source: str) -> Grid:
    frame = Frame.around(features)
    left, bottom, right, top = gpd.GeoSeries(frame.in_metres(features.geometry.to_numpy())).total_bounds
    area_m2 = (right - left) * (top - bottom)
    cell_m = cell_m or next((size for size in _CELLS_M if area_m2 / size**2 <= _USUAL_CELLS), _CELLS_M[-1])
    if area_m2 / cell_m**2 > _MOST_CELLS:
        raise InputError(f"{source} would take over {_MOST_CELLS:,} cells of {cell_m:g} m. Give a larger cell_size_m.")
    notify("maps", "The polygons of {source} are mapped on cells of {size:g} m.", source=source, size=cell_m)
    return north_up((left // cell_m * cell_m, bottom, right, -(-top // cell_m) * cell_m), cell_m, frame.crs)


def _classes(features: gpd.GeoDataFrame, field: str | None, source: VectorLike) -> pd.Series:
    if field is None:
        fields = list(features.select_dtypes(exclude="geometry"))
        likely = list(filter(None, (find_field(features, name) for name in _FIELDS)))
        likely = likely or list(features.select_dtypes(exclude=["geometry", "number", "bool"])) or fields
        if len(likely) != 1:
            raise InputError(
                f"Which field of {describe(source)} holds the classes? Name it as 'field' under [landcover]. "
                f"It has: {listing(fields) or 'none'}."
            )
        (field,) = likely
    names = features[require_field(features, field, source)].map(text_of)
    if (names == "").any():
        notify(
            "maps",
            "{count} polygons of {source} have no class, and are left out.",
            count=int((names == "").sum()),
            source=describe(source),
        )
    return names.groupby(names.str.casefold()).transform("first")
