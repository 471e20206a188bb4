"""A study file's keys, changed in place. Its comments, order and spelling stay."""

import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.items import AoT, Comment, InlineTable, Table, Whitespace

from bluegreen.errors import InputError

KeyPath = Sequence[str | int]
_INLINE = ("rates", "rename_places", "names", "drawn")  # small tables, which need no heading


def value_at(keys: Mapping[str, Any], path: KeyPath) -> Any:
    """None where there is none. A lone value is a list of one, and a file's name is a section with that `file`."""
    value: Any = keys
    for key in path:
        if isinstance(key, int):
            value = next(iter(as_list(value)[key:]), None)
        elif isinstance(value, Mapping):
            value = value.get(key)
        elif key != "file":
            return None
    return value


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def with_value(text: str, path: KeyPath, value: Any) -> str:
    """None removes the key. The position after a list's last adds to it."""
    if value is None and value_at(tomllib.loads(text), path) is None:
        return text
    document = tomlkit.parse(text)
    _assign(document, path, value)
    changed = document.as_string()
    expected = tomllib.loads(text)
    _assign(expected, path, value)
    try:
        is_right = _filled(tomllib.loads(changed)) == _filled(expected)
    except tomllib.TOMLDecodeError:
        is_right = False
    if not is_right:
        raise InputError(f"The study file is laid out so that '{path[-1]}' cannot be changed here. Change it there.")
    return changed


def _assign(parent: Any, path: KeyPath, value: Any) -> None:
    key, *rest = path
    is_present = key < len(parent) if isinstance(key, int) else key in parent
    if not rest:
        if value is None:
            del parent[key]
        elif is_present:
            parent[key] = value
        else:
            _add(parent, key, value)
        return
    if not is_present:
        _add(parent, key, [] if isinstance(rest[0], int) else {})
    elif isinstance(rest[0], int) and not isinstance(parent[key], list):
        _replace(parent, key, [_plain(parent[key])])
    elif isinstance(rest[0], str) and isinstance(parent[key], str):
        _replace(parent, key, {"file": str(parent[key])})
    _assign(parent[key], rest, value)


def _replace(parent: Any, key: str | int, value: Any) -> None:
    if isinstance(parent[key], Table):
        del parent[key]
    parent[key] = _inline(value) if _is_written(parent) else value


def _add(parent: Any, key: str | int, value: Any) -> None:
    if isinstance(key, int):
        parent.append({"file": value} if isinstance(value, str) and _has_sections(parent) else value)
        return
    if not _is_written(parent):
        parent[key] = value
        return
    is_inline = key in _INLINE or isinstance(parent, InlineTable)
    # What follows a blank line at the end of a section introduces the next.
    trailing = _take_trailing(parent) if isinstance(parent, Table) else []
    parent[key] = _inline(value) if is_inline else value
    if trailing:
        parent.value.body.extend(trailing)


def _has_sections(items: list[Any]) -> bool:
    return isinstance(items, AoT) or (bool(items) and all(isinstance(each, Mapping) for each in items))


def _take_trailing(table: Table) -> list[Any]:
    body = table.value.body
    start = len(body)
    for position in reversed(range(len(body))):
        if not isinstance(body[position][1], Comment | Whitespace):
            break
        if isinstance(body[position][1], Whitespace):
            start = position
    trailing = body[start:]
    del body[start:]
    return trailing


def _is_written(parent: Any) -> bool:
    return type(parent) not in (dict, list)


def _inline(value: Any) -> Any:
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(each) for key, each in value.items()})
    return table


def _plain(value: Any) -> Any:
    return value.unwrap() if hasattr(value, "unwrap") else value


def _filled(value: Any) -> Any:
    """Without empty sections, which say nothing."""
    if isinstance(value, list):
        return list(map(_filled, value))
    if not isinstance(value, dict):
        return value
    parts = {key: _filled(each) for key, each in value.items()}
    return {key: each for key, each in parts.items() if each not in ({}, [])}
