"""All that a thermal scene tells about a map."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.geo.reading import RasterLike
from bluegreen.services.calibration import Fit, calibrate
from bluegreen.services.cool_islands import cool_islands
from bluegreen.services.land import Land, Zone
from bluegreen.services.squares import squares_of
from bluegreen.services.surface_heat import HeatField, graining_of, means_of
from bluegreen.services.thermal import read_thermal
from bluegreen.workers import Workers


@dataclass(frozen=True)
class Observed:
    scene: HeatField  # in degrees Celsius, mapped where it is clear
    fit: Fit
    cool_islands: pd.DataFrame
    squares: pd.DataFrame


def observe(land: Land, boundary: Zone, source: RasterLike, parks: np.ndarray | None, workers: Workers) -> Observed:
    graining = graining_of(land, boundary)
    degrees = read_thermal(source, graining)
    fit = calibrate(land, graining, degrees)
    scene = HeatField(graining, np.nan_to_num(degrees), means_of(land, graining)[0] * np.isfinite(degrees))
    within = np.where(scene.weights_in(boundary, scene.mapped) > 0, degrees, np.nan)
    return Observed(
        scene, fit, cool_islands(land, graining, degrees, parks, boundary), squares_of(land, graining, within, workers)
    )
