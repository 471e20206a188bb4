"""The layers under [access] and [design], read into one frame."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import shapely

from bluegreen.accessibility.catchment import Catchment, open_catchment
from bluegreen.accessibility.spaces import Cover, is_large
from bluegreen.accessibility.standards import THRESHOLDS
from bluegreen.design.generating import free_land, generate_sites
from bluegreen.design.objectives import OBJECTIVES
from bluegreen.design.shaping import fit_outlines
from bluegreen.design.sites import KINDS, UNIT_COSTS, Sites, outside_exclusions, read_sites
from bluegreen.errors import InputError, listing, require_choice
from bluegreen.geo.frame import Frame
from bluegreen.geo.known_legends import Role
from bluegreen.geo.legend import Legend
from bluegreen.geo.reading import open_raster
from bluegreen.geo.vector import find_field, is_vector, read_areas, read_shapes, read_stated
from bluegreen.notes import collect_notes, notify
from bluegreen.study.areas import StudyArea
from bluegreen.study.settings import Access, Design, Study, named_files


def check_design_inputs(study: Study, areas: Sequence[StudyArea]) -> None:
    with collect_notes():
        for path in named_files([study.access, study.design]):
            read_stated(path) if is_vector(path) else open_raster(path)
    for name in study.access.standards if study.access else ():
        require_choice("threshold", name, THRESHOLDS)
    design = study.design or Design()
    for area in areas:
        for key in design.eligible:
            area.legend.value(key, area.place, area.legend.colours)


def require_open_land(design: Design | None, areas: Sequence[StudyArea]) -> None:
    """Before any long work, where sites will be generated."""
    if design and design.budget is not None and design.sites is None and not design.eligible:
        for area in areas:
            _open_land(area.classes.roles, area.groups, area.legend)


def catchment_of(access: Access, frame: Frame, zones: dict[str, Any], cover: Cover | None) -> Catchment:
    layers = {"green": access.parks, "blue": access.water}
    return open_catchment(
        access.population,
        frame,
        zones,
        field=access.field,
        layers=layers,
        streets=access.streets,
        cover=cover,
        distance_m=access.distance_m,
        min_area_ha=access.min_area_ha,
    )


def site_classes(cover: Cover | None) -> dict[str, int]:
    """What each kind of site becomes on the map. A kind whose group has no class is left out."""
    if cover is None:
        return dict.fromkeys(KINDS, 0)
    green = cover.groups["green"]
    canopy = [value for value in green if value in cover.groups["canopy"]]
    trees = canopy or [value for value in green if cover.roles[value] == "trees"]
    lawns = [value for value in green if cover.roles[value] == "plants"]
    options = {
        "park": [*lawns, *(value for value in green if value not in trees), *green],
        "woodland": [*trees, *green],
        "pond": cover.groups["blue"],
    }
    return {kind: values[0] for kind, values in options.items() if values}


def drawn_sites(source: Any, design: Design, frame: Frame, classes: dict[str, int]) -> Sites:
    return _mappable(read_sites(source, frame, [(design.kinds or ["park"])[0]], _costs(design), is_plan=True), classes)


def candidate_sites(
    design: Design, frame: Frame, cover: Cover | None, boundary: Any, min_area_ha: float, seed: int
) -> Sites:
    classes = site_classes(cover)
    suited = [kind for aim in design.objective for kind in OBJECTIVES[aim]]
    kinds: list[str] = list(
        dict.fromkeys(list(map(str, design.kinds)) or [kind for kind in suited if kind in classes] or suited)
    )
    barred = (read_shapes(path, frame.grid).geometry.to_numpy() for path in design.exclusions)
    exclusions = frame.in_metres(np.concatenate([np.empty(0, object), *barred]))
    if design.sites is not None:
        sites = read_sites(design.sites, frame, kinds, _costs(design))
        sites = sites.only(is_large(shapely.area(sites.shapes), design.min_area_ha or 0))
    elif cover is None:
        raise InputError("Sites can be generated only on a map. Add one, or name candidate sites under [design].")
    else:
        eligible = _eligible(design, cover)
        least_ha = max(design.min_area_ha or min_area_ha, 0.01)
        outlines = fit_outlines(None if design.form is None else _reference(design.form), seed)
        sites = generate_sites(
            cover, free_land(cover, eligible, boundary, exclusions), outlines, least_ha, kinds, _costs(design)
        )
        if not len(sites):
            notify("design", "No eligible land has room for a site of {area:g} ha.", area=least_ha)
    missing = [kind for kind in kinds if kind not in design.unit_costs]
    if missing and not find_field(sites.features, "cost"):
        notify(
            "design",
            "The unit costs of {names} are placeholders. Give your own under [design].",
            names=listing(missing),
        )
    return _mappable(outside_exclusions(sites, exclusions), classes)


def _costs(design: Design) -> dict[str, float]:
    return UNIT_COSTS | {str(kind): cost for kind, cost in design.unit_costs.items()}


def _mappable(sites: Sites, classes: dict[str, int]) -> Sites:
    for kind in set(sites.kinds) - set(classes):
        raise InputError(
            f"A {kind} needs a {KINDS[kind]} class to be drawn in. Add one under [classes], with its name under names."
        )
    return sites


def _eligible(design: Design, cover: Cover) -> list[int]:
    legend = cover.source.legend
    if design.eligible:
        return [legend.value(key, cover.source.name) for key in design.eligible]
    eligible = _open_land(cover.roles, cover.groups, legend)
    notify(
        "design",
        "Sites were laid out on {names}, which may not all be free to build on. Choose with 'eligible'.",
        names=listing(map(legend.name, eligible)),
    )
    return eligible


def _open_land(roles: Mapping[int, Role], groups: Mapping[str, Sequence[int]], legend: Legend) -> list[int]:
    """A class whose role is not known may be houses or a railway, so it is never taken unasked."""
    others = [value for value in legend.colours if value not in (*groups["blue"], *groups["green"])]
    if found := [value for value in others if roles.get(value) in ("bare", "crops")]:
        return found
    raise InputError(
        "No class is known to be bare land or crops, so there is nowhere to lay out sites. Under [design], list the "
        "classes that they may take as 'eligible', or name your own 'sites'. "
        f"Besides blue and green, the map has: {listing(map(legend.name, others)) or 'nothing'}."
    )


def _reference(source: Any) -> shapely.Geometry:
    features = read_areas(source)
    parts = shapely.get_parts(Frame.around(features).in_metres(features.geometry.to_numpy()))
    return shapely.Polygon(max(parts, key=lambda part: part.area).exterior)
