"""What a scan or a moving window adds up. Every metric is a formula over these."""

from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any

import numpy as np

from bluegreen.geo.ground import CellSizes


class Need(Flag):
    """The sums that a metric reads, beyond each class's area."""

    COVER = 0
    EDGES = auto()
    MIXING = auto()
    COUNTS = auto()
    SQUARES = auto()
    SIZES = auto()
    OUTLINES = auto()
    NEAREST = auto()
    NEIGHBOURS = auto()
    CORES = auto()


def _unmeasured() -> Any:
    return field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True)
class Patches:
    """One value a patch. Patches are sorted by class, and class `k` lies in `bounds[k]:bounds[k + 1]`."""

    bounds: np.ndarray
    number: np.ndarray  # from 1, in reading order of the first cell, as FRAGSTATS numbers them
    cells: np.ndarray
    sides: np.ndarray
    area_m2: np.ndarray
    perimeter_m: np.ndarray
    gyration_m: np.ndarray = _unmeasured()
    diameter_m: np.ndarray = _unmeasured()
    diagonal_pairs: np.ndarray = _unmeasured()
    nearest_m: np.ndarray = _unmeasured()
    proximity: np.ndarray = _unmeasured()
    neighbours: np.ndarray = _unmeasured()
    core_m2: np.ndarray = _unmeasured()
    core_count: np.ndarray = _unmeasured()

    def by_class(self, values: np.ndarray) -> np.ndarray:
        """A value of each patch, summed for each class."""
        return np.add.reduceat(values, self.bounds[:-1], dtype=np.float64)


@dataclass(frozen=True)
class Sums:
    """The first axis is the class. Moving windows add axes for the window's row and column."""

    area_m2: np.ndarray
    cells: np.ndarray = _unmeasured()
    like_pairs: np.ndarray = _unmeasured()  # sides shared by two cells of the class
    edge_sides: np.ndarray = _unmeasured()  # sides shared with another class
    edge_m: np.ndarray = _unmeasured()
    contact_logs: np.ndarray = _unmeasured()  # sum of g ln g over the sides shared with each class, itself included
    edge_logs: np.ndarray = _unmeasured()  # sum of e ln e over the metres of edge with each other class
    patch_count: np.ndarray = _unmeasured()
    largest_m2: np.ndarray = _unmeasured()
    area_squares: np.ndarray = _unmeasured()
    patches: Patches | None = None
    disjunct_cores_m2: tuple[np.ndarray, ...] = ()
    possible_classes: int | None = None

    @property
    def table(self) -> Patches:
        if self.patches is None:
            raise RuntimeError("A metric read the patch table without declaring that it needs it.")
        return self.patches

    @property
    def total_m2(self) -> np.ndarray:
        return self.area_m2.sum(axis=0)

    @property
    def share(self) -> np.ndarray:
        return self.area_m2 / self.total_m2

    @property
    def richness(self) -> np.ndarray:
        return (self.area_m2 > 0).sum(axis=0, dtype=np.int16)

    @property
    def sides(self) -> np.ndarray:
        """Sides that face anything but the class itself, the boundary and nodata included."""
        return 4 * self.cells - 2 * self.like_pairs


@dataclass(frozen=True)
class Ticks:
    """Each row's cell sizes as whole numbers of a tiny unit, so that sums do not depend on their order."""

    side: np.ndarray
    height: np.ndarray
    area: np.ndarray
    tick_m: float
    tick_m2: float

    @classmethod
    def of(cls, sizes: CellSizes) -> "Ticks":
        # 2**26 ticks a cell leaves room in 63 bits for the largest raster allowed.
        tick_m = max(sizes.side_m.max(), sizes.height_m.max()) / 2**26
        tick_m2 = sizes.area_m2.max() / 2**26
        side, height, area = (
            np.rint(values).astype(np.int64)
            for values in (sizes.side_m / tick_m, sizes.height_m / tick_m, sizes.area_m2 / tick_m2)
        )
        return cls(side, height, area, tick_m, tick_m2)

    def rows(self, first: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        end = first + count
        return self.side[first : end + 1], self.height[first:end], self.area[first:end]


def x_log_x(values: np.ndarray) -> np.ndarray:
    """x ln x, and 0 at 0."""
    return values * np.log(np.maximum(values, 1e-30))
