"""What several questions and edits are made from."""

from contextlib import suppress
from typing import Any

import geopandas as gpd

from bluegreen.editing.slots import SLOTS
from bluegreen.errors import InputError, require_choice
from bluegreen.geo.sampling import sample_values
from bluegreen.geo.vector import read_areas
from bluegreen.imaging.colour import ColourSpace
from bluegreen.landcover.choices import Options
from bluegreen.landcover.labels import Labels
from bluegreen.landcover.lesson import Lesson
from bluegreen.landcover.live import LiveMap
from bluegreen.notes import collect_notes
from bluegreen.results.land import Maps
from bluegreen.study import readings
from bluegreen.study.open_study import DraftClasses, Indicators
from bluegreen.study.readings import Reading
from bluegreen.study.stages.canvas import Canvas
from bluegreen.study.stages.index import Graded
from bluegreen.study.study_file import read_part
from bluegreen.study.toml_file import path_in
from bluegreen.workbench.desk import Desk, task


@task("study", "ground")
def opened_canvas(desk: Desk) -> Canvas | None:
    return desk.study.canvas()


def canvas_of(desk: Desk) -> Canvas:
    if (canvas := desk.get(opened_canvas)) is None:
        raise InputError("The study has no map to draw on. Add an image or a finished map.")
    return canvas


def canvas_if_any(desk: Desk) -> Canvas | None:
    """Its errors and notes are said beside their own cause."""
    with suppress(InputError), collect_notes():
        return desk.get(opened_canvas)
    return None


@task("files", "ground", most_kept=50)
def file_reading(desk: Desk, slot: str, name: str, choices: dict[str, Any], stamp: str) -> Reading:
    """`stamp` is the file's, and only tells its versions apart."""
    path = path_in(desk.folder, name)
    if slot == "table":
        own = read_part(desk.file, tables=[choices["table"]])
        return readings.read_yearbook_file(own.tables[0], own.main_place, canvas_if_any(desk))
    kinds = SLOTS[slot].kinds
    if "shapes" in kinds and (readings.is_of_shapes(path, slot) or "raster" not in kinds):
        return readings.read_shapes_file(path, slot, canvas_if_any(desk), choices.get("column"), choices.get("rename"))
    if "raster" in kinds:
        return readings.read_raster_file(path, slot in ("image", "backdrop"), desk.keys().get("nodata"))
    return readings.read_other_file(path, slot, canvas_if_any(desk))


@task("classes", "maps")
def draft_classes(desk: Desk) -> DraftClasses:
    return desk.study.classes(canvas_of(desk))


@task("study", "maps")
def finished_maps(desk: Desk) -> Maps:
    return desk.study.maps()


@task("live", "ground", most_kept=1)
def live_map(desk: Desk, year: int) -> LiveMap:
    canvas = canvas_of(desk)
    require_choice("year", year, canvas.rasters)
    imagery = canvas.city.imagery
    options = Options(imagery.method, imagery.min_area_m2, seed=desk.study.ground().seed, features=imagery.features)
    return LiveMap(canvas.rasters[year], canvas.heights, options, desk.workers)


@task("live", "maps", most_kept=1)
def live_lesson(desk: Desk, year: int) -> Lesson:
    found = desk.get(draft_classes).found
    teacher = found.teacher.of_year(year) if isinstance(found.teacher, Labels) else found.teacher
    return desk.get(live_map, year=year).learn(teacher, found.has_ready_model)


@task("live", "maps")
def proposed_seeds(desk: Desk, year: int) -> gpd.GeoDataFrame:
    return desk.get(live_map, year=year).seeds(desk.get(live_lesson, year=year))


@task("study", "maps")
def proposed_points(desk: Desk, count: int) -> gpd.GeoDataFrame:
    return desk.study.points_to_check(count)


@task("classes", "ground")
def colour_space(desk: Desk, year: int) -> ColourSpace:
    image = canvas_of(desk).rasters[year]
    return ColourSpace.fit(sample_values(image), image.bands)


@task("study", "all")
def chosen_indicators(desk: Desk) -> Indicators:
    return desk.study.indicators()


@task("study", "all")
def graded_study(desk: Desk) -> tuple[Graded, list[tuple[str, int]]]:
    return desk.study.graded()


@task("files", "parcels")
def parcels_on_offer(desk: Desk) -> gpd.GeoDataFrame | None:
    design = desk.study.settings().design
    source = design and design.supplied
    return None if source is None else read_areas(source, canvas_of(desk).grid)
