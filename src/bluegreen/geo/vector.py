"""Users' points, lines and polygons, brought to a grid."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import geopandas as gpd
import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from rasterio.features import shapes

from bluegreen.errors import InputError, listing, suggestion
from bluegreen.files import PathLike, existing_file, not_written, staged
from bluegreen.geo.grid import LOCAL_METRES, Grid
from bluegreen.notes import notify

VectorLike: TypeAlias = PathLike | gpd.GeoDataFrame
VECTOR_SUFFIXES = (".gpkg", ".geojson", ".json", ".shp", ".kml", ".fgb", ".gml", ".zip")


def describe(source: VectorLike) -> str:
    return "The layer" if isinstance(source, gpd.GeoDataFrame) else str(source)


def split_layer(source: PathLike) -> tuple[Path, str | None]:
    """`city.gpkg#parks` is the layer `parks` of that file."""
    path, _, layer = str(source).rpartition("#")
    return (Path(path), layer) if path and not Path(source).exists() else (Path(source), None)


def is_vector(source: object) -> bool:
    is_path = isinstance(source, str | os.PathLike)
    return split_layer(source)[0].suffix.lower() in VECTOR_SUFFIXES if is_path else isinstance(source, gpd.GeoDataFrame)  # type: ignore[arg-type]


def read_vector(source: VectorLike, grid: Grid | None = None) -> gpd.GeoDataFrame:
    """The features that have a shape, repaired, and in the coordinates of the grid if one is given."""
    features = source.copy() if isinstance(source, gpd.GeoDataFrame) else _read_file(source)
    features = features[~(shapely.is_missing(features.geometry.values) | features.is_empty)].reset_index(drop=True)
    if features.empty:
        raise InputError(f"{describe(source)} holds no shapes. Draw some, and save the layer.")
    if grid is not None:
        features = _in_coordinates_of(features, grid, describe(source))
    return features.set_geometry(features.geometry.force_2d().make_valid(method="structure", keep_collapsed=True))


def _read_file(source: PathLike) -> gpd.GeoDataFrame:
    path, layer = split_layer(source)
    existing_file(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            layers = [name for name, geometry in pyogrio.list_layers(path) if geometry]
            if not layers:
                raise InputError(f"{path} has no layer of shapes. Give a GeoPackage, GeoJSON or shapefile.")
            if layer is None and len(layers) > 1:
                raise InputError(f"{path} has the layers {listing(layers)}. Name one, as in '{path.name}#{layers[0]}'.")
            if layer is not None and layer not in layers:
                raise InputError(f"{path} has no layer '{layer}'. {suggestion(layer, layers)}")
            return pyogrio.read_dataframe(path, layer=layer or layers[0], on_invalid="fix")
    except (DataSourceError, DataLayerError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} cannot be read as shapes. Give a whole GeoPackage, GeoJSON or shapefile, in UTF-8."
        ) from error


def _in_coordinates_of(features: gpd.GeoDataFrame, grid: Grid, name: str) -> gpd.GeoDataFrame:
    # GeoJSON counts as degrees even when it holds pixels or metres.
    mislabelled = features.crs and features.crs.is_geographic and np.abs(features.total_bounds[1::2]).max() > 90
    if grid.crs == LOCAL_METRES:
        features = features.set_crs(None, allow_override=True)
        return features.set_geometry(features.scale(grid.transform.a, grid.transform.e, origin=(0, 0)))
    if grid.crs is None:
        return features.set_crs(None, allow_override=True)
    if features.crs is None or mislabelled:
        notify("inputs", "{source} has no coordinate system, so it is read in that of the raster.", source=name)
        return features.set_crs(grid.crs, allow_override=True)
    return features.to_crs(grid.crs)


def find_field(features: gpd.GeoDataFrame, name: str) -> str | None:
    """A field's own spelling: shapefiles and their authors change letter case freely."""
    matches = [field for field in features.columns if str(field).strip().casefold() == name.casefold()]
    return name if name in matches else next(iter(matches), None)


def require_field(features: gpd.GeoDataFrame, name: str, source: VectorLike) -> str:
    field = find_field(features, name)
    if field is None:
        others = [column for column in features.columns if column != features.geometry.name]
        hint = suggestion(name, others) if others else "Add it to every shape."
        raise InputError(f"{describe(source)} has no field '{name}'. {hint}")
    return field


def trace_regions(numbers: np.ndarray, grid: Grid) -> np.ndarray:
    """The polygons of regions 1, 2, 3... Cells that meet only at a corner are parts of a multipolygon."""
    traced = sorted(shapes(numbers, numbers > 0, transform=grid.transform), key=lambda part: part[1])
    rings = [ring for part, _ in traced for ring in part["coordinates"]]
    offsets = (
        np.cumsum([0, *map(len, rings)]),
        np.cumsum([0, *(len(part["coordinates"]) for part, _ in traced)]),
        np.cumsum(np.bincount([int(number) for _, number in traced])),
    )
    points = np.array([point for ring in rings for point in ring])
    return shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, points, offsets)


def write_vector(features: gpd.GeoDataFrame, path: PathLike) -> None:
    write_layers({Path(path).stem: features}, path)


def write_layers(layers: Mapping[str, gpd.GeoDataFrame], path: PathLike) -> None:
    with staged(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        for name, features in layers.items():
            try:
                pyogrio.write_dataframe(features, draft, layer=name)
                pyogrio.read_info(draft, layer=name, force_feature_count=True)  # a full disk may cut it short silently
            except (DataSourceError, DataLayerError) as error:
                raise not_written(path) from error
