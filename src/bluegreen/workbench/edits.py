"""What the page may change. Each is one step of the history, under its own name."""

from typing import Any, Literal

from pydantic import FiniteFloat
from typing_extensions import TypedDict

from bluegreen.editing import checks, class_names, indicators, inputs, judgements, plans, roles, years
from bluegreen.editing.change import Change
from bluegreen.editing.plans import Purpose
from bluegreen.editing.samples import Samples
from bluegreen.errors import InputError, require_choice
from bluegreen.geo.legend import ClassKey
from bluegreen.landcover.picking import region_at
from bluegreen.quality.indicators import GroupPath
from bluegreen.study.open_study import DraftClasses
from bluegreen.workbench.desk import Desk
from bluegreen.workbench.shared import (
    canvas_if_any,
    canvas_of,
    chosen_indicators,
    colour_space,
    draft_classes,
    parcels_on_offer,
    proposed_points,
    proposed_seeds,
)

Geometry = dict[str, Any]  # GeoJSON, on the plane
Setting = bool | int | FiniteFloat | str


class Site(TypedDict):
    geometry: Geometry
    kind: str | None  # None keeps a parcel's own


class File(TypedDict):
    slot: str
    name: str
    year: int | None


class Goals(TypedDict, total=False):
    direction: Literal["more", "less"]
    low: FiniteFloat | None
    high: FiniteFloat | None
    weight: FiniteFloat


def change_setting(desk: Desk, change: Change, path: list[int | str], value: Setting | list[Setting] | None) -> None:
    inputs.change_setting(change, path, value)


def use_files(desk: Desk, change: Change, files: list[File]) -> None:
    for file in files:
        inputs.use_file(change, file["slot"], file["name"], file["year"])


def drop_file(desk: Desk, change: Change, slot: str, name: str, year: int | None) -> None:
    inputs.drop_file(change, slot, name, year)


def move_to_year(desk: Desk, change: Change, slot: str, name: str, year: int, new_year: int) -> None:
    canvas = canvas_if_any(desk)
    years.move_to_year(change, canvas.grid if canvas else None, slot, name, year, new_year)


def tag_layer(desk: Desk, change: Change, slot: str, name: str, year: int | None, tags: list[str]) -> None:
    inputs.tag_layer(change, slot, name, year, tags)


def set_role(desk: Desk, change: Change, key: ClassKey, role: str) -> None:
    roles.write_roles(change, desk.get(draft_classes), {key: role})


def name_class(desk: Desk, change: Change, value: int, name: str) -> None:
    class_names.name_class(change, canvas_of(desk).grid, desk.get(draft_classes), value, name)


def add_sample(
    desk: Desk, change: Change, geometry: Geometry, radius: FiniteFloat, key: ClassKey, role: str, year: int
) -> None:
    shape = canvas_of(desk).plane.placed(geometry, max(radius, 0))
    _samples(desk, change).add(shape, key, role, _dated(desk, year))


def add_region(
    desk: Desk, change: Change, geometry: Geometry, radius: FiniteFloat, key: ClassKey, role: str, year: int
) -> None:
    canvas = canvas_of(desk)
    dated = _dated(desk, year)
    point = canvas.plane.placed(geometry).centroid
    region = region_at(canvas.rasters[year], desk.get(colour_space, year=year), point, radius)
    _samples(desk, change).add(region, key, role, dated)


def begin_samples(desk: Desk, change: Change, year: int) -> None:
    _samples(desk, change).begin(desk.get(proposed_seeds, year=year), _dated(desk, year))


def erase_samples(desk: Desk, change: Change, geometry: Geometry, radius: FiniteFloat, year: int) -> None:
    _samples(desk, change).erase(canvas_of(desk).plane.placed(geometry, max(radius, 0)), _dated(desk, year))


def remove_class(desk: Desk, change: Change, key: ClassKey) -> None:
    _samples(desk, change).remove_class(key)


def rename_class(desk: Desk, change: Change, key: ClassKey, name: str) -> None:
    _samples(desk, change).rename_class(key, name)


def start_check(desk: Desk, change: Change, count: int) -> None:
    checks.start_check(change, canvas_of(desk).grid, desk.get(proposed_points, count=count))


def check_point(desk: Desk, change: Change, geometry: Geometry, value: int | None) -> None:
    canvas = canvas_of(desk)
    checks.check_point(change, canvas.grid, desk.get(draft_classes), canvas.plane.placed(geometry).centroid, value)


def add_indicator(
    desk: Desk, change: Change, name: str, group: GroupPath, direction: Literal["more", "less"] | None = None
) -> None:
    indicators.add_indicator(change, desk.get(chosen_indicators), name, group, direction)


def remove_indicator(desk: Desk, change: Change, name: str) -> None:
    system = indicators.remove_indicator(change, desk.get(chosen_indicators), name)
    judgements.set_aside_if_idle(change, system)


def change_indicator(desk: Desk, change: Change, name: str, values: Goals) -> None:
    indicators.change_indicator(change, desk.get(chosen_indicators), name, values)


def weigh_group(desk: Desk, change: Change, group: GroupPath, weight: FiniteFloat) -> None:
    indicators.weigh_group(change, desk.get(chosen_indicators), group, weight)


def judge_pair(
    desk: Desk, change: Change, expert: str, group: GroupPath, pair: tuple[str, str], ratio: FiniteFloat | None
) -> str:
    return judgements.judge_pair(change, desk.get(chosen_indicators).system, expert, group, pair, ratio)


def remove_expert(desk: Desk, change: Change, expert: str) -> None:
    judgements.remove_expert(change, desk.get(chosen_indicators).system, expert)


def add_sites(desk: Desk, change: Change, purpose: Purpose, plan: str, sites: list[Site]) -> None:
    canvas = canvas_of(desk)
    placed = [(canvas.plane.placed(site["geometry"]), site["kind"]) for site in sites]
    if placed:
        plans.add_sites(change, canvas.grid, purpose, plan, placed, desk.get(parcels_on_offer))


def remove_sites(desk: Desk, change: Change, purpose: Purpose, plan: str, geometry: Geometry) -> None:
    canvas = canvas_of(desk)
    plans.remove_sites(change, canvas.grid, purpose, plan, canvas.plane.placed(geometry))


def remove_plan(desk: Desk, change: Change, plan: str) -> None:
    plans.remove_plan(change, canvas_of(desk).grid, plan)


def _samples(desk: Desk, change: Change) -> Samples:
    draft: DraftClasses | None = None
    try:
        draft = desk.get(draft_classes)
    except InputError:
        if change.get("imagery", "training") or change.get("imagery", "model"):
            raise
    return Samples(change, canvas_of(desk).grid, draft)


def _dated(desk: Desk, year: int) -> int | None:
    """Among several years, a sample is of the one that it was drawn on."""
    canvas = canvas_of(desk)
    require_choice("year", year, canvas.rasters if canvas.is_imagery else ())
    return year if len(canvas.rasters) > 1 else None
