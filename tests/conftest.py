import os
import shutil
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

import bluegreen
from bluegreen.cli import execute

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Features that an earlier run kept would hide a change to the code."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BLUEGREEN_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real data with known answers, which is not part of the project."""
    folder = Path(os.environ.get("BLUEGREEN_REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        reason = f"No reference data at {folder}. Set BLUEGREEN_REFERENCE_DATA."
        pytest.fail(reason) if os.environ.get("CI") == "true" else pytest.skip(reason)
    return folder


@pytest.fixture
def command(capsys):
    """Run the command line in this process, and insist on an exit code."""

    def run(*arguments, code=0):
        capsys.readouterr()
        exit_code = execute([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert exit_code == code, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return bluegreen.run_demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture
def without_figures(monkeypatch):
    """Drawing takes most of a small study's time."""
    monkeypatch.setattr("bluegreen.report.writing._write_figures", lambda *_: (defaultdict(str), False))
    monkeypatch.setattr("bluegreen.report.writing.write_document", lambda *_: None)


@pytest.fixture(scope="module")
def browser():
    if (program := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        reason = "Chromium is not on the PATH."
        pytest.fail(reason) if os.environ.get("CI") == "true" else pytest.skip(reason)
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--enable-unsafe-swiftshader",
    ]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def open_page(browser):
    """Open a file, and insist that it raises no error and asks for nothing else."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: problems.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on(
        "request",
        lambda request: (
            None
            if request.is_navigation_request() or request.url.startswith(("data:", "blob:"))
            else problems.append(request.url)
        ),
    )
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert problems == []
