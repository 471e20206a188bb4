"""A study area as it is drawn: small enough to keep, and with no need of its files."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from bluegreen.geo.display import Stretch
from bluegreen.geo.frame import Frame
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import CellSizes
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.sampling import preview, preview_grid
from bluegreen.geo.zones import Zones
from bluegreen.landcover.spectral import standard_names

PREVIEW_CELLS = 1100  # a side, which fills the page's widest picture
_STRETCH_SAMPLES = 20_000  # cells, which fix the percentiles of the contrast


@dataclass(frozen=True)
class View:
    """The ground that is shown."""

    grid: Grid
    sizes: CellSizes

    @cached_property
    def shown(self) -> Grid:
        return preview_grid(self.grid, PREVIEW_CELLS)[0]

    @property
    def extent_m(self) -> tuple[float, float]:
        """Width and height of the previews on the ground."""
        _, step = preview_grid(self.grid, PREVIEW_CELLS)
        middle = self.grid.height // 2
        width_m = self.shown.width * step * self.sizes.width_m[middle]
        height_m = self.shown.height * step * self.sizes.height_m[middle]
        return width_m, height_m

    def cells(self, raster: Raster) -> Pixels:
        return preview(raster.on(self.grid, categorical=True), PREVIEW_CELLS)

    def photograph(self, image: Raster) -> np.ndarray:
        """Rows and columns of red, green and blue."""
        pixels = self.cells(image)
        sample = pixels.values[:, pixels.valid].T if pixels.valid.any() else np.zeros((1, len(image.bands)))
        stretch = Stretch.fit(sample[:: len(sample) // _STRETCH_SAMPLES + 1], standard_names(image.bands))
        return stretch.rgb(pixels)


@dataclass(frozen=True)
class Served:
    """In the grid's coordinates."""

    residents: pd.DataFrame  # x, y, people, and whether they are `served`
    spaces: np.ndarray

    @classmethod
    def of(cls, frame: Frame, points: pd.DataFrame, spaces: np.ndarray) -> "Served":
        """From metres, for the first kind of space."""
        x, y = frame.xy_on_grid(points[["x", "y"]].to_numpy()).T
        served = points.filter(like="_served").iloc[:, 0]
        return cls(points[["people"]].assign(x=x, y=y, served=served), frame.on_grid(spaces))


@dataclass(frozen=True)
class PlanMap:
    cells: Pixels | None  # None without a map
    sites: np.ndarray  # in the grid's coordinates


@dataclass(frozen=True)
class Atlas:
    place: str
    view: View
    zones: Zones  # the whole area first. Its shape is None without a boundary
    legend: Legend = field(default_factory=Legend)
    maps: dict[int, Pixels] = field(default_factory=dict)
    images: dict[int, np.ndarray] = field(default_factory=dict)
    changes: dict[str, Pixels] = field(default_factory=dict)  # gain and loss of blue and of green
    change_years: tuple[int, ...] = ()
    change_legend: Legend = field(default_factory=Legend)
    served: Served | None = None
    planes: dict[str, Pixels] = field(default_factory=dict)  # of the services, by their files' names
    plans: dict[str, PlanMap] = field(default_factory=dict)  # today's first
    spaces: dict[str, np.ndarray] = field(default_factory=dict)  # green and blue, where no map shows them
