"""A study that needs nothing but a place's name or its boundary."""

import json
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from string import Template

import geopandas as gpd
import pandas as pd

from bluegreen.addresses import Address
from bluegreen.errors import InputError, require_choice, require_used
from bluegreen.files import PathLike
from bluegreen.geo.layer_file import write_vector
from bluegreen.geo.vector import VectorLike, describe, find_field, read_areas
from bluegreen.opendata import places
from bluegreen.opendata.products import grid_around
from bluegreen.opendata.sources import Mirrors, sources_with
from bluegreen.outputs.writer import write_text
from bluegreen.report.language import LANGUAGES

_LARGEST_WHOLE_KM2 = 1500  # a larger place is mostly countryside or sea


@dataclass(frozen=True)
class Started:
    study: Path
    matches: pd.DataFrame  # the places of that name
    place: str
    area_km2: float
    is_narrowed: bool  # to its built-up area


def init_place(
    folder: PathLike,
    place: str | None = None,
    *,
    boundary: VectorLike | None = None,
    choose: int = 1,
    built_up: bool | None = None,
    mirrors: Mirrors | None = None,
    language: str = "en",
) -> Started:
    """Write a study whose data is all gathered from open sources when it runs.

    Args:
        folder: The folder for study.toml and boundary.gpkg. It must not hold them yet.
        place: A name to look up, as in "Mianyang, China". With a boundary, it is only the title. None takes the file's.
        boundary: Polygons of the area. None looks the place up.
        choose: Which of the places that match to take, from 1.
        built_up: Narrow the area to its built-up part. None does so for a place of over 1,500 km², or with no outline.
        mirrors: Other addresses or folders by source, which the study keeps. None uses the usual ones.
        language: The study's language: "en" or "zh".

    Returns:
        A `Started` with the path of the `study`, the `matches`, and the `place` with its `area_km2`.
    """
    require_choice("language", language, LANGUAGES)
    require_used("a choice", choose != 1, "a place to look up", boundary is None)
    sources = sources_with(mirrors)
    study, outline = (Path(folder) / name for name in ("study.toml", "boundary.gpkg"))
    if taken := next(filter(Path.exists, (study, outline)), None):
        raise InputError(f"{taken} exists, and would be overwritten. Choose a new folder.")
    if boundary is None and not (place or "").strip():
        raise InputError("Give the name of a place, or a boundary.")
    found = (
        [_drawn(boundary, place)]
        if boundary is not None
        else places.find_places(sources["nominatim"], place or "", language)
    )
    if not 1 <= choose <= len(found):
        raise InputError(f"{len(found)} places match '{place}', so choose from 1 to {len(found)}.")
    chosen = found[choose - 1]
    if built_up is None:
        built_up = boundary is None and (
            chosen.area_km2 > _LARGEST_WHOLE_KM2 or not chosen.has_outline or not _fits(chosen)
        )
    if built_up:
        chosen = replace(chosen, outline=places.built_up(sources["ghs-pop"], chosen))
    grid_around(chosen.outline)
    write_vector(gpd.GeoDataFrame({"name": [chosen.name]}, geometry=[chosen.outline], crs=places.DEGREES), outline)
    own = "".join(f"mirrors.{name} = {_quoted(sources[name].address)}\n" for name in mirrors or ())
    template = Template(files("bluegreen.starter").joinpath(f"place.{language}.toml").read_text("utf-8"))
    write_text(study, template.substitute(title=_quoted(chosen.name), mirrors=own))
    rows = [
        (number, each.full_name, each.kind, each.area_km2 if each.has_outline else None)
        for number, each in enumerate(found, 1)
    ]
    matches = pd.DataFrame(rows, columns=["number", "place", "kind", "area_km2"]).astype({"area_km2": float})
    return Started(study, matches, chosen.name, chosen.area_km2, built_up)


def _drawn(boundary: VectorLike, name: str | None) -> places.Place:
    features = read_areas(boundary)
    if features.crs is None:
        raise InputError(
            f"{describe(boundary)} has no coordinate system, so its place on Earth is unknown. Assign one."
        )
    field = find_field(features, "name")
    own = str(features[field].iloc[0]) if field and len(features) == 1 else Address.of(describe(boundary)).name
    return places.Place(name or own, name or own, "boundary", features.to_crs(places.DEGREES).union_all())


def _fits(place: places.Place) -> bool:
    """A small place may have islands far away."""
    try:
        grid_around(place.outline)
    except InputError:
        return False
    return True


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
