"""Names for the numbered classes of a finished map."""

from bluegreen.editing.change import Change
from bluegreen.editing.checks import rename_answers
from bluegreen.editing.keys import as_list
from bluegreen.editing.roles import key_of_class
from bluegreen.errors import InputError, require_choice
from bluegreen.geo.grid import Grid
from bluegreen.geo.roles import GROUPS
from bluegreen.study.open_study import DraftClasses


def name_class(change: Change, grid: Grid, draft: DraftClasses, value: int, name: str) -> None:
    """What called it by an earlier name goes on calling it."""
    legend = draft.classes.legend
    require_choice("class", value, legend.colours)
    if name.casefold() in (legend.name(other).casefold() for other in legend.colours if other != value):
        raise InputError("Another class has that name. Give each its own.")
    old = str(change.get("classes", "names", str(value)) or key_of_class(draft, value)).casefold()
    change.set(("classes", "names", str(value)), name)
    for keys in (*(("classes", group) for group in GROUPS), ("design", "eligible")):
        listed = as_list(change.get(*keys))
        if old in (str(key).casefold() for key in listed):
            change.set(keys, [value if str(key).casefold() == old else key for key in listed])
    if not old.isdecimal():
        rename_answers(change, grid, old, name)
