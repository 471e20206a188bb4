"""Things a user should know about a result. They are logged, and a study also keeps them for its report."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum
from typing import Literal

Topic = Literal["inputs", "maps", "metrics", "index", "model", "access", "services", "design"]


class Doubts(Enum):
    """The claim that a note could change. A report puts the two side by side."""

    GRADE = "grade"
    TREND = "trend"


@dataclass(frozen=True)
class Note:
    """The template stays apart from its values so that a report can translate it."""

    topic: Topic
    template: str
    values: dict[str, str | int | float]
    doubts: Doubts | None = None

    def __str__(self) -> str:
        return self.template.format(**self.values)


_collected: ContextVar[list[Note] | None] = ContextVar("notes", default=None)


def notify(topic: Topic, template: str, doubts: Doubts | None = None, /, **values: str | int | float) -> None:
    note = Note(topic, template, values, doubts)
    collected = _collected.get()
    if collected is None:
        logging.getLogger("bluegreen").warning("%s", note)
    elif note not in collected:
        collected.append(note)


def repeat(notes: list[Note]) -> None:
    """Pass collected notes on to whoever listens now."""
    for note in notes:
        notify(note.topic, note.template, note.doubts, **note.values)


@contextmanager
def collect_notes() -> Iterator[list[Note]]:
    """Gather the notes of a block in place of logging them."""
    notes: list[Note] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)
