"""Where downloads, and what is made of them, are kept for this and later studies."""

import hashlib
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from bluegreen.files import user_cache
from bluegreen.notes import Note, collect_notes, repeat


def store() -> Path:
    folder = user_cache() / "open_data"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def place_for(name: str, key: object) -> Path:
    return store() / hashlib.sha256(repr(key).encode()).hexdigest()[:20] / name


def kept(name: str, key: object, make: Callable[[Path], object]) -> Path:
    """The file that was made for this key, now or before. It is always whole, and what was noted is said again."""
    path = place_for(name, key)
    noted = path.with_name(f"{name}.notes")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_name(f"{name}.lock")), tempfile.TemporaryDirectory(dir=path.parent) as drafts:
            if not path.exists():
                with collect_notes() as notes:
                    make(Path(drafts) / name)
                noted.write_text(json.dumps(list(map(vars, notes))))
                (Path(drafts) / name).replace(path)
    repeat([Note(**parts) for parts in json.loads(noted.read_text())] if noted.exists() else [])
    return path
