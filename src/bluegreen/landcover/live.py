"""A map that is learnt again as each sample is drawn, and made only where somebody is looking."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import geopandas as gpd
import numpy as np
from rasterio.windows import Window

from bluegreen import progress
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.sampling import scattered
from bluegreen.geo.tiles import Tile, placed_in
from bluegreen.geo.zones import outline_of
from bluegreen.landcover.choices import Options, Scenes, settled
from bluegreen.landcover.classify import cell_size_of
from bluegreen.landcover.heights import WithHeights
from bluegreen.landcover.labels import Labels
from bluegreen.landcover.lesson import Lesson, Teacher, learn
from bluegreen.landcover.mapping import NO_CONFIDENCE
from bluegreen.workers import Workers

_EXACT_CELLS = 8_000_000  # up to which the classes' shares are estimated as in the finished map
_ROOM_BYTES = 1.2e9
_DOUBTFUL = 75  # percent of confidence, under which a place is worth a look
_HOPELESS = 35
_SEED_CELLS = 12_000_000  # that are searched for examples of each class
_SEEDS = 12  # of each class


class Doubt(NamedTuple):
    column: float
    row: float
    confidence: float  # in percent


@dataclass(frozen=True)
class Patch:
    """One tile of the map."""

    window: Window
    classes: Pixels
    confidence: np.ndarray  # in percent. Land that is unlike every class has none

    @property
    def doubt(self) -> np.ndarray:
        """From 0 where the map is sure enough, to 255."""
        return np.interp(np.arange(256), (_HOPELESS, _DOUBTFUL), (255, 0)).astype(np.uint8)[self.confidence]

    def doubts(self, side: int, is_wanted: np.ndarray | bool, count: int = 5) -> list[Doubt]:
        """The squares of least confidence on the wanted cells, well apart."""
        means = cv2.blur(np.minimum(self.confidence, 100).astype(np.float32), (side, side))
        means = np.where(is_wanted, means, np.float32(100))
        # A place at the tile's edge is judged by half its surroundings, and may be at the image's edge too.
        cv2.rectangle(means, (0, 0), (means.shape[1] - 1, means.shape[0] - 1), (100,), 2 * side)
        found = []
        for _ in range(count):
            least, _, (column, row), _ = cv2.minMaxLoc(means)
            if least < _DOUBTFUL:
                found.append(Doubt(self.window.col_off + column + 0.5, self.window.row_off + row + 0.5, least))
            cv2.circle(means, (column, row), 6 * side, (100,), cv2.FILLED)
        return found


class LiveMap:
    def __init__(self, image: Raster, heights: Raster | None, options: Options, workers: Workers) -> None:
        self.image = image
        self._cell_m = cell_size_of(image)
        self._heights = heights
        self._options = options
        self._workers = workers
        self._scenes: dict[Options, Scenes] = {}

    @property
    def sample_side(self) -> int:
        """Of a square that is worth one sample."""
        return 3 if min(self.image.grid.shape) < 1000 else 9

    def learn(self, teacher: Teacher, has_ready_model: bool) -> Lesson:
        cell_m = self._cell_m
        if isinstance(teacher, Labels):
            options = settled(self._options, self.image, cell_m, has_samples=True)
        else:
            options = replace(self._options, features="ready" if has_ready_model else "classic")
        if options not in self._scenes:
            has_heights = self._heights is not None and options.features == "ready"
            image = WithHeights(self.image, self._heights) if self._heights and has_heights else self.image
            self._scenes[options] = Scenes(image, options, cell_m, self._workers)
        is_small = self.image.grid.width * self.image.grid.height <= _EXACT_CELLS
        lesson = learn(self._scenes[options], teacher, is_quick=not is_small)
        if lesson.scene is not None:
            lesson.scene.room_bytes = _ROOM_BYTES
        return lesson

    def seeds(self, lesson: Lesson) -> gpd.GeoDataFrame:
        """Squares deep inside each class and spread over the image, from which samples can go on to correct the map."""
        side = self.sample_side
        first = lesson.tiles[0].window
        held = lesson.scene.held if lesson.scene else []
        wanted = list(dict.fromkeys([*held, *scattered(lesson.tiles)]))[: _SEED_CELLS // (first.width * first.height)]
        found: dict[int, list[tuple[float, Window]]] = {value: [] for value in lesson.names}
        with progress.step("Taking examples from the map", len(wanted)) as advance:
            for tile in wanted:
                # Describing a tile takes seconds, so it is done only while some class lacks examples.
                if held and tile not in held and min(map(len, found.values())) >= _SEEDS // 2:
                    break
                patch = patch_of(lesson, tile)
                for value, own in found.items():
                    own += _deepest(patch, value, side, -(-2 * _SEEDS // len(wanted)))
                advance()
        rows = [
            (lesson.names[value], outline_of(self.image.grid.crop(window)))
            for value, own in found.items()
            for _, window in sorted(own, key=lambda each: -each[0])[:_SEEDS]
        ]
        return gpd.GeoDataFrame(rows, columns=["class", "geometry"], crs=self.image.grid.crs)


def patch_of(lesson: Lesson, tile: Tile) -> Patch:
    described = None
    if lesson.scene is not None:
        lesson.scene.make_room([tile])
        ((_, described),) = lesson.scene.described([tile], "Describing the image")
    codes, (confidence, unlike) = lesson.mapper((tile, described))
    values = np.array([0, *lesson.names], np.int32)[codes]
    return Patch(tile.window, Pixels(values[None], codes > 0), np.where(unlike == 1, np.uint8(0), confidence))


def _deepest(patch: Patch, value: int, side: int, count: int) -> list[tuple[float, Window]]:
    """Squares of sure ground with their distances from its edge, and no two in one neighbourhood."""
    is_sure = (patch.confidence >= _DOUBTFUL) | (patch.confidence == NO_CONFIDENCE)
    own = np.pad((patch.classes.values[0] == value) & patch.classes.valid & is_sure, 1)
    depth = cv2.distanceTransform(own.view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1].copy()
    found = []
    for _ in range(count):
        _, deepest, _, (column, row) = cv2.minMaxLoc(depth)
        if deepest <= side // 2:
            break
        found.append((deepest, placed_in(Window(column - side // 2, row - side // 2, side, side), patch.window)))
        cv2.circle(depth, (column, row), int(deepest) + 6 * side, (0,), cv2.FILLED)
    return found
