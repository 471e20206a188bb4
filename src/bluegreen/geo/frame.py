"""A flat frame in metres, for distances and areas of shapes whose own coordinates may be degrees or feet."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import geopandas as gpd
import numpy as np
import shapely
from pyproj import Transformer
from rasterio.crs import CRS

from bluegreen.geo.grid import Grid, north_up, utm_zone
from bluegreen.geo.ground import cell_sizes
from bluegreen.geo.vector import VectorLike, read_vector


@dataclass(frozen=True)
class Frame:
    """The grid's own coordinates if they are true metres, and otherwise its UTM zone."""

    grid: Grid

    @classmethod
    def around(cls, features: gpd.GeoDataFrame) -> "Frame":
        """For shapes that come without a raster."""
        left, bottom, right, top = features.total_bounds
        is_mislabelled = features.crs and features.crs.is_geographic and max(abs(bottom), abs(top)) > 90
        crs = CRS.from_user_input(features.crs) if features.crs and not is_mislabelled else None
        cell = max(right - left, top - bottom, 1e-3) / 1000
        return cls(north_up((left - 20 * cell, bottom - 20 * cell, right + 20 * cell, top + 20 * cell), cell, crs))

    @cached_property
    def crs(self) -> CRS | None:
        own = self.grid.crs
        if own is None or not (own.is_geographic or own.is_projected):
            return own
        if np.isclose(cell_sizes(self.grid).area_m2, abs(self.grid.transform.determinant), rtol=1e-9, atol=0).all():
            return own
        left, bottom, right, top = self.grid.bounds_in("EPSG:4326")
        return utm_zone((left + right) / 2, (bottom + top) / 2)

    @cached_property
    def _transformers(self) -> tuple[Transformer, Transformer] | None:
        if self.crs == self.grid.crs:
            return None
        forth = Transformer.from_crs(self.grid.crs, self.crs, always_xy=True)
        return forth, Transformer.from_crs(self.crs, self.grid.crs, always_xy=True)

    def xy_in_metres(self, xy: np.ndarray) -> np.ndarray:
        return np.column_stack(self._transformers[0].transform(*xy.T)) if self._transformers else xy

    def xy_on_grid(self, xy: np.ndarray) -> np.ndarray:
        return np.column_stack(self._transformers[1].transform(*xy.T)) if self._transformers else xy

    def in_metres(self, shapes: Any) -> Any:
        return shapely.transform(shapes, self.xy_in_metres)

    def on_grid(self, shapes: Any) -> Any:
        return shapely.transform(shapes, self.xy_on_grid)

    def read(self, source: VectorLike) -> gpd.GeoDataFrame:
        features = read_vector(source, self.grid)
        return features.set_geometry(
            gpd.GeoSeries(self.in_metres(features.geometry.to_numpy()), crs=self.crs, name=features.geometry.name)
        )
