"""A layer that a study names, opened to be drawn in.

A GeoPackage in the study's folder is changed in place. Any other file is left as it is, and the study turns to a copy.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyogrio
from pyproj import CRS

from bluegreen.addresses import Address
from bluegreen.editing.change import Change
from bluegreen.editing.keys import KeyPath
from bluegreen.geo.grid import LOCAL_METRES, Grid
from bluegreen.geo.layer_file import write_vector
from bluegreen.geo.layer_rows import LayerRows
from bluegreen.geo.vector import find_field, read_shapes
from bluegreen.notes import collect_notes
from bluegreen.outputs.geopackage import layer_names

_LARGEST_BYTES = 10e6  # of a file that is changed in place, since each step keeps a copy of it


class Layer:
    def __init__(self, change: Change, keys: KeyPath, new_name: str, grid: Grid) -> None:
        self._change = change
        self._keys = keys
        self._new_name = new_name
        self._grid = grid
        self._address = None
        self.features = gpd.GeoDataFrame(geometry=[])  # in the grid's coordinates, by their rows in the file
        if (name := change.get(*keys)) is not None:
            self._address = Address.of(change.path_of(name))
            with collect_notes():
                self.features = read_shapes(change.path_of(name), grid).set_crs(None, allow_override=True)

    def start_anew(self, features: gpd.GeoDataFrame) -> None:
        """Its file is left as it is."""
        self._address = None
        self.features = features.set_crs(None, allow_override=True)

    def update(
        self,
        added: gpd.GeoDataFrame | None = None,
        removed: Sequence[int] = (),
        assigned: Mapping[tuple[int, str], object] | None = None,
    ) -> None:
        """Once in a change. `assigned` has new values by row and field."""
        parts = [self.features.drop(index=list(removed))]
        if added is not None and len(added):
            added = added.set_crs(None, allow_override=True)
            parts.append(added.rename(columns=lambda name: find_field(self.features, name) or name))
        layer = self._layer_in_place()
        if not sum(map(len, parts)):
            self._change.set(self._keys, None)
            if self._address and layer and layer_names(self._address.file) == [layer]:
                self._change.remove_if_ours(self._address.file)
        elif self._address and layer:
            rows = LayerRows(self._change.draft(self._address.file), layer)
            rows.remove(removed)
            rows.assign(assigned or {})
            for part in parts[1:]:
                rows.add(self._for_file(part, rows.crs))
        else:
            for field in {field for _, field in assigned or ()}:
                values = [(assigned or {}).get((row, field), value) for row, value in parts[0][field].items()]
                parts[0] = parts[0].assign(**{field: values})
            self._write_new(pd.concat([part for part in parts if len(part)], ignore_index=True))

    def replace(self, field: str, is_old: Callable[[object], bool], new: object) -> None:
        if rows := [row for row, value in self.features[field].items() if is_old(value)]:
            self.update(assigned={(row, field): new for row in rows})

    def _write_new(self, features: gpd.GeoDataFrame) -> None:
        path = self._change.free_path(self._new_name)
        write_vector(self._for_file(features, None), self._change.draft(path))
        self._change.set(self._keys, self._change.name_of(path))

    def _layer_in_place(self) -> str | None:
        address = self._address
        if address is None or address.tags or not self._is_changeable(address.file):
            return None
        layer = address.layer or next(name for name, shape in pyogrio.list_layers(address.file) if shape)
        crs = pyogrio.read_info(address.file, layer=layer)["crs"]
        return layer if not self._is_on_earth or (crs and not CRS(crs).is_engineering) else None

    def _is_changeable(self, path: Path) -> bool:
        return self._change.holds(path) and layer_names(path) is not None and path.stat().st_size < _LARGEST_BYTES

    @property
    def _is_on_earth(self) -> bool:
        return self._grid.crs not in (None, LOCAL_METRES)

    def _for_file(self, features: gpd.GeoDataFrame, crs: str | None) -> gpd.GeoDataFrame:
        grid = self._grid
        if self._is_on_earth:
            return features.set_crs(grid.crs).to_crs(crs or grid.crs)
        if grid.crs == LOCAL_METRES:  # shapes on a plain photo are in pixels
            return features.set_geometry(features.scale(1 / grid.transform.a, 1 / grid.transform.e, origin=(0, 0)))
        return features
