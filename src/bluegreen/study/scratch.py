"""A folder for what a study keeps only while Python runs."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path


@cache
def scratch_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="bluegreen-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
