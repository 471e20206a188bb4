"""Each class's temperature, fitted to a thermal scene and tested on blocks of ground that the fit never saw."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import lsq_linear

from bluegreen.errors import InputError
from bluegreen.geo.graining import Graining
from bluegreen.networks.places import spatial_blocks
from bluegreen.notes import notify
from bluegreen.services.land import GREEN, Land
from bluegreen.services.surface_heat import mapped_around, means_of, spread

_MOST_SAMPLES = 100_000
_LEAST_HA = 50  # sixteen blocks, each wider than the sensor's blur
_PRIOR = 0.01  # holds a class that covers under about 1% of the ground near its default


@dataclass(frozen=True)
class Fit:
    surface_c: np.ndarray  # by class, above open green land
    open_green_c: float  # in the scene
    rmse_c: float  # with the next, on blocks that were held out
    r: float
    rmse_of_defaults_c: float  # once they are shifted to the scene's level
    rmse_of_mean_c: float
    blocks: int

    def applied_to(self, land: Land) -> Land:
        return replace(land, coefficients=land.coefficients.assign(surface_c=self.surface_c))

    @property
    def scores(self) -> dict[str, float]:
        names = ("open_green_c", "rmse_c", "r", "rmse_of_defaults_c", "rmse_of_mean_c", "blocks")
        return {name: getattr(self, name) for name in names}


def calibrate(land: Land, graining: Graining, scene: np.ndarray) -> Fit:
    (mapped,) = means_of(land, graining)
    rows, columns = np.nonzero(np.isfinite(scene) & (mapped > 0.5))
    if (clear_ha := len(rows) * graining.side_m**2 / 1e4) < _LEAST_HA:
        raise InputError(
            f"The thermal scene shows {clear_ha:.0f} ha of {land.raster.name}, and calibration needs {_LEAST_HA} ha. "
            "Give a larger map or a clearer scene, or leave the scene out."
        )
    chosen = np.random.default_rng(0).permutation(len(rows))[:_MOST_SAMPLES]
    samples = rows[chosen], columns[chosen]
    around = mapped_around(mapped, graining)[samples]
    masks = np.eye(land.outside + 1, dtype=np.float32)[:-1]
    shares = np.column_stack([spread(means_of(land, graining, mask)[1], graining)[samples] / around for mask in masks])
    actual = scene[samples].astype(float)
    blocks = spatial_blocks(pd.DataFrame({"easting": samples[1], "northing": samples[0]}))
    if blocks is None or np.ptp(actual) == 0:
        raise InputError("The thermal scene has too few different values on the map. Check it, or leave it out.")
    by_default = shares @ land.coefficients["surface_c"].to_numpy()
    predicted, shifted, level = np.empty((3, len(actual)))
    for block in np.unique(blocks):
        is_held = blocks == block
        degrees, _ = _fit(land.coefficients, shares[~is_held], actual[~is_held])
        predicted[is_held] = shares[is_held] @ degrees
        shifted[is_held] = by_default[is_held] + np.mean((actual - by_default)[~is_held])
        level[is_held] = actual[~is_held].mean()
    degrees, open_green_c = _fit(land.coefficients, shares, actual)
    rmse, of_defaults, of_mean = (
        float(np.sqrt(np.mean((guess - actual) ** 2))) for guess in (predicted, shifted, level)
    )
    if rmse > 0.95 * of_mean:
        notify("services", "The map explains little of the thermal scene. Check its date, its clouds and its place.")
    r = float(np.corrcoef(predicted, actual)[0, 1])
    return Fit(degrees - open_green_c, open_green_c, rmse, r, of_defaults, of_mean, len(np.unique(blocks)))


def _fit(coefficients: pd.DataFrame, shares: np.ndarray, actual: np.ndarray) -> tuple[np.ndarray, float]:
    """Each class's temperature in the scene, and that of open green land.

    The unknowns are a pivot, the classes' distances from it, and the shift and scale that take the defaults to those.
    Sealed classes lie above the pivot and green and water below, so that unsealing never adds heat.
    """
    defaults = coefficients["surface_c"].to_numpy()
    count = len(defaults)
    is_cool = coefficients["role"].isin(["water", *GREEN]).to_numpy()
    is_sealed = coefficients["role"].isin(["built", "roads"]).to_numpy()
    seen = np.column_stack([np.ones(len(actual)), shares, np.zeros((len(actual), 2))]) / np.sqrt(len(actual))
    like_defaults = _PRIOR * np.column_stack([np.zeros(count), np.eye(count), -np.ones(count), -defaults])
    solution = lsq_linear(
        np.vstack([seen, like_defaults]),
        np.r_[actual / np.sqrt(len(actual)), np.zeros(count)],
        (
            np.r_[-np.inf, np.where(is_sealed, 0, -np.inf), -np.inf, 0],
            np.r_[np.inf, np.where(is_cool, 0, np.inf), np.inf, np.inf],
        ),
        method="bvls",
    ).x
    pivot, *_, shift, _ = solution
    degrees = pivot + solution[1:-2]
    open_green = shares.sum(axis=0) * coefficients["role"].eq("plants").to_numpy()
    return degrees, float(np.average(degrees, weights=open_green) if open_green.any() else pivot + shift)
