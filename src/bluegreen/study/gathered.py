"""What was gathered for a study. It imports little, since most studies gather nothing."""

from dataclasses import dataclass
from pathlib import Path

from bluegreen.errors import InputError
from bluegreen.notes import Note
from bluegreen.study.settings import StudySettings
from bluegreen.workers import Workers

Failures = dict[str, InputError]  # by what was sought


@dataclass(frozen=True)
class Gathered:
    sources: tuple[str, ...] = ()  # that were used, by name
    files: tuple[Path, ...] = ()
    notes: tuple[Note, ...] = ()


def with_open_data(
    settings: StudySettings, workers: Workers, failures: Failures | None = None
) -> tuple[StudySettings, Gathered]:
    if settings.open_data is None:
        return settings, Gathered()
    from bluegreen.study.gathering import gather

    return gather(settings, workers, {} if failures is None else failures)
