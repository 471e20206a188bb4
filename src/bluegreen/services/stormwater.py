"""A map's stormwater, by place and as rasters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from rasterio.windows import Window

from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.inside import parts_of
from bluegreen.geo.raster import ArrayRaster, Pixels, Raster
from bluegreen.geo.writing import write_raster
from bluegreen.services.coefficients import CURVE_NUMBERS, YEARLY
from bluegreen.services.land import Land, Zone
from bluegreen.services.rainfall import Rainfall
from bluegreen.services.storm import M_PER_MM, STORM, by_kind, mean_over, retained_share, runoff_mm, storm_row
from bluegreen.workers import Workers

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    from bluegreen.services.drainage import Flood, Terrain
    from bluegreen.services.ponds import Planned

FLOODED_M = 0.15  # a kerb's height, from which China's drainage code counts a road as flooded (GB 50014)


@dataclass(frozen=True)
class Runoff:
    rainfall: Rainfall
    table: pd.DataFrame  # by place
    capture: pd.DataFrame  # the whole area's design depth and storage, by capture ratio
    balance: dict[str, float] | None  # of the whole map, with terrain
    ponds: pd.DataFrame
    coefficients: pd.DataFrame  # by class, as they were used
    rasters: dict[str, Raster] = field(default_factory=dict)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "runoff": self.table,
            "capture": self.capture,
            "balance": pd.DataFrame([self.balance] if self.balance else []),
            "ponds": self.ponds,
            "coefficients": self.coefficients,
        }
        return {name: table for name, table in tables.items() if len(table)}


class _ByKind(Raster):
    """A value for each class and soil."""

    def __init__(self, land: Land, values: np.ndarray, band: str) -> None:
        self._land = land
        self._values = by_kind(values, np.nan)
        self.name = land.raster.name
        self.grid = land.grid
        self.bands = (band,)
        self.dtype = np.dtype(np.float32)

    def _read_inside(self, window: Window) -> Pixels:
        values = self._values.take(self._land.kinds(window))
        return Pixels(values[None], ~np.isnan(values))


def require_coefficients(land: Land, rainfall: Rainfall) -> None:
    land.require([*STORM, *(YEARLY if rainfall.annual_mm else ()), *(["sponge"] if rainfall.design_mm else ())])


def assess_runoff(
    land: Land,
    zones: Mapping[str, Zone],
    rainfall: Rainfall,
    terrain: "Terrain | None",
    sites: "Planned | None",
    folder: Path | None,
    workers: Workers,
) -> Runoff:
    """Without a folder, the rasters stay in memory."""
    rows = [{"place": place, **_row(land, land.areas_m2(zone), rainfall)} for place, zone in zones.items()]
    table = pd.DataFrame(rows)
    rasters: dict[str, Raster] = {"runoff_mm": _ByKind(land, runoff_mm(land, rainfall.storm_mm), "runoff_mm")}
    if rainfall.annual_mm:
        rasters["retained_mm"] = _ByKind(land, rainfall.annual_mm * retained_share(land), "retained_mm")
    balance = None
    ponds = pd.DataFrame()
    if terrain is not None:
        from bluegreen.services.drainage import flood
        from bluegreen.services.ponds import catches

        found = flood(land, terrain, rainfall.storm_mm, None if sites is None else sites.numbers > 0)
        table = table.join(pd.DataFrame([ponded_in(zone, land, found) for zone in zones.values()]))
        balance = _balance(land, found, rainfall.storm_mm)
        ponds = catches(land, found, sites)
        is_outside = ~land.raster.read().valid
        for name, plane in (("ponding_m", found.ponding_m), ("flow_m3", found.flow_m3)):
            rasters[name] = ArrayRaster(np.ma.array(plane, mask=is_outside), land.grid, bands=[name])
    per_mm = table["storage_m3"][0] / rainfall.design_mm if rainfall.design_mm else 0
    used = land.coefficients[["class", "role", *CURVE_NUMBERS, "as_paving", "storage_mm", *YEARLY, "sponge"]]
    written = {
        name: write_raster(raster, folder and folder / f"{name}.tif", workers, "Mapping runoff")
        for name, raster in rasters.items()
    }
    table = table[table["area_ha"] > 0].reset_index(drop=True)
    return Runoff(rainfall, table, rainfall.capture_curve(per_mm), balance, ponds, used.reset_index(drop=True), written)


def _row(land: Land, areas_m2: np.ndarray, rainfall: Rainfall) -> dict[str, float]:
    row = storm_row(land, areas_m2, rainfall.storm_mm)
    retained = mean_over(areas_m2, retained_share(land))
    row["retained_percent"] = 100 * retained
    if rainfall.annual_mm:
        row["retained_m3"] = retained * rainfall.annual_mm * M_PER_MM * areas_m2.sum()
    if rainfall.design_mm:
        coefficient = mean_over(areas_m2, land.coefficients[["sponge"]].to_numpy())
        row["runoff_coefficient"] = coefficient
        row["storage_m3"] = coefficient * rainfall.design_mm * M_PER_MM * areas_m2.sum()
    return row


def ponded_in(zone: Zone, land: Land, found: "Flood") -> dict[str, float]:
    ponded_m3 = flooded_m2 = 0.0
    for window, is_own in parts_of(zone, land.grid):
        depths = found.ponding_m[window.toslices()] * (True if is_own is None else is_own)
        areas_m2 = land.sizes.area_m2[window.toslices()[0]]
        ponded_m3 += areas_m2 @ depths.sum(axis=1, dtype=float)
        flooded_m2 += areas_m2 @ (depths >= FLOODED_M).sum(axis=1)
    return {"ponded_m3": ponded_m3, "flooded_ha": flooded_m2 / M2_PER_HA}


def _balance(land: Land, found: "Flood", rain_mm: float) -> dict[str, float]:
    areas_m2 = land.areas_m2(None)
    rain_m3 = rain_mm * M_PER_MM * areas_m2.sum()
    return {
        "rain_m3": rain_m3,
        "held_m3": rain_m3 - storm_row(land, areas_m2, rain_mm)["runoff_m3"],
        "caught_m3": float(found.caught_m3.sum() + found.above_m3.sum()),
        "ponded_m3": ponded_in(None, land, found)["ponded_m3"],
        "gone_m3": found.gone_m3,
    }
