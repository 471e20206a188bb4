"""The measures by name."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from bluegreen.errors import InputError, listing, require_choice
from bluegreen.measures import declared
from bluegreen.measures.declared.pattern import class_measure
from bluegreen.measures.measure import Measure, Needs, Words

FOR = " for "  # between a measure and a subgroup
INDEX = "lqci"  # the one objective that is no measure, since it is made of them


@cache
def measures() -> dict[str, Measure]:
    modules = (import_module(f"{declared.__name__}.{found.name}") for found in iter_modules(declared.__path__))
    return {measure.name: measure for module in modules for measure in module.MEASURES}


def measure_named(name: str) -> Measure:
    """A declared one, one for a subgroup, or any metric of any class, as in "forest SHAPE_MN"."""
    first, _, subgroup = name.partition(FOR)
    if subgroup and first in measures():
        return _for_subgroup(measures()[first], subgroup)
    owner, _, metric = name.rpartition(" ")
    return measures().get(name) or class_measure(owner, metric)


def objective_named(name: str) -> Measure | None:
    """None stands for the index."""
    by_objective = {measure.objective: measure for measure in measures().values() if measure.objective}
    first, _, subgroup = name.partition(FOR)
    require_choice("objective", first, [*by_objective, INDEX, *measures()])
    measure = (measures() | by_objective).get(first)
    if not subgroup:
        return measure
    if measure is None or not measure.has_subgroups:
        names = [objective for objective, each in by_objective.items() if each.has_subgroups]
        raise InputError(f"The objective '{first}' cannot be aimed at a group of people. These can: {listing(names)}.")
    return _for_subgroup(measure, subgroup.strip())


@cache
def _for_subgroup(measure: Measure, subgroup: str) -> Measure:
    def named(words: Words) -> Words:
        return Words(f"{words.en}: {subgroup}", f"{words.zh}：{subgroup}")

    return replace(
        measure,
        name=f"{measure.name}{FOR}{subgroup}",
        label=named(measure.label),
        value=lambda city, place: measure.value(city.of_subgroup(subgroup), place),
        needs=(Needs.RESIDENTS, *measure.needs),
        gain_label=measure.gain_label and named(measure.gain_label),
        gain_column=measure.gain_column and f"{measure.gain_column}{FOR}{subgroup}",
        subgroup=subgroup,
    )
