"""Commands for access, form and design."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import bluegreen
from bluegreen.cli.display import show_facts, show_table
from bluegreen.cli.options import (
    By,
    CellSize,
    Counts,
    DistrictField,
    Districts,
    Group,
    Jobs,
    Json,
    NoData,
    PeopleField,
    Per,
    Scheduler,
    StudyFile,
    StudySeed,
    groups,
    items,
    numbers,
    outside,
    pairs,
)

if TYPE_CHECKING:
    from bluegreen.results.plans import Plans

commands = Typer()
Folder = Annotated[Path, Option(help="The folder for the plans. Give that of 'run' to use its maps and baseline.")]
Export = Annotated[
    bool, Option("--export", help="Stop if DXF and a 3D scene cannot be written, for want of the extra.")
]


def _values(texts: list[str] | None, option: str) -> dict[str, float]:
    return {name: numbers(text, option)[0] for name, text in pairs(texts, option).items()}


@commands.command()
def access(
    population: Annotated[Path, Argument(help="Points or polygons with a population, or a raster of counts.")],
    parks: Annotated[Path | None, Option(help="Polygons of public green space.")] = None,
    select: Annotated[list[str] | None, Option(help="Keep only some of them, as in use=park,garden.")] = None,
    water: Annotated[Path | None, Option(help="Polygons of water.")] = None,
    landcover: Annotated[
        Path | None, Option("--map", help="A land-cover map, with --group green=... and so on.")
    ] = None,
    group: Annotated[
        list[str] | None, Option(help="Its green, blue or other classes, as in a study. Repeatable.")
    ] = None,
    field: PeopleField = None,
    counts: Counts = None,
    by: By = None,
    per: Per = None,
    districts: Districts = None,
    district_field: DistrictField = None,
    streets: Annotated[Path | None, Option(help="Lines to walk along.  [default: straight lines]")] = None,
    osm: Annotated[Path | None, Option(help="An .osm or .osm.pbf file, for parks, water and streets.")] = None,
    distance: Annotated[float, Option(help="Metres within which a space serves.")] = 300,
    min_area: Annotated[float, Option(help="Hectares from which a space counts.")] = 0.5,
    standard: Annotated[
        list[str] | None, Option(help="Another threshold, as in canopy_percent=25. Repeatable.")
    ] = None,
    nodata: NoData = None,
    out: Annotated[Path | None, Option(help="A folder for the tables and the map of who is left out.")] = None,
    as_json: Json = False,
) -> None:
    """Who lives within reach of green and of water, and how that meets the standards."""
    result = bluegreen.access(
        population,
        parks=parks,
        select=groups(select),
        water=water,
        landcover=landcover,
        groups=groups(group),
        field=field,
        counts=items(counts),
        by=items(by),
        per=per,
        districts=districts,
        district_field=district_field,
        streets=streets,
        osm=osm,
        distance_m=distance,
        min_area_ha=min_area,
        standards=_values(standard, "--standard"),
        nodata=outside(nodata),
        out=out,
    )
    standards = result.standards if as_json else result.standards.drop_duplicates("criterion").drop(columns="place")
    table = result.table if as_json else result.table.drop(columns="gini")
    show_facts({"access": table, "standards": standards, "subgroups": result.subgroups}, as_json)


@commands.command()
def form(
    source: Annotated[Path, Argument(help="Polygons, a land-cover map or an image.")],
    out: Annotated[Path | None, Option(help="Write the table here: .csv, .xlsx, or .gpkg with shapes.")] = None,
    classes: Annotated[str | None, Option("--class", help="Measure the patches of these classes of a map.")] = None,
    block: Annotated[int | None, Option(help="Measure blocks of this many cells.  [default: 64 for an image]")] = None,
    min_area: Annotated[
        float | None, Option(help="Ignore patches under this many hectares.  [default: 0.1 on a map]")
    ] = None,
    like: Annotated[
        str | None, Option(help="Sort by likeness to this row's number, or to a layer's first shape.")
    ] = None,
    cell_size: CellSize = None,
    nodata: NoData = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Form parameters of patches or blocks, and places like a given one."""
    template = int(like) if like and like.isdecimal() else like
    table = bluegreen.form_parameters(
        source,
        classes=items(classes),
        block=block,
        min_area_ha=min_area,
        like=template,
        cell_size_m=cell_size,
        nodata=outside(nodata),
        out=out,
        jobs=scheduler or jobs,
    )
    show_table(
        table
        if as_json
        else table.filter(regex="^(number|row|column|area_ha|elongation|compactness|diffusion.*|unlikeness)$"),
        as_json,
        out,
    )


def _show(plans: "Plans", as_json: bool) -> None:
    summary = plans.summary
    show_table(
        summary
        if as_json
        else summary.drop(
            columns=summary.filter(
                regex="^(park|woodland|pond|greenway|rain_garden|street_trees)_ha|^(green|blue)_served"
            ).columns
        ),
        as_json,
    )


@commands.command()
def design(
    study: StudyFile,
    out: Folder,
    budget: Annotated[float | None, Option(help="What the plan may cost.  [default: the study's]")] = None,
    objective: Annotated[
        str | None, Option(help="access, supply, heat, runoff, lqci or another, or access=2,heat=1.")
    ] = None,
    drawn: Annotated[list[Path] | None, Option(help="A plan of your own, to score beside it. Repeatable.")] = None,
    export: Export = False,
    seed: StudySeed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Where to add green and water for a budget."""
    aims = _values(items(objective), "--objective") if "=" in (objective or "") else objective
    _show(
        bluegreen.design_study(
            study, budget, out, objective=aims, drawn=drawn or (), export=export, seed=seed, jobs=scheduler or jobs
        ),
        as_json,
    )


@commands.command()
def compare(
    study: StudyFile,
    plans: Annotated[list[Path], Argument(help="Polygons of each plan, with optional fields `kind` and `cost`.")],
    out: Folder,
    export: Export = False,
    seed: StudySeed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Score plans by the code and the baseline that graded the city."""
    _show(bluegreen.compare_plans(study, plans, out, export=export, seed=seed, jobs=scheduler or jobs), as_json)


@commands.command()
def export(
    source: Annotated[Path, Argument(metavar="MAP", help="A land-cover map, of today or of a design.")],
    out: Annotated[Path, Option(help="The folder for scene.glb, scene.html and map.dxf.")],
    group: Group = None,
    terrain: Annotated[Path | None, Option(help="A raster of heights in metres.")] = None,
    buildings: Annotated[Path | None, Option(help="Footprints, with a field `height` or `floors`.")] = None,
    cell_size: CellSize = None,
    nodata: NoData = None,
) -> None:
    """A map as a 3D scene and as DXF."""
    show_facts(
        {
            "written": bluegreen.export_map(
                source,
                out,
                groups=groups(group),
                terrain=terrain,
                buildings=buildings,
                cell_size_m=cell_size,
                nodata=outside(nodata),
            )
        }
    )
