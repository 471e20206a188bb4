"""Work in the background, which any tab can follow or cancel, and whose outcome is kept until its inputs change."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import Context, ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bluegreen import progress
from bluegreen.notes import Note, collect_notes, repeat

_GLANCE_S = 0.05  # between looks at whether a job that waits for another was cancelled
_running: ContextVar["Job | None"] = ContextVar("running", default=None)


class Outcome(NamedTuple):
    result: Any
    error: BaseException | None
    notes: list[Note]


class Progress(NamedTuple):
    label: str
    done: int
    total: int | None


@dataclass(eq=False)
class Job:
    name: str
    lane: str
    topic: str | None  # whose stamp says whether it is outdated
    stamp: str
    work: Callable[[], Any]
    whole_stamp: str = ""  # of the whole study, since a failure may have its cause outside the topic
    outcome: Future[Outcome] = field(default_factory=Future)
    cancelled: threading.Event = field(default_factory=threading.Event)
    waits_for: "Job | None" = None
    _progress: Progress | None = None
    _start: threading.Lock = field(default_factory=threading.Lock)

    @property
    def progress(self) -> Progress | None:
        return waited.progress if (waited := self.waits_for) else self._progress

    @property
    def is_running(self) -> bool:
        return self._start.locked() and not self.outcome.done()

    @property
    def has_failed(self) -> bool:
        return self.outcome.done() and self.outcome.result().error is not None and not self.cancelled.is_set()

    def stands_for(self, other: "Job") -> bool:
        return self.stamp == other.stamp and (self.whole_stamp == other.whole_stamp or not self.has_failed)

    def run(self) -> None:
        if self._start.acquire(blocking=False):
            self.outcome.set_result(Context().run(self._attempt))

    def cancel(self) -> None:
        self.cancelled.set()
        self.run()  # which ends at once, unless it has begun

    def result(self) -> Any:
        """For another job, which takes on its progress, its notes and its error."""
        waiter = _running.get()
        if waiter is not None:
            waiter.waits_for = self
            if waiter.lane == self.lane:
                self.run()
        while not wait([self.outcome], _GLANCE_S).done:
            progress.stop_if_cancelled()
        if waiter is not None:
            waiter.waits_for = None
        result, error, notes = self.outcome.result()
        if error is not None:
            raise error
        repeat(notes)
        return result

    def _attempt(self) -> Outcome:
        _running.set(self)
        with collect_notes() as notes, progress.watching(self._report, self.cancelled):
            try:
                progress.stop_if_cancelled()
                return Outcome(self.work(), None, notes)
            except Exception as error:
                return Outcome(None, error, notes)

    def _report(self, label: str, done: int, total: int | None) -> None:
        self._progress = Progress(label, done, total)


class Jobs:
    """Each lane does one job at a time, so that a long classification holds up neither a preview nor a file."""

    def __init__(self) -> None:
        self._lanes: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.RLock()

    def submit(self, key: Hashable, job: Job, most_kept: int) -> Job:
        """Or else find the same job. Of those with its name, the `most_kept` that were last asked for stay."""
        with self._lock:
            known = self._jobs.pop(key, None)
            if known is not None and known.stands_for(job):
                self._jobs[key] = known
                return known
            if known is not None:
                known.cancel()
            self._jobs[key] = job
            older = [each for each in self._jobs.values() if each.name == job.name][:-most_kept]
            self.forget(lambda each: each in older and each.outcome.done())
            self._lanes[job.lane].submit(job.run)
            return job

    def forget(self, is_unwanted: Callable[[Job], bool]) -> None:
        with self._lock:
            for key in [key for key, job in self._jobs.items() if is_unwanted(job)]:
                self._jobs.pop(key).cancel()

    def forget_failures(self) -> None:
        self.forget(lambda job: job.cancelled.is_set() or job.has_failed)

    def unfinished(self) -> list[Job]:
        with self._lock:
            return [job for job in self._jobs.values() if not job.outcome.done()]

    def cancel_all(self) -> None:
        """They stay cancelled, for every tab, until somebody tries again."""
        for job in self.unfinished():
            job.cancel()
