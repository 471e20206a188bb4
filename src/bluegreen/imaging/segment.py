"""An image to regions: superpixels tile by tile, then one cut of the graph that they all form."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import RasterLike, open_image
from bluegreen.geo.sampling import sample_values
from bluegreen.geo.tiles import Tile, tiles
from bluegreen.geo.writing import GEOTIFF, RasterOutput
from bluegreen.imaging.ant_cut import Layer, ant_cut
from bluegreen.imaging.colour import ColourSpace
from bluegreen.imaging.gradients import blur, gradient
from bluegreen.imaging.histograms import region_histograms
from bluegreen.imaging.superpixels import Borders, Superpixels, borders, merged_borders, superpixels
from bluegreen.outputs.checks import check_output
from bluegreen.workers import Jobs, start_workers

MAX_SUPERPIXELS = 6_000_000
_TILE_STEPS = 128  # superpixels a side of a tile
_HALO_STEPS = 4  # superpixels around it, so that regions at its edge have their neighbours


@dataclass(frozen=True)
class Segmentation:
    regions: Raster  # numbered from 1; 0 where there is no data
    count: int


@dataclass(frozen=True)
class _Piece:
    """A tile's part of the graph. `rims` are the vertices and the contrast along its top, bottom, left and right."""

    layer: Layer
    rims: list[tuple[np.ndarray, np.ndarray]]
    packed_labels: bytes


def segment(
    images: RasterLike | Sequence[RasterLike],
    *,
    detail: float = 1.0,
    superpixel: int | None = None,
    ants: bool = True,
    bands: Sequence[str] = (),
    nodata: NoData = None,
    out: PathLike | None = None,
    seed: int = 0,
    jobs: Jobs = None,
) -> Segmentation:
    """Cut an image into regions of like colour and texture.

    Args:
        images: One image, or a file for each band.
        detail: More than 1 gives more regions, and less than 1 fewer.
        superpixel: A superpixel's side in cells, from 2 to 1,000. None suits it to the image's size.
        ants: Search the cut with the ant colony.
        bands: The bands' names in order, such as blue, green, red and nir. Empty keeps the names in the file.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: A GeoTIFF of region numbers, or a GeoPackage or GeoJSON of polygons. None writes nothing.
        seed: The seed of the random choices.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Segmentation` with a raster of `regions`, numbered from 1, and their `count`.
    """
    if out is not None:
        check_output(out, images, (*GEOTIFF, ".gpkg", ".geojson"))
    raster = open_image(images, bands=bands, nodata=nodata)
    grid = raster.grid
    cells = raster.grid.width * raster.grid.height
    step = superpixel or int(max(np.clip(np.sqrt(cells / 2500), 3, 14), np.sqrt(2 * cells / MAX_SUPERPIXELS)))
    if not (detail > 0 and 2 <= step <= 1000 and cells / step**2 <= MAX_SUPERPIXELS):
        raise InputError(
            f"Give a detail above 0, and a superpixel of 2 to 1,000 cells that makes at most {MAX_SUPERPIXELS:,}."
        )
    todo = tiles(grid, step * min(_TILE_STEPS, 2048 // step), halo=step * _HALO_STEPS)
    as_polygons = out is not None and Path(out).suffix.lower() not in GEOTIFF
    with start_workers(jobs) as workers:
        colour = ColourSpace.fit(sample_values(raster), raster.bands)
        pieces = list(workers.map(partial(_describe, raster, colour, step), todo, "Finding superpixels"))
        firsts = np.cumsum([0, *(len(piece.layer.sizes) for piece in pieces)])
        regions = ant_cut(_whole_graph(pieces, firsts, todo), step, detail, seed, ants).astype(np.int32) + 1
        with RasterOutput(None if as_polygons else out, grid, np.int32, nodata=0, threads=workers.count) as output:
            for tile, piece, first, end in zip(todo, pieces, firsts, firsts[1:], strict=False):
                labels = np.frombuffer(zlib.decompress(piece.packed_labels), np.int32)
                output.write(
                    tile.window, np.r_[regions[first:end], np.int32(0)][labels].reshape(tile.window.height, -1)
                )
    if out is not None and as_polygons:
        _write_polygons(output.raster(), out)
    return Segmentation(output.raster(), int(regions.max()))


def _write_polygons(regions: Raster, out: PathLike) -> None:
    import geopandas as gpd

    from bluegreen.geo.layer_file import write_vector
    from bluegreen.geo.tracing import trace_regions

    shapes = trace_regions(regions.read().values[0], regions.grid)
    write_vector(gpd.GeoDataFrame({"region": np.arange(len(shapes)) + 1}, geometry=shapes, crs=regions.grid.crs), out)


def _describe(raster: Raster, colour: ColourSpace, step: int, tile: Tile) -> _Piece:
    pixels = raster.read(tile.padded)
    channels = colour.channels(pixels)
    found = superpixels(channels, pixels.valid, step)
    # A superpixel that a seam cuts is a vertex on each side. Both get the histogram of the whole, and so rejoin first.
    sizes = np.bincount(found.labels.ravel() + 1)[1:]
    inner = np.bincount(found.labels[tile.inner].ravel() + 1, minlength=found.total + 1)[1:]
    present = inner > 0
    histograms = region_histograms(found, channels)[present] * (inner / sizes)[present, None].astype(np.float32)
    labels = np.r_[np.cumsum(present) - 1, -1].astype(np.int32)[found.labels[tile.inner]]
    contrast = _contrast(channels)[tile.inner]
    rims = [(labels[side].copy(), contrast[side].copy()) for side in (0, -1, np.s_[:, 0], np.s_[:, -1])]
    return _Piece(
        Layer(histograms, inner[present].astype(float), borders(labels, contrast)),
        rims,
        zlib.compress(labels.tobytes(), 1),
    )


def _contrast(channels: np.ndarray) -> np.ndarray:
    return np.sum([cv2.magnitude(*gradient(blur(channel, 1.5))) for channel in channels], axis=0)


def ant_regions(found: Superpixels, channels: np.ndarray, step: int, detail: float) -> Superpixels:
    """One tile's superpixels, joined by the ant colony."""
    sizes = np.bincount(found.labels.ravel() + 1, minlength=found.total + 1)[1:].astype(float)
    layer = Layer(region_histograms(found, channels), sizes, borders(found.labels, _contrast(channels)))
    regions = ant_cut(layer, step, detail, seed=0)
    return Superpixels(np.r_[regions, -1].astype(np.int32)[found.labels], int(regions.max(initial=-1)) + 1)


def _whole_graph(pieces: list[_Piece], firsts: np.ndarray, todo: list[Tile]) -> Layer:
    across = sum(tile.window.row_off == 0 for tile in todo)
    parts = []
    for index, piece in enumerate(pieces):
        one, other, length, strength = piece.layer.borders
        parts.append((one + firsts[index], other + firsts[index], length, strength))
        for neighbour, own_rim, other_rim, exists in (
            (index - across, 0, 1, index >= across),
            (index - 1, 2, 3, index % across),
        ):
            if exists:
                here, contrast = piece.rims[own_rim]
                there, _ = pieces[neighbour].rims[other_rim]
                both = (here >= 0) & (there >= 0)
                parts.append(
                    (here[both] + firsts[index], there[both] + firsts[neighbour], np.ones(both.sum()), contrast[both])
                )
    return Layer(
        np.concatenate([piece.layer.histograms for piece in pieces]),
        np.concatenate([piece.layer.sizes for piece in pieces]),
        merged_borders(Borders(*map(np.concatenate, zip(*parts, strict=True)))),
    )
