"""Commands for what green and water do."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import bluegreen
from bluegreen.cli.display import show_facts, show_table
from bluegreen.cli.options import (
    By,
    CellSize,
    Counts,
    DistrictField,
    Districts,
    Jobs,
    Json,
    NoData,
    PeopleField,
    Per,
    RasterOut,
    Scheduler,
    TableOut,
    groups,
    items,
    outside,
)
from bluegreen.errors import require_used

commands = Typer()
Map = Annotated[Path, Argument(metavar="MAP", help="A land-cover map.")]
Roles = Annotated[
    list[str] | None,
    Option(help="What classes are, as in built=1,2: blue, green, canopy, built, roads, crops or bare. Repeatable."),
]
Coefficients = Annotated[Path | None, Option(help="A table that replaces defaults, with a row for each class.")]
_SHOWN_ROWS = 10  # of a long list, whose file has the rest


@commands.command()
def heat(
    landcover: Map,
    out: RasterOut,
    group: Roles = None,
    coefficients: Coefficients = None,
    thermal: Annotated[Path | None, Option(help="A summer thermal scene or Landsat product, to calibrate on.")] = None,
    parks: Annotated[Path | None, Option(help="Polygons whose cooling it measures.  [default: mapped green]")] = None,
    districts: Districts = None,
    district_field: DistrictField = None,
    population: Annotated[Path | None, Option(help="Points or polygons with a population, or a raster.")] = None,
    field: PeopleField = None,
    counts: Counts = None,
    by: By = None,
    per: Per = None,
    invest: Annotated[
        float | None, Option(metavar="UHI", help="Give InVEST's air temperature, for this greatest heat island in °C.")
    ] = None,
    reference: Annotated[float | None, Option(help="For InVEST: the countryside's °C.  [default: 0]")] = None,
    cooling: Annotated[float | None, Option(help="For InVEST: metres that green cools.  [default: 450]")] = None,
    mixing: Annotated[float | None, Option(help="For InVEST: metres that air mixes.  [default: 500]")] = None,
    night: Annotated[bool | None, Option("--night", help="For InVEST: use building intensity.")] = None,
    et0: Annotated[Path | None, Option(help="For InVEST: a raster of evapotranspiration.  [default: even]")] = None,
    tables: Annotated[Path | None, Option(help="Write every table to this workbook (.xlsx).")] = None,
    cell_size: CellSize = None,
    nodata: NoData = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Summer surface temperature, in °C above open green land."""
    settings = {"reference_c": reference, "cooling_m": cooling, "mixing_m": mixing, "night": night, "et0": et0}
    given: dict = {name: value for name, value in settings.items() if value is not None}
    require_used("a setting for InVEST", given, "--invest", invest)
    result = bluegreen.heat(
        landcover,
        groups=groups(group),
        coefficients=coefficients,
        thermal=thermal,
        parks=parks,
        districts=districts,
        district_field=district_field,
        population=population,
        field=field,
        counts=items(counts),
        by=items(by),
        per=per,
        invest=None if invest is None else bluegreen.InvestCooling(invest, **given),
        cell_size_m=cell_size,
        nodata=outside(nodata),
        out=out,
        tables=tables,
        jobs=scheduler or jobs,
    )
    shown = result.tables
    if not as_json and thermal:
        shown = shown | {"cool_islands": result.cool_islands.head(_SHOWN_ROWS), "squares": result.squares[:0]}
    show_facts({"degrees": result.meaning, **shown}, as_json)


@commands.command()
def runoff(
    landcover: Map,
    out: Annotated[Path, Option(help="The folder for runoff_mm.tif, the other rasters and the tables.")],
    group: Roles = None,
    coefficients: Coefficients = None,
    soil: Annotated[str, Option(help="The soil group, from A (sand) to D (clay), or a raster of 1 to 4.")] = "B",
    rain: Annotated[float, Option(metavar="MM", help="The storm's rain.")] = 50,
    annual_rain: Annotated[float | None, Option(metavar="MM", help="A year's rain, for what is retained.")] = None,
    daily_rain: Annotated[Path | None, Option(help="A table of daily rain, for a sponge city's storage.")] = None,
    design_rain: Annotated[float | None, Option(metavar="MM", help="The depth that storage must hold.")] = None,
    capture: Annotated[float | None, Option(help="Or the percent of a year's rain to hold.  [default: 75]")] = None,
    terrain: Annotated[Path | None, Option(help="Heights of the bare ground in metres, to route the storm on.")] = None,
    sites: Annotated[Path | None, Option(help="Planned ponds or rain gardens, with an optional `depth_m`.")] = None,
    districts: Districts = None,
    district_field: DistrictField = None,
    cell_size: CellSize = None,
    nodata: NoData = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """A storm's runoff and where it ponds, a year's retention, and a sponge city's storage."""
    result = bluegreen.runoff(
        landcover,
        groups=groups(group),
        coefficients=coefficients,
        soil=soil,
        rain_mm=rain,
        annual_rain_mm=annual_rain,
        daily_rain=daily_rain,
        design_rain_mm=design_rain,
        capture_percent=capture,
        terrain=terrain,
        sites=sites,
        districts=districts,
        district_field=district_field,
        cell_size_m=cell_size,
        nodata=outside(nodata),
        out=out,
        jobs=scheduler or jobs,
    )
    rainfall = result.rainfall
    facts = {
        "soil": soil,
        "storm_mm": rainfall.storm_mm,
        "annual_mm": rainfall.annual_mm,
        "design_mm": rainfall.design_mm,
        "capture_percent": rainfall.capture_percent,
    }
    shorter = {} if as_json else {"ponds": result.ponds.head(_SHOWN_ROWS), "coefficients": result.coefficients[:0]}
    show_facts(facts | result.tables | shorter, as_json)


@commands.command()
def carbon(
    landcover: Map,
    group: Roles = None,
    coefficients: Coefficients = None,
    districts: Districts = None,
    district_field: DistrictField = None,
    cell_size: CellSize = None,
    nodata: NoData = None,
    out: TableOut = None,
    as_json: Json = False,
) -> None:
    """The tonnes of carbon that the canopy stores, and takes up in a year."""
    table = bluegreen.carbon(
        landcover,
        groups=groups(group),
        coefficients=coefficients,
        districts=districts,
        district_field=district_field,
        cell_size_m=cell_size,
        nodata=outside(nodata),
        out=out,
    )
    show_table(table, as_json, out)
