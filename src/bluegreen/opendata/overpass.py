"""OpenStreetMap from Overpass: one query at a time, on a fixed lattice, so that later studies reuse the answers."""

import gzip
import json
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import shapely

from bluegreen import progress
from bluegreen.opendata.sources import OpenSource
from bluegreen.opendata.store import kept
from bluegreen.opendata.web import NothingThereError, SourceError, as_json, ask

WALKING = (
    'way["highway"];'
    'wr["leisure"~"^(park|garden|recreation_ground|common)$"];'
    'wr["landuse"~"^(recreation_ground|village_green|reservoir)$"];'
    'wr["natural"="water"];'
    'way["natural"="coastline"];'
    'wr["waterway"="riverbank"];'
)
BUILDINGS = 'wr["building"];'
_SQUARE = 0.1  # degrees
_MOST_HALVINGS = 2  # of a square whose query runs out of time or memory
_KINDS = ("node", "way", "relation")
Box = tuple[float, float, float, float]  # south, west, north and east, as Overpass has them


def extract(source: OpenSource, statements: str, area: shapely.Geometry, name: str) -> Path:
    """An .osm file of all that lies on an area in degrees."""
    west, south, east, north = (math.floor(edge / _SQUARE) for edge in area.bounds)
    corners = product(range(south, north + 1), range(west, east + 1))
    squares = [(y * _SQUARE, x * _SQUARE, (y + 1) * _SQUARE, (x + 1) * _SQUARE) for y, x in corners]
    squares = [box for box in squares if area.intersects(shapely.box(box[1], box[0], box[3], box[2]))]

    def make(path: Path) -> None:
        answers = []
        with progress.step(
            f"Asking OpenStreetMap for {len(squares)} squares (up to 20 MB each)", len(squares)
        ) as advance:
            for box in squares:
                with suppress(NothingThereError):
                    key = source.address, statements, box
                    answers.append(kept("answer.json.gz", key, partial(_fetch, source, statements, box)))
                advance()
        if not answers:
            raise NothingThereError("Nothing is mapped here.")
        _write(answers, path)

    return kept(name, (source.address, statements, squares), make)


def _fetch(source: OpenSource, statements: str, box: Box, path: Path) -> None:
    """Only a sound answer with something in it is kept, so that others are asked for again."""
    elements = list(_elements(source, statements, box))
    if not elements:
        raise NothingThereError
    try:
        for element in elements:
            _KINDS.index(element["type"])
            _as_xml(element)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise _misfit(source) from error
    path.write_bytes(gzip.compress(json.dumps(elements).encode(), 1))


def _misfit(source: OpenSource) -> SourceError:
    return SourceError(f"{source.address} did not answer as Overpass does. Check the address.")


def _elements(source: OpenSource, statements: str, box: Box, halvings: int = 0) -> Iterator[dict[str, Any]]:
    edges = ",".join(f"{edge:.4f}" for edge in box)
    query = f"[out:json][timeout:180][bbox:{edges}];({statements});out body qt;>;out skel qt;"
    answer = ask(source.at("interpreter"), as_json, data={"data": query})
    if not isinstance(answer, dict) or not isinstance(answer.get("elements"), list):
        raise _misfit(source)
    # A query that fails still answers 200, with whatever it had found by then.
    if "error" not in (remark := str(answer.get("remark", ""))):
        yield from answer["elements"]
        return
    if halvings == _MOST_HALVINGS:
        raise SourceError(f"Overpass could not finish a query ({remark[:200]}).")
    south, west, north, east = box
    across = (west + east) / 2
    up = (south + north) / 2
    for (low, high), (left, right) in product(((south, up), (up, north)), ((west, across), (across, east))):
        yield from _elements(source, statements, (low, left, high, right), halvings + 1)


def _write(answers: Iterable[Path], path: Path) -> None:
    """Squares share elements, and a way may come once with its tags and once without."""
    texts: dict[str, dict[int, str]] = {kind: {} for kind in _KINDS}
    for answer in answers:
        for element in json.loads(gzip.decompress(answer.read_bytes())):
            own = texts[element["type"]]
            if "tags" in element or element["id"] not in own:
                own[element["id"]] = _as_xml(element)
    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6">\n')
        for own in texts.values():
            file.writelines(own[number] for number in sorted(own))
        file.write("</osm>\n")


def _as_xml(element: dict[str, Any]) -> str:
    kind = element["type"]
    if kind == "node":
        return f'<node id="{element["id"]:d}" lat="{element["lat"]:.7f}" lon="{element["lon"]:.7f}"/>\n'
    parts = [f'<nd ref="{number:d}"/>' for number in element.get("nodes", ())]
    parts += [
        f'<member type={quoteattr(each["type"])} ref="{each["ref"]:d}" role={quoteattr(each["role"])}/>'
        for each in element.get("members", ())
    ]
    tags = element.get("tags", {}).items()
    parts += [f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in tags if f"{key}{value}".isprintable()]
    return f'<{kind} id="{element["id"]:d}">{"".join(parts)}</{kind}>\n'
