"""The rows that one map, or one zone of it, gives a table of metrics."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bluegreen.errors import InputError
from bluegreen.geo.classmap import ClassMap
from bluegreen.geo.ground import CellSizes
from bluegreen.geo.inside import falls_between
from bluegreen.geo.legend import ClassKey
from bluegreen.pattern.evaluate import declaration, evaluate, needs_of
from bluegreen.pattern.scan import Keep, Scan
from bluegreen.pattern.survey import Rules, survey
from bluegreen.workers import SERIAL, Workers

if TYPE_CHECKING:  # it is slow to import, and seldom needed
    import shapely

_HELD_CELLS = 16_000_000  # a map this small is read and cut once for all of its groups
Groups = Mapping[str, Sequence[ClassKey]]
Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Request:
    level: str
    names: Sequence[str]
    rules: Rules
    groups: Groups
    with_shapes: bool = False
    strip_rows: int | None = None


def measure_zone(
    request: Request, classes: ClassMap, sizes: CellSizes, zone: "shapely.Geometry | None", workers: Workers = SERIAL
) -> Columns:
    """Columns by name. They are empty when the zone holds no data."""
    if zone is not None:
        if falls_between(zone, classes.grid):
            zone = zone.point_on_surface()
        window = classes.grid.window_over(zone.bounds)
        if window is None:
            return {}
        classes = classes.cut_to(zone, window)
        sizes = sizes.rows(window.row_off, window.height)
    layers = group_layers(classes, request.groups)
    if zone is not None and layers and classes.grid.width * classes.grid.height <= _HELD_CELLS:
        classes = classes.in_memory()
    if request.level != "class":
        return _measure(request, classes, sizes, single_layer(layers, request.level), workers)
    # A group's patches are not its classes' patches, so each is measured on a map where they are merged.
    parts = [_measure(request, classes, sizes, {}, workers)]
    for layer in layers if parts[0] else []:
        merged = _measure(request, classes, sizes, layer, workers)
        is_group = np.array([isinstance(label, str) for label in merged["class"]])
        parts.append({name: column[is_group] for name, column in merged.items()})
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def absent_row(names: Iterable[str]) -> dict[str, float]:
    """A class that does not occur has no area and no patches. Its other metrics are undefined."""
    return {name: 0.0 if declaration(name).zero_if_absent else np.nan for name in names}


def group_layers(classes: ClassMap, groups: Groups) -> list[dict[str, np.ndarray]]:
    """Each group's codes, packed into as few maps as overlapping groups allow."""
    layers: list[dict[str, np.ndarray]] = []
    for name, members in groups.items():
        codes = classes.codes_of(classes.raster.legend.value(key, classes.raster.name) for key in members)
        if len(codes) == 0:
            continue
        free = (layer for layer in layers if not any(np.isin(codes, taken).any() for taken in layer.values()))
        if (layer := next(free, None)) is None:
            layers.append(layer := {})
        layer[name] = codes
    return layers


def single_layer(layers: list[dict[str, np.ndarray]], level: str) -> dict[str, np.ndarray]:
    if len(layers) > 1:
        raise InputError(f"The groups share a class, but at {level} level a cell can be in only one. Give them apart.")
    return layers[0] if layers else {}


def _measure(
    request: Request, classes: ClassMap, sizes: CellSizes, layer: dict[str, np.ndarray], workers: Workers
) -> Columns:
    """The `class` column holds cell values as numbers, and groups by name."""
    keep = Keep.RUNS if request.with_shapes else Keep.SUMS
    merged = classes.merged(layer.values())
    found = survey(merged, sizes, needs_of(request.names), request.rules, workers, request.strip_rows, keep)
    if len(found.codes) == 0:
        return {}
    columns = evaluate(found.sums, request.names, request.level)
    if request.level == "landscape":
        return columns
    group_of = {codes[0]: name for name, codes in layer.items()}
    labels = np.array([group_of.get(code, int(classes.values[code])) for code in found.codes], object)
    if request.level == "class":
        return {"class": labels, **columns}
    table = found.sums.table
    columns = {"patch": table.number, "class": np.repeat(labels, np.diff(table.bounds)), **columns}
    order = np.argsort(table.number, kind="stable")
    columns = {name: column[order] for name, column in columns.items()}
    return {**columns, "geometry": patch_shapes(found, classes)} if request.with_shapes else columns


def patch_shapes(found: Scan, classes: ClassMap) -> np.ndarray:
    """Each patch's polygon, in order of number."""
    from bluegreen.geo.tracing import trace_regions

    table = found.sums.table
    width = classes.grid.width
    steps = np.zeros(classes.grid.height * width + 1, np.int32)
    for index in range(len(found.codes)):
        runs = found.runs(index)
        row_starts = np.repeat(np.arange(len(runs.first) - 1) * width, np.diff(runs.first))
        numbers = table.number[table.bounds[index] + runs.patch].astype(np.int32)
        steps[row_starts + runs.start] += numbers
        steps[row_starts + runs.end] -= numbers
    painted = np.cumsum(steps[:-1], out=steps[:-1]).reshape(classes.grid.shape)
    return trace_regions(painted, classes.grid)
