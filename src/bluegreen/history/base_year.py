"""The year from which a series is mapped, where no samples say."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial.distance import cdist

from bluegreen.geo.sampling import scattered
from bluegreen.history.appearance import Glimpse
from bluegreen.landcover.index_rules import IndexRules
from bluegreen.landcover.model import LandcoverModel, Scene
from bluegreen.landcover.ready.adapted import Adapted
from bluegreen.landcover.ready.describer import LOOKS
from bluegreen.networks.rbf import RBFNetwork

_NEAR = 0.05  # of the samples' spread, so that no few cells outweigh the rest
_TILES = 2  # of each image, on which a model is tried


def ranked(scores: Mapping[int, float], bands: Mapping[int, int], as_good: float) -> list[int]:
    """The best first. Of those within `as_good` of the best score, more bands go first, and then the later year."""
    enough = as_good * max(scores.values())
    return sorted(scores, key=lambda year: (min(scores[year], enough), bands[year], year), reverse=True)


def plant_contrast(glimpse: Glimpse, source: str) -> float:
    """How far plants stand out from paving, whatever the bands' gains. It is greatest in full leaf and clear air."""
    values = glimpse.values[glimpse.is_clear]
    if not len(values):
        return 0.0
    rules = IndexRules.fit(values, glimpse.bands, None, source)
    clear = rules.clear(values.T)
    ratios = np.log(clear["nir"] / clear["red"])[clear["nir"] >= rules.dark_nir]
    return float(np.ptp(np.percentile(ratios, [2, 90])) * glimpse.is_clear.mean()) if len(ratios) else 0.0


def familiarity(model: LandcoverModel, scene: Scene) -> float:
    """How near the ground lies to what the model learnt from. The scene has the model's bands."""
    network, columns = (model.network.looks, LOOKS) if isinstance(model.network, Adapted) else (model.network, ...)
    assert isinstance(network, RBFNetwork)
    nearness = []
    for _, found in scene.described(scattered(scene.tiles)[:_TILES]):
        units = found.labels[::8, ::8].ravel()
        points = (found.features[units[units >= 0], columns] - network.offset) @ network.projection
        distances = cdist(points, network.centres).min(axis=1)
        nearness += [1 / (distances + _NEAR), np.zeros(np.count_nonzero(units < 0))]
    return float(np.concatenate(nearness).mean())
