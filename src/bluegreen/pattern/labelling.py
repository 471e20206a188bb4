"""The compiled single pass over one strip: runs of like cells, joined into pieces of patches.

The inner loops advance counters by comparisons instead of branching, because a real map's runs are too short
for a processor to predict where they end.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy import uint32, uint64

from bluegreen.compiled import inlined, kernel
from bluegreen.disjoint_sets import unite
from bluegreen.geo.classmap import OUTSIDE

# Columns of a table of pieces. Area and perimeter are in ticks.
CODE, CELLS, SIDES, AREA, PERIMETER = range(5)
_ONE = uint64(1)  # unsigned indexes spare Numba its check for negative ones


def _count_trailing_zeros(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, _, values: builder.cttz(
        values[0], context.get_constant(types.boolean, True)
    )


_lowest_bit: Any = intrinsic(_count_trailing_zeros)


@inlined
def _list_bits(words: np.ndarray, others: np.ndarray, columns: np.ndarray, count: uint64) -> uint64:
    """Append the columns whose bit is set in either row."""
    for index in range(len(words)):
        word = words[index] | others[index]
        while word:
            columns[count] = uint64(64 * index) + _lowest_bit(word)
            word &= word - _ONE
            count += _ONE
    return count


def label_strip(
    codes: np.ndarray, diagonal: bool, side: np.ndarray, height: np.ndarray, area: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Pieces in reading order; sides and their length between each two codes; and each run's start, row and piece.

    Piece 0 gathers everything outside the map.
    """
    rows, width = codes.shape
    begins = np.zeros((rows, -(-width // 64) * 64), bool)
    begins[:, 0] = True
    np.not_equal(codes[:, 1:], codes[:, :-1], out=begins[:, 1:width])
    bits = np.packbits(begins, axis=1, bitorder="little").view(np.uint64)
    first_run = np.concatenate([[0], np.bitwise_count(bits).sum(axis=1, dtype=np.int64).cumsum()])
    # NumPy asks the system for huge pages and Numba does not, so the large arrays are made here.
    starts, parent, shared = np.zeros((3, first_run[-1] + 1), uint32)
    contacts = np.zeros((OUTSIDE + 1, OUTSIDE + 1, 2), np.int64)
    roots = _link_runs(codes, bits, first_run, diagonal, side, starts, parent, shared, contacts)
    pieces = np.zeros((roots + 1, 5), np.int64)
    count = _sum_runs(codes, first_run, side, height, area, starts, parent, shared, contacts, pieces)
    return pieces[: count + 1], contacts, starts, first_run, parent


@inlined
def _join_rows(
    upper: np.ndarray,
    lower: np.ndarray,
    cut_count: int,
    runs: tuple[int, int],
    diagonal: bool,
    side: int,
    contacts: np.ndarray,
    shared: np.ndarray,
    scratch: np.ndarray,
) -> int:
    """Compare two rows, stretch by stretch. List the runs that join in `scratch`, and return how many pairs."""
    cuts = scratch[0]
    links_above = scratch[1]
    links_below = scratch[2]
    cuts[cut_count] = len(lower)
    above = uint64(runs[0])
    below = uint64(runs[1])
    link_count = uint64(0)
    last_up = upper[0]
    last_down = lower[0]
    for cut in range(cut_count):
        up = upper[cuts[cut]]
        down = lower[cuts[cut]]
        length = np.int64(cuts[cut + _ONE] - cuts[cut])
        corner = diagonal & (up != last_up) & (down != last_down)
        links_above[link_count] = above
        links_below[link_count] = below + _ONE
        link_count += uint64(corner & (down == last_up))
        links_above[link_count] = above + _ONE
        links_below[link_count] = below
        link_count += uint64(corner & (up == last_down))
        above += uint64(up != last_up)
        below += uint64(down != last_down)
        links_above[link_count] = above
        links_below[link_count] = below
        link_count += uint64(up == down)
        shared[below] += length * (up == down)
        contacts[up, down, 0] += length
        contacts[up, down, 1] += length * side
        last_up = up
        last_down = down
    return int(link_count)


@kernel
def _link_runs(
    codes: np.ndarray,
    bits: np.ndarray,
    first_run: np.ndarray,
    diagonal: bool,
    side: np.ndarray,
    starts: np.ndarray,
    parent: np.ndarray,
    shared: np.ndarray,
    contacts: np.ndarray,
) -> int:
    """Unite the runs that touch, and return how many sets are left."""
    scratch = np.empty((3, 3 * codes.shape[1] + 2), uint32)
    for row in range(len(codes)):
        _list_bits(bits[row], bits[row], starts, uint64(first_run[row]))
        for run in range(uint64(first_run[row]), uint64(first_run[row + 1])):
            parent[run] = run
        if row:
            cuts = _list_bits(bits[row - 1], bits[row], scratch[0], uint64(0))
            runs = (first_run[row - 1], first_run[row])
            links = _join_rows(codes[row - 1], codes[row], cuts, runs, diagonal, side[row], contacts, shared, scratch)
            for link in range(links):
                unite(parent, scratch[1, link], scratch[2, link])
    roots = 0
    for run in range(first_run[-1]):
        roots += parent[run] == run
    return roots


@kernel
def _sum_runs(
    codes: np.ndarray,
    first_run: np.ndarray,
    side: np.ndarray,
    height: np.ndarray,
    area: np.ndarray,
    starts: np.ndarray,
    parent: np.ndarray,
    shared: np.ndarray,
    contacts: np.ndarray,
    pieces: np.ndarray,
) -> int:
    piece_count = uint32(0)
    piece_of = parent  # a run's parent comes before it, so labels can overwrite parents in one sweep
    for row in range(len(codes)):
        cells = codes[row]
        left = uint64(OUTSIDE)
        end = uint64(first_run[row + 1])
        top = side[row]
        bottom = side[row + 1]
        tall = height[row]
        cell_area = area[row]
        for run in range(uint64(first_run[row]), end):
            code = uint64(cells[starts[run]])
            above = np.int64(shared[run])
            length = np.int64(starts[run + _ONE] if run + _ONE < end else len(cells)) - np.int64(starts[run])
            is_new = parent[run] == run
            piece_count = uint32(piece_count + uint32(is_new & (code != OUTSIDE)))
            inherited = piece_of[parent[run]]
            fresh = uint32(piece_count * uint32(code != OUTSIDE))
            piece = piece_of[run] = fresh if is_new else inherited
            pieces[piece, CODE] = code
            pieces[piece, CELLS] += length
            pieces[piece, SIDES] += 2 * (length + 1 - above)
            pieces[piece, AREA] += length * cell_area
            pieces[piece, PERIMETER] += length * (top + bottom) + 2 * (tall - above * top)
            contacts[left, code, 0] += 1
            contacts[left, code, 1] += tall
            left = code
    pieces[0] = 0
    pieces[0, CODE] = OUTSIDE
    return int(piece_count)


@kernel
def tally_pieces(pieces: np.ndarray, on_seam: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each code's totals, with its count of pieces in the first column, and its largest piece off the seams."""
    totals = np.zeros((OUTSIDE + 1, 5), np.int64)
    largest = np.zeros(OUTSIDE + 1, np.int64)
    for piece in range(len(pieces)):
        code = pieces[piece, CODE]
        totals[code, 0] += 1
        for column in range(1, 5):
            totals[code, column] += pieces[piece, column]
        if pieces[piece, AREA] > pieces[largest[code], AREA] and not on_seam[piece]:
            largest[code] = piece
    return totals, largest


@kernel
def sort_runs(
    codes: np.ndarray, starts: np.ndarray, first_run: np.ndarray, piece_of: np.ndarray, runs: np.ndarray
) -> np.ndarray:
    """Fill `runs` with start, end and piece, sorted by code and then in reading order. Count them by code and row."""
    height, width = codes.shape
    counts = np.zeros((OUTSIDE + 1, height), np.int32)
    for row in range(height):
        for run in range(first_run[row], first_run[row + 1]):
            counts[codes[row, starts[run]], row] += 1
    sizes = counts.sum(axis=1)
    free = np.cumsum(sizes) - sizes
    for row in range(height):
        for run in range(first_run[row], first_run[row + 1]):
            code = codes[row, starts[run]]
            slot = free[code]
            runs[0, slot] = starts[run]
            runs[2, slot] = piece_of[run]
            runs[1, slot] = starts[run + 1] if run + 1 < first_run[row + 1] else width
            free[code] += 1
    return counts


@kernel
def join_pieces(codes: np.ndarray, links: np.ndarray, parent: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Turn `parent`, which starts as 0, 1, 2..., into each piece's place in a table of whole patches sorted by code.

    `numbers` gets each patch's number, and the result counts patches by code.
    """
    for link in range(len(links)):
        unite(parent, links[link, 0], links[link, 1])
    counts = np.zeros(OUTSIDE + 1, np.int64)
    for piece in range(len(codes)):
        counts[codes[piece]] += parent[piece] == piece
    free = np.cumsum(counts) - counts
    number = 0
    slots = parent
    for piece in range(len(codes)):
        if parent[piece] == piece:
            number += codes[piece] != OUTSIDE
            slots[piece] = free[codes[piece]]
            numbers[free[codes[piece]]] = number
            free[codes[piece]] += 1
        else:
            slots[piece] = slots[parent[piece]]
    return counts


@kernel
def add_pieces(table: np.ndarray, slots: np.ndarray, pieces: np.ndarray) -> None:
    for piece in range(len(pieces)):
        for column in range(CELLS, PERIMETER + 1):
            table[column - CELLS, slots[piece]] += pieces[piece, column]
