"""Bringing inputs and target to the range in which a network learns."""

from dataclasses import dataclass

import numpy as np

_SKEWED = 1.0  # the usual mark of a long tail


@dataclass(frozen=True)
class Scaling:
    """One value a column. A column with a `knee` is first compressed, almost logarithmically, above its `floor`."""

    floor: np.ndarray
    knee: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, kind: str, *, compress: bool = False) -> "Scaling":
        """`range` maps each column to -1..1, as MATLAB does; `standard` gives it mean 0 and deviation 1."""
        floor = values.min(axis=0)
        knee = np.zeros(values.shape[1])
        varies = np.ptp(values, axis=0) > 1e-12 * np.abs(values).max(axis=0)
        if compress and len(values) >= 30:
            deviation = np.where(varies, values.std(axis=0), 1)
            skew = (((values - values.mean(axis=0)) / deviation) ** 3).mean(axis=0)
            knee = np.where(varies & (skew > _SKEWED), (np.median(values, axis=0) - floor) / 4 + deviation / 100, 0)
        values = _compress(values, floor, knee)
        if kind == "range":
            centre = (values.max(axis=0) + values.min(axis=0)) / 2
            scale = np.ptp(values, axis=0) / 2
        else:
            centre = values.mean(axis=0)
            scale = values.std(axis=0)
        # Nothing can be learnt from a constant column, so whatever it holds later is scaled to nothing.
        return cls(floor, knee, centre, np.where(varies, scale, 0))

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (_compress(values, self.floor, self.knee) - self.centre) / np.where(self.scale > 0, self.scale, np.inf)


def _compress(values: np.ndarray, floor: np.ndarray, knee: np.ndarray) -> np.ndarray:
    return (
        np.where(knee > 0, np.arcsinh((values - floor) / np.where(knee > 0, knee, 1)), values) if knee.any() else values
    )
