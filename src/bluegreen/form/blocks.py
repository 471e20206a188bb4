"""The form parameters of an image's square blocks, by channel and wavelet scale."""

import numpy as np

from bluegreen.form.outlines import entropy, orientation
from bluegreen.imaging.gradients import gradient, shrink

SCALES = 3
_LEVELS = 256  # of grey, as in an 8-bit image


def block_form(plane: np.ndarray, side: int) -> dict[str, np.ndarray]:
    """`plane` runs from 0 to 1, and is a whole number of blocks across and down. Blocks come in reading order."""

    def blocks(values: np.ndarray) -> np.ndarray:
        size = side * len(values) // len(plane)
        return values.reshape(len(values) // size, size, -1, size).swapaxes(1, 2).reshape(-1, size, size)

    own = blocks(plane).astype(float)
    across = np.arange(side) - (side - 1) / 2
    mass = np.maximum(own.sum(axis=(1, 2)), 1e-9)
    x, y = (
        offsets - ((own * offsets).sum(axis=(1, 2)) / mass)[:, None, None] for offsets in (across, -across[:, None])
    )
    mu20, mu11, mu02 = ((own * term).sum(axis=(1, 2)) for term in (x * x, x * y, y * y))
    levels = (own.reshape(len(own), -1) * (_LEVELS - 1)).round().astype(int) + _LEVELS * np.arange(len(own))[:, None]
    columns = {
        "mean": own.mean(axis=(1, 2)),
        **{name: moment / mass for name, moment in (("mu20", mu20), ("mu11", mu11), ("mu02", mu02))},
        "i1": (mu20 * mu02 - mu11**2) / mass**4,
        "entropy": entropy(np.bincount(levels.ravel(), minlength=_LEVELS * len(own)).reshape(-1, _LEVELS)),
    }
    approximation = plane.astype(np.float32)
    for scale in range(1, SCALES + 1):
        right, down = gradient(approximation)
        tensor = (blocks(product).mean(axis=(1, 2)) for product in (right * right, -right * down, down * down))
        columns[f"direction_{scale}"], columns[f"coherence_{scale}"] = orientation(*tensor)
        coarser = shrink(approximation, 2)
        # What a step of Haar's wavelet takes away is the energy of its three details.
        lost = blocks(approximation**2).mean(axis=(1, 2)) - blocks(coarser**2).mean(axis=(1, 2))
        columns[f"detail_{scale}"] = np.sqrt(np.maximum(lost, 0))
        approximation = coarser
    return columns
