"""Every file that is read when one is opened: its header, its sidecars, and a VRT's sources."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path

import rasterio
from rasterio.errors import RasterioError

from bluegreen.addresses import VECTOR_SUFFIXES

# GDAL lists a raster's own sidecars, but not ArcGIS's table of classes, and pyogrio lists none of a layer's.
_LAYER_SIDECARS = (".dbf", ".shx", ".prj", ".cpg", ".gfs", ".xsd")
_ENDINGS = (".vat.dbf", ".vat.cpg", ".aux.xml", "-wal")
_NOT_RASTERS = (*VECTOR_SUFFIXES, ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".toml", ".xml", ".tar", ".gz")
_IN_ARCHIVE = re.compile(r"/vsi(?:zip|tar|gzip)/\{?(.*?\.(?:zip|tar|tgz|gz))", re.IGNORECASE)


def parts_of(path: Path) -> list[Path]:
    """The file comes first. A folder's parts are all its files."""
    if path.is_dir():
        return sorted(part for part in path.rglob("*") if part.is_file())
    parts = {path.resolve(): path}
    unopened = [path]
    while unopened:
        file = unopened.pop()
        for part in (*_sidecars(file), *_listed_by_gdal(file)):
            if part.is_file() and part.resolve() not in parts:
                parts[part.resolve()] = part
                if file.suffix.lower() == ".vrt":
                    unopened.append(part)
    return list(parts.values())


def _sidecars(path: Path) -> list[Path]:
    names = {f"{path.name}{ending}".casefold() for ending in _ENDINGS}
    if path.suffix.lower() in VECTOR_SUFFIXES:
        names |= {f"{path.stem}{suffix}".casefold() for suffix in _LAYER_SIDECARS}
    return sorted(file for file in path.parent.glob(f"{glob.escape(path.stem)}.*") if file.name.casefold() in names)


def _listed_by_gdal(path: Path) -> Iterator[Path]:
    if path.suffix.lower() in _NOT_RASTERS:
        return
    try:
        with rasterio.Env(), rasterio.open(path) as dataset:
            names = dataset.files
    except RasterioError:
        return  # its reader will say what is wrong with it
    for name in names:
        archive = _IN_ARCHIVE.match(name)
        yield Path(archive[1] if archive else name)
