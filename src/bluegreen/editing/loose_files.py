"""The files in a study's folder, and a first guess at what each is, for the user to confirm."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bluegreen.addresses import VECTOR_SUFFIXES
from bluegreen.drone.photos import is_jpeg
from bluegreen.editing.arrivals import INPUTS
from bluegreen.editing.slots import Kind
from bluegreen.errors import InputError
from bluegreen.geo.layer_file import layers_in
from bluegreen.geo.reading import open_raster
from bluegreen.notes import collect_notes
from bluegreen.satellite.product_files import describes_product
from bluegreen.satellite.sentinel import BAND_FILE
from bluegreen.study.stages.images import is_survey
from bluegreen.tables.cells import READ_SUFFIXES

_RASTERS = (".tif", ".tiff", ".jp2", ".img", ".vrt", ".jpg", ".jpeg", ".png", ".asc")
_OF_ENVI = ("", ".dat", ".bsq", ".bil", ".bip", *_RASTERS)
_FEW_PHOTOS = 12  # up to which a folder's pictures may be the images of several years
_WORDS: dict[Kind, dict[str, str]] = {
    "shapes": {
        "boundary": "boundary|border|outline|study area|边界|范围",
        "districts": "districts?|neighbou?rhoods?|wards?|zones?|分区|街道|行政区",
        "population": "people|population|residents|tracts?|census|人口",
        "parks": "parks?|公园",
        "water": "water|水体|水系",
        "streets": "streets?|roads?|道路|路网",
        "samples": "samples?|train(ing)?|样本",
        "reference": "checked|reference|test|核查|验证",
        "sites": "sites?|vacant|lots?|候选",
        "parcels": "parcels?|宗地|地块",
        "buildings": "buildings?|建筑",
        "landcover": "land ?(use|cover)|用地|土地利用",
        "plan": "plan|方案",
    },
    "raster": {
        "population": r"\w*pop(ulation)?|人口",
        "terrain": "dem|dtm|terrain|elevation|高程|地形",
        "thermal": "lst|thermal|温度",
    },
    "table": {"indicators": "indicators?|指标", "judgements": "judge?ments?|ahp|判断", "daily_rain": "rain|降雨"},
}
_USUAL: dict[Kind, str] = {"table": "table", "folder": "image", "osm": "osm", "model": "model"}


@dataclass(frozen=True)
class LooseFile:
    name: str
    kind: Kind | None  # None for a file that was handed over, and is of no known kind
    slot: str | None
    year: int | None


def loose_files(folder: Path, paths: list[Path]) -> Iterator[LooseFile]:
    """Of these paths in the folder. A survey's photos and a product's bands count as their own folder."""
    parents = sorted({path.parent for path in paths} - {folder})
    products = {path.parent for path in paths if _is_of_product(path)} - {folder}
    products -= {each for each in products if products & set(each.parents)}
    surveys = {parent for parent in parents if is_survey([parent])}
    surveys -= {each for each in surveys if each.parent in surveys and each.name == "images"}
    for whole in sorted(products | surveys):
        yield _loose(whole.relative_to(folder).as_posix(), "folder", whole)
    crowded = {survey for survey in surveys if sum(path.is_relative_to(survey) for path in paths) > _FEW_PHOTOS}
    stems = {path.with_name(path.name.partition(".")[0].casefold()) for path in paths if _kind(path)}
    for path in paths:
        kind = _kind(path)
        name = path.relative_to(folder).as_posix()
        is_part = kind in (None, "raster") or path.suffix.lower() in (".txt", ".json", ".gml")
        if is_part and (
            products & set(path.parents) or (path.suffix.lower() != ".tif" and crowded & set(path.parents))
        ):
            continue
        if kind is None:
            is_sidecar = path.with_name(path.name.partition(".")[0].casefold()) in stems
            if name.startswith(f"{INPUTS}/") and not is_sidecar:
                yield LooseFile(name, None, None, None)
            continue
        layers = _layers(path) if kind == "shapes" else []
        if path.suffix.lower() == ".zip" and not layers:
            kind = "folder"
        yield from (_loose(f"{name}#{layer}" if len(layers) > 1 else name, kind, path) for layer in layers or [""])


def own_folder(paths: list[Path]) -> str:
    """A name for one, if these files are a product or a survey, which is read as a whole folder."""
    if product := next(filter(_is_of_product, paths), None):
        return re.sub(r"_(MTL|B\w\w)(_\d+m)?$", "", product.stem)
    return "photos" if sum(map(is_jpeg, paths)) > 2 else ""


def _is_of_product(path: Path) -> bool:
    return describes_product(path) or (path.suffix.lower() == ".jp2" and bool(re.fullmatch(BAND_FILE, path.name)))


def _kind(path: Path) -> Kind | None:
    name = path.name.lower()
    endings: dict[Kind, tuple[str, ...]] = {
        "model": (".model.json",),
        "osm": (".osm", ".pbf"),
        "folder": (".tar", ".tar.gz"),
        "shapes": VECTOR_SUFFIXES,
        "raster": _RASTERS,
        "table": READ_SUFFIXES,
    }
    if not name.endswith(".hdr") and any(path.with_suffix(suffix).exists() for suffix in (".hdr", ".HDR")):
        return "raster" if path.suffix.lower() in _OF_ENVI else None
    return next((kind for kind, own in endings.items() if name.endswith(own)), None)


def _layers(path: Path) -> list[str]:
    try:
        return layers_in(path)
    except InputError:
        return []


def _loose(name: str, kind: Kind, path: Path) -> LooseFile:
    own = name.rpartition("#")[2] if "#" in name else Path(name).stem
    words = re.sub(r"[\W_\d]+", " ", own.casefold())
    named = (
        slot
        for slot, spellings in _WORDS.get(kind, {}).items()
        if re.search(rf"(?<![a-z])({spellings})(?![a-z])", words)
    )
    slot = next(named, None) or (_of_raster(path) if kind == "raster" else _USUAL.get(kind))
    year = re.search(r"(?<!\d)((?:19|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d)", own)
    return LooseFile(name, kind, slot, int(year[1]) if year else None)


def _of_raster(path: Path) -> str | None:
    try:
        with collect_notes():
            raster = open_raster(path, nodata="none")
    except InputError:
        return None
    return "landcover" if len(raster.bands) == 1 and (raster.dtype.itemsize == 1 or raster.legend.names) else "image"
