"""Describing a tile's regions, or its pixels, in numbers that a network can classify."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from bluegreen.geo.grid import Grid
from bluegreen.geo.raster import ArrayRaster, Raster
from bluegreen.geo.tiles import Tile, tiles
from bluegreen.imaging import gradients
from bluegreen.imaging.colour import ColourSpace
from bluegreen.imaging.gradients import COS2, COS4, ENERGY, SIN2, SIN4, blur, shrink
from bluegreen.imaging.segment import ant_regions
from bluegreen.imaging.superpixels import Superpixels, borders, region_means, superpixels
from bluegreen.landcover.spectral import spectral_indices

_CONTEXT_SHRINK = 4  # the surroundings are described on an image so many times coarser, for speed
_FIELD_SIDE = 3
_PAPER_DETAIL = 4.0  # of the cut. A region has one class, so too many do less harm than too few
_ALIKE = 7.0  # the difference in colour at which neighbours share 1/e of their evidence


class Block(NamedTuple):
    columns: np.ndarray
    emphasis: float = 1.0  # how much they count beside the others
    looks_around: bool = False  # whether they describe more than the unit itself


@dataclass(frozen=True)
class Described:
    """The units of a padded tile, which are superpixels or single pixels, and how alike neighbours are."""

    labels: np.ndarray
    features: np.ndarray
    emphasis: np.ndarray
    looks_around: np.ndarray
    links: np.ndarray  # (2, link): the units that touch
    affinity: np.ndarray


@dataclass(frozen=True)
class Describer:
    """`step` is a superpixel's side in cells, and 1 describes pixels. `paper` keeps to paper A's own features."""

    bands: tuple[str, ...]
    colour: ColourSpace
    step: int
    paper: bool = False
    coordinates: bool = False

    @property
    def method(self) -> str:
        if self.paper:
            return "paper"
        return "pixels" if self.step == 1 else "regions"

    def tiles(self, grid: Grid, least_halo: int = 0) -> list[Tile]:
        # Tiles start on whole superpixels and whole context cells, so that neighbours compute the same values.
        unit = int(np.lcm(self.step, _CONTEXT_SHRINK))
        side, halo = (512, 16) if self.step == 1 else (1792, max(96, 6 * self.step))
        return tiles(grid, -(-side // unit) * unit, halo=-(-max(halo, least_halo) // unit) * unit)

    def __call__(self, raster: Raster, tile: Tile) -> Described:
        pixels = raster.read(tile.padded)
        valid = pixels.valid
        channels = self.colour.channels(pixels)
        if self.step == 1:
            regions = Superpixels(
                np.where(valid, valid.cumsum(dtype=np.int32).reshape(valid.shape) - 1, -1), int(valid.sum())
            )
            planes = self._pixel_planes(np.where(valid, pixels.values, 0).astype(np.float32), channels)
            blocks = [Block(_of_valid(planes, valid))]
            colours = _of_valid(channels, valid)
        elif self.paper:
            regions = ant_regions(superpixels(channels, valid, self.step), channels, self.step, _PAPER_DETAIL)
            colours = region_means(regions, channels, 1)
            blocks = _paper_blocks(regions, np.where(valid, pixels.values, 0).astype(np.float32), channels[0])
        else:
            regions = superpixels(channels, valid, self.step)
            colours, blocks = self._region_blocks(regions, pixels.values, valid, channels)
        if self.coordinates:
            corner = np.array([tile.padded.row_off, tile.padded.col_off])[:, None, None]
            blocks.append(Block(region_means(regions, (np.indices(valid.shape) + corner).astype(np.float32), 1)))
        return described(regions, self.step, colours, blocks)

    def of_cells(self, raster: Raster, task: tuple[Tile, np.ndarray, np.ndarray]) -> Described:
        """For plain pixels, only these rows and columns of the padded tile, in one row."""
        tile, rows, columns = task
        values, valid = (part[..., None, rows, columns] for part in raster.read(tile.padded))
        few = ArrayRaster(np.ma.array(values, mask=np.broadcast_to(~valid, values.shape)))
        return self(few, Tile(few.grid.whole, few.grid.whole))

    def _pixel_planes(self, values: np.ndarray, channels: np.ndarray) -> np.ndarray:
        """Pixels go without context: samples are drawn well inside things, so it would misjudge every edge."""
        if self.paper:
            return np.array([*values, cv2.magnitude(*gradients.gradient(channels[0]))])
        return np.array([*values, *spectral_indices(values, self.bands).values()])

    def _region_blocks(
        self, regions: Superpixels, values: np.ndarray, valid: np.ndarray, channels: np.ndarray
    ) -> tuple[np.ndarray, list[Block]]:
        light = channels[0]
        across, down = gradients.gradient(light)
        moments = gradients.orientation_moments(across, down, np.empty((5, *light.shape), np.float32))
        roughness = np.log1p(cv2.magnitude(across, down))
        colours, looks = own_looks(regions, channels, roughness)
        blocks = [
            *looks,
            Block(_coherence(region_means(regions, moments[:3], 1).T, COS2, SIN2)[:, None]),
            Block(gradients.gradient_fields(regions, roughness, _FIELD_SIDE), 0.2, looks_around=True),
            Block(region_means(regions, _context(channels, roughness, moments), _CONTEXT_SHRINK), looks_around=True),
            Block(region_means(regions, _profile(shrink(light, 2)), 2), looks_around=True),
        ]
        if not self.colour.is_photo:
            means = region_means(regions, np.where(valid, values, 0).astype(np.float32), 1)
            indices = spectral_indices(means.T, self.bands).values()
            blocks += [Block(means), *(Block(index[:, None], 1.5) for index in indices)]
        return colours, blocks


def _paper_blocks(regions: Superpixels, values: np.ndarray, light: np.ndarray) -> list[Block]:
    """Each band's mean, and the gradient field of Eq. 10-12."""
    strength = np.log1p(cv2.magnitude(*gradients.gradient(light)))
    return [Block(region_means(regions, values, 1)), Block(gradients.gradient_fields(regions, strength, _FIELD_SIDE))]


def own_looks(
    regions: Superpixels, channels: np.ndarray, roughness: np.ndarray | None = None
) -> tuple[np.ndarray, list[Block]]:
    """Each region's mean colour, and 11 columns of its colour and texture."""
    light = channels[0]
    if roughness is None:
        roughness = np.log1p(cv2.magnitude(*gradients.gradient(light)))
    speckle = np.log1p(np.abs(cv2.Laplacian(light, cv2.CV_32F)))
    colours, squares = (region_means(regions, planes, 1) for planes in (channels, channels * channels))
    lightness = np.maximum(colours[:, :1], 0)
    return colours, [
        Block(colours),
        Block(np.hstack([colours[:, 1:] / (lightness + 15), np.log(lightness + 3)])),
        Block(_log_deviation(colours, squares), 0.6),
        Block(region_means(regions, np.array([roughness, speckle]), 1)),
    ]


def described(regions: Superpixels, step: int, colours: np.ndarray, blocks: list[Block]) -> Described:
    one, other, length, _ = borders(regions.labels)
    differences = colours.take(one, axis=0) - colours.take(other, axis=0)
    affinity = length / step * np.exp(np.sqrt(np.einsum("ij,ij->i", differences, differences)) / -_ALIKE)
    widths = [block.columns.shape[1] for block in blocks]
    return Described(
        regions.labels,
        np.concatenate([block.columns for block in blocks], axis=1, dtype=np.float32),
        np.repeat([block.emphasis for block in blocks], widths),
        np.repeat([block.looks_around for block in blocks], widths),
        np.array([one, other], np.int32),
        affinity.astype(np.float32),
    )


def _of_valid(planes: np.ndarray, valid: np.ndarray) -> np.ndarray:
    flat = planes.reshape(len(planes), -1)
    return (flat if valid.all() else flat[:, valid.ravel()]).T


def _log_deviation(mean: np.ndarray, mean_square: np.ndarray) -> np.ndarray:
    return np.log(np.sqrt(np.maximum(mean_square - mean * mean, 0)) + 0.5)


def _coherence(moments: np.ndarray, cosine: int, sine: int) -> np.ndarray:
    return np.sqrt(moments[cosine] ** 2 + moments[sine] ** 2) / (moments[ENERGY] + 0.1)


def _context(channels: np.ndarray, roughness: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """What surrounds each place, 4 to 32 cells out: colour, contrast, lines, ridges and right angles."""
    coarse = [shrink(plane, _CONTEXT_SHRINK) for plane in (*moments, *channels, channels[0] ** 2, roughness)]
    planes: list[np.ndarray] = []
    for sigma in (1, 2, 4, 8):
        blurred = np.array([blur(plane, sigma) for plane in coarse])
        light = blurred[5]
        colour = blurred[5:8]
        light_square = blurred[8]
        rough = blurred[9]
        planes.append(_coherence(blurred, COS4, SIN4))
        if sigma <= 2:
            ridges = (np.arcsinh(curvature * sigma**2) for curvature in gradients.curvatures(light))
            planes += [*colour, _coherence(blurred, COS2, SIN2), *ridges]
        if sigma in (2, 8):
            planes += [_log_deviation(light, light_square), rough]
    return np.array(planes)


def _profile(light: np.ndarray) -> np.ndarray:
    """Openings and closings, which tell a thing's size: a roof vanishes under a square that bare ground survives."""
    squares = [np.ones((side, side), np.uint8) for side in (11, 21)]
    return np.array(
        [cv2.morphologyEx(light, way, square) for square in squares for way in (cv2.MORPH_OPEN, cv2.MORPH_CLOSE)]
    )
