"""A flat frame in metres, for distances and areas of shapes whose own coordinates may be degrees or feet."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import geopandas as gpd
import numpy as np
import shapely
from pyproj import Geod, Transformer
from rasterio.crs import CRS

from bluegreen.geo.grid import Grid, north_up, utm_zone
from bluegreen.geo.ground import SCALE_TOLERANCE, cell_sizes

Shapes = TypeVar("Shapes", np.ndarray, shapely.Geometry, None)
_LAYER_TOLERANCE = 0.003  # a UTM zone stays within this up to 500 km from its meridian
_EARTH_M = 6_371_000.0  # the mean radius
_DEGREES = "+proj=longlat +ellps=WGS84"  # naming no datum spares PROJ a search for a shift that changes no length


@dataclass(frozen=True)
class Frame:
    """The grid's own coordinates if they are true metres, and otherwise its UTM zone.

    Ground too wide for either gets a stereographic projection. That keeps shapes, and `scale` corrects their sizes.
    """

    grid: Grid
    tolerance: float = SCALE_TOLERANCE
    middle: tuple[float, float] | None = None  # in the grid's coordinates; by default, its centre

    @classmethod
    def around(cls, features: gpd.GeoDataFrame) -> "Frame":
        """For shapes that come without a raster. It is centred on the bulk of them, whatever strays there are."""
        left, bottom, right, top = features.total_bounds
        cell = max(right - left, top - bottom, 1e-3) / 1000
        bounds = (left - 20 * cell, bottom - 20 * cell, right + 20 * cell, top + 20 * cell)
        x, y = np.quantile(_middles(features.geometry.to_numpy()), 0.5, axis=0, method="lower")
        return cls(north_up(bounds, cell, features.crs and CRS.from_user_input(features.crs)), _LAYER_TOLERANCE, (x, y))

    @cached_property
    def crs(self) -> CRS | None:
        own = self.grid.crs
        if own is None or not (own.is_geographic or own.is_projected):
            return own
        left, bottom, right, top = self.grid.bounds
        x, y = self.middle or ((left + right) / 2, (bottom + top) / 2)
        to_degrees = Transformer.from_crs(own, _DEGREES, always_xy=True)
        longitudes, latitudes = to_degrees.transform([x, left, left, right, right], [y, bottom, top, bottom, top])
        candidates = [own] * self._has_nominal_cells + [utm_zone(longitudes[0], latitudes[0])]
        for crs in candidates:
            if _scale_error(crs, np.array(longitudes), np.array(latitudes)) <= self.tolerance:
                return crs
        return CRS.from_proj4(f"+proj=stere +lat_0={latitudes[0]:.2f} +lon_0={longitudes[0]:.2f} +datum=WGS84")

    @property
    def _has_nominal_cells(self) -> bool:
        if self.grid.crs is None or self.grid.crs.is_geographic:
            return False
        return bool(np.allclose(cell_sizes(self.grid).area_m2, abs(self.grid.transform.determinant), rtol=1e-9, atol=0))

    @cached_property
    def _is_wide(self) -> bool:
        return self.crs is not None and self.crs != self.grid.crs and "Stereographic" in self.crs.wkt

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

    def in_metres(self, shapes: Shapes) -> Shapes:
        return shapely.transform(shapes, self.xy_in_metres)

    def on_grid(self, shapes: Shapes) -> Shapes:
        return shapely.transform(shapes, self.xy_on_grid)

    def scale(self, xy: np.ndarray) -> np.ndarray:
        """How many of the frame's metres a metre of ground takes, at each point."""
        return 1 + self._is_wide * np.square(xy).sum(axis=1) / (2 * _EARTH_M) ** 2

    def scale_at(self, shapes: np.ndarray) -> np.ndarray:
        return self.scale(_middles(shapes)) if self._is_wide else np.ones(len(shapes))

    def area_m2(self, shapes: np.ndarray) -> np.ndarray:
        return shapely.area(shapes) / self.scale_at(shapes) ** 2

    def as_on_the_ground(self, shapes: np.ndarray) -> np.ndarray:
        """Each shape at its true size, with north up. They no longer lie where they should to each other."""
        if not self._is_wide:
            return shapes
        middles = _middles(shapes)
        degrees = Transformer.from_crs(self.crs, _DEGREES, always_xy=True)
        longitudes, latitudes = degrees.transform(*middles.T)
        north = (np.column_stack(degrees.transform(longitudes, latitudes + 1e-4, direction="INVERSE")) - middles) @ [
            1,
            1j,
        ]
        turns = 1j * np.abs(north) / north / self.scale(middles)
        points, owners = shapely.get_coordinates(shapes, return_index=True)
        moved = (points - middles[owners]) @ [1, 1j] * turns[owners]
        return shapely.set_coordinates(shapes.copy(), np.column_stack([moved.real, moved.imag]))


def _middles(shapes: np.ndarray) -> np.ndarray:
    boxes = np.nan_to_num(shapely.bounds(shapes))
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def _scale_error(crs: CRS, longitudes: np.ndarray, latitudes: np.ndarray) -> float:
    """How far a step north or east at any of these places is from its true length. NaN if it has no place."""
    project = Transformer.from_crs(_DEGREES, crs, always_xy=True).transform
    start = np.array(project(longitudes, latitudes))
    step_m = np.full(len(longitudes), 100.0)
    errors = []
    for bearing in (0, 90):
        end = Geod(ellps="WGS84").fwd(longitudes, latitudes, np.full(len(step_m), bearing), step_m)[:2]
        with np.errstate(invalid="ignore"):
            errors.append(np.hypot(*(np.array(project(*end)) - start)) / step_m - 1)
    return float(np.abs(errors).max())
