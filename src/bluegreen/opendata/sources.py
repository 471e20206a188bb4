"""Every public source, with its terms. A mirror takes its address's place."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from bluegreen.errors import InputError, require_choice
from bluegreen.satellite.catalogue import EARTH_SEARCH, PLANETARY_COMPUTER

Mirrors = Mapping[str, str]
_OSM = ("ODbL 1.0", "© OpenStreetMap contributors")
GHS_TILE = "GHS_POP_E2020_GLOBE_R2023A_54009_100_V1_0_R{row}_C{column}"


@dataclass(frozen=True)
class OpenSource:
    title: str
    address: str  # a URL. For a source of files, a folder with the same names will do
    probe: str  # something small that it surely has
    licence: str
    credit: str
    has_files: bool = False

    @property
    def is_local(self) -> bool:
        return not self.address.startswith(("http://", "https://"))

    def at(self, path: str) -> str:
        return f"{self.address.rstrip('/')}/{path}"


SOURCES = {
    "nominatim": OpenSource("Nominatim", "https://nominatim.openstreetmap.org", "status", *_OSM),
    "overpass": OpenSource("OpenStreetMap", "https://overpass-api.de/api", "status", *_OSM),
    "esri": OpenSource(
        "Esri annual land cover",
        "https://io-10m-annual-lulc.s3.us-west-2.amazonaws.com",
        "48R_2024.tif",
        "CC BY 4.0",
        "Impact Observatory, Microsoft and Esri",
        has_files=True,
    ),
    "worldcover": OpenSource(
        "ESA WorldCover",
        "https://esa-worldcover.s3.eu-central-1.amazonaws.com",
        "v200/2021/map/ESA_WorldCover_10m_2021_v200_N00E006_Map.tif",
        "CC BY 4.0",
        "© ESA WorldCover project. Contains modified Copernicus Sentinel data processed by the ESA WorldCover "
        "consortium",
        has_files=True,
    ),
    "ghs-pop": OpenSource(
        "GHS-POP 2020",
        "https://jeodpp.jrc.ec.europa.eu/ftp/jrc-opendata/GHSL/GHS_POP_GLOBE_R2023A/"
        "GHS_POP_E2020_GLOBE_R2023A_54009_100/V1-0/tiles",
        GHS_TILE.format(row=6, column=28) + ".zip",
        "CC BY 4.0",
        "European Commission, Joint Research Centre (R2023A)",
        has_files=True,
    ),
    "copernicus-dem": OpenSource(
        "Copernicus DEM GLO-30",
        "https://copernicus-dem-30m.s3.eu-central-1.amazonaws.com",
        "tileList.txt",
        "Copernicus DEM licence",
        "© DLR e.V. 2010-2014 and © Airbus Defence and Space GmbH 2014-2018, provided under COPERNICUS by the European "
        "Union and ESA",
        has_files=True,
    ),
    "landsat": OpenSource("Landsat Collection 2", PLANETARY_COMPUTER, "", "Public domain", "U.S. Geological Survey"),
    "sentinel-2": OpenSource(
        "Sentinel-2", EARTH_SEARCH, "", "Copernicus Sentinel data terms", "Contains modified Copernicus Sentinel data"
    ),
}


def sources_with(mirrors: Mirrors | None) -> dict[str, OpenSource]:
    sources = dict(SOURCES)
    for name, address in (mirrors or {}).items():
        require_choice("source", name, SOURCES)
        sources[name] = replace(SOURCES[name], address=address)
        if sources[name].is_local:
            path = Path(address).expanduser().absolute()
            if not (SOURCES[name].has_files and path.is_dir()):
                what = "a folder that exists, or a URL" if SOURCES[name].has_files else "a URL"
                raise InputError(f"The mirror of {name} is '{address}'. Give {what} that starts with https://.")
            sources[name] = replace(SOURCES[name], address=str(path))
    return sources
