import inspect
import runpy
from pathlib import Path

import bluegreen


def test_every_parameter_is_documented_and_no_other():
    documented = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "generate.py"))["documented"]
    for name in dir(bluegreen):
        thing = getattr(bluegreen, name)
        if thing not in (bluegreen.InputError, bluegreen.Raster):  # neither has parameters of its own
            _, meanings, returns = documented(thing)
            assert list(meanings) == list(inspect.signature(thing).parameters), name
            assert returns or inspect.isclass(thing), name
