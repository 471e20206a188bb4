"""Files of shapes, in and out."""

import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import geopandas as gpd
import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from bluegreen.addresses import Address
from bluegreen.errors import InputError, listing, suggestion
from bluegreen.files import PathLike, existing_file, likely_encoding
from bluegreen.outputs.writer import not_written, staged

_BYTE_FOR_BYTE = "ISO-8859-1"
_UNREADABLE = (DataSourceError, DataLayerError, UnicodeDecodeError, zipfile.BadZipFile)


def read_layer(address: Address, encoding: str | None = None) -> gpd.GeoDataFrame:
    """A layer as its file has it."""
    path = existing_file(address.file)
    try:
        with warnings.catch_warnings(action="ignore"):
            layers = _contents(path)
            layer = layers[_chosen(list(layers), address)]
            if encoding or not layer.states_encoding:
                return _decoded(layer.source, layer.name, encoding)
            return pyogrio.read_dataframe(layer.source, layer=layer.name, on_invalid="fix")
    except _UNREADABLE as error:
        raise _unreadable(path) from error


def layers_in(path: Path) -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(_contents(path))
    except _UNREADABLE as error:
        raise _unreadable(path) from error


def _unreadable(path: Path) -> InputError:
    return InputError(
        f"{path} cannot be read as shapes. Give a whole GeoPackage, GeoJSON or shapefile. "
        f"If its text is not UTF-8, say what it is, as in '{path.name}@gbk'."
    )


def read_dbase(path: Path) -> pd.DataFrame:
    try:
        with warnings.catch_warnings(action="ignore"):
            return (
                pyogrio.read_dataframe(path) if path.with_suffix(".cpg").exists() else _decoded(str(path), None, None)
            )
    except _UNREADABLE as error:
        raise InputError(f"{path} cannot be read as a table of classes. Build it again, or delete it.") from error


class _Layer(NamedTuple):
    source: str  # where GDAL finds it
    name: str
    states_encoding: bool  # all do, but for a shapefile without a .cpg


def _contents(path: Path) -> dict[str, _Layer]:
    """The layers of shapes, by the names that a user gives them."""
    sources = _members(path) if path.suffix.lower() in (".zip", ".kmz") else {}
    has_cpg = any(cpg.is_file() and cpg.stat().st_size for cpg in map(path.with_suffix, (".cpg", ".CPG")))
    sources = sources or {str(path): has_cpg or path.suffix.lower() != ".shp"}
    layers = [
        _Layer(source, name, states_encoding)
        for source, states_encoding in sources.items()
        for name, geometry in pyogrio.list_layers(source)
        if geometry
    ]
    if len(layers) > 1 and path.suffix.lower() in (".kml", ".kmz"):
        layers = [layer for layer in layers if pyogrio.read_info(layer.source, layer=layer.name)["features"]]
    if len({layer.name for layer in layers}) == len(layers):
        return {layer.name: layer for layer in layers}
    return {f"{Path(layer.source).parent.name}/{layer.name}": layer for layer in layers}


def _members(path: Path) -> dict[str, bool]:
    """An archive's files of shapes, and whether each states its encoding. GDAL looks only at the top folder."""
    with zipfile.ZipFile(path) as archive:
        names = [each.filename for each in archive.infolist() if each.file_size and "__MACOSX" not in each.filename]
    folded = set(map(str.casefold, names))
    return {
        f"/vsizip/{{{path.absolute()}}}/{name}": name.lower().endswith(".kml")
        or f"{name[:-4]}.cpg".casefold() in folded
        for name in names
        if name.lower().endswith((".shp", ".kml"))
    }


def _chosen(layers: list[str], address: Address) -> str:
    path = address.file
    if not layers:
        raise InputError(f"{path} has no layer of shapes. Give a GeoPackage, GeoJSON or shapefile.")
    if address.layer is None and len(layers) > 1:
        raise InputError(f"{path} has the layers {listing(layers)}. Name one, as in '{path.name}#{layers[0]}'.")
    if address.layer is not None and address.layer not in layers:
        raise InputError(f"{path} has no layer '{address.layer}'. {suggestion(address.layer, layers)}")
    return address.layer or layers[0]


def _decoded(source: str, layer: str | None, encoding: str | None) -> gpd.GeoDataFrame:
    """A dBASE table with no .cpg is in its author's code page, whatever its header says."""
    table = pyogrio.read_dataframe(source, layer=layer, encoding=_BYTE_FOR_BYTE, on_invalid="fix")
    texts = [name for name in table if pd.api.types.infer_dtype(table[name]) == "string"]
    foreign = {
        text: text.encode(_BYTE_FOR_BYTE) for name in texts for text in table[name].dropna() if not text.isascii()
    }
    headings = {name: name.encode(_BYTE_FOR_BYTE) for name in table if not name.isascii()}
    if not (foreign or headings):
        return table
    # A heading is cut at ten bytes, often in mid-character, so the values are the better witness.
    encoding = encoding or likely_encoding(b"\n".join((foreign or headings).values())) or _BYTE_FOR_BYTE
    decoded = {text: content.decode(encoding, "ignore") for text, content in (foreign | headings).items()}
    for name in texts:
        table[name] = table[name].map(lambda text: decoded.get(text, text))
    return table.rename(columns=decoded)


def write_vector(features: gpd.GeoDataFrame, path: PathLike) -> None:
    address = Address.of(path)
    write_layers({address.name: features}, address.file)


def write_layers(layers: Mapping[str, gpd.GeoDataFrame], path: PathLike) -> None:
    with staged(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        for name, features in layers.items():
            try:
                pyogrio.write_dataframe(_with_free_names(features), draft, layer=name)
                pyogrio.read_info(draft, layer=name, force_feature_count=True)  # a full disk may cut it short silently
            except (DataSourceError, DataLayerError) as error:
                raise not_written(path) from error


def _with_free_names(features: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """A GeoPackage keeps `fid` and `geom`, and takes names that differ only in case for one. The later name wins."""
    taken = {"fid", "geom"}
    renamed = {}
    for name in reversed(features.columns):
        if name.casefold() in taken and name != features.active_geometry_name:
            renamed[name] = f"{name}_given"
        taken.add(name.casefold())
    return features.rename(columns=renamed)
