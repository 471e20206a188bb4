"""Giving a study its files, and saying how they are to be read."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import count
from typing import Any

from bluegreen.addresses import Address
from bluegreen.editing.change import Change
from bluegreen.editing.keys import KeyPath, as_list
from bluegreen.editing.slots import SLOTS, Entry, entries
from bluegreen.errors import InputError, require_choice

# Those that name no file and no address, so that a page can lead the study to neither.
_SETTINGS = re.compile(
    r"title|place|language|cell_size_m|nodata|reference_field|districts\.field|landcover\.field|classes\.(legend|names\.-?\d+)"
    r"|imagery\.(bands|field|features|method|min_area_m2|base_year)"
    r"|tables(\.\d+)?\.(sheet|place|place_column|year|rows|decimal|encoding|as_written|rename_places\..+)"
    r"|index\.(weights|aggregate|accept_inconsistent)|access\.(field|per|distance_m|min_area_ha)"
    r"|services\.(rain_mm)|open_data\.(years|skip)"
    r"|design\.(budget|objective|kinds|eligible|currency|alternatives|min_area_ha|rates\.\w+)"
)
_BANDS = ("imagery", "bands")
_OF_ONE_FILE: dict[str, list[KeyPath]] = {
    "samples": [("imagery", "field"), ("imagery", "rename")],
    "reference": [("reference_field",)],
    "population": [("access", "field"), ("access", "per")],
}


def change_setting(change: Change, path: KeyPath, value: Any) -> None:
    if not _SETTINGS.fullmatch(".".join(map(str, path))):
        raise InputError(f"'{'.'.join(map(str, path))}' is not a setting that can be changed here.")
    change.set(path, value)


def use_file(change: Change, slot_name: str, name: str, year: int | None) -> None:
    """`name` is that of a file in the study's folder, or of one that it uses already."""
    require_choice("use of a file", slot_name, SLOTS)
    file = Address.of(change.path_of(name)).file
    if not (file.exists() and change.holds(file)) and name not in (entry.name for entry in entries(change.keys)):
        raise InputError(f"{name} is not in the study's folder. Add it first.")
    other = {"image": "landcover", "landcover": "image"}.get(slot_name)
    if other and change.get(*SLOTS[other].keys):
        raise InputError("Maps made by different methods do not compare, so give images or finished maps, not both.")
    _forget_how_read(change, slot_name)
    place_file(change, slot_name, name, year)


def drop_file(change: Change, slot_name: str, name: str, year: int | None) -> None:
    """The file itself stays."""
    entry = entry_of(change.keys, slot_name, name, year)
    if slot_name == "image" and (bands := _bands_of_files(change, year)):
        del bands[band_files(change, year).index(name)]
        change.set(_BANDS, bands or None)
    is_last = isinstance(entry.keys[-1], int) and len(change.get(*entry.keys[:-1])) == 1
    change.set(entry.keys[:-1] if is_last else entry.keys, None)
    _forget_how_read(change, slot_name)


def _forget_how_read(change: Change, slot_name: str) -> None:
    for keys in _OF_ONE_FILE.get(slot_name, ()):
        change.set(keys, None)


def tag_layer(change: Change, slot_name: str, name: str, year: int | None, tags: Sequence[str]) -> None:
    """With what its file does not state: a coordinate system, a Chinese datum or an encoding."""
    if not all(re.fullmatch(r"[\w:-]+", tag) for tag in tags):
        raise InputError("Give a system such as EPSG:4547, gcj02 or bd09, or an encoding such as gbk.")
    entry = entry_of(change.keys, slot_name, name, year)
    plain = name.removesuffix("".join(f"@{tag}" for tag in Address.of(name).tags))
    keys = (*entry.keys, "file") if isinstance(change.get(*entry.keys), dict) else entry.keys
    change.set(keys, "@".join([plain, *tags]))


def entry_of(keys: dict[str, Any], slot_name: str, name: str, year: int | None) -> Entry:
    for entry in entries(keys):
        if (entry.slot, entry.name, entry.year) == (slot_name, name, year):
            return entry
    raise InputError(f"The study no longer uses {name}.")


def place_file(change: Change, slot_name: str, name: str, year: int | None) -> None:
    slot = SLOTS[slot_name]
    keys = slot.keys
    if slot.count.endswith("year"):
        if year is None:
            raise InputError("Give the year that it shows.")
        keys = (*keys, str(year))
    present = change.get(*keys)
    if present and slot.count == "one a year":
        raise InputError(f"The study has a map of {year} already. Take that off first, or give another year.")
    if slot_name == "plan" and not isinstance(present, str | list):
        change.set((*keys, Address.of(name).name), name)
    elif present and slot_name == "image":
        _add_to_image(change, keys, name, year)
    elif present and slot.count.startswith("many"):
        change.set((*keys, len(as_list(present))), name)
    else:
        change.set(keys, None if isinstance(present, dict) else name)
        change.set(keys, name)


def _add_to_image(change: Change, keys: KeyPath, name: str, year: int | None) -> None:
    """Bands are named by their order. So a file that comes back takes its old place, and names move with files."""
    files = as_list(change.get(*keys))
    position = bisect(files, name) if files == sorted(files) else len(files)
    if bands := _bands_of_files(change, year):
        unnamed = next(each for number in count(1) if (each := f"band {number}") not in bands)
        change.set(_BANDS, [*bands[:position], unnamed, *bands[position:]])
    if position == len(files):
        change.set((*keys, position), name)
    else:
        change.set(keys, [*files[:position], name, *files[position:]])


def band_files(change: Change, year: int | None) -> list[str]:
    """Those of a year, if each is one of the named bands."""
    files = as_list(change.get(*SLOTS["image"].keys, str(year)))
    return list(files) if len(files) == len(as_list(change.get(*_BANDS))) else []


def _bands_of_files(change: Change, year: int | None) -> list[str]:
    """Empty also where other years share the names, which must then stay as they are."""
    is_alone = len(change.get(*SLOTS["image"].keys)) == 1
    return list(as_list(change.get(*_BANDS))) if is_alone and band_files(change, year) else []
