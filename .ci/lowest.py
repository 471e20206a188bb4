"""Print every dependency, the extras' too, pinned to the lowest version that the project declares."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
extras = (requirement for extra in project["optional-dependencies"].values() for requirement in extra)
for requirement in (*project["dependencies"], *extras):
    if ">=" in requirement:
        print(requirement.replace(">=", "==", 1))
