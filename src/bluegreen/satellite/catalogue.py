"""Searching a STAC catalogue, and downloading the windows of its scenes."""

import calendar
import hashlib
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

import numpy as np
from affine import Affine
from rasterio.errors import RasterioError

from bluegreen.errors import InputError, listing, require_choice, require_extra
from bluegreen.files import file_safe
from bluegreen.geo.grid import Grid
from bluegreen.geo.tiles import tiles
from bluegreen.geo.writing import RasterOutput
from bluegreen.satellite.items import Item, day_of

EARTH_SEARCH = "https://earth-search.aws.element84.com/v1"
PLANETARY_COMPUTER = "https://planetarycomputer.microsoft.com/api/stac/v1"
CATALOGUES = {"earth-search": EARTH_SEARCH, "planetary-computer": PLANETARY_COMPUTER}
# Collection, cell size and catalogue. Earth Search's Landsat files are paid for by whoever asks for them.
SATELLITES = {
    "sentinel-2": ("sentinel-2-l2a", 10.0, EARTH_SEARCH),
    "landsat": ("landsat-c2-l2", 30.0, PLANETARY_COMPUTER),
}
PAUSES_S = (1.0, 4.0, 15.0)
MAX_ITEMS = 10_000
_TIMEOUT_S = 120
_TROPIC = 23.5  # degrees of latitude, within which every month grows
_GROWING_MONTHS = (5, 6, 7, 8, 9)  # in the north
_GDAL = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_HTTP_TIMEOUT": "120",
    "CPL_VSIL_CURL_NON_CACHED": "/vsicurl/",  # or a retry would be handed the same broken bytes
}


@dataclass(frozen=True)
class Source:
    """Which scenes `fetch` downloads, and from where.

    Attributes:
        satellite: "sentinel-2" (10 m) or "landsat" (30 m).
        catalogue: "earth-search", "planetary-computer" or a STAC URL. None takes the first for Sentinel-2, and the
            second for Landsat.
        collection: The catalogue's name for the collection. None takes the satellite's usual one.
        months: Use scenes of these months only, from 1 to 12. Empty takes the growing season: May to September in
            the north, November to March in the south, and all in the tropics.
        max_cloud: Pass over scenes with more than this percent of cloud.
        max_scenes: Use this many of the clearest scenes for each footprint and year.
    """

    satellite: str = "sentinel-2"
    catalogue: str | None = None  # a name or a URL
    collection: str | None = None
    months: Sequence[int] = ()
    max_cloud: float = 60.0  # percent of a scene
    max_scenes: int = 8  # for each footprint and year

    def __post_init__(self) -> None:
        require_choice("satellite", self.satellite, SATELLITES)
        if not self.url.startswith(("http://", "https://")):
            require_choice("catalogue", self.catalogue, CATALOGUES)
        if not set(self.months) <= set(range(1, 13)) or self.max_scenes < 1:
            raise InputError("Give months from 1 to 12, and at least one scene a year.")

    @property
    def url(self) -> str:
        return CATALOGUES.get(self.catalogue or "", self.catalogue) or SATELLITES[self.satellite][2]

    @property
    def cell_m(self) -> float:
        return SATELLITES[self.satellite][1]

    def on_own_cells(self, grid: Grid) -> Grid:
        """From a grid whose edges lie on multiples of the cell size. Landsat's lie half a cell past those."""
        shift = self.cell_m / 2 if self.satellite == "landsat" else 0
        return replace(grid, transform=Affine.translation(shift, shift) @ grid.transform)


class NoSceneError(InputError):
    """The catalogue answered, and has nothing that suits."""


@dataclass(frozen=True)
class Found:
    footprints: list[list[Item]]  # each one's scenes, from the best down
    wanted: int  # of each


def season_of(grid: Grid, northern: Sequence[int]) -> list[int]:
    """Some months of the northern year, as they fall at a place."""
    _, south, _, north = grid.bounds_in("EPSG:4326")
    latitude = (south + north) / 2
    if abs(latitude) < _TROPIC:
        return list(range(1, 13))
    return [month if latitude > 0 else (month + 5) % 12 + 1 for month in northern]


def search(source: Source, grid: Grid, year: int) -> Found:
    """Months such as 11, 12, 1 run on into the next year."""
    require_extra("stac", "pystac_client", "odc.stac", "planetary_computer")
    from pystac import STACError, STACTypeError
    from pystac_client import Client
    from pystac_client.exceptions import APIError
    from pystac_client.stac_api_io import StacApiIO
    from urllib3 import Retry

    months = list(source.months or season_of(grid, _GROWING_MONTHS))
    collection = source.collection or SATELLITES[source.satellite][0]
    last_year = year + (months[-1] < months[0])
    period = f"{year}-{months[0]:02}-01/{last_year}-{months[-1]:02}-{calendar.monthrange(last_year, months[-1])[1]}"
    retry = Retry(
        len(PAUSES_S) + 1, backoff_factor=PAUSES_S[0], status_forcelist=(429, 500, 502, 503, 504), allowed_methods=None
    )
    try:
        client = Client.open(source.url, stac_io=StacApiIO(max_retries=retry), timeout=_TIMEOUT_S)
        found = client.search(
            collections=[collection],
            bbox=grid.bounds_in("EPSG:4326"),
            datetime=period,
            limit=100,
            max_items=MAX_ITEMS + 1,
        )
        items = list(found.items_as_dicts())
        usable = [item for item in items if int(day_of(item)[5:7]) in months and _cloud(item) <= source.max_cloud]
    except (APIError, STACError, STACTypeError, ValueError, LookupError, NotImplementedError, OSError) as error:
        raise InputError(
            f"The catalogue {source.url} did not answer as it should ({str(error)[:300]}). Check the address, "
            "or try later."
        ) from error
    if len(items) > MAX_ITEMS:
        raise InputError(f"Over {MAX_ITEMS:,} scenes match in {year}. Give a smaller boundary or fewer months.")
    if not usable:
        raise NoSceneError(
            f"{source.url} has no usable scene of {collection} for {period}: {len(items)} were found, and "
            "none in months "
            f"{listing(months)} with at most {source.max_cloud:g}% cloud. Widen the months or the cloud "
            "limit, or try another satellite."
        )
    return Found(_ranked(usable), source.max_scenes)


def _cloud(item: Item) -> float:
    return item["properties"].get("eo:cloud_cover") or 0.0


def _ranked(items: list[Item]) -> list[list[Item]]:
    """Footprints are told apart by their boxes, so that slivers at a swath's edge cannot crowd out whole scenes."""
    footprints: dict[tuple, dict[str, Item]] = {}
    for item in sorted(items, key=lambda item: (_is_misplaced(item), _cloud(item), item["id"])):
        by_day = footprints.setdefault(tuple(np.round(np.array(item.get("bbox", ())) / 0.25)), {})
        by_day.setdefault(day_of(item), item)  # a scene may be there twice, reprocessed
    ranked = [list(by_day.values()) for by_day in footprints.values()]
    return [[item for item in own if not _is_misplaced(item)] or own for own in ranked]


def _is_misplaced(item: Item) -> bool:
    """Landsat's Tier 2 may lie cells off."""
    return item["properties"].get("landsat:collection_category") == "T2"


def download(grid: Grid, cache: Path, task: tuple[Item, str]) -> Path:
    """One asset's cells on the grid. A file in the cache is always whole, so a stopped run resumes."""
    item, key = task
    href = item["assets"][key]["href"]
    if urlparse(href).scheme not in ("http", "https"):
        raise InputError(f"{item['id']} keeps its files at {href}, which is not open to all. Try another catalogue.")
    digest = hashlib.sha256(repr((href.partition("?")[0], grid)).encode()).hexdigest()[:16]
    path = cache / f"{file_safe(item['id'])}_{file_safe(key)}_{digest}.tif"
    if not path.exists():
        with RasterOutput(path, grid, np.uint16, nodata=None) as output:
            for tile in tiles(grid, 2048):
                output.write(tile.window, _with_retries(item, key, grid.crop(tile.window)))
    return path


def _with_retries(item: Item, key: str, grid: Grid) -> np.ndarray:
    for pause in PAUSES_S:
        try:
            return _load(item, key, grid)
        except (RasterioError, OSError):
            time.sleep(pause)
    try:
        return _load(item, key, grid)
    except (RasterioError, OSError) as error:
        reason = error.__cause__ or error
        raise InputError(
            f"Band {key} of {item['id']} could not be downloaded ({reason}). Run again to resume."
        ) from error


def _load(item: Item, key: str, grid: Grid) -> np.ndarray:
    import odc.stac
    import planetary_computer
    import pystac
    from odc.geo.geobox import GeoBox

    logging.getLogger("odc").setLevel(logging.CRITICAL)  # it logs each failure that it also raises
    odc.stac.configure_rio(**_GDAL)  # type: ignore[arg-type]
    # Only the address is passed on. Catalogues describe their bands in too many ways, some of them wrongly.
    box: Any = GeoBox(grid.shape, grid.transform, grid.crs.to_wkt() if grid.crs else None)
    extent = box.geographic_extent
    day = pystac.utils.str_to_datetime(day_of(item))
    alone = pystac.Item(item["id"], extent.json, list(extent.boundingbox), day, {})
    alone.add_asset("band", pystac.Asset(item["assets"][key]["href"], media_type=pystac.MediaType.COG, roles=["data"]))
    # Planetary Computer's files need a token. Other addresses pass through `sign_url` untouched.
    cube = odc.stac.load(
        [alone], geobox=box, dtype="uint16", nodata=0, resampling="nearest", patch_url=planetary_computer.sign_url
    )
    return cube["band"].to_numpy()[0]
