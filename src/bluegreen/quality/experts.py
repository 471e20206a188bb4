"""Whose judgements are whose. A file is one expert's, unless it judges some group more than once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from bluegreen.errors import InputError
from bluegreen.names.text import key_of
from bluegreen.notes import collect_notes
from bluegreen.quality.ahp import Priorities, prioritise
from bluegreen.quality.indicators import GroupPath, System
from bluegreen.quality.judged_weights import group_of
from bluegreen.quality.judgements import Judgements, read_judgements


@dataclass(frozen=True)
class Expert:
    name: str
    file: Path | None = None
    matrices: dict[GroupPath, Judgements] = field(default_factory=dict)

    def ratios(self, group: GroupPath, items: Sequence[str]) -> np.ndarray:
        """Between these items, with NaN for what is not judged."""
        found = np.where(np.eye(len(items)), 1, np.nan)
        if (matrix := self.matrices.get(group)) is not None:
            keys = list(map(key_of, matrix.items))
            known = [position for position, item in enumerate(items) if key_of(item) in keys]
            found[np.ix_(known, known)] = matrix.in_order(tuple(items[position] for position in known))
        return found

    def judges(self, system: System) -> bool:
        """Whether any two things that were compared are still in it."""
        present = (self.ratios(group, [each[-1] for each in members]) for group, members in system.children().items())
        return any(np.isfinite(ratios).sum() > len(ratios) for ratios in present)

    def priorities(self, group: GroupPath, items: Sequence[str]) -> Priorities | None:
        """Among the items that are judged. None until the judgements link them all."""
        matrix = _judged_part(Judgements(self.name, (), tuple(items), self.ratios(group, items)))
        try:
            with collect_notes():
                return prioritise([matrix]) if matrix.items else None
        except InputError:
            return None

    def with_judgement(self, group: GroupPath, one: str, other: str, ratio: float | None) -> "Expert":
        """`ratio` is how much the one outweighs the other. None takes the judgement back."""
        judged = self.matrices[group].items if group in self.matrices else ()
        items = (*judged, *(item for item in (one, other) if key_of(item) not in map(key_of, judged)))
        ratios = self.ratios(group, items)
        row, column = ([*map(key_of, items)].index(key_of(item)) for item in (one, other))
        ratios[row, column] = ratio or np.nan
        ratios[column, row] = 1 / ratios[row, column]
        matrices = self.matrices | {group: _judged_part(Judgements(self.name, (), items, ratios))}
        return replace(self, matrices={group: matrix for group, matrix in matrices.items() if matrix.items})


def read_experts(files: Sequence[Path], system: System) -> list[Expert]:
    children = system.children()
    experts: list[Expert] = []
    for file in files:
        own: list[dict[GroupPath, Judgements]] = []
        for matrix in (each for each in read_judgements(file) if not each.is_blank):
            group = group_of(matrix, children)
            if not any(key_of(member[-1]) in map(key_of, matrix.items) for member in children[group]):
                group = ("", *matrix.items)  # of indicators that were dropped, and may come back
            if all(group in matrices for matrices in own):
                own.append({})
            next(matrices for matrices in own if group not in matrices)[group] = matrix
        for matrices in own:
            taken = [expert.name for expert in experts]
            names = (file.stem, *(f"{file.stem} {number + 2}" for number in range(len(taken))))
            experts.append(Expert(next(name for name in names if name not in taken), file, matrices))
    return experts


def _judged_part(matrix: Judgements) -> Judgements:
    is_judged = np.isfinite(matrix.ratios).sum(axis=0) > 1
    items = tuple(item for item, is_kept in zip(matrix.items, is_judged, strict=True) if is_kept)
    return replace(matrix, items=items, ratios=matrix.ratios[np.ix_(is_judged, is_judged)])
