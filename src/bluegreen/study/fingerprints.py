"""What stands for a stage's inputs: a hash of their content, wherever it is kept."""

import hashlib
import pickle
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import SimpleNamespace

from pydantic import BaseModel

from bluegreen.addresses import Address
from bluegreen.file_parts import parts_of
from bluegreen.files import sha256_of

FileHashes = dict[Path, list[str]]
_LIBRARIES = (
    *("numpy", "scipy", "numba", "pandas", "rasterio", "shapely", "scikit-learn", "matplotlib"),
    *("geopandas", "pyogrio", "pyproj", "opencv-python-headless", "trimesh", "ezdxf", "onnxruntime", "highspy"),
    "python-docx",
)
_SOURCE_SUFFIXES = (".py", ".csv", ".toml", ".html", ".css", ".js", ".onnx")
_METADATA_SUFFIXES = (".xml", ".txt", ".json")
_STANDS_FOR = "_made_from"
_PROTOCOL = 4  # the next one writes a read-only array otherwise than a writable one


def file_hash(path: Path) -> str:
    """SHA-256 of a file. That of a file in several parts, or of a folder, is made from those of its parts."""
    hashes = list(map(sha256_of, parts_of(Address.of(path).file)))
    return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()


@cache
def code_version() -> str:
    package = Path(__file__).parents[1]
    sources = sorted(path for path in package.rglob("*") if path.suffix in _SOURCE_SUFFIXES)
    sources = [path for path in sources if not path.is_relative_to(package / "workbench")]  # it shapes no result
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


@cache
def library_versions() -> dict[str, str]:
    """Of those that shape a result, and are installed."""
    versions = {}
    for name in _LIBRARIES:
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            continue
    return versions


def fingerprint(value: object, hashes: FileHashes) -> str:
    """Equal only for equal values. A path counts by its content, so an edit changes it and a mere touch does not.

    `hashes` holds the files that have been looked at, so that one question looks at each only once.
    """
    digest = hashlib.sha256()
    _Describer(SimpleNamespace(write=digest.update), hashes).dump(value)
    return digest.hexdigest()


def let_stand_for(result: object, key: str) -> None:
    """Spare a large, frozen result from being read through: the key of what it was made from says as much."""
    if is_dataclass(result):
        object.__setattr__(result, _STANDS_FOR, key)


class _Describer(pickle.Pickler):
    """Pickle walks any value. What it writes here is only hashed, and never loaded."""

    def __init__(self, file: SimpleNamespace, hashes: FileHashes) -> None:
        super().__init__(file, _PROTOCOL)
        self.fast = True  # or it would matter which equal parts are one object
        self._hashes = hashes

    def reducer_override(self, value: object) -> tuple:
        if isinstance(value, Path):
            if value not in self._hashes:
                self._hashes[value] = list(map(file_hash, _files_read_with(value)))
            return tuple, ([str(value), self._hashes[value]],)
        if isinstance(value, BaseModel):
            return type(value), (dict(value),)
        if is_dataclass(value) and not isinstance(value, type):
            parts = getattr(value, _STANDS_FOR, None) or [getattr(value, field.name) for field in fields(value)]
            return type(value), (parts,)
        return NotImplemented


def _files_read_with(path: Path) -> list[Path]:
    """A satellite product's bands lie beside the metadata file that names it."""
    if not Address.of(path).file.exists():
        return []
    if path.suffix.lower() not in _METADATA_SUFFIXES:
        return [path]
    from bluegreen.satellite.product_files import is_metadata

    if not is_metadata(path):
        return [path]
    near = path.parent.glob("GRANULE/**/*" if path.suffix.lower() == ".xml" else "*")
    return [path, *sorted(file for file in near if file.suffix.lower() in (".tif", ".tiff", ".jp2"))]
