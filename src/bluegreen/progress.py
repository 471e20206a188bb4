"""Long steps announce themselves here, to whoever watches the call that they belong to."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import TypeVar

Advance = Callable[[], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]
Report = Callable[[str, int, int | None], object]
Item = TypeVar("Item")
Result = TypeVar("Result")


class Cancelled(Exception):
    """The event that was given to `watching` has been set. Finished stages are kept, and no result is half written."""


@dataclass(frozen=True)
class _Watcher:
    display: Display | None = None
    cancels: tuple[Event, ...] = ()


_NOBODY = _Watcher()
_watcher = ContextVar("watcher", default=_NOBODY)


def watching(progress: Report | None = None, cancel: Event | None = None) -> AbstractContextManager[None]:
    """Follow or stop the calls in a `with` block. Calls in other threads are not affected.

    Args:
        progress: Called with a step's label, its finished parts and their total, which may be None. It may be called
            from a worker's thread. None reports nothing.
        cancel: A `threading.Event`. Once it is set, the call raises `Cancelled` at its next step. None never cancels.

    Returns:
        A context manager.
    """
    watcher = _watcher.get()
    if progress is not None:
        watcher = replace(watcher, display=partial(_counted, progress))
    if cancel is not None:
        watcher = replace(watcher, cancels=(*watcher.cancels, cancel))
    return _watched_by(watcher)


def shown_by(display: Display) -> AbstractContextManager[None]:
    return _watched_by(replace(_watcher.get(), display=display))


@contextmanager
def step(label: str | None, total: int | None = None) -> Iterator[Advance]:
    """A step of `total` parts. Call what it yields as each part ends."""
    stop_if_cancelled()
    with announced(label, total) as show_part:

        def advance() -> None:
            show_part()
            stop_if_cancelled()

        yield advance


def announced(label: str | None, total: int | None = None) -> AbstractContextManager[Advance]:
    """A step that cannot be cancelled."""
    display = _watcher.get().display
    return display(label, total) if display and label else nullcontext(lambda: None)


def stop_if_cancelled() -> None:
    if any(event.is_set() for event in _watcher.get().cancels):
        raise Cancelled("The call was cancelled.")


def for_another_thread(function: Callable[[Item], Result]) -> Callable[[Item], Result]:
    """The function under this call's watcher, which a thread does not inherit."""
    watcher = _watcher.get()

    def watched(item: Item) -> Result:
        with _watched_by(watcher):
            stop_if_cancelled()
            return function(item)

    return watched


@contextmanager
def _watched_by(watcher: _Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def _counted(report: Report, label: str, total: int | None) -> Iterator[Advance]:
    done = 0

    def advance() -> None:
        nonlocal done
        done += 1
        report(label, done, total)

    report(label, done, total)
    yield advance
