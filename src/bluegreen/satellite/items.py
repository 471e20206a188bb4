"""Products that a STAC item describes."""

import datetime
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from bluegreen.errors import InputError, listing
from bluegreen.geo.raster import Raster, Stack
from bluegreen.notes import notify
from bluegreen.satellite import sentinel
from bluegreen.satellite.package import Member
from bluegreen.satellite.product import Product
from bluegreen.satellite.sensors import BANDS, LANDSAT, SENTINEL_2

Item = dict[str, Any]
_COMMON_NAMES = {"nir": ("nir08",), "swir1": ("swir16",), "swir2": ("swir22",)}
_LANDSAT_SCALING = 2.75e-5, -0.2  # of every Collection 2 surface reflectance band


def _platform(item: Item) -> str:
    properties = item["properties"]
    return str(properties.get("platform") or properties.get("eo:platform") or "").upper().replace("-", "_")


def day_of(item: Item) -> str:
    """As in 2024-06-30."""
    return (item["properties"].get("datetime") or item["properties"]["start_datetime"])[:10]


def is_sentinel(item: Item) -> bool:
    return _platform(item).startswith("SENTINEL_2")


def asset_keys(item: Item) -> dict[str, str]:
    """Each band's key among the assets, and the quality layer's. Catalogues use common names or band numbers."""
    keys = {key.lower().removesuffix(".tif"): key for key in item["assets"]}
    sensor = SENTINEL_2 if is_sentinel(item) else LANDSAT.get(_platform(item))
    spellings = {band: [band, *_COMMON_NAMES.get(band, ())] for band in BANDS} | {
        "SCL": ["scl", "scl_20m"],
        "QA_PIXEL": ["qa_pixel"],
    }
    for band, band_id in zip(BANDS, sensor.band_ids if sensor else (), strict=False):
        spellings[band] += [band_id.lower(), f"{band_id.lower()}_10m", f"{band_id.lower()}_20m", f"sr_b{band_id}"]
    found = {name: next((keys[key] for key in options if key in keys), None) for name, options in spellings.items()}
    return {name: key for name, key in found.items() if key}


def read_item(item: Item, open_asset: Callable[[str], Raster | None]) -> Product:
    name = item.get("id", "The item")
    keys = asset_keys(item)
    rasters = {band: raster for band, key in keys.items() if (raster := open_asset(key))}
    quality = next(((kind, rasters[kind]) for kind in ("SCL", "QA_PIXEL") if kind in rasters), None)
    if not (bands := [band for band in BANDS if band in rasters]):
        hrefs = listing((item["assets"][key]["href"] for key in keys.values()), 3) or f"assets named {listing(BANDS)}"
        raise InputError(f"{name} has no band files on this computer. Looked for {hrefs}. To download, use 'fetch'.")
    stored = Stack([rasters[band] for band in bands], bands, nearest=True)
    gains, offsets = zip(*(_scaling(item, keys[band]) for band in bands), strict=True)
    applied = _property(item, ":boa_offset_applied")
    # Earth Search also takes the offset out of some items that say that it did not.
    if applied is False and any(offsets) and not sentinel.may_hold_offset(stored):
        notify("inputs", "{source} lists an offset, but its values show that it is already applied.", source=name)
        applied = True
    date = datetime.date.fromisoformat(day_of(item))
    is_surface = "L1C" not in f"{name} {_property(item, ':product_type')}".upper().replace("MSI1C", "L1C")
    return Product(name, date, stored, gains, (0.0,) * len(bands) if applied else offsets, is_surface, quality)


def _property(item: Item, ending: str) -> Any:
    return next((value for key, value in item["properties"].items() if key.endswith(ending)), None)


def _scaling(item: Item, key: str) -> tuple[float, float]:
    asset = item["assets"][key]
    stated = {
        name.removeprefix("raster:"): value
        for part in (asset, *asset.get("raster:bands", ()), *asset.get("bands", ()))
        for name, value in part.items()
    }
    if "scale" in stated:
        return float(stated["scale"]), float(stated.get("offset", 0))
    if is_sentinel(item):
        baseline = _property(item, ":processing_baseline") or _property(item, "processing:version") or 0
        return sentinel.SCALE, sentinel.OFFSET * (float(baseline) >= 4)
    if _platform(item) in LANDSAT and "_SR_B" in asset["href"]:
        return _LANDSAT_SCALING
    raise InputError(f"{item.get('id')} does not say how its values become reflectance. Use a Level-2 product.")


def local_item(file: Member, files: list[Member]) -> Product | None:
    """The product of an item whose files lie beside it. Other JSON gives None."""
    try:
        item = json.loads(file.content())
        if not isinstance(item, dict) or "assets" not in item or "properties" not in item:
            return None

        def open_asset(key: str) -> Raster | None:
            href = item["assets"][key]["href"]
            path = Path(unquote(urlparse(href).path) if "://" in href else href)
            if (file.path.parent / path).is_file():
                return Member(file.path.parent / path).raster()
            return next(
                (each.raster() for each in files if each.name == path.name and each.folder == file.folder), None
            )

        return read_item(item, open_asset)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{file} is not a whole STAC item ({error}). Download it again.") from error
