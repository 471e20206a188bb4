"""Scanning a map strip by strip, and joining its patches across the seams."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np
from rasterio.windows import Window

from bluegreen.geo.classmap import OUTSIDE
from bluegreen.geo.tiles import Tile
from bluegreen.pattern import labelling
from bluegreen.pattern.labelling import AREA, CELLS, CODE, PERIMETER, SIDES
from bluegreen.pattern.sums import Patches, Sums, Ticks, x_log_x
from bluegreen.workers import SERIAL, Workers

ReadCodes = Callable[[Window], np.ndarray]


class Keep(IntEnum):
    """How much outlives a strip. With SUMS, memory does not grow with the number of patches."""

    SUMS = 0
    PATCHES = 1
    RUNS = 2


class Runs(NamedTuple):
    """One class as runs of cells in reading order. Row `r` holds runs `first[r]:first[r + 1]`."""

    first: np.ndarray
    start: np.ndarray
    end: np.ndarray
    patch: np.ndarray  # counted within the class
    patch_count: int


class _Row(NamedTuple):
    codes: np.ndarray
    pieces: np.ndarray


@dataclass
class _Strip:
    pieces: np.ndarray
    totals: np.ndarray
    runs: np.ndarray
    run_counts: np.ndarray


@dataclass(frozen=True)
class Scan:
    codes: np.ndarray  # of the classes that occur, in the order of the sums
    sums: Sums
    _strips: list[_Strip]

    def runs(self, index: int) -> Runs:
        """The runs of the class at this index of the sums. The scan must have kept them."""
        code = self.codes[index]
        bounds = self.sums.table.bounds
        parts = []
        for strip in self._strips:
            before = strip.run_counts[:code].sum()
            parts.append(strip.runs[:, before : before + strip.run_counts[code].sum()])
        first = np.concatenate([[0], *(strip.run_counts[code] for strip in self._strips)]).cumsum()
        start, end, patch = np.concatenate(parts, axis=1)
        patch -= np.int32(bounds[index])
        return Runs(first, start, end, patch, int(bounds[index + 1] - bounds[index]))


def scan(
    read: ReadCodes, strips: list[Tile], ticks: Ticks, diagonal: bool, keep: Keep, workers: Workers = SERIAL
) -> Scan:
    """Every class's sums, in one pass. The result is the same for any strips and any workers."""
    kept: list[_Strip] = []
    links = [np.empty((0, 2), np.int64)]
    contacts = np.zeros((OUTSIDE + 1, OUTSIDE + 1, 2), np.int64)
    above = None
    piece_count = 0
    label = "Scanning patches" if workers.count > 1 and len(strips) > 2 else None
    results = workers.map(partial(_scan_strip, read, ticks, diagonal, keep), strips, label)
    for tile, (strip, strip_contacts, top, bottom) in zip(strips, results, strict=True):
        contacts += strip_contacts
        if above is not None:
            side = int(ticks.side[tile.window.row_off])
            links.append(_close_seam(above, top, piece_count, strip, contacts, side, diagonal))
        above = _Row(bottom.codes, bottom.pieces + piece_count)
        piece_count += len(strip.pieces)
        kept.append(strip)
    return _assemble(kept, np.concatenate(links), contacts, ticks, keep)


def _scan_strip(
    read: ReadCodes, ticks: Ticks, diagonal: bool, keep: Keep, tile: Tile
) -> tuple[_Strip, np.ndarray, _Row, _Row]:
    codes = read(tile.window)
    pieces, contacts, starts, first_run, piece_of = labelling.label_strip(
        codes, diagonal, *ticks.rows(tile.window.row_off, len(codes))
    )
    top, bottom = (
        np.repeat(piece_of[first:end].astype(np.int64), np.diff(starts[first:end], append=codes.shape[1]))
        for first, end in (first_run[:2], first_run[-2:])
    )
    on_seam = np.zeros(len(pieces), bool)
    on_seam[top] = on_seam[bottom] = True
    totals, largest = labelling.tally_pieces(pieces, on_seam)
    if keep == Keep.SUMS:
        on_seam[largest] = True
        wanted = np.flatnonzero(on_seam)
        renumbered = np.empty(len(pieces), np.int64)
        renumbered[wanted] = np.arange(len(wanted))
        pieces = pieces[wanted]
        top = renumbered[top]
        bottom = renumbered[bottom]
    runs = np.empty((3, first_run[-1] if keep == Keep.RUNS else 0), np.int32)
    run_counts = np.empty(0)
    if keep == Keep.RUNS:
        run_counts = labelling.sort_runs(codes, starts, first_run, piece_of, runs)
    return (
        _Strip(pieces, totals, runs, run_counts),
        contacts,
        _Row(codes[0].copy(), top),
        _Row(codes[-1].copy(), bottom),
    )


def _close_seam(
    above: _Row, below: _Row, first_piece: int, strip: _Strip, contacts: np.ndarray, side: int, diagonal: bool
) -> np.ndarray:
    """Count the sides along a seam, take shared ones off the lower strip's outlines, and list the pieces that join."""
    np.add.at(contacts, (above.codes, below.codes), (1, side))
    like = (above.codes == below.codes) & (below.codes != OUTSIDE)
    for table, rows in ((strip.pieces, below.pieces[like]), (strip.totals, below.codes[like])):
        shared = np.bincount(rows)
        table[: len(shared), SIDES] -= 2 * shared
        table[: len(shared), PERIMETER] -= 2 * side * shared
    straight = slice(None)
    left = slice(None, -1)
    right = slice(1, None)
    links = []
    for up, down in [(straight, straight), (left, right), (right, left)][: 3 if diagonal else 1]:
        joined = (above.codes[up] == below.codes[down]) & (below.codes[down] != OUTSIDE)
        joined[1:] &= ~joined[:-1] | (above.codes[up][1:] != above.codes[up][:-1])  # one link for each stretch
        links.append(np.column_stack([above.pieces[up][joined], below.pieces[down][joined] + first_piece]))
    return np.concatenate(links)


def _assemble(strips: list[_Strip], links: np.ndarray, contacts: np.ndarray, ticks: Ticks, keep: Keep) -> Scan:
    piece_codes = np.concatenate([strip.pieces[:, CODE].astype(np.uint16) for strip in strips])
    slots = np.arange(len(piece_codes))
    numbers = np.empty(len(piece_codes), np.int64)
    counts = labelling.join_pieces(piece_codes, links, slots, numbers)
    table = np.zeros((4, counts.sum()), np.int64)
    first = 0
    for strip in strips:
        own = slots[first : first + len(strip.pieces)]
        labelling.add_pieces(table, own, strip.pieces)
        strip.runs[2] = own.astype(np.int32).take(strip.runs[2])
        first = first + len(own)
        strip.pieces = np.empty(0)

    totals = np.sum([strip.totals for strip in strips], axis=0)
    codes = np.flatnonzero(totals[:OUTSIDE, CELLS])
    bounds = np.concatenate([[0], np.cumsum(counts[codes])])
    cells, sides, area, perimeter = table[:, : bounds[-1]]
    patches = Patches(bounds, numbers[: bounds[-1]], cells, sides, area * ticks.tick_m2, perimeter * ticks.tick_m)
    dropped = totals[:, 0] - np.bincount(piece_codes, minlength=OUTSIDE + 1)
    sums = replace(
        _class_sums(totals[codes], contacts[np.ix_(codes, codes)], ticks),
        patch_count=(counts + dropped)[codes],
        largest_m2=np.maximum.reduceat(patches.area_m2, bounds[:-1]),
    )
    if keep > Keep.SUMS:
        sums = replace(sums, patches=patches, area_squares=patches.by_class(patches.area_m2**2))
    return Scan(codes, sums, strips)


def _class_sums(totals: np.ndarray, contacts: np.ndarray, ticks: Ticks) -> Sums:
    between = (contacts + contacts.transpose(1, 0, 2)) * ~np.eye(len(totals), dtype=bool)[..., None]
    sides = between[..., 0].astype(float)
    metres = between[..., 1] * ticks.tick_m
    like_pairs = (4 * totals[:, CELLS] - totals[:, SIDES]) / 2
    return Sums(
        cells=totals[:, CELLS].astype(float),
        area_m2=totals[:, AREA] * ticks.tick_m2,
        like_pairs=like_pairs,
        edge_sides=sides.sum(axis=1),
        edge_m=metres.sum(axis=1),
        contact_logs=x_log_x(sides).sum(axis=1) + x_log_x(2 * like_pairs),
        edge_logs=x_log_x(metres).sum(axis=1),
    )
