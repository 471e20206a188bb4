"""Settings from a file or a dictionary, and changes to them, checked alike."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from bluegreen.addresses import Address
from bluegreen.errors import InputError, listing, suggestion
from bluegreen.files import PathLike, existing_file, read_text
from bluegreen.study.inputs import detached
from bluegreen.study.settings import Section, StudySettings, named_files, sections

MAX_BYTES = 2_000_000
Keys = Mapping[str, Any]
StudyLike = PathLike | Keys


def read_study(source: StudyLike) -> StudySettings:
    """From a file, or from a dictionary of the same keys, whose paths start at the working folder."""
    if isinstance(source, Mapping):
        return _validated(detached(source), Path.cwd(), "The study")
    return _validated(_read_toml(source), Path(source).parent.absolute(), str(source))


def with_changes(
    settings: StudySettings, changes: Keys, folder: Path, called: str = "The changed study"
) -> StudySettings:
    """A section keeps the keys that are not named, and None restores a default. New paths start at `folder`."""
    return _validated(_merged(settings, changes), folder, called)


def input_files(settings: StudySettings, study_file: Path | None) -> list[Path]:
    own = [study_file] if study_file else []
    return list(dict.fromkeys([*own, *(Address.of(path).file for path in named_files(settings))]))


def _merged(section: Section, changes: Keys) -> dict[str, object]:
    keys = {name: getattr(section, name) for name in section.model_fields_set}
    for name, value in changes.items():
        present = dict(section).get(name)
        if value is None and name in type(section).model_fields:
            keys.pop(name, None)
        elif isinstance(value, Mapping) and isinstance(present, Section):
            keys[name] = _merged(present, value)
        else:
            keys[name] = value
    return keys


def _validated(keys: Keys, folder: Path, source: str) -> StudySettings:
    try:
        return StudySettings.model_validate(keys, context={"folder": folder})
    except ValidationError as error:
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise InputError(f"{source}: {_explain(problems[0])}") from error


def _read_toml(path: PathLike) -> dict[str, Any]:
    file = existing_file(path)
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, which no study file is. Check the name.")
    try:
        return tomllib.loads(read_text(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in straight quotes, and write / in paths, not \\."
        ) from error


def _explain(problem: ErrorDetails) -> str:
    keys = [part for part in problem["loc"] if isinstance(part, str) and "[" not in part]
    if problem["type"] == "extra_forbidden":
        section = next(model for names, model in sections() if names == tuple(keys[:-1]))
        homes = [
            ".".join(names) or "the top level, above the first section"
            for names, model in sections()
            if keys[-1] in model.model_fields and "cities" not in names
        ]
        hint = f"It belongs under {listing(homes)}." if homes else suggestion(keys[-1], section.model_fields)
        return f"unknown key '{'.'.join(keys)}'. {hint}"
    if problem["type"] == "value_error":
        return f"{problem['ctx']['error']}."
    given = problem["input"]
    shown = f"a {type(given).__name__}" if hasattr(given, "columns") else f"{given!r:.60}"
    found = "" if problem["type"] == "missing" else f", not {shown}"
    return f"'{'.'.join(keys)}': {problem['msg'][0].lower()}{problem['msg'][1:]}{found}."
