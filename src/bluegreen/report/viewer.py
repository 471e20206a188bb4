"""The page's interactive maps, as data for its template."""

import base64
import io
from dataclasses import dataclass, field

import numpy as np
import shapely
from PIL import Image

from bluegreen.geo.raster import Pixels
from bluegreen.report import cartography
from bluegreen.report.language import Voice
from bluegreen.results.atlas import Atlas

MOST_BYTES = 4_000_000  # of the maps' pictures, which keeps the whole page under 10 MB
_MOST_LABELS = 30  # more would cover each other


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


def years_viewer(atlas: Atlas, say: Voice, most_bytes: int) -> Viewer:
    """Each year's image, if it has one, against its map."""
    share = most_bytes // (len(atlas.maps) + len(atlas.images))
    frames = []
    for year, cells in atlas.maps.items():
        image = _within(Image.fromarray(atlas.images[year]), share) if year in atlas.images else None
        frames.append(Frame(str(year), image, _within(_as_image(atlas, cells), share), ""))
    return _viewer(atlas, frames, len(frames) - 1, say("Year"), (say("Image"), say("Land cover")))


def plans_viewer(atlas: Atlas, say: Voice, most_bytes: int) -> Viewer:
    """Today's map against each plan's."""
    (_, today), *plans = atlas.plans.items()
    assert today.cells is not None
    share = most_bytes // (2 * len(plans))
    before = _within(_as_image(atlas, today.cells), share)
    frames = []
    for name, plan in plans:
        assert plan.cells is not None
        after = _within(_as_image(atlas, plan.cells), share)
        frames.append(Frame(say.plan(name), before, after, _path(cartography.in_cells(atlas, plan.sites))))
    return _viewer(atlas, frames, 0, say("Plan"), (say("Before"), say("After")))


def _viewer(atlas: Atlas, frames: list[Frame], start: int, slider: str, sides: tuple[str, str]) -> Viewer:
    shapes = cartography.outlines(atlas)
    height, width = atlas.view.shown.shape
    centres = {
        name: shape.representative_point()
        for name, shape in shapes.items()
        if name != atlas.place and not shape.is_empty
    }
    return Viewer(
        atlas.place,
        frames,
        start,
        slider,
        sides,
        cartography.swatches(atlas.legend),
        (width, height),
        atlas.view.extent_m,
        cartography.north_degrees(atlas),
        list(map(_path, shapes.values())),
        [
            (name, 100 * at.x / width, 100 * at.y / height)
            for name, at in centres.items()
            if len(centres) <= _MOST_LABELS
        ],
    )


def _as_image(atlas: Atlas, pixels: Pixels) -> Image.Image:
    cells, palette = cartography.painted(pixels, atlas.legend)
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


def _path(shape: shapely.Geometry) -> str:
    return "".join(
        "M" + " ".join(f"{value:g}" for value in np.round(ring, 1).ravel()) + "Z" for ring in cartography.rings(shape)
    )
