"""Commands that turn images into land-cover maps, and check and compare those."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import bluegreen
from bluegreen.cli.display import show_facts, show_table
from bluegreen.cli.options import (
    Bands,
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
    outside,
    pairs,
)
from bluegreen.errors import require_used

commands = Typer()
Images = Annotated[list[Path], Argument(metavar="IMAGE...", help="One image, or a file for each band.")]
Features = Annotated[str, Option(help="auto, ready (for colour finer than 2 m), or classic, which needs no download.")]
Backbone = Annotated[Path | None, Option(help="A folder with the ready model's backbone.  [default: downloaded once]")]


@commands.command()
def segment(
    images: Images,
    out: Annotated[Path, Option(help="A GeoTIFF of region numbers, or a .gpkg or .geojson of polygons.")],
    detail: Annotated[float, Option(help="More than 1 gives more regions, and less than 1 fewer.")] = 1.0,
    superpixel: Annotated[int | None, Option(help="A superpixel's side in cells.  [default: by image size]")] = None,
    ants: Annotated[bool, Option(help="Search the cut with the ant colony.")] = True,
    bands: Bands = None,
    nodata: NoData = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Cut an image into regions of like colour and texture."""
    result = bluegreen.segment(
        images,
        detail=detail,
        superpixel=superpixel,
        ants=ants,
        bands=items(bands),
        nodata=outside(nodata),
        out=out,
        seed=seed,
        jobs=scheduler or jobs,
    )
    show_facts({"regions": result.count}, as_json)


@commands.command()
def samples(
    images: Images,
    out: Annotated[Path, Option(help="A .gpkg or .geojson. A contact sheet goes beside it.")],
    clusters: Annotated[int, Option(help="How many kinds of ground to tell apart.")] = 12,
    per_cluster: Annotated[int, Option(help="Samples of each.")] = 8,
    size: Annotated[int | None, Option(help="A sample's side in cells.  [default: 3, or 7 in a large image]")] = None,
    bands: Bands = None,
    features: Features = "auto",
    backbone: Backbone = None,
    nodata: NoData = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Propose training samples, so that you only name their clusters."""
    from bluegreen.landcover.samples import contact_sheet_path

    found = bluegreen.propose_samples(
        images,
        clusters=clusters,
        per_cluster=per_cluster,
        size=size,
        features=features,
        backbone=backbone,
        bands=items(bands),
        nodata=outside(nodata),
        out=out,
        seed=seed,
        jobs=jobs,
    )
    advice = f"bluegreen classify IMAGE --train {out} --rename water=1,2 --rename trees=3 ... --out map.tif"
    show_facts({"samples": len(found), "look_at": contact_sheet_path(out), "then_name_its_rows": advice})


@commands.command()
def classify(
    images: Images,
    out: RasterOut,
    train: Annotated[Path | None, Option(help="Sample shapes, or a raster of labels whose 0 is unlabelled.")] = None,
    field: Annotated[str, Option(help="The samples' field of classes.")] = "class",
    rename: Annotated[list[str] | None, Option(help="Name clusters or label values: water=1,2. Repeatable.")] = None,
    model: Annotated[Path | None, Option(help="Apply this stored model instead of training.")] = None,
    bands: Bands = None,
    heights: Annotated[Path | None, Option(help="Metres above the ground, as 'mosaic' writes them.")] = None,
    features: Features = "auto",
    backbone: Backbone = None,
    method: Annotated[str, Option(help="auto, regions, pixels, or paper for paper A's own chain.")] = "auto",
    min_area: Annotated[float | None, Option(help="The minimum mapping unit in square metres.")] = None,
    coordinates: Annotated[bool, Option("--coordinates", help="Use x and y as features, as paper A does.")] = False,
    cell_size: CellSize = None,
    nodata: NoData = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Make a land-cover map, with its confidence and its model."""
    result = bluegreen.classify(
        images,
        train,
        field=field,
        rename={name: items(keys) for name, keys in pairs(rename, "--rename").items()},
        model=model,
        bands=items(bands),
        heights=heights,
        features=features,
        backbone=backbone,
        method=method,
        min_area_m2=min_area,
        coordinates=coordinates,
        cell_size_m=cell_size,
        nodata=outside(nodata),
        out=out,
        seed=seed,
        jobs=scheduler or jobs,
    )
    facts = {
        "method": result.method,
        "features": result.features,
        "separability": result.separability,
        "unlike_share": result.unlike_share,
    }
    show_facts({**facts, "classes": result.classes}, as_json)


@commands.command()
def accuracy(
    source: Annotated[Path, Argument(metavar="MAP", help="A land-cover raster.")],
    reference: Annotated[
        Path | None, Option(help="Checked points or polygons. Without them, points to check are drawn.")
    ] = None,
    field: Annotated[str | None, Option(help="Their field of true classes.  [default: reference]")] = None,
    points: Annotated[int, Option(help="How many points to draw.")] = 500,
    out: Annotated[Path | None, Option(help="The points to check (.gpkg), or the results (.csv, .xlsx).")] = None,
    cell_size: CellSize = None,
    nodata: NoData = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Draw points to check, or assess a map by checked points."""
    require_used("--field", field, "--reference", reference)
    if reference is None:
        if out is None:
            raise bluegreen.InputError(
                "Give --out for the points to check, or --reference for points that are checked."
            )
        drawn = bluegreen.accuracy_sample(source, points, nodata=outside(nodata), out=out, seed=seed)
        advice = f"fill in the field 'reference' of {out}, and give that file as --reference"
        show_facts({"points": len(drawn), "next": advice}, as_json)
        return
    result = bluegreen.map_accuracy(
        source, reference, field=field, cell_size_m=cell_size, nodata=outside(nodata), out=out
    )
    show_facts({**vars(result), "matrix": result.matrix.reset_index()}, as_json)


@commands.command()
def change(
    maps: Annotated[list[Path], Argument(help="Land-cover rasters, in order or with a year in each name.")],
    out: Annotated[Path | None, Option(help="A folder for the tables and the maps of gain and loss.")] = None,
    group: Group = None,
    cell_size: CellSize = None,
    nodata: NoData = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """What turned into what between years."""
    result = bluegreen.land_change(
        maps, groups=groups(group), cell_size_m=cell_size, nodata=outside(nodata), out=out, jobs=scheduler or jobs
    )
    show_table(result.transitions if as_json else result.gains, as_json)
