"""The three ways to a new study. `attempt` tells one press of a button from the next."""

from bluegreen.demo.inputs import write_demo
from bluegreen.opendata.places import find_places
from bluegreen.opendata.sources import sources_with
from bluegreen.starter.place import init_place
from bluegreen.starter.writing import init_empty
from bluegreen.workbench.desk import Desk, task
from bluegreen.workbench.questions.forms import Answer


@task("start", None)
def places(desk: Desk, name: str, language: str, attempt: str) -> list[Answer]:
    found = find_places(sources_with(desk.mirrors)["nominatim"], name, language)
    return [{"name": each.full_name, "area_km2": each.area_km2 if each.has_outline else None} for each in found]


@task("start", None)
def start_from_place(desk: Desk, name: str, choice: int, language: str, attempt: str) -> None:
    init_place(desk.folder, name, choose=choice, mirrors=desk.mirrors, language=language)


@task("start", None)
def start_from_files(desk: Desk, title: str, language: str, attempt: str) -> None:
    init_empty(desk.folder, title, language)


@task("start", None)
def start_from_demo(desk: Desk, language: str, attempt: str) -> None:
    write_demo(desk.folder, language)
