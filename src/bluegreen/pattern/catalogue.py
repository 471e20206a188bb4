"""Every metric, declared once. Tables, zones, moving windows, help and the manual all read this list."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bluegreen.geo.ground import M2_PER_HA as HA
from bluegreen.pattern import formulas as f
from bluegreen.pattern.sums import Need, Patches, Sums

Formula = Callable[[Sums], np.ndarray]
KM2 = 100 * HA


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    meaning: str
    needs: Need
    per_class: Formula | None = None
    landscape: Formula | None = None
    patch: Callable[[Patches], np.ndarray] | None = None
    summarised: bool = False  # has MN, AM, MD, RA, SD and CV at class and landscape level
    setting: str | None = None  # the rule that must be given for it
    zero_if_absent: bool = False


def _additive(name: str, unit: str, meaning: str, needs: Need, formula: Formula, shared_by: int = 1) -> Metric:
    """A metric whose landscape value is the sum over classes. An edge is shared by two of them."""
    return Metric(
        name, unit, meaning, needs, formula, lambda s: formula(s).sum(axis=0) / shared_by, zero_if_absent=True
    )


def _of_patches(
    name: str,
    unit: str,
    meaning: str,
    needs: Need,
    formula: Callable[[Patches], np.ndarray],
    setting: str | None = None,
) -> Metric:
    return Metric(name, unit, meaning, needs | Need.SIZES, patch=formula, summarised=True, setting=setting)


def _of_landscape(name: str, unit: str, meaning: str, formula: Formula, setting: str | None = None) -> Metric:
    return Metric(name, unit, meaning, Need.COVER, landscape=formula, setting=setting)


def _whole(sums: Sums) -> np.ndarray:
    return sums.table.bounds[[0, -1]]


def _core_m2(sums: Sums) -> np.ndarray:
    return sums.table.by_class(sums.table.core_m2)


def _core_count(sums: Sums) -> np.ndarray:
    return sums.table.by_class(sums.table.core_count)


# fmt: off
_METRICS = [
    # Area and edge
    Metric("CA", "ha", "Area of the class", Need.COVER, lambda s: s.area_m2 / HA, zero_if_absent=True),
    _of_landscape("TA", "ha", "Area of the landscape", lambda s: s.total_m2 / HA),
    Metric("PLAND", "%", "Share of the landscape that the class covers", Need.COVER,
           lambda s: 100 * s.share, zero_if_absent=True),
    _additive("NP", "patches", "Number of patches", Need.COUNTS, lambda s: s.patch_count),
    _additive("PD", "per 100 ha", "Patches for each square kilometre; more means more broken up", Need.COUNTS,
              lambda s: KM2 * s.patch_count / s.total_m2),
    Metric("LPI", "%", "Share of the landscape in the largest patch", Need.COUNTS,
           lambda s: 100 * s.largest_m2 / s.total_m2, lambda s: 100 * s.largest_m2.max(axis=0) / s.total_m2,
           zero_if_absent=True),
    _additive("TE", "m", "Length of edge between classes", Need.EDGES, lambda s: s.edge_m, shared_by=2),
    _additive("ED", "m/ha", "Length of edge for each hectare", Need.EDGES,
              lambda s: HA * s.edge_m / s.total_m2, shared_by=2),
    Metric("AREA_MN", "ha", "Mean size of a patch", Need.COUNTS,
           lambda s: s.area_m2 / s.patch_count / HA, lambda s: s.total_m2 / s.patch_count.sum(axis=0) / HA),
    _of_patches("AREA", "ha", "Size of the patch", Need.SIZES, lambda p: p.area_m2 / HA),
    Metric("PERIM", "m", "Length of the patch's outline, holes included", Need.SIZES, patch=lambda p: p.perimeter_m),
    _of_patches("GYRATE", "m", "Mean distance of the patch's cells from its centre", Need.OUTLINES,
                lambda p: p.gyration_m),
    # Shape
    Metric("LSI", "", "Edge against the least possible; 1 is a single square, more is more ragged or scattered",
           Need.EDGES, lambda s: s.sides / f.least_sides(s.cells), f.landscape_shape),
    Metric("NLSI", "", "LSI from 0 (as compact as possible) to 1 (as scattered as possible)", Need.EDGES,
           f.normalised_shape),
    _of_patches("PARA", "m/ha", "Perimeter over area", Need.SIZES, lambda p: HA * p.perimeter_m / p.area_m2),
    _of_patches("SHAPE", "", "Perimeter against the least possible; 1 is a square", Need.SIZES,
                lambda p: p.sides / f.least_sides(p.cells)),
    _of_patches("FRAC", "", "Fractal dimension, from 1 (simple) to 2 (convoluted)", Need.SIZES, f.fractal_dimension),
    _of_patches("CIRCLE", "", "How far the patch falls short of filling its circle; near 1 is a line", Need.OUTLINES,
                f.circle),
    _of_patches("CONTIG", "", "How well the patch's cells adjoin, from 0 (one cell) to 1", Need.OUTLINES, f.contiguity),
    Metric("PAFRAC", "", "Fractal dimension from how perimeter grows with area", Need.SIZES,
           lambda s: f.perimeter_area_dimension(s.table, s.table.bounds),
           lambda s: f.perimeter_area_dimension(s.table, _whole(s))),
    # Core area
    _of_patches("CORE", "ha", "Area of the patch beyond the edge depth", Need.CORES, lambda p: p.core_m2 / HA),
    Metric("NCORE", "cores", "Number of separate cores in the patch", Need.CORES, patch=lambda p: p.core_count),
    _of_patches("CAI", "%", "Share of the patch that is core", Need.CORES, lambda p: 100 * p.core_m2 / p.area_m2),
    Metric("DCORE", "ha", "Size of a separate core", Need.CORES, summarised=True),
    _additive("TCA", "ha", "Core area", Need.CORES, lambda s: _core_m2(s) / HA),
    Metric("CPLAND", "%", "Share of the landscape in the class's cores", Need.CORES,
           lambda s: 100 * _core_m2(s) / s.total_m2, zero_if_absent=True),
    _additive("NDCA", "cores", "Number of separate cores", Need.CORES, _core_count),
    _additive("DCAD", "per 100 ha", "Separate cores for each square kilometre", Need.CORES,
              lambda s: KM2 * _core_count(s) / s.total_m2),
    # Aggregation
    Metric("AI", "%", "How closely cells of a class sit together, against the closest possible", Need.EDGES,
           f.aggregation, f.landscape_aggregation),
    Metric("PLADJ", "%", "Share of cell sides that face the same class", Need.EDGES,
           lambda s: 50 * s.like_pairs / s.cells, lambda s: 50 * s.like_pairs.sum(axis=0) / s.cells.sum(axis=0)),
    Metric("CLUMPY", "", "Clumping against chance, from -1 (dispersed) through 0 (random) to 1", Need.EDGES,
           f.clumpiness),
    Metric("CONTAG", "%", "How much the landscape is made of few large blocks", Need.EDGES | Need.MIXING,
           landscape=f.contagion),
    Metric("IJI", "%", "How evenly edges are shared among the other classes", Need.EDGES | Need.MIXING,
           f.interspersion, f.landscape_interspersion),
    Metric("COHESION", "%", "Physical connectedness of patches", Need.SIZES,
           lambda s: f.cohesion(s, s.table.bounds), lambda s: f.cohesion(s, _whole(s))),
    Metric("DIVISION", "", "Chance that two random points are not in one patch", Need.SQUARES,
           lambda s: 1 - s.area_squares / s.total_m2**2, lambda s: 1 - s.area_squares.sum(axis=0) / s.total_m2**2),
    _additive("MESH", "ha", "Effective mesh size: the patch size that would divide the land as much", Need.SQUARES,
              lambda s: s.area_squares / s.total_m2 / HA),
    Metric("SPLIT", "", "Number of equal patches that would divide the land as much", Need.SQUARES,
           lambda s: s.total_m2**2 / s.area_squares, lambda s: s.total_m2**2 / s.area_squares.sum(axis=0)),
    # Isolation
    _of_patches("ENN", "m", "Distance to the nearest patch of the same class", Need.NEAREST, lambda p: p.nearest_m),
    _of_patches("PROX", "", "Area over squared distance, summed for like patches within the search radius",
                Need.NEIGHBOURS, lambda p: p.proximity, "search_radius_m"),
    Metric("CONNECT", "%", "Share of pairs of like patches that lie within the search radius", Need.NEIGHBOURS,
           lambda s: 100 * f.connectance(s)[0] / np.maximum(f.connectance(s)[1], 1),
           lambda s: 100 * f.connectance(s)[0].sum() / np.maximum(f.connectance(s)[1].sum(), 1),
           setting="search_radius_m"),
    # Diversity
    _of_landscape("PR", "classes", "Number of classes", lambda s: s.richness),
    _of_landscape("PRD", "per 100 ha", "Classes for each square kilometre", lambda s: s.richness / s.total_m2 * KM2),
    _of_landscape("RPR", "%", "Share of the possible classes that occur",
                  lambda s: 100.0 * s.richness / (s.possible_classes or np.nan), "possible_classes"),
    _of_landscape("SHDI", "", "Shannon's diversity of classes", f.shannon),
    _of_landscape("SIDI", "", "Simpson's diversity: the chance that two random cells differ",
                  lambda s: 1 - f.simpson_sum(s)),
    _of_landscape("MSIDI", "", "Modified Simpson's diversity", lambda s: np.abs(np.log(f.simpson_sum(s)))),
    _of_landscape("SHEI", "", "Shannon's evenness, from 0 (one class dominates) to 1",
                  lambda s: f.evenness(f.shannon(s), np.log(s.richness, dtype=s.area_m2.dtype))),
    _of_landscape("SIEI", "", "Simpson's evenness", lambda s: f.evenness(1 - f.simpson_sum(s), 1 - 1 / s.richness)),
    _of_landscape("MSIEI", "", "Modified Simpson's evenness",
                  lambda s: f.evenness(np.abs(np.log(f.simpson_sum(s))), np.log(s.richness, dtype=s.area_m2.dtype))),
]
# fmt: on

METRICS = {metric.name: metric for metric in _METRICS}
SUMMARIES = {
    "MN": "mean",
    "AM": "area-weighted mean",
    "MD": "median",
    "RA": "range",
    "SD": "standard deviation",
    "CV": "coefficient of variation (%)",
}
PAPER_METRICS = ("CA", "PLAND", "NP", "PD", "AREA_MN", "LPI", "LSI", "AI")
