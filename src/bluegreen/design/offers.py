"""The sites that some parcels offer: each by itself, and assemblies of those that are too small."""

import numpy as np
import shapely

from bluegreen.accessibility.patches import is_large
from bluegreen.accessibility.spaces import PATH_M
from bluegreen.design.assembly import assemble
from bluegreen.design.kinds import KINDS
from bluegreen.design.sites import Parcels
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.measures.city import City

_MANY_PARCELS = 1000  # of which a plan would else take the crumbs by the thousand
_WORTH_BUILDING_HA = 0.1
_NONE = np.empty(0, object)


def offers(
    parcels: Parcels, kinds: list[str], least_ha: float | None, city: City
) -> tuple[list[np.ndarray], list[str]]:
    """Each site's parcels, and its kind. A parcel that names no kind is offered as each of `kinds`."""
    members: list[np.ndarray] = []
    offered: list[str] = []
    for kind in dict.fromkeys([*kinds, *filter(None, parcels.kinds)]):
        own = np.flatnonzero((parcels.kinds == kind) | ((parcels.kinds == "") & (kind in kinds)))
        found = _of_kind(parcels.shapes[own], KINDS[kind].space, least_ha, city)
        members += [own[lots] for lots in found]
        offered += [kind] * len(found)
    return members, offered


def _of_kind(lots: np.ndarray, group: str | None, least_ha: float | None, city: City) -> list[np.ndarray]:
    areas_m2 = shapely.area(lots)
    spaces = city.catchment.layers.get(group, _NONE) if city.catchment and group else _NONE
    is_crowd = group is not None and len(lots) > _MANY_PARCELS
    alone_ha = min(_WORTH_BUILDING_HA, city.min_area_ha) * is_crowd if least_ha is None else least_ha
    stands_alone = is_large(areas_m2, alone_ha)
    if least_ha is None and not stands_alone.all():
        stands_alone[shapely.STRtree(lots).query(spaces, "dwithin", PATH_M)[1]] = True
    found = list(np.flatnonzero(stands_alone)[:, None])
    if alone_ha:
        found += assemble(lots, _NONE, alone_ha * M2_PER_HA)
    if group and city.min_area_ha > alone_ha:
        scraps = spaces[~is_large(shapely.area(spaces), city.min_area_ha)]
        counting = assemble(lots, scraps, city.min_area_ha * M2_PER_HA)
        found += [own for own in counting if is_large(areas_m2[own].sum(), least_ha or 0)]
    return found
