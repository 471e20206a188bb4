"""Who is within reach of green and of water."""

from dataclasses import dataclass
from functools import cached_property

import geopandas as gpd
import pandas as pd
from rasterio.crs import CRS

from bluegreen.accessibility.catchment import Catchment
from bluegreen.accessibility.routes import Streets
from bluegreen.accessibility.summary import assess_access, by_subgroup


@dataclass(frozen=True)
class Access:
    table: pd.DataFrame  # by place and kind of space
    standards: pd.DataFrame
    subgroups: pd.DataFrame  # empty unless fields were named for them
    points: pd.DataFrame  # x and y in the metres of `crs`, people, and whether and how near they are served
    crs: CRS | None
    distance_m: float
    min_area_ha: float
    is_along_streets: bool

    @classmethod
    def of(cls, catchment: Catchment, standards: pd.DataFrame) -> "Access":
        table, points = assess_access(catchment)
        is_along_streets = isinstance(catchment.routes, Streets)
        return cls(
            table,
            standards,
            by_subgroup(catchment, points),
            points,
            catchment.frame.crs,
            catchment.distance_m,
            catchment.min_area_ha,
            is_along_streets,
        )

    @cached_property
    def residents(self) -> gpd.GeoDataFrame:
        shapes = gpd.points_from_xy(self.points["x"], self.points["y"])
        return gpd.GeoDataFrame(self.points.drop(columns=["x", "y"]), geometry=shapes, crs=self.crs)
