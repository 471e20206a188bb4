"""Rows of a GeoPackage's layer, changed one by one, so that its other rows, field types and styles stay as they are."""

import sqlite3
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError, FieldError

from bluegreen.errors import InputError

# The spatial index's triggers name these, but call them only when a shape or its number changes.
_OF_TRIGGERS = ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY")


class LayerRows:
    """Rows count from 0, as they were when this was made."""

    def __init__(self, path: Path, layer: str) -> None:
        self._path = path
        self._layer = layer
        about = pyogrio.read_info(path, layer=layer)
        self.crs: str | None = about["crs"]
        self._key = about["fid_column"]
        self._fields = {name.casefold(): name for name in about["fields"]}
        self._ids = pyogrio.read_dataframe(path, layer=layer, columns=[], fid_as_index=True).index

    def __len__(self) -> int:
        return len(self._ids)

    def remove(self, rows: Sequence[int]) -> None:
        with self._database() as database:
            database.executemany(
                f"DELETE FROM {_quoted(self._layer)} WHERE {_quoted(self._key)} = ?",
                [(int(self._ids[row]),) for row in rows],
            )

    def assign(self, values: Mapping[tuple[int, str], object]) -> None:
        """By row and field."""
        with self._database() as database:
            for (row, field), value in values.items():
                database.execute(
                    f"UPDATE {_quoted(self._layer)} SET {_quoted(field)} = ? WHERE {_quoted(self._key)} = ?",
                    (value, int(self._ids[row])),
                )

    def add(self, features: gpd.GeoDataFrame) -> None:
        """In the layer's coordinates. A field that it lacks is added."""
        features = features.drop(columns=self._key, errors="ignore").dropna(axis=1, how="all")
        with self._database() as database:
            for name, values in features.drop(columns=features.geometry.name).items():
                if name.casefold() not in self._fields:
                    database.execute(f"ALTER TABLE {_quoted(self._layer)} ADD COLUMN {_quoted(name)} {_type(values)}")
                    self._fields[name.casefold()] = name
        spelt = features.rename(columns=lambda name: self._fields.get(name.casefold(), name))
        # Older versions of pyogrio append by position, so every field is given, in the layer's order.
        spelt = spelt.reindex(columns=[*self._fields.values(), spelt.geometry.name])
        try:
            with warnings.catch_warnings(action="ignore"):
                pyogrio.write_dataframe(spelt, self._path, layer=self._layer, append=True, promote_to_multi=False)
        except (DataLayerError, DataSourceError, FieldError) as error:
            raise InputError(f"Nothing can be added to the layer '{self._layer}' ({error}).") from error

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path)) as database, database:
            for name in _OF_TRIGGERS:
                database.create_function(name, 1, lambda _: None)
            yield database


def _type(values: pd.Series) -> str:
    return {"i": "INTEGER", "f": "REAL", "b": "BOOLEAN"}.get(values.dtype.kind, "TEXT")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
