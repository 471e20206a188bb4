"""Commands for drone surveys."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import bluegreen
from bluegreen.cli.display import show_facts, show_table
from bluegreen.cli.options import Jobs, Json, NoData, RasterOut, Scheduler, Seed, numbers, outside
from bluegreen.errors import listing

commands = Typer()
Photos = Annotated[list[Path], Argument(help="Photos, or a folder of them.")]
Copies = Annotated[Path, Option(help="The folder for the corrected copies.")]


def _pair(text: str | None, option: str) -> Any:
    return tuple(numbers((text or "").lower().replace("x", ",").replace("×", ","), option))


@commands.command()
def flight(
    area: Annotated[Path, Argument(help="Polygons to photograph.")],
    out: Annotated[Path | None, Option(help="A folder for the missions, KML, GeoPackage and preview.")] = None,
    camera: Annotated[str | None, Option(help="dji-mavic-3e, dji-mini-2, dji-phantom-4-pro or sony-dsc-t90.")] = None,
    sensor: Annotated[str | None, Option(help="Or any camera's sensor in millimetres, as in 13.2x8.8.")] = None,
    pixels: Annotated[str | None, Option(help="And its pixels, as in 5472x3648.")] = None,
    focal: Annotated[float, Option(help="And its true focal length in millimetres.", show_default=False)] = 0,
    height: Annotated[float | None, Option(help="Metres above take-off.")] = None,
    resolution: Annotated[float | None, Option(help="Or centimetres of ground a pixel.")] = None,
    forward: Annotated[float, Option(help="Percent of overlap along a line.")] = 70,
    side: Annotated[float, Option(help="Percent of overlap between lines.")] = 40,
    heading: Annotated[float | None, Option(help="The lines' direction in degrees.  [default: the quickest]")] = None,
    speed: Annotated[float, Option(help="Metres a second.")] = 8,
    as_json: Json = False,
) -> None:
    """Plan a survey flight."""
    if camera and (sensor or pixels or focal):
        raise bluegreen.InputError("Both a camera's name and its sizes were given. Choose one.")
    chosen = camera or bluegreen.Camera(_pair(sensor, "--sensor"), _pair(pixels, "--pixels"), focal)
    plan = bluegreen.plan_flight(
        area,
        chosen,
        height_m=height,
        resolution_cm=resolution,
        forward_overlap=forward,
        side_overlap=side,
        heading=heading,
        speed_m_s=speed,
        out=out,
    )
    show_facts({**vars(plan), "photos": len(plan.photos), "lines": plan.photos["line"].max()}, as_json)


@commands.command()
def calibrate(
    photos: Photos,
    out: Annotated[Path | None, Option(help="The lens model to write. It is JSON.")] = None,
    board: Annotated[str, Option(help="The chessboard's inner corners.")] = "9x6",
    model: Annotated[str, Option(help="radial, standard, or full with thin-prism terms.")] = "standard",
    window: Annotated[int | None, Option(help="Pixels each way to refine a corner in.  [default: about 11]")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Measure a lens's distortion from photos of a chessboard."""
    lens = bluegreen.calibrate(
        photos,
        board=tuple(map(int, _pair(board, "--board"))),
        model=model,
        window=window,
        out=out,
        jobs=scheduler or jobs,
    )
    show_facts({"k1": lens.distortion[0], **vars(lens)}, as_json)


@commands.command()
def undistort(
    photos: Photos,
    lens: Annotated[Path, Option(help="A file that 'calibrate' wrote.")],
    out: Copies,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Take a lens's distortion out of photos, keeping their tags."""
    show_facts({"photos": len(bluegreen.undistort(photos, lens, out, jobs=scheduler or jobs)), "written": out})


@commands.command()
def balance(photos: Photos, out: Copies, jobs: Jobs = None, scheduler: Scheduler = None, as_json: Json = False) -> None:
    """Even out brightness and colour across a survey."""
    show_table(bluegreen.balance(photos, out, jobs=scheduler or jobs), as_json)


@commands.command()
def mosaic(
    photos: Photos,
    out: RasterOut,
    control: Annotated[
        Path | None, Option(help="Ground control points.  [default: gcp_list.txt, if it is there]")
    ] = None,
    resolution: Annotated[float | None, Option(help="Centimetres of ground a pixel.  [default: the photos']")] = None,
    lossless: Annotated[bool, Option("--lossless", help="Write a larger file without JPEG compression.")] = False,
    heights: Annotated[bool, Option(help="Write the surface, the ground and their difference beside it.")] = True,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Join photos taken straight down into one georeferenced image."""
    from bluegreen.drone.relief import relief_paths

    result = bluegreen.mosaic(
        photos,
        control=control,
        resolution_m=resolution and resolution / 100,
        lossless=lossless,
        heights=heights,
        out=out,
        seed=seed,
        jobs=scheduler or jobs,
    )
    used = result.photos["status"] == "used"
    facts = {
        "used": f"{used.sum()} of {len(used)} photos",
        **vars(result),
        "image": out,
        "relief": listing(relief_paths(out)) if heights else None,
        "cell_m": result.image.grid.transform.a,
    }
    datum = "that of the control points" if len(result.marks) else "the median ground"
    show_facts(facts | {"height_datum": datum} | ({} if as_json else {"photos": result.photos[~used]}), as_json)


@commands.command()
def denoise(
    image: Annotated[Path, Argument(help="Any image of any bands.")],
    out: Annotated[Path, Option(help="A .tif, .png or .jpg.")],
    sigma: Annotated[float | None, Option(help="The noise's standard deviation.  [default: estimated]")] = None,
    contrast: Annotated[bool, Option("--contrast", help="Also stretch a dark or washed-out image.")] = False,
    nodata: NoData = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Take the noise out of an image."""
    result = bluegreen.denoise(
        image, sigma=sigma, contrast=contrast, nodata=outside(nodata), out=out, jobs=scheduler or jobs
    )
    show_facts({"sigma": result.sigma, "written": out}, as_json)
