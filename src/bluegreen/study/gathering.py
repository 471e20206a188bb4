"""Open data fills in the keys that a study leaves empty. A source that fails costs only what needs it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import shapely

from bluegreen.errors import InputError
from bluegreen.geo.class_values import class_values
from bluegreen.geo.grid import Grid
from bluegreen.geo.inside import inside
from bluegreen.geo.known_legends import published
from bluegreen.geo.layer_file import write_vector
from bluegreen.geo.osm import read_buildings
from bluegreen.geo.raster_file import FileRaster
from bluegreen.geo.reading import open_raster
from bluegreen.geo.roles import USUAL_MEMBERS
from bluegreen.geo.vector import describe, read_areas
from bluegreen.measures.catalogue import objective_named
from bluegreen.notes import Doubts, Topic, collect_notes, notify
from bluegreen.opendata import land_cover, overpass, products
from bluegreen.opendata.scenes import summer_scene
from bluegreen.opendata.sources import OpenSource, sources_with
from bluegreen.opendata.store import kept
from bluegreen.opendata.web import NothingThereError, SourceError
from bluegreen.study.fingerprints import file_hash
from bluegreen.study.gathered import Failures, Gathered
from bluegreen.study.settings import Classes, OpenData, StudySettings
from bluegreen.study.study_file import with_changes
from bluegreen.workers import Workers

_YEARS = (2018, 2021, 2024)  # Esri's 2017 rests on fewer images
_AROUND_DEGREES = 0.01  # of streets and parks beyond the boundary
_LEAST_THERMAL_HA = 150  # with less, too little may be clear to calibrate on


@dataclass
class _Gathering:
    settings: StudySettings
    wanted: OpenData
    sources: dict[str, OpenSource]
    outline: shapely.Geometry  # in degrees
    grid: Grid
    boundary: shapely.Geometry  # on the grid
    failures: Failures
    used: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    def change(self, **keys: Any) -> None:
        self.settings = with_changes(self.settings, keys, Path(), "The study with its open data")

    def tried(self, what: str, name: str, topic: Topic, gather: Callable[[OpenSource], Path]) -> Path | None:
        if what in self.wanted.skip:
            return None
        try:
            path = self._once(what, partial(gather, self.sources[name]))
        except NothingThereError:
            notify(topic, "{source} has nothing usable for this place.", source=self.sources[name].title)
            return None
        except InputError as error:
            notify(
                topic,
                "{source} could not be gathered: {reason} Run again later, or name a mirror or a file of your own.",
                source=self.sources[name].title,
                reason=str(error),
            )
            return None
        self.used.append(name)
        self.files.append(path)
        return path

    def _once(self, what: str, gather: Callable[[], Path]) -> Path:
        """A source that is down takes long to say so."""
        if what in self.failures:
            raise self.failures[what]
        try:
            return gather()
        except InputError as error:
            self.failures[what] = error
            raise


def gather(settings: StudySettings, workers: Workers, failures: Failures) -> tuple[StudySettings, Gathered]:
    assert settings.open_data is not None and settings.boundary is not None
    with collect_notes():  # the study reads it again
        features = read_areas(settings.boundary)
    if features.crs is None:
        raise InputError(
            f"{describe(settings.boundary)} has no coordinate system, so nothing can be gathered. Assign one."
        )
    outline = features.to_crs("EPSG:4326").union_all()
    grid = products.grid_around(outline)
    sources = sources_with(settings.open_data.mirrors)
    found = _Gathering(
        settings, settings.open_data, sources, outline, grid, features.to_crs(grid.crs).union_all(), failures
    )
    with collect_notes() as notes:
        if not settings.years:
            _add_maps(found, workers)
        _add_access(found)
        _add_heat(found)
        _add_design(found)
    return found.settings, Gathered(tuple(found.used), tuple(found.files), tuple(notes))


def _add_maps(found: _Gathering, workers: Workers) -> None:
    wanted = found.wanted
    has_classes = found.settings.classes != Classes()
    if wanted.landcover == "worldcover":
        cover = land_cover.of_worldcover(found.sources, found.grid, *wanted.years)
    else:
        try:
            cover = land_cover.of_esri(found.sources, found.grid, wanted.years or _YEARS, wanted.town_green, workers)
        except SourceError as error:
            if has_classes:  # they are Esri's numbers
                raise
            try:
                cover = land_cover.of_worldcover(found.sources, found.grid)
            except SourceError as second:
                raise SourceError(
                    f"No land cover could be gathered. {error} {second} 'bluegreen sources' shows what can be reached. "
                    "Name a mirror under [open_data], or your own maps under [landcover.years]."
                ) from second
            notify(
                "maps",
                "Esri's maps could not be gathered, so there is only WorldCover's one year. {reason}",
                reason=str(error),
            )
    classes = found.settings.classes
    legend = published()[cover.legend]
    groups = (
        {}
        if classes.blue or classes.green
        else {name: sorted(legend.values_of(*roles)) for name, roles in USUAL_MEMBERS.items()}
    )
    found.change(landcover={"years": cover.maps}, classes={"legend": cover.legend, **groups})
    found.used += cover.used


def _add_access(found: _Gathering) -> None:
    access = found.settings.access
    if access is None or access.population is None:
        people = found.tried("residents", "ghs-pop", "access", partial(_residents, found))
        found.change(access=people and {"population": people})
        if people is not None:
            notify(
                "index",
                "Residents are those of 2020 in every year, so districts built since then have no homes in the index.",
                Doubts.TREND,
            )
        elif "residents" not in found.wanted.skip:
            notify(
                "index",
                "Without residents, the index takes all built land as homes. Its level and trend may differ with them.",
                Doubts.GRADE,
            )
    access = found.settings.access
    if access is None or access.osm is not None or (access.parks is not None and access.streets is not None):
        return
    area = found.outline.buffer(_AROUND_DEGREES)
    extract = found.tried(
        "osm", "overpass", "access", lambda own: overpass.extract(own, overpass.WALKING, area, "walking.osm")
    )
    found.change(access={"osm": extract})


def _residents(found: _Gathering, source: OpenSource) -> Path:
    path = products.ghs_pop(source, found.grid)
    (people,), valid = FileRaster(path).on(found.grid, categorical=True).read()
    if not (valid & (people > 0) & inside(found.boundary, found.grid)).any():
        raise NothingThereError("It has nobody inside the boundary.")
    return path


def _add_heat(found: _Gathering) -> None:
    settings = found.settings
    if settings.services.thermal is None and found.boundary.area / 1e4 >= _LEAST_THERMAL_HA:
        year = settings.years[-1]
        scene = found.tried(
            "thermal", "landsat", "services", lambda own: summer_scene(own, found.grid, found.boundary, year)
        )
        found.change(services={"thermal": scene})
        if scene is None and "thermal" not in found.wanted.skip:
            notify("services", "No clear summer scene was gathered, so heat is not calibrated.")


def _add_design(found: _Gathering) -> None:
    """The heights are of roofs and treetops too, so they serve the 3D scene and not the routing of storms."""
    design = found.settings.design
    if design is None:
        return
    needs_residents = any(
        need.is_of_walks for measure in map(objective_named, design.objective) if measure for need in measure.needs
    )
    if design.budget is not None and needs_residents and found.settings.access is None:
        notify("design", "Without residents, no plan can be made for this objective.")
        found.change(design={"budget": None})
    elif design.budget is not None and design.sites is None and not design.eligible and not _has_open_land(found):
        notify(
            "design",
            "The map has no bare land or crops to lay out sites on. Name 'sites' or 'eligible' under [design].",
        )
        found.change(design={"budget": None})
    if design.terrain is None:
        found.change(design={"terrain": found.tried("terrain", "copernicus-dem", "design", partial(_terrain, found))})
    if design.buildings is not None or "buildings" in found.wanted.skip:
        return
    if buildings := found.tried("buildings", "overpass", "design", partial(_buildings, found)):
        found.change(design={"buildings": buildings})
    else:
        notify("design", "No buildings were gathered, so sites may lie on some, and the 3D scene has none.")


def _has_open_land(found: _Gathering) -> bool:
    """True for a study's own maps, which are checked like any others."""
    settings = found.settings
    if not {"esri", "worldcover"} & set(found.used) or settings.classes.legend is None:
        return True
    present = class_values(open_raster(settings.landcover.years[settings.years[-1]])).tolist()
    return not published()[settings.classes.legend].values_of("bare", "crops").isdisjoint(present)


def _terrain(found: _Gathering, source: OpenSource) -> Path:
    return products.copernicus_dem(source, found.grid)


def _buildings(found: _Gathering, source: OpenSource) -> Path:
    """From the study's own extract, if it names one."""
    access = found.settings.access
    own = access.osm if access and access.osm not in found.files else None
    extract = own or overpass.extract(source, overpass.BUILDINGS, found.outline, "buildings.osm")

    def write(path: Path) -> None:
        buildings = read_buildings(extract, found.outline.bounds)
        if buildings.empty:
            raise NothingThereError("It has no buildings here.")
        write_vector(buildings, path)

    return kept("buildings.gpkg", (file_hash(extract), found.outline.bounds), write)
