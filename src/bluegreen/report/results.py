"""All that a report is made from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from bluegreen.geo.frame import Frame
from bluegreen.geo.grid import Grid
from bluegreen.geo.ground import CellSizes
from bluegreen.geo.legend import Legend
from bluegreen.geo.raster import Pixels, Raster
from bluegreen.geo.sampling import preview, preview_grid
from bluegreen.notes import Note
from bluegreen.report.language import Voice

PREVIEW_CELLS = 1100


@dataclass(frozen=True)
class Drawings:
    """What access and design add to the maps, in the coordinates of the grid."""

    residents: pd.DataFrame | None = None  # x, y, people, and whether they are `served`
    spaces: Any = ()
    plans: dict[str, Any] = field(default_factory=dict)  # each plan's shapes
    maps: dict[str, Raster] = field(default_factory=dict)  # today's, and then each plan's

    @classmethod
    def of(
        cls, frame: Frame, residents: pd.DataFrame | None, spaces: Any, plans: dict[str, Any], maps: dict[str, Raster]
    ) -> "Drawings":
        """From shapes in metres."""
        if residents is not None:
            x, y = frame.xy_on_grid(residents[["x", "y"]].to_numpy()).T
            residents = residents.assign(x=x, y=y, served=residents.filter(like="_served").iloc[:, 0])
        return cls(
            residents, frame.on_grid(spaces), {name: frame.on_grid(shapes) for name, shapes in plans.items()}, maps
        )


@dataclass(frozen=True)
class Atlas:
    """One study area's rasters, all on one grid."""

    place: str
    sizes: CellSizes
    legend: Legend
    zones: dict[str, Any]  # the whole area first; its shape is None without a boundary
    maps: dict[int, Raster]
    images: dict[int, Raster]
    changes: dict[str, Raster]  # gain and loss of blue and of green
    drawings: Drawings = Drawings()
    _previews: dict[int, Pixels] = field(default_factory=dict)

    @property
    def grid(self) -> Grid:
        return next(iter(self.maps.values())).grid

    @cached_property
    def shown(self) -> Grid:
        return preview_grid(self.grid, PREVIEW_CELLS)[0]

    @property
    def extent_m(self) -> tuple[float, float]:
        """Width and height of the previews on the ground."""
        step = preview_grid(self.grid, PREVIEW_CELLS)[1]
        middle = self.grid.height // 2
        return self.shown.width * step * self.sizes.width_m[middle], self.shown.height * step * self.sizes.height_m[
            middle
        ]

    def preview(self, raster: Raster) -> Pixels:
        if id(raster) not in self._previews:
            self._previews[id(raster)] = preview(raster, PREVIEW_CELLS)
        return self._previews[id(raster)]


@dataclass(frozen=True)
class Results:
    title: str
    language: str
    synthetic: bool
    tables: dict[str, pd.DataFrame]
    notes: list[Note]
    verdicts: dict[str, list[Note]]  # by the name of a table of validation
    facts: dict[str, Any]  # the settings that were used
    atlases: list[Atlas]

    @cached_property
    def say(self) -> Voice:
        return Voice(self.language)

    @property
    def place(self) -> str:
        """The study area, or the first of several."""
        return self.tables["quality"]["place"].iloc[0]

    @property
    def latest(self) -> pd.DataFrame:
        """Each place's last grade, with its intervals."""
        return self.tables["uncertainty"].drop_duplicates("place", keep="last")

    def own(self, name: str) -> pd.DataFrame:
        """A table's rows about `place`. It is empty if there is no such table."""
        table = self.tables.get(name, pd.DataFrame({"place": []}))
        return table[table["place"] == self.place]

    def overall(self, name: str) -> pd.DataFrame:
        """Of a table of periods, the rows about `place` from its first date to its last."""
        own = self.own(name)
        return own[(own["start"] == own["start"].min()) & (own["end"] == own["end"].max())] if len(own) else own

    def indicator(self, name: str) -> str:
        """An indicator's name for a reader."""
        weights = self.tables["weights"]
        labels = weights["label"][weights["indicator"] == name]
        return next(filter(None, labels), None) or self.say.indicator(name)
