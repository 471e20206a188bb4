"""Finished stages, filed under their inputs, their settings and the code that made them."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bluegreen.addresses import Address
from bluegreen.files import sha256_of
from bluegreen.notes import Note, collect_notes, repeat
from bluegreen.outputs.writer import DRAFT_PREFIX

_SIDECARS = (".dbf", ".shx", ".prj", ".cpg", ".tfw", ".jgw", ".pgw", ".wld", ".rpb")


def file_hash(path: Path) -> str:
    """SHA-256 of a file. That of a file with sidecars, or of a folder, is made from those of its parts."""
    path = Address.of(path).file
    if path.is_dir():
        parts = sorted(part for part in path.rglob("*") if part.is_file())
    else:
        beside = [
            *map(path.with_suffix, _SIDECARS),
            *(Path(f"{path}{end}") for end in (".aux.xml", ".vat.dbf", ".msk", "-wal")),
        ]
        parts = [path, *(part for part in beside if part.is_file())]
    hashes = list(map(sha256_of, parts))
    return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()


@cache
def code_version() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def stage_key(*inputs: Any) -> str:
    """A path counts by its content, so an edited file runs the stage again and a mere touch does not."""

    def plain(value: Any) -> Any:
        return (
            [str(value), file_hash(value)]
            if isinstance(value, Path)
            else dict(value)
            if hasattr(value, "model_dump")
            else repr(value)
        )

    return hashlib.sha256(json.dumps([code_version(), *inputs], default=plain).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Cache:
    folder: Path

    def stage(self, key: str, build: Callable[[Path], Any]) -> tuple[Path, Any]:
        """The stage's folder, and the plain data that `build` returned on filling it. Its notes are said again."""
        done = self.folder / key
        if not done.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(
                prefix=DRAFT_PREFIX, dir=self.folder, ignore_cleanup_errors=True
            ) as scratch:
                (draft := Path(scratch) / key).mkdir()
                with collect_notes() as notes:
                    result = build(draft)
                (draft / "stage.json").write_text(json.dumps({"result": result, "notes": list(map(asdict, notes))}))
                if not done.exists():  # a cluster may have run the stage twice
                    draft.rename(done)
        stored = json.loads((done / "stage.json").read_text())
        (done / "used").touch()
        repeat([Note(**note) for note in stored["notes"]])
        return done, stored["result"]

    def begin(self) -> None:
        for mark in self.folder.glob("*/used"):
            mark.unlink()

    def prune(self) -> None:
        """Drop the stages that this run did not use, and what a killed run left."""
        for entry in list(self.folder.glob("*")):
            if not (entry / "used").exists():
                # Renamed first, so that a kill in mid-deletion cannot leave half a stage that looks whole.
                doomed = entry if entry.name.startswith(".") else entry.rename(entry.with_name(f".stale-{entry.name}"))
                shutil.rmtree(doomed, ignore_errors=True)
