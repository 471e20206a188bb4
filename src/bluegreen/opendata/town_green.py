"""The trees and lawns inside towns, which Esri's maps call built along with their whole neighbourhoods."""

from collections.abc import Iterator, Mapping

import cv2
import numpy as np

from bluegreen.geo.raster import Raster
from bluegreen.opendata.web import SourceError

TREES = 2  # with the next, Esri's codes
CROPS = 5
BUILT = 7
PLANTS = 11
_OF_WORLDCOVER = {10: TREES, 20: PLANTS, 30: PLANTS, 95: TREES}
_WORLDCOVER_BUILT = 50
_BLOCK = 11  # cells, or about a street block
_SETTLED = 0.15  # of a block under roofs and roads
_FEWEST_LABELS = 100
_GREY_PERCENTILE = 15  # of built land's NDVI, below which it is taken to have no plants
_STEADY = 0.15  # of a cell's green share, by which it must pass a half to change from the next year's class
_LOOKS = ("green", "red", "nir")


def by_worldcover(classes: np.ndarray, in_its_year: np.ndarray, worldcover: np.ndarray) -> np.ndarray:
    """One year's green serves all. Open land that is built on later has lost the green that it shows."""
    result = classes.copy()
    is_town = (classes == BUILT) & was_town(in_its_year, worldcover)
    for own, code in _OF_WORLDCOVER.items():
        result[is_town & (worldcover == own)] = code
    return result


def was_town(in_its_year: np.ndarray, worldcover: np.ndarray) -> np.ndarray:
    """By either map, since Esri often comes to call a leafy neighbourhood built years after it was."""
    roofs = cv2.blur((worldcover == _WORLDCOVER_BUILT).astype(np.float32), (_BLOCK, _BLOCK))
    return (in_its_year == BUILT) | (roofs >= _SETTLED)


def by_imagery(maps: Mapping[int, np.ndarray], images: Mapping[int, Raster]) -> Iterator[tuple[int, np.ndarray]]:
    """Ground that has one class in every year labels each year's image, so a dry summer is no loss."""
    first, *others = maps.values()
    stable = np.where(np.logical_and.reduce([first > 0, *(each == first for each in others)]), first, 0)
    trees, open_land, built = (_inner(np.isin(stable, own)) for own in ([TREES], [CROPS, PLANTS], [BUILT]))
    later = np.zeros_like(first)  # the class of green, or else 0
    is_known = np.zeros(first.shape, bool)
    for year in sorted(maps, reverse=True):
        values, valid = images[year].read()
        looks = values[[images[year].bands.index(band) for band in _LOOKS]]
        share = _green_share(
            looks, (trees if trees.sum() >= _FEWEST_LABELS else open_land) & valid, built & valid, year
        )
        is_green = share > 0.5 + _STEADY * np.where(later > 0, -1, 1) * is_known
        kinds = np.where(later > 0, later, _kinds(looks, trees & valid, open_land & valid))
        later = np.where(valid, kinds * is_green, later).astype(np.uint8)
        is_known |= valid
        yield year, np.where((maps[year] == BUILT) & (later > 0), later, maps[year])


def _inner(mask: np.ndarray) -> np.ndarray:
    return cv2.erode(mask.view(np.uint8), np.ones((3, 3), np.uint8)) > 0


def _green_share(looks: np.ndarray, green: np.ndarray, built: np.ndarray, year: int) -> np.ndarray:
    _, red, nir = looks
    ndvi = (nir - red) / np.maximum(nir + red, 1e-3)
    if min(green.sum(), built.sum()) >= _FEWEST_LABELS:
        grey = np.percentile(ndvi[built], _GREY_PERCENTILE)
        if (contrast := np.median(ndvi[green]) - grey) > 0.15:
            return (ndvi - grey) / contrast
    raise SourceError(f"The image of {year} shows too little lasting green and built land to tell the two apart.")


def _kinds(looks: np.ndarray, trees: np.ndarray, open_land: np.ndarray) -> np.ndarray:
    """Crowns shade each other, so trees are darker in green light than lawns and fields are."""
    if min(trees.sum(), open_land.sum()) < _FEWEST_LABELS:
        return np.full(trees.shape, TREES if trees.sum() > open_land.sum() else PLANTS, np.uint8)
    between = (np.median(looks[0][trees]) + np.median(looks[0][open_land])) / 2
    return np.where(looks[0] < between, TREES, PLANTS).astype(np.uint8)
