"""A route, as every controller's format needs it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MOST_WAYPOINTS = 99  # of a DJI mission
_STRAIGHT_M = 1e-4  # a waypoint that lengthens the way by less is no bend


@dataclass(frozen=True)
class Mission:
    route: pd.DataFrame  # x, y, line, heading, and `is_photo`, which is false for a corner of a detour
    height_m: float
    speed: float
    spacing_m: float  # between photos
    dji_model: tuple[int, int] | None

    def parts(self) -> list[pd.DataFrame]:
        """The ends and bends of the lines, for a camera that fires by distance. `fires` is for the leg that follows.

        Each part begins where the last one ended, unless that was between two lines.
        """
        route = self.route
        last_photo = route.index.to_series().where(route["is_photo"]).groupby(route["line"]).transform("max")
        fires = route.index < last_photo
        before, after, skipping = (
            np.hypot(*(route[["x", "y"]].shift(one) - route[["x", "y"]].shift(other)).to_numpy().T)
            for one, other in ((1, 0), (0, -1), (1, -1))
        )
        is_needed = ~(before + after - skipping < _STRAIGHT_M) | ~fires | ~np.roll(fires, 1)
        rest = route.assign(fires=fires)[is_needed]
        parts = []
        while len(rest) > MOST_WAYPOINTS:
            part = rest[: MOST_WAYPOINTS - 1]
            parts.append(part.assign(fires=[*part["fires"][:-1], False]))
            rest = rest[len(part) - int(part["fires"].iloc[-1]) :]
        return [*parts, rest]
