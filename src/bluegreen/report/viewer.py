"""The page's interactive maps, as data for its template."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from bluegreen.geo.raster import Raster
from bluegreen.report import cartography
from bluegreen.report.results import Atlas

_MOST_LABELS = 30


@dataclass(frozen=True)
class Frame:
    """Two pictures, with a swipe between them. There may be none on the left."""

    label: str
    left: str | None
    right: str
    sites: str  # an SVG path


@dataclass(frozen=True)
class Viewer:
    title: str
    frames: list[Frame]
    start: int
    slider: str
    sides: tuple[str, str]
    legend: dict[str, str]
    cells: tuple[int, int]
    extent_m: tuple[float, float]
    north: float | None
    paths: list[str]
    labels: list[tuple[str, float, float]]  # in percent of the picture
    kind: str = field(default="viewer", init=False)


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def viewer(
    atlas: Atlas,
    pairs: Mapping[str, tuple[Raster | None, Raster]],
    start: int,
    slider: str,
    sides: tuple[str, str],
    most_bytes: int,
    sites: Sequence[Any] = (),
) -> Viewer:
    """A frame for each pair of rasters. A left one with several bands is an image, and any other is a map."""

    def picture(raster: Raster) -> str:
        return _within(
            _as_image(atlas, raster), most_bytes // sum(1 + (left is not None) for left, _ in pairs.values())
        )

    shapes = cartography.outlines(atlas)
    height, width = atlas.shown.shape
    centres = {
        name: shape.representative_point()
        for name, shape in shapes.items()
        if name != atlas.place and not shape.is_empty
    }
    return Viewer(
        atlas.place,
        [
            Frame(
                label,
                picture(left) if left else None,
                picture(right),
                _path(cartography.in_cells(atlas, own)),
            )
            for (label, (left, right)), own in zip(pairs.items(), sites or [()] * len(pairs), strict=True)
        ],
        start,
        slider,
        sides,
        cartography.swatches(atlas.legend),
        (width, height),
        atlas.extent_m,
        cartography.north_degrees(atlas),
        list(map(_path, shapes.values())),
        [
            (name, 100 * at.x / width, 100 * at.y / height)
            for name, at in centres.items()
            if len(centres) <= _MOST_LABELS
        ],
    )


def _as_image(atlas: Atlas, raster: Raster) -> Image.Image:
    if raster in atlas.images.values():
        return Image.fromarray(cartography.photograph(atlas, raster))
    cells, palette = cartography.painted(atlas, raster, atlas.legend)
    image = Image.fromarray(cells)
    image.putpalette(palette.tobytes())
    return image


def _within(image: Image.Image, most_bytes: int) -> str:
    """A noisy picture is shrunk until it fits its share of the page."""
    kind = "png" if image.mode == "P" else "jpeg"
    content = io.BytesIO()
    image.save(content, kind, quality=78)
    if content.tell() * 4 / 3 > most_bytes and min(image.size) > 50:
        return _within(image.resize((image.width * 4 // 5, image.height * 4 // 5)), most_bytes)
    return data_uri(f"image/{kind}", content.getvalue())


def _path(shape: Any) -> str:
    return "".join(
        "M" + " ".join(f"{value:g}" for value in np.round(ring, 1).ravel()) + "Z" for ring in cartography.rings(shape)
    )
