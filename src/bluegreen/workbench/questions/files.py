"""The study's files as they were understood, and those that it could use."""

from contextlib import suppress
from functools import partial

import numpy as np

from bluegreen.editing.inputs import entry_of
from bluegreen.editing.keys import KeyPath, value_at
from bluegreen.editing.loose_files import loose_files
from bluegreen.errors import InputError
from bluegreen.geo.paints import as_amounts, as_photo
from bluegreen.geo.plane import Plane
from bluegreen.geo.raster import Raster
from bluegreen.geo.sampling import sample_values
from bluegreen.landcover.classify import with_standard_names
from bluegreen.outputs.ledger import written_by
from bluegreen.study import readings
from bluegreen.study.readings import Reading
from bluegreen.study.toml_file import path_in
from bluegreen.workbench.desk import Desk, task
from bluegreen.workbench.messages import of_error
from bluegreen.workbench.questions.forms import Answer, features, picture, table
from bluegreen.workbench.shared import canvas_if_any, file_reading
from bluegreen.workbench.stamps import file_stamp

_MOST_SHOWN = 60_000  # shapes
# The keys that say how a file is read.
_BEARING: dict[str, dict[str, KeyPath]] = {
    "districts": {"column": ("districts", "field")},
    "population": {"column": ("access", "field")},
    "samples": {"column": ("imagery", "field"), "rename": ("imagery", "rename")},
    "reference": {"column": ("reference_field",)},
}


@task("files", "folder")
def folder_files(desk: Desk) -> list[Answer]:
    results = written_by(desk.results, "run") if desk.results == desk.folder else set()
    return list(map(vars, loose_files(desk.folder, [path for path in desk.files() if path not in results])))


@task("files", "all")
def completeness(desk: Desk) -> None:
    desk.study.settings()


@task("files", "all", most_kept=200)
def file_summary(desk: Desk, slot: str, name: str, year: int | None) -> Answer:
    try:
        reading = _read(desk, slot, name, year)
    except InputError as error:
        fields = []
        with suppress(InputError):
            path = path_in(desk.folder, name)
            fields = readings.fields_of(path) if readings.is_of_shapes(path, slot) else []
        return {"facts": {}, "fields": fields, "error": of_error(error, desk.folder)}
    return {"facts": reading.facts, "fields": [] if reading.table is None else list(reading.table), "error": None}


@task("pictures", "all", most_kept=4)
def file_view(desk: Desk, slot: str, name: str, year: int | None) -> Answer:
    """On a plane of its own, if the study has none that it fits."""
    reading = _read(desk, slot, name, year)
    canvas = canvas_if_any(desk)
    view: Answer = {"table": None if reading.table is None else table(reading.table)}
    if reading.shapes is not None and reading.grid is not None:
        plane = Plane.of(reading.grid)
        names = {"name": reading.names[:_MOST_SHOWN]} if reading.names else {}
        view |= {"plane": plane_of(plane), "shapes": features(plane, reading.shapes.geometry[:_MOST_SHOWN], names)}
    elif reading.raster is not None and not (canvas and slot in ("image", "landcover")):
        plane = canvas.plane if canvas else Plane.of(reading.raster.grid)
        view |= {"plane": plane_of(plane), **_raster_view(desk, plane, reading.raster)}
    return view


def plane_of(plane: Plane) -> Answer:
    return {"extent": plane.extent(plane.grid.whole), "aspect": plane.aspect, "unit_m": plane.unit_m}


def _raster_view(desk: Desk, plane: Plane, raster: Raster) -> Answer:
    if len(raster.bands) > 1:
        image = with_standard_names(raster)
        return {"picture": picture(desk, plane, image, partial(as_photo, image), True)}
    low, high = np.percentile(sample_values(raster), [1, 99]).tolist()
    return {"picture": picture(desk, plane, raster, partial(as_amounts, low, high), False), "range": [low, high]}


def _read(desk: Desk, slot: str, name: str, year: int | None) -> Reading:
    """It is read again only when the file, the ground or a key that bears on it has changed."""
    keys = desk.keys()
    entry = entry_of(keys, slot, name, year)
    paths = {"table": entry.keys} if slot == "table" else _BEARING.get(slot, {})
    choices = {choice: value_at(keys, path) for choice, path in paths.items()}
    return desk.get(file_reading, slot=slot, name=name, choices=choices, stamp=file_stamp(name, desk.folder))
