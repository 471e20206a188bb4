"""What sites do to the map."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from bluegreen.accessibility.spaces import Cover
from bluegreen.design.cells import Cells, Under, cells_under
from bluegreen.design.kinds import KINDS, SURFACES, Surface
from bluegreen.design.layout.concept import Layout
from bluegreen.design.sites import Sites
from bluegreen.geo.known_legends import Role
from bluegreen.geo.legend import Colour, Legend
from bluegreen.geo.repainting import UNCHANGED, Repainting
from bluegreen.measures.city import City
from bluegreen.services.coefficients import Classes, coefficients_of

_FEW_CELLS = 2  # under which rounding would lose or double a shape, so that the rest is carried to the next
# The surfaces that get a class of their own, with its role and colour.
_ADDED: dict[Surface, tuple[Role, Colour]] = {
    "rain garden": ("plants", (110, 185, 165)),
    "trees over paving": ("trees", (95, 150, 80)),
}


def surface_classes(cover: Cover) -> dict[Surface, int]:
    """The class that each surface is drawn in. One whose group has no class is left out."""
    named = {name: value for value, name in cover.source.legend.names.items()}
    added = {surface: named[surface] for surface in _ADDED if surface in named}
    green = [value for value in cover.groups["green"] if value not in added.values()]
    trees = [value for value in _trees(cover) if value in green]
    lawns = [value for value in green if cover.roles[value] == "plants"]
    options: dict[Surface, Sequence[int]] = {
        "lawn": [*lawns, *(value for value in green if value not in trees), *green],
        "trees": [*trees, *green],
        "water": cover.groups["blue"],
    }
    return {surface: values[0] for surface, values in options.items() if values} | added


def can_be_drawn(kind: str, cover: Cover) -> bool:
    surface = KINDS[kind].surface
    return ("lawn" if surface in _ADDED else surface) in surface_classes(cover)


def drawn_in(cover: Cover, surface: Surface, today: np.ndarray) -> np.ndarray:
    """The classes that a surface makes of some cells' own."""
    classes = surface_classes(cover)
    new = np.full(len(today), classes[surface])
    if surface == "trees over paving":
        new[~np.isin(today, cover.classes_of("roads", "built"))] = classes["trees"]
    return np.where(np.isin(today, classes_kept(cover, surface)), today, new)


def _trees(cover: Cover) -> list[int]:
    green = cover.groups["green"]
    canopy = [value for value in green if value in cover.groups["canopy"]]
    return canopy or [value for value in green if cover.roles[value] == "trees"]


def classes_kept(cover: Cover, surface: Surface) -> list[int]:
    """Water always stays. Only water takes the place of trees or wetland, and a new lawn takes that of no green."""
    blue = list(cover.groups["blue"])
    if surface == "water":
        return blue
    if surface == "lawn" or (surface == "trees" and not _trees(cover)):
        return [*blue, *cover.groups["green"]]
    return [*blue, *cover.classes_of("trees", "wetland")]


def with_classes_for(sites: Sites, city: City) -> City:
    """With the classes that the sites need, and that no map has."""
    for surface in sorted({KINDS[kind].surface for kind in sites.kinds} & _ADDED.keys()):
        if city.cover is not None and surface not in surface_classes(city.cover):
            city = _with_class(city, surface)
    return city


def _with_class(city: City, name: Surface) -> City:
    cover = city.mapped
    role, colour = _ADDED[name]
    known = cover.source.legend
    value = max(known.colours) + 1
    source = cover.repainted(UNCHANGED).source
    source.legend = Legend(known.names | {value: name}, known.colours | {value: colour})
    joined = ["green", *(["canopy"] if role == "trees" and cover.groups["canopy"] else [])]
    groups = {**cover.groups, **{group: [*cover.groups[group], value] for group in joined}}
    cover = replace(cover, source=source, groups=groups, roles={**cover.roles, value: role})
    assert city.conditions is not None
    land = city.conditions.land
    row = coefficients_of(Classes(Legend({value: name}), {value: role}, {}), cover.sizes.typical_m, None)
    land = replace(land, coefficients=pd.concat([land.coefficients, row]))
    return replace(city, cover=cover, conditions=city.conditions.on(land))


def changed_cells(under: Sequence[Under], kinds: np.ndarray, cover: Cover) -> list[Cells]:
    """Of sites that are not laid out yet."""
    kept = {kind: classes_kept(cover, KINDS[kind].surface) for kind in set(kinds)}
    stays = {kind: np.isin(cover.values, values) for kind, values in kept.items()}
    changed = []
    for kind, own in zip(kinds, under, strict=True):
        rows, columns = own.taken()
        is_free = ~stays[kind][rows, columns]
        changed.append((rows[is_free], columns[is_free]))
    return changed


def surface_cells(
    kinds: np.ndarray, under: Sequence[Under], layouts: Sequence[Layout], cover: Cover
) -> dict[Surface, list[np.ndarray]]:
    """For each surface: the site, row, column and share of each cell. Without layouts, the kinds' usual shares."""
    classes = surface_classes(cover)
    pieces: dict[Surface, list[tuple[int, Under, float]]] = defaultdict(list)
    for site, (name, whole) in enumerate(zip(kinds, under, strict=True)):
        kind = KINDS[name]
        if layouts:
            shapes = _apart(layouts[site], kind.apart)
            parts = cells_under(np.array(list(shapes.values()), object), cover)
            apart = [(surface, own, 1.0) for surface, own in zip(shapes, parts, strict=True)]
        else:
            apart = [(SURFACES[each], whole, kind.usual[each]) for each in kind.apart if each in kind.usual]
        pieces[kind.surface].append((site, whole, 1.0))
        for surface, own, share in apart:
            if surface in classes:
                pieces[surface].append((site, own, share))
                pieces[kind.surface].append((site, own, -share))
    found = {}
    for surface, parts_of_sites in pieces.items():
        sites, cells, weights = zip(*parts_of_sites, strict=True)
        counts = [len(own.rows) for own in cells]
        rows, columns, shares = (
            np.concatenate([getattr(own, name) for own in cells]) for name in ("rows", "columns", "shares")
        )
        found[surface] = [np.repeat(sites, counts), rows, columns, shares * np.repeat(weights, counts)]
    return found


def built(sites: Sites, layouts: Sequence[Layout], cover: Cover) -> Cover:
    """The map with the sites on it. Without layouts, each is all of one surface."""
    classes = surface_classes(cover)
    today = cover.values
    painted = [np.empty((3, 0), int)]  # rows, columns and classes
    owed: dict[Surface, float] = defaultdict(float)

    def paint(under: Under, surface: Surface, count: float) -> Cells:
        is_small = count < _FEW_CELLS
        rows, columns = under.taken(count + is_small * owed[surface])
        owed[surface] += is_small * (count - len(rows))
        painted.append(np.array([rows, columns, drawn_in(cover, surface, today[rows, columns])], int))
        return rows, columns

    unders = cells_under(sites.shapes, cover)
    # From west to east, so that the map does not depend on the sites' order.
    for site in np.lexsort(shapely.bounds(sites.shapes).round(2).T[::-1]):
        kind = KINDS[sites.kinds[site]]
        whole = unders[site]
        rows, columns = paint(whole, kind.surface, whole.shares.sum())
        free = np.ravel_multi_index((rows, columns), today.shape)
        for surface, shape in _apart(layouts[site], kind.apart).items() if layouts and len(free) else ():
            (under,) = cells_under(np.array([shape]), cover)
            count = under.shares.sum() * len(rows) / whole.shares.sum()
            is_free = _among(np.ravel_multi_index((under.rows, under.columns), today.shape), free)
            if surface in classes:
                taken = paint(under.only(is_free), surface, count)
                free = free[~_among(free, np.ravel_multi_index(taken, today.shape))]
    return cover.repainted(Repainting.of(today, *np.hstack(painted)))


def _among(cells: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.isin(cells, others, assume_unique=True)


def _apart(layout: Layout, names: Sequence[str]) -> dict[Surface, shapely.Geometry]:
    """Water first, since it is the least."""
    parts: dict[Surface, list[shapely.Geometry]] = defaultdict(list)
    for name in reversed(names):
        if name in layout.elements:
            parts[SURFACES[name]].append(layout.elements[name])
    return {surface: shapely.union_all(own) for surface, own in parts.items()}
