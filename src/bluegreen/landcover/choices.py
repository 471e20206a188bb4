"""How an image is to be classified: by which features and units, and to what mapping unit."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from bluegreen.errors import InputError, listing, require_choice
from bluegreen.geo.raster import BandChoice, Raster
from bluegreen.geo.sampling import sample_values, scattered
from bluegreen.imaging.colour import ColourSpace
from bluegreen.landcover.features import Describer
from bluegreen.landcover.labels import Labels, sample_cells
from bluegreen.landcover.mapping import sieve_halo
from bluegreen.landcover.model import LandcoverModel, Scene, train
from bluegreen.landcover.ready.backbone import NoBackboneError, find_weights
from bluegreen.landcover.ready.describer import (
    CLASSES,
    COARSEST_M,
    HEIGHT,
    ReadyDescriber,
    colour_bands,
    suits,
    true_colour,
)
from bluegreen.landcover.ready.unaided import Unaided
from bluegreen.notes import Note, collect_notes, notify, repeat
from bluegreen.workers import Workers

FEATURES = ("auto", "ready", "classic")
METHODS = ("auto", "regions", "pixels", "paper")
REGION_STEP = 12  # cells across a region, at most. On coarser images it is about 20 m
COARSE_M = 8.0  # from here up, a superpixel would swallow ponds and pocket parks
_CLEARLY_BETTER = 0.05  # separability by which a later method must beat the first
_MAX_LEAST_CELLS = 250_000  # a larger mapping unit is taken for a slip of unit
_OTHER_SCALE = 4  # times, by which no change of light moves an image's white
_FINEST_STEP = 3
_LEAST_SIDE = 20  # regions across an image, below which samples teach pixels
_LEVEL_TILES = 8  # from which the infrared's levels are read


@dataclass(frozen=True)
class Options:
    method: str = "auto"
    min_area_m2: float | None = None
    coordinates: bool = False
    seed: int = 0
    features: str = "auto"
    backbone: Path | None = None

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_choice("features", self.features, FEATURES)


def settled(options: Options, raster: Raster, cell_m: float | None, has_samples: bool) -> Options:
    """With the features that will be used in place of "auto"."""
    can_be_ready = suits(raster, cell_m) and options.method in ("auto", "regions") and not options.coordinates
    if options.features == "ready" and not can_be_ready:
        raise InputError(
            f"The ready model needs red, green and blue bands finer than {COARSEST_M:g} m, and takes neither "
            f"coordinates nor the methods pixels and paper. For {raster.name}, use the classic features."
        )
    if options.features != "auto":
        return options
    if has_samples and min(raster.grid.shape) < _LEAST_SIDE * _region_step(cell_m):
        return replace(options, features="classic")
    if not can_be_ready:
        if has_samples and options.method == "auto" and _may_be_photo(raster, cell_m):
            notify("maps", "The bands have no names, so classic features were used. Name them for the ready model.")
        return replace(options, features="classic")
    try:
        if has_samples:
            find_weights(options.backbone)
    except NoBackboneError:
        notify(
            "maps", "The ready model could not be downloaded, so classic features were used. They are less accurate."
        )
        return replace(options, features="classic")
    return replace(options, features="ready")


def _may_be_photo(raster: Raster, cell_m: float | None) -> bool:
    return cell_m is not None and cell_m < COARSEST_M and len(raster.bands) >= 3 and not any(colour_bands(raster))


@dataclass
class Scenes:
    """An image in each of the ways to describe it. They are kept, so that new samples find it described."""

    raster: Raster
    options: Options
    cell_m: float | None
    workers: Workers
    _classic: dict[int, Scene] = field(default_factory=dict)

    @cached_property
    def ready(self) -> Scene:
        return self._described_by(ReadyDescriber.fit(self.raster, self.cell_m))

    def classic(self, step: int) -> Scene:
        if step not in self._classic:
            is_paper = self.options.method == "paper"
            describer = Describer(self.raster.bands, self._colour, step, is_paper, self.options.coordinates)
            self._classic[step] = self._described_by(describer)
        return self._classic[step]

    def of_model(self, model: LandcoverModel) -> Scene:
        image = as_trained(self.raster, model, self.cell_m)
        return scene_of(image, model.describer, self.options, self.cell_m, self.workers)

    @cached_property
    def _colour(self) -> ColourSpace:
        return ColourSpace.fit(sample_values(self.raster), self.raster.bands)

    def _described_by(self, describer: Describer | ReadyDescriber) -> Scene:
        return scene_of(self.raster, describer, self.options, self.cell_m, self.workers)


def unaided(scenes: Scenes) -> tuple[Scene, LandcoverModel]:
    scene = scenes.ready
    describer = scene.describer
    assert isinstance(describer, ReadyDescriber)
    features = []
    if "nir" in describer.bands:
        described = scene.described(scattered(scene.tiles)[:_LEVEL_TILES], "Reading the infrared")
        features = [found.features[::5] for _, found in described]
    return scene, LandcoverModel(describer, Unaided.fit(describer, features), CLASSES, None, scenes.cell_m)


def _region_step(cell_m: float | None) -> int:
    return REGION_STEP if cell_m is None else int(np.clip(round(20 / cell_m), 4, REGION_STEP))


def scene_of(
    raster: Raster, describer: Describer | ReadyDescriber, options: Options, cell_m: float | None, workers: Workers
) -> Scene:
    halo = sieve_halo(least_cells(options, cell_m, describer.step))
    if isinstance(describer, ReadyDescriber):
        raster = describer.photo(raster, find_weights(options.backbone), workers.unless_remote.count)
    return Scene(raster, describer, describer.tiles(raster.grid, halo), workers)


def least_cells(options: Options, cell_m: float | None, step: int) -> int:
    if options.min_area_m2 is None or cell_m is None:
        return 3 if step == 1 and options.method != "paper" else 1  # a superpixel is already a minimum mapping unit
    cells = options.min_area_m2 / cell_m**2
    if not 0 <= cells <= _MAX_LEAST_CELLS:
        raise InputError(
            f"A minimum area of {options.min_area_m2:g} m2 is not within 0 to {_MAX_LEAST_CELLS:,} cells. Change it."
        )
    return int(np.ceil(cells - 1e-6))


def train_best(scenes: Scenes, labels: Labels) -> tuple[Scene, LandcoverModel, pd.DataFrame]:
    """Resolution says whether regions are possible. Pixels then replace them only by validating clearly better."""
    raster = scenes.raster
    options = scenes.options
    cell_m = scenes.cell_m
    cells = sample_cells(labels, raster.grid, options.seed, scenes.workers)
    if options.features == "ready":
        return scenes.ready, *train(scenes.ready, cells, labels, cell_m, options.seed)
    step = _region_step(cell_m)
    too_coarse = (cell_m or 0) >= COARSE_M or min(raster.grid.shape) < _LEAST_SIDE * step
    steps = {
        "auto": [1] if too_coarse else [step, 1],
        "regions": [step],
        "pixels": [1],
        "paper": [_FINEST_STEP if too_coarse else step],
    }[options.method]
    trials: list[tuple[float, list[Note], tuple[Scene, LandcoverModel, pd.DataFrame]]] = []
    for each in steps:
        scene = scenes.classic(each)
        with collect_notes() as notes:
            model, samples = train(scene, cells, labels, cell_m, options.seed)
        separability = model.separability or 0
        trials.append((separability - (_CLEARLY_BETTER if trials else 0), notes, (scene, model, samples)))
        if separability > 1 - _CLEARLY_BETTER:
            break
    _, notes, best = max(trials, key=lambda trial: trial[0])
    repeat(notes)
    return best


def as_trained(raster: Raster, model: LandcoverModel, cell_m: float | None) -> Raster:
    """The image with its bands in the model's order."""
    ordered = _in_order(raster, model, cell_m)
    if model.is_ready:
        own = true_colour(ordered, model.describer.bands).mixing[:, :-1].max()
        if not 1 / _OTHER_SCALE < own / model.describer.colour.mixing[:, :-1].max() < _OTHER_SCALE:
            raise InputError(
                f"{raster.name} has its numbers on another scale than the model's image, as 16 bits are to 8. "
                "Convert it, or train on it."
            )
    return ordered


def _in_order(raster: Raster, model: LandcoverModel, cell_m: float | None) -> Raster:
    wanted = model.describer.bands
    if HEIGHT in wanted and HEIGHT not in raster.bands:
        raise InputError(f"The model learnt with heights, and {raster.name} has none. Give them with --heights.")
    if cell_m and model.cell_size_m and not 2 / 3 < cell_m / model.cell_size_m < 1.5:
        raise InputError(
            f"{raster.name} has cells of {cell_m:.3g} m, but the model learnt at {model.cell_size_m:.3g} m. "
            "Resample the image, or train on it."
        )
    if all(wanted) and set(wanted) <= set(raster.bands) and len(set(wanted)) == len(wanted):
        return BandChoice(raster, [raster.bands.index(band) for band in wanted], wanted)
    if len(wanted) == len(raster.bands) and not (all(wanted) and all(raster.bands)):
        return BandChoice(raster, range(len(wanted)), wanted)
    have, need = (listing(band or "unnamed" for band in names) for names in (raster.bands, wanted))
    raise InputError(f"{raster.name} has the bands {have}, but the model needs {need}. Give those (see --bands).")
