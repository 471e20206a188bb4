"""Even brightness and colour across a survey, from how the same ground looks in different photos."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import spsolve

from bluegreen.drone.photos import Photo, PhotosLike, copy_paths, read_photos
from bluegreen.drone.ties import Ties, find_ties
from bluegreen.errors import InputError, listing
from bluegreen.files import PathLike
from bluegreen.notes import notify
from bluegreen.workers import Jobs, start_workers

_TIES_A_PAIR = 60  # about the most that are used, so that no pair of photos outweighs the rest
# Each term's pull towards no correction, in tie points.
_GAIN_PULL = 2.0
_SLOPE_PULL = 0.3  # towards no gradient across a photo, where the ties leave it open
_FALLOFF_PULL = 0.1  # towards no vignetting
_SLOPE_BOND = 20.0  # holds the gradients of tied photos alike
_MEAN_SQUARE = 0.125  # about the mean squared distance of a photo's points from its centre


@dataclass(frozen=True)
class Correction:
    """The slopes and the falloff are of the gain's logarithm."""

    gains: tuple[float, ...]  # red, green and blue
    slopes: tuple[float, ...]  # across and down: ground looks brighter on the side away from the sun
    falloff: float  # with the squared distance from the centre: the lens darkens the corners

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        height, width = pixels.shape[:2]
        x, y = ((np.arange(side) + 0.5 - side / 2) / max(height, width) for side in (width, height))
        across = np.exp(self.slopes[0] * x + self.falloff * (x**2 - _MEAN_SQUARE))[:, None] * self.gains
        down = np.exp(self.slopes[1] * y + self.falloff * y**2).astype(np.float32)
        corrected = np.empty_like(pixels)
        for top in range(0, height, 64):  # in bands, which stay in the processor's cache
            rows = slice(top, top + 64)
            scaled = pixels[rows].reshape(-1, 3 * width) * np.outer(down[rows], across.astype(np.float32))
            corrected[rows] = cv2.convertScaleAbs(scaled).reshape(-1, width, 3)
        return corrected


def find_corrections(ties: Ties) -> list[Correction]:
    """All photos are solved together, in logarithms, and pulled gently towards no change so that none can drift."""
    count = len(ties.features)
    sides = []
    for side in (0, 1):
        picked = [(pair[side], rows[:: len(rows) // _TIES_A_PAIR + 1, side]) for pair, rows in ties.matches.items()]
        photos = np.concatenate([np.full(len(rows), photo) for photo, rows in picked])
        points, colours = (
            np.concatenate([getattr(ties.features[photo], part)[rows] for photo, rows in picked])
            for part in ("points", "colours")
        )
        own = sparse.eye_array(count, format="csr")[photos]
        terms = sparse.hstack(
            [own, own * points[:, :1], own * points[:, 1:], np.square(points).sum(axis=1)[:, None]], "csr"
        )
        sides.append((terms, np.log(colours + 0.5), ((colours > 8) & (colours < 245)).all(axis=1)))
    design = sides[0][0] - sides[1][0]
    ratios = sides[1][1] - sides[0][1]
    usable = sides[0][2] & sides[1][2]
    pulls = sparse.diags_array(np.repeat([_GAIN_PULL, _SLOPE_PULL, _FALLOFF_PULL], [count, 2 * count, 1]))
    weights = usable * 1.0
    steps = _slope_differences(ties)
    pulls = pulls + _SLOPE_BOND * steps.T @ steps
    for _ in range(3):  # a car that moved, or a glint, is weighed down
        weighted = design.T @ sparse.diags_array(weights)
        logs = spsolve((weighted @ design + pulls).tocsc(), weighted @ ratios)
        weights = usable / (1 + np.square(design @ logs - ratios).mean(axis=1) / 0.1**2)
    slopes = logs[count:-1].mean(axis=1).reshape(2, count).T
    falloff = float(logs[-1].mean().clip(0, 2))
    return [
        Correction(tuple(np.exp(own)), tuple(slope), falloff) for own, slope in zip(logs[:count], slopes, strict=True)
    ]


def _slope_differences(ties: Ties) -> sparse.csr_array:
    """The sun is the same for neighbours, so their slopes should be too, once one is turned to face like the other."""
    count = len(ties.features)
    entries = []
    for number, (pair, rows) in enumerate(ties.matches.items()):
        here, there = (ties.features[photo].points[own] @ [1, 1j] for photo, own in zip(pair, rows.T, strict=True))
        angle = np.angle(np.vdot(here - here.mean(), there - there.mean()))
        for axis, turned in enumerate([(np.cos(angle), -np.sin(angle)), (np.sin(angle), np.cos(angle))]):
            columns = (count + pair[0], 2 * count + pair[0], (1 + axis) * count + pair[1])
            entries += [
                (value, 2 * number + axis, column) for value, column in zip((*turned, -1), columns, strict=True)
            ]
    values, rows, columns = zip(*entries, strict=True)
    return sparse.csr_array((values, (rows, columns)), (2 * len(ties.matches), 3 * count + 1))


def balance(photos: PhotosLike, out: PathLike, *, jobs: Jobs = None) -> pd.DataFrame:
    """Even out brightness and colour across a survey's photos.

    Args:
        photos: Photos, or a folder of them.
        out: The folder for the balanced copies, which keep their tags.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A row for each `photo`, with its `red`, `green` and `blue` gains.
    """
    found = read_photos(photos)
    paths = copy_paths(found, out)
    with start_workers(jobs) as workers:
        ties = find_ties(found, workers)
        require_overlap(ties, photos)
        linked = {index for pair in ties.matches for index in pair}
        if alone := [photo.path.name for index, photo in enumerate(found) if index not in linked]:
            notify("inputs", "These photos match no other, and keep their exposure: {names}.", names=listing(alone))
        corrections = find_corrections(ties)
        list(workers.map(_write_copy, zip(found, corrections, paths, strict=True), "Balancing"))
    gains = pd.DataFrame([each.gains for each in corrections], columns=["red", "green", "blue"])
    return pd.DataFrame({"photo": [path.name for path in paths]}).join(gains)


def require_overlap(ties: Ties, source: PhotosLike) -> None:
    if not ties.matches:
        raise InputError(
            f"No two photos of {source} show the same ground. They must overlap, by 60% or more along a line."
        )


def _write_copy(task: tuple[Photo, Correction, Path]) -> None:
    photo, correction, path = task
    photo.save_as(path, correction.apply(photo.pixels()))
