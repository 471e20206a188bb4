"""Everything that a choice of metrics needs from one map, gathered with no more work than they need."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bluegreen.errors import InputError
from bluegreen.geo.classmap import ClassMap
from bluegreen.geo.ground import CellSizes
from bluegreen.geo.tiles import strips
from bluegreen.pattern import cores, distances
from bluegreen.pattern.outlines import outlines
from bluegreen.pattern.scan import Keep, Runs, Scan, scan
from bluegreen.pattern.sums import Need, Ticks
from bluegreen.workers import SERIAL, Workers

_FROM_RUNS = Need.OUTLINES | Need.NEAREST | Need.NEIGHBOURS | Need.CORES
Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Rules:
    """FRAGSTATS' settings. The edge depth defaults to one cell."""

    neighbours: int = 8
    edge_depth_m: float | None = None
    search_radius_m: float | None = None
    possible_classes: int | None = None
    every_core: bool = True  # also count the cores that FRAGSTATS' search passes over

    def __post_init__(self) -> None:
        if self.neighbours not in (4, 8):
            raise InputError(f"A cell cannot have {self.neighbours} neighbours. Give 4 or 8.")
        for name in ("edge_depth_m", "search_radius_m", "possible_classes"):
            value = getattr(self, name)
            if value is not None and not 0 <= value < np.inf:
                raise InputError(f"{name} is {value}. Give a number that is not negative.")

    @property
    def diagonal(self) -> bool:
        return self.neighbours == 8


def survey(
    classes: ClassMap,
    sizes: CellSizes,
    needs: Need,
    rules: Rules,
    workers: Workers = SERIAL,
    strip_rows: int | None = None,
    keep: Keep = Keep.SUMS,
) -> Scan:
    if needs & _FROM_RUNS:
        keep = max(keep, Keep.RUNS)
    elif needs & (Need.SIZES | Need.SQUARES):
        keep = max(keep, Keep.PATCHES)
    tiles = strips(classes.grid, strip_rows)
    ticks = Ticks.of(sizes)
    found = scan(classes.read, tiles, ticks, rules.diagonal, keep, workers)
    sums = replace(found.sums, possible_classes=rules.possible_classes)
    if not needs & _FROM_RUNS or len(found.codes) == 0:
        return replace(found, sums=sums)

    core_scan = None
    if Need.CORES in needs:
        core_map = cores.CoreMap.of(classes, sizes, rules.edge_depth_m)
        core_scan = scan(core_map.read, tiles, ticks, rules.diagonal, Keep.RUNS, workers)
    # The largest classes go first, so that no worker is left with one at the end.
    order = np.argsort(-sums.sides, kind="stable")
    measure = partial(_measure_class, found, core_scan, sizes, needs, rules)
    label = "Measuring patches" if len(tiles) > 2 else None
    measured = dict(zip(order, workers.map(measure, order, label), strict=True))
    by_class = [measured[index] for index in range(len(order))]
    disjunct = tuple(columns.pop("disjunct_m2", np.empty(0)) for columns in by_class)
    joined = {name: np.concatenate([columns.pop(name) for columns in by_class]) for name in list(by_class[0])}
    return replace(found, sums=replace(sums, patches=replace(sums.table, **joined), disjunct_cores_m2=disjunct))


def _measure_class(
    found: Scan, core_scan: Scan | None, sizes: CellSizes, needs: Need, rules: Rules, index: int
) -> Columns:
    runs = found.runs(index)
    table = found.sums.table
    area_m2 = table.area_m2[table.bounds[index] : table.bounds[index + 1]]
    measures: dict[Need, Callable[[], Columns]] = {
        Need.OUTLINES: lambda: outlines(runs, sizes),
        Need.NEAREST: lambda: distances.nearest(runs, sizes, rules.diagonal),
        Need.NEIGHBOURS: lambda: distances.neighbourhood(runs, sizes, rules.search_radius_m or 0.0, area_m2),
        Need.CORES: lambda: _core_columns(runs, core_scan, found.codes[index], rules),
    }
    return {name: column for need, measure in measures.items() if need in needs for name, column in measure().items()}


def _core_columns(runs: Runs, core_scan: Scan | None, code: int, rules: Rules) -> Columns:
    parents = np.empty(0, np.int32)
    area_m2 = np.empty(0)
    if core_scan is not None and code in core_scan.codes:
        index = int(np.searchsorted(core_scan.codes, code))
        table = core_scan.sums.table
        core_runs = core_scan.runs(index)
        parents = cores.parents_of(core_runs, runs)
        area_m2 = table.area_m2[table.bounds[index] : table.bounds[index + 1]]
        if not rules.every_core:
            counted = cores.found_by_fragstats(core_runs, parents, rules.diagonal)
            parents = parents[counted]
            area_m2 = area_m2[counted]
    return {
        "core_m2": np.bincount(parents, area_m2, runs.patch_count).astype(float),
        "core_count": np.bincount(parents, minlength=runs.patch_count),
        "disjunct_m2": area_m2,
    }
