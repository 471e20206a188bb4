"""The points to check, which never say what the map has there, and the accuracy so far."""

import shapely

from bluegreen.geo.grid import LOCAL_METRES
from bluegreen.landcover.accuracy import read_reference
from bluegreen.study.stages.accuracy import years_of
from bluegreen.workbench.desk import Desk, task
from bluegreen.workbench.questions.forms import Answer, features
from bluegreen.workbench.shared import canvas_of, draft_classes


@task("files", "all")
def points(desk: Desk) -> list[Answer]:
    canvas = canvas_of(desk)
    settings = desk.study.ground()
    if settings.reference is None:
        return []
    legend = desk.get(draft_classes).classes.legend
    checked = read_reference(settings.reference, canvas.grid, settings.reference_field)
    checked = checked[checked.geom_type == "Point"]
    fields = {
        "value": [legend.find(text, legend.colours) for text in checked["truth"]],
        "year": years_of(checked, max(canvas.rasters)),
    }
    if canvas.grid.crs not in (None, LOCAL_METRES):
        fields["degrees"] = shapely.get_coordinates(checked.to_crs("EPSG:4326").geometry).tolist()
    return features(canvas.plane, checked.geometry, fields)


@task("study", "all")
def accuracy(desk: Desk) -> list[Answer]:
    return [
        {
            "year": year,
            "overall": found.overall,
            "margin": found.overall_margin,
            "classes": found.classes.to_dict("records"),
        }
        for year, found in desk.study.accuracy().items()
    ]
