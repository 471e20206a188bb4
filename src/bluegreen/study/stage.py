"""A stage is a function whose result is remembered under its inputs. No key is written by hand, so none can miss one.

Its first parameter is a `Workspace`, which may change how fast it runs, but never what it returns.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar, cast

from bluegreen import progress
from bluegreen.notes import collect_notes, repeat
from bluegreen.study.cache import Disk, Entry, Memory
from bluegreen.study.fingerprints import FileHashes, code_version, fingerprint, let_stand_for, library_versions
from bluegreen.workers import SERIAL, Workers

Inputs = ParamSpec("Inputs")
Result = TypeVar("Result")
_KEY_DIGITS = 24  # too many to collide, and few enough for a path on Windows
_questions = itertools.count()


@dataclass(frozen=True)
class Workspace:
    """What the stages of one question share."""

    disk: Disk
    memory: Memory = field(default_factory=Memory)
    workers: Workers = SERIAL
    question: int = field(default_factory=_questions.__next__)
    hashes: FileHashes = field(default_factory=dict)

    @cached_property
    def folder(self) -> Path:
        """For the files of the stage that is running. It lasts as long as the result."""
        return self.disk.new_folder()

    @property
    def serial(self) -> "Workspace":
        """For a stage that is itself one of the workers' tasks."""
        return replace(self, workers=SERIAL)

    def key(self, stage: Callable[..., object], *inputs: object, **named: object) -> str:
        made_by = code_version(), library_versions(), stage.__module__, stage.__qualname__
        return fingerprint((made_by, inputs, named), self.hashes)[:_KEY_DIGITS]


def stage(
    function: Callable[Concatenate[Workspace, Inputs], Result],
) -> Callable[Concatenate[Workspace, Inputs], Result]:
    """Remember the result on disk, with any files that it wrote to `work.folder`.

    A result that also depends on the world outside says when it `is_outdated`.
    """

    @wraps(function)
    def remembered(work: Workspace, /, *inputs: Inputs.args, **named: Inputs.kwargs) -> Result:
        key = work.key(function, *inputs, **named)
        entry = work.disk.load(key)
        if entry is None or getattr(entry.result, "is_outdated", False):
            entry = work.disk.store(key, _run(function, work, *inputs, **named))
        repeat(entry.notes)
        return cast(Result, entry.result)

    return remembered


def live_stage(
    function: Callable[Concatenate[Workspace, Inputs], Result],
) -> Callable[Concatenate[Workspace, Inputs], Result]:
    """Remember the result in memory. This is for what is made from its inputs faster than it could be stored."""

    @wraps(function)
    def remembered(work: Workspace, /, *inputs: Inputs.args, **named: Inputs.kwargs) -> Result:
        key = work.key(function, *inputs, **named)
        entry = work.memory.load(function.__name__, key) or _run(function, work, *inputs, **named)
        work.memory.store(function.__name__, key, entry, work.question)
        let_stand_for(entry.result, key)
        repeat(entry.notes)
        return cast(Result, entry.result)

    return remembered


def remember_as(work: Workspace, function: Callable[..., object], inputs: tuple, equivalent: tuple) -> None:
    """File a stage's result under other inputs too, which are known to give the same."""
    key = work.key(function, *inputs)
    other_key = work.key(function, *equivalent)
    if other_key != key and (entry := work.disk.load(key)):
        work.disk.store(other_key, entry)


def _run(
    function: Callable[Concatenate[Workspace, Inputs], object],
    work: Workspace,
    /,
    *inputs: Inputs.args,
    **named: Inputs.kwargs,
) -> Entry:
    progress.stop_if_cancelled()
    own = replace(work)  # a copy has no folder yet
    with collect_notes() as notes:
        result = function(own, *inputs, **named)
    return Entry(result, notes, vars(own).get("folder"))
