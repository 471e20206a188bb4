"""The sites that a design chooses among, or that the user drew."""

from collections.abc import Iterator

import numpy as np
import shapely

from bluegreen import progress
from bluegreen.accessibility.spaces import Cover, least_space_ha
from bluegreen.design.cells import cells_under
from bluegreen.design.generating.blocks import FreeLand
from bluegreen.design.generating.greenways import greenways
from bluegreen.design.generating.plots import plots_of, wet_plots, wettest
from bluegreen.design.generating.street_trees import street_rows
from bluegreen.design.objectives import kinds_for
from bluegreen.design.offers import offers
from bluegreen.design.painting import can_be_drawn
from bluegreen.design.parcels import read_parcels, read_plan
from bluegreen.design.setting import Setting
from bluegreen.design.sites import NO_PARCELS, Parcels, Sites, entering
from bluegreen.errors import InputError, listing
from bluegreen.geo.frame import Frame
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.vector import VectorLike
from bluegreen.measures.city import City
from bluegreen.notes import notify
from bluegreen.study.classes import spelt_out
from bluegreen.study.settings import DesignSettings
from bluegreen.study.stage import Workspace, live_stage
from bluegreen.study.stages.checks import open_land

_LEAST_SITE_M2 = 100.0  # where spaces of any size count
_LEAST_CELLS = 9  # three by three, below which a map cannot show a site's form
_SIZES = (1, 2, 4)  # times the least
_RAIN_GARDEN_M2 = 150.0
_FREE = 0.9  # of a lot, from which it is taken to be eligible
_ALONG_LINES = ("street_trees", "greenway")  # which are generated, whatever parcels there are


def drawn_sites(source: VectorLike, design: DesignSettings, city: City) -> Sites:
    kind, *_ = design.kinds or ["park"]
    return _mappable(read_plan(source, city.frame, kind), city)


@live_stage
def supplied_parcels(work: Workspace, frame: Frame, source: VectorLike | None) -> Parcels:
    return NO_PARCELS if source is None else read_parcels(source, frame)


@live_stage
def candidate_sites(work: Workspace, setting: Setting, parcels: Parcels, design: DesignSettings) -> Sites:
    city = setting.city
    kinds = _kinds(design, city)
    exclusions = setting.exclusions
    is_barred = np.isin(np.arange(len(parcels)), entering(parcels.shapes, exclusions)[0] if len(exclusions) else [])
    if is_barred.any():
        notify("design", "Sites that reach into an exclusion are left out ({count}).", count=int(is_barred.sum()))
    parcels = parcels.only(~is_barred)
    has_parcels = design.sites is not None or design.parcels is not None
    generated = [kind for kind in kinds if kind in _ALONG_LINES or not has_parcels]
    if city.cover is None and (design.parcels is not None or set(generated) - {"street_trees"}):
        raise InputError("Sites can be generated only on a map. Add one, or name candidate sites under [design].")
    if design.parcels is not None:
        parcels = parcels.only(_is_free(parcels, setting, _eligible(design, city.mapped, "park")))
    members, offered = offers(parcels, [kind for kind in kinds if kind not in generated], design.min_area_ha, city)
    with progress.step("Finding sites" if generated else None):
        for kind, shapes in _generated(generated, setting, design):
            members += list(len(parcels) + np.arange(len(shapes))[:, None])
            offered += [kind] * len(shapes)
            parcels = parcels.with_generated(shapes, np.full(len(shapes), kind, object), city.frame)
    if not members:
        notify("design", "No eligible land has room for a site of {area:g} ha.", area=_least_ha(design, city))
    return _mappable(Sites.of(parcels, members, offered), city)


def _kinds(design: DesignSettings, city: City) -> list[str]:
    suited = [kind for objective in design.objective for kind in kinds_for(objective)]
    if design.sites is not None or design.parcels is not None:
        suited = [kind for kind in suited if kind not in _ALONG_LINES]
    drawable = [kind for kind in suited if _can_be_drawn(kind, city)]
    return list(dict.fromkeys(design.kinds or drawable or suited))


def _is_free(parcels: Parcels, setting: Setting, eligible: list[int]) -> np.ndarray:
    cover = setting.city.mapped
    is_eligible = np.isin(cover.values, eligible)
    shares = [
        own.shares @ is_eligible[own.rows, own.columns] / max(own.shares.sum(), 1e-12)
        for own in cells_under(parcels.shapes, cover)
    ]
    is_free = np.array(shares) >= _FREE
    is_free[entering(parcels.shapes, setting.buildings)[0]] = False
    return is_free & (setting.city.boundary is None or shapely.intersects(setting.city.boundary, parcels.shapes))


def _least_ha(design: DesignSettings, city: City) -> float:
    if design.min_area_ha is not None or city.cover is None:
        return design.min_area_ha or city.min_area_ha
    return least_space_ha(city.min_area_ha, city.mapped_ha(city.place))


def _generated(kinds: list[str], setting: Setting, design: DesignSettings) -> Iterator[tuple[str, np.ndarray]]:
    city = setting.city
    if "street_trees" in kinds:
        if not len(setting.roads):
            raise InputError("Street trees need the streets' centre lines. Name them as 'streets' under [design].")
        yield "street_trees", street_rows(setting)
    if not set(kinds) - {"street_trees"}:
        return
    cover = city.mapped
    cell_m2 = cover.sizes.typical_m**2
    least_m2 = max(_least_ha(design, city) * M2_PER_HA, _LEAST_SITE_M2, _LEAST_CELLS * cell_m2)
    if "rain_garden" in kinds:
        size_m2 = max((design.min_area_ha or 0) * M2_PER_HA or min(_RAIN_GARDEN_M2, least_m2), cell_m2)
        yield "rain_garden", wet_plots(FreeLand(setting, _eligible(design, cover, "rain_garden"), size_m2))
    if not set(kinds) - {"street_trees", "rain_garden"}:
        return
    land = FreeLand(setting, _eligible(design, cover, "park"), least_m2)
    if "greenway" in kinds:
        yield "greenway", greenways(land)
    counting_m2 = max(city.min_area_ha * M2_PER_HA, least_m2)
    sizes_m2 = sorted({size * m2 for size in _SIZES for m2 in (least_m2, counting_m2)})
    if plain := [kind for kind in kinds if kind in ("park", "woodland", "pond")]:
        plots = plots_of(land, sizes_m2)
        yield from ((kind, wettest(plots, land) if kind == "pond" else plots) for kind in plain)


def _can_be_drawn(kind: str, city: City) -> bool:
    return city.cover is None or can_be_drawn(kind, city.cover)


def _mappable(sites: Sites, city: City) -> Sites:
    for kind in sorted(set(sites.kinds)):
        if not _can_be_drawn(kind, city):
            raise InputError(
                f"A {kind} needs a {'blue' if kind == 'pond' else 'green'} class to be drawn in. Add one under "
                "[classes], with its name under names."
            )
    return sites


def _eligible(design: DesignSettings, cover: Cover, kind: str) -> list[int]:
    legend = cover.source.legend
    if design.eligible:
        return [legend.value(key, cover.source.name) for key in spelt_out(design.eligible, legend.names)]
    eligible = open_land(cover.roles, cover.groups, legend, [kind])
    notify(
        "design",
        "Sites were laid out on {names}, which may not all be free to build on. Choose with 'eligible'.",
        names=listing(map(legend.name, eligible)),
    )
    return eligible
