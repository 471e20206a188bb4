"""A plan as one page of numbered sheets, which prints a sheet to a leaf."""

from collections.abc import Sequence
from importlib.resources import files

import jinja2
import numpy as np
import pandas as pd
import shapely

from bluegreen.design.drawing import MOST_DRAWINGS, Drawing
from bluegreen.design.kinds import COLOURS
from bluegreen.geo.grid import LOCAL_METRES
from bluegreen.geo.raster import Raster
from bluegreen.geo.zones import outline_of
from bluegreen.measures.catalogue import FOR, measures, objective_named
from bluegreen.measures.city import City
from bluegreen.report.findings.design import price_basis
from bluegreen.report.language import Voice
from bluegreen.report.site_plan import picture_of, site_plan, svg_path
from bluegreen.results.plans import Plans

_LEAST_GAIN = 0.005
_LEAST_LISTED_HA = 5e-5  # which rounds to a square metre


def site_sheets(
    title: str, name: str, plans: Plans, drawings: Sequence[Drawing], city: City, image: Raster | None, say: Voice
) -> str:
    def own(table: pd.DataFrame) -> pd.DataFrame:
        return table[table["plan"] == name].drop(columns="plan")

    schedule = own(plans.schedule).dropna(axis=1, how="all")
    gains = _gains(schedule, plans)
    ground = own(plans.ground)
    bills, grounds = (
        dict(list(table.groupby("site"))) for table in (own(plans.bill), ground[ground["area_ha"] >= _LEAST_LISTED_HA])
    )
    sheets = [
        {
            **row,
            "plan": site_plan(drawing, image, city.frame.crs),
            "bill": bills[drawing.number].to_dict("records") if drawing.number in bills else [],
            "ground": grounds[drawing.number].to_dict("records") if drawing.number in grounds else [],
            "gains": [(_gain_label(column, say), _signed(row[column])) for column in gains],
        }
        for drawing, row in zip(drawings[:MOST_DRAWINGS], schedule.to_dict("records"), strict=False)
    ]
    page = jinja2.Template(
        files("bluegreen.report").joinpath("assets/sheets.html").read_text("utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return page.render(
        title=title,
        name=say.plan(name),
        say=say,
        sheets=sheets,
        count=len(drawings),
        gain_labels=[_gain_label(column, say) for column in gains],
        total=say.money(schedule["cost"].sum() if len(schedule) else 0, plans.currency),
        money=lambda amount: say.money(amount, plans.currency),
        basis=price_basis(plans, say),
        colours=COLOURS,
        is_drawn=plans.brief is None,
        has_lots=not (plans.brief and plans.has_generated_sites),
        key=_key_map(city, drawings[:MOST_DRAWINGS], image) if drawings else None,
        has_north=city.frame.crs not in (None, LOCAL_METRES),
    )


def _gains(schedule: pd.DataFrame, plans: Plans) -> list[str]:
    """The columns of the objectives, and of whatever else some site changes by enough to read."""
    aims = filter(None, map(objective_named, plans.brief.objectives if plans.brief else ()))
    aimed_at = [aim.gain_column or aim.name for aim in aims]
    columns = schedule.loc[:, "footprints":].columns[1:] if len(schedule) else []
    return [name for name in columns if name in aimed_at or schedule[name].abs().max() >= _LEAST_GAIN]


def _gain_label(column: str, say: Voice) -> str:
    """A column under a measure's own name holds its change too."""
    label = say.heading(column)
    return say("Change: {label}", label=label) if column.partition(FOR)[0] in measures() else label


def _signed(value: float) -> str:
    return (
        f"{value:+z,.0f}"
        if abs(value) >= 10 or value == 0
        else np.format_float_positional(value, 2, fractional=False, sign=True, trim="-")
    )


def _key_map(city: City, drawings: Sequence[Drawing], image: Raster | None) -> dict[str, object]:
    """Where the sites lie in the study area."""
    zones = [city.frame.in_metres(shape) for shape in city.zones.values() if shape is not None]
    if city.cover is not None and city.boundary is None:
        zones.append(city.frame.in_metres(outline_of(city.frame.grid)))
    sites = np.array([drawing.site for drawing in drawings])
    whole = shapely.box(*shapely.total_bounds([*zones, *(drawing.view for drawing in drawings)]))
    view = whole.buffer(whole.length / 80, join_style="mitre")
    left, bottom, right, top = view.bounds
    layers = city.catchment.layers if city.catchment else {}
    parks = shapely.simplify(layers.get("green", sites[:0]), (right - left) / 800, preserve_topology=False)
    return {
        "image": None if image is None else picture_of(image, view, city.frame.crs),
        "width": right - left,
        "height": top - bottom,
        "zones": svg_path(shapely.simplify(shapely.GeometryCollection(zones), (right - left) / 800), view),
        "parks": svg_path(shapely.GeometryCollection(list(parks)), view),
        "sites": svg_path(shapely.GeometryCollection(list(sites)), view),
        "spots": ((shapely.get_coordinates(shapely.point_on_surface(sites)) - (left, top)) * (1, -1)).round(1).tolist(),
    }
