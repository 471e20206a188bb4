"""Settings from a file or a dictionary, and changes to them, checked alike."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from bluegreen.addresses import Address
from bluegreen.errors import InputError, listing, suggestion
from bluegreen.files import PathLike
from bluegreen.study.inputs import detached
from bluegreen.study.settings import Gatherable, Section, StudySettings, named_files, sections
from bluegreen.study.toml_file import read_keys

_BEYOND_GROUND = ("tables", "index", "model", "access", "services", "design")
Keys = Mapping[str, Any]
StudyLike = PathLike | Keys


def read_study(source: StudyLike) -> StudySettings:
    """From a file, or from a dictionary of the same keys, whose paths start at the working folder."""
    if isinstance(source, Mapping):
        return _validated(detached(source), Path.cwd(), "The study")
    return _validated(read_keys(source), Path(source).parent.absolute(), str(source))


def read_ground(file: Path) -> StudySettings:
    """Only the keys that say where a study is and what its maps are made from, so that no slip elsewhere hides it."""
    keys = read_keys(file)
    has_maps = "open_data" in keys or any(_names_years(keys.get(name)) for name in ("imagery", "landcover"))
    if has_maps:
        keys = {name: value for name, value in keys.items() if name not in _BEYOND_GROUND}
    if isinstance(keys.get("open_data"), dict):
        keys["open_data"]["skip"] = get_args(Gatherable)
    return _validated(keys, file.parent, str(file))


def read_part(file: Path, **keys: Any) -> StudySettings:
    """A study of these keys alone, under the file's name for its place."""
    names = {name: value for name, value in read_keys(file).items() if name in ("title", "place")}
    return _validated(names | keys, file.parent, str(file))


def _names_years(section: object) -> bool:
    return isinstance(section, dict) and bool(section.get("years") or section.get("fetch"))


def slips_in(keys: Keys, folder: Path) -> list[str]:
    """What is wrong with single keys. That the study is still incomplete is no slip."""
    try:
        StudySettings.model_validate(keys, context={"folder": folder})
    except ValidationError as error:
        return [_explain(problem) for problem in error.errors() if problem["loc"]]
    return []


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
        elif isinstance(value, Mapping) and present is None:
            keys[name] = {key: each for key, each in value.items() if each is not None}
        else:
            keys[name] = value
    return keys


def _validated(keys: Keys, folder: Path, source: str) -> StudySettings:
    try:
        return StudySettings.model_validate(keys, context={"folder": folder})
    except ValidationError as error:
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise InputError(f"{source}: {_explain(problems[0])}") from error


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
