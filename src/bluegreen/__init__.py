"""Map, measure, grade and redesign a city's water and green space.

Names are imported on first use, so that the command starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bluegreen.version import __version__ as __version__

if TYPE_CHECKING:
    from bluegreen.errors import InputError as InputError
    from bluegreen.geo.grid import Grid as Grid
    from bluegreen.geo.raster import ArrayRaster as ArrayRaster
    from bluegreen.geo.raster import Raster as Raster
    from bluegreen.geo.reading import open_raster as open_raster
    from bluegreen.networks.regressor import GABPRegressor as GABPRegressor
    from bluegreen.pattern.connectivity import connectivity as connectivity
    from bluegreen.pattern.measure import landscape_metrics as landscape_metrics
    from bluegreen.pattern.windows import moving_window as moving_window
    from bluegreen.tables.reading import read_table as read_table

_MODULES = {
    "errors": ["InputError"],
    "geo.grid": ["Grid"],
    "geo.raster": ["ArrayRaster", "Raster"],
    "geo.reading": ["open_raster"],
    "networks.regressor": ["GABPRegressor"],
    "pattern.connectivity": ["connectivity"],
    "pattern.measure": ["landscape_metrics"],
    "pattern.windows": ["moving_window"],
    "tables.reading": ["read_table"],
}
_HOME = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name not in _HOME:
        raise AttributeError(f"module 'bluegreen' has no attribute '{name}'")
    return getattr(import_module(f"bluegreen.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOME)
