"""How loops are compiled: once, kept on disk, and free of the interpreter lock so that threads run them together."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from bluegreen import progress

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, fastmath: set[str] | bool = False) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=fastmath)(function))


def inlined(function: Callable[..., Any]) -> Any:
    """A kernel's helper that is called for every cell, where a call would cost more than the work."""
    return numba.njit(inline="always", error_model="numpy")(function)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered for SIMD. One machine still gives one answer."""
    return kernel(function, {"reassoc", "contract", "arcp", "nsz"})


class _CompileProgress(event.Listener):
    """Numba compiles under one lock, so a plain depth count finds the outermost compilation."""

    def __init__(self) -> None:
        self._depth = 0
        self._shown = ExitStack()

    def on_start(self, _: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            self._shown.enter_context(progress.announced("Compiling for this computer (first use only)"))

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._shown.close()


event.register("numba:compile", _CompileProgress())
