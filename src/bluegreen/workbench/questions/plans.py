"""What is drawn, what is on offer, and what each plan would cost and gain."""

from functools import partial
from typing import Any

import pandas as pd
import shapely

from bluegreen.design.costs import RATES
from bluegreen.design.kinds import COLOURS, KINDS
from bluegreen.design.sites import NUMBER_FIELDS
from bluegreen.editing.keys import as_list, value_at
from bluegreen.editing.plans import is_barred_here, plan_keys
from bluegreen.geo.plane import Plane
from bluegreen.geo.vector import read_shapes
from bluegreen.measures.catalogue import INDEX, measures
from bluegreen.measures.measure import Words
from bluegreen.report.language import Voice
from bluegreen.results.plans import Plans
from bluegreen.study.toml_file import path_in
from bluegreen.workbench.desk import Desk, task
from bluegreen.workbench.questions.forms import Answer, features, said
from bluegreen.workbench.shared import canvas_of, parcels_on_offer

_GRADE = Words("Grade, of 100", "评分（满分 100）")


@task("files", None)
def palette(desk: Desk) -> Answer:
    word = partial(said, Voice.word)
    return {
        "kinds": {kind: word(kind) for kind in KINDS},
        "elements": {name: {"label": word(name), "colour": colour} for name, colour in COLOURS.items()},
        "rates": {name: {"label": word(name), **rate._asdict()} for name, rate in RATES.items() if rate.cost},
    }


@task("files", "all")
def drawn(desk: Desk) -> Answer:
    canvas = canvas_of(desk)
    keys = desk.keys()

    def shapes(names: Any) -> list[Answer]:
        layers = (read_shapes(path_in(desk.folder, name), canvas.grid) for name in as_list(names))
        return [feature for layer in layers for feature in features(canvas.plane, layer.geometry)]

    exclusions = as_list(value_at(keys, ("design", "exclusions")))
    return {
        "plans": {name: shapes(value_at(keys, path)) for name, path in plan_keys(keys).items()},
        "locked": shapes(value_at(keys, ("design", "locked"))),
        "barred": shapes([name for name in exclusions if is_barred_here(name)]),
        "excluded": shapes([name for name in exclusions if not is_barred_here(name)]),
    }


@task("pictures", "parcels")
def parcels(desk: Desk) -> list[Answer]:
    found = desk.get(parcels_on_offer)
    return [] if found is None else features(canvas_of(desk).plane, found.geometry)


@task("study", "all")
def city_today(desk: Desk) -> list[Answer]:
    (today,) = desk.study.today().summary.to_dict("records")
    return _effects(today, today)


@task("study", "all")
def drawn_plan(desk: Desk, name: str) -> list[Answer]:
    return _scored(desk.study.drawn_plan(name), canvas_of(desk).plane)


@task("study", "all")
def solved_plans(desk: Desk) -> list[Answer]:
    return _scored(desk.study.solved_plans(), canvas_of(desk).plane)


def _scored(plans: Plans, plane: Plane) -> list[Answer]:
    today, *rows = plans.summary.to_dict("records")
    answers = []
    for row in rows:
        name = row["plan"]
        layout = plans.layouts[name].assign(geometry=plane.frame.on_grid(plans.layouts[name].geometry.to_numpy()))
        answers.append(
            {
                **{key: row.get(key) for key in ("cost", "upkeep", "currency", "gap_percent")},
                "name": name,
                "label": said(Voice.plan, name),
                "has_placeholders": bool(plans.placeholders),
                "effects": _effects(today, row),
                "layout": features(plane, layout.geometry, {"element": layout["element"]}),
                "sites": _sites(plans, name, plane),
            }
        )
    return answers


def _sites(plans: Plans, name: str, plane: Plane) -> list[Answer]:
    parcels = plans.sites[name]
    if parcels.empty:
        return []
    parcels = parcels.to_crs(plane.grid.crs) if parcels.crs and parcels.crs != plane.grid.crs else parcels
    number = next(field for field in reversed(NUMBER_FIELDS) if field in parcels)
    outlines = parcels.geometry.make_valid().groupby(parcels[number]).agg(shapely.union_all)
    own = plans.schedule[plans.schedule["plan"] == name].set_index("site").loc[outlines.index]
    return features(plane, outlines, {"site": own.index, **dict(own[["kind", "area_ha", "cost"]].items())})


def _effects(today: Answer, planned: Answer) -> list[Answer]:
    known = {name: (each.label, each.unit, each.direction) for name, each in measures().items()}
    return [
        {
            "name": name,
            "label": label._asdict(),
            "unit": unit,
            "direction": direction,
            "today": today[name],
            "planned": planned[name],
        }
        for name, (label, unit, direction) in ({INDEX: (_GRADE, "", "more")} | known).items()
        if pd.notna(today.get(name))
    ]
