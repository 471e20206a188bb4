"""Commands that get satellite images ready."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import bluegreen
from bluegreen.cli.display import show_facts, show_table
from bluegreen.cli.options import Bands, Jobs, Json, RasterOut, Scheduler, items, numbers, whole_numbers

commands = Typer()
Months = Annotated[str | None, Option(help="Use scenes of these months only, as in 6-9 or 11-2.")]


@commands.command()
def prepare(
    products: Annotated[
        list[Path], Argument(help="Folders, archives, STAC items or images. Several give their median.")
    ],
    out: RasterOut,
    boundary: Annotated[Path | None, Option(help="Keep only the surroundings of these polygons.")] = None,
    months: Months = None,
    correct: Annotated[bool, Option(help="Subtract haze from Level-1 products.")] = True,
    mask: Annotated[bool, Option(help="Mask cloud and shadow.")] = True,
    thermal: Annotated[bool, Option("--thermal", help="Take Landsat's surface temperature in °C instead.")] = False,
    bands: Bands = None,
    gains: Annotated[str | None, Option(help="For an image without metadata: each band's gain.")] = None,
    offsets: Annotated[str | None, Option(help="And each band's offset.")] = None,
    irradiance: Annotated[str | None, Option(help="If those give radiance: each band's ESUN in W/m2/um.")] = None,
    sun_elevation: Annotated[float | None, Option(help="If it is Level 1: the sun's elevation in degrees.")] = None,
    date: Annotated[datetime | None, Option(formats=["%Y-%m-%d"], help="And the day it was taken.")] = None,
    terrain: Annotated[Path | None, Option(help="A raster of heights, for an image with RPCs.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Turn Landsat, Sentinel-2 or other products into masked reflectance."""
    lists = numbers(gains, "--gains"), numbers(offsets, "--offsets"), numbers(irradiance, "--irradiance")
    calibration = bluegreen.Calibration(items(bands), *lists, sun_elevation, date.date() if date else None, terrain)
    result = bluegreen.prepare(
        products,
        calibration=calibration,
        boundary=boundary,
        months=whole_numbers(months, "--months", 12),
        correct=correct,
        mask=mask,
        thermal=thermal,
        out=out,
        jobs=scheduler or jobs,
    )
    show_facts({"scenes": result.scenes, "bands": result.image.bands, "clear_share": result.clear_share}, as_json)


@commands.command()
def align(
    image: Annotated[Path, Argument(help="The image to move.")],
    reference: Annotated[Path, Option(help="An image of the same place on another date.")],
    out: RasterOut,
    shift: Annotated[bool, Option(help="Correct its position.")] = True,
    normalise: Annotated[bool, Option(help="Match its brightness on unchanged ground.")] = True,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Match an image's position and brightness to another date's."""
    result = bluegreen.align(image, reference, shift=shift, normalise=normalise, out=out, jobs=scheduler or jobs)
    show_facts(
        {"shift_cells": result.shift, "gains": result.gains.tolist(), "offsets": result.offsets.tolist()}, as_json
    )


@commands.command()
def fetch(
    boundary: Annotated[Path, Argument(help="Polygons of the area.")],
    years: Annotated[str, Option(help="As in 2018-2024 or 2015,2020.")],
    out: Annotated[Path, Option(help="The folder for YEAR.tif.")],
    months: Annotated[str | None, Option(help="As in 6-9 or 11-2.  [default: the growing season]")] = None,
    satellite: Annotated[str, Option(help="sentinel-2 or landsat.")] = "sentinel-2",
    catalogue: Annotated[
        str | None, Option(help="earth-search, planetary-computer or a URL.  [default: by satellite]")
    ] = None,
    collection: Annotated[str | None, Option(help="The catalogue's name for the collection, if unusual.")] = None,
    max_cloud: Annotated[float, Option(help="Pass over scenes with more percent of cloud.")] = 60,
    max_scenes: Annotated[int, Option(help="Use this many of the clearest scenes a year.")] = 8,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Download yearly composites for a boundary from a STAC catalogue."""
    import pandas as pd

    source = bluegreen.Source(
        satellite.lower(), catalogue, collection, whole_numbers(months, "--months", 12), max_cloud, max_scenes
    )
    results = bluegreen.fetch(boundary, whole_numbers(years, "--years"), out, source=source, jobs=scheduler or jobs)
    rows = [(year, len(each.scenes), each.clear_share, each.image.name) for year, each in results.items()]
    show_table(pd.DataFrame(rows, columns=["year", "scenes", "clear_share", "file"]), as_json)
