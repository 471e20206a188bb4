"""Refusing an output that would cost the user something, before any long work."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from bluegreen.addresses import Address
from bluegreen.errors import InputError, listing
from bluegreen.files import PathLike
from bluegreen.outputs.geopackage import layer_names
from bluegreen.outputs.ledger import is_ours


class Inputs:
    """The files that a command reads: paths and opened rasters, in lists and mappings of any depth."""

    def __init__(self, sources: object) -> None:
        self._layers: dict[tuple[int, int], list[str | None]] = {}
        for address in _addresses(sources):
            if address.file.exists():
                self._layers.setdefault(_identity(address.file), []).append(address.layer)

    def hold(self, path: Path, layers: Iterable[str] = ()) -> bool:
        """With `layers`, a GeoPackage counts only if one of those is read, or if its only layer is read unnamed."""
        read = self._layers.get(_identity(path), []) if path.exists() else []
        written = {layer.casefold() for layer in layers}
        return any(not written or layer is None or layer.casefold() in written for layer in read)


def check_output(path: PathLike, inputs: object = (), suffixes: Iterable[str] = ()) -> Path:
    """Refuse one output file, or `FILE.gpkg#LAYER`. It comes back absolute, for a worker in another folder."""
    address = Address.of(path)
    allowed = list(suffixes)
    if address.file.is_dir():
        raise InputError(f"{path} is a folder. Name the file to write.")
    if address.tags or (address.layer and address.suffix != ".gpkg"):
        raise InputError(f"{path} cannot be written. Only a GeoPackage takes a layer's name, as in city.gpkg#form.")
    if allowed and address.suffix not in allowed:
        raise InputError(f"{path} cannot be written in that format. End its name with one of: {listing(allowed)}.")
    require_free({address.file: [address.name]}, Inputs(inputs))
    return Path(path).absolute()


def check_folder(folder: PathLike, names: Iterable[str], inputs: object = ()) -> Path:
    """The same for a folder, and for the files that a command will write in it."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the results.")
    require_free({folder / name: [Path(name).stem] for name in names}, Inputs(inputs))
    return folder.absolute()


def require_free(outputs: Mapping[Path, list[str]], inputs: Inputs) -> None:
    """`outputs` gives the layers that each file would get, if it is a GeoPackage."""
    taken = []
    for path, layers in outputs.items():
        if blocker := next((folder for folder in path.parents if folder.exists() and not folder.is_dir()), None):
            raise InputError(f"{blocker} is a file, where {path.name} needs a folder. Choose another place.")
        present = layer_names(path)
        if inputs.hold(path, () if present is None else layers):
            raise InputError(f"{path} is also an input. Choose another name or folder for the output.")
        if present is None:
            taken += [str(path)] * _holds_users_bytes(path)
        else:
            wanted = {layer.casefold() for layer in layers}
            taken += [f"{path}#{name}" for name in present if name.casefold() in wanted and not is_ours(path, name)]
    if taken:
        raise InputError(
            f"{listing(taken, 6)} would be overwritten, but bluegreen did not write it or it has been changed since. "
            "Move it away or delete it, or choose another name or a new folder for the output."
        )


def _holds_users_bytes(path: Path) -> bool:
    if not path.is_file():
        return path.exists()
    return path.stat().st_size > 0 and not is_ours(path)


def _identity(path: Path) -> tuple[int, int]:
    """The same for a link, and for another spelling on a disk that ignores case."""
    status = path.stat()
    return status.st_dev, status.st_ino or hash(path.resolve())


def _addresses(source: object) -> Iterator[Address]:
    if isinstance(source, str | os.PathLike):
        address = Address.of(source)
        yield address
        if address.suffix == ".vrt" and address.file.is_file():
            from bluegreen.file_parts import parts_of

            yield from map(Address, parts_of(address.file))
    elif isinstance(source, list | tuple | Mapping):
        for part in source.values() if isinstance(source, Mapping) else source:
            yield from _addresses(part)
    elif hasattr(type(source), "files"):
        yield from (Address(Path(file)) for file in source.files)  # type: ignore[attr-defined]
