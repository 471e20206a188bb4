"""The kinds of site, and the elements that their layouts are made of."""

from dataclasses import dataclass
from typing import Literal

Surface = Literal["lawn", "trees", "water", "rain garden", "trees over paving"]  # what ground becomes on the map


@dataclass(frozen=True)
class Kind:
    surface: Surface  # of all but the elements in `apart`
    space: str | None  # the group of public spaces that it adds to
    usual: dict[str, float]  # each element's share of it, which stands in until it is laid out
    apart: tuple[str, ...] = ()  # the elements that are mapped as what they are


# A path is permeable, and is mapped like the ground that it crosses. As paving, it would cut a park into scraps.
KINDS = {
    "park": Kind(
        "lawn",
        "green",
        {"lawn": 0.4, "meadow": 0.06, "planting": 0.36, "water": 0.05, "path": 0.13},
        ("planting", "buffer", "water"),
    ),
    "woodland": Kind("trees", "green", {"woodland": 0.85, "meadow": 0.08, "path": 0.07}, ("meadow",)),
    "pond": Kind("water", "blue", {"water": 0.64, "shallows": 0.32, "path": 0.04}),
    "rain_garden": Kind("rain garden", None, {"rain_garden": 0.6, "meadow": 0.4}),
    "street_trees": Kind("trees over paving", None, {"verge": 1}),
    "greenway": Kind("trees", "green", {"woodland": 0.6, "meadow": 0.28, "path": 0.12}, ("meadow",)),
}
SURFACES: dict[str, Surface] = {"planting": "trees", "buffer": "trees", "water": "water", "meadow": "lawn"}
COLOURS = {
    "lawn": "#C9DE9B",
    "meadow": "#E3DC95",
    "planting": "#86B56E",
    "buffer": "#5E9460",
    "woodland": "#7BAC6C",
    "kept_trees": "#6F9B7A",
    "verge": "#B3CF94",
    "rain_garden": "#8CC3B0",
    "shallows": "#A9CDB0",
    "water": "#86BEDC",
    "kept_water": "#9DBFD4",
    "path": "#F6EBD3",
}
