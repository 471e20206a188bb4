"""A synthetic town that grows along a river, and pictures of it as a sensor would see it."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from affine import Affine
from rasterio.crs import CRS

from bluegreen.geo.grid import Grid
from bluegreen.imaging.gradients import blur

YEARS = range(2017, 2025)
GRID = Grid(600, 450, Affine(4, 0, 480_000, 0, -4, 3_480_000), CRS.from_epsg(32648))
WATER, TREES, GRASS, ROOFS, PAVING, FARMLAND, VACANT = range(7)
BANDS = ("blue", "green", "red", "nir")
_REFLECTANCE = np.array(
    [
        (0.06, 0.08, 0.05, 0.03),
        (0.025, 0.06, 0.03, 0.30),
        (0.05, 0.12, 0.07, 0.42),
        (0.16, 0.17, 0.23, 0.25),
        (0.14, 0.14, 0.14, 0.16),
        (0.10, 0.15, 0.15, 0.32),
        (0.2, 0.26, 0.31, 0.36),
    ],
    np.float32,
)
_SUMMER_C = np.array([26, 29, 34, 46, 43, 35, 41], np.float32)
_BLOCK = 27  # cells across
_STREET = 3


@dataclass(frozen=True)
class Town:
    cover: dict[int, np.ndarray]  # the true class of each cell
    tone: np.ndarray  # how bright each roof, field and crown is, by band
    blocks: np.ndarray
    parks: np.ndarray  # where the public parks are, in the last year


def grow_town(rng: np.random.Generator) -> Town:
    def smooth(cells: float) -> np.ndarray:
        field = blur(rng.standard_normal(GRID.shape, np.float32), cells)
        return field / field.std()

    def each(numbers: np.ndarray) -> np.ndarray:
        return rng.random(numbers.max() + 1)[numbers]

    rows, columns = np.indices(GRID.shape)
    # Streets run a little off the grid and bend, as real ones do.
    along = 0.98 * columns + 0.19 * rows + 5 * np.sin(rows / 70) + 50
    across = 0.98 * rows - 0.19 * columns + 6 * np.sin(columns / 90) + 150
    blocks = (across // _BLOCK * 40 + along // _BLOCK).astype(int)
    x = along % _BLOCK
    y = across % _BLOCK
    lots = (blocks * 16 + (x - _STREET).clip(0) // 6 * 4 + (y - _STREET).clip(0) // 8).astype(int)
    in_block = np.hypot(x - 15, y - 15)

    from_river = np.abs(rows - 250 - 55 * np.sin(columns / 75) - 20 * np.sin(columns / 31 + 1) + 0.12 * (columns - 300))
    ripple = smooth(4)
    lakes = smooth(14)
    crowns = smooth(1.4)
    is_water = (from_river < 8 + ripple) | (lakes + 0.08 * ripple > 2.15)
    is_bank = (from_river < 16 + 3 * ripple) | (lakes > 1.9)
    is_wood = smooth(20) + 0.15 * ripple + (columns - rows - 150) / 200 > 1.3

    remoteness = np.bincount(blocks.ravel(), np.hypot(columns - 280, 1.25 * (rows - 215)).ravel()) / np.maximum(
        np.bincount(blocks.ravel()), 1
    )
    built_in = YEARS[0] + (remoteness[blocks] - 185 + 60 * (each(blocks) - 0.5)) / 11
    # The old town has few parks. The later ones are the work of a greening programme.
    chance = each(blocks)
    is_park = (chance < 0.02) | ((chance < 0.16) & (built_in > YEARS[2]))
    planted_in = YEARS[0] - 3 + 12 * each(blocks)
    leafy = each(lots) < (remoteness[blocks] - 60) / 260
    is_roof = ((x - _STREET) % 6 < 4 + each(lots)) & ((y - _STREET) % 8 < 4 + 2.5 * each(lots)) & (each(lots) < 0.9)
    is_street = (x < _STREET) | (y < _STREET)
    is_verge = ((x < _STREET + 2) & (y % 4 < 2.6) | (y < _STREET + 2) & (x % 4 < 2.6)) & ~is_street

    cover = {}
    for year in YEARS:
        built = built_in <= year
        park = built & is_park & ~is_street
        layers: list[tuple[np.ndarray, Any]] = [
            (built & (x < _STREET) & (along // _BLOCK % 4 == 0) & (lakes < 1.9), PAVING),  # bridges
            (is_water | (park & (chance < 0.08) & (in_block + 2 * ripple < 5)), WATER),
            (is_bank | park, np.where(crowns + 0.6 * ripple + 0.15 * (year - YEARS[0]) > 0.5, TREES, GRASS)),
            (built & is_street, PAVING),
            (built & (chance > 0.9), VACANT),
            (built & is_verge & (planted_in <= year), TREES),
            (built & is_roof, ROOFS),
            (built, np.where(leafy, np.where(crowns > 0.6, TREES, GRASS), PAVING)),
            (is_wood | ((y < 2) & (chance > 0.7)), TREES),  # woods and hedges
        ]
        cover[year] = np.select([where for where, _ in layers], [what for _, what in layers], FARMLAND).astype(np.uint8)
    tone = np.array([[each(numbers) - 0.5 for _ in BANDS] for numbers in (lots, blocks)], np.float32)
    return Town(
        cover, np.concatenate([tone, np.broadcast_to(crowns / 4, (1, *tone.shape[1:]))]), blocks, park & ~is_water
    )


def ground(town: Town, rng: np.random.Generator) -> np.ndarray:
    """Heights in metres, which rise from the water and roll a little."""
    is_land = town.cover[YEARS[0]] != WATER
    from_water = cv2.distanceTransform(is_land.view(np.uint8), cv2.DIST_L2, 5)
    rolling = blur(rng.standard_normal(GRID.shape, np.float32), 12)
    return 450 + blur(from_water, 6) * 0.05 + 0.45 * rolling / rolling.std() * np.minimum(from_water / 20, 1)


def thermal_scene(town: Town, rng: np.random.Generator) -> np.ndarray:
    """Degrees Celsius in the last summer, with the sensor's blur and weather of its own."""
    own = _SUMMER_C[town.cover[YEARS[-1]]] + 3 * town.tone[1, 0]
    weather = blur(rng.standard_normal(GRID.shape, np.float32), 25)
    return 0.8 * blur(own, 11) + 0.2 * blur(own, 50) + 0.6 * weather / weather.std()


def photograph(town: Town, year: int, rng: np.random.Generator) -> np.ndarray:
    """Reflectance x 10,000, with each year's own light, some blur and sensor noise."""
    cover = town.cover[year]
    tone = np.select(
        [cover == ROOFS, cover == FARMLAND, cover == WATER], [town.tone[0], town.tone[1], 0], town.tone[2] * 0.6
    )
    scene = (
        _REFLECTANCE[cover].transpose(2, 0, 1) * (1 + 0.35 * tone[0] + 0.2 * tone) * rng.uniform(0.92, 1.08, (4, 1, 1))
    )
    seen = np.array([blur(band.astype(np.float32), 0.4) for band in scene]) + rng.normal(0, 0.005, scene.shape)
    return (10_000 * seen).clip(1, None).astype(np.uint16)
