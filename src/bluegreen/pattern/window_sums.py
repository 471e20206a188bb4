"""Sums of cells and of cell sides in a moving window. A whole row of windows moves down one step at a time."""

import numpy as np

from bluegreen.compiled import kernel
from bluegreen.geo.classmap import OUTSIDE
from bluegreen.pattern.sums import x_log_x


class Tally:
    """For each key below `key_count`, the weight of its cells in the window. `weights` has one value a row."""

    def __init__(self, keys: np.ndarray, key_count: int, footprint: np.ndarray, weights: np.ndarray) -> None:
        columns = np.flatnonzero(footprint.any(axis=0))
        tops = footprint.argmax(axis=0)
        ends = len(footprint) - footprint[::-1].argmax(axis=0)
        self._spans = np.column_stack([columns, tops[columns], ends[columns]])
        self._keys = np.minimum(keys, key_count)
        self._weights = weights
        self._top = -len(footprint)
        self._sums = np.zeros((key_count + 1, keys.shape[1] - footprint.shape[1] + 1), np.int64)

    def next_rows(self, count: int, unit: float, dtype: type) -> np.ndarray:
        out: np.ndarray = np.empty((len(self._sums) - 1, count, self._sums.shape[1]), dtype)
        self._top = _slide_down(self._keys, self._weights, self._spans, self._sums, self._top, unit, out)
        return out


@kernel
def _slide_down(
    keys: np.ndarray, weights: np.ndarray, spans: np.ndarray, sums: np.ndarray, top: int, unit: float, out: np.ndarray
) -> int:
    done = 0
    while done < out.shape[1]:
        for span in range(len(spans)):
            for row, sign in ((top + spans[span, 1] - 1, -1), (top + spans[span, 2] - 1, 1)):
                if row >= 0:
                    cells = keys[row, spans[span, 0] :]
                    weight = sign * weights[row]
                    for column in range(sums.shape[1]):
                        sums[cells[column], column] += weight
        if top >= 0:
            for key in range(len(out)):
                for column in range(sums.shape[1]):
                    out[key, done, column] = sums[key, column] * unit
            done += 1
        top += 1
    return top


class SideTally:
    """The sides between each two classes that meet in a tile, and the sums of adjacency that follow from them."""

    def __init__(
        self, codes: np.ndarray, class_count: int, footprint: np.ndarray, side: np.ndarray, height: np.ndarray
    ) -> None:
        facing = [(codes[:, :-1], codes[:, 1:]), (codes[:-1], codes[1:])]
        pairs = [np.minimum(one, two).astype(np.int32) * (OUTSIDE + 1) + np.maximum(one, two) for one, two in facing]
        met = np.flatnonzero(sum(np.bincount(pair.ravel(), minlength=(OUTSIDE + 1) ** 2) for pair in pairs))
        met = met[met % (OUTSIDE + 1) != OUTSIDE]
        key_of = np.full((OUTSIDE + 1) ** 2, len(met), np.uint16)
        key_of[met] = np.arange(len(met))
        is_first, is_second = (np.arange(class_count)[:, None] == code for code in np.divmod(met, OUTSIDE + 1))
        self.pair_count = len(met)
        self._like = is_first & is_second
        self._unlike = is_first ^ is_second
        footprints = [footprint[:, :-1] & footprint[:, 1:], footprint[:-1] & footprint[1:]]
        self._counts, self._lengths = (
            [Tally(key_of[pair], len(met), *rest) for pair, *rest in zip(pairs, footprints, weights, strict=True)]
            for weights in ([np.ones_like(height)] * 2, [height, side[1:]])
        )

    def next_rows(self, count: int, tick_m: float, dtype: type, mixing: bool) -> dict[str, np.ndarray]:
        sides, metres = (
            across.next_rows(count, unit, dtype) + down.next_rows(count, unit, dtype)
            for (across, down), unit in ((self._counts, 1.0), (self._lengths, tick_m))
        )

        def by_class(members: np.ndarray, values: np.ndarray) -> np.ndarray:
            return np.tensordot(members.astype(dtype), values, 1)

        like = by_class(self._like, sides)
        sums = {
            "like_pairs": like,
            "edge_sides": by_class(self._unlike, sides),
            "edge_m": by_class(self._unlike, metres),
        }
        if mixing:
            sums["contact_logs"] = by_class(self._unlike, x_log_x(sides)) + x_log_x(2 * like)
            sums["edge_logs"] = by_class(self._unlike, x_log_x(metres))
        return sums
