"""Results on standard output; progress on standard error."""

from __future__ import annotations

import json
import math
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from bluegreen.progress import Advance, Display

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd
    from rich.progress import Progress

_SHOWN_ROWS = 60  # a screenful, where the whole table is in a file


def show_table(table: pd.DataFrame, as_json: bool = False, out: Path | None = None) -> None:
    """All of a table, unless it is long and has been written to a file."""
    import pandas as pd

    table = pd.DataFrame(table.loc[:, table.dtypes.astype(str) != "geometry"])
    if as_json:
        print(_json(table))
        return
    shown = table.head(_SHOWN_ROWS) if out else table
    for name in shown.select_dtypes("Int64"):
        shown = shown.assign(**{name: shown[name].astype(object).where(shown[name].notna(), "")})
    is_wide = shown.shape[1] > 14 and len(shown) < shown.shape[1]
    with pd.option_context("display.unicode.east_asian_width", True):
        if is_wide:
            print(shown.map(_number).T.to_string(header=False))
        else:
            print(shown.to_string(index=False, na_rep="", float_format=_number))
    if out:
        print(f"Wrote {len(table):,} rows to {out}", file=sys.stderr)


def show_facts(facts: Mapping[str, Any], as_json: bool = False) -> None:
    """Single values first, then any tables among them."""
    if as_json:
        print(_json(facts))
        return
    tables = {name: value for name, value in facts.items() if hasattr(value, "columns")}
    singles = {
        name.replace("_", " "): value for name, value in facts.items() if value is not None and name not in tables
    }
    for name, value in singles.items():
        print(f"{name:{max(map(len, singles))}}  {_number(value)}")
    for name, table in tables.items():
        if len(table):
            print(f"\n{name.replace('_', ' ').capitalize()}")
            show_table(table)


def _json(value: object) -> str:
    """JSON is UTF-8. On a console in another encoding, such as GBK, only escapes are read right by everyone."""
    is_utf_8 = (sys.stdout.encoding or "utf8").lower().replace("-", "") == "utf8"
    return json.dumps(_finite(value), ensure_ascii=not is_utf_8, default=_plain)


def _finite(value: object) -> object:
    """JSON has no NaN."""
    if isinstance(value, Mapping):
        return {key: _finite(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _plain(value: Any) -> Any:
    if hasattr(value, "columns"):
        return json.loads(value.to_json(orient="records", double_precision=15, date_format="iso"))
    return _finite(value.tolist()) if hasattr(value, "tolist") else str(value)


def _number(value: object) -> str:
    if isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else f"{value:,.0f}"
    return ", ".join(map(_number, value)) if isinstance(value, list | tuple) else str(value)


def display() -> Display:
    return _Bars().step if sys.stderr.isatty() else _Lines().step


class _Lines:
    """For a log file: a line when a step starts, and another now and then while it lasts."""

    def __init__(self) -> None:
        self._last_said: dict[str, float] = {}

    @contextmanager
    def step(self, label: str, total: int | None) -> Iterator[Advance]:
        done = 0

        def advance() -> None:
            nonlocal done
            done += 1
            self._say(label, f": {done} of {total}")

        self._say(label, "...")
        yield advance

    def _say(self, label: str, state: str) -> None:
        if time.monotonic() - self._last_said.get(label, -60) > 10:
            self._last_said[label] = time.monotonic()
            print(label + state, file=sys.stderr, flush=True)


class _Bars:
    def __init__(self) -> None:
        self._bars: Progress | None = None
        self._lock = threading.Lock()

    @contextmanager
    def step(self, label: str, total: int | None) -> Iterator[Advance]:
        from rich import progress
        from rich.console import Console

        with self._lock:
            if self._bars is None:
                columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
                self._bars = progress.Progress(
                    *columns, progress.TimeElapsedColumn(), console=Console(stderr=True), transient=True
                )
                self._bars.start()
            bars = self._bars
            task = self._bars.add_task(label, total=total)
        try:
            yield lambda: bars.advance(task)
        finally:
            with self._lock:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.stop()
                    self._bars = None
