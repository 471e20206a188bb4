"""Where on a sheet the square blocks lie that are named both across and down."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from bluegreen.names.text import key_of, name_of, text_of
from bluegreen.tables.values import is_missing, readings

_SPACERS = 3  # columns or rows that may lie between the names and the matrix
_WORKINGS = re.compile(
    r".*(weight|priorit|vector|mean|product|root|rank|sum|total|eigen|lambda|normali|notes?|comment|remark).*|a?wi?|c[ir]"
    r"|.*(权重|向量|平均|乘积|方根|排[名序]|合计|求和|总和|归一|备注).*"
)


@dataclass(frozen=True)
class Block:
    names: tuple[str, ...]
    rows: list[int]
    columns: list[int]  # of the same items, in the same order
    values: np.ndarray
    titles: tuple[str, ...]  # its corner, and what stands above it
    is_judged: bool  # its diagonal is mostly ones, which that of a normalised or squared matrix is not
    renamed: list[str]  # headings that differ from the names of their rows
    unmatched: list[str]  # what looks like one more item, but is named only once


def find_blocks(cells: np.ndarray) -> list[Block]:
    """In reading order. They may lie side by side, and among any workings."""
    sheet = _Sheet(cells)
    blocks: list[Block] = []
    taken = np.zeros(cells.shape, bool)
    for row, column in np.argwhere(sheet.may_head):
        block = None if taken[row, column] else sheet.block_at(row, column)
        if block is not None and not taken[np.ix_(block.rows, block.columns)].any():
            taken[np.ix_([row, *block.rows], block.columns)] = True
            blocks.append(block)
    return blocks


class _Sheet:
    def __init__(self, cells: np.ndarray) -> None:
        self._cells = cells
        distinct = set(cells.ravel().tolist())
        keys = {cell: "" if is_missing(cell) else key_of(cell) for cell in distinct}
        values = {cell: _value(cell) for cell in distinct}
        self._keys = np.array([[keys.get(cell, "") for cell in line] for line in cells.tolist()], object)
        self._values = np.array([[values.get(cell, np.nan) for cell in line] for line in cells.tolist()])
        self._is_name = (self._keys != "") & np.isnan(self._values)

    @property
    def may_head(self) -> np.ndarray:
        """Cells that could be the first of two or more headings. Numbered items begin 1, 2."""
        may = np.zeros(self._keys.shape, bool)
        may[:, :-1] = self._is_name[:, :-1] & self._is_name[:, 1:]
        may[:, :-1] |= (self._keys[:, :-1] == "1") & (self._keys[:, 1:] == "2")
        return may

    def block_at(self, row: int, first: int) -> Block | None:
        across = list(takewhile(lambda column: self._keys[row, column], range(first, self._keys.shape[1])))
        # Names are to the left, or to the right in a script that runs that way.
        for side in [*range(first - 1, max(first - 1 - _SPACERS, -1), -1), across[-1], across[-1] + 1]:
            columns = [column for column in across if column != side]
            if side < self._keys.shape[1] and (block := self._block(row, columns, side)):
                return block
        return None

    def _block(self, top: int, across: list[int], side: int) -> Block | None:
        down = self._named_rows(top, side, len(across) + 1)
        heads = list(self._keys[top, across])
        names = list(self._keys[down, side])
        if not self._is_name[top, across[0]] and not (self._is_name[top, side] or not self._keys[top, side]):
            return None  # a row of judgements that happens to begin 1, 2
        by_name = max((n for n in range(2, min(len(heads), len(names)) + 1) if _same(heads[:n], names[:n])), default=0)
        by_place = self._diagonal_length(down, across) if self._is_name[top, across[0]] else 0
        if by_place > by_name and self._is_matrix_by_place(top, down[:by_place], across[:by_place], side):
            count = by_place
            columns = across[:by_place]
        elif by_name:
            count = by_name
            columns = [across[heads.index(name)] for name in names[:by_name]]
        else:
            return self._misspelt(top, across, down, side)
        rows = down[:count]
        diagonal = self._values[rows, columns]
        return Block(
            names=tuple(name_of(self._cells[row, side]) for row in rows),
            rows=rows,
            columns=columns,
            values=self._values[np.ix_(rows, columns)],
            titles=self._titles(top, side, columns),
            is_judged=bool(((np.abs(diagonal - 1) < 1e-9) | np.isnan(diagonal)).mean() >= 0.5),
            renamed=[
                name_of(self._cells[top, c])
                for c, name in zip(columns, names, strict=False)
                if self._keys[top, c] != name
            ],
            unmatched=self._one_more(top, across[count:][:1], down[count:][:1], side, rows, columns),
        )

    def _named_rows(self, top: int, side: int, most: int) -> list[int]:
        """Empty rows and a repeated header are passed over."""
        rows: list[int] = []
        for row in range(top + 1, len(self._keys)):
            if self._keys[row, side] and not (self._keys[row] == self._keys[top]).all():
                rows.append(row)
            if len(rows) == most or row - (rows[-1] if rows else top) > _SPACERS:
                break
        return rows

    def _diagonal_length(self, down: list[int], across: list[int]) -> int:
        """As far as the diagonal holds ones, and each new item's judgements are reciprocal."""
        size = min(len(down), len(across))
        values = self._values[np.ix_(down[:size], across[:size])]
        fits = ~(np.abs(values * values.T - 1) > 0.12)
        return len(list(takewhile(lambda n: values[n, n] == 1 and fits[n, :n].all(), range(size))))

    def _is_matrix_by_place(self, top: int, rows: list[int], columns: list[int], side: int) -> bool:
        """Headings such as C1 and C2 may abbreviate the names, as long as none is the name of another row."""
        heads = self._keys[top, columns]
        names = self._keys[rows, side]
        is_crossed = any(head in names and head != name for head, name in zip(heads, names, strict=True))
        is_named = self._is_name[top, columns].all() and self._is_name[rows, side].all()
        return is_named and not is_crossed and len(rows) > (1 if any(map(str.__contains__, names, heads)) else 2)

    def _misspelt(self, top: int, across: list[int], down: list[int], side: int) -> Block | None:
        """Most names agree, but neither their spelling nor the diagonal settles the rest."""
        heads = {self._keys[top, column]: column for column in across}
        rows = [row for row in down if self._keys[row, side] in heads and self._is_name[row, side]]
        if len(rows) < max(2, len(across) / 2) or self._keys[top, across[0]] not in self._keys[down, side]:
            return None
        columns = [heads[self._keys[row, side]] for row in rows]
        odd = [self._cells[top, column] for column in across if column not in columns]
        return Block((), rows, columns, np.empty(0), (), False, [], list(map(name_of, odd)))

    def _one_more(
        self, top: int, column: list[int], row: list[int], side: int, rows: list[int], columns: list[int]
    ) -> list[str]:
        """A misspelt or missing name must not quietly shrink the matrix. Workings hold other numbers, or say so."""
        column = [each for each in column if self._keys[top, each] not in self._keys[top, columns]]
        matrix = self._values[np.ix_(rows, columns)]
        lines = [(self._cells[top, each], self._values[rows, each], matrix) for each in column]
        lines += [
            (self._cells[each, side], self._values[each, columns], matrix.T) for each in row if each == rows[-1] + 1
        ]
        return [
            name_of(name)
            for name, values, across in lines
            if _are_judgements(values) and not (_WORKINGS.fullmatch(key_of(name)) or _is_worked_out(values, across))
        ]

    def _titles(self, top: int, side: int, columns: list[int]) -> tuple[str, ...]:
        span = slice(min(side, *columns), max(side, *columns) + 1)
        above = [self._cells[row, span][self._is_name[row, span]] for row in range(top - 1, max(top - 3, -1), -1)]
        lone = [cells[0] for cells in above if len(cells) == 1 and len(above[0]) <= 1][:1]
        corner = [cell for cell in self._cells[top, max(side - 1, 0) : side + 1] if text_of(cell)][-1:]
        return tuple(map(name_of, [*corner, *lone]))


def _same(heads: list[str], names: list[str]) -> bool:
    return set(heads) == set(names) and len(set(names)) == len(names)


def _value(cell: object) -> float:
    """A number or a fraction, read leniently. Each judgement is checked once its matrix is known."""
    text = unicodedata.normalize("NFKC", text_of(cell)).removeprefix("=").replace(",", ".")
    top, *bottom = (readings(part.strip()).get(".", np.nan) for part in re.split("[/:⁄]", text, maxsplit=1))
    return top / (bottom[0] or np.nan) if bottom else top


def _is_worked_out(values: np.ndarray, matrix: np.ndarray) -> bool:
    """Whether they are the sums, products, means, roots or ranks of the matrix's rows."""
    roots = np.abs(matrix.prod(axis=1)) ** (1 / len(matrix))
    ranks = 1 + (roots[:, None] < roots - 1e-9).sum(axis=1)
    workings = (matrix.sum(axis=1), matrix.prod(axis=1), matrix.mean(axis=1), roots, roots / roots.sum(), ranks)
    return any(np.allclose(values, each, rtol=0.02) for each in workings)


def _are_judgements(values: np.ndarray) -> bool:
    """Whether all lie on Saaty's scale, from 1/9 to 9."""
    known = values[np.isfinite(values)]
    if len(known) <= len(values) / 2 or known.min() <= 0:
        return False
    strengths = np.maximum(known, 1 / known)
    return bool((np.abs(strengths - strengths.round()) < 0.03 * strengths).all() and strengths.max() < 9.5)
