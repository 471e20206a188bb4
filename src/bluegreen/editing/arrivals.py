"""Files that a user hands over, on their way into the study's folder. None ever replaces another."""

import filecmp
import re
import shutil
from collections.abc import Callable
from itertools import count
from pathlib import Path, PurePosixPath

from bluegreen.errors import InputError

INPUTS = "inputs"
_MOST_DEPTH = 8  # a Sentinel-2 product has six
_SPARE_BYTES = 200e6  # that stay free for the results


def place_for(folder: Path, batch: str, name: str, size: int) -> Path:
    """Where one file of a batch waits for the others. `name` may begin with folders."""
    parts = PurePosixPath(name).parts
    is_plain = not any(re.search(r'[\\/:*?"<>|\x00-\x1f]|^\.', part) or len(part.encode()) > 240 for part in parts)
    if not (is_plain and 0 < len(parts) <= _MOST_DEPTH):
        raise InputError(f"{name} is no name for a file. Rename it, and add it again.")
    path = _waiting(folder, batch).joinpath(*parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    if size + _SPARE_BYTES > shutil.disk_usage(path.parent).free:
        raise InputError(f"The disk has no room for {name}. Free some space.")
    return path


def take_in(folder: Path, batch: str, own_folder: Callable[[list[Path]], str] = lambda _: "") -> list[str]:
    """A batch stays together, since a shapefile is several files. Its loose files may call for their `own_folder`."""
    waiting = _waiting(folder, batch)
    names = [path.relative_to(waiting) for path in sorted(waiting.rglob("*")) if path.is_file()]

    def has_room(home: Path) -> bool:
        taken = (name for name in names if (home / name).exists())
        return not home.is_file() and all(filecmp.cmp(home / name, waiting / name, shallow=False) for name in taken)

    own = own_folder([waiting / name for name in names if len(name.parts) == 1])
    homes = (folder / INPUTS / (str(number) if number > 1 else "") / own for number in count(1))
    home = next(filter(has_room, homes))
    for name in names:
        if not (home / name).exists():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (waiting / name).replace(home / name)
    give_up(folder, batch)
    return [(home / name).relative_to(folder).as_posix() for name in names]


def give_up(folder: Path, batch: str) -> None:
    shutil.rmtree(_waiting(folder, batch), ignore_errors=True)


def _waiting(folder: Path, batch: str) -> Path:
    if not re.fullmatch(r"[\w-]{1,64}", batch):
        raise InputError("The files were sent wrongly. Add them again.")
    return folder / ".bluegreen" / "arriving" / batch
