"""Form parameters of every block or patch, and the places that are most like one of them (Eq. 30)."""

from collections.abc import Sequence
from functools import partial

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from rasterio.windows import Window

from bluegreen.errors import InputError, require_used
from bluegreen.files import PathLike
from bluegreen.form.blocks import SCALES, block_form
from bluegreen.form.diffusion import diffusion_map
from bluegreen.form.outlines import INVARIANTS, outline_form
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import M2_PER_HA, cell_sizes
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.outside import NoData
from bluegreen.geo.patches import as_patches, kinds_of, without_seams
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import RasterLike, open_image, open_map
from bluegreen.geo.sampling import sample_values
from bluegreen.geo.tiles import Tile, tiles
from bluegreen.geo.vector import VectorLike, describe, is_vector, read_areas, read_vector
from bluegreen.geo.zone_names import telling_fields
from bluegreen.outputs.checks import check_output
from bluegreen.pattern.measure import landscape_metrics
from bluegreen.pattern.writing import TABLE_OR_LAYER, write_table_or_layer
from bluegreen.workers import Jobs, start_workers

MAX_PLACES = 200_000
_LEAST_PATCH_HA = 0.1  # a smaller patch of a map is too few cells to have a form


def form_parameters(
    source: VectorLike | RasterLike,
    *,
    classes: Sequence[ClassKey] = (),
    block: int | None = None,
    min_area_ha: float | None = None,
    like: int | VectorLike | None = None,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
    jobs: Jobs = None,
) -> gpd.GeoDataFrame:
    """Measure the form of patches or blocks, and find places like a given one.

    Args:
        source: Polygons, a land-cover map or an image.
        classes: The classes of a map to measure. Without them, a raster is taken as an image.
        block: Measure squares of a raster, this many cells a side. None measures a map's patches, and blocks of 64 in
            an image.
        min_area_ha: Ignore patches or polygons under this many hectares. None means 0.1 on a map, and keeps all
            polygons.
        like: One row's `number`, or a layer whose first shape lies on it. The rows are then sorted by `unlikeness`.
            None compares nothing.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: The table to write: .csv, .xlsx, or .gpkg with shapes. None writes nothing.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A row, with its shape, for each piece of a layer, each patch of a map's classes, or each block of a raster.
    """
    if out is not None:
        check_output(out, [source, like], TABLE_OR_LAYER)
    if is_vector(source):
        for setting, value in (
            ("classes", classes),
            ("blocks", block),
            ("a cell size", cell_size_m),
            ("nodata", nodata),
        ):
            require_used(setting, value, "a raster", None)
        features = read_areas(source)
        frame = Frame.around(features)
        table, compared = _of_layer(features, frame, source, min_area_ha or 0)
    elif classes:
        raster = open_map(source, classes=classes, cell_size_m=cell_size_m, nodata=nodata)
        frame = Frame(raster.grid)
        least_ha = _LEAST_PATCH_HA if min_area_ha is None else min_area_ha
        table, compared = (
            _of_patches(raster, classes, frame, least_ha, jobs)
            if block is None
            else _of_blocks(raster, classes, block, jobs)
        )
    else:
        raster = open_image(source, cell_size_m=cell_size_m, nodata=nodata)
        frame = Frame(raster.grid)
        table, compared = _of_blocks(raster, classes, block or 64, jobs)
    if not 0 < len(table) <= MAX_PLACES:
        raise InputError(
            f"{describe(source) if is_vector(source) else raster.name} gives {len(table):,} places, and 1 to "
            f"{MAX_PLACES:,} are possible. Change the block or the least area."
        )
    standard = (
        ((compared - compared.mean()) / compared.std(ddof=0).where(lambda spread: spread > 1e-9)).fillna(0).to_numpy()
    )
    table = table.reset_index(drop=True).assign(number=np.arange(len(table)) + 1)
    table[["diffusion_1", "diffusion_2", "diffusion_3"]] = diffusion_map(standard)
    if like is not None:
        table["unlikeness"] = np.sqrt(np.square(standard - standard[_template(table, like, frame)]).mean(axis=1))
        table = table.sort_values("unlikeness", kind="stable")
    table = table[["number", *table.columns.drop("number")]]
    if out is not None:
        write_table_or_layer(table, out)
    return table


def _of_layer(
    features: gpd.GeoDataFrame, frame: Frame, source: VectorLike, min_area_ha: float
) -> tuple[gpd.GeoDataFrame, pd.DataFrame]:
    """Neighbours with different names or uses, such as districts, keep their own forms."""
    patches, shapes = as_patches(features, frame, source, kinds_of(telling_fields(features)))
    kept = frame.area_m2(shapes) >= min_area_ha * M2_PER_HA
    return _of_polygons(patches[kept], frame.as_on_the_ground(without_seams(shapes[kept])), 0)


def _of_patches(
    raster: Raster, classes: Sequence[ClassKey], frame: Frame, min_area_ha: float, jobs: Jobs
) -> tuple[gpd.GeoDataFrame, pd.DataFrame]:
    patches = landscape_metrics(
        raster, level="patch", metrics="AREA", groups={"chosen": classes}, shapes=True, jobs=jobs
    )
    chosen = patches[(patches["class"] == "chosen") & (patches["AREA"] >= min_area_ha)][["geometry"]]
    shapes = frame.as_on_the_ground(frame.in_metres(chosen.geometry.to_numpy()))
    return _of_polygons(chosen, shapes, cell_sizes(raster.grid).typical_m)


def _of_polygons(
    features: gpd.GeoDataFrame, shapes: np.ndarray, cell_m: float
) -> tuple[gpd.GeoDataFrame, pd.DataFrame]:
    # The steps of a traced outline run only two ways, whatever the patch's true form.
    form = outline_form(shapely.simplify(shapes, 0.75 * cell_m) if cell_m else shapes)
    table = features.assign(area_ha=shapely.area(shapes) / M2_PER_HA, **form)
    return table, np.log(table[list(INVARIANTS)] + [1, 0, 0, 0, 1])


def _of_blocks(
    raster: Raster, classes: Sequence[ClassKey], side: int, jobs: Jobs
) -> tuple[gpd.GeoDataFrame, pd.DataFrame]:
    if (
        side % 2**SCALES
        or not 0 < side <= min(raster.grid.shape)
        or raster.grid.width * raster.grid.height > MAX_PLACES * side**2
    ):
        raise InputError(
            f"A block of {side} cells does not suit {raster.name}. Give a multiple of 8 that fits, and that "
            f"makes at most {MAX_PLACES:,}."
        )
    values = [raster.legend.value(key, raster.name) for key in classes]
    ends = np.percentile(sample_values(raster), [0, 100] if raster.dtype == np.uint8 else [0.5, 99.5], axis=0)
    whole_blocks = raster.grid.crop(Window(0, 0, raster.grid.width // side * side, raster.grid.height // side * side))
    todo = tiles(whole_blocks, side * max(1024 // side, 1), halo=side)
    with start_workers(jobs) as workers:
        table = pd.concat(
            workers.map(partial(_blocks_of_tile, raster, values, ends, side), todo, "Measuring blocks")
        ).sort_values(["row", "column"])
    x, y = raster.grid.coordinates(
        *(
            side * (table[[name]].to_numpy() + steps)
            for name, steps in (("column", [0, 1, 1, 0]), ("row", [0, 0, 1, 1]))
        )
    )
    compared = table.filter(regex=r"_(mean|entropy|coherence_\d|detail_\d)$")
    return gpd.GeoDataFrame(table, geometry=shapely.polygons(np.dstack([x, y])), crs=raster.grid.crs), compared


def _blocks_of_tile(raster: Raster, classes: list[int], ends: np.ndarray, side: int, tile: Tile) -> pd.DataFrame:
    values, valid = raster.read(tile.padded)
    low, high = ends[..., None, None]
    scaled = np.isin(values[:1], classes) if classes else ((values - low) / np.maximum(high - low, 1e-9)).clip(0, 1)
    rows, columns = np.indices((tile.padded.height // side, tile.padded.width // side)).reshape(2, -1)
    table = {"row": rows + tile.padded.row_off // side, "column": columns + tile.padded.col_off // side}
    for number, plane in enumerate(np.where(valid, scaled, 0)):
        name = "cover" if classes else raster.bands[number] or f"band{number + 1}"
        table |= {
            f"{name}_{parameter}": column for parameter, column in block_form(plane.astype(np.float32), side).items()
        }
    counted = np.zeros(valid.shape, bool)
    counted[tile.inner] = valid[tile.inner]
    return pd.DataFrame(table)[counted.reshape(len(valid) // side, side, -1, side).mean(axis=(1, 3)).ravel() > 0.95]


def _template(table: gpd.GeoDataFrame, like: int | VectorLike, frame: Frame) -> int:
    if isinstance(like, int):
        found = np.flatnonzero(table["number"] == like)
    else:
        found = np.flatnonzero(
            shapely.intersects(
                table.geometry.to_numpy(), read_vector(like, frame.grid).geometry.iloc[0].representative_point()
            )
        )
    if not len(found):
        raise InputError(
            f"The place to match is none of the {len(table):,} found. Give its number, or a shape that lies on it."
        )
    return int(found[0])
