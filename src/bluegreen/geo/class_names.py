"""The names and colours of classes, wherever a raster file or a GIS keeps them."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import rasterio.shutil
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader, MemoryFile

from bluegreen.geo.legend import Legend

CLASS_NAMES_TAG = "CLASS_NAMES"
_NAME_WORDS = ("class", "name", "label", "cover", "categor", "type", "desc", "名称", "类")  # the likeliest first
Table = Mapping[str, list[Any]]


def read_legend(dataset: DatasetReader, path: Path) -> Legend:
    """bluegreen's own tag comes first, then ArcGIS's attribute table, then whatever GDAL holds."""
    names = _tagged(dataset)
    if not names and dataset.count == 1:
        names = _of_table(_arcgis_table(path)) or _held_by_gdal(dataset)
    palette = dataset.colormap(1) if dataset.colorinterp[0] == ColorInterp.palette else {}
    return Legend(names, {value: colour[:3] for value, colour in palette.items() if not names or value in names})


def _tagged(dataset: DatasetReader) -> dict[int, str]:
    try:
        return {int(value): str(name) for value, name in json.loads(dataset.tags()[CLASS_NAMES_TAG]).items()}
    except (KeyError, ValueError, AttributeError):
        return {}


def _arcgis_table(path: Path) -> Table:
    table = Path(f"{path}.vat.dbf")
    if not table.is_file():
        return {}
    from bluegreen.geo.layer_file import read_dbase

    return read_dbase(table).to_dict("list")


def _held_by_gdal(dataset: DatasetReader) -> dict[int, str]:
    """Rasterio shows neither category names nor attribute tables, but a VRT of any format spells both out."""
    if dataset.driver == "GTiff" and len(dataset.files) < 2:
        return {}
    with MemoryFile(ext=".vrt") as memory:
        rasterio.shutil.copy(dataset, memory.name, driver="VRT")
        root = ElementTree.fromstring(memory.read().decode(errors="replace"))
    fields = [field.findtext("Name", "") for field in root.iter("FieldDefn")]
    rows = [[cell.text for cell in row] for row in root.iter("Row")]
    table = {field: [row[index] for row in rows] for index, field in enumerate(fields)}
    return _of_table(table) or _distinct(enumerate(category.text for category in root.iter("Category")))


def _of_table(table: Table) -> dict[int, str]:
    """The text field that best tells the classes apart. A table without a field of values has a row for each."""
    columns = {heading.casefold(): cells for heading, cells in table.items()}
    texts = {heading: cells for heading, cells in columns.items() if any(map(_is_name, cells))}
    if not texts:
        return {}

    def merit(heading: str) -> tuple[int, int]:
        rank = next((index for index, word in enumerate(_NAME_WORDS) if word in heading), len(_NAME_WORDS))
        return len(set(filter(_is_name, texts[heading]))), -rank

    worded = [heading for heading in texts if any(word in heading for word in _NAME_WORDS)]
    names = texts[max(worded or texts, key=merit)]
    with suppress(ValueError, TypeError):
        return _distinct(
            zip((int(float(cell)) for cell in columns.get("value", range(len(names)))), names, strict=True)
        )
    return {}


def _is_name(cell: object) -> bool:
    return isinstance(cell, str) and any(map(str.isalpha, cell)) and not cell.startswith("#")


def _distinct(pairs: Iterable[tuple[int, object]]) -> dict[int, str]:
    """Classes that share a name keep their numbers, or they could not be told apart."""
    names = {value: str(name).strip() for value, name in pairs if _is_name(name)}
    counts = Counter(names.values())
    return {value: name if counts[name] == 1 else f"{name} ({value})" for value, name in names.items()}
