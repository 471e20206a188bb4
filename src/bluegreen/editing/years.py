"""Giving an image or a map another year. What was drawn on it goes with it."""

from bluegreen.editing.change import Change
from bluegreen.editing.inputs import band_files, drop_file, place_file
from bluegreen.editing.layers import Layer
from bluegreen.editing.slots import SLOTS
from bluegreen.geo.grid import Grid
from bluegreen.geo.vector import find_field, is_vector
from bluegreen.names.text import text_of
from bluegreen.tables.values import year_of

_DATED = {"samples": "samples.gpkg", "reference": "checked.gpkg"}


def move_to_year(change: Change, grid: Grid | None, slot_name: str, name: str, year: int, new_year: int) -> None:
    """`grid` is None while the images cannot be opened, and so have not been drawn on."""
    images = SLOTS["image"].keys
    if slot_name == "image" and (files := band_files(change, year)) and not change.get(*images, str(new_year)):
        change.set((*images, str(new_year)), files)  # they are one image
        change.set((*images, str(year)), None)
    else:
        drop_file(change, slot_name, name, year)
        place_file(change, slot_name, name, new_year)
    if grid is None or change.get(*SLOTS[slot_name].keys, str(year)):
        return
    for dated, new_name in _DATED.items():
        if is_vector(change.get(*SLOTS[dated].keys)):
            layer = Layer(change, SLOTS[dated].keys, new_name, grid)
            if field := find_field(layer.features, "year"):
                is_text = layer.features[field].dtype.kind not in "iuf"
                layer.replace(
                    field, lambda each: year_of(text_of(each)) == year, str(new_year) if is_text else new_year
                )
