"""Tie points: the same spot of ground, found in two photos."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from bluegreen.drone.photos import Photo
from bluegreen.workers import Workers

WORKING_SIDE = 1000  # pixels of the longer side at which photos are matched, for speed
LEAST_TIES = 15  # fewer between two photos may agree by chance
_FEATURES = 2000  # kept of each photo. Matching grows with their square
_NEIGHBOURS = 8  # that each photo is matched with, so that the work grows only with the photos
_WORDS = 32  # of the vocabulary by which photos that look alike are found
Pair = tuple[int, int]


@dataclass(frozen=True)
class Features:
    points: np.ndarray  # from the photo's centre, in widths of its longer side
    descriptors: np.ndarray
    colours: np.ndarray  # of the ground around each point


@dataclass(frozen=True)
class Ties:
    features: list[Features]
    matches: dict[Pair, np.ndarray]  # rows of a feature's number in each photo


def find_ties(photos: list[Photo], workers: Workers) -> Ties:
    """Each photo is tried with a fixed number of likely neighbours, so that time grows in line with the survey."""
    features = list(workers.map(_features, photos, "Finding features"))
    matches: dict[Pair, np.ndarray] = {}

    def attempt(pairs: set[Pair]) -> None:
        todo = sorted(pairs - set(matches))
        tasks = [(features[one], features[other]) for one, other in todo]
        matches.update(zip(todo, workers.map(_match, tasks, "Matching photos"), strict=True))

    attempt(_nearby(photos))
    linked = np.bincount(
        [index for pair, rows in matches.items() if len(rows) for index in pair], minlength=len(photos)
    )
    attempt(
        _alike(features, [index for index, photo in enumerate(photos) if linked[index] < 2 or photo.position is None])
    )
    return Ties(features, {pair: rows for pair, rows in sorted(matches.items()) if len(rows)})


def _features(photo: Photo) -> Features:
    pixels = photo.pixels(WORKING_SIDE)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    finder = cv2.SIFT.create(3 * _FEATURES, contrastThreshold=0.015, enable_precise_upscale=True)
    found, descriptors = finder.detectAndCompute(grey, None)
    if not found:
        return Features(np.empty((0, 2)), np.empty((0, 128), np.uint8), np.empty((0, 3), np.uint8))
    table = pd.DataFrame(
        [(*point.pt, point.response * point.size**0.5, point.angle) for point in found],
        columns=["x", "y", "strength", "angle"],
    )
    table = table.sort_values(["strength", "x", "y", "angle"], ascending=False)
    # The strongest of each part of the photo come first, or a car park would take them all from the lawn beside it.
    kept = table.groupby([table["x"] // 125, table["y"] // 125]).cumcount().sort_values(kind="stable").index[:_FEATURES]
    points = table.loc[kept, ["x", "y"]].to_numpy() + 0.5
    columns, rows = points.astype(int).T
    colours = cv2.blur(pixels, (15, 15))[rows, columns]
    return Features(
        (points - np.array(grey.shape[::-1]) / 2) / max(grey.shape), descriptors[kept].astype(np.uint8), colours
    )


def _unit(descriptors: np.ndarray) -> np.ndarray:
    """RootSIFT, whose dot products compare histograms better than plain distances do."""
    return np.sqrt(descriptors / np.maximum(descriptors.sum(axis=1, keepdims=True, dtype=np.float32), 1))


def _match(pair: tuple[Features, Features]) -> np.ndarray:
    one, other = pair
    if min(len(one.points), len(other.points)) < LEAST_TIES:
        return np.empty((0, 2), np.uint32)
    likeness = _unit(one.descriptors) @ _unit(other.descriptors).T
    rows = np.arange(len(one.points))
    best = likeness.argmax(axis=1)
    first = likeness[rows, best]
    is_mutual = likeness[rows, best] >= likeness.max(axis=0)[best]
    likeness[rows, best] = 0
    candidates = np.column_stack([rows, best])[is_mutual & (1 - first < 0.85**2 * (1 - likeness.max(axis=1)))]
    if len(candidates) < LEAST_TIES:
        return np.empty((0, 2), np.uint32)
    here = one.points[candidates[:, 0]] * WORKING_SIDE
    there = other.points[candidates[:, 1]] * WORKING_SIDE
    # Seen from above, ground is nearly flat. Allowing for trees and roofs, that still rules out chance matches.
    _, fits = cv2.findHomography(here, there, cv2.USAC_FAST, 0.025 * WORKING_SIDE, maxIters=1500)
    candidates = candidates[fits.ravel() > 0] if fits is not None else candidates[:0]
    return candidates.astype(np.uint32)[: None if len(candidates) >= LEAST_TIES else 0]


def _nearby(photos: list[Photo]) -> set[Pair]:
    """The next photos in order, and the nearest by GPS: ahead and behind, and on the lines to either side."""
    pairs = {(index, index + step) for step in (1, 2) for index in range(len(photos) - step)}
    located = np.array([index for index, photo in enumerate(photos) if photo.position])
    if len(located) < 2:
        return pairs
    places = np.array([photos[index].position for index in located], float)
    places[:, 0] *= np.cos(np.radians(places[0, 1]))
    for own, nearest in enumerate(KDTree(places).query(places, min(8 * _NEIGHBOURS, len(places)))[1]):
        offsets = places[nearest] - places[own]
        octants = np.floor(np.arctan2(*offsets.T) * 4 / np.pi).astype(int)
        chosen = {*nearest[1:5], *nearest[1:][np.unique(octants[1:], return_index=True)[1]]}
        pairs |= {
            (int(min(located[[own, other]])), int(max(located[[own, other]]))) for other in chosen if other != own
        }
    return pairs


def _alike(features: list[Features], wanted: list[int]) -> set[Pair]:
    """For photos that GPS does not help, those that look most alike overall (VLAD)."""
    sample = np.concatenate([each.descriptors[::50] for each in features])
    if not wanted or len(sample) < _WORDS:
        return set()
    words = _unit(sample[np.random.default_rng(0).choice(len(sample), _WORDS, replace=False)])
    looks = np.array(list(map(partial(_look, words), features)))
    looks -= looks.mean(axis=0)
    looks /= np.maximum(np.linalg.norm(looks, axis=1, keepdims=True), 1e-9)
    nearest = np.argsort(-looks[wanted] @ looks.T, axis=1, kind="stable")[:, : 2 * _NEIGHBOURS]
    return {
        (min(own, other), max(own, other))
        for own, row in zip(wanted, nearest.tolist(), strict=True)
        for other in row
        if other != own
    }


def _look(words: np.ndarray, features: Features) -> np.ndarray:
    descriptors = _unit(features.descriptors)
    owners = np.eye(len(words), dtype=np.float32)[(descriptors @ words.T).argmax(axis=1)]
    return (owners.T @ descriptors / np.maximum(owners.sum(axis=0), 1)[:, None]).ravel()
