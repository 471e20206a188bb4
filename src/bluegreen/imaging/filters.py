"""The two stages of denoising. Both take planes whose noise has a deviation of 1."""

import numpy as np

from bluegreen.compiled import vector_kernel

BLOCK = 8  # cells a side of the cosine transform, as in JPEG
_COSINES = np.array(
    [
        [np.sqrt((1 + (k > 0)) / BLOCK) * np.cos(np.pi * k * (n + 0.5) / BLOCK) for n in range(BLOCK)]
        for k in range(BLOCK)
    ],
    np.float32,
)
_WINDOW = np.kaiser(BLOCK, 2.0).astype(np.float32)


@vector_kernel
def non_local_means(planes: np.ndarray, guide: np.ndarray, reach: int, floor: float, spread: float) -> np.ndarray:
    """Eq. 24: each cell becomes a mean of the cells within `reach` whose 5 x 5 patches of the guide look alike.

    A mean squared difference of up to `floor` is noise, and the weight falls to 1/e `spread` beyond it.
    """
    count, height, width = planes.shape
    sums = planes.copy()
    weights = np.ones((height, width), np.float32)
    squares = np.zeros((5, width), np.float32)
    column_sums = np.empty(width, np.float32)
    weight = np.empty(width, np.float32)
    scale = np.float32(1 / (25 * len(guide) * spread * 4))
    shift = np.float32(floor / spread / 4)
    one = np.float32(1)
    for down in range(reach + 1):
        for across in range(-reach if down else 1, reach + 1):
            first = max(-across, 0)
            span = width - abs(across)
            for row in range(height - down):
                newest = squares[row % 5]
                newest[:] = 0
                for plane in guide:
                    here = plane[row, first:]
                    there = plane[row + down, first + across :]
                    for x in range(span):
                        newest[x] += (here[x] - there[x]) * (here[x] - there[x])
                if row < 4:
                    continue
                for x in range(span):
                    column_sums[x] = squares[0, x] + squares[1, x] + squares[2, x] + squares[3, x] + squares[4, x]
                for x in range(span - 4):
                    total = (
                        column_sums[x]
                        + column_sums[x + 1]
                        + column_sums[x + 2]
                        + column_sums[x + 3]
                        + column_sums[x + 4]
                    )
                    fall = max(one - max(total * scale - shift, np.float32(0)), np.float32(0))
                    weight[x] = fall * fall * fall * fall  # close to an exponential, and far cheaper
                # A pair's weight serves both of its cells.
                for y, left, other_y, other_left in (
                    (row - 2, first + 2, row - 2 + down, first + across + 2),
                    (row - 2 + down, first + across + 2, row - 2, first + 2),
                ):
                    totals = weights[y, left:]
                    for x in range(span - 4):
                        totals[x] += weight[x]
                    for plane in range(count):
                        into = sums[plane, y, left:]
                        source = planes[plane, other_y, other_left:]
                        for x in range(span - 4):
                            into[x] += weight[x] * source[x]
    return sums / weights


@vector_kernel
def wiener(noisy: np.ndarray, guide: np.ndarray, noise: float, row_step: int, outright: bool) -> np.ndarray:
    """In every 8 x 8 block, keep each cosine in the measure that the guide has it above the `noise` power.

    Blocks start at every column, and every `row_step` rows. If `outright`, a cosine is kept or dropped whole.
    """
    height, width = noisy.shape
    span = width - BLOCK + 1
    power = np.float32(noise)
    sums = np.zeros((height, width), np.float32)
    weights = np.zeros((height, width), np.float32)
    down = np.empty((2, BLOCK, width), np.float32)
    kept = np.empty((BLOCK, BLOCK, span), np.float32)
    trust = np.empty(span, np.float32)
    back = np.empty(width, np.float32)
    for top in range(0, height - BLOCK + 1, row_step):
        for u in range(BLOCK):
            for x in range(width):
                own = guided = np.float32(0)
                for n in range(BLOCK):
                    own += _COSINES[u, n] * noisy[top + n, x]
                    guided += _COSINES[u, n] * guide[top + n, x]
                down[0, u, x] = own
                down[1, u, x] = guided
        trust[:] = 0
        for u in range(BLOCK):
            for v in range(BLOCK):
                own_row = down[0, u]
                guide_row = down[1, u]
                out = kept[u, v]
                limit = power if u or v else np.float32(0)
                for x in range(span):
                    own = guided = np.float32(0)
                    for n in range(BLOCK):
                        own += _COSINES[v, n] * own_row[x + n]
                        guided += _COSINES[v, n] * guide_row[x + n]
                    share = np.float32(1) - limit / (guided * guided + power)
                    share = np.float32(share > np.float32(0.5)) if outright else share
                    out[x] = share * own
                    trust[x] += share * share
        # A block that kept little holds little noise, and counts for more.
        for x in range(span):
            trust[x] = np.float32(1) / trust[x]
        for u in range(BLOCK + 1):
            back[:] = 0
            for n in range(BLOCK):
                into = back[n:]
                for x in range(span):
                    value = np.float32(1)
                    if u < BLOCK:
                        value = np.float32(0)
                        for v in range(BLOCK):
                            value += _COSINES[v, n] * kept[u, v, x]
                    into[x] += _WINDOW[n] * trust[x] * value
            for n in range(BLOCK):
                row, factor = (
                    (sums[top + n], _COSINES[u, n] * _WINDOW[n]) if u < BLOCK else (weights[top + n], _WINDOW[n])
                )
                for x in range(width):
                    row[x] += factor * back[x]
    return sums / np.maximum(weights, np.float32(1e-12))
