"""What a graded study hands to its report."""

from typing import Any

import pandas as pd

from bluegreen.geo.raster import Raster
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.tiles import grown
from bluegreen.notes import Note
from bluegreen.quality.index import index_tables
from bluegreen.quality.uncertainty import uncertainty
from bluegreen.report.results import Atlas, Results
from bluegreen.study.areas import StudyArea
from bluegreen.study.cache import Cache
from bluegreen.study.designing import Designed
from bluegreen.study.modelling import model_study
from bluegreen.study.stages import Graded, Measured
from bluegreen.workers import Workers

_DRAWS = 2000
_MOST_DRAWN = 20_000_000


def summarise(graded: Graded, designed: Designed, cache: Cache, workers: Workers, notes: list[Note]) -> Results:
    study = graded.study
    index = graded.index
    parts = [
        {"classes": _classes(city.area), "map_quality": city.maps.quality, **city.tables} for city in graded.cities
    ]
    names = dict.fromkeys(name for part in parts for name in part)
    measured = {name: pd.concat([part[name] for part in parts if name in part], ignore_index=True) for name in names}
    modelled = model_study(study, index, graded.known, measured.get("metrics"), cache, workers)
    tables = index_tables(index) | {"data": graded.known.reset_index()} | measured | modelled.tables | designed.tables
    draws = min(_DRAWS, _MOST_DRAWN // len(index.table))
    tables["uncertainty"] = uncertainty(index, draws, seed=study.seed)
    method = index.method
    facts = {
        "weights": list(method.weightings),
        "normalise": method.normalise,
        "aggregate": method.aggregate,
        "fill": method.fill,
        "thresholds": index.grader.thresholds,
        "draws": draws,
        "seed": study.seed,
        "target": study.model.target,
    } | designed.facts
    atlases = [atlas_of(city, designed) for city in graded.cities]
    tables = {name: table for name, table in tables.items() if len(table)}
    return Results(study.title, study.language, study.synthetic, tables, list(notes), modelled.verdicts, facts, atlases)


def _classes(area: StudyArea) -> pd.DataFrame:
    return area.classes.table.assign(place=area.place)[["place", *area.classes.table]]


def atlas_of(city: Measured, designed: Designed) -> Atlas:
    """The study area and a margin around it."""
    area = city.area
    window = city.area.grid.whole
    if area.boundary is not None:
        tight = area.grid.window_over(area.boundary.bounds) or window
        window = grown(tight, max(tight.width, tight.height) // 7).intersection(window)

    def cropped(rasters: dict[Any, Any]) -> dict[Any, Raster]:
        return {key: raster.on(area.grid.crop(window), categorical=True) for key, raster in rasters.items()}

    changes = {
        path.stem.removeprefix("gain_loss_"): FileRaster(path) for path in sorted(city.change_folder.glob("*.tif"))
    }
    images = area.rasters if area.is_imagery else {}
    sizes = area.sizes.rows(window.row_off, window.height)
    rasters = cropped(city.maps.rasters), cropped(images), cropped(changes)
    return Atlas(area.place, sizes, area.classes.labelled_legend, area.zones, *rasters, designed.drawings(cropped))
