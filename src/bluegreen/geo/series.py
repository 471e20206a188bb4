"""Several maps given at once, what to call each, and one legend for them all."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from bluegreen.errors import InputError
from bluegreen.geo.legend import ClassKey, Legend
from bluegreen.geo.outside import NoData
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.reading import RasterLike, open_maps

Label = TypeVar("Label")
Maps: TypeAlias = RasterLike | Sequence[RasterLike] | Mapping[int, RasterLike]


def labelled(maps: Maps) -> dict[int | str, RasterLike]:
    """Maps by year where that is given or every file name holds one, and otherwise by name or position."""
    if isinstance(maps, Mapping | list | tuple) and not maps:
        raise InputError("No map was given. Name at least one.")
    if isinstance(maps, Mapping):
        return dict(sorted(maps.items()))
    sources = list(maps) if isinstance(maps, list | tuple) else [maps]
    paths = [source.name if isinstance(source, DatasetReader) else source for source in sources]
    names = [Path(path).stem if isinstance(path, str | os.PathLike) else "" for path in paths]
    years = [re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", name) for name in names]
    if all(len(found) == 1 for found in years) and len({found[0] for found in years}) == len(sources):
        return dict(sorted(zip((int(found[0]) for found in years), sources, strict=True)))
    distinct = all(names) and len(set(names)) == len(names)
    return dict(zip(names if distinct else (f"map {index + 1}" for index in range(len(sources))), sources, strict=True))


def open_series(
    sources: Mapping[Label, RasterLike], classes: Iterable[ClassKey], cell_size_m: float | None, nodata: NoData
) -> dict[Label, Raster]:
    rasters = open_maps(sources.values(), classes=classes, cell_size_m=cell_size_m, nodata=nodata)
    return _on_one_legend(dict(zip(sources, rasters, strict=True)))


def require_one_version(sources: Iterable[RasterLike]) -> None:
    """Before maps are compared. WorldCover's files say their version in their names."""
    names = [Path(source).name for source in sources if isinstance(source, str | os.PathLike)]
    versions = {found[1] for name in names if (found := re.search(r"WorldCover.*_(v\d{3})", name, re.IGNORECASE))}
    if len(versions) > 1:
        raise InputError(
            f"The maps are versions {' and '.join(sorted(versions))} of WorldCover, which differ by their method far "
            "more than by change on the ground. Take one of them, or Esri's annual maps."
        )


def _on_one_legend(rasters: dict[Label, Raster]) -> dict[Label, Raster]:
    """Maps that were classified apart may number the same class differently. Their names decide."""
    legends = [raster.legend for raster in rasters.values()]
    names: dict[int, str] = {}
    colours = {value: colour for legend in reversed(legends) for value, colour in legend.colours.items()}
    for value, name in (pair for legend in legends for pair in legend.names.items()):
        if name not in names.values():
            names[max(names) + 1 if value in names else value] = name
    value_of = {name: value for value, name in names.items()}
    shared = Legend(names, colours)
    return {
        label: Renumbered(raster, {value: value_of[name] for value, name in raster.legend.names.items()}, shared)
        for label, raster in rasters.items()
    }


class Renumbered(Raster):
    def __init__(self, source: Raster, numbers: dict[int, int], legend: Legend) -> None:
        self._source = source
        self._numbers = {old: new for old, new in numbers.items() if old != new}
        self.name = source.name
        self.grid = source.grid
        self.bands = source.bands
        self.legend = legend
        self.files = source.files
        self.dtype = np.result_type(source.dtype, *map(np.min_scalar_type, self._numbers.values()))

    def _read_inside(self, window: Window) -> Pixels:
        values, valid = self._source.read(window)
        renumbered = values.astype(self.dtype, copy=bool(self._numbers))
        for old, new in self._numbers.items():
            renumbered[values == old] = new
        return Pixels(renumbered, valid)
