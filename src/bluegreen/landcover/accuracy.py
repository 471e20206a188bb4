"""Drawing points to check a map by, and assessing it once they are checked."""

from collections.abc import Iterable
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.geo.class_values import all_nodata
from bluegreen.geo.classmap import OUTSIDE, ClassMap, as_class_map
from bluegreen.geo.frame import Frame
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import M2_PER_HA, cell_sizes
from bluegreen.geo.inside import falls_between
from bluegreen.geo.layer_file import write_vector
from bluegreen.geo.outside import NoData
from bluegreen.geo.patches import merged
from bluegreen.geo.reading import RasterLike, open_map, open_raster
from bluegreen.geo.tiles import strips
from bluegreen.geo.vector import VectorLike, describe, find_field, read_shapes, require_field, simple_parts
from bluegreen.landcover.areas import cross_areas
from bluegreen.landcover.olofsson import Accuracy, TooFewCheckedError, estimate_accuracy, estimate_from_shapes
from bluegreen.names.text import text_of
from bluegreen.notes import notify
from bluegreen.outputs.checks import check_output
from bluegreen.tables.writing import TABLE_SUFFIXES, write_table, write_workbook

_LEAST_A_CLASS = 50  # Olofsson's advice for rare classes


def accuracy_sample(
    source: RasterLike, points: int = 500, *, nodata: NoData = None, out: PathLike | None = None, seed: int = 0
) -> gpd.GeoDataFrame:
    """Draw random points to check, stratified by map class.

    They are shuffled and do not show the map's class, so that whoever checks them is not led by it.

    Args:
        source: A land-cover map.
        points: How many points to draw, from two for each class to a million.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: The .gpkg or .geojson to write. None writes nothing.
        seed: The seed of the random choices.

    Returns:
        The points, with a `point` number and an empty `reference` field to fill in.
    """
    if out is not None:
        check_output(out, source, (".gpkg", ".geojson"))
    sample = draw_points(as_class_map(open_map(source, nodata=nodata)), points, seed)
    if out is not None:
        write_vector(sample, out)
    return sample


def draw_points(classes: ClassMap, points: int, seed: int) -> gpd.GeoDataFrame:
    rng = np.random.default_rng(seed)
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
    return gpd.GeoDataFrame({"point": np.arange(len(rows)) + 1, "reference": ""}, geometry=where, crs=classes.grid.crs)


def map_accuracy(
    source: RasterLike,
    reference: VectorLike,
    *,
    field: str | None = None,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
) -> Accuracy:
    """Assess a map by checked points or polygons.

    Areas are in hectares, or in cells for a map that has no cell size.

    Args:
        source: A land-cover map.
        reference: Shapes that hold the true class.
        field: Their field of true classes. None means `reference`.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: A .csv for the table of classes, or an .xlsx that also gets the matrix. None writes nothing.

    Returns:
        An `Accuracy` with the error `matrix`, the accuracies and adjusted areas of the `classes`, and the `overall`
        accuracy. Each margin is half a 95% interval.
    """
    if out is not None:
        check_output(out, [source, reference], TABLE_SUFFIXES)
    raster = open_raster(source, cell_size_m=cell_size_m, nodata=nodata)
    grid = raster.grid
    checked = read_reference(reference, grid, field)
    if (checked["truth"] == "").all():
        empty = reference_field(checked, field)
        raise InputError(
            f"{describe(reference)} has nothing in its field '{empty}'. Enter each point's true class there."
        )
    classes = as_class_map(open_map(raster, classes=checked["truth"].unique()))
    row_areas = (
        cell_sizes(grid, classes.raster.name).area_m2 / M2_PER_HA if grid.has_cell_size else np.ones(grid.height)
    )
    result = assess(classes, checked, mapped_areas(classes, row_areas), describe(reference))
    if out is not None and Path(out).suffix.lower() == ".xlsx":
        write_workbook({"classes": result.classes, "matrix": result.matrix.reset_index()}, out)
    elif out is not None:
        write_table(result.classes, out)
    return result


def read_reference(source: VectorLike, grid: Grid, field: str | None = None) -> gpd.GeoDataFrame:
    """The checked points or polygons, with the column `truth` and any others that they have."""
    points = read_shapes(source, grid)
    points["truth"] = points[require_field(points, reference_field(points, field), source)].map(text_of)
    return points


def reference_field(points: gpd.GeoDataFrame, given: str | None = None) -> str:
    return given or ("class" if find_field(points, "class") and not find_field(points, "reference") else "reference")


def mapped_areas(classes: ClassMap, row_areas: np.ndarray) -> pd.Series:
    """By the classes' names."""
    areas = cross_areas([classes], row_areas).dropna()
    return pd.Series(areas["area"].to_numpy(), [classes.raster.legend.name(value) for value in areas[0]])


def assess(classes: ClassMap, checked: gpd.GeoDataFrame, mapped_area: pd.Series, source: str) -> Accuracy:
    legend = classes.raster.legend
    is_checked = (checked["truth"] != "").to_numpy()
    if not is_checked.any():
        raise TooFewCheckedError(f"No point of {source} is checked yet. Enter each point's true class.")
    names = {
        text: legend.name(legend.value(text, classes.raster.name)) for text in checked["truth"][is_checked].unique()
    }
    shapes, truths = _units(checked[is_checked], checked["truth"][is_checked].map(names).to_numpy(), classes.grid)
    counts = np.array([_cells_under(classes, shape) for shape in shapes]).reshape(-1, OUTSIDE)
    on_map = counts.any(axis=1)
    if unused := int((~is_checked).sum() + (~on_map).sum()):
        notify(
            "maps",
            "{count} points of {source} are unchecked or off the map, and are left out.",
            count=unused,
            source=source,
        )
    codes = np.flatnonzero(counts.any(axis=0))
    cells = pd.DataFrame(
        counts[np.ix_(on_map, codes)], columns=[legend.name(int(value)) for value in classes.values[codes]]
    )
    truth = pd.Series(truths[on_map])
    if counts.sum(axis=1).max(initial=0) > 1:
        return estimate_from_shapes(cells, truth, mapped_area)
    return estimate_accuracy(cells.groupby(truth).sum().T, mapped_area)


def _units(checked: gpd.GeoDataFrame, truths: np.ndarray, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Each point, and each piece of ground of one true class, with that class."""
    parts, owners = simple_parts(checked.geometry.to_numpy())
    has_area = shapely.area(parts) > 0
    shapes = [parts[~has_area]]
    kinds = [truths[owners[~has_area]]]
    frame = Frame(grid)
    for name in np.unique(truths[owners[has_area]]):
        shapes.append(frame.on_grid(merged(frame.in_metres(parts[has_area & (truths[owners] == name)]))))
        kinds.append(np.full(len(shapes[-1]), name, object))
    return np.concatenate(shapes), np.concatenate(kinds)


def _cells_under(classes: ClassMap, shape: shapely.Geometry) -> np.ndarray:
    """How many cells of each code a shape holds. One that holds no cell's centre counts for the cell it lies in."""
    if shape.area == 0 or falls_between(shape, classes.grid):
        column, row = np.floor(~classes.grid.transform @ shape.point_on_surface().coords[0]).astype(int).tolist()
        codes: Iterable[np.ndarray] = [classes.read(Window(column, row, 1, 1))]
    elif (window := classes.grid.window_over(shape.bounds)) is not None:
        own = classes.cut_to(shape, window)
        codes = (own.read(strip.window) for strip in strips(own.grid))
    else:
        codes = []
    return sum(
        (np.bincount(part.ravel(), minlength=OUTSIDE + 1)[:OUTSIDE] for part in codes), np.zeros(OUTSIDE, np.int32)
    )
