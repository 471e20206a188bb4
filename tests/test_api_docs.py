import inspect
import runpy
from operator import attrgetter
from pathlib import Path

import bluegreen


def test_every_parameter_is_documented_and_no_other():
    generator = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "generate.py"))
    methods = [f"{owner}.{name}" for owner, names in generator["WITH_METHODS"].items() for name in names]
    not_made_by_users = (bluegreen.InputError, bluegreen.Cancelled, bluegreen.Raster, bluegreen.StudyResult)
    for name in (*dir(bluegreen), *methods):
        thing = attrgetter(name)(bluegreen)
        if thing not in not_made_by_users:
            _, meanings, returns = generator["documented"](thing)
            assert list(meanings) == [each for each in inspect.signature(thing).parameters if each != "self"], name
            assert returns or inspect.isclass(thing), name
