"""Models and baselines on disk: plain JSON with a kind and a format version, so that opening one runs no code."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from typing import Any

from bluegreen.errors import InputError
from bluegreen.files import PathLike, existing_file
from bluegreen.outputs.writer import write_text
from bluegreen.version import __version__

FORMAT_VERSION = 1
MAX_BYTES = 200_000_000


def store(path: PathLike, kind: str, content: dict[str, Any], version: int = FORMAT_VERSION) -> None:
    def plain(value: Any) -> Any:
        return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value.tolist()

    document = {"kind": f"bluegreen {kind}", "format": version, "written_by": __version__, **content}
    write_text(path, json.dumps(document, default=plain, ensure_ascii=False, allow_nan=False) + "\n")


@contextmanager
def restored(path: PathLike, kind: str, newest: int = FORMAT_VERSION) -> Iterator[dict[str, Any]]:
    """Yield what a file holds. If the block finds a part missing or misshapen, the file is called damaged."""
    file = existing_file(path)
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 10**6} MB")
        document = json.loads(file.read_bytes(), parse_constant=int)
        if document["kind"] != f"bluegreen {kind}":
            raise ValueError(f"it holds a {document['kind']}")
        if document["format"] > newest:
            raise InputError(f"{path} was written by a newer bluegreen ({document['written_by']}). Upgrade to open it.")
        yield document
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise InputError(
            f"{path} is not a whole bluegreen {kind} ({error}). Check the name, or make it again."
        ) from error
