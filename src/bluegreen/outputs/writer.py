"""Drafts are written aside, and moved into place when they are whole."""

import errno
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bluegreen.errors import listing
from bluegreen.files import DRAFT_PREFIX, PathLike
from bluegreen.notes import notify
from bluegreen.outputs import geopackage, ledger
from bluegreen.outputs.checks import Inputs, require_free

# What a GIS derives from a file and keeps beside it. Left there, it would show the old map in place of the new.
_SIDECARS = (".aux.xml", ".ovr", ".ovr.aux.xml", ".msk", ".msk.ovr", ".vat.dbf", ".vat.cpg", "-wal", "-shm")
_WORLD_FILES = {".tif": ".tfw", ".tiff": ".tfw", ".png": ".pgw", ".jpg": ".jgw", ".jpeg": ".jgw"}


@contextmanager
def staged(path: PathLike) -> Iterator[Path]:
    """Yield a path to write one file to, and move it into place if the block succeeds."""
    path = Path(path)
    with _scratch(path.parent) as drafts:
        yield drafts / path.name
        _publish(drafts, path.parent, "", Inputs(()))


@contextmanager
def publishing(
    folder: PathLike, command: str, inputs: object = (), *, scratch: Path | None = None, seal: str | None = None
) -> Iterator[Path]:
    """Yield an empty folder. If the block succeeds, its files replace those of the command's last run into `folder`.

    Drafts are kept in `scratch`. The file named `seal` goes first and comes back last, so it marks a whole run.
    """
    with _scratch(scratch or Path(folder)) as drafts:
        yield drafts
        _publish(drafts, Path(folder), command, Inputs(inputs), seal)


def write_bytes(path: PathLike, content: bytes) -> None:
    with staged(path) as draft:
        draft.write_bytes(content)


def write_text(path: PathLike, text: str) -> None:
    write_bytes(path, text.encode())


def not_written(path: PathLike) -> OSError:
    return OSError(errno.EIO, "It could not be written whole", str(path))


def discard(path: Path) -> bool:
    """Remove an outdated output, unless it holds anything of the user's. Returns whether it is gone."""
    if path.is_file() and all(ledger.is_ours(path, layer) for layer in geopackage.layer_names(path) or [""]):
        _remove_sidecars(path)
        path.unlink()
    return not path.exists()


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=folder.absolute(), ignore_cleanup_errors=True) as name:
        yield Path(name)


def _publish(drafts: Path, folder: Path, command: str, inputs: Inputs, seal: str | None = None) -> None:
    files = [path for path in sorted(drafts.rglob("*")) if path.is_file() and not path.name.endswith(_SIDECARS)]
    moves = {folder / draft.relative_to(drafts): draft for draft in sorted(files, key=lambda path: path.name == seal)}
    if any(part.startswith(DRAFT_PREFIX) for part in folder.parts):
        # These are themselves part of a draft, and are checked and recorded when that is published.
        for path, draft in moves.items():
            _move(draft, path)
        return

    layers = {path: geopackage.layer_names(draft) or [] for path, draft in moves.items()}
    require_free(layers, inputs)
    shared = {path: geopackage.joined(moves[path], path) for path in moves if _is_shared(path, layers[path])}
    outdated = ledger.written_by(folder, command) - set(moves) if command else set()
    # Recorded first, so that after a kill both the old file and the new are known.
    ledger.record(folder, _entries(folder, moves | shared, layers, command))
    if seal:
        discard(folder / seal)
    if kept := [path for path in sorted(outdated) if not inputs.hold(path) and not discard(path)]:
        notify(
            "inputs",
            "These are no longer results, but you changed them, so they are kept: {names}.",
            names=listing(kept),
        )
    for path, draft in moves.items():
        if path in shared:
            geopackage.overwrite(path, shared[path])
        else:
            _move(draft, path)


def _is_shared(path: Path, layers: list[str]) -> bool:
    """Whether a GeoPackage holds other layers too, or is open in another program."""
    present = geopackage.layer_names(path)
    return present is not None and (not set(present) <= set(layers) or Path(f"{path}-wal").exists())


def _entries(folder: Path, moves: dict[Path, Path], layers: dict[Path, list[str]], command: str) -> list[ledger.Entry]:
    return [
        ledger.Entry(path.relative_to(folder).as_posix(), layer, ledger.hash_of(draft, layer), command)
        for path, draft in moves.items()
        for layer in layers[path] or [""]
    ]


def _move(draft: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_sidecars(path)
    for ending in _SIDECARS:
        if Path(f"{draft}{ending}").exists():
            Path(f"{draft}{ending}").replace(f"{path}{ending}")
    draft.replace(path)


def _remove_sidecars(path: Path) -> None:
    for ending in _SIDECARS:
        Path(f"{path}{ending}").unlink(missing_ok=True)
    world_file = _WORLD_FILES.get(path.suffix.lower())
    # NAME.tif and NAME.tiff share one.
    sharing = [path.with_suffix(suffix) for suffix, own in _WORLD_FILES.items() if own == world_file]
    if world_file and path.exists() and sum(map(Path.exists, sharing)) <= 1:
        path.with_suffix(world_file).unlink(missing_ok=True)
