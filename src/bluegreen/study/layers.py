"""The layers under [access] and [design], read into one frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from bluegreen.design.generating import free_land, generate_sites
from bluegreen.design.objectives import OBJECTIVES
from bluegreen.design.shaping import fit_outlines
from bluegreen.design.sites import KINDS, UNIT_COSTS, Sites, outside_exclusions, read_sites
from bluegreen.errors import InputError, listing, require_choice
from bluegreen.geo.frame import Frame
from bluegreen.geo.reading import open_raster
from bluegreen.geo.vector import find_field, is_vector, read_areas, read_shapes, read_stated
from bluegreen.landcover.palette import family_of
from bluegreen.notes import collect_notes, notify
from bluegreen.quality.access import Catchment, open_catchment
from bluegreen.quality.spaces import Cover, is_large
from bluegreen.quality.standards import THRESHOLDS
from bluegreen.study.settings import Access, Design, Study, named_files
from bluegreen.study.sites import Site


def check_design_inputs(study: Study, sites: Sequence[Site]) -> None:
    with collect_notes():
        for path in named_files([study.access, study.design]):
            read_stated(path) if is_vector(path) else open_raster(path)
    for name in study.access.standards if study.access else ():
        require_choice("threshold", name, THRESHOLDS)
    for site in sites:
        for key in study.design.eligible if study.design else ():
            site.legend.value(key, site.place, site.legend.colours)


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
    green, legend = cover.groups["green"], cover.source.legend
    trees = [value for value in green if value in cover.groups["canopy"]] or [
        value for value in green if family_of(legend.name(value)) == "trees"
    ]
    options = {
        "park": [*(value for value in green if value not in trees), *green],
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
        eligible, least_ha = _eligible(design, cover), max(design.min_area_ha or min_area_ha, 0.01)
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
    rest = [
        value
        for value in np.unique(cover.values[cover.valid]).tolist()
        if value not in (*cover.groups["blue"], *cover.groups["green"])
    ]
    unbuilt = [
        value
        for value in rest
        if family_of(legend.name(value)) not in ("built", "road") and value not in cover.groups["residential"]
    ]
    names = listing(map(legend.name, unbuilt or rest)) or "-"
    notify(
        "design",
        "Sites were laid out on {names}, which may not all be free to build on. Choose with 'eligible'.",
        names=names,
    )
    return unbuilt or rest


def _reference(source: Any) -> shapely.Geometry:
    features = read_areas(source)
    parts = shapely.get_parts(Frame.around(features).in_metres(features.geometry.to_numpy()))
    return shapely.Polygon(max(parts, key=lambda part: part.area).exterior)
