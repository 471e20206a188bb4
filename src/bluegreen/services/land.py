"""A map whose classes have coefficients, on its soil."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd
from rasterio.windows import Window

from bluegreen.errors import InputError, listing
from bluegreen.geo.class_values import class_values
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import CellSizes, cell_sizes
from bluegreen.geo.inside import TILE, parts_of
from bluegreen.geo.legend import ClassKey, Legend
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Raster
from bluegreen.geo.reading import RasterLike, open_map, open_raster
from bluegreen.geo.repainting import Repainting
from bluegreen.geo.roles import USUAL_MEMBERS, known_on_map, require_one_role, roles_on_map, sealed_shares
from bluegreen.notes import notify
from bluegreen.services.coefficients import SOILS, Classes, coefficients_of

if TYPE_CHECKING:  # these are slow to import, and seldom needed
    import shapely

    from bluegreen.geo.vector import VectorLike
    from bluegreen.tables.reading import TableLike

WHOLE = "all"
GREEN = USUAL_MEMBERS["green"]
_NEARLY_ALL = 0.99
Zone: TypeAlias = "shapely.Geometry | None"  # in the grid's coordinates. None is the whole map


@dataclass(frozen=True)
class Land:
    raster: Raster
    sizes: CellSizes
    coefficients: pd.DataFrame
    soil: int | Raster = 1  # a position in SOILS, or a raster of 1 to 4 on the map's grid

    @property
    def grid(self) -> Grid:
        return self.raster.grid

    @property
    def outside(self) -> int:
        """The position, after all classes, of cells with no data."""
        return len(self.coefficients)

    def positions(self, window: Window) -> np.ndarray:
        """Each cell's row among the coefficients."""
        (values,), valid = self.raster.read(window)
        positions = self.position_of(values)
        positions[~valid] = self.outside
        return positions

    def position_of(self, values: np.ndarray) -> np.ndarray:
        if values.dtype == np.uint8:
            return self._position_of_byte.take(values)
        return np.searchsorted(self.coefficients.index.to_numpy(), values)

    @cached_property
    def _position_of_byte(self) -> np.ndarray:
        return self.position_of(np.arange(256))

    def column(self, name: str, outside: float = 0) -> np.ndarray:
        """A coefficient, by position."""
        return np.append(self.coefficients[name].to_numpy(np.float32), np.float32(outside))

    def has_role(self, *roles: str) -> np.ndarray:
        """By position."""
        return np.append(self.coefficients["role"].isin(roles), False)

    def soils(self, window: Window) -> np.ndarray | int:
        """Soil surveys leave out water and old towns. Those get the last group, which drains worst."""
        if isinstance(self.soil, int):
            return self.soil
        (values,), valid = self.soil.read(window)
        return np.where(valid & (values > 0), values - 1, len(SOILS) - 1).astype(np.intp)

    def kinds(self, window: Window) -> np.ndarray:
        """Each cell's place in a flat table by position and soil."""
        return self.positions(window) * len(SOILS) + self.soils(window)

    def areas_m2(self, zone: Zone) -> np.ndarray:
        """By class and soil."""
        count = (self.outside + 1) * len(SOILS)
        areas = np.zeros(count)
        for window, is_own in parts_of(zone, self.grid):
            by_row = self.kinds(window) + count * np.arange(window.height)[:, None]
            cells = np.bincount(by_row.ravel() if is_own is None else by_row[is_own], minlength=count * window.height)
            areas += self.sizes.area_m2[window.toslices()[0]] @ cells.reshape(-1, count)
        return areas.reshape(-1, len(SOILS))[:-1]

    def areas_after(self, areas_m2: np.ndarray, repainting: Repainting) -> np.ndarray:
        """From those before, when this land may have had fewer classes."""
        areas = np.pad(areas_m2, [(0, self.outside - len(areas_m2)), (0, 0)])
        soils = self.soils_at(repainting)
        cells_m2 = self.sizes.area_m2[repainting.rows]
        np.add.at(areas, (self.position_of(repainting.after), soils), cells_m2)
        np.subtract.at(areas, (self.position_of(repainting.before), soils), cells_m2)
        return areas.clip(0)

    def soils_at(self, repainting: Repainting) -> np.ndarray:
        soils = np.empty(len(repainting.rows), int)
        for window in repainting.blocks(TILE, self.grid.whole):
            own = repainting.positions_in(window)
            plane = np.broadcast_to(self.soils(window), (window.height, window.width))
            soils[own] = plane[repainting.rows[own] - window.row_off, repainting.columns[own] - window.col_off]
        return soils

    def lacking(self, columns: Sequence[str]) -> list[str]:
        """The classes that have no value for some of these coefficients."""
        is_lacking = np.any([self.coefficients[name].isna().to_numpy() for name in columns], axis=0)
        return list(self.coefficients["class"].to_numpy()[is_lacking])

    def require(self, columns: Sequence[str]) -> None:
        if names := self.lacking(columns):
            wanted = listing(name for name in columns if self.coefficients[name].isna().any())
            raise InputError(
                f"{self.raster.name} has no coefficients for the class {listing(names)}. Say what it is, as in --group "
                f"ROLE={names[0]} or under [classes] in a study: blue, green, canopy, built, roads, crops or bare. "
                f"Or give its {wanted} in a table of coefficients."
            )

    def on_soil(self, soil: "RasterLike") -> "Land":
        if isinstance(soil, str) and len(soil.strip()) <= len("A/D"):
            if soil.strip().upper() not in list(SOILS):
                raise InputError(f"The soil group is '{soil}'. Give A, B, C or D, or a raster of 1 to 4.")
            return replace(self, soil=SOILS.index(soil.strip().upper()))
        raster = open_raster(soil).on(self.grid, categorical=True)
        if strays := sorted(set(class_values(raster).tolist()) - set(range(len(SOILS) + 1))):
            raise InputError(
                f"{raster.name} has the soil groups {listing(strays)}. Give 1 to 4 for A to D, and make a dual group "
                "such as A/D a 4 unless it is drained."
            )
        known = mapped = 0
        for window, _ in parts_of(None, self.grid):
            (groups,), valid = raster.read(window)
            is_mapped = self.positions(window) != self.outside
            known += int(np.sum(is_mapped & valid & (groups > 0)))
            mapped += int(is_mapped.sum())
        if known < _NEARLY_ALL * mapped:
            notify(
                "services",
                "{source} gives no soil for {share:.0%} of the map, which is taken to be of group D.",
                source=raster.name,
                share=float(1 - known / mapped),
            )
        return replace(self, soil=raster)


def open_land(
    source: RasterLike,
    groups: Mapping[str, Sequence[ClassKey]] | None,
    table: "TableLike | None",
    cell_size_m: float | None,
    nodata: NoData,
) -> Land:
    """For a map outside a study."""
    groups = groups or {}
    raster = open_map(source, classes=chain(*groups.values()), cell_size_m=cell_size_m, nodata=nodata)
    sizes = cell_sizes(raster.grid, raster.name)
    values = class_values(raster).tolist()
    members = {name: [raster.legend.value(key, raster.name) for key in keys] for name, keys in groups.items()}
    names = {value: raster.legend.name(value) for value in values}
    roles = roles_on_map(raster.legend, values, members)
    require_one_role(members, names, "among the groups")
    classes = Classes(Legend(names), roles, sealed_shares(names, known_on_map(raster.legend, values, members)))
    return Land(raster, sizes, coefficients_of(classes, sizes.typical_m, table))


def zones_of(grid: Grid, districts: "VectorLike | None", field: str | None) -> dict[str, Zone]:
    if districts is None:
        return {WHOLE: None}
    from bluegreen.geo.zones import read_zones

    named = read_zones(districts, grid, field)
    return {WHOLE: None} | {f"{name} (district)" if name == WHOLE else name: shape for name, shape in named.items()}
