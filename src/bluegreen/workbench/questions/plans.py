"""What is drawn, what is on offer, and what each plan would cost and gain."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import shapely

from bluegreen.design.costs import RATES
from bluegreen.design.designer import Plan
from bluegreen.design.kinds import COLOURS, KINDS
from bluegreen.design.layers import element_layer
from bluegreen.editing.change import checked_name
from bluegreen.editing.keys import as_list, value_at
from bluegreen.editing.plans import is_barred_here, plan_keys
from bluegreen.errors import InputError
from bluegreen.geo.ground import M2_PER_HA
from bluegreen.geo.paints import veil
from bluegreen.geo.plane import Plane
from bluegreen.geo.vector import read_shapes
from bluegreen.geo.zones import outline_of
from bluegreen.measures.catalogue import INDEX, measures
from bluegreen.measures.measure import Words
from bluegreen.report.language import Voice
from bluegreen.study.toml_file import path_in
from bluegreen.workbench.desk import Desk, task
from bluegreen.workbench.messages import of_error
from bluegreen.workbench.questions.forms import Answer, data_url, features, said
from bluegreen.workbench.shared import canvas_of, parcels_on_offer

_LEFT_OUT = (230, 85, 13)
_MOST_STREETS = 100_000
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

    problems = []

    def shapes(names: Any) -> list[Answer]:
        """One broken file must not hide the others."""
        try:
            layers = [read_shapes(path_in(desk.folder, name), canvas.grid) for name in as_list(names)]
        except InputError as error:
            problems.append(of_error(error, desk.folder))
            return []
        return [feature for layer in layers for feature in features(canvas.plane, layer.geometry)]

    exclusions = as_list(value_at(keys, ("design", "exclusions")))
    return {
        "plans": {name: shapes(value_at(keys, path)) for name, path in plan_keys(keys).items()},
        "locked": shapes(value_at(keys, ("design", "locked"))),
        "barred": shapes([name for name in exclusions if is_barred_here(name)]),
        "excluded": shapes([name for name in exclusions if not is_barred_here(name)]),
        "problem": next(iter(problems), None),
    }


@task("files", None)
def plan_name(desk: Desk, name: str) -> str:
    return checked_name(name)


@task("pictures", "parcels")
def parcels(desk: Desk) -> list[Answer]:
    found = desk.get(parcels_on_offer)
    return [] if found is None else features(canvas_of(desk).plane, found.geometry)


@task("study", "access")
def gaps(desk: Desk) -> Answer:
    found = desk.study.green_gaps()
    plane = canvas_of(desk).plane
    answer = {"parks": features(plane, found.parks), "streets": features(plane, found.streets[:_MOST_STREETS])}
    if found.grid is None or found.left_out is None or not found.left_out.any():
        return answer
    people = found.left_out
    strength = 255 * np.sqrt(people / np.quantile(people[people > 0], 0.95)).clip(max=1)
    extent = shapely.geometry.shape(plane.shown(np.array([outline_of(found.grid)]))[0]).bounds
    return {**answer, "left_out": {"picture": data_url(veil(_LEFT_OUT, strength)), "extent": extent}}


@task("study", "all")
def city_today(desk: Desk) -> list[Answer]:
    (today,) = desk.study.today().to_dict("records")
    return _effects(today, today)


@task("study", "all")
def layouts(desk: Desk, name: str | None) -> list[Answer]:
    """Of one drawn plan, or for None, of the solver's."""
    found = desk.study.laid_out(name)
    plane = canvas_of(desk).plane
    return [
        {
            "name": own_name,
            "label": said(Voice.plan, own_name),
            "currency": found.currency,
            "has_placeholders": bool(found.placeholders),
            "has_placeholder_upkeep": found.has_placeholder_upkeep,
            "gap": found.designs.proposal.gaps.get(own_name),
            **_drawing(plan, plane),
        }
        for own_name, plan in found.designs.plans.items()
    ]


@task("study", "all")
def gains(desk: Desk, name: str | None) -> dict[str, list[Answer]]:
    desk.get(layouts, name=name)  # which is soon there, and must not wait behind this
    today, *rows = desk.study.gains(name).to_dict("records")
    return {row["plan"]: _effects(today, row) for row in rows}


def _drawing(plan: Plan, plane: Plane) -> Answer:
    sites = plan.sites
    elements = element_layer(plan, None)
    fields = {
        "site": np.arange(len(sites)) + 1,
        "kind": sites.kinds,
        "area_ha": shapely.area(sites.shapes) / M2_PER_HA,
        "cost": sites.costs,
    }
    return {
        "cost": sites.costs.sum(),
        "upkeep": plan.bill["upkeep"].sum(),
        "sites": features(plane, plane.frame.on_grid(sites.shapes), fields, is_exact=True),
        "layout": features(plane, plane.frame.on_grid(elements.geometry.to_numpy()), {"element": elements["element"]}),
    }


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
