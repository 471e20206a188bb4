"""What a file can be to a study, and which files a study names. It imports little."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from bluegreen.editing.keys import KeyPath, as_list, value_at

Kind = Literal["raster", "shapes", "table", "folder", "osm", "model"]


@dataclass(frozen=True)
class Slot:
    keys: KeyPath
    kinds: tuple[Kind, ...]
    count: Literal["one", "many", "one a year", "many a year"] = "one"
    is_section: bool = False  # whether it may be a section with a `file`


SLOTS = {
    "image": Slot(("imagery", "years"), ("raster", "folder"), "many a year"),
    "landcover": Slot(("landcover", "years"), ("raster", "shapes"), "one a year"),
    "boundary": Slot(("boundary",), ("shapes",)),
    "districts": Slot(("districts",), ("shapes",), is_section=True),
    "samples": Slot(("imagery", "training"), ("shapes", "raster")),
    "model": Slot(("imagery", "model"), ("model",)),
    "reference": Slot(("reference",), ("shapes",)),
    "backdrop": Slot(("backdrop",), ("raster",)),
    "population": Slot(("access", "population"), ("shapes", "raster")),
    "parks": Slot(("access", "parks"), ("shapes",)),
    "water": Slot(("access", "water"), ("shapes",)),
    "streets": Slot(("access", "streets"), ("shapes",)),
    "osm": Slot(("access", "osm"), ("osm",)),
    "table": Slot(("tables",), ("table",), "many", is_section=True),
    "indicators": Slot(("index", "indicators"), ("table",)),
    "judgements": Slot(("index", "judgements"), ("table",), "many"),
    "thermal": Slot(("services", "thermal"), ("raster", "folder")),
    "terrain": Slot(("services", "terrain"), ("raster",)),
    "daily_rain": Slot(("services", "daily_rain"), ("table",)),
    "sites": Slot(("design", "sites"), ("shapes",)),
    "parcels": Slot(("design", "parcels"), ("shapes",)),
    "buildings": Slot(("design", "buildings"), ("shapes",)),
    "exclusions": Slot(("design", "exclusions"), ("shapes",), "many"),
    "locked": Slot(("design", "locked"), ("shapes",)),
    "plan": Slot(("design", "drawn"), ("shapes",), "many"),
}


@dataclass(frozen=True)
class Entry:
    slot: str
    name: str  # as the study writes it
    keys: KeyPath  # of that name, or of its section
    year: int | None = None


def entries(keys: Mapping[str, Any]) -> Iterator[Entry]:
    for slot_name, slot in SLOTS.items():
        for path, year in _places(value_at(keys, slot.keys), slot):
            if isinstance(name := value_at(keys, (*path, "file")), str):
                yield Entry(slot_name, name, path, year)


def _places(value: Any, slot: Slot) -> Iterator[tuple[KeyPath, int | None]]:
    if isinstance(value, dict) and not slot.is_section:
        for key, files in sorted(value.items()):
            year = int(key) if slot.count.endswith("year") and key.isdecimal() else None
            yield from (((*slot.keys, key, *position), year) for position in _positions(files))
    elif value is not None:
        yield from (((*slot.keys, *position), None) for position in _positions(value))


def _positions(value: Any) -> list[tuple[int, ...]]:
    return [(position,) for position in range(len(as_list(value)))] if isinstance(value, list) else [()]
