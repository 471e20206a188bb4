"""Blocks cut into plots, square to their own edges."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
import shapely
from scipy.optimize import brentq

from bluegreen import progress
from bluegreen.design.cells import cells_under
from bluegreen.design.generating.blocks import FreeLand, straightened, without_necks
from bluegreen.geo.polygons import polygons_of
from bluegreen.measures.declared.stormwater import arriving_m3

_SPARE = 1.06  # times the least area, so that its cells reach it too
_MOST_PLOTS = 500  # of each size, which keeps the search quick
_LEAST_COMPACTNESS = 0.3  # a strip eight times as long as wide
_LEAST_SOLIDITY = 0.7  # of its hull, which an L has and a horseshoe has not
_SPUR = 0.1  # of a plot's side. What juts less is cut off
_TIDIED_PLOTS = 6  # a piece is tidied while it holds this many, which share the loss
_RUNOFF_M = 30.0  # from which paving drains to a rain garden, where no terrain says how


def plots_of(land: FreeLand, sizes_m2: list[float]) -> np.ndarray:
    """Where there would be too many, they are spread out, and most are near homes."""
    free_m2 = shapely.area(land.blocks).sum()
    seeds = _seeds(land) if free_m2 > _MOST_PLOTS * min(sizes_m2) else None
    found: dict[bytes, shapely.Geometry] = {}
    for size_m2 in sizes_m2:
        is_few = free_m2 <= _MOST_PLOTS * size_m2
        for plot in _plots(land.blocks, size_m2, None if is_few else seeds):
            found[shapely.normalize(shapely.set_precision(plot.envelope, 0.1)).wkb] = plot
    return np.array(list(found.values()), object)


def wettest(plots: np.ndarray, land: FreeLand) -> np.ndarray:
    """The half of them that most water comes to. Without terrain, all."""
    city = land.setting.city
    if not len(plots) or city.conditions is None or city.conditions.heights is None:
        return plots
    plane = arriving_m3(city)
    arriving = np.array([plane[own.rows, own.columns].max(initial=0) for own in cells_under(plots, land.cover)])
    return plots[arriving >= np.median(arriving)]


def wet_plots(land: FreeLand) -> np.ndarray:
    """Of the least size, where most water collects."""
    size_m2 = land.least_m2
    seeds = _spread(land, land.grains, _wetness(land), 3 * size_m2**0.5)
    return np.array(list(_plots(land.blocks, size_m2, seeds[: _MOST_PLOTS // 3])), object)


def _wetness(land: FreeLand) -> np.ndarray:
    """By grain: the storm's water that arrives, or without terrain, the sealed ground nearby."""
    city = land.setting.city
    if city.conditions is not None and city.conditions.heights is not None:
        plane = arriving_m3(city)
        return land.graining.means(lambda window: [plane[window.toslices()]])[0]
    sealed = city.land.column("sealed")
    (shares,) = land.graining.means(lambda window: [sealed.take(city.land.positions(window))])
    return cv2.GaussianBlur(shares, (0, 0), max(_RUNOFF_M / 2 / land.graining.side_m, 0.5))


def _seeds(land: FreeLand) -> np.ndarray:
    """Spread over the free land near homes, and more thinly over all of it."""
    near = land.setting.city.surroundings
    homes = near.homes(land.setting.city.place)
    density = np.zeros(near.grains.grid.shape, np.float32)
    np.add.at(density, homes.positions, homes.weights / max(homes.weights.mean(), 1e-12))
    rows, columns = np.nonzero(land.grains)
    people = np.zeros(land.grains.shape, np.float32)
    people[rows, columns] = near.grains.around(density)[near.grains.at(_in_metres(land, rows, columns))]
    side_m = land.least_m2**0.5
    room = np.minimum(
        cv2.distanceTransform(land.grains.view(np.uint8), cv2.DIST_L2, 3) * land.graining.side_m, side_m / 3
    )
    is_roomy = room >= min(side_m / 4, room.max())
    return np.vstack(
        [
            _spread(land, is_roomy & (people > 0), people, side_m, _MOST_PLOTS),
            _spread(land, is_roomy, people + room, side_m, _MOST_PLOTS // 3),
        ]
    )


def _in_metres(land: FreeLand, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return land.cover.frame.xy_in_metres(np.column_stack(land.graining.grid.coordinates(columns + 0.5, rows + 0.5)))


def _spread(land: FreeLand, among: np.ndarray, worth: np.ndarray, apart_m: float, most: float = np.inf) -> np.ndarray:
    """The best grain of each square of a lattice, which widens until they are few enough. The best come first."""
    rows, columns = np.nonzero(among)
    kept = np.argsort(-worth[rows, columns], kind="stable")
    step = apart_m / land.graining.side_m
    while True:
        squares = rows[kept] // step * among.shape[1] + columns[kept] // step
        kept = kept[np.sort(np.unique(squares, return_index=True)[1])]
        step *= 1.2
        if len(kept) <= most:
            return _in_metres(land, rows[kept], columns[kept])


def _plots(blocks: np.ndarray, least_m2: float, seeds: np.ndarray | None) -> Iterator[shapely.Polygon]:
    wanted_m2 = _SPARE * least_m2
    waiting = [(block, False) for block in blocks]
    while waiting:
        progress.stop_if_cancelled()
        piece, is_tidy = waiting.pop()
        if piece.area < 0.999 * least_m2 or (seeds is not None and not _holds_any(piece, seeds)):
            continue
        count = int(piece.area / wanted_m2)
        if count <= _TIDIED_PLOTS and not is_tidy:
            waiting += [(part, True) for part in _tidied(piece, least_m2)]
        elif count > 1:
            waiting += [(part, is_tidy) for part in _cut(piece, count // 2 / count)]
        else:
            smaller = _cut(piece, wanted_m2 / piece.area) if piece.area > 1.3 * wanted_m2 else []
            yield from (plot for plot in (piece, *smaller) if plot.area >= 0.999 * least_m2 and _is_well_shaped(plot))


def _is_well_shaped(plot: shapely.Polygon) -> bool:
    is_compact = 4 * np.pi * plot.area >= _LEAST_COMPACTNESS * plot.length**2
    return bool(is_compact and plot.area >= _LEAST_SOLIDITY * plot.convex_hull.area)


def _holds_any(piece: shapely.Polygon, seeds: np.ndarray) -> bool:
    left, bottom, right, top = piece.bounds
    near = seeds[((seeds >= (left, bottom)) & (seeds <= (right, top))).all(axis=1)]
    return bool(len(near) and shapely.intersects_xy(piece, *near.T).any())


def _tidied(piece: shapely.Polygon, least_m2: float) -> np.ndarray:
    """Without spurs and notches, as far as it can spare the ground."""
    if piece.area > 0.99 * piece.convex_hull.area:
        return np.array([piece])
    for share in (1, 0.5, 0.25):
        reach_m = share * _SPUR * least_m2**0.5
        straight = [straightened(part, reach_m) for part in polygons_of(without_necks(piece, reach_m))]
        parts = [without_necks(part, reach_m / 2) for part in straight]  # a cut may leave a new one
        if len(plain := polygons_of(shapely.GeometryCollection(parts), least_m2)):
            return plain
    return np.array([piece])


def _cut(piece: shapely.Polygon, share: float) -> list[shapely.Polygon]:
    """Across its length, with that share of its area on one side."""
    ring = shapely.get_coordinates(piece.exterior) @ [1, 1j]
    edges = np.diff(ring)
    edges = edges[edges != 0]
    turn = np.exp(-1j * np.angle(np.sum(edges**4 / np.abs(edges) ** 2)) / 4)
    if np.ptp((ring * turn).imag) > np.ptp((ring * turn).real):
        turn *= 1j
    origin = ring[0]

    def moved(shape: shapely.Geometry, to: Callable[[np.ndarray], np.ndarray]) -> shapely.Geometry:
        return shapely.transform(shape, lambda xy: to(xy @ [1, 1j]).view(float).reshape(-1, 2))

    upright = moved(piece, lambda points: (points - origin) * turn)
    left, bottom, right, top = np.add(upright.bounds, (-1, -1, 1, 1))
    wanted_m2 = share * upright.area
    middle = brentq(
        lambda x: shapely.clip_by_rect(upright, left, bottom, x, top).area - wanted_m2, left + 0.5, right, xtol=0.01
    )
    sides = (shapely.box(left, bottom, middle, top), shapely.box(middle, bottom, right, top))
    return [part for side in sides for part in polygons_of(piece & moved(side, lambda points: points / turn + origin))]
