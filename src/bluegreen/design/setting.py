"""What lies around the sites: streets, buildings, other lots, the map and the lie of the land."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import shapely
from scipy.ndimage import map_coordinates

from bluegreen.design.layout.curves import closed, grown, opened
from bluegreen.design.layout.survey import NOTHING, SiteSurvey
from bluegreen.geo.grid import Grid, north_up
from bluegreen.geo.known_legends import Role
from bluegreen.geo.polygons import area_of
from bluegreen.geo.raster import Raster
from bluegreen.geo.tracing import trace_regions
from bluegreen.geo.vector import simple_parts
from bluegreen.measures.city import City

DETAILED_M = 5  # on finer cells, built land is the buildings themselves
_DRAWN_M = 15
_AROUND_M = 20.0  # of a site, within which streets and buildings bear on it
_LANE_M = 5.0  # narrower paving is taken to carry no traffic
_HOMES_M = 400.0
_FINEST_M = 1.0
_MOST_CELLS = 400  # a side, that are traced
_LEAST_CELLS = 4  # in a site, from which the map can say what stands on it
_HEIGHTS = 40  # a side


@dataclass(frozen=True)
class Setting:
    """Shapes are in metres."""

    city: City
    streets: np.ndarray  # lines, with footways
    roads: np.ndarray  # those of them that carry traffic
    buildings: np.ndarray
    lots: np.ndarray
    exclusions: np.ndarray
    terrain: Raster | None

    @cached_property
    def _trees(self) -> dict[str, shapely.STRtree]:
        layers = {
            "streets": self.streets,
            "roads": self.roads,
            "buildings": self.buildings,
            "lots": self.lots,
            "exclusions": self.exclusions,
        }
        spaces = self.city.catchment.layers if self.city.catchment else {}
        layers |= {"parks": spaces.get("green", self.lots[:0]), "water": spaces.get("blue", self.lots[:0])}
        return {name: shapely.STRtree(shapes) for name, shapes in layers.items()}

    def near(self, layer: str, area: shapely.Geometry) -> np.ndarray:
        """The streets, roads, buildings, lots, exclusions, parks or water that reach into an area."""
        tree = self._trees[layer]
        return tree.geometries[np.sort(tree.query(area, "intersects"))]

    def mapped(
        self, area: shapely.Geometry, roles: tuple[Role, ...], most_off_m: float = np.inf
    ) -> dict[Role, shapely.Geometry]:
        """The map's ground of these roles in the box around an area, with its steps straightened."""
        cover = self.city.cover
        window = cover and cover.grid.window_over(cover.frame.on_grid(area).bounds, 1)
        if not (cover and window):
            return {}
        step = max(round(_FINEST_M / cover.sizes.typical_m), max(window.width, window.height) // _MOST_CELLS, 1)
        values, valid = (plane[window.toslices()][::step, ::step] for plane in (cover.values, cover.valid))
        masks = {role: own for role in roles if (own := valid & np.isin(values, cover.classes_of(role))).any()}
        if not masks:
            return {}
        part = cover.grid.crop(window)
        grid = Grid(values.shape[1], values.shape[0], part.transform @ part.transform.scale(step), part.crs)
        numbers = np.select(list(masks.values()), range(1, len(masks) + 1)).astype(np.int32)
        shapes = cover.frame.in_metres(trace_regions(numbers, grid))
        shapes = shapely.simplify(shapes, min(step * cover.sizes.typical_m, most_off_m))
        return dict(zip(masks, shapely.make_valid(shapes, method="structure"), strict=True))

    def surroundings(self, area: shapely.Geometry) -> dict[str, shapely.Geometry]:
        """For a drawing, from the bottom up. A coarse map shows only what is large: water and woods."""
        cell_m = self.city.cover.sizes.typical_m if self.city.cover else np.inf
        roles: tuple[Role, ...] = ("plants", "roads", "built") if cell_m <= _DRAWN_M else ()
        mapped = self.mapped(area, (*roles, "trees", "water")) if area.area > 25 * cell_m**2 else {}
        layers = {str(role): np.array([shape]) for role, shape in mapped.items()}
        for name in ("parks", "water", "lots", "buildings", "streets"):
            layers[name] = np.r_[layers.get(name, []), self.near(name, area)]
        clipped = {
            name: simple_parts(shapely.clip_by_rect(shapes, *area.bounds))[0]
            for name, shapes in layers.items()
            if len(shapes)
        }
        return {name: shapely.GeometryCollection(list(parts)) for name, parts in clipped.items() if len(parts)}

    def survey(self, site: shapely.Geometry) -> SiteSurvey:
        around = site.envelope.buffer(_AROUND_M, join_style="mitre")
        cell_m = self.city.cover.sizes.typical_m if self.city.cover else np.inf
        roles: tuple[Role, ...] = ("water", "trees", "roads", *(("built",) if cell_m < DETAILED_M else ()))
        mapped = self.mapped(around, roles, _FINEST_M) if site.area >= _LEAST_CELLS * cell_m**2 else {}
        paving = area_of(mapped.get("roads", NOTHING))
        water = self.near("water", around)
        barriers = [
            *self.near("buildings", around),
            *self.near("lots", around),
            *self.near("exclusions", around),
            *water,
        ]
        barriers += [mapped.get(role, NOTHING) for role in ("built", "water")]
        streets, roads = (shapely.intersection(self.near(name, around), around) for name in ("streets", "roads"))
        return SiteSurvey(
            homes=self._homes(site),
            streets=shapely.GeometryCollection([*streets, paving]),
            traffic=shapely.GeometryCollection(list(roads))
            if len(self.streets)
            else opened(paving - site, _LANE_M / 2),
            barriers=np.array(barriers, object),
            trees=_kept(mapped.get("trees", NOTHING), site, cell_m),
            water=shapely.union_all(
                [_kept(mapped.get("water", NOTHING), site, cell_m), *shapely.intersection(water, around)]
            ),
            heights=None if self.terrain is None else partial(self._heights, around),
        )

    def _homes(self, site: shapely.Geometry) -> np.ndarray:
        if self.city.catchment is None:
            return np.empty((0, 3))
        residents = self.city.catchment.residents
        near = np.sort(residents.tree.query(site.envelope.buffer(_HOMES_M, join_style="mitre")))
        return np.column_stack([residents.xy[near], residents.people[near]])

    def _heights(self, area: shapely.Geometry, xy: np.ndarray) -> np.ndarray:
        assert self.terrain is not None
        frame = self.city.frame
        left, bottom, right, top = bounds = frame.on_grid(area).bounds
        grid = north_up(bounds, max(right - left, top - bottom) / _HEIGHTS, frame.grid.crs)
        if self.terrain.grid.window_under(grid) is None:
            return np.full(len(xy), np.nan)
        (heights, *_), valid = self.terrain.on(grid).read()
        columns, rows = ~grid.transform @ tuple(frame.xy_on_grid(xy).T)
        return map_coordinates(np.where(valid, heights, np.nan), [rows - 0.5, columns - 0.5], order=1, mode="nearest")


def _kept(mapped: shapely.Geometry, site: shapely.Geometry, cell_m: float) -> shapely.Geometry:
    """Rounded, and without stray cells."""
    if not mapped.intersects(site):
        return NOTHING
    radius_m = max(0.45 * cell_m, 1.5)
    own = area_of(mapped & grown(site, 2 * radius_m))
    return area_of(opened(closed(own, radius_m), radius_m), 2 * cell_m**2)
