"""The command line: parse, call one function, print. Heavy libraries are imported only by the command that runs."""

import gc
import logging
import os
import sys
from typing import Annotated

import typer

from bluegreen import progress
from bluegreen.cli import design, drone, index, landcover, metrics, model, satellite, services, study, table
from bluegreen.cli.display import display
from bluegreen.errors import InputError
from bluegreen.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (study, satellite, drone, landcover, metrics, table, index, model, services, design):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"bluegreen {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Map, measure, grade and redesign a city's water and green space. New here? Try: bluegreen open city"""


class _EachOnce(logging.Filter):
    """A file may be read twice, but what was noticed in it is said once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return is_new


def execute(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit code."""
    notices = logging.StreamHandler()
    notices.setFormatter(logging.Formatter("Note: %(message)s"))
    notices.addFilter(_EachOnce())
    logging.getLogger("bluegreen").addHandler(notices)
    try:
        with progress.shown_by(display()):
            app(arguments, prog_name="bluegreen")
    except SystemExit as finished:
        return int(finished.code or 0)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(
            f"Error: {place}{error.strerror or error}. Check the path, its permissions and the free space.",
            file=sys.stderr,
        )
    finally:
        logging.getLogger("bluegreen").removeHandler(notices)
    return 2


def main() -> None:
    # The workers are the only threads wanted. Starting idle BLAS pools costs time at import.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Imports make a million objects that never die, and collecting among them takes a fifth of a short command.
    gc.set_threshold(500_000, 20, 100)
    code = execute()
    gc.freeze()
    sys.exit(code)
