"""What is learnt from samples, a stored model or the image alone, before any tile is mapped."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.geo.sampling import sample_values
from bluegreen.geo.tiles import Tile, tiles
from bluegreen.landcover.choices import Scenes, least_cells, train_best, unaided
from bluegreen.landcover.index_rules import INDEX_CLASSES, IndexRules
from bluegreen.landcover.labels import Labels
from bluegreen.landcover.mapping import TileMapper, scene_priors, sieve_halo
from bluegreen.landcover.model import LandcoverModel, Scene
from bluegreen.notes import notify

Teacher = Labels | LandcoverModel | IndexRules | None
_INDEX_TILE = 1024


@dataclass(frozen=True)
class Lesson:
    mapper: TileMapper
    names: dict[int, str]
    tiles: list[Tile]
    scene: Scene | None = None  # spectral indices need none
    samples: pd.DataFrame | None = None  # with the class that each was given while it was held out


def learn(scenes: Scenes, teacher: Teacher, is_quick: bool = False) -> Lesson:
    options = scenes.options
    if isinstance(teacher, IndexRules) or (teacher is None and options.features == "classic"):
        return _of_indices(scenes, teacher)
    samples = None
    if teacher is None:
        scene, model = unaided(scenes)
    elif isinstance(teacher, LandcoverModel):
        model = teacher
        _remark_on_method(options.method, model)
        scene = scenes.of_model(model)
    else:
        scene, model, samples = train_best(scenes, teacher)
    priors = scene_priors(scene, model, is_quick)
    mapper = TileMapper(scene.raster, model, priors, least_cells(options, scenes.cell_m, model.describer.step))
    return Lesson(mapper, model.names, scene.tiles, scene, samples)


def _of_indices(scenes: Scenes, rules: IndexRules | None) -> Lesson:
    raster = scenes.raster
    rules = rules or IndexRules.fit(sample_values(raster), raster.bands, scenes.cell_m, raster.name)
    notify(
        "maps", "With no training samples, water, green, built and bare land were mapped from spectral indices alone."
    )
    mapper = TileMapper(raster, rules, np.empty(0), least_cells(scenes.options, scenes.cell_m, 1))
    halo = rules.halo + rules.step * -(-sieve_halo(mapper.least_cells) // rules.step)
    return Lesson(mapper, INDEX_CLASSES, tiles(raster.grid, _INDEX_TILE, halo=halo))


def _remark_on_method(asked: str, model: LandcoverModel) -> None:
    own = "paper" if model.describer.paper else model.describer.method
    if asked not in ("auto", own):
        notify("maps", "A stored model keeps its own method, which is '{own}' and not '{asked}'.", own=own, asked=asked)
