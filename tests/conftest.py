import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import bluegreen
from bluegreen.cli import execute

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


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
    monkeypatch.setattr("bluegreen.report.writing.available_figures", lambda _: [])
    monkeypatch.setattr("bluegreen.report.blocks.available_figures", lambda _: [])
