"""The stages that set out a city for its measures, and take them."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from bluegreen import progress
from bluegreen.accessibility.catchment import Catchment, open_catchment
from bluegreen.accessibility.residents import Fields
from bluegreen.accessibility.spaces import Cover
from bluegreen.accessibility.standards import scorecard
from bluegreen.errors import listing
from bluegreen.geo.frame import Frame
from bluegreen.geo.vector import VectorLike
from bluegreen.geo.zones import Zones
from bluegreen.measures.catalogue import measure_named
from bluegreen.measures.city import City, Values
from bluegreen.measures.earned import Growth
from bluegreen.measures.pattern_table import Pattern
from bluegreen.notes import Doubts, notify
from bluegreen.results.access import Access
from bluegreen.results.land import Maps
from bluegreen.services.conditions import Conditions
from bluegreen.study.reach import frame_of, zones_in
from bluegreen.study.settings import AccessSettings, Districts
from bluegreen.study.stage import Workspace, live_stage, stage
from bluegreen.study.stages.areas import StudyArea


@dataclass(frozen=True)
class Ground:
    frame: Frame
    zones: Zones
    cover: Cover | None  # the latest map


@dataclass(frozen=True)
class Spacing:
    min_area_ha: float
    link_m: float


@live_stage
def ground_of_maps(work: Workspace, area: StudyArea, maps: Maps) -> Ground:
    cover = _cover(area, maps, max(maps.rasters), Frame(area.grid))
    return Ground(cover.frame, area.zones, cover)


@live_stage
def ground_of_shapes(
    work: Workspace, place: str, access: AccessSettings, boundary: VectorLike | None, districts: Districts | None
) -> Ground:
    assert access.population is not None
    frame = frame_of(access.population, [boundary, access.parks, access.water, access.streets])
    layer, field = (districts.file, districts.field) if districts else (None, None)
    return Ground(frame, zones_in(frame, place, boundary, layer, field), None)


@live_stage
def place_residents(work: Workspace, ground: Ground, access: AccessSettings) -> Catchment:
    assert access.population is not None
    with progress.step("Placing the residents"):
        return open_catchment(
            access.population,
            ground.frame,
            ground.zones,
            fields=Fields(access.field, access.counts, access.by, access.per),
            layers={"green": access.parks, "blue": access.water},
            streets=access.streets,
            osm=access.osm,
            cover=ground.cover,
            distance_m=access.distance_m,
            min_area_ha=access.min_area_ha,
        )


@stage
def assess_reach(
    work: Workspace, catchment: Catchment, metrics: pd.DataFrame, thresholds: Mapping[str, float]
) -> Access:
    with progress.step("Measuring access"):
        return Access.of(catchment, scorecard(catchment, metrics if len(metrics) else None, thresholds))


@live_stage
def latest_city(
    work: Workspace,
    ground: Ground,
    catchment: Catchment | None,
    metrics: pd.DataFrame,
    spacing: Spacing,
    conditions: Conditions | None,
) -> City:
    pattern = Pattern(metrics[metrics["year"] == metrics["year"].max()]) if len(metrics) else None
    return City(
        ground.frame, ground.zones, ground.cover, catchment, pattern, spacing.min_area_ha, spacing.link_m, conditions
    )


@stage
def measure_years(
    work: Workspace,
    area: StudyArea,
    maps: Maps,
    metrics: pd.DataFrame,
    catchment: Catchment | None,
    spacing: Spacing,
    conditions: Conditions | None,
    names: Sequence[str],
    doubtful_years: Sequence[int],
) -> Values:
    """Each year has its own map. Its residents, streets and layers of spaces are those of today."""
    measures = list(map(measure_named, names))
    frame = Frame(area.grid)
    years = []
    growth: Growth | None = None
    for year, rows in metrics.groupby("year"):
        progress.stop_if_cancelled()
        cover = _cover(area, maps, int(year), frame)
        walks = catchment and replace(catchment, cover=cover)
        city = City(
            frame,
            area.zones,
            cover,
            walks,
            Pattern(rows),
            spacing.min_area_ha,
            spacing.link_m,
            conditions,
            work.workers,
        )
        for measure in measures:
            city.require(measure, f"The indicator '{measure.name}'")
        values = Values.of(city, measures, city.mapped_places)
        if any(measure.at_homes for measure in measures):
            grown = Growth.of(city.surroundings, city.mapped_places, measures, growth)
            values = grown.earned(values)
            growth = growth if year in doubtful_years else grown
        years.append(values.mapped(partial(_of_year, int(year))))
    if "green_near_homes" in names:
        _remark_on_town(area, city)
    order = pd.MultiIndex.from_frame(metrics[["place", "year"]].drop_duplicates().astype({"year": "Int64"}))
    return Values.stacked(years).mapped(lambda table: table.reindex(order))


@stage
def measure_shapes(work: Workspace, city: City, names: Sequence[str]) -> Values:
    """Of a study with no map, and so with no year."""
    measures = list(map(measure_named, names))
    for measure in measures:
        city.require(measure, f"The indicator '{measure.name}'")
    places = list(city.peopled.members)
    rows = pd.MultiIndex.from_arrays([places, pd.array([None] * len(places), "Int64")], names=["place", "year"])
    return Values.of(city, measures, places).mapped(lambda table: table.set_axis(rows))


def _of_year(year: int, table: pd.DataFrame) -> pd.DataFrame:
    return pd.concat({year: table}, names=["year"]).swaplevel()


def _remark_on_town(area: StudyArea, city: City) -> None:
    if stand_ins := area.classes.built_stand_ins:
        notify(
            "index",
            "No class is known to be built, so the town is taken to be {names}. If that includes farmland or bare "
            "land, the grade is too low: list 'built' under [classes].",
            names=listing(stand_ins),
        )
    if rural := [place for place in city.mapped_places if not city.surroundings.has_homes(place)]:
        notify(
            "index",
            "The map shows no homes in {names}, so all of its ground is graded. That does not compare with a town.",
            Doubts.GRADE if city.place in rural else None,
            names=listing(rural),
        )


def _cover(area: StudyArea, maps: Maps, year: int, frame: Frame) -> Cover:
    raster = copy(maps.rasters[year])
    raster.legend = area.legend  # a file's palette may list values that are no class
    return Cover(raster, area.sizes, frame, area.groups, area.classes.roles)
