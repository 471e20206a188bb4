"""Green and blue spaces as shapes in metres: public ones from a layer, or all of them from a map."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely

from bluegreen.accessibility.patches import Patches, is_large
from bluegreen.errors import InputError
from bluegreen.geo.frame import Frame
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import CellSizes, cell_sizes
from bluegreen.geo.inside import inside
from bluegreen.geo.known_legends import Role
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.repainting import UNCHANGED, Repainted, Repainting
from bluegreen.geo.tracing import trace_regions

MAX_CELLS = 300_000_000
_QUARTER_HA = 50
_SPACES_IN_A_QUARTER = 500
_POCKET_PARK_HA = 0.04
PATH_M = 5.0  # lawns either side of a path are one park, and those either side of a street are two


@dataclass(frozen=True)
class Cover:
    """A land-cover map, which is read into memory when its cells are first needed."""

    source: Raster
    sizes: CellSizes
    frame: Frame
    groups: Mapping[str, Sequence[int]]
    roles: Mapping[int, Role]  # of the classes whose role is known
    before: "Cover | None" = None  # the map that this one was changed from
    repainting: Repainting = UNCHANGED  # which made this one of it
    _patches: dict[str, Patches] = field(default_factory=dict, init=False)
    _spaces: dict[tuple[str, float], np.ndarray] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, raster: Raster, groups: Mapping[str, Sequence[int]], roles: Mapping[int, Role]) -> "Cover":
        return cls(raster, cell_sizes(raster.grid, raster.name), Frame(raster.grid), groups, roles)

    @cached_property
    def _pixels(self) -> Pixels:
        if self.grid.width * self.grid.height > MAX_CELLS:
            raise InputError(
                f"{self.source.name} has over {MAX_CELLS:,} cells, too many for access or design. Crop it to one city."
            )
        return self.source.read()

    @property
    def values(self) -> np.ndarray:
        return self._pixels.values[0]

    @property
    def valid(self) -> np.ndarray:
        return self._pixels.valid

    @property
    def grid(self) -> Grid:
        return self.frame.grid

    def repainted(self, repainting: Repainting) -> "Cover":
        source = Repainted(self.source, self._pixels, repainting)
        return replace(self, source=source, before=self, repainting=repainting)

    def on(self, grid: Grid) -> "Cover":
        """A part of the map."""
        source = self.source.on(grid, categorical=True)
        return Cover(source, cell_sizes(grid), Frame(grid), self.groups, self.roles)

    def mask(self, *groups: str) -> np.ndarray:
        return np.isin(self.values, [value for group in groups for value in self.groups.get(group, ())]) & self.valid

    def classes_of(self, *roles: Role) -> list[int]:
        return [value for value, role in self.roles.items() if role in roles]

    def patches(self, group: str) -> Patches:
        if group not in self._patches:
            self._patches[group] = Patches.of(self.mask(group), self.sizes.area_m2)
        return self._patches[group]

    def shapes(self, group: str, chosen: np.ndarray) -> np.ndarray:
        """The outlines of the patches that are `chosen`, by label."""
        return self._outlines(self.patches(group), chosen, self.grid)

    def _outlines(self, patches: Patches, chosen: np.ndarray, grid: Grid) -> np.ndarray:
        if not chosen.any():
            return np.empty(0, object)
        numbers = (np.cumsum(chosen) * chosen).astype(np.int32)[patches.labels]
        return self.frame.in_metres(trace_regions(numbers, grid))

    def spaces(self, group: str, min_area_ha: float) -> np.ndarray:
        """A patch that is as it was before a change is the very same shape, so nothing about it is measured again."""
        if (group, min_area_ha) not in self._spaces:
            self._spaces[group, min_area_ha] = self._find_spaces(group, min_area_ha)
        return self._spaces[group, min_area_ha]

    def _find_spaces(self, group: str, min_area_ha: float) -> np.ndarray:
        if self.before is None:
            return self.shapes(group, is_large(self.patches(group).area_m2, min_area_ha))
        flipped = self.repainting.only(self.gains_of(group) != 0)
        then = self.before.patches(group)
        is_kept = ~then.touched_by(flipped)[is_large(then.area_m2, min_area_ha)]
        new = (
            self._outlines(patches, is_large(patches.area_m2, min_area_ha), self.grid.crop(window))
            for window, patches in then.remade(flipped, self.sizes.area_m2)
        )
        return np.concatenate([self.before.spaces(group, min_area_ha)[is_kept], *new])

    def gains_of(self, group: str) -> np.ndarray:
        """1 for each repainted cell that joined the group, and -1 for one that left it."""
        return self.repainting.gains_of(self.groups.get(group, ()))

    def under(self, shape: shapely.Geometry | None) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of the mapped cells whose centres lie in a shape. None is the whole map."""
        if shape is None:
            rows, columns = np.nonzero(self.valid)
            return rows, columns
        on_grid = self.frame.on_grid(shape)
        if (window := self.grid.window_over(on_grid.bounds)) is None:
            return np.empty(0, int), np.empty(0, int)
        rows, columns = np.nonzero(inside(on_grid, self.grid.crop(window)) & self.valid[window.toslices()])
        return rows + window.row_off, columns + window.col_off

    def at(self, mask: np.ndarray, xy: np.ndarray) -> np.ndarray:
        """A mask's value at places in metres. Off the map it is false."""
        columns, rows = np.floor(
            np.nan_to_num(~self.grid.transform @ tuple(self.frame.xy_on_grid(xy).T), posinf=-1)
        ).astype(int)
        on_map = (rows >= 0) & (rows < self.grid.height) & (columns >= 0) & (columns < self.grid.width)
        return on_map & mask[rows * on_map, columns * on_map]


def positions_among(shapes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Where each shape is among the others, as the very same object, or else -1."""
    positions = {id(shape): position for position, shape in enumerate(others)}
    return np.array([positions.get(id(shape), -1) for shape in shapes], int)


def least_space_ha(usual_ha: float, study_ha: float) -> float:
    """In a study of one park or one quarter, a smaller space matters. It is rounded for people to read."""
    if study_ha >= _QUARTER_HA:
        return usual_ha
    return min(usual_ha, max(float(f"{study_ha / _SPACES_IN_A_QUARTER:.1g}"), _POCKET_PARK_HA))
