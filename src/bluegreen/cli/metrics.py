"""Commands that measure a land-cover map."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import bluegreen
from bluegreen.cli.display import show_facts, show_table
from bluegreen.cli.options import (
    CellSize,
    Group,
    Jobs,
    Json,
    NoData,
    RasterOut,
    Scheduler,
    Seed,
    groups,
    items,
    numbers,
    outside,
)

commands = Typer()
Map = Annotated[Path, Argument(metavar="MAP", help="A land-cover raster.")]
Neighbours = Annotated[int, Option(help="Cells join a patch across 8 neighbours, or only 4.")]
MaxClasses = Annotated[int | None, Option(help="How many classes are possible, for RPR.")]


def _list_metrics(wanted: bool) -> None:
    if wanted:
        from bluegreen.pattern.overview import overview

        for row in overview():
            print(f"{row['name']:9}{row['unit']:12}{row['levels']:34}{row['meaning']}")
        raise Exit


@commands.command()
def metrics(
    maps: Annotated[list[Path], Argument(help="Land-cover rasters. A year in each file's name labels its rows.")],
    level: Annotated[str, Option(help="A row for each patch, class or landscape.")] = "class",
    metrics: Annotated[str | None, Option(help="FRAGSTATS names such as NP,PD,SHAPE_MN, or all.")] = None,
    out: Annotated[Path | None, Option(help="Write the table here: .csv, .xlsx, or .gpkg with shapes.")] = None,
    group: Group = None,
    zones: Annotated[Path | None, Option(help="Polygons to measure one by one.")] = None,
    zone_field: Annotated[str | None, Option(help="The field that names the zones.")] = None,
    buffers: Annotated[str | None, Option(help="Measure rings around the zones: metres, as in 500,1000.")] = None,
    grid: Annotated[float | None, Option(help="Measure squares of this many metres.")] = None,
    neighbours: Neighbours = 8,
    edge_depth: Annotated[float | None, Option(help="Metres from an edge to the core.  [default: one cell]")] = None,
    radius: Annotated[float | None, Option(help="Search radius in metres, for PROX and CONNECT.")] = None,
    max_classes: MaxClasses = None,
    every_core: Annotated[
        bool, Option("--every-core/--as-fragstats", help="Count every core, or pass over those that FRAGSTATS does.")
    ] = True,
    cell_size: CellSize = None,
    nodata: NoData = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    _: Annotated[bool, Option("--list", callback=_list_metrics, is_eager=True, help="List the metrics.")] = False,
) -> None:
    """FRAGSTATS' landscape metrics of one or more maps."""
    table = bluegreen.landscape_metrics(
        maps,
        level=level.lower(),
        metrics=metrics,
        groups=groups(group),
        zones=zones,
        zone_field=zone_field,
        buffers_m=numbers(buffers, "--buffers"),
        grid_m=grid,
        neighbours=neighbours,
        edge_depth_m=edge_depth,
        search_radius_m=radius,
        possible_classes=max_classes,
        every_core=every_core,
        cell_size_m=cell_size,
        nodata=outside(nodata),
        out=out,
        jobs=scheduler or jobs,
    )
    show_table(table, as_json, out)


@commands.command()
def window(
    source: Map,
    out: RasterOut,
    metric: Annotated[str, Option(help="A metric, or several for a band each, as in SHDI,ED.")] = "SHDI",
    size: Annotated[int, Option(help="Cells across the window; an odd number.")] = 11,
    classes: Annotated[str | None, Option("--class", help="Measure this class or group, not the landscape.")] = None,
    group: Group = None,
    round_window: Annotated[bool, Option("--round", help="Use a round window, not a square.")] = False,
    neighbours: Neighbours = 8,
    max_classes: MaxClasses = None,
    cell_size: CellSize = None,
    nodata: NoData = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """A metric in a moving window, as a raster."""
    result = bluegreen.moving_window(
        source,
        metric,
        size,
        classes=items(classes),
        groups=groups(group),
        round_window=round_window,
        neighbours=neighbours,
        possible_classes=max_classes,
        cell_size_m=cell_size,
        nodata=outside(nodata),
        out=out,
        jobs=scheduler or jobs,
    )
    show_facts({"written": out, "bands": [band.upper() for band in result.bands]})


@commands.command()
def connectivity(
    source: Annotated[Path, Argument(help="A map, polygons, or a table with x, y (metres) and area_ha.")],
    distance: Annotated[float, Option(help="Metres of gap that are crossed with --probability, or that link for IIC.")],
    classes: Annotated[str | None, Option("--class", help="The classes of a map that are habitat.")] = None,
    probability: Annotated[float, Option(help="Chance of crossing a gap of --distance.")] = 0.5,
    min_probability: Annotated[float, Option(help="Ignore single steps less likely than this.")] = 0.001,
    min_area: Annotated[float, Option(help="Ignore patches under this many hectares.")] = 0.0,
    landscape_area: Annotated[float | None, Option(help="Hectares of the whole landscape, if not a map's.")] = None,
    out: Annotated[Path | None, Option(help="Write each patch's importance here: .csv, .xlsx or .gpkg.")] = None,
    exact: Annotated[bool, Option("--exact", help="Follow every path, even among over 5,000 patches.")] = False,
    cell_size: CellSize = None,
    nodata: NoData = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """How well patches are connected (PC, IIC), and which matter most."""
    result = bluegreen.connectivity(
        source,
        distance,
        classes=items(classes),
        probability=probability,
        min_probability=min_probability,
        min_area_ha=min_area,
        landscape_ha=landscape_area,
        importance=out is not None,
        exact=exact,
        seed=seed,
        cell_size_m=cell_size,
        nodata=outside(nodata),
        out=out,
        jobs=scheduler or jobs,
    )
    show_facts({**vars(result), "patches": len(result.patches)}, as_json)
