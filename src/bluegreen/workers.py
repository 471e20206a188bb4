"""The one way that work is spread: an ordered map over a `concurrent.futures.Executor`."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from threadpoolctl import threadpool_limits

from bluegreen import progress
from bluegreen.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
Jobs = int | None


@dataclass(frozen=True)
class Workers:
    executor: Executor | None = None
    count: int = 1

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], label: str | None = None
    ) -> Iterator[Result]:
        """Results in the order of the items, whichever finishes first."""
        todo = list(items)
        with progress.step(label, len(todo)) as advance:
            for result in self._results(function, todo):
                advance()
                yield result

    def _results(self, function: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
        if self.executor is None or len(items) < 2:
            yield from map(function, items)
            return
        # Few tasks are in flight, so finished tiles cannot pile up in memory behind a slow consumer.
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(self.executor.submit(function, item))
                if len(pending) > 2 * self.count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


SERIAL = Workers()


@contextmanager
def start_workers(jobs: Jobs = None) -> Iterator[Workers]:
    """`jobs` threads, by default one for each core that this process may use."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    count = jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    # Threaded BLAS would fight these threads, and its sums depend on the number of cores.
    with threadpool_limits(1), ThreadPoolExecutor(count) as executor:
        yield Workers(executor if count > 1 else None, count)
