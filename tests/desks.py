"""A workbench without its server."""

import tomllib

import shapely

from bluegreen.notes import collect_notes
from bluegreen.workbench.catalogue import QUESTIONS, apply_edit
from bluegreen.workbench.desk import Desk


class Bench:
    def __init__(self, study):
        self.desk = Desk(study.parent)
        self.folder = study.parent
        self.study = study

    def ask(self, question, **arguments):
        with collect_notes():
            return self.desk.get(QUESTIONS[question], **arguments)

    def edit(self, edit, **arguments):
        return apply_edit(self.desk, edit, arguments)

    @property
    def keys(self):
        return tomllib.loads(self.study.read_text("utf-8"))


def square(column, row, side):
    """As the page sends it, for a grid of square cells."""
    return shapely.geometry.mapping(shapely.box(column, -row - side, column + side, -row))


def spot(column, row):
    return {"type": "Point", "coordinates": [column, -row]}
