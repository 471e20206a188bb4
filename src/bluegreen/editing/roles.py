"""Each class's role, as one choice that stands for the groups under [classes]."""

from collections.abc import Collection, Mapping

from bluegreen.editing.change import Change
from bluegreen.errors import require_choice
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.roles import GROUPS
from bluegreen.study.open_study import DraftClasses

# The first whose groups a class is in is its role.
ROLES = {
    "water": ("blue",),
    "green crops": ("green", "crops"),
    "trees": ("green", "canopy"),
    "plants": ("green",),
    "homes": ("residential",),
    "built": ("built",),
    "roads": ("roads",),
    "crops": ("crops",),
    "bare": ("bare",),
    "other": (),
}
_BY_NAME = ("built", "roads", "crops", "bare")  # which a class's name or legend says without any list


def key_of_class(draft: DraftClasses, value: int) -> ClassKey:
    """What the study file, the samples and the checked points call it."""
    name = draft.found.legend.name(value)
    return value if name == str(value) else name


def role_of_class(draft: DraftClasses, value: int) -> str:
    groups = {group for group, values in _groups(draft).items() if value in values}
    if (known := draft.classes.roles.get(value)) in _BY_NAME:
        groups.add(known)
    return next(role for role, needed in ROLES.items() if groups.issuperset(needed))


def write_roles(
    change: Change, draft: DraftClasses | None, roles: Mapping[ClassKey, str], gone: Collection[ClassKey] = ()
) -> None:
    """The other classes keep theirs, which are written out if they were only assumed. `gone` have lost all samples."""
    for role in roles.values():
        require_choice("role", role, ROLES)
    moved = {str(key).casefold() for key in (*roles, *gone)}
    for group in GROUPS:
        members = [key_of_class(draft, value) for value in _groups(draft)[group]] if draft else []
        keys = [key for key in members if str(key).casefold() not in moved]
        keys += [key for key, role in roles.items() if group in ROLES[role]]
        is_as_listed = draft is not None and draft.problem is None and bool(draft.classes.listed[group])
        if not (is_as_listed and set(keys) == set(members) and change.get("classes", group)):
            change.set(("classes", group), keys or None)


def _groups(draft: DraftClasses) -> dict[str, list[int]]:
    return draft.classes.listed | draft.classes.groups
