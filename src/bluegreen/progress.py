"""Long steps announce themselves here. Nothing is shown until the command line sets a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Advance = Callable[[], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: Display | None = None


def step(label: str | None, total: int | None = None) -> AbstractContextManager[Advance]:
    """A step of `total` parts. Call what it yields as each part ends."""
    return _display(label, total) if _display and label else nullcontext(lambda: None)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    global _display
    _display = display
    try:
        yield
    finally:
        _display = None
