"""Drawing points to check a map by, and assessing it once they are checked."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.files import PathLike, check_output
from bluegreen.geo.classmap import OUTSIDE, ClassMap, all_nodata, as_class_map
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import M2_PER_HA, cell_sizes
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.geo.tiles import strips
from bluegreen.geo.vector import VectorLike, describe, find_field, read_vector, require_field, write_vector
from bluegreen.landcover.areas import cross_areas
from bluegreen.landcover.olofsson import Accuracy, estimate_accuracy
from bluegreen.notes import notify
from bluegreen.tables.values import text_of
from bluegreen.tables.writing import TABLE_SUFFIXES, write_table, write_workbook

_LEAST_A_CLASS = 50  # Olofsson's advice for rare classes


def accuracy_sample(
    source: RasterLike, points: int = 500, *, out: PathLike | None = None, seed: int = 0
) -> gpd.GeoDataFrame:
    """Random points, stratified by map class, with an empty `reference` field to fill in.

    They are shuffled and do not show the map's class, so that whoever checks them is not led by it.
    """
    if out is not None and check_output(out, [source], (".gpkg", ".geojson")).exists():
        raise InputError(f"{out} exists, and may hold points that you checked. Delete it, or choose another name.")
    classes, rng = as_class_map(open_raster(source)), np.random.default_rng(seed)
    tiles = strips(classes.grid)
    counts = np.array(
        [np.bincount(classes.read(tile.window).ravel(), minlength=OUTSIDE + 1)[:OUTSIDE] for tile in tiles]
    )
    codes = np.flatnonzero(totals := counts.sum(axis=0))
    if len(codes) == 0:
        raise all_nodata(classes.raster)
    if not 2 * len(codes) <= points <= 1_000_000:
        raise InputError(f"{points} points cannot check {len(codes)} classes. Give from {2 * len(codes)} to a million.")
    least = min(_LEAST_A_CLASS, points // len(codes))
    quotas = least + np.diff(np.rint(np.r_[0, totals[codes].cumsum()] / totals.sum() * (points - least * len(codes))))
    ranks = {
        code: rng.choice(totals[code], min(int(quota), totals[code]), replace=False)
        for code, quota in zip(codes, quotas, strict=True)
    }
    cells = []
    for tile, before, here in zip(tiles, counts.cumsum(axis=0) - counts, counts, strict=True):
        flat = classes.read(tile.window).ravel()
        for code, rank in ranks.items():
            own = rank[(rank >= before[code]) & (rank < before[code] + here[code])] - before[code]
            cells.append(np.flatnonzero(flat == code)[own] + tile.window.row_off * classes.grid.width)
    rows, columns = np.divmod(rng.permutation(np.concatenate(cells)), classes.grid.width)
    where = gpd.points_from_xy(*classes.grid.coordinates(columns + 0.5, rows + 0.5))
    sample = gpd.GeoDataFrame(
        {"point": np.arange(len(rows)) + 1, "reference": ""}, geometry=where, crs=classes.grid.crs
    )
    if out is not None:
        write_vector(sample, out)
    return sample


def map_accuracy(
    source: RasterLike,
    reference: VectorLike,
    *,
    field: str | None = None,
    cell_size_m: float | None = None,
    out: PathLike | None = None,
) -> Accuracy:
    """The error matrix and adjusted areas, from points whose `field` (by default `reference`) holds the true class.

    Areas are in hectares, or in cells for a map that has no cell size.
    """
    if out is not None:
        check_output(out, [source, reference], TABLE_SUFFIXES)
    classes = as_class_map(open_raster(source, cell_size_m=cell_size_m))
    grid = classes.grid
    row_areas = (
        cell_sizes(grid, classes.raster.name).area_m2 / M2_PER_HA if grid.has_cell_size else np.ones(grid.height)
    )
    result = assess(classes, read_reference(reference, grid, field), row_areas, describe(reference))
    if out is not None and Path(out).suffix.lower() == ".xlsx":
        write_workbook({"classes": result.classes, "matrix": result.matrix.reset_index()}, out)
    elif out is not None:
        write_table(result.classes, out)
    return result


def read_reference(source: VectorLike, grid: Grid, field: str | None = None) -> gpd.GeoDataFrame:
    """The checked points, with the column `truth` and any others that they have."""
    points = read_vector(source, grid)
    field = field or ("class" if find_field(points, "class") and not find_field(points, "reference") else "reference")
    points["truth"] = points[require_field(points, field, source)].map(text_of)
    if (points["truth"] == "").all():
        raise InputError(f"{describe(source)} has nothing in its field '{field}'. Enter each point's true class there.")
    return points


def assess(classes: ClassMap, points: gpd.GeoDataFrame, row_areas: np.ndarray, source: str) -> Accuracy:
    legend, areas = classes.raster.legend, cross_areas([classes], row_areas).dropna()
    centres = points.geometry.representative_point()
    cells = [~classes.grid.transform @ xy for xy in zip(centres.x, centres.y, strict=True)]
    codes = np.array(
        [
            classes.read(Window(int(np.floor(x)), int(np.floor(y)), 1, 1))[0, 0]
            if np.isfinite([x, y]).all()
            else OUTSIDE
            for x, y in cells
        ]
    )
    usable = (codes != OUTSIDE) & (points["truth"] != "").to_numpy()
    if not usable.all():
        notify(
            "maps",
            "{count} points of {source} are unchecked or off the map, and are left out.",
            count=int((~usable).sum()),
            source=source,
        )
    truth = [legend.name(legend.value(text, classes.raster.name)) for text in points["truth"][usable]]
    mapped = [legend.name(int(value)) for value in classes.values[codes[usable]]]
    matrix = pd.crosstab(np.array(mapped, object), np.array(truth, object))
    return estimate_accuracy(matrix, pd.Series(areas["area"].to_numpy(), [legend.name(value) for value in areas[0]]))
