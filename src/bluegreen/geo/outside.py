"""The one rule for what is outside a raster, beyond what its file declares."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

import numpy as np
from rasterio.windows import Window

from bluegreen.errors import InputError, listing
from bluegreen.geo.legend import means_no_class, means_no_data
from bluegreen.geo.margins import Overview, Region, Zone, corners
from bluegreen.geo.raster import Masked, Pixels, Raster
from bluegreen.geo.tiles import grown, within
from bluegreen.notes import notify

NoData = float | Literal["none"] | None  # a value that is outside; no value; or whatever the rule finds

# No class, count or height has these values. The limits of 16 bits might be one, where another nodata is declared.
_STAND_INS = (-9999, -99999, -999999, -(2**31), 1 - 2**31, 2**31 - 1, 2**32 - 1)
_SHORT_LIMITS = (-32768, -32767, 32767, 65535)
_FOUR_BIT_FILL = 15  # it is a class in many legends, so it must frame the map
# What programs leave around a clipped map.
_FILLS = (_FOUR_BIT_FILL, 0, 255, 254, 256, 127, 128, -128, -1, -99, -999, 999, 9999)
_HIGHEST_CODE = 126  # where classes stay below this, 255 is no class. Shades of grey go higher
_SAMPLE_CELLS = 1024  # a side

_SURROUNDS = 0.5  # the share of the rim from which a value surrounds the map
_FRAMES = 0.75  # and from which it frames it
_FEW_ISLANDS = 3  # an enclave or two
_MANY_ISLANDS = 20  # so many patches of a margin's value inside the map suggest that it is a class
_ISLAND_SHARE = 0.02  # of the land, from which many islands may be lakes of a real class
_LEAST_COLLAR = 0.05  # of an image's rim. A shadow or a white roof in a corner takes less
_FLAT_LEVELS = 2  # how far JPEG strays from a flat colour
_RINGING_LEVELS = 24  # and how far it strays within a block of an edge
_RINGING_CELLS = 16  # JPEG blurs a collar's edge across a block this wide


class WithoutValues(Masked):
    """A cell is outside if one of its bands holds one of these values, or with `in_every_band`, if all do."""

    def __init__(self, source: Raster, values: Iterable[float], *, in_every_band: bool = False) -> None:
        super().__init__(source)
        self._values = list(values)
        self._combine = np.all if in_every_band else np.any

    def _read_inside(self, window: Window) -> Pixels:
        values, valid = self._source.read(window)
        low = np.fmin.reduce(values, axis=None)
        high = np.fmax.reduce(values, axis=None)
        for value in self._values:
            if low <= value <= high:
                valid &= ~self._combine(values == value, axis=0)
        return Pixels(values, valid)


class WithoutCollar(Masked):
    """Cells of one colour are outside within a zone, so that a black shadow or a white roof elsewhere stays."""

    def __init__(self, source: Raster, level: float, zone: Zone) -> None:
        super().__init__(source)
        self._level = level
        self._zone = zone

    def _read_inside(self, window: Window) -> Pixels:
        if not self.is_lossy:
            values, valid = self._source.read(window)
            return Pixels(values, valid & ~(_is_near(values, self._level, 0) & self._zone.over(window)))
        import cv2

        padded = grown(window, 4).intersection(self.grid.whole)
        values, valid = self._source.read(padded)
        collar = _is_near(values, self._level, _RINGING_LEVELS) & self._zone.over(padded)
        # Closing takes in the specks that ring beyond the tolerance.
        valid &= cv2.morphologyEx(collar.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)) == 0
        rows, columns = within(window, padded)
        return Pixels(np.ascontiguousarray(values[:, rows, columns]), np.ascontiguousarray(valid[rows, columns]))


def settled(raster: Raster, nodata: NoData) -> Raster:
    """The user's word on what is outside, after which no margin is looked for."""
    if isinstance(nodata, str) and nodata != "none":
        raise InputError(f"nodata is '{nodata}'. Give the value that is outside, or none.")
    raster = WithoutValues(raster, [] if isinstance(nodata, str | None) else [nodata], in_every_band=True)
    raster.declares_gaps = True
    return raster


def without_stand_ins(raster: Raster) -> Raster:
    """Values such as -9999 and 2147483647 are gaps in any raster, wherever they lie."""
    if raster.dtype.itemsize == 1:
        return raster
    # In an image, the largest number is a saturated band.
    limits = () if raster.declares_gaps or len(raster.bands) > 1 else _SHORT_LIMITS
    possible = [value for value in (*_STAND_INS, *limits) if _fits(value, raster.dtype)]
    if not possible:
        return raster
    seen = _sampled_values(raster)
    if found := [value for value in possible if (seen == value).any()]:
        notify("inputs", "In {source}, {value} stands for no data.", source=raster.name, value=listing(found))
    return WithoutValues(raster, possible)


def map_without_margin(raster: Raster, named: Collection[int]) -> Raster:
    return maps_without_margins([raster], named)[0]


def maps_without_margins(maps: Sequence[Raster], named: Collection[int]) -> list[Raster]:
    """The maps of a series must agree. A value that the legend or the user has `named` is a class, wherever it lies."""
    findings = [_find_outside(raster, named) for raster in maps]
    for raster, (outside, _) in zip(maps, findings, strict=True):
        for other, (_, classes) in zip(maps, findings, strict=True):
            if both := outside & classes:
                raise _two_ways(
                    min(both), f"{min(both)} lies like a margin in {raster.name} and like a class in {other.name}"
                )
    masked: list[Raster] = [WithoutValues(raster, outside) for raster, (outside, _) in zip(maps, findings, strict=True)]
    for raster in masked:
        raster.declares_gaps = True
    return masked


def image_without_collar(raster: Raster) -> Raster:
    """A collar is black or white in every band."""
    if raster.declares_gaps:
        return raster
    if len(raster.bands) > 2 and raster.dtype != np.uint8:
        # No ground is that dark in 16 bits, so these are gaps even where they are holes.
        if (corners(raster).values == 0).all(axis=0).any():
            _say_margin(raster, 0)
        raster = WithoutValues(raster, [0], in_every_band=True)
    tolerance = _FLAT_LEVELS if raster.is_lossy else 0
    ends = corners(raster)
    for level in (0, np.iinfo(raster.dtype.name).max) if raster.dtype.kind == "u" else (0,):
        if not (_is_near(ends.values, level, tolerance) & ends.valid).any():
            continue
        overview = Overview.of(raster)
        flat = Region(_is_near(overview.pixels.values, level, tolerance))
        if flat.rim_share >= _LEAST_COLLAR and not flat.cells.all():
            enclaves = flat.pieces_over(flat.cells.size / 1000) if level == 0 else False
            _say_margin(raster, level)
            return WithoutCollar(raster, level, overview.zone(flat.outer | enclaves, _RINGING_CELLS * raster.is_lossy))
    return raster


def _find_outside(raster: Raster, named: Collection[int]) -> tuple[set[int], set[int]]:
    """The values that are outside a map, and the usual fills that are classes in it."""
    names = raster.legend.names
    outside = {value for value, name in names.items() if means_no_data(name) and value not in named}
    if raster.declares_gaps:
        return outside, set()
    known = {*named, *outside, *(value for value, name in names.items() if not means_no_class(name))}
    candidates = [value for value in _FILLS if value not in known and _fits(value, raster.dtype)]
    ends = corners(raster)
    if suspects := [value for value in candidates if (ends.values[0][ends.valid] == value).any()]:
        (classes,), valid = Overview.of(raster).pixels
        seen = np.unique(classes[valid])
        for value in suspects:
            if _is_margin(raster, classes, valid, value):
                _say_margin(raster, value)
                outside.add(value)
    else:
        seen = np.unique(_sampled_values(raster))
    if 255 in candidates and 255 not in outside and _is_far_below_255(seen[seen != 255]):
        if 255 in seen:
            notify("inputs", "In {source}, {value} stands for no data.", source=raster.name, value=255)
        outside.add(255)
    return outside, set(candidates).intersection(seen.tolist()) - outside


def _is_far_below_255(classes: np.ndarray) -> bool:
    """A picture of a few classes spreads them from black to white."""
    is_picture = 0 in classes and len(classes) <= 3 and classes.max() >= 50
    return bool(len(classes) and 0 < classes.max() <= _HIGHEST_CODE and not is_picture)


def _is_margin(raster: Raster, classes: np.ndarray, valid: np.ndarray, value: int) -> bool:
    region = Region(classes == value)
    land = valid & ~region.cells
    others = np.unique(classes[land])
    if len(others) < 2:
        return False  # a mask of two values needs both
    if value == _FOUR_BIT_FILL and (others.max() > value or region.rim_share <= _FRAMES):
        return False
    islands = region.island_sizes
    edge_share = region.edge_share(classes)
    if region.rim_share < _SURROUNDS:
        is_clean = len(islands) <= _FEW_ISLANDS and islands.sum() <= land.sum() / 1000
        is_margin = is_clean and edge_share < 0.25 and region.at_corners.sum() > 0.95 * region.cells.sum()
    elif len(islands) <= _FEW_ISLANDS:
        is_frame = region.rim_share > _FRAMES and Region(land).largest_share > 0.5
        is_margin = is_frame or edge_share < region.rim_share / 2
    else:
        is_margin = region.rim_share > _FRAMES and edge_share < 0.5
    if is_margin and len(islands) >= _MANY_ISLANDS and islands.sum() > _ISLAND_SHARE * land.sum():
        raise _two_ways(value, f"{value} both surrounds {raster.name} and lies in {len(islands):,} places inside it")
    if not is_margin and region.at_corners.mean() > 0.05:
        notify(
            "inputs",
            "In {source}, {value} is taken as a class. If it is outside the map, give it as nodata.",
            source=raster.name,
            value=value,
        )
    return is_margin


def _two_ways(value: int, reason: str) -> InputError:
    return InputError(
        f"{reason}, so it may be no data or a class. Say which, with --nodata {value} or --nodata none "
        "(nodata in a study)."
    )


def _say_margin(raster: Raster, value: float) -> None:
    notify(
        "inputs",
        "{source} declares no nodata, and its margin of {value} is taken as outside. If not, set nodata to none.",
        source=raster.name,
        value=value,
    )


def _is_near(values: np.ndarray, level: float, tolerance: float) -> np.ndarray:
    """`level` is black or white. NumPy 2.1 crashes on a bound that its type cannot hold, so there is only one."""
    if not tolerance:
        return np.asarray((values == level).all(axis=0))
    return np.asarray((values <= tolerance if level == 0 else values >= level - tolerance).all(axis=0))


def _fits(value: int, dtype: np.dtype) -> bool:
    return dtype.kind == "f" or np.iinfo(dtype.name).min <= value <= np.iinfo(dtype.name).max


def _sampled_values(raster: Raster) -> np.ndarray:
    """The middle of a raster, which is all of a small one, and its corners."""
    left, top = (max(size - _SAMPLE_CELLS, 0) // 2 for size in (raster.grid.width, raster.grid.height))
    middle = raster.read(Window(left, top, _SAMPLE_CELLS, _SAMPLE_CELLS).intersection(raster.grid.whole))
    return np.concatenate([values[0][valid] for values, valid in (middle, corners(raster))])
