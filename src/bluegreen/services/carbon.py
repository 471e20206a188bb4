"""The carbon that trees store and take up."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, require_used
from bluegreen.files import PathLike
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.outside import NoData
from bluegreen.geo.reading import RasterLike
from bluegreen.outputs.checks import check_output
from bluegreen.services.coefficients import CARBON
from bluegreen.services.land import Land, Zone, open_land, zones_of
from bluegreen.tables.writing import TABLE_SUFFIXES, write_table

if TYPE_CHECKING:  # these are slow to import, and seldom needed
    from bluegreen.geo.vector import VectorLike
    from bluegreen.tables.reading import TableLike

T_PER_KG = 0.001
_CO2_PER_CARBON = 44 / 12


def carbon(
    landcover: RasterLike,
    *,
    groups: Mapping[str, Sequence[ClassKey]] | None = None,
    coefficients: "TableLike | None" = None,
    districts: "VectorLike | None" = None,
    district_field: str | None = None,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
) -> pd.DataFrame:
    """Estimate the carbon that the canopy stores, and takes up in a year.

    Args:
        landcover: A land-cover map.
        groups: Its classes by role, as under `[classes]` in a study. None relies on their names or a known legend.
        coefficients: A table that replaces defaults, with a row for each class. None keeps them all.
        districts: Polygons to report one by one. None reports only the whole.
        district_field: The field that names the districts. None looks for one, and otherwise numbers them.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: The table to write: .csv, .tsv or .xlsx. None writes nothing.

    Returns:
        A data frame by place, in tonnes of carbon and of carbon dioxide.
    """
    if out is not None:
        check_output(out, [landcover, coefficients, districts], TABLE_SUFFIXES)
    require_used("a district field", district_field, "districts", districts)
    land = open_land(landcover, groups, coefficients, cell_size_m, nodata)
    land.require(CARBON)
    if not has_canopy(land):
        raise InputError(f"No class of {land.raster.name} is known to be trees. Name them, as in --group canopy=3.")
    table = carbon_by_place(land, zones_of(land.grid, districts, district_field))
    if out is not None:
        write_table(table, out)
    return table


def has_canopy(land: Land) -> bool:
    return bool((land.coefficients["carbon_kg_m2"] > 0).any())


def carbon_row(land: Land, areas_m2: np.ndarray) -> dict[str, float]:
    by_class = areas_m2.sum(axis=1)
    stored_t, uptake_t = by_class @ land.coefficients[CARBON].to_numpy() * T_PER_KG
    return {
        "canopy_ha": by_class @ (land.coefficients["role"] == "trees").to_numpy() / M2_PER_HA,
        "carbon_t": stored_t,
        "uptake_t": uptake_t,
        "uptake_co2_t": uptake_t * _CO2_PER_CARBON,
    }


def carbon_by_place(land: Land, zones: Mapping[str, Zone]) -> pd.DataFrame:
    areas = {place: land.areas_m2(zone) for place, zone in zones.items()}
    return pd.DataFrame([{"place": place, **carbon_row(land, own)} for place, own in areas.items() if own.any()])
