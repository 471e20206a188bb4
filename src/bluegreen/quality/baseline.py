"""Everything about an index that was fitted to data. It is stored, so that a new year never regrades the old ones."""

import hashlib
from dataclasses import asdict, dataclass

from bluegreen.files import PathLike
from bluegreen.quality.scales import Bounds
from bluegreen.stored import restored, store

_KIND = "index baseline"


@dataclass(frozen=True)
class Baseline:
    """Each part is filed under the settings that it depends on, and is fitted anew only when those change."""

    bounds: dict[str, Bounds]
    weights: dict[str, list[float]]
    thresholds: dict[str, list[float]]

    def save(self, path: PathLike) -> None:
        store(path, _KIND, asdict(self))

    @classmethod
    def load(cls, path: PathLike) -> "Baseline":
        with restored(path, _KIND) as parts:
            bounds = {
                key: Bounds(float(each["low"]), float(each["high"]), True) for key, each in parts["bounds"].items()
            }
            weights, thresholds = (
                {key: [float(number) for number in numbers] for key, numbers in parts[name].items()}
                for name in ("weights", "thresholds")
            )
            if any(each.low >= each.high for each in bounds.values()) or any(
                len(each) != 3 for each in thresholds.values()
            ):
                raise ValueError("its bounds or thresholds are impossible")
            return cls(bounds, weights, thresholds)


def fingerprint(*settings: object) -> str:
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]
