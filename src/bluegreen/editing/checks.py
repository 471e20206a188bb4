"""The points that a map is checked by, and what is found at each."""

import geopandas as gpd
import pandas as pd
import shapely

from bluegreen.editing.change import Change
from bluegreen.editing.layers import Layer
from bluegreen.editing.roles import key_of_class
from bluegreen.errors import InputError, require_choice
from bluegreen.geo.grid import Grid
from bluegreen.geo.vector import find_field, require_field
from bluegreen.landcover.accuracy import reference_field
from bluegreen.names.text import text_of
from bluegreen.study.open_study import DraftClasses

_REFERENCE = ("reference",)
_NEW_NAME = "checked.gpkg"


def start_check(change: Change, grid: Grid, points: gpd.GeoDataFrame) -> None:
    """The file of an earlier check is left as it is."""
    change.set(_REFERENCE, None)
    change.set(("reference_field",), None)
    Layer(change, _REFERENCE, _NEW_NAME, grid).update(points)


def check_point(change: Change, grid: Grid, draft: DraftClasses, place: shapely.Point, value: int | None) -> None:
    """None leaves it unchecked."""
    layer = Layer(change, _REFERENCE, _NEW_NAME, grid)
    distances = layer.features.distance(place)
    if not distances.min() ** 2 < abs(grid.transform.determinant) / 100:
        raise InputError("That point is no longer among those to check.")
    field = require_field(layer.features, _field(change, layer), _NEW_NAME)
    truth: int | str | None = value
    if value is not None:
        require_choice("class", value, draft.classes.legend.colours)
        truth = value if pd.api.types.is_numeric_dtype(layer.features[field]) else str(key_of_class(draft, value))
    layer.update(assigned={(int(distances.idxmin()), field): truth})


def rename_answers(change: Change, grid: Grid, name: str, new_name: str) -> None:
    layer = Layer(change, _REFERENCE, _NEW_NAME, grid)
    if field := find_field(layer.features, _field(change, layer)):
        layer.replace(field, lambda answer: text_of(answer).casefold() == name.casefold(), new_name)


def _field(change: Change, layer: Layer) -> str:
    return reference_field(layer.features, change.get("reference_field"))
