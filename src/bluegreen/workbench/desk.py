"""All that the server holds for one study. None of it is a truth of its own: it can all be made again from files."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from bluegreen.editing.history import History
from bluegreen.errors import InputError
from bluegreen.study.toml_file import STUDY_FILE, read_keys
from bluegreen.workbench.jobs import Job, Jobs
from bluegreen.workbench.stamps import files_in, folder_stamp, stamp_of
from bluegreen.workers import Workers, lasting_workers

if TYPE_CHECKING:
    from bluegreen.geo.pyramid import Pyramid
    from bluegreen.study.open_study import OpenStudy

Result = TypeVar("Result")
_MOST_PYRAMIDS = 40
_LOADED = ("bluegreen.workbench.catalogue", "scipy.optimize", "scipy.sparse.csgraph")


@dataclass(frozen=True)
class Task(Generic[Result]):
    """Something that is worked out once for its arguments, until its topic changes."""

    function: Callable[..., Result]
    lane: str
    topic: str | None
    most_kept: int


def task(lane: str, topic: str | None, most_kept: int = 8) -> Callable[[Callable[..., Result]], Task[Result]]:
    return lambda function: Task(function, lane, topic, most_kept)


class Desk:
    def __init__(self, folder: Path, jobs: int | None = None, mirrors: Mapping[str, str] | None = None) -> None:
        self.folder = folder.resolve()
        self.file = self.folder / STUDY_FILE
        # The demo keeps its results, and so its baseline, beside its study file.
        self.results = self.folder if (self.folder / "provenance.json").exists() else self.folder / "results"
        self.mirrors = dict(mirrors or {})
        self.history = History(self.folder)
        self.jobs = Jobs()
        self.pyramids: dict[str, Pyramid] = {}
        self.is_loaded = threading.Event()
        self._threads = jobs
        self._lock = threading.Lock()

    def load(self) -> None:
        """In one thread, since libraries that two import at once may see each other half made."""
        try:
            for module in _LOADED:
                import_module(module)
        finally:
            self.is_loaded.set()

    @cached_property
    def study(self) -> OpenStudy:
        from bluegreen.study.open_study import OpenStudy

        return OpenStudy(self.file, self.results, self._threads)

    @cached_property
    def workers(self) -> Workers:
        return lasting_workers(self._threads)

    def keys(self) -> dict[str, Any]:
        """Empty while there is no study file that can be read."""
        try:
            return read_keys(self.file)
        except InputError:
            return {}

    def files(self) -> list[Path]:
        return files_in(self.folder, self.results)

    def stamp(self, topic: str | None, keys: Mapping[str, Any]) -> str:
        if topic == "folder":
            return folder_stamp(self.folder, self.files())
        return "" if topic is None else stamp_of(topic, keys, self.folder)

    def job(self, task: Task[Any], **arguments: Any) -> Job:
        name = task.function.__name__
        keys = self.keys()
        stamp = self.stamp(task.topic, keys)
        whole_stamp = stamp if task.topic in (None, "all") else self.stamp("all", keys)
        job = Job(name, task.lane, task.topic, stamp, partial(task.function, self, **arguments), whole_stamp)
        return self.jobs.submit((name, json.dumps(arguments, sort_keys=True, default=str)), job, task.most_kept)

    def get(self, task: Task[Result], **arguments: Any) -> Result:
        return self.job(task, **arguments).result()

    def forget_outdated(self, stamps: Mapping[str, str]) -> None:
        """A job may be newer than these stamps."""
        self.jobs.forget(
            lambda job: job.stamp != stamps.get(job.topic or "", "") and job.stamp != self.stamp(job.topic, self.keys())
        )

    def keep(self, key: str, make: Callable[[], Pyramid]) -> Pyramid:
        pyramid = self.pyramids.get(key) or make()
        with self._lock:
            others = [(name, each) for name, each in self.pyramids.items() if name != key]
            self.pyramids = dict([*others[-_MOST_PYRAMIDS:], (key, pyramid)])
        return pyramid
