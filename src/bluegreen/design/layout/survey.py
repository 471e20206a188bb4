"""What a designer would find out about a site before drawing."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import shapely

NOTHING = shapely.Polygon()


@dataclass(frozen=True)
class SiteSurvey:
    homes: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))  # x, y and people
    streets: shapely.Geometry = NOTHING  # that people come along
    traffic: shapely.Geometry = NOTHING
    barriers: np.ndarray = field(default_factory=lambda: np.empty(0, object))  # that nobody comes through
    trees: shapely.Geometry = NOTHING  # that stand already
    water: shapely.Geometry = NOTHING
    heights: Callable[[np.ndarray], np.ndarray] | None = None  # of the ground, at x and y
