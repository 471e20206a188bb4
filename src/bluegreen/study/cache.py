"""Where finished stages are kept: on disk for any later run, or in memory for a live study."""

import hmac
import os
import pickle
import shutil
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bluegreen.files import DRAFT_PREFIX
from bluegreen.notes import Note

_VARIANTS_IN_MEMORY = 3  # enough to go back and forth between two settings, and few enough for a city's maps
_SIGNATURE_BYTES = 32  # of HMAC-SHA256


@dataclass(frozen=True)
class Entry:
    result: object
    notes: list[Note]  # said again whenever the result is used
    folder: Path | None = None  # of the files that the stage wrote


class Memory:
    """For each stage, what the last few questions that needed it got."""

    def __init__(self) -> None:
        self._entries: dict[str, dict[str, tuple[int, Entry]]] = defaultdict(dict)

    def __reduce__(self) -> tuple[type["Memory"], tuple[()]]:
        """A worker on another computer starts with nothing."""
        return Memory, ()

    def load(self, stage: str, key: str) -> Entry | None:
        return self._entries[stage].get(key, (0, None))[1]

    def store(self, stage: str, key: str, entry: Entry, question: int) -> None:
        entries = self._entries[stage]
        entries[key] = question, entry
        last_asked = {other: asked for other, (asked, _) in list(entries.items())}
        recent = sorted(set(last_asked.values()))[-_VARIANTS_IN_MEMORY:]
        for other, asked in last_asked.items():
            if asked not in recent:
                entries.pop(other, None)


class Disk:
    """KEY.stage is a signed entry. KEY.used says that this run needs it, and names its folder of files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Loading a pickle can run code, and results are passed around. So an entry counts only if this installation
        # wrote it to this place, which is known by numbers that never leave the computer.
        installed = Path(__file__).stat()
        self._secret = os.fsencode(f"{installed.st_ino} {installed.st_ctime_ns} {folder}")

    def new_folder(self) -> Path:
        """No two attempts at a stage share one, so neither a kill nor a cluster's second try can mix their files."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=DRAFT_PREFIX, dir=self.folder))

    def load(self, key: str) -> Entry | None:
        try:
            signed = memoryview((self.folder / f"{key}.stage").read_bytes())
        except FileNotFoundError:
            return None
        content = signed[_SIGNATURE_BYTES:]
        if not hmac.compare_digest(signed[:_SIGNATURE_BYTES], self._signature(key, content)):
            return None
        entry, file_sizes = pickle.loads(content)
        if _file_sizes(entry.folder) != file_sizes:
            return None
        self._mark_used(key, entry)
        return entry

    def store(self, key: str, entry: Entry) -> Entry:
        """Returns the entry as a later run will load it, so that the next stage's key is the same now and then."""
        content = pickle.dumps((entry, _file_sizes(entry.folder)), pickle.HIGHEST_PROTOCOL)
        self.folder.mkdir(parents=True, exist_ok=True)
        # One that a kill cuts short has a wrong signature.
        (self.folder / f"{key}.stage").write_bytes(self._signature(key, content) + content)
        self._mark_used(key, entry)
        return pickle.loads(content)[0]

    def forget_uses(self) -> None:
        for mark in self.folder.glob("*.used"):
            mark.unlink()

    def prune(self) -> None:
        """Drop what has not been used since `forget_uses`, and what a killed run left."""
        needed = set()
        for mark in self.folder.glob("*.used"):
            needed |= {mark.name, f"{mark.stem}.stage", mark.read_text()}
        for path in list(self.folder.glob("*")):
            if path.name in needed:
                continue
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()

    def _signature(self, key: str, content: bytes | memoryview) -> bytes:
        return hmac.digest(self._secret + key.encode(), content, "sha256")

    def _mark_used(self, key: str, entry: Entry) -> None:
        (self.folder / f"{key}.used").write_text(entry.folder.name if entry.folder else "")


def _file_sizes(folder: Path | None) -> dict[Path, int]:
    return {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()} if folder else {}
