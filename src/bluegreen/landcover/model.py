"""A trained land-cover model: how it is learnt from a scene, and how it is stored."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.geo.raster import Raster
from bluegreen.geo.sampling import scattered
from bluegreen.geo.tiles import Tile
from bluegreen.imaging.colour import ColourSpace
from bluegreen.landcover.features import Described, Describer
from bluegreen.landcover.labels import Labels, report_losses
from bluegreen.landcover.ready.adapted import Adapted, fit_adapted
from bluegreen.landcover.ready.describer import FEATURES, MOST_SHRINK, ReadyDescriber
from bluegreen.landcover.ready.unaided import Unaided
from bluegreen.networks.rbf import PAPER, RBFNetwork, fit_rbf, separability
from bluegreen.stored import restored, store
from bluegreen.workers import Workers

_KIND = "land-cover model"
_FORMAT = 2  # adds the ready features, and paper A's regions
_KEPT_BYTES = 300e6  # of features that are held, and so not computed again for mapping
_EDGE_EXAMPLES = 400
_TRAINING_TILES = 64  # beyond this many, cells that are not drawn shapes are thinned


@dataclass(frozen=True)
class LandcoverModel:
    describer: Describer | ReadyDescriber
    network: RBFNetwork | Adapted | Unaided
    names: dict[int, str]  # by value, in the order of the network's outputs
    separability: float | None  # the ready model has no samples to tell
    cell_size_m: float | None

    @property
    def is_ready(self) -> bool:
        """Whether it rests on the ready model's features."""
        return isinstance(self.describer, ReadyDescriber)

    @property
    def is_unaided(self) -> bool:
        """Whether it is the ready model as it comes, which no samples taught."""
        return isinstance(self.network, Unaided)

    def fits(self, features: np.ndarray) -> bool:
        return isinstance(self.network, Unaided) or features.shape[1] == len(self.network.offset)

    def save(self, path: PathLike) -> None:
        if self.is_unaided:
            raise InputError("The ready model comes with the package, and is not stored. Only one from samples is.")
        store(path, _KIND, vars(self), _FORMAT if self._is_new else 1)

    @property
    def _is_new(self) -> bool:
        """Whether version 0.1 would misread it."""
        return self.is_ready or (self.describer.paper and self.describer.step > 1)

    @classmethod
    def load(cls, path: PathLike) -> "LandcoverModel":
        with restored(path, _KIND, _FORMAT) as parts:
            describer = _restored_describer(parts["describer"], path)
            network: RBFNetwork | Adapted
            if isinstance(describer, ReadyDescriber):
                looks = _restored_rbf(parts["network"].pop("looks"))
                network = Adapted(**_arrays(parts["network"]), looks=looks)
            else:
                network = _restored_rbf(parts["network"])
            names = {int(value): str(name) for value, name in parts["names"].items()}
            if not 1 <= describer.step <= 256 or network.scores(network.offset[None])[0].shape != (1, len(names)):
                raise ValueError("its parts do not fit together")
            return cls(describer, network, names, float(parts["separability"]), parts["cell_size_m"])


def _restored_describer(recipe: dict[str, Any], path: PathLike) -> Describer | ReadyDescriber:
    bands = tuple(recipe["bands"])
    mixing = np.array(recipe["colour"]["mixing"], np.float32).reshape(3, len(bands) + 1)
    colour = ColourSpace(mixing, recipe["colour"]["is_photo"])
    if "features" not in recipe:
        return Describer(bands, colour, int(recipe["step"]), recipe["paper"], recipe["coordinates"])
    if recipe["features"] != FEATURES:
        raise InputError(f"{path} rests on the features '{recipe['features']}', which this version lacks. Upgrade.")
    if not 1 <= recipe["shrink"] <= MOST_SHRINK:
        raise ValueError("its scale is none that the ready model has")
    return ReadyDescriber(bands, colour, int(recipe["step"]), int(recipe["shrink"]))


def _arrays(parts: dict[str, Any]) -> dict[str, Any]:
    arrays = {name: np.array(value, float) for name, value in parts.items()}
    return {name: value if value.ndim else float(value) for name, value in arrays.items()}


def _restored_rbf(parts: dict[str, Any]) -> RBFNetwork:
    return RBFNetwork(**_arrays(parts))


@dataclass
class Scene:
    """An image and a way to describe it. Tiles that were described once are kept while memory allows."""

    raster: Raster
    describer: Describer | ReadyDescriber
    tiles: list[Tile]
    workers: Workers
    room_bytes: float = _KEPT_BYTES
    _kept: dict[Tile, Described] = field(default_factory=dict)

    def described(self, wanted: list[Tile], label: str | None = None) -> Iterator[tuple[Tile, Described]]:
        missing = [tile for tile in wanted if tile not in self._kept]
        yield from [(tile, self._kept[tile]) for tile in wanted if tile in self._kept]
        for tile, found in zip(
            missing, self.workers.map(partial(self.describer, self.raster), missing, label), strict=True
        ):
            if self._held_bytes < self.room_bytes:
                self._kept[tile] = found
            yield tile, found

    def take(self, tile: Tile) -> Described | None:
        return self._kept.pop(tile, None)

    @property
    def held(self) -> list[Tile]:
        return list(self._kept)

    def make_room(self, needed: Collection[Tile]) -> None:
        """Forget the tiles that were described first, other than these, until another fits."""
        for tile in [tile for tile in self._kept if tile not in needed]:
            if self._held_bytes >= self.room_bytes:
                del self._kept[tile]

    @property
    def _held_bytes(self) -> int:
        return sum(kept.labels.nbytes + kept.features.nbytes + 2 * kept.links.nbytes for kept in self._kept.values())


def train(
    scene: Scene, cells: pd.DataFrame, labels: Labels, cell_size_m: float | None, seed: int
) -> tuple[LandcoverModel, pd.DataFrame]:
    """The model, and the usable samples with the class that each was given while it was held out."""
    by_tile = _cells_by_tile(scene.tiles, cells, thin=labels.shapes is None)
    features = {}
    usable = {}
    for tile, found, units in _sample_units(scene, by_tile):
        own = by_tile[tile]
        features[tile] = found.features[units[units >= 0]]
        usable[tile] = own[units >= 0]
    samples = pd.concat([cells[:0], *(usable[tile] for tile in by_tile)])
    report_losses(labels, samples, scene.raster.name)
    values, classes = np.unique(samples["value"], return_inverse=True)
    inputs = np.concatenate([features[tile] for tile in by_tile])
    groups = samples["group"].to_numpy()
    network, held_out = (
        _fit_classic(scene.describer, found, inputs, classes, groups, seed)
        if isinstance(scene.describer, Describer)
        else fit_adapted(inputs, classes, groups, found.emphasis, seed)
    )
    names = {int(value): labels.names[value] for value in values}
    model = LandcoverModel(scene.describer, network, names, separability(classes, held_out), cell_size_m)
    return model, samples.assign(held_out=values[held_out])


def _fit_classic(
    describer: Describer, found: Described, inputs: np.ndarray, classes: np.ndarray, groups: np.ndarray, seed: int
) -> tuple[RBFNetwork, np.ndarray]:
    centre_count = 128 if describer.step == 1 else 400  # regions have more features than pixels
    settings = PAPER if describer.paper else {"emphasis": found.emphasis, "centre_count": centre_count}
    rows, inputs = _with_edge_examples(inputs, found.looks_around, seed)
    fitted = fit_rbf(inputs, classes[rows], groups[rows], **settings, seed=seed)
    return fitted.network, fitted.held_out[: len(classes)]


def _with_edge_examples(inputs: np.ndarray, looks_around: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The samples, then copies of some with surroundings mixed from another, and the sample of each row.

    Samples are drawn well inside things. Without the copies, a pond would lose the regions along its shore.
    """
    if not looks_around.any():
        return np.arange(len(inputs)), inputs
    rng = np.random.default_rng(seed)
    region = np.unique(inputs, axis=0, return_inverse=True)[1]
    count = region.max() + 1
    copied = np.flatnonzero((rng.random(count) < _EDGE_EXAMPLES / count)[region])
    others = rng.choice(len(inputs), count)[region[copied]]
    shares = rng.uniform(0.2, 0.6, count)[region[copied]]
    mixed = inputs[copied] + np.outer(shares, looks_around).astype(np.float32) * (inputs[others] - inputs[copied])
    return np.r_[: len(inputs), copied], np.vstack([inputs, mixed])


def _sample_units(scene: Scene, by_tile: dict[Tile, pd.DataFrame]) -> Iterator[tuple[Tile, Described, np.ndarray]]:
    """Each tile's description, and the unit of each of its samples. A plain pixel needs none of its neighbours."""
    describer = scene.describer
    label = "Describing the samples"
    at = {
        tile: (own["row"].to_numpy() - tile.padded.row_off, own["column"].to_numpy() - tile.padded.col_off)
        for tile, own in by_tile.items()
    }
    if isinstance(describer, ReadyDescriber) or describer.step > 1 or describer.paper or describer.coordinates:
        return ((tile, found, found.labels[at[tile]]) for tile, found in scene.described(list(at), label))
    results = scene.workers.map(
        partial(describer.of_cells, scene.raster), [(tile, *cells) for tile, cells in at.items()], label
    )
    return ((tile, found, found.labels[0]) for tile, found in zip(at, results, strict=True))


def _cells_by_tile(tiles: list[Tile], cells: pd.DataFrame, thin: bool) -> dict[Tile, pd.DataFrame]:
    """A label raster may cover a huge image. Then a spread of its tiles is enough, with those of any rare class."""
    side = tiles[0].window
    across = sum(tile.window.row_off == 0 for tile in tiles)
    parts = {
        tiles[index]: part
        for index, part in cells.groupby(cells["row"] // side.height * across + cells["column"] // side.width)
    }
    if not thin or len(parts) <= _TRAINING_TILES:
        return parts
    seen: Counter[int] = Counter()
    chosen = set()
    for tile in scattered(list(parts)):
        values = set(parts[tile]["value"])
        if min(seen[value] for value in values) < _TRAINING_TILES // 2:
            chosen.add(tile)
            seen.update(values)
    return {tile: part for tile, part in parts.items() if tile in chosen}
