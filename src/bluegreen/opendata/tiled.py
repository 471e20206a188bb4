"""A product that is published in tiles, brought to one grid by reading only the windows that lie under it."""

import math
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import numpy.typing as npt
import rasterio
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader, MemoryFile
from rasterio.windows import Window

from bluegreen.geo.grid import Grid
from bluegreen.geo.raster import ArrayRaster, Raster
from bluegreen.geo.tiles import tiles
from bluegreen.notes import notify
from bluegreen.opendata.reachable import answer_to
from bluegreen.opendata.remote import Reader, RemoteFile, Span
from bluegreen.opendata.sources import OpenSource
from bluegreen.opendata.store import place_for
from bluegreen.opendata.web import MissingError, SourceError

_MOST_UNPACKED_BYTES = 2_000_000_000


def corners(grid: Grid, across: int, down: int) -> list[tuple[int, int]]:
    """The south-west corners of the tiles under a grid, which are so many degrees wide and high."""
    west, south, east, north = grid.bounds_in("EPSG:4326")
    east += 360 * (east < west)
    longitudes = range(math.floor(west / across), math.floor(east / across) + 1)
    latitudes = range(math.floor(south / down), math.floor(north / down) + 1)
    return [((across * x + 180) % 360 - 180, down * y) for x, y in product(longitudes, latitudes)]


def compass(degrees: int, signs: str, digits: int) -> str:
    """As in N03 or W075."""
    return f"{signs[degrees < 0]}{abs(degrees):0{digits}}"


def version_of(source: OpenSource, name: str) -> tuple[int, ...] | None:
    """None for a tile that is missing. It is asked for briefly on later runs, which may be offline."""
    if source.is_local:
        file = _local_file(source, name)
        return None if file is None else (file.stat().st_size, file.stat().st_mtime_ns)
    was_missing = place_for("missing", source.at(name))
    if was_missing.exists() and answer_to(source, name) != "ok":
        return None
    try:
        size = RemoteFile(source.at(name)).size
    except MissingError:
        was_missing.touch()
        return None
    was_missing.unlink(missing_ok=True)
    return (size,)


def _local_file(source: OpenSource, name: str) -> Path | None:
    """A folder may do without the subfolders."""
    return next(filter(Path.is_file, (Path(source.address, each) for each in (name, Path(name).name))), None)


def merged(
    source: OpenSource, names: Sequence[str], grid: Grid, dtype: npt.DTypeLike, nodata: float, *, smooth: bool = False
) -> np.ndarray:
    values = np.full(grid.shape, nodata, dtype)
    missing = []
    for name in names:
        try:
            part = _window(source, name, grid)
        except MissingError:
            missing.append(name)
            continue
        if part is None:
            continue
        for tile in tiles(grid, 2048):
            (found,), valid = part.on(grid, categorical=not smooth).read(tile.window)
            own = values[tile.window.toslices()]
            np.copyto(own, found, "unsafe", valid & (own == nodata))
    if (values == nodata).all():
        raise SourceError(f"{source.at(names[0])} is missing, or has no data for this place.")
    for name in missing:
        notify("inputs", "{source} has no tile {name}, which is usual only at sea.", source=source.title, name=name)
    return values


def _window(source: OpenSource, name: str, grid: Grid) -> Raster | None:
    with _opened(source, name) as (dataset, remote):
        own = Grid(dataset.width, dataset.height, dataset.transform, dataset.crs)
        if (window := own.window_under(grid, margin=2)) is None:
            return None
        if remote is not None:
            remote.download(_spans(dataset, window), f"{source.title}, {Path(name).name}")
        return ArrayRaster(dataset.read(1, window=window), own.crop(window), nodata=dataset.nodata)


def _spans(dataset: DatasetReader, window: Window) -> Iterator[Span]:
    height, width = dataset.block_shapes[0]
    (top, bottom), (left, right) = window.toranges()
    for row, column in product(
        range(top // height, (bottom - 1) // height + 1), range(left // width, (right - 1) // width + 1)
    ):
        start, count = (dataset.get_tag_item(f"BLOCK_{part}_{column}_{row}", "TIFF", 1) for part in ("OFFSET", "SIZE"))
        if start and count:
            yield int(start), int(count)


@contextmanager
def _opened(source: OpenSource, name: str) -> Iterator[tuple[DatasetReader, RemoteFile | None]]:
    """With the remote file, if its cells have yet to be fetched."""
    errors: list[Exception] = []
    remote = None if source.is_local else RemoteFile(source.at(name))
    local = _local_file(source, name) if source.is_local else None
    if remote is None and local is None:
        raise MissingError(f"{source.at(name)} does not exist.")

    def opener(path: str, mode: str = "rb") -> BinaryIO:
        if Path(path).name != Path(name).name:
            raise FileNotFoundError(path)
        return cast(BinaryIO, Reader(remote, errors)) if remote else cast(Path, local).open("rb")

    try:
        with rasterio.Env(GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR"):
            if name.endswith(".zip"):
                if remote is not None:
                    remote.download([(0, remote.size)], f"{source.title}, {name}")
                with (
                    opener(name) as file,
                    MemoryFile(_unpacked(file)) as memory,
                    memory.open(driver="GTiff") as dataset,
                ):
                    yield dataset, None
            else:
                with rasterio.open(Path(name).name, driver="GTiff", opener=opener) as dataset:
                    yield dataset, remote
    except (RasterioError, zipfile.BadZipFile, zlib.error) as error:
        if remote is not None and not errors:
            remote.forget()
        errors.append(SourceError(f"{source.at(name)} is damaged, or is no GeoTIFF ({error})."))
    if errors:
        raise errors[0]


def _unpacked(file: BinaryIO) -> bytes:
    with zipfile.ZipFile(file) as archive:
        found = [each for each in archive.infolist() if each.filename.lower().endswith(".tif")]
        if len(found) != 1 or found[0].file_size > _MOST_UNPACKED_BYTES:
            raise zipfile.BadZipFile("it should hold one raster")
        return archive.read(found[0])
