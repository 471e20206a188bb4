"""The labelled imagery. A label is a set of bits, one for each class that the ground may be, and 0 where unknown."""

from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd

WATER, TREES, GRASS, BUILDING, PAVED, BARE = (1 << np.arange(6)).tolist()
GREEN = TREES | GRASS
_FLAIR = {
    BUILDING: (1, 18),
    BARE: (2, 4, 12),
    PAVED: (3,),
    WATER: (5, 13),
    TREES: (6, 7, 16, 17),
    GREEN: (8, 9),
    GRASS: (10, 11),
}
_DUBAI = {
    WATER: (0xE2, 0xA9, 0x29),
    GREEN: (0xFE, 0xDD, 0x3A),
    BUILDING: (0x3C, 0x10, 0x98),
    PAVED: (0x6E, 0xC1, 0xE4),
    BARE: (0x84, 0x29, 0xF6),
}
_SURELY_GREEN = 0.2  # with the next, by NDVI. Dry lawns and shade lie between them
_SURELY_NOT = 0.0
_MAYBE_WATER = -0.3


@dataclass
class Scene:
    source: str
    place: str  # the zone, tile or city, which is held out whole
    pixels: np.ndarray
    labels: np.ndarray


def read_scenes(data):
    return [*_flair(data / "training/flair"), *_dubai(data / "imagery/dubai"), *_naip(data / "training/naip_trees")]


def _colours(path):
    return cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)


def _flair(folder):
    table = np.zeros(256, np.uint8)
    for label, values in _FLAIR.items():
        table[list(values)] = label
    for path in sorted(folder.glob("*.jpg")):
        labels = table[cv2.imread(str(path.with_suffix(".png")), cv2.IMREAD_GRAYSCALE)]
        yield Scene("flair", path.stem.split("_")[0], _colours(path), labels)


def _dubai(folder):
    for tile in sorted(folder.glob("tile*")):
        mask = _colours(tile / "mask_colour.png")
        labels = sum(label * (mask == colour).all(axis=2) for label, colour in _DUBAI.items())
        yield Scene("dubai", tile.name, _colours(tile / "image.jpg"), labels.astype(np.uint8))


def _naip(folder):
    """These have no dense labels. The infrared tells green from the rest, and points mark the trees."""
    trees = pd.read_csv(folder / "trees.csv")
    for path in sorted(folder.glob("*_nir.jpg")):
        name = path.stem.removesuffix("_nir")
        pixels = _colours(path.with_stem(name))
        infrared = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE).astype(np.float32)
        red = pixels[..., 0]
        ndvi = cv2.medianBlur((infrared - red) / (infrared + red + 1), 3)
        crowns = np.zeros(ndvi.shape, np.uint8)
        for x, y in trees[trees["tile"] == name][["x", "y"]].to_numpy(int).tolist():
            cv2.circle(crowns, (x, y), 3, 1, -1)
        may_be_wet = ndvi < _MAYBE_WATER
        labels = np.select(
            [(crowns > 0) & (ndvi > _SURELY_GREEN / 2), ndvi > _SURELY_GREEN, may_be_wet, ndvi < _SURELY_NOT],
            [TREES, GREEN, WATER | BUILDING | PAVED, BUILDING | PAVED | BARE],
        )
        yield Scene("naip", name.split("_2020")[0], pixels, labels.astype(np.uint8))
