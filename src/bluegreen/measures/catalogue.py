"""The measures by name."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from bluegreen.errors import require_choice
from bluegreen.measures import declared
from bluegreen.measures.declared.pattern import class_measure
from bluegreen.measures.measure import Measure

INDEX = "lqci"  # the one objective that is no measure, since it is made of them


@cache
def measures() -> dict[str, Measure]:
    modules = (import_module(f"{declared.__name__}.{found.name}") for found in iter_modules(declared.__path__))
    return {measure.name: measure for module in modules for measure in module.MEASURES}


def measure_named(name: str) -> Measure:
    """A declared one, or any metric of any class, as in "forest SHAPE_MN"."""
    owner, _, metric = name.rpartition(" ")
    return measures().get(name) or class_measure(owner, metric)


def objective_named(name: str) -> Measure | None:
    """None stands for the index."""
    by_objective = {measure.objective: measure for measure in measures().values() if measure.objective}
    require_choice("objective", name, [*by_objective, INDEX, *measures()])
    return (measures() | by_objective).get(name)
