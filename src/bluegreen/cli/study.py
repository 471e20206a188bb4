"""Commands for a whole study."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import bluegreen
from bluegreen.cli.display import show_facts, show_table
from bluegreen.cli.options import Jobs, Json, Scheduler, Seed, StudyFile, StudySeed

if TYPE_CHECKING:
    from bluegreen.study.result import StudyResult

commands = Typer()
Folder = Annotated[Path, Option(help="The folder for the results.")]
Language = Annotated[str, Option(help="en or zh.")]


def _show(result: "StudyResult", as_json: bool) -> None:
    if as_json:
        show_facts({"findings": result.findings, "quality": result.quality, "report": result.report}, True)
        return
    show_table(result.quality[["place", "year", "lqci", "level"]].head(60))
    print("", *result.findings, "", f"Open {result.report}", sep="\n")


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
def init(folder: Annotated[Path, Argument(help="Where to start the study.")], language: Language = "en") -> None:
    """Write a commented study file and the spreadsheets to fill in."""
    study = bluegreen.init_study(folder, language=language)
    print(f"Edit {study}, then run: bluegreen run {study} --out {folder / 'results'}")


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
