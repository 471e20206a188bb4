"""Features on disk, so that an image is described once, however often its samples change."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from bluegreen.files import prune_cache, user_cache
from bluegreen.landcover.features import Described

_MOST_BYTES = 2e9  # about 120 megapixels. Those that were used longest ago go first


def kept(key: object, describe: Callable[[], Described]) -> Described:
    """A cache that cannot be read or written only costs time."""
    folder = user_cache() / "features"
    path = folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.features"
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file:
        found = Described(**np.load(file))
        os.utime(path)
        return found
    found = describe()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".draft.features", delete=False) as draft:
            np.savez(draft, **vars(found))
        Path(draft.name).replace(path)
        prune_cache(folder, "*.features", _MOST_BYTES)
    return found
