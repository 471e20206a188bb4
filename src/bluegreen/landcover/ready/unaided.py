"""The ready classes with no samples. Near infrared and heights, which the network never saw, add their evidence."""

from dataclasses import dataclass

import numpy as np

from bluegreen.landcover.ready.describer import CHANCES, HEIGHT, ReadyDescriber

_IS_WATER = np.array([1, 0, 0, 0, 0, 0], np.float32)
_IS_GREEN = np.array([0, 1, 1, 0, 0, 0], np.float32)
_IS_TALL = np.array([0, 1, 0, 1, 0, 0], np.float32)
_FLOOR = 0.002  # of any class's chance, so that other evidence can overrule the network
_PRIORS = np.array([0, 0, 0, 0, 0, -1.2], np.float32)  # log-odds. Much of the training data is desert
_SURE = 0.9
_FEWEST = 30  # sure regions, from which a class's infrared is known
_EVIDENCE = 2.5  # the log-odds that a plain sign is worth
_TALL_M = 2.0  # above cars and hedges
_DRY = 0.5  # of plants' near infrared. Water, even muddy, is darker


@dataclass(frozen=True)
class Infrared:
    """Cameras' gains differ, so its levels are read off the ground that the network is sure of."""

    column: int
    grey_ndvi: float
    green_ndvi: float
    of_plants: float


@dataclass(frozen=True)
class Unaided:
    infrared: Infrared | None = None
    height_column: int | None = None

    @classmethod
    def fit(cls, describer: ReadyDescriber, features: list[np.ndarray]) -> "Unaided":
        """`features` are of a fair sample of the image's regions, if it has near infrared."""
        bands = describer.bands
        infrared = _levels(np.concatenate(features), describer.column_of("nir")) if "nir" in bands else None
        return cls(infrared, describer.column_of(HEIGHT) if HEIGHT in bands else None)

    def scores(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = np.log(features[:, CHANCES] + np.float32(_FLOOR)) + _PRIORS
        if infrared := self.infrared:
            greenness = np.interp(features[:, -1], (infrared.grey_ndvi, infrared.green_ndvi), (-1, 1))
            dryness = np.interp(features[:, infrared.column] / infrared.of_plants, (_DRY, 2 * _DRY), (0, 2))
            scores += _EVIDENCE * (np.outer(greenness, _IS_GREEN) - np.outer(dryness, _IS_WATER))
        if self.height_column is not None:
            heights = features[:, self.height_column]
            tallness = np.interp(heights, (0, 2 * _TALL_M), (-1, 1)) * (heights >= 0)
            scores += _EVIDENCE * np.outer(tallness, _IS_TALL)
            # A ground model often rises into a wood, so low heights say nothing against trees.
            scores[:, 1] -= _EVIDENCE * np.minimum(tallness, 0)
        return scores, np.zeros(len(scores), bool)


def _levels(features: np.ndarray, column: int) -> Infrared | None:
    """None where the band does not tell green from grey, as when it is not what its name says."""
    chances = features[:, CHANCES]
    green = features[chances @ _IS_GREEN > _SURE]
    grey = features[chances @ (1 - _IS_GREEN - _IS_WATER) > _SURE]
    if min(len(green), len(grey)) < _FEWEST:
        return None
    grey_ndvi, green_ndvi = (float(np.median(each[:, -1])) for each in (grey, green))
    if green_ndvi - grey_ndvi < 0.1:
        return None
    return Infrared(column, grey_ndvi, green_ndvi, float(np.median(green[:, column])))
