"""The sites that a design chooses among, or that the user drew, and the checks of what they are made from."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import shapely

from bluegreen.accessibility.spaces import Cover, is_large
from bluegreen.accessibility.standards import THRESHOLDS
from bluegreen.design.generating import free_land, generate_sites
from bluegreen.design.objectives import kinds_for
from bluegreen.design.shaping import fit_outlines
from bluegreen.design.sites import KINDS, UNIT_COSTS, Sites, outside_exclusions, read_sites, site_classes
from bluegreen.errors import InputError, listing, require_choice
from bluegreen.files import existing_file
from bluegreen.geo.frame import Frame
from bluegreen.geo.known_legends import Role
from bluegreen.geo.legend import Legend
from bluegreen.geo.reading import open_raster
from bluegreen.geo.vector import VectorLike, find_field, is_vector, read_areas, read_shapes, read_stated
from bluegreen.measures.catalogue import objective_named
from bluegreen.measures.city import City
from bluegreen.notes import collect_notes, notify
from bluegreen.study.classes import spelt_out
from bluegreen.study.settings import AccessSettings, DesignSettings
from bluegreen.study.stage import Workspace, live_stage
from bluegreen.study.stages.areas import StudyArea

_LEAST_SITE_HA = 0.01  # where spaces of any size count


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
    for area in areas:
        for key in spelt_out(design.eligible, area.legend.names):
            area.legend.value(key, area.place, area.legend.colours)


def require_open_land(design: DesignSettings | None, areas: Sequence[StudyArea]) -> None:
    """Before any long work, where sites will be generated."""
    if design and design.budget is not None and design.sites is None and not design.eligible:
        for area in areas:
            _open_land(area.classes.roles, area.groups, area.legend)


def drawn_sites(source: VectorLike, design: DesignSettings, city: City) -> Sites:
    kind, *_ = design.kinds or ["park"]
    return _mappable(read_sites(source, city.frame, [kind], _costs(design), is_plan=True), site_classes(city.cover))


@live_stage
def candidate_sites(work: Workspace, city: City, design: DesignSettings, seed: int) -> Sites:
    frame = city.frame
    cover = city.cover
    classes = site_classes(cover)
    suited = [kind for objective in design.objective for kind in kinds_for(objective)]
    drawable = [kind for kind in suited if kind in classes]
    kinds: list[str] = list(dict.fromkeys(design.kinds or drawable or suited))
    barred = (read_shapes(path, frame.grid).geometry.to_numpy() for path in design.exclusions)
    exclusions = frame.in_metres(np.concatenate([np.empty(0, object), *barred]))
    if design.sites is not None:
        sites = read_sites(design.sites, frame, kinds, _costs(design))
        sites = sites.only(is_large(shapely.area(sites.shapes), design.min_area_ha or 0))
    elif cover is None:
        raise InputError("Sites can be generated only on a map. Add one, or name candidate sites under [design].")
    else:
        eligible = _eligible(design, cover)
        least_ha = max(design.min_area_ha or city.min_area_ha, _LEAST_SITE_HA)
        outlines = fit_outlines(None if design.form is None else _reference(design.form), seed)
        sites = generate_sites(
            cover, free_land(cover, eligible, city.boundary, exclusions), outlines, least_ha, kinds, _costs(design)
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


def _costs(design: DesignSettings) -> dict[str, float]:
    return UNIT_COSTS | {str(kind): cost for kind, cost in design.unit_costs.items()}


def _mappable(sites: Sites, classes: dict[str, int]) -> Sites:
    if kind := min(set(sites.kinds) - set(classes), default=None):
        raise InputError(
            f"A {kind} needs a {KINDS[kind]} class to be drawn in. Add one under [classes], with its name under names."
        )
    return sites


def _eligible(design: DesignSettings, cover: Cover) -> list[int]:
    legend = cover.source.legend
    if design.eligible:
        return [legend.value(key, cover.source.name) for key in spelt_out(design.eligible, legend.names)]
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


def _reference(source: VectorLike) -> shapely.Geometry:
    features = read_areas(source)
    parts = shapely.get_parts(Frame.around(features).in_metres(features.geometry.to_numpy()))
    return shapely.Polygon(max(parts, key=lambda part: part.area).exterior)
