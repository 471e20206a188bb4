"""Where a study's questions are worked out: one at a time, with its folders locked and its stages remembered."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from bluegreen.notes import repeat
from bluegreen.study.cache import Memory
from bluegreen.study.folder import cache_in, locked, stored_baseline
from bluegreen.study.gathered import Failures, with_open_data
from bluegreen.study.publishing import publish
from bluegreen.study.result import StudyResult
from bluegreen.study.scratch import scratch_folder
from bluegreen.study.settings import StudySettings
from bluegreen.study.stage import Workspace
from bluegreen.study.study_file import input_files
from bluegreen.workers import Jobs, start_workers

if TYPE_CHECKING:
    from bluegreen.study.graph import Graph

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Engine:
    file: Path | None
    folder: Path | None
    refit: bool
    jobs: Jobs
    memory: Memory = field(default_factory=Memory)
    turn: threading.RLock = field(default_factory=threading.RLock)

    def answer(
        self, settings: StudySettings, question: Callable[[Graph], Answer], failures: Failures | None = None
    ) -> Answer:
        """Sources among the `failures` are not tried again."""
        from bluegreen.study.graph import Graph

        with self._working(self.folder, settings) as work:
            settings, gathered = with_open_data(settings, work.workers, failures)
            repeat(list(gathered.notes))
            return question(Graph(work, settings, stored_baseline(settings, self.folder, self.refit)))

    def report(self, settings: StudySettings, out: Path) -> StudyResult:
        with self._working(out, settings) as work:
            settings, gathered = with_open_data(settings, work.workers)
            return publish(work, settings, gathered, input_files(settings, self.file), out, self.refit)

    @contextmanager
    def _working(self, out: Path | None, settings: StudySettings) -> Iterator[Workspace]:
        inputs = input_files(settings, self.file)
        with self.turn, ExitStack() as stack:
            for folder in {folder.resolve(): folder for folder in (self.folder, out) if folder}.values():
                stack.enter_context(locked(folder, inputs))
            workers = stack.enter_context(start_workers(self.jobs))
            yield Workspace(cache_in(self.folder or scratch_folder()), self.memory, workers)
