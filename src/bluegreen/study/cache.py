"""Finished stages, filed under their inputs, their settings and the code that made them."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from bluegreen.addresses import Address
from bluegreen.file_parts import parts_of
from bluegreen.files import sha256_of
from bluegreen.notes import Note, collect_notes, repeat
from bluegreen.outputs.writer import DRAFT_PREFIX


def file_hash(path: Path) -> str:
    """SHA-256 of a file. That of a file in several parts, or of a folder, is made from those of its parts."""
    hashes = list(map(sha256_of, parts_of(Address.of(path).file)))
    return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()


@cache
def code_version() -> str:
    package = Path(__file__).parents[1]
    sources = sorted([*package.rglob("*.py"), *package.rglob("*.csv")])
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def stage_key(*inputs: Any) -> str:
    """A path counts by its content, so an edited file runs the stage again and a mere touch does not."""

    described = json.dumps([code_version(), *inputs], default=_plain)
    return hashlib.sha256(described.encode()).hexdigest()[:24]


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return [str(value), file_hash(value)]
    if isinstance(value, BaseModel):
        return dict(value)
    if isinstance(value, pd.DataFrame):
        return value.to_dict("split")
    if isinstance(value, np.ndarray):
        return value.tolist()
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return repr(value)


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
