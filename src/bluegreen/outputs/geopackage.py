"""GeoPackages layer by layer. A GIS changes the file's bytes merely by opening it, and users keep a city in one."""

import hashlib
import sqlite3
import warnings
from contextlib import closing
from pathlib import Path

from bluegreen.errors import InputError

_BOOKKEEPING = ("gpkg_", "rtree_", "sqlite_")  # prefixes of the tables that the format itself keeps


def _opened(path: Path, mode: str = "ro") -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True))


def layer_names(path: Path) -> list[str] | None:
    """Every table of the user's, be it shapes, tiles or styles. None if the file is no GeoPackage."""
    if path.suffix.lower() != ".gpkg" or not path.is_file():
        return None
    try:
        with _opened(path) as database:
            rows = database.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
            names = [name for (name,) in rows]
            listed = {name for (name,) in database.execute("SELECT table_name FROM gpkg_contents")}
    except sqlite3.DatabaseError:
        return None
    return [name for name in names if name in listed or not name.startswith(_BOOKKEEPING)]


def layer_hash(path: Path, layer: str) -> str:
    """SHA-256 of a layer's fields and rows."""
    quoted = layer.replace('"', '""')
    with _opened(path) as database:
        rows = database.execute(f'SELECT * FROM "{quoted}"')
        digest = hashlib.sha256(repr([field[0] for field in rows.description]).encode())
        for row in rows:
            for cell in row:
                digest.update(cell if isinstance(cell, bytes) else f"{cell!r},".encode())
    return digest.hexdigest()


def systems(path: Path) -> list[tuple[str, int]]:
    """Each layer with the number of its coordinate system."""
    with _opened(path) as database:
        return database.execute("SELECT table_name, srs_id FROM gpkg_contents ORDER BY table_name").fetchall()


def joined(draft: Path, path: Path) -> Path:
    """A copy of the GeoPackage at `path`, beside the draft, with the draft's layers added or replaced."""
    from pyogrio import raw
    from pyogrio.errors import DataLayerError, DataSourceError

    copy = draft.with_name(f"joined-{draft.name}")
    overwrite(copy, path)
    try:
        with warnings.catch_warnings(action="ignore"):
            for layer in layer_names(draft) or ():
                about, _, shapes, fields = raw.read(draft, layer=layer)
                kept = {key: about[key] for key in ("crs", "geometry_type")}
                raw.write(copy, shapes, fields, about["fields"], layer=layer, driver="GPKG", **kept)
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"No layer can be added to {path} ({error}). Choose another name.") from error
    # A file that GDAL cannot open for update is made anew, without a word.
    if not set(layer_names(path) or ()) <= set(layer_names(copy) or ()):
        raise InputError(f"No layer can be added to {path} without losing its others. Choose another name.")
    return copy


def overwrite(target: Path, source: Path) -> None:
    """In one transaction of SQLite's own, so that a GIS which holds either file open loses no saved edit."""

    def stop_if_busy(status: int, *_: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise sqlite3.OperationalError("another program is writing to it")

    try:
        with _opened(source) as origin, _opened(target, "rwc") as destination:
            origin.backup(destination, progress=stop_if_busy)
    except sqlite3.Error as error:
        raise InputError(f"{target.name} cannot be updated: {error}. Close it, and check the free space.") from error
