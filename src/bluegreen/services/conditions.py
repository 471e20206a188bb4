"""What a city's services depend on besides its map, so that another year's map or a plan's can be put in."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from bluegreen.geo.reading import RasterLike
from bluegreen.services.drainage import Terrain, read_terrain
from bluegreen.services.land import Land, Zone
from bluegreen.services.rainfall import Rainfall


@dataclass(frozen=True)
class Conditions:
    land: Land  # with the latest map
    rainfall: Rainfall
    heights: RasterLike | None
    boundary: Zone  # within which they are needed
    _same_ground: "Conditions | None" = field(default=None, repr=False)

    @cached_property
    def terrain(self) -> Terrain | None:
        if self._same_ground is not None:
            return self._same_ground.terrain
        return None if self.heights is None else read_terrain(self.heights, self.land, self.boundary)

    def on(self, land: Land) -> "Conditions":
        """With other coefficients. The terrain is not read again."""
        return replace(self, land=land, _same_ground=self)
