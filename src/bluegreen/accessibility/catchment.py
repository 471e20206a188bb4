"""Who lives within reach of green space and of water."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import shapely

from bluegreen.accessibility.osm_spaces import bounds_in_degrees, spaces_of
from bluegreen.accessibility.patches import is_large
from bluegreen.accessibility.residents import Fields, PopulatedArea, Residents, read_residents
from bluegreen.accessibility.routes import Routes, Straight, Streets
from bluegreen.accessibility.spaces import PATH_M, Cover, positions_among
from bluegreen.accessibility.streets import Network
from bluegreen.accessibility.supply import Supply, supply_of_map, supply_of_shapes
from bluegreen.errors import InputError, listing, require_choice
from bluegreen.files import PathLike
from bluegreen.geo.frame import Frame
from bluegreen.geo.osm import read_osm
from bluegreen.geo.patches import merged
from bluegreen.geo.reading import RasterLike
from bluegreen.geo.roles import OPEN_GROUND
from bluegreen.geo.vector import VectorLike, describe, read_areas, read_lines
from bluegreen.geo.zones import Zones, outline_of
from bluegreen.names.text import match_name
from bluegreen.notes import notify

_TWO_WALKS = 2.1  # with room for a scale that varies


@dataclass(frozen=True)
class Catchment:
    """People, the ways that they walk, and the spaces that they may walk to. Shapes are in the frame's metres."""

    frame: Frame
    residents: Residents
    routes: Routes
    zones: Zones  # the whole area first; its shape may be None
    members: dict[str, np.ndarray]  # each zone's residents
    layers: dict[str, np.ndarray]  # "green" and "blue" spaces that the user gave, of any size
    cover: Cover | None
    distance_m: float
    min_area_ha: float
    _served: dict[tuple[str, float, float], np.ndarray] = field(default_factory=dict, init=False)

    @property
    def groups(self) -> list[str]:
        return [
            group
            for group in ("green", "blue")
            if group in self.layers or (self.cover and self.cover.groups.get(group))
        ]

    def spaces(self, group: str, min_area_ha: float | None = None) -> np.ndarray:
        least = self.min_area_ha if min_area_ha is None else min_area_ha
        if group in self.layers:
            return self.layers[group][is_large(self.frame.area_m2(self.layers[group]), least)]
        return self.cover.spaces(group, least) if self.cover else np.empty(0, object)

    def served(self, group: str, min_area_ha: float | None = None, distance_m: float | None = None) -> np.ndarray:
        """Whether each resident is within reach. The standards mostly ask what the study has asked already."""
        least_ha = self.min_area_ha if min_area_ha is None else min_area_ha
        reach_m = distance_m or self.distance_m
        if (group, least_ha, reach_m) not in self._served:
            self._served[group, least_ha, reach_m] = self.routes.served(self.spaces(group, least_ha), reach_m)
        return self._served[group, least_ha, reach_m]

    def served_after(self, group: str, before: "Catchment", has_losses: bool) -> np.ndarray:
        """What `served` gives, from the few spaces that differ from those before."""
        spaces = self.spaces(group)
        earlier = before.spaces(group)
        served = before.served(group)
        is_asked = positions_among(spaces, earlier) < 0
        if has_losses:
            # Whoever was served by a space that has shrunk may still be by another, up to two walks away from it.
            gone = earlier[positions_among(earlier, spaces) < 0]
            served = served & ~self.routes.served(gone, self.distance_m)
            reach = _TWO_WALKS * self.distance_m * self.frame.scale_at(gone)
            near = shapely.buffer(shapely.envelope(gone), reach, join_style="mitre")
            is_asked[shapely.STRtree(spaces).query(near)[1]] = True
        return served | self.routes.served(spaces[is_asked], self.distance_m)

    @cached_property
    def supply(self) -> Supply:
        residents = self.residents
        if "green" in self.layers or self.cover is None:
            return supply_of_shapes(self.spaces("green"), residents.xy, residents.people, self.distance_m)
        return supply_of_map(self.cover, self.min_area_ha, residents.xy, residents.people, self.distance_m)

    @cached_property
    def green_m2(self) -> np.ndarray:
        """Each resident's share of the green within reach."""
        return self.supply.by_resident()

    def shares(self, served: np.ndarray) -> dict[str, float]:
        """The percentage of each zone's people that is served."""
        people = self.residents.people
        return {name: 100 * people[own] @ served[own] / people[own].sum() for name, own in self.members.items()}

    def of_subgroup(self, name: str) -> "Catchment":
        """With only the people of a subgroup, such as "over_65" or "income lowest fifth"."""
        subgroups = {f"{each.field} {each.part}".strip(): each for each in self.residents.subgroups[1:]}
        if not subgroups:
            raise InputError(f"No group '{name}' is known. Name its field as 'counts' or 'by' under [access].")
        found = match_name(name, subgroups) or name
        require_choice("group", found, subgroups)
        people = subgroups[found].people
        members = {zone: own for zone, own in self.members.items() if people[own].any()}
        return replace(self, residents=Residents(self.residents.xy, people), members=members)

    def in_straight_lines(self) -> "Catchment":
        if isinstance(self.routes, Straight):
            return self
        return replace(self, routes=Straight(self.residents, self.frame))


def open_catchment(
    population: VectorLike | RasterLike,
    frame: Frame,
    zones: Zones,
    *,
    fields: Fields,
    layers: Mapping[str, VectorLike | None],
    streets: VectorLike | None,
    osm: PathLike | None,
    cover: Cover | None,
    distance_m: float,
    min_area_ha: float,
) -> Catchment:
    """`zones` are in the coordinates of the frame's grid."""
    if not (0 < distance_m < 1e6 and min_area_ha >= 0):
        raise InputError("Give a distance above 0, and a least area that is not negative.")
    shapes = {name: frame.in_metres(shape) for name, shape in zones.items()}
    given = {
        group: merged(frame.in_metres(read_areas(source, frame.grid).geometry.to_numpy()), PATH_M)
        for group, source in layers.items()
        if source is not None
    }
    mapped = None if osm is None else read_osm(osm, bounds_in_degrees(frame, zones))
    if mapped is not None:
        given = spaces_of(mapped, frame, cover, min_area_ha) | given
    residents, members = place_people(population, fields, frame, shapes, cover, given, distance_m / 6)
    routes: Routes = Straight(residents, frame)
    is_water = partial(_is_water, cover, given)
    if streets is not None:
        network = Network.of(frame.in_metres(read_lines(streets, frame.grid)), frame)
        routes = Streets(residents, frame, network, is_water, has_paths=False)
    elif mapped is not None and len(mapped.streets):
        network = Network.as_drawn(frame.in_metres(read_lines(mapped.streets, frame.grid)), frame)
        routes = Streets(residents, frame, network, is_water, has_paths=True)
    elif mapped is not None:
        notify("access", "OpenStreetMap has no streets here, so distances are straight lines.")
    catchment = Catchment(frame, residents, routes, shapes, members, given, cover, distance_m, min_area_ha)
    for group, spaces in given.items():
        if small := len(spaces) - len(catchment.spaces(group)):
            notify(
                "access",
                "{count} of the {total} {group} spaces of {source} are under {area:g} ha, and serve nobody.",
                count=small,
                total=len(spaces),
                group=group,
                source=describe(layers[group]) if layers[group] is not None else "OpenStreetMap",
                area=min_area_ha,
            )
    if not catchment.groups:
        raise InputError("There is nothing to reach. Give a layer of parks, or a map and its green or blue classes.")
    if "green" in catchment.groups and "green" not in given:
        notify(
            "access", "Without a layer of parks, mapped green stands in as a proxy. It may not be open to the public."
        )
    return catchment


def place_people(
    population: VectorLike | RasterLike,
    fields: Fields,
    frame: Frame,
    zones: Zones,
    cover: Cover | None,
    spaces: Mapping[str, np.ndarray],
    spacing_m: float,
) -> tuple[Residents, dict[str, np.ndarray]]:
    """The residents, and each zone's own. Zones and spaces are in metres."""
    (whole, boundary), *districts = zones.items()
    area = PopulatedArea(whole, _extent(boundary, cover), partial(_suitability, cover, spaces))
    residents = read_residents(population, frame, fields, spacing_m, area)
    return residents, {whole: np.arange(len(residents.xy))} | _members(residents, dict(districts))


def _extent(boundary: shapely.Geometry | None, cover: Cover | None) -> shapely.Geometry | None:
    if cover is None:
        return boundary
    outline = outline_of(cover.grid)
    mapped = cover.frame.in_metres(shapely.segmentize(outline, outline.length / 400))
    return mapped if boundary is None else shapely.intersection(boundary, mapped)


def _suitability(cover: Cover | None, spaces: Mapping[str, np.ndarray], xy: np.ndarray) -> np.ndarray:
    """People live on residential land, else on what may be built, else on open ground. Never in a park or in water."""
    is_barred = _is_water(cover, spaces, xy) | _lies_in(spaces.get("green"), xy)
    if cover is None:
        return np.where(is_barred, 0.0, 1.0)
    open_ground = cover.mask("green") | np.isin(cover.values, cover.classes_of(*OPEN_GROUND))
    is_mapped = cover.at(cover.valid, xy)
    is_residential = cover.at(cover.mask("residential"), xy)
    return np.select([~is_mapped, is_barred, is_residential, cover.at(open_ground, xy)], [np.nan, 0, 3, 1], 2)


def _is_water(cover: Cover | None, spaces: Mapping[str, np.ndarray], xy: np.ndarray) -> np.ndarray:
    return _lies_in(spaces.get("blue"), xy) | (cover is not None and cover.at(cover.mask("blue"), xy))


def _lies_in(shapes: np.ndarray | None, xy: np.ndarray) -> np.ndarray:
    found = np.zeros(len(xy), bool)
    if shapes is not None:
        found[shapely.STRtree(shapely.points(xy)).query(shapes, "contains")[1]] = True
    return found


def _members(residents: Residents, districts: Mapping[str, shapely.Geometry]) -> dict[str, np.ndarray]:
    """Each district's residents. Those on a border go to the first by name, so that nobody counts twice."""
    members = {name: residents.tree.query(shape, "contains") for name, shape in districts.items()}
    is_placed = np.zeros(len(residents.xy), bool)
    for own in members.values():
        is_placed[own] = True
    for name in sorted(districts):
        touching = residents.tree.query(districts[name], "intersects")
        members[name] = np.union1d(members[name], touching[~is_placed[touching]])
        is_placed[touching] = True
    if empty := [name for name, own in members.items() if not len(own)]:
        notify("access", "Nobody lives in {names}, so access is not reported there.", names=listing(empty))
    return {name: own for name, own in members.items() if len(own)}
