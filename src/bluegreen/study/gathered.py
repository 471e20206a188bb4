"""What was gathered for a study. It imports little, since most studies gather nothing."""

from dataclasses import dataclass
from pathlib import Path

from bluegreen.notes import Note


@dataclass(frozen=True)
class Gathered:
    sources: tuple[str, ...] = ()  # that were used, by name
    files: tuple[Path, ...] = ()
    notes: tuple[Note, ...] = ()
