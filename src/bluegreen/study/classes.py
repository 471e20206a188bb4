"""Each class's name, colour and role: as the study declares it, else as its name or a known legend says."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from bluegreen.errors import InputError, listing
from bluegreen.geo.known_legends import KnownLegend, Role, legend_named, recognise
from bluegreen.geo.legend import ClassKey, Legend, numbers_among
from bluegreen.geo.roles import (
    GROUPS,
    USUAL_MEMBERS,
    built_stand_ins,
    require_one_role,
    role_of,
    roles_of,
    sealed_shares,
    with_declared,
)
from bluegreen.landcover.index_rules import BARE, BUILT, INDEX_CLASSES
from bluegreen.landcover.palette import coloured
from bluegreen.notes import notify
from bluegreen.study.settings import Classes

Groups = dict[str, list[int]]


@dataclass(frozen=True)
class LandClasses:
    legend: Legend  # every class, with its colour
    groups: Groups  # blue, green, canopy and residential, which are measured
    roles: dict[int, Role]  # of the classes whose role is known
    sealed: dict[int, float]  # the share of those that a legend says are partly sealed
    table: pd.DataFrame  # a row for each class, for the report
    listed: Groups  # every group, as the study lists it

    @property
    def built_stand_ins(self) -> list[str]:
        names = self.labelled_legend.names
        natural = [*self.groups["blue"], *self.groups["green"]]
        return [names[value] for value in built_stand_ins(names, self.roles, natural)]

    @property
    def labelled_legend(self) -> Legend:
        """For figures, where a recognised legend's names stand for bare numbers. Tables keep the numbers."""
        return Legend(dict(zip(self.table["code"], self.table["name"], strict=True)), self.legend.colours)


def declared_keys(classes: Classes) -> list[ClassKey]:
    return [key for group in GROUPS for key in getattr(classes, group)]


def with_index_classes(classes: Classes) -> Classes:
    """For maps made without samples, whose blue and green need not be declared."""
    groups = {group: spelt_out(getattr(classes, group), INDEX_CLASSES) for group in GROUPS}
    if not (classes.blue or classes.green):
        groups |= {"blue": ["water"], "green": ["green"]}
    return classes.model_copy(update=groups)


def with_ready_classes(classes: Classes) -> Classes:
    if classes.blue or classes.green:
        return classes
    groups = {"blue": ["water"], "green": ["trees", "grass"], "canopy": classes.canopy or ["trees"]}
    return classes.model_copy(update=groups)


def names_index_classes(classes: Classes) -> bool:
    """Whether it lists a class that spectral indices give and the ready model does not."""
    keys = {str(key).strip().casefold() for key in declared_keys(classes)}
    return bool(keys & {"green", "built", "other"}) or bool(keys and keys <= {"1", "2"})


def spelt_out(keys: Sequence[ClassKey], names: Mapping[int, str]) -> list[ClassKey]:
    """On maps made without samples, "other" is the land that is neither water nor green."""
    if not INDEX_CLASSES.items() <= names.items() or "other" in map(str.casefold, names.values()):
        return list(keys)
    others = [names[BUILT], names[BARE]]
    return [each for key in keys for each in (others if str(key).strip().casefold() == "other" else [key])]


def resolve_classes(classes: Classes, found: Legend, source: str, language: str, is_draft: bool = False) -> LandClasses:
    """`found` names every class of the maps or samples, if only by its number. A draft overlooks what is amiss."""
    known = _known_legend(classes, found, source)
    names = dict(found.names)
    if known and classes.legend:
        names |= _published_names(known, classes, found, language)
    # A named class may be missing from these maps, as water is from a dry town.
    names = dict(sorted((names | classes.names).items()))
    listed: Groups = {group: [] for group in GROUPS}
    overlooked = (InputError,) if is_draft else ()
    for group, values in listed.items():
        for key in getattr(classes, group):
            with suppress(*overlooked):
                values.append(_value(key, names, known, source))
    with suppress(*overlooked):
        require_one_role(listed, names, "under [classes]")
    groups = dict(listed)
    declared = {value for values in groups.values() for value in values}
    roles = with_declared(roles_of(names, known), groups)
    if not groups["blue"] and not groups["green"]:
        groups |= _default_groups(groups, roles, names, source, is_draft)
    legend = coloured(names, roles, groups["blue"], groups["green"])
    if known and classes.legend:
        published = {value: known.classes[value].colour for value in names if value in known.classes}
        legend = Legend(legend.names, legend.colours | published)

    def row(value: int) -> dict[str, int | str]:
        entry = known.classes.get(value) if known else None
        is_unnamed = names[value] == str(value)
        if value in declared:
            basis = "declared"
        elif known and entry and (classes.legend or role_of(names[value]) is None):
            basis = known.title
        else:
            basis = "its name" if value in roles else ""
        return {
            "code": value,
            "name": entry.names[language] if entry and is_unnamed else names[value],
            "group": next((group for group in ("blue", "green") if value in groups[group]), ""),
            "role": roles.get(value, "unknown"),
            "basis": basis,
        }

    measured = {group: groups[group] for group in ("blue", "green", "canopy", "residential")}
    return LandClasses(legend, measured, roles, sealed_shares(names, known), pd.DataFrame(map(row, names)), listed)


def _known_legend(classes: Classes, found: Legend, source: str) -> KnownLegend | None:
    if classes.legend is None:
        return recognise(Legend(found.names | classes.names, found.colours), numbers_among(classes.blue))
    known = legend_named(classes.legend, found.names)
    if strays := found.names.keys() - known.classes.keys() - classes.names.keys():
        raise InputError(
            f"{source} has the classes {listing(map(str, sorted(strays)))}, which {known.title} does not. "
            "Check 'legend' under [classes], or add them under 'names'."
        )
    for value, name in found.names.items():
        if value in known.classes and role_of(name) not in (None, known.classes[value].role):
            raise InputError(
                f"{source} calls class {value} '{name}', but in {known.title} it is "
                f"'{known.classes[value].names['en']}'. Correct or remove 'legend' under [classes]."
            )
    return known


def _published_names(known: KnownLegend, classes: Classes, found: Legend, language: str) -> dict[int, str]:
    """Those of the classes that are on the maps or that the study speaks of."""
    keys = {str(key).strip().casefold() for key in declared_keys(classes)}
    return {
        value: entry.names[language]
        for value, entry in known.classes.items()
        if value in found.names or keys & {str(value), *map(str.casefold, entry.names.values())}
    }


def _value(key: ClassKey, names: Mapping[int, str], known: KnownLegend | None, source: str) -> int:
    """A legend's class may be called by its name in either language."""
    text = str(key).strip().casefold()
    if known and text not in map(str.casefold, names.values()):
        for value, entry in known.classes.items():
            if value in names and text in map(str.casefold, entry.names.values()):
                return value
    if text.isdecimal() and int(text) not in names and any(name != str(value) for value, name in names.items()):
        numbered = listing(f"{value} ({name})" for value, name in names.items())
        raise InputError(f"{source} has no class '{key}'. It has: {numbered}.")
    return Legend(dict(names)).value(key, source, names)


def _default_groups(
    groups: Groups, roles: Mapping[int, Role], names: Mapping[int, str], source: str, is_draft: bool
) -> Groups:
    """Only where every class is known, since one that is not might be a park."""
    found = {
        group: groups[group] or [value for value in names if roles.get(value) in members]
        for group, members in USUAL_MEMBERS.items()
    }
    if is_draft:
        return found
    if names.keys() - roles.keys() or not (found["blue"] or found["green"]):
        raise InputError(
            "Say which classes are blue and green under [classes], or name the map's 'legend' there. "
            f"{source} has: {listing(names.values())}."
        )
    notify(
        "maps",
        "The study does not say which classes are blue and green. Blue is taken to be {water}, and green {plants}.",
        water=listing(names[value] for value in found["blue"]) or "-",
        plants=listing(names[value] for value in found["green"]) or "-",
    )
    return found
