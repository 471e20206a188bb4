"""What each satellite calls its bands, and how its quality layer marks bad cells."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

BANDS = ("blue", "green", "red", "nir", "swir1", "swir2")
WAVELENGTHS = dict(zip(BANDS, (0.48, 0.56, 0.66, 0.84, 1.6, 2.2), strict=True))  # micrometres


@dataclass(frozen=True)
class Sensor:
    band_ids: tuple[str, ...]  # in the order of BANDS
    irradiance: tuple[float, ...] = ()  # W/m2/um, for old products that state only radiance (Chander and others, 2009)


LANDSAT = {
    "LANDSAT_4": Sensor(("1", "2", "3", "4", "5", "7"), (1983, 1795, 1539, 1028, 219.8, 83.49)),
    "LANDSAT_5": Sensor(("1", "2", "3", "4", "5", "7"), (1983, 1796, 1536, 1031, 220.0, 83.44)),
    "LANDSAT_7": Sensor(("1", "2", "3", "4", "5", "7"), (1997, 1812, 1533, 1039, 230.8, 84.90)),
    "LANDSAT_8": Sensor(("2", "3", "4", "5", "6", "7")),
    "LANDSAT_9": Sensor(("2", "3", "4", "5", "6", "7")),
}
SENTINEL_2 = Sensor(("B02", "B03", "B04", "B08", "B11", "B12"))

# Each takes a quality layer's values, and gives the cells that are fill, cloud, shadow or snow.
HIDDEN: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "QA_PIXEL": lambda values: values[0] & 0b111111 > 0,  # fill, dilated cloud, cirrus, cloud, shadow, snow
    "BQA": lambda values: (values[0] & 0b10001 > 0) | (values[0] >> 7 & 3 == 3) | (values[0] >> 9 & 3 == 3),
    "SCL": lambda values: np.isin(np.arange(256), (0, 1, 3, 8, 9, 10, 11))[values[0].astype(np.uint8)],
    "MSK_CLASSI": lambda values: values[:3].max(axis=0) > 0,  # opaque cloud, cirrus, snow
}
