"""A site's layout: what lies where, for each kind of site."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from bluegreen.accessibility.spaces import PATH_M
from bluegreen.design.layout import paths, planting
from bluegreen.design.layout.curves import along, eased, flowing, grown, inradius, normals, opened
from bluegreen.design.layout.entrances import find_entrances
from bluegreen.design.layout.rooms import find_rooms
from bluegreen.design.layout.skeleton import Skeleton
from bluegreen.design.layout.survey import SiteSurvey
from bluegreen.geo.polygons import area_of, polygons_of

_LEAST_M2 = 12.0  # of a piece of ground that gets a path
_CRUMB_M2 = 1e-6
_OVERHANG_M = 1.0  # of a crown, past the outline
_LEAST_FOR_POND_M2 = 2000.0
_KERB_M = 8.0  # within which traffic is beside a site
_LONG = 30.0  # area over inradius squared. A strip eight times as long as wide has 32
_WIDE_M = 20.0  # the inradius from which even a long site has room for loops
Layers = list[tuple[str, shapely.Geometry]]  # elements, each of which covers those after it


@dataclass(frozen=True)
class Layout:
    elements: dict[str, shapely.Geometry]  # they tile the site
    trees: np.ndarray  # x, y and the crown's radius
    entrances: np.ndarray  # x and y, and the direction inwards

    @property
    def areas_m2(self) -> dict[str, float]:
        return {name: shape.area for name, shape in self.elements.items()}


@dataclass(frozen=True)
class Style:
    forms: np.ndarray  # outlines with an area of 1, for ponds
    has_reference: bool  # then lawns take those forms too
    seed: int


def lay_out(site: shapely.Geometry, kind: str, survey: SiteSurvey, style: Style, water_m2: float = 0) -> Layout:
    """`water_m2` is the size of a park's pond. The same site and seed give the same layout in any plan."""
    rng = np.random.default_rng([style.seed, round(site.area), round(site.length)])
    pieces = polygons_of(site if kind == "street_trees" else _across_alleys(site))
    sketches = [_Sketch(piece, site, survey, style, rng) for piece in pieces]
    layers: Layers = []
    for number, sketch in enumerate(sketches):
        layers += sketch.of_kind(kind, 0 if number else water_m2)
    elements = _tiling(site, layers)
    trees = np.vstack([planting.NO_TREES, *(each for sketch in sketches for each in sketch.trees)])
    is_free = shapely.contains_xy(site, *trees[:, :2].T)
    for name in elements.keys() & {"path", "water", "kept_water", "kept_trees"}:
        is_free &= ~shapely.intersects_xy(elements[name], *trees[:, :2].T)
    entrances = np.vstack([np.empty((0, 4)), *(sketch.entrances for sketch in sketches)])
    trees[:, 2] = np.minimum(trees[:, 2], shapely.distance(site.boundary, shapely.points(trees[:, :2])) + _OVERHANG_M)
    return Layout(elements, planting.thinned(trees[is_free]), entrances)


def _across_alleys(site: shapely.Geometry) -> shapely.Geometry:
    """Lots either side of an alley are drawn as one. The alley itself stays as it is."""
    if shapely.get_num_geometries(site) == 1:
        return site
    reach_m = 0.51 * PATH_M
    return site | site.buffer(reach_m, join_style="mitre").buffer(-reach_m, join_style="mitre")


def _tiling(site: shapely.Geometry, layers: Layers) -> dict[str, shapely.Geometry]:
    parts: dict[str, list[shapely.Geometry]] = {}
    left = site
    for name, shape in layers:
        if not (shape.is_empty or left.is_empty):
            parts.setdefault(name, []).extend(polygons_of(left & shape, _CRUMB_M2))
            left = area_of(left - shape, _CRUMB_M2)
    return {name: shapely.union_all(own) for name, own in parts.items() if own}


class _Sketch:
    """Of one piece of ground, with any alleys between its `lots`. Drawing fills in its `trees` and `entrances`."""

    def __init__(
        self, site: shapely.Polygon, lots: shapely.Geometry, survey: SiteSurvey, style: Style, rng: np.random.Generator
    ) -> None:
        shapely.prepare(site)
        self._site = site
        self._lots = lots
        self._survey = survey
        self._rng = rng
        self._form = style.forms[rng.integers(len(style.forms))]
        self._room_form = self._form if style.has_reference else None
        self._skeleton = Skeleton(site)
        self._radius_m = inradius(site)
        self._width_m = paths.path_width_m(site)
        self._rest = site.buffer(1e-3, join_style="mitre")
        self.trees: list[np.ndarray] = []
        self.entrances = np.empty((0, 4))

    def of_kind(self, kind: str, water_m2: float) -> Layers:
        match kind:
            case "street_trees":
                self.trees.append(planting.row(self._site, self._rng))
                return [("verge", self._rest)]
            case "rain_garden":
                return [*self._kept(), ("rain_garden", self._basin()), ("meadow", self._rest)]
            case "pond":
                return self._pond()
            case "park":
                return self._park(water_m2)
        return self._woodland(has_loops=kind == "woodland")

    def _park(self, water_m2: float) -> Layers:
        rng = self._rng
        rooms = self._rooms()
        path, network = self._paths([room.exterior for room in rooms])
        lawn = self._open_ground(rooms, network)
        water = shapely.Polygon()
        if rooms and self._site.area >= _LEAST_FOR_POND_M2:
            dry = shapely.union_all([grown(path, 0.8), self._survey.trees, self._survey.water])
            ground = area_of(area_of(shapely.union_all(rooms) - dry) & self._lots)
            water = planting.pond(ground, self._form, water_m2, self._survey.heights, rng)
        # The largest room stays a plain lawn, for play.
        others = [room for room in rooms[1:] if not room.intersects(water)]
        meadow = shapely.union_all([*others[1::3], *(planting.crescent(room, rng) for room in rooms[:1])])
        beds = shapely.union_all([*others[2::3], *(planting.crescent(room, rng) for room in others[::3])])
        planted = (self._site - lawn) | beds
        self.trees += [planting.grove(planted - path, rng), planting.clumps(lawn - path - grown(water, 1) - beds, rng)]
        return [
            ("path", path),
            ("water", water),
            *self._kept(),
            ("planting", beds),
            ("meadow", meadow),
            ("lawn", lawn),
            ("buffer", self._buffer),
            ("planting", self._rest),
        ]

    def _woodland(self, has_loops: bool) -> Layers:
        self._width_m *= 0.7 if has_loops else 1
        rooms = self._rooms()[:3] if has_loops else []
        path, network = self._paths([room.exterior for room in rooms])
        glade = planting.crescent(rooms[0], self._rng) if rooms else self._open_ground([], network)
        self.trees.append(planting.grove(self._site - glade - path, self._rng))
        return [("path", path), *self._kept(), ("meadow", glade), ("woodland", self._rest)]

    def _pond(self) -> Layers:
        water = self._basin()
        path = shapely.Polygon()
        if self._radius_m >= 4 * self._width_m and not water.is_empty:
            shore = polygons_of(water)[0].exterior
            entrances, inwards = (each[:2] for each in self._find_entrances(at_ends=False))
            path = self._paved([paths.shore_walk(shore, entrances, self._skeleton)], entrances, inwards)
            self.trees.append(planting.clumps(self._site - water - path, self._rng))
        return [("path", path), ("kept_water", self._survey.water), ("water", water), ("shallows", self._rest)]

    def _basin(self) -> shapely.Geometry:
        inner = grown(self._site, -np.clip(0.08 * self._radius_m, 0.3, 6))
        if self._room_form is not None:
            return planting.pond(inner, self._room_form, inner.area, None, self._rng)
        parts = polygons_of(opened(inner, 0.3 * self._radius_m))
        return area_of(shapely.union_all([flowing(part, self._rng, bays=0.2) for part in parts]) & inner)

    def _kept(self) -> Layers:
        return [("kept_water", self._survey.water), ("kept_trees", self._survey.trees)]

    @cached_property
    def _buffer(self) -> shapely.Geometry:
        """Dense planting along the edges that traffic passes."""
        if self._survey.traffic.is_empty:
            return shapely.Polygon()
        edges = self._site.boundary & grown(self._survey.traffic, _KERB_M)
        return grown(shapely.line_merge(edges), np.clip(0.18 * self._radius_m, 1, 10))

    def _rooms(self) -> list[shapely.Polygon]:
        if self._site.area > _LONG * self._radius_m**2 and self._radius_m < _WIDE_M:
            return []
        belt_m = np.clip(0.16 * self._radius_m, 1.2, 14) + self._width_m / 2
        barred = grown(self._buffer | self._survey.water, self._width_m / 2)
        return find_rooms(grown(self._site, -belt_m) - barred, self._room_form, self._rng)

    def _open_ground(self, rooms: list[shapely.Polygon], network: list[shapely.LineString]) -> shapely.Geometry:
        """The rooms, with bays in the planting around them. Without rooms, a ribbon along the path."""
        if not rooms:
            return self._ribbon(network[0], 0.55) if network else shapely.Polygon()
        whole = shapely.union_all(shapely.buffer(rooms, 1e-3, join_style="mitre"))
        if self._room_form is not None:
            return whole
        return whole | (self._ribbon(polygons_of(whole)[0].exterior, 0.3) - self._buffer)

    def _ribbon(self, line: shapely.LineString, share: float) -> shapely.Geometry:
        """It swells and narrows about a share of the room at either side."""
        xy = along(line, int(np.clip(line.length / self._width_m, 12, 300)))
        room_m = self._skeleton.clearance(xy)
        waves = max(round(line.length / (7 * room_m.mean() + 1e-9)), 1)
        swell = share + 0.3 * np.sin(2 * np.pi * (np.linspace(0, waves, len(xy)) + self._rng.random()))
        aside = eased(np.column_stack([swell * room_m]), 1.5) * normals(xy)
        outline = shapely.Polygon(np.vstack([xy + aside, (xy - aside)[::-1]])).simplify(
            0.02 * self._width_m, preserve_topology=False
        )
        return area_of(shapely.make_valid(outline, method="structure"))

    def _find_entrances(self, at_ends: bool) -> tuple[np.ndarray, np.ndarray]:
        return find_entrances(self._site, self._survey, self._skeleton, at_ends, self._rng)

    def _paths(self, loops: list[shapely.LineString]) -> tuple[shapely.Geometry, list[shapely.LineString]]:
        if self._site.area < _LEAST_M2:
            return shapely.Polygon(), []
        reached_m = shapely.distance(shapely.points(along(self._site.exterior, 40)), shapely.MultiLineString(loops))
        entrances, inwards = self._find_entrances(at_ends=not loops or reached_m.max() > 2 * self._radius_m)
        network = paths.joined(
            loops or [paths.winding(entrances[0], entrances[1], self._skeleton, self._rng)], self._skeleton
        )
        return self._paved(network, entrances, inwards), network

    def _paved(self, network: list[shapely.LineString], entrances: np.ndarray, inwards: np.ndarray) -> shapely.Geometry:
        self.entrances = np.hstack([entrances, inwards])
        lines = list(network)
        for entrance, direction in zip(entrances, inwards, strict=True):
            if shapely.distance(shapely.Point(entrance), lines).min() > 1e-6:
                lines.append(paths.spur(entrance, direction, lines, self._skeleton, self._rng.choice([-0.9, 0.9])))
        squares = grown(shapely.points(entrances), min(1.5 * self._width_m, 0.5 * self._radius_m))
        paving = paths.paved(lines, squares, self._width_m) & self._rest
        # Round a sharp bend of the outline, a path's edge may reach ground that its middle does not.
        return next(iter(polygons_of(paving)))
