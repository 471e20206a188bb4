"""Free-flowing outlines whose form parameters are those of a reference."""

import numpy as np
import shapely
from scipy.optimize import least_squares

from bluegreen.form.outlines import INVARIANTS, outline_form

_HARMONICS = 5  # waves around an outline. Few of them keep it flowing
_POINTS = 64  # of an outline, which is enough for it to look smooth
_VARIETIES = 4  # of outline, so that a plan's sites differ
_ANGLES = np.linspace(0, 2 * np.pi, _POINTS, endpoint=False)
_ORDERS = np.arange(2, _HARMONICS + 2)
_WAVES = np.vstack([np.cos(_ORDERS[:, None] * _ANGLES), np.sin(_ORDERS[:, None] * _ANGLES)])
_PEBBLE_STRETCH = 0.35
_PEBBLE_WAVES = np.array([0.06, 0.11, 0.03, 0.015, 0])
_TOLERANCES = np.array([0.03, 0.03, 0.03, 0.02, 0.15])  # of the logarithms of INVARIANTS


def _outlines(terms: np.ndarray) -> np.ndarray:
    """The first term stretches the shape, and the rest ripple its radius. Each outline has an area of 1."""
    radii = np.exp(terms[:, 1:] @ _WAVES)
    points = np.stack([radii * np.cos(_ANGLES) * np.exp(terms[:, :1]), radii * np.sin(_ANGLES)], axis=-1)
    return shapely.polygons(points / np.sqrt(shapely.area(shapely.polygons(points)))[:, None, None])


def _scaled_form(shapes: np.ndarray) -> np.ndarray:
    form = outline_form(shapes)
    return np.log(np.column_stack([form[name] for name in INVARIANTS]) + np.array([1, 0, 0, 0, 1])) / _TOLERANCES


def fit_outlines(reference: shapely.Geometry | None, seed: int) -> np.ndarray:
    """A few different outlines of one form. Without a reference, that of a pebble."""
    rng = np.random.default_rng(seed)
    if reference is None:
        waves = _PEBBLE_WAVES * np.exp(2j * np.pi * rng.random((_VARIETIES, _HARMONICS)))
        return _outlines(np.column_stack([np.full(_VARIETIES, _PEBBLE_STRETCH), waves.real, waves.imag]))
    wanted = _scaled_form(np.array([reference]))[0]
    smoothness = np.r_[0, _ORDERS, _ORDERS]

    def misses(terms: np.ndarray) -> np.ndarray:
        return np.r_[_scaled_form(_outlines(terms[None]))[0] - wanted, smoothness * terms]

    starts = np.column_stack(
        [np.full(2 * _VARIETIES, wanted[1] * _TOLERANCES[1]), rng.normal(0, 0.06, (2 * _VARIETIES, 2 * _HARMONICS))]
    )
    fits = sorted((least_squares(misses, start, max_nfev=12) for start in starts), key=lambda fit: fit.cost)
    return _outlines(np.array([fit.x for fit in fits[:_VARIETIES]]))
