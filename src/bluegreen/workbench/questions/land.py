"""The ground, its classes, its samples and its maps."""

from functools import partial

from rasterio.windows import Window

from bluegreen.editing.roles import key_of_class, role_of_class
from bluegreen.editing.samples import can_draw
from bluegreen.errors import InputError, require_choice
from bluegreen.geo.inside import inside
from bluegreen.geo.paints import as_classes, as_photo, veil
from bluegreen.geo.reading import open_image
from bluegreen.landcover.classify import with_standard_names
from bluegreen.landcover.labels import Labels
from bluegreen.landcover.live import patch_of
from bluegreen.workbench.desk import Desk, task
from bluegreen.workbench.messages import of_error
from bluegreen.workbench.questions.files import plane_of
from bluegreen.workbench.questions.forms import Answer, data_url, features, hex_of, picture
from bluegreen.workbench.shared import (
    canvas_of,
    draft_classes,
    finished_maps,
    live_lesson,
    live_map,
    opened_canvas,
    proposed_seeds,
)

_VEIL = (255, 0, 200)  # over doubtful ground. No class has it, and no ground


@task("classes", "ground")
def ground(desk: Desk) -> Answer | None:
    if (canvas := desk.get(opened_canvas)) is None:
        return None
    plane = canvas.plane
    zones = canvas.districts.zones
    return {
        "place": canvas.place,
        "plane": plane_of(plane),
        "years": list(canvas.rasters),
        "is_imagery": canvas.is_imagery,
        "boundary": features(plane, [] if canvas.boundary is None else [canvas.boundary]),
        "districts": features(plane, zones.values(), {"name": list(zones)}),
    }


@task("classes", "maps")
def classes(desk: Desk) -> Answer:
    draft = desk.get(draft_classes)
    teacher = draft.found.teacher
    english, chinese = map(draft.names_in, ("en", "zh"))
    rows = [
        {
            "value": value,
            "key": key_of_class(draft, value),
            "name": {"en": english[value], "zh": chinese[value]},
            "colour": hex_of(colour),
            "role": role_of_class(draft, value),
        }
        for value, colour in draft.classes.legend.colours.items()
    ]
    samples = []
    if isinstance(teacher, Labels) and (shapes := teacher.shapes) is not None:
        samples = features(canvas_of(desk).plane, shapes.geometry, {"value": shapes["value"], "year": shapes["year"]})
    return {
        "classes": rows,
        "samples": samples,
        "is_taught": teacher is not None,
        "has_ready_model": draft.found.has_ready_model,
        "can_draw": can_draw(draft),
        "problem": draft.problem and of_error(draft.problem, desk.folder),
    }


@task("pictures", "ground", most_kept=12)
def image_picture(desk: Desk, year: int) -> Answer:
    canvas = canvas_of(desk)
    require_choice("year", year, canvas.rasters)
    image = canvas.rasters[year]
    return picture(desk, canvas.plane, image, partial(as_photo, image), True)


@task("maps", "maps", most_kept=12)
def map_picture(desk: Desk, year: int) -> Answer:
    canvas = canvas_of(desk)
    require_choice("year", year, canvas.rasters)
    legend = desk.get(draft_classes).classes.legend
    raster = (desk.get(finished_maps) if canvas.is_imagery else canvas).rasters[year]
    return picture(desk, canvas.plane, raster, partial(as_classes, legend), False, legend)


@task("pictures", "backdrop")
def backdrop_picture(desk: Desk) -> Answer:
    if (backdrop := desk.study.ground().backdrop) is None:
        raise InputError("The study has no backdrop.")
    image = with_standard_names(open_image(backdrop))
    return picture(desk, canvas_of(desk).plane, image, partial(as_photo, image), True)


@task("live", "maps", most_kept=1)
def lesson(desk: Desk, year: int) -> Answer:
    learnt = desk.get(live_lesson, year=year)
    first = learnt.tiles[0].window
    return {"tile": [first.width, first.height], "separability": getattr(learnt.mapper.rules, "separability", None)}


@task("live", "maps")
def seeds(desk: Desk, year: int) -> int:
    """Asked before `begin_samples`, so that the wait shows its progress."""
    return len(desk.get(proposed_seeds, year=year))


@task("live", "maps", most_kept=64)
def patch(desk: Desk, year: int, number: int, shows_doubt: bool) -> Answer:
    """A tile of the live map, by its number in reading order."""
    learnt = desk.get(live_lesson, year=year)
    if not 0 <= number < len(learnt.tiles):
        raise InputError("There is no image there. Click on it.")
    found = patch_of(learnt, learnt.tiles[number])
    canvas = canvas_of(desk)
    plane = canvas.plane
    if shows_doubt:
        colours = veil(_VEIL, found.doubt)
    else:
        colours = as_classes(desk.get(draft_classes).classes.legend)(found.classes)
    is_studied = canvas.boundary is None or inside(canvas.boundary, canvas.grid.crop(found.window))
    doubts = found.doubts(2 * desk.get(live_map, year=year).sample_side, is_studied)
    return {
        "extent": plane.extent(found.window),
        "picture": data_url(colours),
        "doubts": [
            {"at": plane.extent(Window(each.column, each.row, 0, 0))[:2], "confidence": each.confidence}
            for each in doubts
        ],
    }
