"""Commands for a whole study."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import bluegreen
from bluegreen.cli.display import show_facts, show_table
from bluegreen.cli.options import Jobs, Json, Scheduler, Seed, StudyFile, StudySeed, pairs
from bluegreen.errors import require_used

if TYPE_CHECKING:
    from bluegreen.study.result import StudyResult

commands = Typer()
Folder = Annotated[Path, Option(help="The folder for the results.")]
Mirror = Annotated[list[str] | None, Option(help="Another address or a folder, as in esri=URL. Repeatable.")]
Language = Annotated[str, Option(help="en or zh.")]


def _show(result: "StudyResult", as_json: bool) -> None:
    if as_json:
        show_facts({"findings": result.findings, "quality": result.quality, "report": result.report}, True)
        return
    show_table(result.quality[["place", "year", "lqci", "level"]].head(60))
    print("", *result.findings, "", f"Open {result.report}", sep="\n")


@commands.command("open")
def open_(
    folder: Annotated[Path, Argument(help="A study's folder, or a new one.")],
    browser: Annotated[bool, Option(help="Open the page in the default browser.")] = True,
    port: Annotated[int, Option(help="The port to listen on. 0 takes a free one.")] = 0,
    mirror: Mirror = None,
    jobs: Jobs = None,
) -> None:
    """Do a whole study in the browser: start, map, check, grade, design and report."""

    def announce(address: str) -> None:
        print(address, flush=True)
        print("Keep this window open while you work. Every edit is saved at once. Ctrl+C stops it.", file=sys.stderr)

    bluegreen.open_workbench(folder, browser=browser, port=port, mirrors=_mirrors(mirror), jobs=jobs, announce=announce)


@commands.command()
def demo(
    out: Folder,
    language: Language = "en",
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Make a synthetic town with its study file, and run it."""
    _show(bluegreen.run_demo(out, language=language, seed=seed, jobs=scheduler or jobs), as_json)


@commands.command()
def init(
    folder: Annotated[Path, Argument(help="Where to start the study.")],
    place: Annotated[str | None, Option(help="A city's name, for a study that gathers open data.")] = None,
    boundary: Annotated[Path | None, Option(help="Or its polygons.")] = None,
    choose: Annotated[int, Option(help="Which of the places that match to take.")] = 1,
    built_up: Annotated[
        bool | None, Option("--built-up/--whole", help="Narrow it to its built-up area.  [default: if over 1,500 km²]")
    ] = None,
    mirror: Mirror = None,
    language: Language = "en",
) -> None:
    """Write a study: from a city's name or boundary, or else a blank one with spreadsheets to fill in."""
    if place is None and boundary is None:
        require_used("--choose, --built-up or --mirror", choose != 1 or built_up is not None or mirror, "--place", None)
        study = bluegreen.init_study(folder, language=language)
        print(f"Edit {study}, then run: bluegreen run {study} --out {folder / 'results'}")
        return
    started = bluegreen.init_place(
        folder, place, boundary=boundary, choose=choose, built_up=built_up, mirrors=_mirrors(mirror), language=language
    )
    show_table(started.matches.round(1))
    part = "the built-up area of " * started.is_narrowed
    print(f"\nThe study is of {part}{started.place}: {started.area_km2:,.1f} km².")
    if len(started.matches) > 1:
        print("For another of these, start a new folder with --choose and its number.")
    print(f"Run: bluegreen run {started.study} --out {folder / 'results'}")


@commands.command()
def sources(mirror: Mirror = None, as_json: Json = False) -> None:
    """Check which sources of open data can be reached from here."""
    table = bluegreen.check_sources(_mirrors(mirror))
    show_table(table if as_json else table[["source", "answer", "seconds", "licence"]], as_json)


def _mirrors(texts: list[str] | None) -> dict[str, str]:
    """An address may hold = itself."""
    pairs(texts, "--mirror")
    return {name.strip(): address.strip() for name, _, address in (text.partition("=") for text in texts or [])}


@commands.command()
def run(
    study: StudyFile,
    out: Folder,
    refit: Annotated[bool, Option("--refit", help="Fit the baseline anew. Earlier grades may change.")] = False,
    seed: StudySeed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Run a study: maps, metrics, grades, models and a report."""
    _show(bluegreen.run_study(study, out, refit=refit, seed=seed, jobs=scheduler or jobs), as_json)
