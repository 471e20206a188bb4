"""The one way that work is spread: an ordered map over a `concurrent.futures.Executor`."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import TypeVar

from threadpoolctl import threadpool_limits

from bluegreen import progress
from bluegreen.errors import InputError, require_extra
from bluegreen.version import __version__

Item = TypeVar("Item")
Result = TypeVar("Result")
Jobs = int | str | None  # a number of threads, or the address of a Dask scheduler
_WORTH_THREADS = 2000  # numbers in an array, below which NumPy hardly lets go of the lock
_PATIENCE_S = 15  # for a scheduler and its first worker to answer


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

    def unless_small(self, numbers: int) -> "Workers":
        """Threads that work on arrays of few numbers only take turns at the interpreter's lock."""
        return SERIAL if isinstance(self.executor, ThreadPoolExecutor) and numbers < _WORTH_THREADS else self

    @property
    def unless_remote(self) -> "Workers":
        return self if isinstance(self.executor, ThreadPoolExecutor) else SERIAL

    def _results(self, function: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
        if self.executor is None or len(items) < 2:
            yield from map(function, items)
            return
        if isinstance(self.executor, ThreadPoolExecutor):
            function = progress.for_another_thread(function)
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
def _cluster(address: str) -> Iterator[Workers]:
    require_extra("cluster", "distributed")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Start one with 'dask scheduler'.") from error
    with client:
        try:
            client.wait_for_workers(1, _PATIENCE_S)
            is_same = set(client.run(lambda: import_module("bluegreen").__version__).values()) == {__version__}
        except (TimeoutError, ImportError):
            is_same = False
        if not is_same:
            raise InputError(
                f"{address} needs workers that all have bluegreen {__version__}. Start them with 'dask worker'."
            )
        try:
            yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
        except KilledWorker as error:
            raise InputError(
                f"One task stopped every worker that tried it at {address}. Give them more memory."
            ) from error


@contextmanager
def start_workers(jobs: Jobs = None) -> Iterator[Workers]:
    """`jobs` threads, by default one for each core that this process may use."""
    if isinstance(jobs, str):
        with threadpool_limits(1), _cluster(jobs) as workers:
            yield workers
        return
    count = thread_count(jobs)
    # Threaded BLAS would fight these threads, and its sums depend on the number of cores.
    with threadpool_limits(1), ThreadPoolExecutor(count) as executor:
        yield Workers(executor if count > 1 else None, count)


def lasting_workers(jobs: int | None) -> Workers:
    """For as long as the process runs."""
    count = thread_count(jobs)
    return Workers(ThreadPoolExecutor(count) if count > 1 else None, count)


def thread_count(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    return jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
