"""Reading pairwise judgements: square matrices, any number to a sheet, or a survey with a row for each expert."""

import datetime
import os
import re
import unicodedata
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_rowcol_to_cell

from bluegreen.errors import InputError, listing
from bluegreen.names.text import key_of, text_of
from bluegreen.notes import notify
from bluegreen.quality.matrix_blocks import Block, find_blocks
from bluegreen.tables.cells import Sheet, read_sheets
from bluegreen.tables.reading import TableLike, describe
from bluegreen.tables.values import is_missing, readings

MAX_ITEMS = 300
_ROUNDING = 0.12  # people write 1/7 as 0.14 and 1/9 as 0.1
_DATE = re.compile(r"\d+[-/. ][a-z]{3}.*|[a-z]{3}[-/. ]\d+|\d+月\d+日|\d+([-/.])\d+\1\d+.*|[34]\d{4}", re.IGNORECASE)


@dataclass(frozen=True)
class Judgements:
    """How much each row outweighs each column. NaN was not judged. `titles` may say what the items are judged for."""

    source: str
    titles: tuple[str, ...]
    items: tuple[str, ...]
    ratios: np.ndarray

    @property
    def is_blank(self) -> bool:
        return bool(np.isfinite(self.ratios).sum() <= len(self.items))

    def in_order(self, items: tuple[str, ...]) -> np.ndarray:
        order = [[*map(key_of, self.items)].index(key_of(item)) for item in items]
        return self.ratios[np.ix_(order, order)]


def as_tables(sources: object) -> list[TableLike]:
    """One source or several. An array, or a list of rows, is a matrix, and a stack of them is a panel of experts."""
    if isinstance(sources, str | os.PathLike | pd.DataFrame):
        return [sources]
    if isinstance(sources, np.ndarray):
        return as_tables(sources.tolist())
    if not isinstance(sources, list | tuple) or not sources:
        raise InputError("There are no judgements. Give files, tables or square arrays.")
    if all(isinstance(row, list | tuple | np.ndarray) and np.array(row, object).ndim == 1 for row in sources):
        if {len(row) for row in sources} != {len(sources)}:
            raise InputError(f"A pairwise matrix is square, so each of its {len(sources)} rows needs as many values.")
        items = [f"item {number + 1}" for number in range(len(sources))]
        return [pd.DataFrame([list(row) for row in sources], items, items)]
    return [table for source in sources for table in as_tables(source)]


def read_judgements(source: TableLike, sheet: str | None = None) -> list[Judgements]:
    sheets = {"": Sheet.of_frame(source)} if isinstance(source, pd.DataFrame) else read_sheets(source, sheet)
    found = []
    for name, each in sheets.items():
        cells = each.body().to_numpy(object)
        titles = (name, "" if isinstance(source, pd.DataFrame) else Path(source).stem)
        found += _matrices(cells, each.name, titles) or _survey(cells, each.name, titles)
    if not found:
        raise InputError(
            f"{describe(source)} holds no pairwise matrix. Write the same names across the top and down the side, "
            "and in each cell how much the row outweighs the column."
        )
    return found


def _matrices(cells: np.ndarray, source: str, titles: tuple[str, ...]) -> list[Judgements]:
    """A sheet's workings, such as the normalised matrix, have the same names but are no judgements."""
    blocks = find_blocks(cells)
    found: list[Judgements] = []
    for block in [block for block in blocks if block.is_judged] or blocks:
        if len(block.rows) > MAX_ITEMS:
            raise InputError(
                f"{source} compares {len(block.rows)} items, and the limit is {MAX_ITEMS}. Group them in a hierarchy."
            )
        if block.unmatched:
            raise InputError(
                f"{source}: {listing(block.unmatched)} must be named both across and down, with one spelling."
            )
        if _is_their_mean(block, [matrix.ratios for matrix in found if matrix.items == block.names]):
            continue
        if block.renamed:
            notify(
                "inputs",
                "{source}: the columns {names} are matched to their rows by position.",
                source=source,
                names=listing(block.renamed),
            )
        ratios = _ratios(cells, block.rows, block.columns, source)
        where = f"{source} at {xl_rowcol_to_cell(min(block.rows), min(block.columns))}" if len(blocks) > 1 else source
        matrix = Judgements(where, (*block.titles, *titles), block.names, ratios)
        if not any(_restates_weights(matrix, earlier) for earlier in found):
            found.append(matrix)
    return found


def _is_their_mean(block: Block, experts: list[np.ndarray]) -> bool:
    """Whether it is the workbook's own pooling of the experts before it."""
    if len(experts) < 2 or np.allclose(experts[0], experts[1:]):
        return False
    means = np.mean(experts, axis=0), np.exp(np.log(experts).mean(axis=0))
    return any(np.allclose(block.values, mean, rtol=0.02) for mean in means)


def _restates_weights(matrix: Judgements, earlier: Judgements) -> bool:
    """Whether it only sets the earlier matrix against its weights, as a check of consistency does."""
    if matrix.items != earlier.items or not np.isfinite([matrix.ratios, earlier.ratios]).all():
        return False
    weights = np.exp(np.log(earlier.ratios).mean(axis=1))
    is_judged = np.allclose(np.maximum(matrix.ratios, matrix.ratios.T) % 1, 0, atol=1e-6)
    implied = weights[:, None] / weights
    return not is_judged and any(
        np.allclose(matrix.ratios, check, rtol=0.05) for check in (implied, earlier.ratios / implied)
    )


def _ratios(cells: np.ndarray, lines: list[int], columns: list[int], source: str) -> np.ndarray:
    where = [[f"{source}, cell {xl_rowcol_to_cell(line, column)}" for column in columns] for line in lines]
    given = np.array(
        [[_ratio(cells[line, column], where[i][j]) for j, column in enumerate(columns)] for i, line in enumerate(lines)]
    )
    ratios = np.eye(len(lines))
    if (is_not_one := np.abs(np.diag(given) - 1) > 1e-9).any():
        item = is_not_one.argmax()
        raise InputError(f"{where[item][item]} compares an item with itself, so it must be 1. Correct it.")
    for i, j in combinations(range(len(lines)), 2):
        if abs(given[i, j] * given[j, i] - 1) > _ROUNDING:
            raise InputError(
                f"{where[i][j]} is {given[i, j]:.3g}, so {where[j][i].rpartition(' ')[2]} should be "
                f"{1 / given[i, j]:.3g}, not {given[j, i]:.3g}. Correct one, or leave one empty."
            )
        # Of a pair, the whole number is the one that was not rounded.
        ratios[i, j] = given[i, j] if given[i, j] >= 1 or np.isnan(given[j, i]) else 1 / given[j, i]
        ratios[j, i] = 1 / ratios[i, j]
    return ratios


def _ratio(cell: object, where: str) -> float:
    text = unicodedata.normalize("NFKC", text_of(cell)).replace("⁄", "/").removeprefix("=")
    if is_missing(text):
        return np.nan
    if isinstance(cell, datetime.date | datetime.time) or _DATE.fullmatch(text):
        raise InputError(
            f"{where} holds a date ({text}): the spreadsheet took a fraction for one. Type it as =1/3 or '1/3."
        )
    # No judgement reaches a thousand, so a lone comma or point is always the decimal mark.
    parts = [readings(part.strip().replace(",", ".")).get(".", 0) for part in re.split("[/:]", text)]
    if len(parts) > 2 or min(parts) <= 0:
        raise InputError(f"{where} holds '{text}'. Give a number above 0, such as 3 or 1/3.")
    return parts[0] / parts[1] if len(parts) == 2 else parts[0]


def _survey(cells: np.ndarray, source: str, titles: tuple[str, ...]) -> list[Judgements]:
    """Under a heading a_b, -4 says that a is four times b, and 4 that b is four times a."""
    for row in range(min(len(cells), 20)):
        pairs = {
            column: text_of(cell).split("_") for column, cell in enumerate(cells[row]) if text_of(cell).count("_") == 1
        }
        items = tuple(dict.fromkeys(item for pair in pairs.values() for item in pair))
        if 3 <= len(items) <= MAX_ITEMS and len(pairs) == len(items) * (len(items) - 1) // 2:
            break
    else:
        return []
    experts = []
    for number in range(row + 1, len(cells)):
        ratios = np.where(np.eye(len(items)), 1, np.nan)
        for column, pair in pairs.items():
            text = text_of(cells[number, column])
            a, b = map(items.index, pair)
            size = _ratio(text.removeprefix("-"), f"{source}, cell {xl_rowcol_to_cell(number, column)}")
            ratios[a, b], ratios[b, a] = (size, 1 / size) if text.startswith("-") else (1 / size, size)
        if np.isfinite(ratios).sum() > len(items):
            experts.append(Judgements(f"{source}, row {number + 1}", titles, items, ratios))
    return experts
