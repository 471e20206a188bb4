"""How well a habitat's patches are connected, and how much each one matters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bluegreen.errors import InputError
from bluegreen.files import PathLike
from bluegreen.geo.legend import ClassKey
from bluegreen.geo.outside import NoData
from bluegreen.geo.reading import RasterLike
from bluegreen.notes import notify
from bluegreen.outputs.checks import check_output
from bluegreen.pattern.graph import MOST_EXACT_PAIRS, Availability, Network
from bluegreen.pattern.habitat import Habitat, read_habitat
from bluegreen.pattern.long_links import FoundLinks, enough_links
from bluegreen.pattern.writing import TABLE_OR_LAYER, takes_shapes, write_table_or_layer
from bluegreen.workers import Jobs, start_workers

_PROBABILITY = 0.5  # so that the distance is the median of dispersal
_MIN_PROBABILITY = 0.001  # of a step that is still worth a link
_LEAST_SAID = 0.01  # percent. A smaller margin would be printed with an exponent
_Z_95 = 1.96  # standard errors


@dataclass(frozen=True)
class Connectivity:
    """PC and IIC are None where the landscape's area is unknown. Numerators are in square hectares."""

    pc: float | None
    iic: float | None
    pc_numerator: float
    iic_numerator: float
    eca_ha: float  # the size of one patch that would be as well connected
    habitat_ha: float
    patches: pd.DataFrame  # with dPC and dIIC: the percentage lost with each patch
    pc_error_percent: float  # with 95% confidence, and 0 where it is exact. That of `eca_ha` is half of it
    iic_error_percent: float


def connectivity(
    source: RasterLike | pd.DataFrame,
    distance_m: float,
    *,
    classes: Sequence[ClassKey] = (),
    probability: float = _PROBABILITY,
    min_probability: float = _MIN_PROBABILITY,
    min_area_ha: float = 0.0,
    landscape_ha: float | None = None,
    importance: bool = True,
    exact: bool = False,
    cell_size_m: float | None = None,
    nodata: NoData = None,
    out: PathLike | None = None,
    seed: int = 0,
    jobs: Jobs = None,
) -> Connectivity:
    """Measure how well patches are connected: PC, IIC and equivalent connected area.

    Args:
        source: A land-cover map, polygons, or a table of x and y in metres and area_ha.
        distance_m: Metres of gap that are crossed with `probability` (PC), or the longest that links two patches (IIC).
        classes: The classes that are habitat. A map needs them.
        probability: The chance of crossing a gap of `distance_m`, between 0 and 1.
        min_probability: A single step less likely than this is ignored, which keeps the graph sparse.
        min_area_ha: Ignore patches under this many hectares.
        landscape_ha: Hectares of the whole landscape. None takes a map's area. Where the area is unknown, PC and IIC
            are None.
        importance: Also give each patch's dPC and dIIC in percent, with their intra, flux and connector parts.
        exact: Follow every path, however many patches there are. Otherwise over 5,000 patches that reach each other
            are estimated from a sample of their paths.
        cell_size_m: Metres a cell, for a raster that is not georeferenced. None keeps the raster's own grid.
        nodata: A value that is outside, besides what the file declares, or "none" if nothing else is. None finds an
            undeclared margin in a file.
        out: The table of patches to write: .csv, .xlsx, or .gpkg with shapes. None writes nothing.
        seed: The seed of the random choices.
        jobs: How many threads to use, or the address of a Dask scheduler. None uses all cores.

    Returns:
        A `Connectivity` with `pc`, `iic`, their numerators, `eca_ha`, `habitat_ha` and a table of `patches`.
        `pc_error_percent` and `iic_error_percent` are the 95% margins of an estimate, and otherwise 0.
    """
    if not (distance_m > 0 and 0 < min_probability <= probability < 1):
        raise InputError("Give a distance above 0, and probabilities with 0 < least probability <= probability < 1.")
    if out is not None:
        check_output(out, source, TABLE_OR_LAYER)
    decay_per_m, reach_m = dispersal(distance_m, probability, min_probability)
    with start_workers(jobs) as workers:
        habitat = read_habitat(source, classes, min_area_ha, cell_size_m, nodata, takes_shapes(out), workers)
        areas = habitat.patches["area_ha"].to_numpy(float)
        if exact or len(areas) ** 2 <= MOST_EXACT_PAIRS:
            found = FoundLinks(habitat.links_within(reach_m, None))
        else:
            found = enough_links(habitat, distance_m, decay_per_m, reach_m, seed)
        short = found.links.only(found.links.distance_m <= distance_m)
        sampling_seed = None if exact else seed
        pc = Network(areas, found.links, decay_per_m).availability(importance, sampling_seed, workers)
        iic = Network(areas, short, None).availability(importance, sampling_seed, workers)
    result = _result(habitat, landscape_ha or habitat.landscape_ha, pc, iic, found.shortfall, importance)
    if out is not None:
        write_table_or_layer(result.patches, out)
    return result


def dispersal(
    distance_m: float, probability: float = _PROBABILITY, min_probability: float = _MIN_PROBABILITY
) -> tuple[float, float]:
    """How fast the chance of crossing a gap decays by the metre, and the widest gap that is worth a link."""
    decay_per_m = -np.log(probability) / distance_m
    return decay_per_m, -np.log(min_probability) / decay_per_m


def _margin(index: Availability) -> float:
    return _Z_95 * index.total_variance**0.5


def _result(
    habitat: Habitat,
    landscape_ha: float | None,
    pc: Availability,
    iic: Availability,
    shortfall: float,
    importance: bool,
) -> Connectivity:
    """`shortfall` is the share that the links which were left out might add to PC."""
    columns: dict[str, object] = {}
    for name, index in (("dPC", pc), ("dIIC", iic)) if importance else ():
        parts = {f"{name}_{part}": 100 * getattr(index, part) / index.total for part in ("intra", "flux", "connector")}
        columns |= {name: sum(parts.values()), **parts}
        if index.patch_variance.any():
            columns[f"{name}_margin"] = 100 * _Z_95 * np.sqrt(index.patch_variance) / index.total
    result = Connectivity(
        pc=pc.total / landscape_ha**2 if landscape_ha else None,
        iic=iic.total / landscape_ha**2 if landscape_ha else None,
        pc_numerator=pc.total,
        iic_numerator=iic.total,
        eca_ha=pc.total**0.5,
        habitat_ha=float(habitat.patches["area_ha"].sum()),
        patches=habitat.patches.assign(**columns),
        pc_error_percent=100 * (_margin(pc) / pc.total + shortfall),
        iic_error_percent=100 * _margin(iic) / iic.total,
    )
    if result.pc_error_percent or result.iic_error_percent:
        notify(
            "metrics",
            "With {count:,} patches, connectivity is estimated: PC to within {pc:.2g}% and IIC to within {iic:.2g}%, "
            "with 95% confidence. Add --exact to follow every path, which may take hours.",
            count=len(habitat.patches),
            pc=max(result.pc_error_percent, _LEAST_SAID),
            iic=max(result.iic_error_percent, _LEAST_SAID),
        )
    return result
