import re
import runpy
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from surveys import fly, ground

from bluegreen.study.study_file import read_study

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
pytestmark = pytest.mark.usefixtures("without_figures")


def follow(page, command):
    """Do as a page says. A `toml` example without a file is only checked, and a `console` one is not run."""
    for kind, file, text in re.findall(
        r"```(\w+)(?: file=(\S+))?\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL
    ):
        if kind == "toml":
            Path(file or "example.toml").write_text(text, "utf-8")
            read_study(file or "example.toml")
        elif kind == "sh":
            for line in text.splitlines():
                command(*shlex.split(line)[1:])
        elif kind == "python":
            exec(text, {})


def test_the_study_in_a_text_editor(demo, tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("city/images").mkdir(parents=True)
    for name in ("images/2023.tif", "images/2024.tif", "districts.gpkg", "yearbook.csv"):
        shutil.copyfile(demo.folder / "inputs" / Path(name).name, f"city/{name}")
    follow("text-editor.md", command)
    green = re.search(r"Green covers ([\d.]+)%", Path("city/results/report.html").read_text("utf-8"))
    assert float(green[1]) == pytest.approx(30, abs=4)  # the rows that it names are what it says they are


def test_the_recipes(demo, data, tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = {
        ".": demo.folder / "inputs",
        "images": demo.folder / "inputs",
        "maps": demo.folder / "maps",
        "chessboards": data / "drone" / "calibration",
    }
    for name, source in (folders | {"downloads": data / "imagery" / "product_metadata" / "landsat"}).items():
        shutil.copytree(source, name, dirs_exist_ok=True, copy_function=shutil.copyfile)
    fly(Path("photos"), ground(420, 900))
    follow("recipes.md", command)
    assert Path("plans/scene.glb").exists() and Path("cities/report.html").exists()


def test_the_generated_pages_are_current():
    for path, text in runpy.run_path(str(DOCS / "generate.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "Run `make docs`."


def test_links_and_function_names_lead_somewhere():
    for page in (ROOT / "README.md", *DOCS.glob("*.md")):
        for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            path = page.parent / (target or page.name)
            assert path.exists() and (
                not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text("utf-8").lower()
            ), (page, target)
    text = (DOCS / "methods.md").read_text("utf-8") + (DOCS / "contributing.md").read_text("utf-8")
    for module, name in re.findall(r"`(\w+(?:\.\w+)+)\.(\w+)`", text):
        assert hasattr(import_module(f"bluegreen.{module}"), name)
    for name in re.findall(r"`Graph\.(\w+)`", text):
        assert hasattr(import_module("bluegreen.study.graph").Graph, name)
    for path in re.findall(r"`(\w+/[\w/]+\.py)`", text):
        assert (ROOT / "src" / "bluegreen" / path).exists()
