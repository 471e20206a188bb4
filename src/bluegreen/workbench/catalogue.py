"""The questions and edits by name, with their arguments checked. Importing this loads the whole package."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import cache, wraps
from typing import Any

from pydantic import ConfigDict, ValidationError, validate_call

from bluegreen.editing import arrivals
from bluegreen.editing.change import changing
from bluegreen.editing.loose_files import own_folder
from bluegreen.errors import InputError, require_choice
from bluegreen.notes import collect_notes
from bluegreen.workbench import edits
from bluegreen.workbench.desk import Desk, Task
from bluegreen.workbench.questions import checks, files, grades, land, plans, results, start


def _checked(function: Callable[..., Any]) -> Callable[..., Any]:
    validated = cache(lambda: validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function))

    @wraps(function)
    def checked(*context: object, **arguments: Any) -> Any:
        try:
            return validated()(*context, **arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"'{problem['loc'][0]}' cannot be {problem['input']!r:.60}.") from error

    return checked


def _take_in(desk: Desk, batch: str) -> list[str]:
    return arrivals.take_in(desk.folder, batch, own_folder)


QUESTIONS = {
    name: replace(question, function=_checked(question.function))
    for module in (start, files, land, checks, grades, plans, results)
    for name, question in vars(module).items()
    if isinstance(question, Task) and question.function.__module__ == module.__name__
}
EDITS = {
    name: _checked(function)
    for name, function in inspect.getmembers(edits, inspect.isfunction)
    if function.__module__ == edits.__name__ and not name.startswith("_")
}
_OUTSIDE_HISTORY: dict[str, Callable[..., Any]] = {
    "undo": lambda desk: desk.history.undo(),
    "redo": lambda desk: desk.history.redo(),
    "take_in": _checked(_take_in),
}


def apply_edit(desk: Desk, name: str, arguments: dict[str, Any]) -> Any:
    require_choice("edit", name, [*EDITS, *_OUTSIDE_HISTORY])
    if name in _OUTSIDE_HISTORY:
        return _OUTSIDE_HISTORY[name](desk, **arguments)
    with collect_notes(), changing(desk.folder, name) as change:
        return EDITS[name](desk, change, **arguments)
