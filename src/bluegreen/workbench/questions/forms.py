"""Shapes, tables, words and rasters in the forms that the page takes."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bluegreen.geo.paints import encoded
from bluegreen.geo.plane import Plane
from bluegreen.geo.pyramid import Paint, Pyramid
from bluegreen.geo.raster import Raster
from bluegreen.report.language import LANGUAGES, Voice
from bluegreen.study.fingerprints import code_version, fingerprint
from bluegreen.workbench.desk import Desk
from bluegreen.workbench.messages import Both

Answer = dict[str, Any]
_ROWS_SHOWN = 200


def said(way: Callable[[Voice, str], str], text: str) -> Both:
    return {language: way(Voice(language), text) for language in LANGUAGES}


def features(
    plane: Plane, shapes: Any, fields: Mapping[str, Iterable[Any]] | None = None, is_exact: bool = False
) -> list[Answer]:
    """Each has its `geometry` on the plane, and the fields."""
    columns = {"geometry": plane.shown(np.array(list(shapes), object), is_exact), **(fields or {})}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def table(rows: pd.DataFrame) -> Answer:
    shown = rows.head(_ROWS_SHOWN).astype(object)
    cells = shown.where(shown.notna(), None).map(
        lambda cell: cell if isinstance(cell, int | float | None) else str(cell)
    )
    return {"columns": list(map(str, rows.columns)), "rows": cells.to_numpy().tolist(), "count": len(rows)}


def hex_of(colour: Sequence[int]) -> str:
    return f"#{bytes(colour).hex()}"


def data_url(picture: np.ndarray) -> str:
    content, media_type = encoded(picture)
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture(
    desk: Desk, plane: Plane, raster: Raster, paint: Callable[[], Paint], is_smooth: bool, style: object = None
) -> Answer:
    """A raster on any grid, as tiles. `style` stands for the paint."""
    grid, window = (plane.grid, plane.grid.whole) if raster.grid == plane.grid else plane.grid_for(raster.grid)
    shown = raster.on(grid, categorical=not is_smooth)
    key = fingerprint((shown, style, is_smooth, code_version()), {})[:32]
    pyramid = desk.keep(key, lambda: Pyramid(shown, paint(), is_smooth, key, desk.workers))
    return {"key": key, "top": pyramid.top, "extent": plane.extent(window), "cell": window.width / grid.width}
