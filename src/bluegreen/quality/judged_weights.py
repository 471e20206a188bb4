"""Pairwise judgements laid over a system of indicators, which may have gained or lost some since they were made."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from bluegreen.errors import InputError, listing
from bluegreen.names.text import key_of
from bluegreen.notes import notify
from bluegreen.quality.ahp import ACCEPTABLE, Priorities, complete, prioritise
from bluegreen.quality.indicators import GroupPath, System
from bluegreen.quality.judgements import Judgements
from bluegreen.quality.weights import given

_MISSPELT = 0.8  # the likeness of a dropped and an added name from which they are taken for one


def judged(
    system: System, matrices: Sequence[Judgements], accept_inconsistent: bool, pool: str = "judgements"
) -> tuple[dict[GroupPath, float], list[Priorities]]:
    """A matrix belongs to the group of which it compares most members. A group without one keeps its given weights."""
    local = given(system)
    children = system.children()
    panels = _panels(children, matrices)
    comparisons = []
    for group, panel in panels.items():
        members = {key_of(member[-1]): member for member in children[group]}
        result = prioritise(_of_members(panel, members), pool=pool)
        _require_consistent(result, accept_inconsistent)
        comparisons.append(result)
        found = {members[key_of(item)]: weight for item, weight in result.weights.items()}
        if added := [member for member in members.values() if member not in found]:
            # An average judged member sets the scale for the listed weight of the others.
            scale = 1 / (sum(local.get(member, 1.0) for member in found) or len(found))
            found |= {member: scale * local.get(member, 1.0) for member in added}
            notify(
                "index",
                "{source} does not judge {names}, so the listed weight applies, beside an average judged one.",
                source=result.source,
                names=listing(member[-1] for member in added),
            )
        local |= found
    unjudged = [group for group, members in children.items() if len(members) > 1 and group not in panels]
    if unjudged:
        names = listing(group[-1] if group else "LQCI" for group in unjudged)
        notify("index", "There are no judgements within {names}, so the listed weights apply there.", names=names)
    return local, comparisons


def group_of(matrix: Judgements, children: dict[GroupPath, list[GroupPath]]) -> GroupPath:
    items = set(map(key_of, matrix.items))
    return max(
        children, key=lambda group: (sum(key_of(each[-1]) in items for each in children[group]), -len(children[group]))
    )


def _panels(
    children: dict[GroupPath, list[GroupPath]], matrices: Sequence[Judgements]
) -> dict[GroupPath, list[Judgements]]:
    names = {group: {key_of(member[-1]): member[-1] for member in members} for group, members in children.items()}
    panels: dict[GroupPath, list[Judgements]] = {group: [] for group in children}
    homeless = []
    # A matrix that is still blank, as in a new study, says nothing.
    for matrix in (each for each in matrices if not each.is_blank):
        items = set(map(key_of, matrix.items))
        group = group_of(matrix, children)
        error = InputError(
            f"{matrix.source} compares {listing(matrix.items)}, which are not one group's members. The "
            f"nearest group has: {listing(names[group].values())}."
        )
        dropped = items - names[group].keys()
        is_misspelt = any(get_close_matches(item, names[group].keys() - items, 1, _MISSPELT) for item in dropped)
        if is_misspelt:
            raise InputError(
                f"{error} If one is a slip, correct it. If it is a new indicator, rename it in the matrix."
            )
        if any(dropped & own.keys() for own in names.values()):
            raise error
        if len(items - dropped) > 1:
            panels[group].append(matrix)
        else:
            homeless.append((matrix, error))
    for matrix, error in homeless:
        if not any(panels.values()):
            raise error
        notify("index", "{source} compares what the index no longer has, and is set aside.", source=matrix.source)
    return {group: panel for group, panel in panels.items() if panel}


def _of_members(panel: list[Judgements], members: dict[str, GroupPath]) -> list[Judgements]:
    """Each matrix on those of the group's members that any of them judges."""
    spelling = {key_of(item): item for matrix in panel[::-1] for item in matrix.items}
    items = tuple(
        dict.fromkeys(spelling[key_of(item)] for each in panel for item in each.items if key_of(item) in members)
    )
    if dropped := [item for key, item in spelling.items() if key not in members]:
        notify("index", "The judgements of {names} are set aside, as the index lacks that.", names=listing(dropped))
    fitted = []
    for matrix in panel:
        keys = list(map(key_of, matrix.items))
        # Two items may have been compared only through one that is dropped.
        ratios = matrix.ratios if set(keys) <= members.keys() else complete(matrix.ratios, matrix.items, matrix.source)
        order = [keys.index(key_of(item)) if key_of(item) in keys else -1 for item in items]
        own = np.pad(ratios, (0, 1), constant_values=np.nan)[np.ix_(order, order)]
        np.fill_diagonal(own, 1)
        fitted.append(replace(matrix, items=items, ratios=own))
    return fitted


def _require_consistent(result: Priorities, is_accepted: bool) -> None:
    if result.consistency_ratio <= ACCEPTABLE:
        return
    if not is_accepted:
        raise InputError(
            f"{result.source}: the judgements contradict each other (consistency ratio "
            f"{result.consistency_ratio:.3f}, above {ACCEPTABLE}). {result.advice} Or accept them with "
            "accept_inconsistent = true under [index], or --accept-inconsistent."
        )
    notify(
        "index",
        "{source}: inconsistent judgements (ratio {ratio:.3f}) were accepted.",
        source=result.source,
        ratio=result.consistency_ratio,
    )
