"""From a model and a scene to the classes of each tile."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rasterio.features import sieve

from bluegreen.compiled import kernel
from bluegreen.errors import InputError
from bluegreen.geo.raster import Raster
from bluegreen.geo.sampling import scattered
from bluegreen.geo.tiles import Tile
from bluegreen.landcover.features import Described
from bluegreen.landcover.index_rules import IndexRules
from bluegreen.landcover.model import LandcoverModel, Scene
from bluegreen.networks.rbf import estimate_priors, probabilities

NO_CONFIDENCE = 255  # the nodata of a raster of percentages
_QUICK_TILES = 2
_PRIOR_TILES = 16  # with the next, the sample from which the classes' shares are estimated
_PRIOR_UNITS = 60_000
_LEAST_SHARE = 0.02
_READY_TRUST = 0.7  # the power of the shares that equal priors give
_ROUNDS = {"pixels": 4, "regions": 8, "ready": 2}  # of smoothing. The ready features have seen the surroundings


class Mapped(NamedTuple):
    classes: np.ndarray  # from 1, in the model's order; 0 where there is no data
    quality: np.ndarray  # two planes: confidence in percent, and 1 where the land is unlike every class


def scene_priors(scene: Scene, model: LandcoverModel, is_quick: bool) -> np.ndarray:
    """How common each class is in this scene. Samples are seldom in proportion, and would inflate rare classes.

    A quick estimate makes do with a few tiles, and prefers those that are described already.
    """
    if model.describer.paper or model.is_unaided:
        return np.ones(len(model.names))
    parts = {}
    tile_count = _QUICK_TILES if is_quick else _PRIOR_TILES
    candidates = list(dict.fromkeys([*(scene.held if is_quick else ()), *scattered(scene.tiles)]))
    for first in range(0, len(candidates), tile_count):
        batch = sorted(candidates[first : first + tile_count], key=scene.tiles.index)
        for tile, found in scene.described(batch, "Estimating class shares"):
            step = int(np.sqrt(sum(each.window.width * each.window.height for each in batch) / _PRIOR_UNITS)) + 1
            units = found.labels[tile.inner][::step, ::step]
            if (units >= 0).any():
                # Regions are few enough to be smoothed as they will be in the map.
                units = units[units >= 0]
                by_region = model.describer.step > 1
                scores = (
                    _scores(model, found)[0][units] if by_region else model.network.scores(found.features[units])[0]
                )
                parts[scene.tiles.index(tile)] = scores
        if 2 * len(parts) >= tile_count:
            break
    if not parts:
        return np.ones(len(model.names))
    scores = np.concatenate([parts[index] for index in sorted(parts)])
    if model.is_ready:
        # Its scores are soft where samples are few, and iterating would then give all the ground to one class.
        shares = np.bincount(scores.argmax(axis=1), minlength=len(model.names)) / len(scores)
        return (shares + _LEAST_SHARE) ** _READY_TRUST
    priors = estimate_priors(scores)
    # Mixed pixels, which no sample shows, make the estimate overshoot. For pixels it is trusted halfway.
    return priors if model.describer.step > 1 else np.sqrt(priors)


@dataclass(frozen=True)
class TileMapper:
    raster: Raster
    rules: LandcoverModel | IndexRules
    priors: np.ndarray
    least_cells: int

    def __call__(self, task: tuple[Tile, Described | None]) -> Mapped:
        tile, found = task
        if isinstance(self.rules, IndexRules):
            classes = self.rules.classes(self.raster.read(tile.padded))
            quality = np.full((2, tile.window.height, tile.window.width), NO_CONFIDENCE, np.uint8)
            return Mapped(without_specks(classes, self.least_cells)[tile.inner], quality)
        found = found or self.rules.describer(self.raster, tile)
        scores, unlike = _scores(self.rules, found)
        chances = probabilities(scores, self.priors)
        best = np.append(chances.argmax(axis=1) + 1, 0).astype(np.uint8)
        classes = without_specks(best[found.labels], self.least_cells)[tile.inner]
        percent = np.rint(100 * chances).astype(np.uint8, order="C")
        return Mapped(classes, _quality(found.labels[tile.inner], classes, percent, unlike))


def sieve_halo(least_cells: int) -> int:
    """Wide enough that a patch near the minimum mapping unit is seen whole from either side of a seam."""
    return int(3 * np.sqrt(least_cells)) + 4


def without_specks(classes: np.ndarray, least_cells: int) -> np.ndarray:
    """Give each patch below the minimum mapping unit to its largest neighbour. 0 is nodata, and stays so."""
    if not 1 < least_cells < classes.size:
        return classes
    return sieve(classes, least_cells, mask=None if classes.all() else classes > 0, connectivity=8)


def _scores(model: LandcoverModel, found: Described) -> tuple[np.ndarray, np.ndarray]:
    if not model.fits(found.features):
        raise InputError("The model does not fit the features that its bands give. Train it again.")
    scores, unlike = model.network.scores(found.features)
    if model.describer.paper:
        return scores, unlike
    rounds = _ROUNDS["ready" if model.is_ready else model.describer.method]
    return _smooth(scores, found.links, found.affinity, rounds), unlike


@kernel
def _smooth(scores: np.ndarray, links: np.ndarray, affinity: np.ndarray, rounds: int) -> np.ndarray:
    """Let neighbours that look alike share their evidence. Little crosses a visible edge, so thin rivers survive."""
    totals = np.ones(len(scores), np.float32)
    for link in range(len(affinity)):
        totals[links[0, link]] += affinity[link]
        totals[links[1, link]] += affinity[link]
    smooth = scores.copy()
    pooled = np.empty_like(scores)
    for _ in range(rounds):
        for unit, kind in np.ndindex(scores.shape):
            pooled[unit, kind] = scores[unit, kind]
        for link in range(len(affinity)):
            one = np.uint32(links[0, link])
            other = np.uint32(links[1, link])
            weight = affinity[link]
            for kind in range(scores.shape[1]):
                pooled[one, kind] += weight * smooth[other, kind]
                pooled[other, kind] += weight * smooth[one, kind]
        for unit, kind in np.ndindex(scores.shape):
            smooth[unit, kind] = pooled[unit, kind] / totals[unit]
    return smooth


@kernel
def _quality(units: np.ndarray, classes: np.ndarray, percent: np.ndarray, unlike: np.ndarray) -> np.ndarray:
    quality = np.full((2, *units.shape), NO_CONFIDENCE, np.uint8)
    for row, column in np.ndindex(units.shape):
        unit = units[row, column]
        if unit >= 0:
            quality[0, row, column] = percent[unit, classes[row, column] - 1]
            quality[1, row, column] = unlike[unit]
    return quality
