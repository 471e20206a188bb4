"""Training labels, from shapes or from a raster, as a sample of cells on an image's grid."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import cv2
import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from rasterio.features import rasterize

from bluegreen.errors import InputError, listing, require_choice
from bluegreen.geo.class_values import MAX_CLASSES, class_values
from bluegreen.geo.grid import Grid
from bluegreen.geo.legend import ClassKey, numbers_among
from bluegreen.geo.outside import map_without_margin
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import RasterLike, open_raster
from bluegreen.geo.series import Renumbered
from bluegreen.geo.tiles import Tile, tiles
from bluegreen.geo.vector import (
    VectorLike,
    describe,
    find_field,
    is_vector,
    read_shapes,
    require_field,
)
from bluegreen.names.text import text_of
from bluegreen.notes import notify
from bluegreen.tables.values import year_of
from bluegreen.workers import SERIAL, Workers

LabelsLike: TypeAlias = VectorLike | RasterLike
Renames: TypeAlias = Mapping[Any, ClassKey | Sequence[ClassKey]]
_CELLS_A_GROUP = 150  # at most, so that one large sample cannot outweigh the others
_CELLS_A_CLASS = 2000  # at most, which bounds the time of training
_BLOCK = 48  # a label area larger than this is cut into groups of this side


@dataclass(frozen=True)
class Labels:
    """`names` has every class by its value in the map. Shapes have the columns `value` and `year`."""

    source: str
    names: dict[int, str]
    shapes: gpd.GeoDataFrame | None = None
    raster: Raster | None = None
    cells: pd.DataFrame | None = None  # as from `sample_cells`, in place of shapes or a raster

    def of_year(self, year: int) -> "Labels":
        """With the samples that have no year."""
        if self.shapes is None:
            return self
        return Labels(self.source, self.names, self.shapes[self.shapes["year"].isna() | (self.shapes["year"] == year)])

    def for_images(self, years: list[int]) -> "Labels":
        """Without the samples of other years. A class that has no others keeps them, as if they had no year."""
        if self.shapes is None:
            return self
        shapes = self.shapes
        is_other = shapes["year"].notna() & ~shapes["year"].isin(years)
        is_spare = is_other & ~is_other.groupby(shapes["value"]).transform("all")
        if is_spare.any():
            notify(
                "maps",
                "{count} samples are of {years}, which has no image, and are left out.",
                count=int(is_spare.sum()),
                years=listing(shapes["year"][is_spare].astype(int).unique().tolist()),
            )
        return Labels(self.source, self.names, shapes.assign(year=shapes["year"].mask(is_other))[~is_spare])


def read_labels(source: LabelsLike, grid: Grid, field: str = "class", renames: Renames | None = None) -> Labels:
    rename = _new_names(renames or {})
    if is_vector(source):
        return _of_shapes(source, grid, field, rename)
    raster = open_raster(source)
    if len(raster.bands) != 1:
        raise InputError(f"{raster.name} has {len(raster.bands)} bands. Labels need one, with a number for each class.")
    raster = map_without_margin(raster, {0, *numbers_among(rename or ())})
    if not (raster.grid.has_cell_size and grid.has_cell_size):
        if raster.grid.shape != grid.shape:
            raise InputError(
                f"{raster.name} is not the size of the image, and one of them is not georeferenced. Match them."
            )
        raster.grid = grid
    raster = raster.on(grid, categorical=True)
    names = {int(value): raster.legend.name(int(value)) for value in class_values(raster) if value != 0}
    if rename:
        olds = {raster.legend.value(key, raster.name, names): name for key, name in rename.items()}
        new_values = {name: index + 1 for index, name in enumerate(sorted(set(olds.values())))}
        raster = Renumbered(raster, {old: new_values.get(olds.get(old, ""), 0) for old in names}, raster.legend)
        names = {value: name for name, value in new_values.items()}
    return Labels(raster.name, names, raster=raster)


def _new_names(renames: Renames) -> dict[str, str]:
    """The new name of each old value, from {3: "water"} or from {"water": [3, 10]}."""
    new_names: dict[str, str] = {}
    for key, entry in renames.items():
        olds, name = (key, entry) if isinstance(entry, str) else (entry, key)
        new = text_of(name)
        for old in map(text_of, olds if isinstance(olds, Iterable) and not isinstance(olds, str) else [olds]):
            if new_names.setdefault(old, new) != new:
                raise InputError(f"{old} is renamed both {new_names[old]} and {new}. Choose one.")
    return new_names


def _of_shapes(source: VectorLike, grid: Grid, field: str, rename: Mapping[str, str] | None) -> Labels:
    features = read_shapes(source, grid)
    name = describe(source)
    texts = features[require_field(features, field, source)].map(text_of)
    if rename:
        # Proposed samples are named by cluster, except where the user has named one by itself.
        keys = features[cluster].map(text_of) if (cluster := find_field(features, "cluster")) else texts
        for key in rename:
            require_choice(f"value of {name}:", key, keys.unique())
        texts = keys.map(rename).fillna("").where((texts == "") | (keys is texts), texts)
    if (texts == "").all():
        raise InputError(f"{name} has nothing in its field '{field}'. Fill it in, or name the clusters (--rename).")
    if blank := int((texts == "").sum()):
        notify("maps", "{count} samples of {source} have no class and are left out.", count=blank, source=name)
    features = features[texts != ""]
    texts = texts[texts != ""]
    if texts.str.fullmatch(r"-?\d{1,9}").all():
        values = texts.astype(int)
        names = {value: str(value) for value in sorted(set(texts.astype(int)))}
    else:
        codes, _ = pd.factorize(texts.str.casefold(), sort=True)
        values = codes + 1
        names = texts.groupby(codes + 1).first().to_dict()
    if len(names) >= MAX_CLASSES:
        raise InputError(f"{name} has {len(names)} different values in '{field}'. Name the field of classes (--field).")
    years = (
        features[year_field].map(text_of)
        if (year_field := find_field(features, "year"))
        else pd.Series("", features.index)
    )
    for text in years.unique():
        if text and year_of(text) is None:
            raise InputError(f"{name} has '{text}' in its field 'year'. Give a year, or leave it empty.")
    table = {"value": values, "year": years.map(year_of).astype(float)}
    # The parts of a dissolved class are samples of their own.
    return Labels(name, names, gpd.GeoDataFrame(table, geometry=features.geometry).explode(ignore_index=True))


def sample_cells(labels: Labels, grid: Grid, seed: int, workers: Workers = SERIAL) -> pd.DataFrame:
    """Columns `row`, `column`, `value` and `group`. A group is a shape, or a connected piece of a label raster."""
    if labels.cells is not None:
        return _thinned(labels.cells.reset_index(drop=True), seed)
    if labels.raster is not None:
        parts = list(workers.map(partial(_cells_of_raster, labels.raster, seed), tiles(grid, 2048)))
    else:
        parts = _cells_of_shapes(labels, grid, seed)
    cells = pd.DataFrame(np.concatenate([np.empty((0, 4), int), *parts]), columns=["row", "column", "value", "group"])
    return _thinned(cells, seed)


def _thinned(cells: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Take turns among a class's groups, so that each is heard before any is heard twice."""
    cells = cells.sample(frac=1, random_state=seed)
    turn = cells.groupby(["value", "group"]).cumcount()
    in_turns = cells.loc[turn[turn < _CELLS_A_GROUP].sort_values(kind="stable").index]
    return in_turns.groupby("value").head(_CELLS_A_CLASS).sort_index().reset_index(drop=True)


def _cells_of_shapes(labels: Labels, grid: Grid, seed: int) -> list[np.ndarray]:
    shapes: gpd.GeoDataFrame = labels.shapes
    rng = np.random.default_rng(seed)
    parts = []
    for group, (shape, value) in enumerate(zip(shapes.geometry, shapes["value"], strict=True)):
        if (window := grid.window_over(shape.bounds)) is None:
            continue
        # Testing a lattice of cells keeps a huge polygon as cheap as a small one.
        step = max(int(np.sqrt(window.width * window.height / 40_000)), 1)
        (top, bottom), (left, right) = window.toranges()
        rows, columns = np.mgrid[top:bottom:step, left:right:step].reshape(2, -1)
        within = shapely.intersects_xy(shape, *grid.coordinates(columns + 0.5, rows + 0.5))
        if not within.any():  # a point, a line, or a polygon smaller than a cell
            touched = rasterize(
                [shape], (window.height, window.width), transform=grid.crop(window).transform, all_touched=True
            )
            rows, columns = np.nonzero(touched)
            rows = rows + top
            columns = columns + left
            within = np.ones(len(rows), bool)
        chosen = rng.permutation(np.flatnonzero(within))[:_CELLS_A_GROUP]
        parts.append(np.column_stack([rows[chosen], columns[chosen], np.tile([value, group], (len(chosen), 1))]))
    return parts


def _cells_of_raster(raster: Raster, seed: int, tile: Tile) -> np.ndarray:
    (values,), valid = raster.read(tile.window)
    top = tile.window.row_off
    left = tile.window.col_off
    parts = [np.empty((0, 4), int)]
    rng = np.random.default_rng([seed, top, left])
    labelled = values[valid & (values != 0)]
    is_whole_map = labelled.size > values.size / 2
    for value in pd.unique(labelled):
        own = (valid & (values == value)).view(np.uint8)
        _, pieces, sizes, _ = cv2.connectedComponentsWithStats(own)
        # A whole map's class edges are seldom exact, so only its interiors teach.
        interior = cv2.erode(own, np.ones((3, 3), np.uint8))
        cells = np.flatnonzero(interior if is_whole_map and interior.sum() > 200 else own)
        rows, columns = np.divmod(rng.choice(cells, min(len(cells), 2 * _CELLS_A_CLASS), replace=False), own.shape[1])
        piece = pieces[rows, columns]
        is_large = sizes[piece, cv2.CC_STAT_AREA] > _BLOCK**2
        corner_row = np.where(is_large, rows // _BLOCK * _BLOCK, sizes[piece, cv2.CC_STAT_TOP]) + top
        corner_column = np.where(is_large, columns // _BLOCK * _BLOCK, sizes[piece, cv2.CC_STAT_LEFT]) + left
        group = corner_row * raster.grid.width + corner_column
        parts.append(np.column_stack([rows + top, columns + left, np.full(len(rows), int(value)), group]))
    return np.concatenate(parts)


def report_losses(labels: Labels, usable: pd.DataFrame, image: str) -> None:
    """Count the samples that lie off the image or on nodata, and name any class that is left without one."""
    kept = Counter(usable["value"])
    values = labels.names
    if len(kept) < 2:
        raise InputError(
            f"{labels.source} gives {image} samples of {listing(values[value] for value in kept) or 'no class'}, "
            "and at least two classes are needed. Check that the samples lie on the image, and their CRS and years."
        )
    report_dropped(labels, usable, image)
    if lost := [name for value, name in values.items() if value not in kept]:
        notify(
            "maps",
            "{image} has no usable sample of {names}, so its map lacks that class.",
            image=image,
            names=listing(lost),
        )


def report_dropped(labels: Labels, usable: pd.DataFrame, image: str) -> None:
    offered = 0 if labels.shapes is None else labels.shapes["value"].value_counts().clip(upper=_CELLS_A_CLASS).sum()
    if (dropped := int(offered - usable["group"].nunique())) > 0:
        notify(
            "maps", "{count} samples lie off {image} or on its nodata, and are left out.", count=dropped, image=image
        )
