"""Images and samples to a land-cover map."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, require_used
from bluegreen.files import PathLike
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import M2_PER_HA, cell_sizes
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import BandChoice, Raster
from bluegreen.geo.reading import RasterLike, open_image, open_raster
from bluegreen.geo.roles import roles_of
from bluegreen.geo.writing import GEOTIFF, RasterOutput, class_storage
from bluegreen.landcover.choices import Options, Scenes, settled
from bluegreen.landcover.heights import WithHeights, require_above_ground
from bluegreen.landcover.index_rules import IndexRules
from bluegreen.landcover.labels import Labels, LabelsLike, Renames, read_labels
from bluegreen.landcover.lesson import Teacher, learn
from bluegreen.landcover.mapping import NO_CONFIDENCE, TileMapper
from bluegreen.landcover.model import LandcoverModel
from bluegreen.landcover.palette import coloured
from bluegreen.landcover.spectral import standard_names
from bluegreen.notes import collect_notes
from bluegreen.outputs.checks import check_output
from bluegreen.workers import Jobs, Workers, start_workers


@dataclass(frozen=True)
class Classification:
    map: Raster
    confidence: Raster  # bands: confidence in percent, and 1 where the land is unlike every class
    classes: pd.DataFrame
    method: str
    min_cells: int
    separability: float | None  # how well held-out samples are told apart. It is not the map's accuracy
    unlike_share: float | None
    rules: LandcoverModel | IndexRules

    @property
    def model(self) -> LandcoverModel | None:
        return self.rules if isinstance(self.rules, LandcoverModel) else None

    @property
    def features(self) -> str:
        return "ready" if self.model and self.model.is_ready else "classic"


def classify(
    images: RasterLike | Sequence[RasterLike],
    train: LabelsLike | None = None,
    *,
    field: str = "class",
    rename: Renames | None = None,
    model: LandcoverModel | PathLike | None = None,
    bands: Sequence[str] = (),
    heights: RasterLike | None = None,
    features: str = "auto",
    backbone: PathLike | None = None,
    method: str = "auto",
    min_area_m2: float | None = None,
    coordinates: bool = False,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
    seed: int = 0,
    jobs: Jobs = None,
) -> Classification:
    """Make a land-cover map from samples, from a stored model, or from the image alone.

    Give `train` or `model`, not both. With neither, the ready model maps a colour image finer than 2 m as water, trees,
    grass, building, paved and bare, and spectral indices map any other as water, green, built and bare.

    Args:
        images: One image, or a file for each band.
        train: Shapes with a class `field`, or a raster whose 0 is unlabelled. None trains on no samples of yours.
        field: The samples' field of classes.
        rename: Turns the samples' values, such as the numbers of proposed clusters, into class names, as `{3: "water"}`
            or `{"water": [3, 10]}`, and leaves out the rest. None keeps them as they are.
        model: A stored model, or its file, to apply in place of training. None applies none.
        bands: The bands' names in order, such as blue, green, red and nir. Empty keeps the names in the file.
        heights: Metres above the ground, as `mosaic` writes them. None uses no heights.
        features: "ready", "classic", which need no download and are faster, or "auto" for the first where it suits.
        backbone: A folder with the model.safetensors of facebook/dinov2-small. None takes the one that
            BLUEGREEN_BACKBONE names, or else downloads it once.
        method: "auto", "regions", "pixels", or "paper" for paper A's own ant-colony regions and network.
        min_area_m2: The minimum mapping unit in square metres. None means 3 cells by pixels, a superpixel by regions,
            and no minimum for "paper".
        coordinates: Use x and y as features, as paper A does.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: The GeoTIFF to write. Beside it go NAME_confidence.tif and, after training, NAME.model.json. None writes
            nothing.
        seed: The seed of the random choices.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Classification` with the `map`, its `confidence`, a table of `classes`, the `model`, and which `features`
        were used.
    """
    if train is not None and model is not None:
        raise InputError("Both samples and a stored model were given. Choose one.")
    options = Options(method, min_area_m2, coordinates, seed, features, None if backbone is None else Path(backbone))
    if out is not None:
        models = [Path(out).with_suffix(".model.json")] if train is not None else []
        check_output(out, [images, train, model, heights], GEOTIFF)
        for path in (confidence_path(out), *models):
            check_output(path, [images, train, model, heights])
    require_used("features", features != "auto", "samples or the image alone", model is None)
    require_used("the method 'paper'", method == "paper", "samples or a model", train is not None or model is not None)
    require_used("new names for classes", rename, "samples", train)
    raster = open_image(images, bands=bands, cell_size_m=cell_size_m, nodata=nodata)
    if heights is not None:
        raster = _with_heights(raster, open_raster(heights), options, is_taught=not (train is None and model is None))
    teacher = read_labels(train, raster.grid, field, rename) if train is not None else model
    teacher = teacher if isinstance(teacher, Labels | LandcoverModel | None) else LandcoverModel.load(teacher)
    with start_workers(jobs) as workers:
        result = classify_raster(raster, teacher, options, workers, out)
    if out is not None and train is not None and result.model is not None:
        result.model.save(Path(out).with_suffix(".model.json"))
    return result


def _with_heights(raster: Raster, heights: Raster, options: Options, is_taught: bool) -> Raster:
    require_above_ground(heights)
    raster = with_standard_names(raster)
    is_ready = settled(options, raster, cell_size_of(raster), has_samples=False).features == "ready"
    require_used("heights", heights, "samples or the ready model", is_taught or is_ready)
    return WithHeights(raster, heights)


def cell_size_of(raster: Raster) -> float | None:
    return cell_sizes(raster.grid, raster.name).typical_m if raster.grid.has_cell_size else None


def confidence_path(map_path: PathLike) -> Path:
    return Path(map_path).with_stem(f"{Path(map_path).stem}_confidence")


def confidence_output(path: Path | None, grid: Grid) -> RasterOutput:
    return RasterOutput(path, grid, np.uint8, nodata=NO_CONFIDENCE, bands=("confidence", "unlike"))


def with_standard_names(raster: Raster) -> Raster:
    return BandChoice(raster, range(len(raster.bands)), standard_names(raster.bands))


def classify_raster(
    raster: Raster, teacher: Teacher, options: Options, workers: Workers, out: PathLike | None
) -> Classification:
    raster = with_standard_names(raster)
    cell_m = cell_size_of(raster)
    if options.min_area_m2 is not None and cell_m is None:
        raise InputError(f"{raster.name} is not georeferenced, so a minimum area means nothing. Give --cell-size.")
    if teacher is None or isinstance(teacher, Labels):
        options = settled(options, raster, cell_m, has_samples=teacher is not None)
    lesson = learn(Scenes(raster, options, cell_m, workers), teacher)
    tasks = [(tile, lesson.scene and lesson.scene.take(tile)) for tile in lesson.tiles]
    result = _write_map(lesson.mapper, tasks, lesson.names, workers, out)
    if (samples := lesson.samples) is not None:
        by_class = samples.assign(right=samples["held_out"] == samples["value"]).groupby("value")
        learnt = pd.DataFrame({"samples": by_class["group"].nunique(), "separability": by_class["right"].mean()})
        result = replace(result, classes=result.classes.join(learnt, on="value"))
    return result


def _write_map(
    mapper: TileMapper, tasks: Sequence[tuple], names: dict[int, str], workers: Workers, out: PathLike | None
) -> Classification:
    grid = mapper.raster.grid
    legend = coloured(names, roles_of(names))
    dtype, nodata = class_storage(names)
    values: np.ndarray = np.array([nodata, *names], dtype)
    counts = np.zeros(len(values), np.int64)
    unlike = 0
    area_ha = np.zeros(len(counts))
    with collect_notes():
        row_ha = cell_sizes(grid).area_m2 / M2_PER_HA if grid.has_cell_size else np.full(grid.height, np.nan)
    with ExitStack() as files:
        map_out = files.enter_context(RasterOutput(out, grid, dtype, nodata=nodata, legend=legend))
        quality_out = files.enter_context(confidence_output(None if out is None else confidence_path(out), grid))
        for (tile, _), (classes, quality) in zip(tasks, workers.map(mapper, tasks, "Classifying"), strict=True):
            map_out.write(tile.window, values[classes])
            quality_out.write(tile.window, quality)
            by_row = np.array([np.bincount(row, minlength=len(counts)) for row in classes])
            counts = counts + by_row.sum(axis=0)
            area_ha = area_ha + row_ha[tile.window.toslices()[0]] @ by_row
            unlike += int(np.count_nonzero(quality[1] == 1))
    total = max(counts[1:].sum(), 1)
    model = mapper.rules if isinstance(mapper.rules, LandcoverModel) else None
    table = pd.DataFrame(
        {
            "value": list(names),
            "class": list(names.values()),
            "percent": 100 * counts[1:] / total,
            "area_ha": area_ha[1:],
        }
    )
    method = "indices" if model is None else model.describer.method
    return Classification(
        map_out.raster(),
        quality_out.raster(),
        table,
        method,
        mapper.least_cells,
        model.separability if model else None,
        float(unlike / total) if model and model.separability is not None else None,
        mapper.rules,
    )
