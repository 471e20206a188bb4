"""Colours for classes, which suit their roles and stay apart for colour-blind readers."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from bluegreen.geo.known_legends import Role
from bluegreen.geo.legend import Colour, Legend

_SHADES: dict[Role, list[Colour]] = {
    "water": [(33, 113, 181), (107, 174, 214), (8, 69, 148), (158, 202, 225)],
    "trees": [(27, 110, 66), (0, 68, 27), (77, 146, 100)],
    "plants": [(150, 200, 110), (199, 221, 130), (96, 168, 84), (217, 240, 190)],
    "crops": [(240, 226, 150), (222, 196, 90), (250, 242, 200), (190, 160, 70), (235, 190, 130)],
    "built": [(190, 150, 150), (150, 95, 110), (110, 62, 84), (222, 190, 195)],
    "roads": [(200, 198, 200), (110, 110, 118)],
    "bare": [(232, 214, 170), (205, 175, 115)],
    "other": [(205, 200, 194), (170, 140, 180), (230, 159, 0), (120, 110, 100), (204, 121, 167), (240, 228, 66)],
}
_DRAWN_AS: dict[Role, Role] = {"wetland": "water"}


def coloured(
    names: Mapping[int, str], roles: Mapping[int, Role], blue: Sequence[int] = (), green: Sequence[int] = ()
) -> Legend:
    """With `blue` and `green` given, those classes and no others get those hues."""
    shades = {family: cycle(colours) for family, colours in _SHADES.items()}
    colours = {}
    for value in names:
        role = roles.get(value, "other")
        family = _DRAWN_AS.get(role, role)
        if value in blue:
            family = "water"
        elif value in green:
            family = "trees" if family == "trees" or len(green) == 1 else "plants"
        elif (blue or green) and family in ("water", "trees", "plants"):
            family = "bare"
        colours[value] = next(shades[family])
    return Legend({value: name for value, name in names.items() if name != str(value)}, colours)
