"""One network of paths, through every entrance."""

import numpy as np
import shapely
from shapely.ops import substring

from bluegreen.design.layout.curves import along, closed, eased, grown, normals
from bluegreen.design.layout.skeleton import Skeleton

_BENDS = np.linspace(0, 1, 16)[:, None]
_SWAY = 0.4  # of the room at either side, by which a long path winds


def path_width_m(site: shapely.Polygon) -> float:
    """From one person's way in a pocket park to a promenade."""
    return float(min(np.clip(0.03 * site.area**0.5, 1.3, 3.5), 0.7 * site.area / site.length))


def winding(start: np.ndarray, end: np.ndarray, skeleton: Skeleton, rng: np.random.Generator) -> shapely.LineString:
    """Along the middle of a long site."""
    way = skeleton.way(start, end)
    xy = along(way, int(np.clip(way.length / 1.5, 40, 600)))
    room_m = skeleton.clearance(xy)
    metres = np.linspace(0, way.length, len(xy))
    wavelength_m = np.clip(9 * np.median(room_m), 14, 120) * rng.uniform(0.85, 1.15)
    sway_m = _SWAY * np.minimum(room_m, wavelength_m / 5) * np.sin(2 * np.pi * (metres / wavelength_m + rng.random()))
    wound = eased(xy + sway_m[:, None] * normals(xy), 1.5)
    return shapely.LineString(wound) if skeleton.holds(wound) else way


def joined(lines: list[shapely.LineString], skeleton: Skeleton) -> list[shapely.LineString]:
    """With the links that make them one network, each from the nearest line that is still apart."""
    network = lines[:1]
    apart = lines[1:]
    while apart:
        gaps = shapely.shortest_line(shapely.MultiLineString(network), apart)
        nearest = int(shapely.length(gaps).argmin())
        network.append(apart.pop(nearest))
        if gaps[nearest].length > 1e-3:
            xy = along(gaps[nearest], 12)
            network.append(gaps[nearest] if skeleton.holds(xy) else skeleton.way(xy[0], xy[-1]))
    return network


def spur(
    entrance: np.ndarray, inwards: np.ndarray, network: list[shapely.LineString], skeleton: Skeleton, sweep: float
) -> shapely.LineString:
    """It leaves the outline squarely, and sweeps to one side into the nearest path."""
    start = shapely.Point(entrance)
    line = network[int(shapely.distance(start, network).argmin())]
    gap_m = line.distance(start)
    for aside_m in (sweep * gap_m, 0):
        metres = line.project(start) + aside_m
        end = shapely.get_coordinates(line.interpolate(metres % line.length if line.is_closed else max(metres, 0)))[0]
        bend = entrance + 0.6 * gap_m * inwards
        xy = (1 - _BENDS) ** 2 * entrance + 2 * _BENDS * (1 - _BENDS) * bend + _BENDS**2 * end
        if skeleton.holds(xy):
            return _until_it_meets(shapely.LineString(xy), network)
    return _until_it_meets(skeleton.way(entrance, end), network)


def _until_it_meets(line: shapely.LineString, network: list[shapely.LineString]) -> shapely.LineString:
    crossings = shapely.points(shapely.get_coordinates(shapely.intersection(line, network)))
    metres = shapely.line_locate_point(line, crossings).min(initial=line.length)
    return substring(line, 0, metres) if metres > 0 else line


def shore_walk(ring: shapely.LineString, entrances: np.ndarray, skeleton: Skeleton) -> shapely.LineString:
    """From one entrance to the other, the shorter way round."""
    start, end = shapely.line_locate_point(ring, shapely.points(entrances))
    metres = (end - start + ring.length / 2) % ring.length - ring.length / 2
    shore = shapely.line_interpolate_point(ring, (start + np.linspace(0.1, 0.9, 40) * metres) % ring.length)
    xy = eased(along(shapely.LineString([entrances[0], *shapely.get_coordinates(shore), entrances[1]]), 60), 2.5)
    return shapely.LineString(xy) if skeleton.holds(xy) else skeleton.way(entrances[0], entrances[1])


def paved(network: list[shapely.LineString], squares: np.ndarray, width_m: float) -> shapely.Geometry:
    """The paths with their `squares`. Junctions are rounded, and a scrap between paths is paved over."""
    lines = shapely.simplify(shapely.MultiLineString(network), 0.02 * width_m)
    paving = shapely.union_all([grown(lines, width_m / 2), *squares])
    return closed(paving, 0.9 * width_m).simplify(0.015 * width_m)
