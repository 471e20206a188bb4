"""Experts' pairwise judgements, in a sheet for each.

A sheet that holds more than one expert's matrices is left as it is, and the study turns to copies of them.
"""

from pathlib import Path

import numpy as np

from bluegreen.editing.change import Change, checked_name
from bluegreen.editing.keys import as_list
from bluegreen.errors import InputError, require_choice
from bluegreen.notes import collect_notes
from bluegreen.quality.experts import Expert, read_experts
from bluegreen.quality.indicators import GroupPath, System
from bluegreen.tables.cells import read_sheets
from bluegreen.tables.editing import write_rows
from bluegreen.tables.writing import as_text_cell

_FILES = ("index", "judgements")
_WEIGHTS = ("index", "weights")
_GAP = 4  # rows between two matrices, more than may lie within one


def judge_pair(
    change: Change, system: System, name: str, group: GroupPath, pair: tuple[str, str], ratio: float | None
) -> str:
    """Returns the expert's name, which is that of their file, and so gains a number if that is taken."""
    require_choice("group", group, system.children())
    for item in pair:
        require_choice("indicator", item, [member[-1] for member in system.children()[group]])
    if pair[0] == pair[1] or not (ratio is None or 1 / 9.01 < ratio < 9.01):
        raise InputError("Compare two different things, from 1/9 to 9.")
    experts = _experts(change, system)
    expert = next((each for each in experts if each.name == name), None) or Expert(checked_name(name))
    return _save(change, experts, expert, expert.with_judgement(group, *pair, ratio))


def remove_expert(change: Change, system: System, name: str) -> None:
    experts = _experts(change, system)
    for expert in (each for each in experts if each.name == name):
        _save(change, experts, expert, Expert(name, expert.file))


def set_aside_if_idle(change: Change, system: System) -> None:
    """The study stops naming judgements of which none compares what the index still has. Their files stay."""
    experts = _experts(change, system)
    if experts and not any(expert.judges(system) for expert in experts):
        _list_files(change, [])


def _experts(change: Change, system: System) -> list[Expert]:
    with collect_notes():
        return read_experts(list(map(change.path_of, as_list(change.get(*_FILES)))), system)


def _save(change: Change, experts: list[Expert], old: Expert, new: Expert) -> str:
    names = as_list(change.get(*_FILES))
    fellows = [new if each is old else each for each in experts if each.file == old.file] or [new]
    if old.file is not None and _holds_only(change, old.file, old):
        paths = [old.file] if new.matrices else []
        if not paths:
            change.remove_if_ours(old.file)
    else:
        fellows = [each for each in fellows if each.matrices]
        paths = [change.free_path(f"judgements/{each.name}.csv") for each in fellows]
    for expert, path in zip(fellows, paths, strict=False):
        write_rows(_rows(expert), change.draft(path))
    position = next((place for place, name in enumerate(names) if change.path_of(name) == old.file), len(names))
    _list_files(change, [*names[:position], *map(change.name_of, paths), *names[position + 1 :]])
    return next(
        (path.stem for expert, path in zip(fellows, paths, strict=False) if expert is new and path != old.file),
        new.name,
    )


def _list_files(change: Change, listed: list[str]) -> None:
    if listed != as_list(change.get(*_FILES)):
        change.set(_FILES, listed or None)
    weights = as_list(change.get(*_WEIGHTS))
    if weights and ("ahp" in weights) != bool(listed):
        change.set(_WEIGHTS, None if listed else [each for each in weights if each != "ahp"] or None)


def _holds_only(change: Change, file: Path, expert: Expert) -> bool:
    if file.suffix.lower() != ".csv" or not change.holds(file):
        return False
    (sheet,) = read_sheets(file).values()
    filled = sum(np.isfinite(each.ratios).sum() + 2 * len(each.items) + 1 for each in expert.matrices.values())
    return bool(sheet.body().count().sum() <= filled)


def _rows(expert: Expert) -> list[list[object]]:
    rows: list[list[object]] = []
    for group, matrix in expert.matrices.items():
        items = list(map(as_text_cell, matrix.items))
        rows += [[] for _ in range(_GAP if rows else 0)]
        rows.append([as_text_cell(group[-1]) if group and group[0] else "index", *items])
        rows += [[item, *ratios] for item, ratios in zip(items, matrix.ratios.round(6).tolist(), strict=True)]
    return rows
