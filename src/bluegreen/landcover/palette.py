"""Colours for classes, which suit their names and stay apart for colour-blind readers."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle

from bluegreen.geo.legend import Colour, Legend

_SHADES: dict[str, list[Colour]] = {
    "blue": [(33, 113, 181), (107, 174, 214), (8, 69, 148), (158, 202, 225)],
    "trees": [(27, 110, 66), (0, 68, 27), (77, 146, 100)],
    "green": [(150, 200, 110), (199, 221, 130), (96, 168, 84), (217, 240, 190)],
    "built": [(190, 150, 150), (150, 95, 110), (222, 190, 195)],
    "road": [(200, 198, 200), (110, 110, 118)],
    "bare": [(232, 214, 170), (205, 175, 115)],
    "other": [(205, 200, 194), (170, 140, 180), (230, 159, 0), (120, 110, 100), (204, 121, 167), (240, 228, 66)],
}
_WORDS = {
    "blue": "water|river|lake|pond|sea|wetland|blue|水|河|湖|塘|湿地",
    "road": "road|street$|pav(ed|ing)|路",
    "trees": "tree|forest|wood|canopy|林|树|乔",
    "green": "grass|veg|green|field|crop|farm|agri|park|herb|shrub|草|绿|田|耕|灌|植",
    "built": "buil|urban|roof|develop|resid|village|town|imperv|建|城|房|居",
    "bare": "bare|vacant|空地|soil|sand|sediment|clear|dry|裸|沙|土",
}


def family_of(name: str) -> str:
    """What kind of cover a class's name suggests."""
    return next((family for family, words in _WORDS.items() if re.search(words, name, re.IGNORECASE)), "other")


def coloured(names: Mapping[int, str], blue: Sequence[int] = (), green: Sequence[int] = ()) -> Legend:
    """With `blue` and `green` given, those classes and no others get those hues."""
    shades = {family: cycle(colours) for family, colours in _SHADES.items()}
    colours = {}
    for value, name in names.items():
        family = family_of(name)
        if value in blue:
            family = "blue"
        elif value in green:
            family = "trees" if family == "trees" or len(green) == 1 else "green"
        elif (blue or green) and family in ("blue", "trees", "green"):
            family = "bare"
        colours[value] = next(shades[family])
    return Legend({value: name for value, name in names.items() if name != str(value)}, colours)
