"""A study file's keys as they are written. It imports little, so that the workbench opens at once."""

import tomllib
from pathlib import Path
from typing import Any

from bluegreen.errors import InputError
from bluegreen.files import PathLike, existing_file, read_text

STUDY_FILE = "study.toml"
MAX_BYTES = 2_000_000


def read_keys(path: PathLike) -> dict[str, Any]:
    file = existing_file(path)
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, which no study file is. Check the name.")
    try:
        return tomllib.loads(read_text(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in straight quotes, and write / in paths, not \\."
        ) from error


def path_in(folder: Path, name: str) -> Path:
    """Of a file that the study names."""
    return folder / Path(name.replace("\\", "/")).expanduser()
