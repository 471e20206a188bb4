"""The ready model on imagery that was never trained or tuned on, and its time to answer an edit."""

import logging
import time

import cv2
import numpy as np
import pandas as pd
from inputs import DATA, builders
from speed import TIF, clear

import bluegreen as bg

SCORING = DATA / "training" / "scoring"
FIVE = np.array([0, 1, 2, 2, 3, 4, 5])  # the ready classes as those of the labels: trees and grass are one
RGB = ("red", "green", "blue")


def scenes():
    """Each set's pictures side by side, with its cell size."""
    for name, pattern, cell_m, across in (
        ("LoveDA, rural China", "loveda_*.jpg", 0.3, 3),
        ("Potsdam", "potsdam.jpg", 0.05, 1),
        ("DroneDeploy", "drone_*.jpg", 0.1, 13),
    ):
        paths = np.reshape(sorted(SCORING.glob(pattern)), (-1, across))
        image, labels = (
            np.block([[builders.read(path.with_suffix(suffix)) for path in row] for row in paths])
            for suffix in (".jpg", ".png")
        )
        yield name, builders.raster(image, cell_m, bands=RGB), labels


def sparse(labels, seed=0):
    """30 squares of 7 pixels for each class, on the black blocks of a chessboard, and the labels of its white ones."""
    rng = np.random.default_rng(seed)
    is_black = (np.indices(labels.shape) // (min(labels.shape) // 4)).sum(axis=0) % 2 == 0
    taught = np.zeros_like(labels)
    for value in range(1, 6):
        inside = np.argwhere(cv2.erode(((labels == value) & is_black).view(np.uint8), np.ones((11, 11)), borderValue=0))
        for row, column in rng.choice(inside, 30) if len(inside) else ():
            taught[row - 3 : row + 4, column - 3 : column + 4] = value
    return taught, labels * ~is_black


def right(found, labels):
    return 100 * np.mean(found[labels > 0] == labels[labels > 0])


def scores():
    for name, image, labels in scenes():
        taught, unseen = sparse(labels)
        row = {"Set": name, "No samples": right(FIVE[bg.classify(image).map.read().values[0]], labels)}
        for features in ("ready", "classic"):
            found = bg.classify(image, taught, features=features).map.read().values[0]
            row[f"Samples, {features}"] = right(found, unseen)
        yield row


def seconds_after_an_edit():
    """Of a view of four megapixels, from a file to a file."""
    clear()
    _, image, labels = next(scenes())
    view, labels = (np.concatenate([each[..., :2048], each[..., -2048:]], -2) for each in (image.read().values, labels))
    path = builders.geotiff(TIF.with_name("view.tif"), view, cell=0.3)
    times = []
    for seed in range(6):
        taught, _ = sparse(labels, seed)
        start = time.perf_counter()
        bg.classify(path, taught, out=TIF)
        times.append(time.perf_counter() - start)
    return np.median(times[1:])


if __name__ == "__main__":
    logging.disable()
    print(pd.DataFrame(scores()).round(1).to_string(index=False))
    print(f"After an edit: {seconds_after_an_edit():.2f} s")
