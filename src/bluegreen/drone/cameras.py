"""Cameras, for planning a flight."""

from dataclasses import dataclass

from bluegreen.errors import InputError


@dataclass(frozen=True)
class Camera:
    """A camera, for planning a flight.

    The sensor's long side comes first, and is flown across the line.

    Attributes:
        sensor_mm: The sensor's two sides in millimetres, as in (13.2, 8.8).
        pixels: A photo's two sides in pixels, as in (5472, 3648).
        focal_mm: The true focal length in millimetres.
    """

    sensor_mm: tuple[float, float]
    pixels: tuple[int, int]
    focal_mm: float

    def __post_init__(self) -> None:
        if (
            len(self.sensor_mm) != 2
            or len(self.pixels) != 2
            or not min(*self.sensor_mm, *self.pixels, self.focal_mm) > 0
        ):
            raise InputError(
                "A camera needs its sensor and its pixels as in 13.2x8.8 and 5472x3648, and its focal length."
            )


CAMERAS = {
    "sony-dsc-t90": Camera((6.17, 4.55), (3648, 2736), 6.0),  # paper A's Table 1
    "dji-phantom-4-pro": Camera((13.2, 8.8), (5472, 3648), 8.8),
    "dji-mavic-3e": Camera((17.3, 13.0), (5280, 3956), 12.29),
    "dji-mini-2": Camera((6.17, 4.55), (4000, 3000), 4.49),
}
DJI_MODELS = {CAMERAS["dji-mavic-3e"]: (77, 66)}  # those that fly WPML, with its numbers for the drone and the camera
