"""One stage for each of a study's cities."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from bluegreen.errors import InputError
from bluegreen.notes import Note, collect_notes, notify, repeat
from bluegreen.study.stage import Workspace
from bluegreen.workers import SERIAL

Given = TypeVar("Given")
Result = TypeVar("Result")


def each_city(
    work: Workspace, stage: Callable[[Workspace, str, Given], Result], cities: Mapping[str, Given]
) -> dict[str, Result]:
    """One city that fails is reported, and does not lose the others."""
    # Many cities are best shared out whole, and a few tile by tile.
    if len(cities) > 2 * work.workers.count:
        attempts = work.workers.map(partial(_attempt, stage, work.serial), cities.items())
    else:
        attempts = SERIAL.map(partial(_attempt, stage, work), cities.items())
    results = {}
    errors = []
    for place, (result, notes) in zip(cities, attempts, strict=True):
        repeat(notes)
        if isinstance(result, InputError):
            errors.append(result)
            notify("inputs", "{place} failed and is left out: {reason}", place=place, reason=str(result))
        else:
            results[place] = result
    if errors and not results:
        raise errors[0]
    return results


def _attempt(
    stage: Callable[[Workspace, str, Given], Result], work: Workspace, city: tuple[str, Given]
) -> tuple[Result | InputError, list[Note]]:
    with collect_notes() as notes:
        try:
            return stage(work, *city), notes
        except InputError as error:
            return error, notes
