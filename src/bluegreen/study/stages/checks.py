"""What access and design are made from, checked before any long work."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from bluegreen.accessibility.standards import THRESHOLDS
from bluegreen.design.costs import RATES
from bluegreen.errors import InputError, listing, require_choice
from bluegreen.files import existing_file
from bluegreen.geo.known_legends import Role
from bluegreen.geo.legend import Legend
from bluegreen.geo.reading import open_raster
from bluegreen.geo.vector import is_vector, read_stated
from bluegreen.measures.catalogue import objective_named
from bluegreen.notes import collect_notes
from bluegreen.study.classes import spelt_out
from bluegreen.study.settings import AccessSettings, DesignSettings
from bluegreen.study.stage import Workspace, live_stage
from bluegreen.study.stages.areas import StudyArea


@live_stage
def check_layers(work: Workspace, sources: Sequence[Path]) -> None:
    """That they can be read, before any long work."""
    with collect_notes():
        for path in sources:
            if is_vector(path):
                read_stated(path)
            elif not existing_file(path).name.lower().endswith((".osm", ".pbf")):
                open_raster(path)


def check_choices(access: AccessSettings | None, design: DesignSettings | None, areas: Sequence[StudyArea]) -> None:
    for name in access.standards if access else ():
        require_choice("threshold", name, THRESHOLDS)
    if design is None:
        return
    for name in design.objective:
        objective_named(name)
    for name in (*design.rates, *design.upkeep):
        require_choice("item of a layout", name, RATES)
    if design.sites is not None and design.parcels is not None:
        raise InputError("[design] has both sites, which are all on offer, and parcels, which are not. Keep one.")
    for area in areas:
        for key in spelt_out(design.eligible, area.legend.names):
            area.legend.value(key, area.place, area.legend.colours)


def require_open_land(design: DesignSettings | None, areas: Sequence[StudyArea]) -> None:
    """Before any long work, where sites will be generated."""
    if design is None or design.budget is None or design.sites is not None or design.eligible:
        return
    kinds = [kind for kind in design.kinds or ["park"] if kind != "street_trees"]
    for area in areas if kinds else ():
        open_land(area.classes.roles, area.groups, area.legend, kinds)


def open_land(
    roles: Mapping[int, Role], groups: Mapping[str, Sequence[int]], legend: Legend, kinds: Sequence[str]
) -> list[int]:
    """A class whose role is not known may be houses or a railway, so it is never taken unasked."""
    others = [value for value in legend.colours if value not in (*groups["blue"], *groups["green"])]
    found = [value for value in others if roles.get(value) in ("bare", "crops")]
    if list(kinds) == ["rain_garden"]:
        found += [value for value in groups["green"] if roles.get(value) == "plants"]
    if found:
        return found
    raise InputError(
        "No class is known to be bare land or crops, so there is nowhere to lay out sites. Under [design], list the "
        "classes that they may take as 'eligible', or name your own 'sites'. "
        f"Besides blue and green, the map has: {listing(map(legend.name, others)) or 'nothing'}."
    )
