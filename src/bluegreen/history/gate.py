"""The final maps of a series, made tile by tile from each year's draft."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bluegreen.geo.grid import Grid
from bluegreen.geo.inside import inside
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import Raster
from bluegreen.geo.tiles import BLOCK, Tile, tiles
from bluegreen.geo.writing import RasterOutput, class_storage
from bluegreen.history.farmland import with_farmland
from bluegreen.history.holding import held_where_unchanged
from bluegreen.history.series import Series
from bluegreen.landcover.classify import confidence_output, confidence_path
from bluegreen.landcover.mapping import sieve_halo, without_specks
from bluegreen.workers import Workers

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    import shapely

_FEW_YEARS = 12  # a worker holds its tile of every year, so more years get smaller tiles
_SLIVER = 8  # the part of a region below which a patch is one
_TALLIES = ["cells", "filled", "steadied", "unlike", "passing", "clear", "assumed_crops"]


@dataclass(frozen=True)
class Draft:
    """A year's map from its own image alone."""

    classes: Raster
    confidence: Raster


@dataclass(frozen=True)
class Gate:
    series: Series
    drafts: Mapping[int, Draft]
    legend: Legend
    green: Sequence[int]  # its classes
    least_cells: int
    region: int  # cells across the units that were classified
    boundary: "shapely.Geometry | None"
    cropped: Mapping[int, Raster]  # of the years that have several scenes

    @property
    def grid(self) -> Grid:
        return self.series.images[self.series.base].grid

    @property
    def values(self) -> np.ndarray:
        """A class's code is its place among these, from 1. Code 0 is a gap."""
        return np.array(sorted(self.legend.colours))

    @property
    def _least_cells(self) -> int:
        """Two years' regions cut slivers from each other, which neither map has."""
        return max(self.least_cells, self.region**2 // _SLIVER if self.series.relations else 1)

    def write(self, paths: Mapping[int, Path], workers: Workers) -> pd.DataFrame:
        """Write each year's map and its confidence. The table gives, by year, the percentage of the study area that:

        was `filled` from the nearest clear year; `steadied`, as the image shows no change; is `unlike` every class;
        is `passing`, with a class for that date alone; is `clear` in that year's own image; and has
        `assumed_crops`, on the evidence of other years alone.
        """
        grain = self.series.grain
        reach = sieve_halo(self._least_cells) + 2 * self.region * (self.region > 1)
        dtype, nodata = class_storage(self.values.tolist())
        stored = np.r_[nodata, self.values].astype(dtype)
        side = BLOCK * (4 if len(self.drafts) <= _FEW_YEARS else 2)
        todo = tiles(self.grid, side, halo=grain * -(-reach // grain))
        tallies = np.zeros((len(self.drafts), len(_TALLIES)))
        with ExitStack() as files:
            outputs = [
                (
                    files.enter_context(RasterOutput(paths[year], self.grid, dtype, nodata=nodata, legend=self.legend)),
                    files.enter_context(confidence_output(confidence_path(paths[year]), self.grid)),
                )
                for year in self.drafts
            ]
            for tile, (codes, quality, counts) in zip(
                todo, workers.map(self._tile, todo, "Comparing years"), strict=True
            ):
                tallies += counts
                for index, (map_out, confidence_out) in enumerate(outputs):
                    map_out.write(tile.window, stored[codes[index]])
                    confidence_out.write(tile.window, quality[index])
        return pd.DataFrame(100 * tallies[:, 1:] / np.maximum(tallies[:, :1], 1), list(self.drafts), _TALLIES[1:])

    def _tile(self, tile: Tile) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        years = list(self.drafts)
        drafted = np.array([self._codes(draft.classes, tile) for draft in self.drafts.values()])
        quality = np.array([draft.confidence.read(tile.padded).values for draft in self.drafts.values()])
        is_unlike = quality[:, 1] == 1
        is_green = np.r_[False, np.isin(self.values, self.green)]
        codes = held_where_unchanged(drafted, quality, self.series, tile.padded, self.region, is_green)
        is_steadied = codes != drafted
        _bridge_gaps(codes, years)
        is_assumed = np.zeros(codes.shape, bool)
        if self.cropped:
            cropped = {year: raster.read(tile.padded) for year, raster in self.cropped.items()}
            codes, is_assumed = with_farmland(codes, years, cropped)
        for index, own in enumerate(codes):
            codes[index] = without_specks(own, self._least_cells)

        is_passing = np.zeros(codes.shape, bool)
        is_passing[1:-1] = (codes[:-2] == codes[2:]) & (codes[1:-1] != codes[2:])
        inner = (..., *tile.inner)
        area = codes[inner] > 0
        if self.boundary is not None:
            area = np.broadcast_to(inside(self.boundary, self.grid.crop(tile.window)), area.shape)
        flags = (codes >= 0, (drafted == 0) & (codes > 0), is_steadied, is_unlike, is_passing, drafted > 0, is_assumed)
        counts = [[np.count_nonzero(own) for own in flag[inner] & area] for flag in flags]
        return codes[inner], quality[inner], np.transpose(counts)

    def _codes(self, classes: Raster, tile: Tile) -> np.ndarray:
        (values,), valid = classes.read(tile.padded)
        codes = np.zeros(values.shape, np.uint8)
        for code, value in enumerate(self.values.tolist(), 1):
            codes += (valid & (values == value)) * np.uint8(code)
        return codes


def _bridge_gaps(codes: np.ndarray, years: list[int]) -> None:
    """A hidden cell takes its class from the nearest clear year."""
    clear = codes.copy()
    for own, year in zip(codes, years, strict=True):
        for other in np.argsort(np.abs(np.subtract(years, year)), kind="stable")[1:]:
            if own.all():
                break
            np.copyto(own, clear[other], where=own == 0)
