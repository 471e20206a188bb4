"""Drawing, erasing and renaming the samples that teach a study's maps."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from bluegreen.editing.change import Change
from bluegreen.editing.checks import rename_answers
from bluegreen.editing.keys import as_list
from bluegreen.editing.layers import Layer
from bluegreen.editing.roles import key_of_class, role_of_class, write_roles
from bluegreen.errors import InputError
from bluegreen.geo.grid import Grid
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.polygons import area_of
from bluegreen.geo.vector import find_field, with_shapes
from bluegreen.geo.zones import outline_of
from bluegreen.landcover.labels import Labels
from bluegreen.names.text import text_of
from bluegreen.study.open_study import DraftClasses
from bluegreen.tables.values import year_of

_TRAINING = ("imagery", "training")
_ELIGIBLE = ("design", "eligible")


def can_draw(draft: DraftClasses | None) -> bool:
    """Not beside a stored model or a raster of labels."""
    teacher = draft and draft.found.teacher
    return teacher is None or (isinstance(teacher, Labels) and teacher.shapes is not None)


class Samples:
    def __init__(self, change: Change, grid: Grid, draft: DraftClasses | None) -> None:
        """`draft` is None for an image that has no classes without samples."""
        if not can_draw(draft):
            raise InputError("The maps learn from a stored model or a raster of labels. Take that off to draw samples.")
        self._change = change
        self._draft = draft
        self._grid = grid
        self._layer = Layer(change, _TRAINING, "samples.gpkg", grid)
        field = change.get("imagery", "field") or "class"
        if change.get("imagery", "rename"):
            self._layer.start_anew(self._as_renamed(field))
            change.set(("imagery", "rename"), None)
        features = self._layer.features
        self._field = find_field(features, field) or field
        self._names = _texts(features, field).str.casefold()

    def add(self, shape: shapely.Geometry, name: ClassKey, role: str, year: int | None) -> None:
        """It takes its ground from the samples of other classes. `role` counts for a class that has none yet."""
        if not (own := text_of(name).casefold()):
            raise InputError("Give the class a name.")
        if not shape.intersects(outline_of(self._grid)):
            raise InputError("There is no image there. Click on it.")
        features = self._layer.features
        is_covered = features.intersects(shape) & (self._names != own) & self._shows(year)
        covered = features[is_covered]
        left = with_shapes(covered, np.array([_without(each, shape) for each in covered.geometry], object))
        left = left[~left.is_empty]
        new = gpd.GeoDataFrame({self._field: [name]}, geometry=[shape])
        if year is not None:
            new[find_field(features, "year") or "year"] = year
        self._layer.update(pd.concat([left, new]) if len(left) else new, list(covered.index))
        kept = {own, *self._names[~is_covered], *self._names[left.index]}
        self._settle_roles(kept, {} if own in set(self._names) else {name: role})

    def begin(self, seeds: gpd.GeoDataFrame, year: int | None) -> None:
        """With examples from the map that needed no samples, whose classes keep their roles."""
        if len(self._layer.features):
            raise InputError("The study has samples already.")
        if seeds["class"].nunique() < 2:
            raise InputError("The map is sure of fewer than two classes. Start from your own classes.")
        named = seeds.rename(columns={"class": self._field}).assign(source="taken from the first map")
        self._layer.update(named if year is None else named.assign(year=year))
        self._settle_roles(set(seeds["class"].str.casefold()), {})

    def erase(self, shape: shapely.Geometry, year: int | None) -> None:
        self._remove(self._layer.features.intersects(shape) & self._shows(year))

    def remove_class(self, name: ClassKey) -> None:
        self._remove(self._names == text_of(name).casefold())

    def rename_class(self, name: ClassKey, new_name: str) -> None:
        """To a name that another class has, it joins that class."""
        if not (new_name := text_of(new_name)) or self._draft is None:
            raise InputError("Give the class a name.")
        old = text_of(name).casefold()
        if pd.api.types.is_numeric_dtype(self._layer.features[self._field]):
            self._change.set(("classes", "names", str(name)), new_name)
            return
        self._layer.replace(self._field, lambda each: text_of(each).casefold() == old, new_name)
        rename_answers(self._change, self._grid, old, new_name)
        eligible = [new_name if str(key).casefold() == old else key for key in as_list(self._change.get(*_ELIGIBLE))]
        self._change.set(_ELIGIBLE, eligible or None)
        others = set(self._names) - {old}
        role = role_of_class(self._draft, self._draft.found.legend.value(name, self._draft.found.source))
        self._settle_roles(others, {} if new_name.casefold() in others else {new_name: role})

    def _remove(self, is_removed: pd.Series) -> None:
        if is_removed.any():
            self._layer.update(removed=list(is_removed.index[is_removed]))
            self._settle_roles(set(self._names[~is_removed]), {})

    def _shows(self, year: int | None) -> pd.Series:
        """A sample of a year with no image counts as one of no year."""
        years = _texts(self._layer.features, "year").map(year_of)
        mapped = list(map(int, self._change.get("imagery", "years") or ()))
        return ~years.isin(mapped) | (years == year) | (year is None)

    def _settle_roles(self, kept: set[str], new: dict[ClassKey, str]) -> None:
        """The study lists no class that has no sample."""
        draft = self._draft
        keys = [key_of_class(draft, value) for value in draft.found.legend.names] if draft else []
        gone = [key for key in keys if str(key).casefold() not in kept]
        if new or gone or not len(self._names):
            write_roles(self._change, draft, new, gone)

    def _as_renamed(self, field: str) -> gpd.GeoDataFrame:
        labels = self._draft and self._draft.found.teacher
        assert isinstance(labels, Labels) and labels.shapes is not None
        return labels.shapes.assign(**{field: labels.shapes["value"].map(labels.names)}).drop(columns="value")


def _texts(features: gpd.GeoDataFrame, field: str) -> pd.Series:
    found = find_field(features, field)
    return (features[found].map(text_of) if found else pd.Series("", features.index)).astype(object)


def _without(sample: shapely.Geometry, shape: shapely.Geometry) -> shapely.Geometry:
    return area_of(sample - shape) if sample.area else sample - shape
