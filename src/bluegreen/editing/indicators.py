"""Choosing indicators, goalposts and weights. The first change turns a preset into a sheet that says the same."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from bluegreen.editing.change import Change
from bluegreen.errors import InputError, require_choice
from bluegreen.measures.catalogue import measures
from bluegreen.names.text import key_of
from bluegreen.notes import collect_notes
from bluegreen.quality.indicators import FIELDS, GroupPath, Indicator, System, indicator_of, read_system
from bluegreen.quality.weights import from_hierarchy, given
from bluegreen.study.open_study import Indicators
from bluegreen.tables.editing import can_be_changed, write_changed, write_rows
from bluegreen.tables.records import Record, Records, find_records

_SHEET = ("index", "indicators")
_NEW_NAME = "indicators.csv"
_LEVELS = ("group", "subgroup", "subsubgroup")


def add_indicator(change: Change, now: Indicators, name: str, group: GroupPath, direction: str | None) -> None:
    """A measure or a column of the tables. It, and a new group, weigh as much as their siblings do on average."""
    require_choice("indicator", name, [*now.columns, *measures()])
    system = now.system
    if name in system.names:
        return
    if name in now.columns and direction is None:
        raise InputError("Say which way is better for it.")
    weight = _usual_weight(system, group)
    new = (
        Indicator(name, group, direction or "more", weight=weight)
        if name in now.columns
        else indicator_of(measures()[name], group, weight)
    )
    new_group = {} if group in system.children() else {group: _usual_weight(system, group[:-1])}
    _save(change, now, System((*system.indicators, new), system.group_weights | new_group, system.group_aggregations))


def _usual_weight(system: System, group: GroupPath) -> float:
    weights = [given(system).get(member, 1.0) for member in system.children().get(group, [])]
    return float(f"{sum(weights) / len(weights):.2g}") if weights else 1.0


def remove_indicator(change: Change, now: Indicators, name: str) -> System:
    kept = tuple(each for each in now.system.indicators if each.name != name)
    if not kept:
        raise InputError("The index needs at least one indicator.")
    system = replace(now.system, indicators=kept)
    _save(change, now, system)
    return system


def change_indicator(change: Change, now: Indicators, name: str, values: Mapping[str, Any]) -> None:
    require_choice("indicator", name, now.system.names)
    if values.get("direction", "range") != "range":
        values = {**values, "best_from": None, "best_to": None}
    changed = (replace(each, **values) if each.name == name else each for each in now.system.indicators)
    _save(change, now, replace(now.system, indicators=tuple(changed)))


def weigh_group(change: Change, now: Indicators, group: GroupPath, weight: float) -> None:
    require_choice("group", group, now.system.children())
    _save(change, now, replace(now.system, group_weights=now.system.group_weights | {group: weight}))


def _save(change: Change, now: Indicators, system: System) -> None:
    if (name := change.get(*_SHEET)) is None:
        path = change.free_path(_NEW_NAME)
        draft = change.draft(path)
        rows = list(_rows(system).values())
        fields = [field for field in FIELDS if any(row.get(field) is not None for row in rows)]
        write_rows([list(fields), *([row.get(field) for field in fields] for row in rows)], draft)
        for key in ("preset", "measures", "more", "less"):
            change.set(("index", key), None)
        if now.preset == "paper":
            change.set(("index", "normalise"), change.get("index", "normalise") or "minmax")
    else:
        path = change.path_of(name)
        with collect_notes():
            found = find_records(path, FIELDS)
        if not (change.holds(path) and can_be_changed(path)):
            path = change.free_path(_NEW_NAME)
        draft = change.draft(path)
        write_changed(found.sheet, _changed_cells(found, _rows(now.system), _rows(system)), draft)
    _require_sound(draft)
    change.set(_SHEET, change.name_of(path))


def _require_sound(sheet: Path) -> None:
    try:
        with collect_notes():
            system = read_system(sheet)
    except InputError as error:
        # The draft's name and row would mean nothing to the user.
        raise InputError(str(error).removeprefix(str(sheet)).partition(": ")[2] or str(error)) from error
    from_hierarchy(system, given(system))


def _rows(system: System) -> dict[str, Record]:
    """The indicators, and then the groups."""
    rows: dict[str, Record] = {}
    for each in system.indicators:
        row = {field: getattr(each, field) for field in FIELDS if hasattr(each, field)}
        row |= {"indicator": each.name, "group": " > ".join(each.group), "scale": "log" if each.log else "linear"}
        rows[key_of(each.name)] = {field: None if value == "" else value for field, value in row.items()}
    for group in filter(None, system.children()):
        rows[key_of(group[-1])] = {"indicator": group[-1], "weight": system.group_weights.get(group, 1.0)}
    return rows


def _changed_cells(
    found: Records, before: dict[str, Record], after: dict[str, Record]
) -> dict[tuple[int, int], object]:
    """Blank weights and groups are filled in too, since what a blank means depends on the other rows."""
    columns = {field: column for column, field in found.columns.items() if field}
    present = {key_of(record["indicator"]): (row - 1, record) for row, record in found.records if "indicator" in record}
    body = found.sheet.body().dropna(how="all")
    free_row = int(body.index.max())
    free_column = int(body.dropna(axis=1, how="all").columns.max()) + 1
    cells: dict[tuple[int, int], object] = {}
    for key, (row, _) in present.items():
        if key not in after:
            cells |= dict.fromkeys([(row, column) for column in found.columns])
    for key, wanted in after.items():
        row, record = present.get(key, (free_row, {}))
        free_row += key not in present
        old = before.get(key, {}) if record else {}
        values = {field: value for field, value in wanted.items() if value != old.get(field)}
        if "weight" not in record:
            values["weight"] = wanted["weight"]
        if wanted.get("group") and "group" not in record:
            values |= {level: None for level in _LEVELS if level in columns} | {"group": wanted["group"]}
        if values.keys() & {"low", "high"}:
            values |= {field: wanted[field] for field in ("low", "high")}
        for field, value in values.items():
            if field not in columns and value not in (None, "linear"):
                columns[field] = free_column
                cells[found.header, free_column] = field
                free_column += 1
            if field in columns:
                cells[row, columns[field]] = value
    return cells
